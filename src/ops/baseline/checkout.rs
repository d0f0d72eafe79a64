//! What a checkout may lack, so that it cannot be compared with its baseline.

use super::base::Base;
use crate::model::text::quote;
use crate::model::{Error, Globs, Result};
use crate::policy::spec_form::SpecForm;
use crate::project::Project;
use crate::tools::git::{Git, is_top};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The parts of a repository that are not on disk.
#[derive(Default)]
pub struct Absent {
    /// By a sparse checkout.
    files: BTreeSet<String>,
    /// Those that have changed since the base, and are removed or not checked out.
    submodules: Vec<String>,
    top: PathBuf,
}

impl Absent {
    pub fn from(project: &Project, base: Option<&Base>) -> Result<Self> {
        let Some(git) = Git::at(&project.root) else { return Ok(Self::default()) };
        let had_submodules = |base: &&Base| base.snapshots.project.tree.is_file(&git.top.join(".gitmodules"));
        let mut submodules = Vec::new();
        if let Some(base) = base.filter(had_submodules) {
            let now = git.entries(None)?;
            for then in git.entries(Some(&base.commit))?.into_iter().filter(|entry| entry.is_submodule()) {
                let today = now.iter().find(|entry| entry.is_submodule() && entry.location == then.location);
                let is_known = today.is_some_and(|today| today.object == then.object || is_top(&today.location));
                submodules.extend((!is_known).then(|| project.path_of(&then.location)));
            }
        }
        let files = git.left_out().iter().map(|file| project.path_of(file)).collect();
        Ok(Self { files, submodules, top: git.top })
    }

    /// Fails if a baseline of a spec speaks of one of them. It would seem removed, or else unchanged.
    pub fn refuse_for(&self, baseline: &SpecForm, project: &Project) -> Result<()> {
        let mut paths =
            [baseline.path.as_str()].into_iter().chain(baseline.sources()).chain(baseline.files.keys().map(|it| &**it));
        if let Some(path) = paths.find(|path| self.files.contains(*path)) {
            let file = project.location_of(path);
            let folder = crate::sys::files::relative(file.parent().unwrap_or(Path::new("")), &self.top);
            return Err(Error::Usage(format!(
                "this sparse checkout leaves out {path}, so it cannot be held against its baseline: run \
                 `git sparse-checkout add {}`, or name only specs that do not need it",
                quote(&folder)
            )));
        }
        let guarded = [baseline.watched().unwrap_or_default(), Globs::checked(&baseline.list("out-of-scope"))];
        let is_protected = |path: &&String| guarded.iter().any(|globs| globs.may_match_below(path));
        self.submodules.iter().find(is_protected).map_or(Ok(()), |path| {
            Err(Error::Usage(format!(
                "the submodule {path} has changed, and is not checked out to be held against `protect` and `out-of-scope`: run \
                 `git submodule update --init`, or to remove it, first have it taken out of those settings"
            )))
        })
    }
}
