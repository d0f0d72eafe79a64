//! What a fresh copy holds, so that one trial leaves nothing to the next.

use super::dependencies::holds_packages;
use crate::sys::files;
use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

#[derive(PartialEq)]
enum Entry {
    Folder,
    Link(PathBuf),
    /// With a stamp that any write changes.
    File(String),
}

/// It leaves out git's folder, installed packages and cargo's builds, which are costly to make again.
#[derive(Default)]
pub struct Inventory(BTreeMap<PathBuf, Entry>);

pub fn is_cargo_build(folder: &Path) -> bool {
    folder.ends_with("target") && folder.join("CACHEDIR.TAG").exists()
}

impl Inventory {
    pub fn of(top: &Path) -> Self {
        let is_kept = |entry: &ignore::DirEntry| {
            let path = entry.path();
            entry.file_type().is_some_and(|kind| kind.is_dir())
                && (path.ends_with(".git") || holds_packages(path) || is_cargo_build(path))
        };
        let walk =
            ignore::WalkBuilder::new(top).standard_filters(false).filter_entry(move |each| !is_kept(each)).build();
        let describe = |path: PathBuf| {
            let entry = match path.symlink_metadata().ok()? {
                about if about.is_dir() => Entry::Folder,
                about if about.is_symlink() => Entry::Link(fs::read_link(&path).ok()?),
                about => Entry::File(files::change_stamp(&about)),
            };
            Some((path, entry))
        };
        Self(walk.flatten().map(ignore::DirEntry::into_path).filter_map(describe).collect())
    }

    /// Makes `top` as it was, with the files of `original`. Each file that is put back is newer than any build of it.
    pub fn restore(&mut self, top: &Path, original: &Path) -> io::Result<()> {
        for (path, entry) in Self::of(top).0.iter().rev().filter(|(path, entry)| self.0.get(*path) != Some(entry)) {
            if *entry == Entry::Folder { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
        }
        for (path, entry) in self.0.iter_mut().filter(|(path, _)| path.symlink_metadata().is_err()) {
            match entry {
                Entry::Folder => fs::create_dir(path)?,
                Entry::Link(destination) => files::symlink(destination, path)?,
                Entry::File(stamp) => {
                    fs::copy(original.join(path.strip_prefix(top).map_err(io::Error::other)?), path)?;
                    fs::File::open(path)?.set_modified(std::time::SystemTime::now())?;
                    *stamp = files::change_stamp(&path.metadata()?);
                }
            }
        }
        Ok(())
    }
}
