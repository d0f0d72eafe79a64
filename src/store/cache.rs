//! `.specrun/cache/`: what saves time or typing, and may be deleted at any moment.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

fn file(root: &Path, name: &str) -> PathBuf {
    root.join(super::FOLDER).join("cache").join(name)
}

/// Makes a folder that hides itself from git.
pub(super) fn make_ignored(folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)?;
    if !folder.join(".gitignore").metadata().is_ok_and(|about| about.len() > 0) {
        std::fs::write(folder.join(".gitignore"), "*\n")?;
    }
    Ok(())
}

/// Writes a file in one step. It is made here first, so that what a kill or a full disk leaves is never a record.
pub(super) fn write_atomically(root: &Path, target: &Path, bytes: &[u8], must_last: bool) -> io::Result<()> {
    let folder = file(root, "");
    make_ignored(&folder)?;
    let mut new = crate::sys::files::draft_in(&folder, "new-")?;
    new.write_all(bytes)?;
    let parent = target.parent().unwrap_or(root);
    std::fs::create_dir_all(parent)?;
    if must_last {
        new.as_file().sync_all()?;
    }
    new.persist(target)?;
    if must_last { std::fs::File::open(parent)?.sync_all() } else { Ok(()) }
}

/// What cannot be read, or has another shape, is simply not there.
pub fn read<T: DeserializeOwned>(root: &Path, name: &str) -> Option<T> {
    serde_json::from_slice(&std::fs::read(file(root, name)).ok()?).ok()
}

/// A root that cannot be written to merely has no cache.
pub fn write(root: &Path, name: &str, value: &impl Serialize) {
    let _ = write_atomically(root, &file(root, name), &serde_json::to_vec(value).unwrap_or_default(), false);
}
