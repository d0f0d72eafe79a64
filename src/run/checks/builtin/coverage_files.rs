//! Where coverage reports are found, if the settings do not say.

use crate::project::tree::{Disk, Tree};
use crate::run::step::{Step, cannot};
use crate::sys::files::relative;
use crate::tools::git;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

pub const USUAL: [&str; 11] = [
    "lcov.info",
    "coverage.lcov",
    "coverage.info",
    "coverage/lcov.info",
    "target/lcov.info",
    "target/llvm-cov/lcov.info",
    "coverage.xml",
    "cobertura.xml",
    "coverage/cobertura-coverage.xml",
    "coverage/cobertura.xml",
    "coverage/coverage.xml",
];
/// People also give these names to tables for reading, so only Go's first line makes such a file a report.
const OF_GO: [&str; 4] = ["coverage.out", "cover.out", "c.out", "coverage.txt"];
/// A report in one of these is a sample, or another project's.
const NO_PACKAGES: [&str; 10] =
    ["node_modules", "vendor", "target", "venv", "test", "tests", "__tests__", "testdata", "fixtures", "__fixtures__"];

/// The reports of Go, and those in the packages of a monorepo, by their paths from the root.
pub fn further(root: &Path) -> Step<Vec<String>> {
    let (note, entered) = mpsc::channel();
    let enter = move |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let is_source = !name.starts_with('.') && !NO_PACKAGES.contains(&&*name) && !git::is_top(folder);
        is_source && note.send(folder.to_owned()).is_ok()
    };
    Disk.files(root, Arc::new(enter)).map_err(cannot("search", root))?;
    let is_profile = |file: &PathBuf| match Disk.read(file, 8) {
        Ok(start) => start.windows(5).any(|word| word == b"mode:"),
        Err(_) => true,
    };
    let mut reports = BTreeSet::new();
    for folder in entered.try_iter().chain([root.to_owned()]) {
        let profiles = OF_GO.map(|name| folder.join(name)).into_iter().filter(is_profile);
        reports.extend(USUAL.map(|name| folder.join(name)).into_iter().chain(profiles).filter(|file| file.is_file()));
    }
    Ok(reports.iter().map(|file| relative(file, root)).filter(|name| !USUAL.contains(&&**name)).collect())
}
