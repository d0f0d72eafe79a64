//! What follows from the way that specrun was installed: as a static program, by npm, or into a Python environment.

use crate::sys::{Environment, files::is_python_environment};
use std::path::{Path, PathBuf};

/// Call this first, while there is only one thread.
pub fn prepare() {
    crate::sys::use_built_in_lookups();
    if let Some(path) = path_behind_uvx() {
        // SAFETY: no other thread can read the environment yet.
        unsafe { std::env::set_var("PATH", path) };
    }
}

/// `uvx` puts an environment first on PATH whose Python has none of the project's packages. This moves it to the end.
fn path_behind_uvx() -> Option<std::ffi::OsString> {
    std::env::var_os("UV")?;
    let mut folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH")?).collect();
    let environment = python_environment(folders.first()?)?;
    let is_activated = std::env::var_os("VIRTUAL_ENV").is_some_and(|active| active == environment);
    let packages = format!("{}/lib/*/site-packages/*.dist-info", glob::Pattern::escape(environment.to_str()?));
    let packages: Vec<PathBuf> = glob::glob(&packages).ok()?.flatten().collect();
    let has_only_specrun = matches!(&packages[..], [only] if only.file_name()?.to_str()?.starts_with("specrun-"));
    if is_activated || !has_only_specrun {
        return None;
    }
    folders.rotate_left(1);
    std::env::join_paths(folders).ok()
}

fn python_environment(programs: &Path) -> Option<&Path> {
    programs.parent().filter(|above| is_python_environment(above))
}

/// Why an agent's host, started in `project` from another shell, may not find specrun.
pub fn why_hooks_may_be_lost(project: &Path) -> Option<String> {
    let found = Environment::inherited().find_all("specrun", project);
    let mut folders = found.iter().filter_map(|program| program.parent()).peekable();
    let Some(&first) = folders.peek() else {
        return Some(
            "specrun is not on PATH, and a host lets the agent go when it cannot find a hook: install it first.".into(),
        );
    };
    folders.all(|folder| folder.ends_with("node_modules/.bin") || python_environment(folder).is_some()).then(|| {
        format!(
            "specrun is on PATH only in {}, and a host lets the agent go when it cannot find a hook: \
             install it for your user, or start the host with that folder on PATH.",
            first.display()
        )
    })
}
