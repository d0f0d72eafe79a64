//! Turns arguments (files, folders, globs, `PATH::ID`) into specs, each under its root.

use super::adoptable;
use super::covers::Sources;
use super::loaded::Project;
use super::root;
use super::tree::{Disk, Tree};
use crate::model::text::tidy;
use crate::model::{Code, Diagnostic, Error, Globs, Result, Spec};
use crate::sys::files::relative;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

/// The projects that a user in one folder can reach.
pub struct Workspace {
    /// Absolute, with no link in it.
    pub current: PathBuf,
    tree: Arc<dyn Tree>,
    /// `current` is the root of all below it, whatever files mark others.
    is_rooted: bool,
    all_are_unmarked: bool,
    by_folder: Mutex<HashMap<PathBuf, Arc<Project>>>,
}

/// One argument, and which tests of a file it asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    pub argument: String,
    /// The part after `::`.
    pub id: Option<String>,
}

#[derive(Clone)]
pub struct Chosen {
    pub project: Arc<Project>,
    pub spec: Arc<Spec>,
    pub wanted: Vec<Wanted>,
}

#[derive(Clone, Default)]
pub struct Selection {
    /// In the order of their paths.
    pub chosen: Vec<Chosen>,
    pub arguments: Vec<String>,
    /// Warnings about files that were found but are no specs.
    pub doubts: Vec<Diagnostic>,
}

impl Selection {
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        self.chosen.iter().flat_map(|chosen| &chosen.spec.diagnostics).chain(&self.doubts).cloned().collect()
    }
}

impl Workspace {
    pub fn on_disk(current: &Path) -> Result<Self> {
        let current = current.canonicalize().map_err(|cause| Error::io("open", current, cause))?;
        Ok(Self::new(current, Arc::new(Disk)))
    }

    pub fn new(current: PathBuf, tree: Arc<dyn Tree>) -> Self {
        Self { current, tree, is_rooted: false, all_are_unmarked: false, by_folder: Mutex::default() }
    }

    /// For a goal, which must not be shaken off by adding or deleting a specrun.yaml.
    pub fn rooted(root: PathBuf) -> Self {
        Self { is_rooted: true, ..Self::new(root, Arc::new(Disk)) }
    }

    /// With `--unmarked`, the sessions of every file run without a role.
    pub fn unmarked(self, all_are_unmarked: bool) -> Self {
        Self { all_are_unmarked, ..self }
    }

    /// The project of the current folder.
    pub fn project(&self) -> Result<Arc<Project>> {
        self.project_of(&self.current)
    }

    pub fn project_of(&self, folder: &Path) -> Result<Arc<Project>> {
        let mut known = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(project) = known.get(folder) {
            return Ok(Arc::clone(project));
        }
        let root = if self.is_rooted { self.current.clone() } else { root::of(&*self.tree, folder, &self.current) };
        let project = match known.get(&root) {
            Some(project) => Arc::clone(project),
            None if self.all_are_unmarked => Arc::new(Project::open(&root, Arc::clone(&self.tree))?.all_unmarked()),
            None => Arc::new(Project::open(&root, Arc::clone(&self.tree))?),
        };
        known.extend([root, folder.to_owned()].map(|folder| (folder, Arc::clone(&project))));
        Ok(project)
    }

    /// An argument as an absolute path. Links are followed in its folders, so that each root has one name.
    pub fn locate(&self, path: &str) -> PathBuf {
        let joined = self.current.join(path);
        let resolved = match (joined.parent(), joined.file_name()) {
            (Some(folder), Some(name)) if !joined.is_dir() => folder.canonicalize().map(|folder| folder.join(name)),
            _ => joined.canonicalize(),
        };
        resolved.unwrap_or_else(|_| tidy(&joined))
    }

    pub fn load(&self, file: &Path) -> Result<(Arc<Project>, Arc<Spec>)> {
        let project = self.project_of(file.parent().unwrap_or(file))?;
        let spec = project.spec(file);
        Ok((project, spec))
    }

