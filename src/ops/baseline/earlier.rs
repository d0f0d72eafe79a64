//! A project's files as they were: at the base of the branch, or when the goal was pinned.

use super::{base::Base, since::Since};
use crate::model::Result;
use crate::plan::History;
use crate::project::tree::{Disk, Enter, Tree};
use crate::project::{AtCommit, Project};
use crate::run::Secrets;
use crate::store::{Entry, Goal, KeptFile};
use crate::sys::Environment;
use crate::sys::files::relative;
use crate::tools::{differences::Content, git::Git};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The goal's record is read after each of an agent's tool calls, so it stays small.
const LARGEST_KEPT: u64 = 1 << 20;
const MOST_KEPT: u64 = 8 << 20;

/// The work tree, with each file that has changed as it was before.
pub struct Earlier {
    /// `on main`, or `when the goal was pinned`.
    pub label: String,
    /// Relative to the root.
    pub changed: BTreeSet<String>,
    pub pin: Option<Goal>,
    root: Arc<Path>,
    commit: Option<AtCommit>,
}

impl Earlier {
    /// The base and the pin, of which there may be both.
    pub fn all(history: &History, base: Option<&Base>, pin: Option<(&Entry, &Goal)>) -> Result<Vec<Arc<Self>>> {
        let at_base = base.map(|base| Self::at_commit(&history.project, &base.label, &base.commit));
        at_base.into_iter().chain(pin.map(|pin| Self::pinned(history, pin))).collect()
    }

    pub fn at_commit(project: &Project, name: &str, commit: &str) -> Result<Arc<Self>> {
        let git = Git::required(&project.root)?;
        Ok(Arc::new(Self {
            label: format!("on {name}"),
            changed: git.changed_since(commit)?,
            pin: None,
            root: Arc::clone(&project.root),
            commit: Some(AtCommit::open(&git, commit, false)?),
        }))
    }

    fn pinned(history: &History, (entry, goal): (&Entry, &Goal)) -> Result<Arc<Self>> {
        let root = Arc::clone(&history.project.root);
        let commit = Git::at(&root).zip(entry.record.commit.as_deref());
        Ok(Arc::new(Self {
            label: "when the goal was pinned".to_owned(),
            changed: Since::base_and_pin(history, None, Some((entry, goal)))?.unwrap_or_default().changed,
            pin: Some(goal.clone()),
            commit: commit.map(|(git, commit)| AtCommit::open(&git, commit, false)).transpose()?,
            root,
        }))
    }

    /// The project with the settings that it had then.
    pub fn project(self: &Arc<Self>) -> Result<Project> {
        Project::open(&self.root, Arc::clone(self) as Arc<dyn Tree>)
    }

    fn location_of(&self, path: &str) -> PathBuf {
        crate::model::text::tidy(&self.root.join(path))
    }

    /// Where the goal was pinned on a file that differed from the commit: its digest, which is empty if it was gone.
    fn uncommitted(&self, path: &str) -> Option<&String> {
        self.pin.as_ref()?.uncommitted.get(path)
    }

    fn kept(&self, path: &str) -> Option<Content> {
        let KeptFile { content, base64, executable } = self.pin.as_ref()?.test_files.as_ref()?.get(path)?;
        let bytes = if *base64 { BASE64_STANDARD.decode(content).ok()? } else { content.clone().into_bytes() };
        Some(Content::File { bytes, is_executable: *executable })
    }

    /// Whether a file that has changed was not committed, and the goal has no copy of it.
    pub fn is_lost(&self, path: &str) -> bool {
        self.uncommitted(path).is_some_and(|digest| !digest.is_empty()) && self.kept(path).is_none()
    }

    /// Of a file that has changed. One that is lost stays as it is today.
    pub fn content(&self, path: &str) -> Result<Option<Content>> {
        match (self.uncommitted(path), &self.commit) {
            (Some(digest), _) if !digest.is_empty() => {
                Ok(self.kept(path).or_else(|| Content::on_disk(&self.location_of(path))))
            }
            (None, Some(commit)) => commit.entry(&self.location_of(path)),
            _ => Ok(None),
        }
    }

    /// Of a file that has changed.
    pub fn had(&self, path: &str) -> bool {
        let in_commit = || self.commit.as_ref().is_some_and(|it| it.has(&self.location_of(path)));
        self.uncommitted(path).map_or_else(in_commit, |digest| !digest.is_empty())
    }

    fn changed_path(&self, file: &Path) -> Option<&String> {
        self.changed.get(&relative(file, &self.root))
    }

    fn changed_below(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let had = self.changed.iter().filter(|path| self.had(path));
        had.map(|path| self.location_of(path)).filter(move |file| file.starts_with(folder) && file != folder)
    }
}

impl Tree for Earlier {
    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let Some(path) = self.changed_path(file) else { return Disk.read(file, limit) };
        match self.content(path).map_err(|cause| io::Error::other(cause.to_string()))? {
            Some(Content::File { mut bytes, .. }) => {
                bytes.truncate(usize::try_from(limit).unwrap_or(usize::MAX));
                Ok(bytes)
            }
            Some(Content::Link(target)) => Disk.read(&file.with_file_name(target), limit),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn digest(&self, file: &Path) -> io::Result<String> {
        match self.changed_path(file) {
            Some(_) => self.read(file, u64::MAX - 1).map(|bytes| crate::model::content_digest(&bytes)),
            None => Disk.digest(file),
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        self.changed_path(path).map_or_else(|| path.is_file(), |path| self.had(path))
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir() || self.changed_below(path).next().is_some()
    }

    fn files(&self, folder: &Path, enter: Enter) -> io::Result<Vec<PathBuf>> {
        let mut files = if folder.is_dir() { Disk.files(folder, Arc::clone(&enter))? } else { Vec::new() };
        files.retain(|file| self.changed_path(file).is_none());
        let is_reached =
            |file: &PathBuf| file.ancestors().skip(1).take_while(|above| *above != folder).all(|above| enter(above));
        files.extend(self.changed_below(folder).filter(is_reached));
        Ok(files)
    }
}

/// Copies of these files for a goal's record. The ledger is committed, so none with a secret is among them.
pub fn keep<'a>(project: &Project, paths: impl Iterator<Item = &'a String>) -> BTreeMap<String, KeptFile> {
    let size = |path: &String| Some(project.location_of(path).symlink_metadata().ok()?.len());
    // Sources are small, and so go before the data.
    let by_size: BTreeSet<(u64, &String)> = paths.filter_map(|path| Some((size(path)?, path))).collect();
    let (secrets, mut total, mut kept) = (Secrets::inherited(&Environment::inherited()), 0, BTreeMap::new());
    for (size, path) in by_size {
        total += size;
        if size > LARGEST_KEPT || total > MOST_KEPT {
            break;
        }
        let Some(Content::File { bytes, is_executable }) = Content::on_disk(&project.location_of(path)) else {
            continue;
        };
        let text = String::from_utf8_lossy(&bytes);
        let mut masked = text.to_string();
        secrets.mask(&mut masked);
        if masked == text {
            let base64 = text.as_bytes() != bytes;
            let content = if base64 { BASE64_STANDARD.encode(&bytes) } else { masked };
            kept.insert(path.clone(), KeptFile { content, base64, executable: is_executable });
        }
    }
    kept
}
