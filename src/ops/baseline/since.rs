//! The files that have changed since the work began.

use super::base::{Base, project_at};
use crate::model::Result;
use crate::plan::{History, file_digest};
use crate::project::Project;
use crate::store::{Entry, Goal};
use crate::tools::git::Git;
use std::collections::{BTreeMap, BTreeSet};

/// The point that the work started from.
#[derive(Clone, Debug, Default)]
pub struct Since {
    /// How a person would name it.
    pub label: String,
    /// Relative to the root.
    pub changed: BTreeSet<String>,
    /// The changed specs that were files of another sort then.
    pub promoted: BTreeSet<String>,
    /// The changed specs of which no earlier state is known.
    pub created: BTreeSet<String>,
}

impl Since {
    pub fn main_branch(project: &Project) -> Option<Self> {
        let git = Git::at(&project.root)?;
        let (commit, mut since) = (git.latest_fork_point()?, Self::default());
        since.add(project, Some(&commit), git.changed_since(&commit).ok()?, None);
        Some(Self { label: "the main branch".to_owned(), ..since })
    }

    /// Whoever is held to a goal can choose a base, so that adds to the pin and never replaces it.
    pub fn base_and_pin(history: &History, base: Option<&Base>, pin: Option<(&Entry, &Goal)>) -> Result<Option<Self>> {
        let (mut labels, mut since) = (Vec::new(), Self::default());
        if let Some(base) = base {
            labels.push(base.label.as_str());
            since.add(&history.project, Some(&base.commit), base.git.changed_since(&base.commit)?, None);
        }
        if let Some((entry, goal)) = pin {
            labels.push("the goal was pinned");
            let commit = entry.record.commit.as_deref();
            let (then, now) = (&goal.uncommitted, uncommitted(history, commit)?);
            let changed = now.keys().chain(then.keys()).filter(|path| now.get(*path) != then.get(*path));
            since.add(&history.project, commit, changed.cloned().collect(), Some(goal));
        }
        Ok((!labels.is_empty()).then(|| Self { label: labels.join(" or since "), ..since }))
    }

    /// Takes in the files that changed since a commit, or since a goal was pinned on it.
    fn add(&mut self, project: &Project, commit: Option<&str>, changed: BTreeSet<String>, goal: Option<&Goal>) {
        let then = std::cell::LazyCell::new(|| project_at(project, &Git::at(&project.root)?, commit?, false).ok());
        for path in &changed {
            let file = project.location_of(path);
            let is_pinned = goal.is_some_and(|goal| goal.forms.iter().any(|form| form.path == *path));
            if is_pinned || !project.is_spec(&file) {
                continue;
            }
            let was_edited = goal.is_some_and(|goal| goal.uncommitted.contains_key(path));
            match then.as_ref().filter(|then| then.tree.is_file(&file)) {
                Some(then) if then.is_spec(&file) => {}
                Some(_) if !was_edited => drop(self.promoted.insert(path.clone())),
                _ => drop(self.created.insert(path.clone())),
            }
        }
        self.changed.extend(changed);
    }

    pub fn is_new_spec(&self, path: &str) -> bool {
        self.promoted.contains(path) || self.created.contains(path)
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
    let entry =
        |path: String| file_digest(&project.location_of(&path)).map(|digest| (path, digest.unwrap_or_default()));
    paths.into_iter().filter(|path| !path.starts_with(".specrun/")).map(entry).collect()
}
