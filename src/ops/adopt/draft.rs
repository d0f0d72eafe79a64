//! Reads a text as the spec that it would be, with its sources, before it is written.

use crate::model::{Result, Spec};
use crate::project::Workspace;
use crate::project::tree::{Disk, Enter, Tree};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The disk, but for one file.
struct Draft {
    file: PathBuf,
    text: String,
}

pub fn read(workspace: &Workspace, file: &Path, text: &str) -> Result<Arc<Spec>> {
    let tree = Arc::new(Draft { file: file.to_owned(), text: text.to_owned() });
    Ok(Workspace::new(workspace.current.clone(), tree).load(file)?.1)
}

impl Tree for Draft {
    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        if file == self.file { Ok(self.text.clone().into_bytes()) } else { Disk.read(file, limit) }
    }

    fn is_file(&self, path: &Path) -> bool {
        path == self.file || Disk.is_file(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        Disk.is_folder(path)
    }

    fn files(&self, folder: &Path, enter: Enter) -> io::Result<Vec<PathBuf>> {
        Disk.files(folder, enter)
    }
}
