//! Code that git ignores. A copy has it as it is today, whichever sources are put back around it.

use super::dependencies::holds_packages;
use crate::model::Result;
use crate::sys::files;
use crate::tools::git::Git;
use std::path::Path;

const CODE: [&str; 10] = ["cjs", "dll", "dylib", "jar", "js", "mjs", "node", "py", "so", "wasm"];

/// Cargo and Maven renew `target` themselves, and the scripts in a report are not the product's.
const NO_BUILDS: [&str; 7] =
    [".specrun", "__pycache__", "coverage", "htmlcov", "playwright-report", "target", "vendor"];

/// The ignored files and folders that hold code, by their paths from the root.
pub fn ignored_builds(git: &Git) -> Result<Vec<String>> {
    Ok(git.ignored()?.into_iter().filter(|path| holds_code(&git.root.join(path))).collect())
}

fn holds_code(path: &Path) -> bool {
    let may_be_built = |path: &Path| !holds_packages(path) && !NO_BUILDS.iter().any(|name| path.ends_with(name));
    let is_code = |file: &Path| {
        let has_extension = file.extension().is_some_and(|own| CODE.iter().any(|known| own == *known));
        file.metadata().is_ok_and(|about| about.is_file() && (has_extension || files::owner_may_execute(&about)))
    };
    let mut walk = ignore::WalkBuilder::new(path);
    walk.standard_filters(false).filter_entry(move |entry| may_be_built(entry.path()));
    may_be_built(path) && walk.build().flatten().any(|entry| is_code(entry.path()))
}
