//! The form of a spec together with the files that are part of what it asks.

use super::history::signers_of;
use crate::model::text::{substitute, tidy};
use crate::model::{Criterion, Error, Result, Spec};
use crate::policy::spec_form::{SpecForm, flatten};
use crate::project::Project;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Takes forms of the specs of one project, on disk or at a commit.
pub struct Snapshots {
    pub project: Arc<Project>,
    /// None where discovery is not worth its cost, and every spec is taken as found.
    discovered: Option<BTreeSet<String>>,
    files: OnceCell<Vec<String>>,
    digests: RefCell<HashMap<String, String>>,
    /// A file that is there and could not be read, with the cause.
    unread: OnceCell<(PathBuf, String)>,
}

impl Snapshots {
    pub fn new(project: &Arc<Project>, discovers: bool) -> Self {
        let discovered =
            discovers.then(|| project.all_specs().unwrap_or_default().iter().map(|spec| spec.path.clone()).collect());
        let (files, unread) = (OnceCell::new(), OnceCell::new());
        Self { project: Arc::clone(project), discovered, files, digests: RefCell::default(), unread }
    }

    /// Fails if a form that was taken lacks the content of a file, which would then pass for unchanged.
    pub fn confirm_all_read(&self) -> Result<()> {
        self.project.tree.confirm_all_read()?;
        self.unread.get().map_or(Ok(()), |(file, cause)| Err(Error::io("read", file, cause)))
    }

    /// Says which files there are, where the tree's own listing would not be git's.
    pub fn with_files(self, files: &[PathBuf]) -> Self {
        Self { files: OnceCell::from(files.iter().map(|file| self.project.path_of(file)).collect::<Vec<_>>()), ..self }
    }

    pub fn discovered(&self) -> impl Iterator<Item = &String> {
        self.discovered.iter().flatten()
    }

    /// The form of whatever is at this path. Where no spec is, it has only the root's settings.
    pub fn at(&self, path: &str) -> SpecForm {
        let (project, file) = (&self.project, self.project.location_of(path));
        let spec =
            project.tree.is_file(&file).then(|| project.spec(&file)).filter(|spec| {
                spec.declares_itself || !spec.own.definitions.is_empty() || !spec.own.statements.is_empty()
            });
        spec.map_or_else(
            || {
                self.complete(
                    SpecForm { settings: flatten(&project.settings), ..SpecForm::gone(path) },
                    &Spec { settings: Arc::clone(&project.settings), ..Spec::default() },
                )
            },
            |spec| self.of(&spec),
        )
    }

    pub fn of(&self, spec: &Spec) -> SpecForm {
        self.complete(SpecForm::of(spec, self.discovered.as_ref().is_none_or(|found| found.contains(&spec.path))), spec)
    }

    fn complete(&self, mut form: SpecForm, spec: &Spec) -> SpecForm {
        let (project, policy) = (&self.project, &spec.settings.policy);
        let criteria = || spec.criteria.iter().chain(&spec.named);
        let mut paths: BTreeSet<String> = criteria().flat_map(|criterion| golden_files(criterion)).collect();
        paths.extend(spec.settings.options.signers.iter().chain(&policy.pages).cloned());
        if let Some(globs) = form.watched() {
            let list = || {
                project
                    .tree
                    .files(&project.root, Arc::new(|_| true))
                    .unwrap_or_default()
                    .iter()
                    .map(|file| project.path_of(file))
                    .collect()
            };
            // A spec has a form of its own. One that discovery passes over is only data.
            let is_spec =
                |path: &String| self.discovered.as_ref().map_or(*path == spec.path, |found| found.contains(path));
            let is_watched = |path: &&String| {
                let file = project.location_of(path);
                globs.matches(path) && !path.starts_with(".specrun/") && project.tree.is_file(&file) && !is_spec(path)
            };
            paths.extend(self.files.get_or_init(list).iter().filter(is_watched).cloned());
        }
        let read = |path: &String| {
            let file = project.location_of(path);
            project.tree.digest(&file).unwrap_or_else(|cause| {
                let _ = project.tree.is_file(&file).then(|| self.unread.set((file, cause.to_string())));
                String::new()
            })
        };
        let digest =
            |path: &String| self.digests.borrow_mut().entry(path.clone()).or_insert_with(|| read(path)).clone();
        form.files = paths.into_iter().map(|path| (digest(&path), path)).map(|(digest, path)| (path, digest)).collect();
        SpecForm { signers: signers_of(project, spec), ..form }
    }
}

/// Every place in which a criterion may look for a golden file, or for a file that it sends.
pub fn golden_files(criterion: &Criterion) -> Vec<String> {
    let rows: Vec<&[(String, String)]> = criterion
        .cases
        .iter()
        .map(|case| case.variables.as_slice())
        .chain(criterion.cases.is_empty().then_some(&[][..]))
        .collect();
    let mut paths = Vec::new();
    for (name, row) in criterion
        .check
        .golden_files()
        .into_iter()
        .chain(criterion.sent_files())
        .flat_map(|name| rows.iter().map(move |row| (name, row)))
    {
        let stated = row
            .iter()
            .chain(&criterion.options.env)
            .map(|(name, value)| (name.as_str(), value.as_str()))
            .chain([("SPECRUN_ROOT", ".")]);
        let fill = |text: &str| {
            substitute(text, |wanted| {
                stated.clone().find(|(name, _)| *name == wanted).map(|(_, value)| value.to_owned())
            })
        };
        let folders = [""].into_iter().chain(criterion.options.cwd.as_deref());
        paths.extend(folders.map(|folder| {
            tidy(&Path::new(&fill(&fill(folder))).join(fill(&fill(name)))).to_string_lossy().into_owned()
        }));
    }
    paths
}
