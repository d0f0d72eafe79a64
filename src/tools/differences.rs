//! How a work tree differs from a commit, file by file and hunk by hunk.

use super::git::Git;
use crate::model::Result;
use crate::sys::{self, files};
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// The user's settings must not change what is compared, or how it is cut.
const DIFF: [&str; 7] =
    ["diff", "--no-relative", "--no-ext-diff", "--no-textconv", "--no-color", "--find-renames", "--ignore-submodules"];

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    File { bytes: Vec<u8>, is_executable: bool },
    Link(PathBuf),
}

impl Content {
    pub fn on_disk(file: &Path) -> Option<Self> {
        match file.symlink_metadata().ok()? {
            about if about.is_symlink() => std::fs::read_link(file).ok().map(Self::Link),
            about if about.is_file() => {
                Some(Self::File { bytes: std::fs::read(file).ok()?, is_executable: files::owner_may_execute(&about) })
            }
            _ => None,
        }
    }

    /// Git too takes a file for binary by its start.
    fn lines(&self) -> Option<Vec<&[u8]>> {
        let Self::File { bytes, .. } = self else { return None };
        (!bytes[..bytes.len().min(8000)].contains(&0)).then(|| bytes.split_inclusive(|byte| *byte == b'\n').collect())
    }
}

/// A file that was added, deleted, edited or renamed.
#[derive(Debug)]
pub struct ChangedFile {
    /// From the root. For a deleted file it is the old path.
    pub path: String,
    /// Its path and its mode at the commit.
    before: Option<(String, String)>,
    /// The repository or submodule that has it, and the commit there.
    part: (Git, String),
}

/// What takes one change back.
#[derive(Debug)]
pub struct Undo {
    pub line: usize,
    /// What the change did, in a few words.
    pub summary: String,
    /// The new content of each file, by its path from the root. None removes it.
    pub files: Vec<(String, Option<Content>)>,
}

/// The lines that a hunk removed and those that it added, counted from 0.
fn ranges(header: &str) -> Option<(Range<usize>, Range<usize>)> {
    let range = |text: &str| {
        let (start, length) = text.split_once(',').unwrap_or((text, "1"));
        let (start, length): (usize, usize) = (start.parse().ok()?, length.parse().ok()?);
        // An empty range is given by the line before it.
        let start = start.checked_sub(length.min(1))?;
        Some(start..start + length)
    };
    let (old, new) = header.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    range(old).zip(range(new))
}

pub struct Differences<'a> {
    pub git: &'a Git,
    pub root: &'a Path,
    pub commit: &'a str,
}

