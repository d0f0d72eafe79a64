//! The variables that a child process gets.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Each criterion changes a few of many, so the many are shared and a copy is cheap.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    inherited: Arc<BTreeMap<OsString, OsString>>,
    /// None for a variable that was taken away.
    changes: BTreeMap<OsString, Option<OsString>>,
}

impl Environment {
    /// This process's variables, less those that cargo and nextest set for a test binary. They would make the front
    /// ends differ, and a nested cargo rebuild.
    pub fn inherited() -> Self {
        const PREFIXES: [&str; 4] = ["CARGO_PKG_", "CARGO_MANIFEST_", "CARGO_BIN_", "__NEXTEST"];
        const NAMES: [&str; 4] = ["CARGO_CRATE_NAME", "CARGO_PRIMARY_PACKAGE", "CARGO_TARGET_TMPDIR", "OUT_DIR"];
        let under_nextest = std::env::var_os("NEXTEST_RUN_ID").is_some();
        let under_cargo = std::env::var_os("CARGO_MANIFEST_DIR").is_some();
        let is_runners = |name: &str| {
            under_cargo && (PREFIXES.iter().any(|prefix| name.starts_with(prefix)) || NAMES.contains(&name))
                || under_nextest && name.starts_with("NEXTEST")
        };
        let inherited = std::env::vars_os().filter(|(name, _)| !name.to_str().is_some_and(is_runners));
        Self { inherited: Arc::new(inherited.collect()), changes: BTreeMap::new() }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        let kept = self.inherited.iter().filter(|(name, _)| !self.changes.contains_key(*name));
        kept.map(|(name, value)| (&**name, &**value))
            .chain(self.changes().filter_map(|(name, value)| Some((name, value?))))
    }

    /// What was set, or taken away, since it was inherited.
    pub fn changes(&self) -> impl Iterator<Item = (&OsStr, Option<&OsStr>)> {
        self.changes.iter().map(|(name, value)| (&**name, value.as_deref()))
    }

    pub fn without_changes(&self) -> Self {
        Self { inherited: Arc::clone(&self.inherited), changes: BTreeMap::new() }
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        let name = OsStr::new(name);
        self.changes.get(name).map_or_else(|| self.inherited.get(name), Option::as_ref).map(OsString::as_os_str)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.to_str()
    }

    pub fn set(&mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) {
        self.changes.insert(name.as_ref().to_owned(), Some(value.as_ref().to_owned()));
    }

    pub fn remove(&mut self, name: impl AsRef<OsStr>) {
        self.changes.insert(name.as_ref().to_owned(), None);
    }

    pub fn prepend_path(&mut self, folders: &[PathBuf]) {
        if folders.is_empty() {
            return;
        }
        let mut parts: Vec<&OsStr> = folders.iter().map(|folder| folder.as_os_str()).collect();
        parts.extend(self.get("PATH"));
        let path = parts.join(OsStr::new(":"));
        self.set("PATH", path);
    }

    /// The file that a shell in `folder` would run for this name.
    pub fn find(&self, program: &str, folder: &Path) -> Option<PathBuf> {
        which::which_in(program, self.get("PATH"), folder).ok()
    }

    /// Every program of this name on PATH, in order.
    pub fn find_all(&self, program: &str, folder: &Path) -> Vec<PathBuf> {
        which::which_in_all(program, self.get("PATH"), folder).into_iter().flatten().collect()
    }
}
