//! The files that have changed since the work began.

use super::base::Base;
use crate::model::Result;
use crate::plan::{History, file_digest};
use crate::project::Project;
use crate::store::{Entry, Goal};
use crate::tools::git::Git;
use std::collections::{BTreeMap, BTreeSet};

/// The point that the work started from.
#[derive(Clone, Debug)]
pub struct Since {
    /// How a person would name it.
    pub label: String,
    /// Relative to the root.
    pub changed: BTreeSet<String>,
}

impl Since {
    pub fn main_branch(project: &Project) -> Option<Self> {
        let git = Git::at(&project.root)?;
        Some(Self { label: "the main branch".to_owned(), changed: git.changed_since(&git.latest_fork_point()?).ok()? })
    }

    /// Whoever is held to a goal can choose a base, so that adds to the pin and never replaces it.
    pub fn base_and_pin(history: &History, base: Option<&Base>, pin: Option<(&Entry, &Goal)>) -> Result<Option<Self>> {
        let (mut labels, mut changed) = (Vec::new(), BTreeSet::new());
        if let Some(base) = base {
            labels.push(base.label.as_str());
            changed = base.git.changed_since(&base.commit)?;
        }
        if let Some((entry, goal)) = pin {
            labels.push("the goal was pinned");
            let (then, now) = (&goal.uncommitted, uncommitted(history, entry.record.commit.as_deref())?);
            changed.extend(now.keys().chain(then.keys()).filter(|path| now.get(*path) != then.get(*path)).cloned());
        }
        Ok((!labels.is_empty()).then(|| Self { label: labels.join(" or since "), changed }))
    }
}

/// The files that differ from a commit, or all where there is none, each with its digest. That is empty for one that
/// is gone.
pub fn uncommitted(history: &History, commit: Option<&str>) -> Result<BTreeMap<String, String>> {
    let project = &history.project;
    let paths = match Git::at(&project.root).zip(commit) {
        Some((git, commit)) => git.changed_since(commit)?,
        None => history.freshness.unignored()?.iter().map(|file| project.path_of(file)).collect(),
    };
    let entry = |path: String| (file_digest(&project.location_of(&path)).unwrap_or_default(), path);
    Ok(paths
        .into_iter()
        .filter(|path| !path.starts_with(".specrun/"))
        .map(entry)
        .map(|(digest, path)| (path, digest))
        .collect())
}
