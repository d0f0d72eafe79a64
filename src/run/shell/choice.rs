//! Which bash runs shell text, where the settings name none.

use super::message::bash_version;
use crate::parse::shell::FULLY_GUARDED;
use crate::sys::{self, Environment, files::is_executable};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Where Homebrew and MacPorts put programs. An editor or an agent's hook often runs without them on PATH.
const PLACES: [&str; 4] = ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/home/linuxbrew/.linuxbrew/bin"];

/// `first`, the bash on PATH, unless that is too old for all the guards and another is not.
pub fn best_bash(first: PathBuf, environment: &Environment) -> PathBuf {
    let on_path = environment.get("PATH").into_iter().flat_map(std::env::split_paths).filter(|it| it.is_absolute());
    let brewed = environment.get("HOMEBREW_PREFIX").map(|prefix| Path::new(prefix).join("bin"));
    let mut seen = HashSet::from([first.canonicalize().ok()]);
    let mut others = (on_path.chain(brewed).chain(PLACES.map(PathBuf::from)))
        .map(|folder| folder.join("bash"))
        .filter(|bash| is_executable(bash) && seen.insert(bash.canonicalize().ok()))
        .peekable();
    let version = |bash: &Path| {
        let answer = sys::ask(bash.to_str()?, &["--version"], Path::new("/"), environment, b"").ok()?;
        String::from_utf8_lossy(&answer).split_whitespace().find_map(bash_version)
    };
    // Most machines have only one, and then nothing need be started.
    let is_old = others.peek().is_some() && version(&first).is_some_and(|version| version < FULLY_GUARDED);
    is_old.then(|| others.find(|bash| version(bash) >= Some(FULLY_GUARDED))).flatten().unwrap_or(first)
}