    /// With no argument, the specs below the current folder. An argument that finds no file is an error.
    pub fn select(&self, arguments: &[String]) -> Result<Selection> {
        let arguments = if arguments.is_empty() { vec![".".to_owned()] } else { arguments.to_vec() };
        let (mut chosen, mut doubts) = (BTreeMap::<std::ffi::OsString, Chosen>::new(), Vec::new());
        for argument in &arguments {
            let is_path = self.tree.is_file(&self.locate(argument));
            let (path, id) = argument
                .split_once("::")
                .filter(|_| !is_path)
                .map_or((argument.as_str(), None), |(path, id)| (path, Some(id)));
            let (files, is_named) = self.files_for(path, id.is_some())?;
            let mut is_found = false;
            if !is_named {
                let folder =
                    self.locate(if self.tree.is_folder(&self.locate(path)) { path } else { Globs::split(path).0 });
                doubts.extend(self.project_of(&folder)?.unsearched(&folder));
            }
            let loaded = self.load_all(&files)?;
            for (project, spec) in loaded.iter().cloned() {
                if !is_named && !spec.declares_itself {
                    let is_doubt = |each: &&Diagnostic| {
                        matches!(
                            each.code,
                            Code::NearMiss
                                | Code::Marker
                                | Code::NotRun
                                | Code::UnknownLanguage
                                | Code::SwitchedOff
                                | Code::ExampleFence
                        )
                    };
                    doubts.extend(spec.diagnostics.iter().filter(is_doubt).cloned());
                    continue;
                }
                let entry =
                    chosen.entry(spec.location.clone().into()).or_insert(Chosen { project, spec, wanted: Vec::new() });
                entry.wanted.push(Wanted { argument: argument.clone(), id: id.map(str::to_owned) });
                is_found = true;
            }
            if !is_found {
                let place = if argument == "." { "this folder".to_owned() } else { format!("`{argument}`") };
                let message =
                    format!("no spec in {place}: a spec is a markdown file with a fence such as ```sh criterion");
                let documents: Vec<&Spec> = loaded.iter().map(|(_, spec)| &**spec).collect();
                let message = message + &adoptable::hint(&documents, &self.current);
                return Err(Error::Invalid(
                    doubts.into_iter().chain(Error::Usage(message).into_diagnostics()).collect(),
                ));
            }
        }
        Ok(Selection { chosen: chosen.into_values().collect(), arguments, doubts })
    }

    pub fn load_all(&self, files: &[PathBuf]) -> Result<Vec<(Arc<Project>, Arc<Spec>)>> {
        let load = |files: &[PathBuf]| files.iter().map(|file| self.load(file)).collect::<Result<Vec<_>>>();
        if files.len() < 32 {
            return load(files);
        }
        let share = files.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from).min(8));
        let parts = std::thread::scope(|scope| {
            let workers: Vec<_> = files.chunks(share).map(|files| scope.spawn(move || load(files))).collect();
            workers
                .into_iter()
                .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect::<Result<Vec<_>>>()
        });
        Ok(parts?.concat())
    }

    /// The markdown files that a path stands for, and whether it named one outright.
    fn files_for(&self, path: &str, is_test_name: bool) -> Result<(Vec<PathBuf>, bool)> {
        let location = self.locate(path);
        if self.tree.is_file(&location) {
            return Ok((vec![location], true));
        }
        if self.tree.is_folder(&location) {
            return Ok((self.project_of(&location)?.markdown_files(&location)?, false));
        }
        // A test's name is relative to the root, wherever the user stands.
        let from_root = self.project()?.location_of(path);
        if is_test_name && self.tree.is_file(&from_root) {
            return Ok((vec![from_root], true));
        }
        if is_test_name && !Globs::is_glob(path) {
            // Or to the root of a package below this folder.
            let mut files = self.project()?.markdown_files(&self.current)?;
            files.retain(|file| file.ends_with(path) && self.load(file).is_ok_and(|(_, spec)| spec.path == path));
            if files.len() == 1 {
                return Ok((files, true));
            }
        }
        if !Globs::is_glob(path) {
            let cause = if location.symlink_metadata().is_ok() {
                "it is no regular file"
            } else {
                if path.contains(['.', '/']) { "no such file or folder" } else { "no such file, folder or command" }
            };
            return Err(Error::Usage(format!("cannot read `{path}`: {cause}")));
        }
        let (folder, pattern) = Globs::split(path);
        let (folder, globs) = (self.locate(folder), Globs::new(&[pattern]).map_err(Error::Usage)?);
        let mut files =
            if self.tree.is_folder(&folder) { self.project_of(&folder)?.markdown_files(&folder)? } else { Vec::new() };
        files.retain(|file| globs.matches(&relative(file, &folder)));
        Ok((files, false))
    }
}
