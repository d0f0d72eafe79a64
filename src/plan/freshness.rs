//! What a result is about, as digests of content. No time stamp has a say.

use crate::model::text::is_evidence;
use crate::model::{Error, Globs, Result, Test};
use crate::policy::form::{digest_of, fingerprint, requirements_digest};
use crate::project::Project;
use crate::project::tree::{Disk, Tree};
use crate::store::{self, Artifact, Binding, Origin};
use crate::sys::files::{is_leftover, owner_may_execute};
use crate::tools::git::Git;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// Paths from the root, each with the digest of its content.
pub type Files = BTreeMap<String, String>;

/// Globs, and whether `inputs` states them.
type Patterns = (Vec<String>, bool);

pub struct Freshness {
    project: Arc<Project>,
    unignored: OnceCell<Vec<PathBuf>>,
    by_globs: RefCell<HashMap<Patterns, Rc<(Files, String)>>>,
}

/// The digest of a file or a link; none if it is gone.
pub fn file_digest(file: &Path) -> Result<Option<String>> {
    let unreadable = |cause| Error::io("read", file, cause);
    let about = match file.symlink_metadata() {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(None),
        about => about.map_err(unreadable)?,
    };
    let link = std::fs::read_link(file).map(|target| format!("{} ", target.display())).unwrap_or_default();
    let mode = if !about.is_symlink() && owner_may_execute(&about) { "x" } else { "" };
    let content = file.is_file().then(|| Disk.digest(file)).transpose().map_err(unreadable)?;
    Ok(Some(format!("{link}{mode}{}", content.unwrap_or_default())))
}

/// A plain path in a test's `inputs` that is not there, which is most often a slip of the pen.
pub fn missing_input(test: &Test) -> Option<&str> {
    let is_missing = |input: &&String| {
        !Globs::is_glob(input) && !input.contains('$') && !test.root.join(input.trim_start_matches('/')).exists()
    };
    test.criterion.options.inputs.iter().find(is_missing).map(String::as_str)
}

impl Freshness {
    pub fn new(project: &Arc<Project>) -> Self {
        Self { project: Arc::clone(project), unignored: OnceCell::new(), by_globs: RefCell::default() }
    }

    fn walk(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let is_source = |folder: &Path| {
            !folder.ends_with("node_modules")
                && !folder.ends_with("__pycache__")
                && !folder.join("CACHEDIR.TAG").exists()
        };
        let files = self.project.tree.files(folder, Arc::new(is_source));
        let files = files.map_err(|cause| Error::io("search", folder, cause))?;
        Ok(files.into_iter().filter(|file| !is_leftover(file)).collect())
    }

    /// All that git does not ignore.
    pub fn unignored(&self) -> Result<&[PathBuf]> {
        if let Some(files) = self.unignored.get() {
            return Ok(files);
        }
        // A root that the repository above it ignores would seem to have no file at all.
        let listed = Git::at(&self.project.root).and_then(|git| git.files().ok()).filter(|files| !files.is_empty());
        let mut files = Vec::new();
        for path in listed.unwrap_or_else(|| vec![self.project.root.to_path_buf()]) {
            // git lists a submodule as one entry.
            files.extend(if path.is_dir() && !path.is_symlink() { self.walk(&path)? } else { vec![path] });
        }
        Ok(self.unignored.get_or_init(|| files))
    }

