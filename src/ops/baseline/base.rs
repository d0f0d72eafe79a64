//! The project as git remembers it: at the base of the branch, and before.

use crate::model::{Result, SETTINGS_FILE};
use crate::plan::Snapshots;
use crate::policy::spec_form::SpecForm;
use crate::project::{AtCommit, Project};
use crate::store::Entry;
use crate::tools::git::Git;
use std::collections::BTreeSet;
use std::sync::Arc;

/// How many of a spec's past versions an approval takes itself to supersede.
const REMEMBERED_COMMITS: &str = "40";

/// The project at the commit where the branch left `--base`.
pub struct Base {
    pub label: String,
    pub commit: String,
    pub git: Git,
    pub snapshots: Snapshots,
}

pub fn project_at(project: &Project, git: &Git, commit: &str, for_discovery: bool) -> Result<Arc<Project>> {
    Project::open(&project.root, Arc::new(AtCommit::open(git, commit, for_discovery)?)).map(Arc::new)
}

impl Base {
    pub fn open(project: &Project, reference: &str) -> Result<Self> {
        let git = Git::required(&project.root)?;
        let commit = git.merge_base(reference)?;
        let then = project_at(project, &git, &commit, true).map_err(|cause| {
            crate::model::Error::Usage(format!("the project cannot be read at `{reference}`: {cause}"))
        })?;
        let snapshots = Snapshots::new(&then, true);
        snapshots.confirm_all_read()?;
        Ok(Self { label: reference.to_owned(), snapshots, commit, git })
    }

    pub fn holds(&self, entry: &Entry) -> bool {
        let then = &self.snapshots.project;
        then.tree.is_file(&then.location_of(&entry.path()))
    }
}

/// The digests of all that a spec has asked in the history of a commit.
pub fn subjects_in_history(project: &Project, form: &SpecForm, commit: &str) -> BTreeSet<String> {
    let Some(git) = Git::at(&project.root) else { return BTreeSet::new() };
    let named: BTreeSet<&str> = form
        .sources()
        .chain(form.files.keys().map(String::as_str).take(200))
        .chain([form.path.as_str(), SETTINGS_FILE])
        .collect();
    let files: Vec<String> = named
        .iter()
        .map(|path| project.location_of(path))
        .filter(|file| file.starts_with(&git.top))
        .map(|file| file.display().to_string())
        .collect();
    let arguments: Vec<&str> = ["rev-list", "-n", REMEMBERED_COMMITS, commit, "--"]
        .into_iter()
        .chain(files.iter().map(String::as_str))
        .collect();
    let commits = String::from_utf8_lossy(&git.ask(&arguments, b"").unwrap_or_default()).into_owned();
    let commits =
        commits.lines().map(str::to_owned).chain([commit.to_owned()]).chain(git.fork_points()).collect::<BTreeSet<_>>();
    let forms = commits.iter().filter_map(|commit| {
        Some(Snapshots::new(&project_at(project, &git, commit, false).ok()?, false).at(&form.path))
    });
    forms.flat_map(|form| form.subjects().collect::<Vec<_>>()).collect()
}

/// A spec's signers where this branch left the main one.
pub fn signers_on_main(project: &Project, path: &str) -> Option<String> {
    let git = Git::at(&project.root)?;
    Snapshots::new(&project_at(project, &git, git.fork_points().first()?, false).ok()?, false).at(path).signers
}
