//! `.specrun/artifacts/`: a folder for each of the last runs that kept a file, and in it one for each try of a test.

use crate::model::text::{digest, slug};
use crate::model::{ARTIFACTS_FOLDER, Artifact};
use crate::sys::files;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

const RUNS_KEPT: usize = 10;
const LARGEST_RUN: u64 = 1 << 30;
/// Holds the bytes that a run has kept. It is a file because under nextest a run is many processes.
const SIZE_FILE: &str = ".size";
/// Every `0` stands for a digit.
const RUN_NAME: &str = "00000000-000000-000000-0000";
const LONGEST_PART: usize = 100;

/// A name for a run, which sorts by time and differs from that of a partition on another machine.
pub fn new_run_name() -> String {
    let chance = std::hash::RandomState::new().hash_one(0) % 10_000;
    format!("{}-{chance:04}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-%6f"))
}

fn is_run_name(name: &str) -> bool {
    name.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).eq(RUN_NAME.chars())
}

/// The folder of one run. No other run removes it while this lives.
pub struct RunFolder {
    path: PathBuf,
    _in_use: File,
}

impl RunFolder {
    /// Makes it, unless another process of the run has, and removes the oldest runs.
    pub fn open(root: &Path, name: &str) -> io::Result<Self> {
        let all = root.join(ARTIFACTS_FOLDER);
        super::cache::make_ignored(&all)?;
        let path = all.join(name);
        fs::create_dir_all(&path)?;
        let in_use = File::open(&path)?;
        // Where the file system has no locks, age alone decides.
        let _ = in_use.lock_shared();
        remove_old_runs(&all, name);
        Ok(Self { path, _in_use: in_use })
    }

    /// A new folder for one try of a test.
    pub fn folder_for(&self, test: &str) -> io::Result<PathBuf> {
        let words = slug(test);
        let name = format!("{}-{}", &words[..words.floor_char_boundary(LONGEST_PART)], &digest(test)[..6]);
        fs::create_dir_all(&self.path)?;
        let (mut folder, mut number) = (self.path.join(&name), 1);
        loop {
            match fs::create_dir(&folder) {
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => number += 1,
                made => return made.map(|()| folder),
            }
            folder = self.path.join(format!("{name}.{number}"));
        }
    }

    /// Writes an artifact into a folder that `folder_for` gave.
    pub fn keep(&self, folder: &Path, name: &str, bytes: &[u8]) -> io::Result<Artifact> {
        self.count(bytes.len() as u64)?;
        let mut path = plain_path(name);
        if folder.join(&path).exists() {
            path = Path::new(&digest(name)[..6]).join(path);
        }
        files::write_below(folder, &path, bytes, false)?;
        Ok(Artifact { name: name.to_owned(), location: folder.join(path) })
    }

    fn count(&self, size: u64) -> io::Result<()> {
        let mut file =
            File::options().read(true).write(true).create(true).truncate(false).open(self.path.join(SIZE_FILE))?;
        let (_, mut text) = (file.lock(), String::new());
        file.read_to_string(&mut text)?;
        let total = text.parse().unwrap_or(0u64).saturating_add(size);
        if total > LARGEST_RUN {
            return Err(io::Error::other(format!("a run keeps at most {} GiB", LARGEST_RUN >> 30)));
        }
        file.rewind()?;
        file.write_all(total.to_string().as_bytes())
    }
}

/// Only what has the name of a run is removed, whatever else someone has put there.
fn remove_old_runs(all: &Path, own: &str) {
    let names =
        fs::read_dir(all).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut others: Vec<String> = names.filter(|name| is_run_name(name) && name != own).collect();
    others.sort();
    for old in others.iter().rev().skip(RUNS_KEPT - 1).map(|name| all.join(name)) {
        if File::open(&old).is_ok_and(|folder| !matches!(folder.try_lock(), Err(fs::TryLockError::WouldBlock))) {
            let _ = fs::remove_dir_all(old);
        }
    }
}

/// A name as a path that stays in its folder, and that a shell, JUnit's `[[ATTACHMENT|…]]` and a CI's upload all take.
fn plain_path(name: &str) -> PathBuf {
    let plain = |part: &str| {
        let part: String =
            part.chars().map(|c| if c.is_alphanumeric() || "._-".contains(c) { c } else { '_' }).collect();
        // The end has the extension.
        let end = &part[part.ceil_char_boundary(part.len().saturating_sub(LONGEST_PART))..];
        // With a dot in front it could be `..`, or a `.gitignore` that shows its folder to git.
        end.strip_prefix('.').map_or_else(|| end.to_owned(), |rest| format!("_{rest}"))
    };
    let path: PathBuf = name.split('/').filter(|part| !part.is_empty()).map(plain).collect();
    if path.as_os_str().is_empty() { "_".into() } else { path }
}

/// The content of an artifact, unless it is over `limit`. Its folder may have come from another machine, so a link is
/// not followed here either.
pub fn read(root: &Path, artifact: &Artifact, limit: u64) -> io::Result<Vec<u8>> {
    files::read_without_links(&root.join(ARTIFACTS_FOLDER), &artifact.location, limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_becomes_a_plain_path() {
        let check = |name: &str, expected: &str| assert_eq!(plain_path(name), Path::new(expected));
        check("shots/Café-1.png", "shots/Café-1.png");
        check("/../.gitignore", "_./_gitignore");
        check("a]]\n[[b c.txt", "a_____b_c.txt");
        check("//", "_");
        check(&format!("{}.png", "é".repeat(200)), &format!("{}.png", "é".repeat(48)));
    }

    #[test]
    fn a_run_knows_its_own_kind_of_name() {
        assert!(is_run_name(&new_run_name()) && !is_run_name("notes") && !is_run_name("20260101"));
    }
}