    /// The files of a test: its `inputs`, else the `scope`, else all. Specs and `.specrun/` never count.
    pub fn files(&self, test: &Test) -> Result<Rc<(Files, String)>> {
        let inputs = test.criterion.options.inputs.as_slice();
        let (is_stated, patterns) =
            if inputs.is_empty() { (false, test.spec.settings.options.scope()) } else { (true, inputs) };
        let row = |name: &str| {
            test.case()?.variables.iter().find(|(column, _)| column == name).map(|(_, value)| value.clone())
        };
        let key = (
            patterns.iter().map(|pattern| crate::model::text::substitute(pattern, row)).collect::<Vec<_>>(),
            is_stated,
        );
        if let Some(known) = self.by_globs.borrow().get(&key) {
            return Ok(Rc::clone(known));
        }
        let (project, patterns) = (&self.project, key.0.iter().map(String::as_str).collect::<Vec<_>>());
        let (globs, mut candidates) = (Globs::checked(&patterns), self.unignored()?.to_vec());
        // What `inputs` names counts even where git ignores it, as a build's output.
        for pattern in patterns.iter().filter(|_| is_stated) {
            let base = project.location_of(if Globs::is_glob(pattern) { Globs::split(pattern).0 } else { pattern });
            let is_placeholder =
                |file: &Path| [".gitkeep", ".keep", ".gitignore"].iter().any(|name| file.ends_with(name));
            let is_ignored = !candidates.iter().any(|file| file.starts_with(&base) && !is_placeholder(file));
            let walk = ignore::WalkBuilder::new(&base).standard_filters(false).build();
            for entry in walk.take_while(|_| is_ignored && base.exists()) {
                let path = entry.map_err(|cause| Error::io("search", &base, cause))?.into_path();
                candidates.extend((!path.is_dir() && !is_leftover(&path)).then_some(path));
            }
        }
        let is_counted = |path: &str, file: &Path, takes_all: bool| {
            let is_spec = || project.is_spec(file);
            (takes_all || globs.matches(path)) && !path.split('/').any(|part| part == store::FOLDER) && !is_spec()
        };
        let digests = |takes_all: bool| -> Result<Files> {
            let named = candidates.iter().map(|file| (project.path_of(file), file));
            let counted = named.filter(|(path, file)| is_counted(path, file, takes_all));
            let entry = |(path, file): (String, &PathBuf)| Ok(file_digest(file)?.map(|digest| (path, digest)));
            counted.map(entry).filter_map(Result::transpose).collect()
        };
        // A `scope` that matches nothing, as by a slip of the pen, would keep every result fresh for ever.
        let files =
            Some(digests(false)?).filter(|files| is_stated || !files.is_empty()).map_or_else(|| digests(true), Ok)?;
        let digest = digest_of(&files);
        Ok(Rc::clone(self.by_globs.borrow_mut().entry(key).or_insert(Rc::new((files, digest)))))
    }

    pub fn binding(&self, test: &Test) -> Result<Binding> {
        Ok(Binding {
            criterion: fingerprint(test),
            requirements: requirements_digest(test),
            files: self.files(test)?.1.clone(),
        })
    }

    /// What has changed since a record was made. `later_evidence` names the artifacts of the records after it.
    pub fn change(&self, test: &Test, then: &Binding, later_evidence: &BTreeSet<&str>) -> Option<&'static str> {
        if then.criterion != fingerprint(test) {
            return Some("the criterion changed");
        } else if then.requirements != requirements_digest(test) {
            return Some("the words of a requirement changed");
        }
        let Ok(now) = self.files(test) else { return Some("its files cannot be read") };
        // A screenshot that was added for another criterion is no change to the product, unless `inputs` names it.
        let without_evidence = || {
            digest_of(
                &now.0
                    .iter()
                    .filter(|(path, _)| !(later_evidence.contains(path.as_str()) && is_evidence(path)))
                    .collect::<BTreeMap<_, _>>(),
            )
        };
        let has_no_excuse = later_evidence.is_empty() || !test.criterion.options.inputs.is_empty();
        (then.files != now.1 && (has_no_excuse || then.files != without_evidence())).then_some("its files changed")
    }

    pub fn is_intact(&self, artifact: &Artifact) -> bool {
        let digest = |file: &Path| Disk.digest(file).ok();
        let has_copy = digest(&store::evidence_file(&self.project.root, &artifact.copy))
            .is_some_and(|digest| artifact.copy.starts_with(&digest));
        match (artifact.origin, digest(&self.project.location_of(&artifact.name))) {
            (Origin::Outside, _) => has_copy,
            (Origin::Ignored, None) => has_copy && !self.project.location_of(&artifact.name).exists(),
            (_, now) => now.as_ref() == Some(&artifact.digest),
        }
    }
}
