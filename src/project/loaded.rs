//! One root: its settings, and its specs as they are asked for.

use super::covers::{self, Sources};
use super::tree::{self, Tree, is_markdown};
use super::{discover, root};
use crate::model::{Catalog, Code, Diagnostic, Error, Result, SETTINGS_FILE, Settings, Spec, locate};
use crate::parse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub struct Project {
    pub root: Arc<Path>,
    pub settings: Arc<Settings>,
    pub tree: Arc<dyn Tree>,
    loaded: Mutex<HashMap<PathBuf, Arc<Spec>>>,
    catalogs: Mutex<HashMap<PathBuf, Arc<Catalog>>>,
    all_specs: OnceLock<Vec<Arc<Spec>>>,
    /// The warnings of discovery, by the folder that it searched.
    unsearched: Mutex<HashMap<PathBuf, Vec<Diagnostic>>>,
}

impl Project {
    pub fn open(root: &Path, tree: Arc<dyn Tree>) -> Result<Self> {
        let (file, mut problems) = (root.join(SETTINGS_FILE), Vec::new());
        let mut settings = Settings::default();
        if tree.is_file(&file) {
            let text = tree::read_text(&*tree, &file)
                .map_err(|unreadable| problems.push(*unreadable.problem))
                .unwrap_or_default();
            settings = parse::settings::parse_file(&text, &mut problems);
            locate(&mut problems, SETTINGS_FILE, &file, &text);
        } else if tree.is_file(&root.join("specrun.yml")) {
            problems.push(Diagnostic::error(Code::NearMiss, 1, "specrun.yml is not read").hint("name it specrun.yaml"));
            locate(&mut problems, "specrun.yml", &root.join("specrun.yml"), "");
        }
        if !problems.is_empty() {
            return Err(Error::Invalid(problems));
        }
        Ok(Self::with(root, settings, tree))
    }

    /// The same root, as under `--unmarked`.
    pub fn all_unmarked(self) -> Self {
        Self::with(&self.root, Settings { all_are_unmarked: true, ..(*self.settings).clone() }, self.tree)
    }

    /// A root without its settings, for what must work while those are broken.
    pub fn bare(root: &Path) -> Self {
        Self::with(root, Settings::default(), Arc::new(tree::Disk))
    }

    fn with(root: &Path, settings: Settings, tree: Arc<dyn Tree>) -> Self {
        Self {
            root: root.into(),
            settings: Arc::new(settings),
            tree,
            loaded: Mutex::default(),
            catalogs: Mutex::default(),
            all_specs: OnceLock::new(),
            unsearched: Mutex::default(),
        }
    }

    pub fn path_of(&self, location: &Path) -> String {
        crate::sys::files::relative(location, &self.root)
    }

    pub fn location_of(&self, path: &str) -> PathBuf {
        crate::model::text::tidy(&self.root.join(path))
    }

    /// The file at this path, with its `covers` resolved. What cannot be read is a spec with that error.
    pub fn spec(&self, location: &Path) -> Arc<Spec> {
        let loaded = || self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(spec) = loaded().get(location) {
            return Arc::clone(spec);
        }
        let mut spec = self.parse(location);
        covers::resolve(&mut spec, self);
        locate(&mut spec.diagnostics, &spec.path, location, &spec.text);
        Arc::clone(loaded().entry(location.to_owned()).or_insert(Arc::new(spec)))
    }

    /// Every spec of this root that discovery finds.
    pub fn all_specs(&self) -> Result<&[Arc<Spec>]> {
        if let Some(specs) = self.all_specs.get() {
            return Ok(specs);
        }
        let mut files = self.markdown_files(&self.root)?;
        let mut roots: HashMap<PathBuf, bool> = HashMap::new();
        files.retain(|file| {
            let folder = file.parent().unwrap_or(file);
            *roots.entry(folder.to_owned()).or_insert_with(|| root::of(&*self.tree, folder, &self.root) == *self.root)
        });
        Ok(self
            .all_specs
            .get_or_init(|| files.iter().map(|file| self.spec(file)).filter(|spec| spec.declares_itself).collect()))
    }

    /// What discovery had to pass over when it searched this folder.
    pub fn unsearched(&self, folder: &Path) -> Vec<Diagnostic> {
        self.unsearched.lock().unwrap_or_else(PoisonError::into_inner).get(folder).cloned().unwrap_or_default()
    }

    pub fn is_spec(&self, file: &Path) -> bool {
        is_markdown(file) && self.spec(file).declares_itself
    }

    fn parse(&self, location: &Path) -> Spec {
        let path = self.path_of(location);
        let mut spec = match tree::read_text(&*self.tree, location) {
            Ok(text) => parse::spec(&path, text, &self.settings),
            Err(unreadable) => Spec {
                declares_itself: unreadable.may_be_spec
                    || self.settings.is_unmarked(&path)
                    || parse::is_named_spec(&path, &self.settings),
                path: path.clone(),
                settings: Arc::clone(&self.settings),
                diagnostics: vec![*unreadable.problem],
                ..Spec::default()
            },
        };
        let own = Arc::make_mut(&mut spec.own);
        (own.path, own.location, spec.location) = (path, location.to_owned(), location.to_owned());
        spec
    }
}

impl Sources for Project {
    fn root(&self) -> &Path {
        &self.root
    }

    fn is_file(&self, path: &Path) -> bool {
        self.tree.is_file(path)
    }

    fn markdown_files(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let found = discover::markdown_files(&self.tree, &self.root, &self.settings, folder)?;
        self.unsearched.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned(), found.unsearched);
        Ok(found.files)
    }

    fn catalog(&self, location: &Path) -> std::result::Result<Arc<Catalog>, String> {
        let known = || self.catalogs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(catalog) = known().get(location) {
            return Ok(Arc::clone(catalog));
        }
        let spec = self.parse(location);
        match spec
            .diagnostics
            .iter()
            .find(|problem| matches!(problem.code, Code::Unreadable | Code::Encoding | Code::TooLarge | Code::LineEnds))
        {
            Some(problem) => Err(problem.message.clone()),
            None => Ok(Arc::clone(known().entry(location.to_owned()).or_insert(spec.own))),
        }
    }
}
