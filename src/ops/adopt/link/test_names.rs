//! What a runner's report puts before the names of the tests in a file.

use super::sources::TestFile;
use crate::parse::citations::Language;
use crate::project::tree::{Disk, read_text};
use std::path::{Path, PathBuf};

pub fn first_parts(file: &TestFile) -> Vec<String> {
    match file.language {
        Language::Python | Language::Script | Language::Go => vec![file.path.clone()],
        Language::Java => Vec::new(),
        Language::Rust => [vec![file.path.clone()], modules(&file.location).unwrap_or_default()].concat(),
    }
}

/// Whether a file's comments outside its tests are about the product.
pub fn is_product(file: &TestFile) -> bool {
    let is_for_tests = |part: &str| matches!(part.trim_end_matches(".rs").rsplit('_').next(), Some("test" | "tests"));
    file.language == Language::Rust && !file.path.split('/').any(is_for_tests)
}

/// The modules that lead to this file from the root of its crate.
fn modules(file: &Path) -> Option<Vec<String>> {
    let package = file.ancestors().find(|above| above.join("Cargo.toml").is_file())?;
    let (folder, name) = (file.parent()?, file.file_name()?);
    let holds_targets = |folder: &Path| ["tests", "src/bin"].iter().any(|name| folder == package.join(name));
    if name == "main.rs" || name == "lib.rs" || holds_targets(folder) {
        return Some(Vec::new());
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
    Some([modules(parent).unwrap_or_default(), vec![name.to_owned()]].concat())
}
