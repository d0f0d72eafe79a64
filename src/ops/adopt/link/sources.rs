//! Which files `link` reads.

use crate::model::{Error, Globs, Result, SETTINGS_FILE, Suite, TestRunner};
use crate::parse::citations::Language;
use crate::project::suites::file_globs;
use crate::project::{Project, Workspace};
use crate::tools::git;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Folders of other people's code, of built code and of test data.
const SKIPPED: [&str; 7] =
    ["node_modules", "target", "vendor", "testdata", "fixtures", "__fixtures__", "site-packages"];

pub struct TestFile {
    pub location: PathBuf,
    /// Relative to the root.
    pub path: String,
    pub language: Language,
    /// It is itself one of the arguments.
    pub is_named: bool,
}

/// The sources of the suites, or those that any runner would take below the `paths`.
pub fn files(workspace: &Workspace, project: &Project, suites: &[Suite], paths: &[String]) -> Result<Vec<TestFile>> {
    let mut suites = suites.to_vec();
    let mut found = BTreeMap::new();
    let mut folders = Vec::from_iter(paths.is_empty().then(|| project.root.to_path_buf()));
    if !paths.is_empty() {
        suites.extend(TestRunner::ALL.map(|runner| Suite { runner: Some(runner), ..Suite::default() }));
    } else if suites.is_empty() {
        let message = "no test suite was found; name the folder of the tests, or set `suites` in specrun.yaml";
        return Err(Error::Usage(message.to_owned()));
    }
    for path in paths {
        let location = workspace.locate(path);
        let problem = match (location.exists(), location.is_dir(), Language::of(path)) {
            (false, ..) => "does not exist",
            _ if !location.starts_with(&project.root) => "is outside the project, where no suite runs",
            (_, true, _) => {
                folders.push(location);
                continue;
            }
            (_, false, Some(_)) => {
                found.insert(location, true);
                continue;
            }
            (_, false, None) => "is not written in Python, JavaScript, TypeScript, Rust, Go or Java",
        };
        return Err(Error::Usage(format!("`{path}` {problem}")));
    }
    let globs: Vec<(&Suite, Globs)> = suites.iter().map(|suite| (suite, Globs::checked(&file_globs(suite)))).collect();
    for folder in folders {
        let below = project.tree.files(&folder, Arc::new(is_entered)).map_err(|it| Error::io("search", &folder, it))?;
        for location in below.into_iter().filter(|file| !crate::sys::files::is_leftover(file)) {
            let path = project.path_of(&location);
            if Language::of(&path).is_some_and(|it| globs.iter().any(|(suite, globs)| holds(suite, globs, &path, it))) {
                found.entry(location).or_insert(false);
            }
        }
    }
    let file = |(location, is_named): (PathBuf, bool)| {
        let path = project.path_of(&location);
        Some(TestFile { language: Language::of(&path)?, location, path, is_named })
    };
    Ok(found.into_iter().filter_map(file).collect())
}

fn is_entered(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_own_project = folder.join(SETTINGS_FILE).is_file() || git::is_top(folder);
    !name.starts_with('.') && !SKIPPED.contains(&&*name) && !is_own_project
}

fn holds(suite: &Suite, globs: &Globs, path: &str, language: Language) -> bool {
    let own = suite.runner.map(|runner| match runner {
        TestRunner::Pytest => Language::Python,
        TestRunner::Vitest | TestRunner::Jest | TestRunner::Node | TestRunner::Playwright => Language::Script,
        TestRunner::Cargo => Language::Rust,
        TestRunner::Go => Language::Go,
        TestRunner::Maven => Language::Java,
    });
    // Rust's unit tests stand in the product's own files.
    let is_inline = own == Some(Language::Rust) && Path::new(path).starts_with(folder_of(suite));
    own.is_none_or(|own| own == language) && (is_inline || globs.matches(path))
}

/// Relative to the root.
fn folder_of(suite: &Suite) -> PathBuf {
    crate::model::text::tidy(Path::new(suite.cwd.as_deref().unwrap_or_default()))
}
