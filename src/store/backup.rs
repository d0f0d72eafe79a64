//! Copies of a goal's records in the work tree's own git directory, where `git clean` and `git stash -u` do not reach.
//!
//! They are read from there and never put back, since `git stash pop` refuses to replace a file.

use crate::model::text::digest;
use crate::sys::files::draft_in;
use crate::tools::git;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Where the copies of all the roots of one work tree are.
pub struct Backups {
    top: PathBuf,
    folder: PathBuf,
}

impl Backups {
    /// None outside a repository.
    pub fn around(path: &Path) -> Option<Self> {
        let top = git::top_of(path)?;
        let git_directory = git::directory_of(top)?;
        git_directory.is_dir().then(|| Self { top: top.to_owned(), folder: git_directory.join("specrun") })
    }

    pub fn folder_of(&self, root: &Path) -> PathBuf {
        let from_top = root.strip_prefix(&self.top).unwrap_or(root);
        self.folder.join(&digest(from_top.as_os_str().as_encoded_bytes())[..16])
    }
}

pub(super) fn folder(root: &Path) -> Option<PathBuf> {
    Some(Backups::around(root)?.folder_of(root))
}

/// Copies a record's file in one step.
pub(super) fn copy(record: &Path, folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut new = draft_in(folder, ".new-")?;
    new.write_all(&std::fs::read(record)?)?;
    new.as_file().sync_all()?;
    new.persist(folder.join(record.file_name().unwrap_or_default()))?;
    Ok(())
}