impl Differences<'_> {
    fn in_repository(&self, path: &str, git: &Git) -> String {
        files::relative(&crate::model::text::tidy(&self.root.join(path)), &git.top)
    }

    /// Those of the whole repository and its submodules, untracked ones too, in the order of their paths.
    pub fn files(&self) -> Result<Vec<ChangedFile>> {
        // The listing also has files that were only touched.
        let (differing, mut changed) = (self.git.changed_since(self.commit)?, Vec::new());
        for (git, commit) in self.git.with_submodules(self.commit)? {
            let listing = git.ask(&[&DIFF[..], &["--raw", "-z", &commit, "--"]].concat(), b"")?;
            let listing = String::from_utf8_lossy(&listing);
            let (mut fields, from_root) = (listing.split('\0'), |name| files::relative(&git.top.join(name), self.root));
            while let Some((about, old)) = fields.next().zip(fields.next()) {
                let (mode, status) =
                    (about.get(1..7).unwrap_or_default(), about.rsplit(' ').next().unwrap_or_default());
                let new = if status.starts_with('R') { fields.next().unwrap_or(old) } else { old };
                let before = (status != "A").then(|| (from_root(old), mode.to_owned()));
                changed.push(ChangedFile { path: from_root(new), before, part: (git.clone(), commit.clone()) });
            }
        }
        changed.retain(|file| differing.contains(&file.path));
        let known: BTreeSet<String> = changed.iter().flat_map(ChangedFile::paths).map(str::to_owned).collect();
        let is_file = |path: &&String| self.root.join(path).symlink_metadata().is_ok_and(|about| !about.is_dir());
        let (untracked, part) = (differing.difference(&known).filter(is_file), (self.git.clone(), self.commit.into()));
        changed.extend(untracked.map(|path| ChangedFile { path: path.clone(), before: None, part: part.clone() }));
        changed.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changed)
    }

    /// The file as it was, with the line ends that it would have in this work tree.
    fn content_before(&self, file: &ChangedFile) -> Result<Option<Content>> {
        let Some((path, mode)) = &file.before else { return Ok(None) };
        let (git, commit) = &file.part;
        let (name, is_link) = (format!("{commit}:{}", self.in_repository(path, git)), mode == "120000");
        let mut bytes = git.ask(&["cat-file", "blob", &name], b"")?;
        if is_link {
            return Ok(Some(Content::Link(sys::os_str(&bytes).into())));
        }
        let is_pointer = bytes.starts_with(b"version https://git-lfs");
        if is_pointer || std::fs::read(self.root.join(&file.path)).map_or(true, |now| now.contains(&b'\r')) {
            bytes = git.ask(&["cat-file", "--filters", &name], b"")?;
        }
        Ok(Some(Content::File { bytes, is_executable: mode == "100755" }))
    }

    /// Takes back all that was done to a file.
    pub fn whole(&self, file: &ChangedFile) -> Result<Undo> {
        let mut files = vec![(file.path.clone(), None)];
        let summary = match &file.before {
            None => "new file".to_owned(),
            Some((old, _)) if *old != file.path => format!("renamed from {old}"),
            Some(_) if self.root.join(&file.path).symlink_metadata().is_err() => "deleted file".to_owned(),
            Some(_) => "changed as a whole".to_owned(),
        };
        if let Some((old, _)) = &file.before {
            files.push((old.clone(), self.content_before(file)?));
        }
        Ok(Undo { line: 1, summary, files })
    }

    /// Takes back each hunk of `git diff -U0` alone. A change that has no lines is one hunk.
    pub fn hunks(&self, file: &ChangedFile, most: usize) -> Result<Vec<Undo>> {
        let (whole, now) = (self.whole(file)?, Content::on_disk(&self.root.join(&file.path)));
        let old = whole.files.iter().find_map(|(_, content)| content.as_ref()?.lines());
        let (Some(old), Some(new)) = (old, now.as_ref().and_then(Content::lines)) else { return Ok(vec![whole]) };
        let is_executable = matches!(now, Some(Content::File { is_executable: true, .. }));
        let (git, commit) = &file.part;
        let names = Vec::from_iter(file.paths().map(|path| format!(":(literal){}", self.in_repository(path, git))));
        let mut arguments = [&DIFF[..], &["-U0", "--inter-hunk-context=0", commit, "--"]].concat();
        arguments.extend(names.iter().map(String::as_str));
        let undo = |(removed, added): (Range<usize>, Range<usize>)| {
            let bytes = [new.get(..added.start)?, old.get(removed.clone())?, new.get(added.end..)?].concat().concat();
            let (sign, shown) = if added.is_empty() { ('-', &old[removed]) } else { ('+', new.get(added.clone())?) };
            let first = shown.iter().map(|line| line.trim_ascii()).find(|line| !line.is_empty());
            Some(Undo {
                line: (added.start + added.len().min(1)).max(1),
                summary: first.map_or("blank lines".into(), |line| format!("{sign} {}", String::from_utf8_lossy(line))),
                files: vec![(file.path.clone(), Some(Content::File { bytes, is_executable }))],
            })
        };
        let patch = git.ask(&arguments, b"")?;
        let hunks: Option<Vec<Undo>> =
            String::from_utf8_lossy(&patch).lines().filter_map(ranges).take(most).map(undo).collect();
        Ok(hunks.filter(|hunks| !hunks.is_empty()).unwrap_or_else(|| vec![whole]))
    }
}

impl ChangedFile {
    pub fn is_below_root(&self) -> bool {
        !self.path.starts_with("../")
    }

    /// Its path, and its old one.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        [self.path.as_str()].into_iter().chain(self.before.iter().map(|(old, _)| old.as_str()))
    }
}

#[cfg(test)]
mod tests {
    use super::ranges;

    #[test]
    fn a_header_gives_the_lines_of_both_sides() {
        assert_eq!(ranges("@@ -2 +2 @@ def total(prices):"), Some((1..2, 1..2)));
        assert_eq!(ranges("@@ -0,0 +1,3 @@"), Some((0..0, 0..3)));
        assert_eq!(ranges("@@ -5,2 +4,0 @@"), Some((4..6, 4..4)));
        assert_eq!(ranges("+@@ -1 +1 @@"), None);
        assert_eq!(ranges("@@ -0 +1 @@"), None);
    }
}
