//! What a runner's report puts before the names of the tests in a file.

use super::sources::{TestFile, folder_of};
use crate::model::{Suite, TestRunner};
use crate::parse::citations::Language;
use crate::project::tree::{Disk, read_text};
use crate::sys::files::relative;
use std::path::{Path, PathBuf};

pub fn first_parts(root: &Path, suites: &[Suite], file: &TestFile) -> Vec<String> {
    match file.language {
        Language::Python | Language::Script => vec![file.path.clone()],
        Language::Java => Vec::new(),
        Language::Go => Vec::from_iter(file.location.parent().and_then(import_path)),
        Language::Rust => {
            let (target, modules) = target_of(&file.location).unwrap_or((file.location.clone(), Vec::new()));
            let folders = suites.iter().filter(|it| it.runner == Some(TestRunner::Cargo)).map(folder_of);
            let folder = folders.filter(|folder| Path::new(&file.path).starts_with(folder)).max().unwrap_or_default();
            [vec![relative(&target, &root.join(folder))], modules].concat()
        }
    }
}

/// Whether a file's comments outside its tests are about the product.
pub fn is_product(file: &TestFile) -> bool {
    let is_for_tests = |part: &str| matches!(part.trim_end_matches(".rs").rsplit('_').next(), Some("test" | "tests"));
    file.language == Language::Rust && !file.path.split('/').any(is_for_tests)
}

fn import_path(folder: &Path) -> Option<String> {
    let top = folder.ancestors().find(|above| above.join("go.mod").is_file())?;
    let manifest = read_text(&Disk, &top.join("go.mod")).ok()?;
    let module = manifest.lines().find_map(|line| line.trim().strip_prefix("module")?.split_whitespace().next())?;
    let module = module.trim_matches('"');
    Some(if top == folder { module.to_owned() } else { format!("{module}/{}", relative(folder, top)) })
}

/// The file from which cargo builds this one, and the modules that lead from there to it.
fn target_of(file: &Path) -> Option<(PathBuf, Vec<String>)> {
    let package = file.ancestors().find(|above| above.join("Cargo.toml").is_file())?;
    let (folder, name) = (file.parent()?, file.file_name()?);
    let holds_targets = |folder: &Path| ["tests", "src/bin"].iter().any(|name| folder == package.join(name));
    if name == "main.rs" || name == "lib.rs" || holds_targets(folder) {
        return Some((file.to_owned(), Vec::new()));
    }
    let module = if name == "mod.rs" { folder.to_owned() } else { file.with_extension("") };
    let (folder, name) = (module.parent()?, module.file_name()?.to_str()?);
    let mut parents = vec![folder.join("lib.rs"), folder.join("main.rs"), folder.join("mod.rs")];
    parents.push(folder.with_extension("rs"));
    if holds_targets(folder) {
        parents.extend(std::fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()));
        parents[4..].sort();
    }
    let declaration = format!("mod {name};");
    let declares = |parent: &&PathBuf| read_text(&Disk, parent).is_ok_and(|text| text.contains(&declaration));
    let parent = parents.iter().filter(|parent| *parent != file).find(declares)?;
    let (target, mut modules) = target_of(parent).unwrap_or((parent.clone(), Vec::new()));
    modules.push(name.to_owned());
    Some((target, modules))
}
