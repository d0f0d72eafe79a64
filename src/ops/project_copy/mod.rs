//! A throwaway copy of a project, in which `prove` can run criteria and replace programs.

use crate::model::text::quote;
use crate::model::{Error, Result, Spec, Test};
use crate::sys::Environment;
use crate::sys::files::{self, Scratch, relative};
use crate::tools::git::{self, Git};
use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What the base needs from the work tree, since git does not have it.
const DEPENDENCIES: [&str; 4] = ["node_modules", ".venv", "venv", "vendor"];

/// A writer that a stand-in cut off would fail the criterion, and so pass for a proof.
const DRAIN: &str = "if [ -p /dev/stdin ]; then exec 3<&0; command -p head -c 67108864 <&3 >/dev/null 2>&1 & fi";

pub struct ProjectCopy {
    scratch: Scratch,
    original: PathBuf,
    /// The top of the repository, and its copy.
    tops: (PathBuf, PathBuf),
    pub root: Arc<Path>,
}

impl ProjectCopy {
    /// The repository around the root is cloned too: criteria may ask git, and manifests may point beside the root.
    fn empty(root: &Path, commit: Option<&str>) -> Result<Self> {
        let temporary = files::temporary_folder();
        let scratch = Scratch::new_in(&temporary).map_err(|cause| Error::io("make a folder in", &temporary, cause))?;
        let git = Git::at(root);
        let top = git.as_ref().map_or(root, |git| &git.top);
        let copy = scratch.path().join("copy").join(top.file_name().unwrap_or("project".as_ref()));
        std::fs::create_dir_all(&copy).map_err(|cause| Error::io("make", &copy, cause))?;
        if let Some((git, head)) = git.as_ref().and_then(|git| Some((git, git.head()?))) {
            git.clone_into(&copy, commit.unwrap_or(&head), commit.is_some())?;
        }
        Ok(Self {
            root: crate::model::text::tidy(&copy.join(relative(root, top))).into(),
            original: root.to_owned(),
            tops: (top.to_owned(), copy),
            scratch,
        })
    }

    /// A copy of the work tree, without build caches.
    pub fn of_work_tree(root: &Path) -> Result<Self> {
        let project_copy = Self::empty(root, None)?;
        let beside = Git::at(root)
            .filter(|git| git.top != root)
            .and_then(|git| Git::at(&git.top)?.files().ok())
            .unwrap_or_default();
        project_copy.copy_in(beside.iter().filter(|file| !file.starts_with(root)).map(|file| relative(file, root)))?;
        let wants = |path: &Path| {
            let is_cache = path.ends_with("target") && path.join("CACHEDIR.TAG").exists();
            !(is_cache || path.ends_with(".git") || crate::sys::Cancel::default().is_set())
        };
        std::fs::create_dir_all(&project_copy.root)
            .and_then(|()| files::copy_folder(root, &project_copy.root, &wants))
            .map_err(|cause| Error::io("copy", root, cause))?;
        project_copy.keep_links_inside();
        Ok(project_copy)
    }

    pub fn of_commit(root: &Path, commit: &str) -> Result<Self> {
        let project_copy = Self::empty(root, Some(commit))?;
        std::fs::create_dir_all(&project_copy.root).map_err(|cause| Error::io("make", &project_copy.root, cause))?;
        for (source, target) in DEPENDENCIES
            .map(|name| (root.join(name), project_copy.root.join(name)))
            .into_iter()
            .filter(|(source, target)| source.is_dir() && !target.exists())
        {
            std::fs::create_dir(&target)
                .and_then(|()| files::copy_folder(&source, &target, &|_| true))
                .map_err(|cause| Error::io("copy", &source, cause))?;
        }
        project_copy.keep_links_inside();
        Ok(project_copy)
    }

    fn walk(&self) -> impl Iterator<Item = ignore::DirEntry> {
        ignore::WalkBuilder::new(&self.root)
            .standard_filters(false)
            .filter_entry(|entry| entry.file_name() != ".git")
            .build()
            .flatten()
    }

    /// Where the copy has what the real repository has at this path.
    fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let real =
            path.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
        let real = real.filter(|real| path.is_absolute() && !real.starts_with(self.scratch.path()))?;
        Some(crate::model::text::tidy(&self.tops.1.join(real.strip_prefix(&self.tops.0).ok()?)))
    }

    /// A link that leads back to the project would let a criterion write to the real one.
    fn keep_links_inside(&self) {
        // A linked build folder holds the real binaries, wherever it is.
        if self.root.join("target").is_symlink() {
            let _ = std::fs::remove_file(self.root.join("target"));
        }
        for link in self.walk().filter(ignore::DirEntry::path_is_symlink).map(ignore::DirEntry::into_path) {
            if let Some(inside) =
                std::fs::read_link(&link).ok().and_then(|target| self.counterpart(&link.with_file_name(target)))
            {
                let _ = std::fs::remove_file(&link).and_then(|()| files::symlink(inside, &link));
            }
        }
    }

    /// Turns to the copy each variable that names a place in the project, such as its `bin` on PATH.
    pub fn redirect(&self, environment: &mut Environment) {
        git::forget_repository(environment);
        // Tools that were installed under `target` or a home folder are not in the copy.
        let (built, home) = (self.original.join("target"), environment.get("HOME"));
        let holds_home = home.is_some_and(|home| Path::new(home).starts_with(&self.tops.0));
        for (name, value) in environment.clone().iter().filter(|_| !holds_home) {
            let turned =
                |place: PathBuf| self.counterpart(&place).filter(|_| !place.starts_with(&built)).unwrap_or(place);
            let joined = std::env::join_paths(std::env::split_paths(value).map(turned));
            joined.into_iter().filter(|joined| joined != value).for_each(|joined| environment.set(name, joined));
        }
        // A build must never land where the real binaries are.
        for name in ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"] {
            environment.set(name, self.root.join("target"));
        }
    }

    fn write(&self, file: &Path, bytes: &[u8], is_executable: bool) -> io::Result<()> {
        files::write_below(
            self.scratch.path(),
            file.strip_prefix(self.scratch.path()).map_err(io::Error::other)?,
            bytes,
            is_executable,
        )
    }

    /// Copies files from the work tree, by their paths from the root.
    pub fn copy_in(&self, paths: impl Iterator<Item = String>) -> Result<()> {
        for (source, target) in
            paths.map(|path| (self.original.join(&path), crate::model::text::tidy(&self.root.join(path))))
        {
            if let Some((about, bytes)) = source
                .metadata()
                .ok()
                .filter(std::fs::Metadata::is_file)
                .zip(std::fs::read(&source).ok())
                .filter(|_| target.starts_with(self.scratch.path()))
            {
                let is_executable = files::owner_may_execute(&about);
                self.write(&target, &bytes, is_executable).map_err(|cause| Error::io("copy", &source, cause))?;
            }
        }
        Ok(())
    }

    /// Puts a program that only ends with `status` in the place of each of these, and returns its folder for PATH.
    pub fn stand_in(&self, programs: &[String], status: u8) -> Result<PathBuf> {
        let (folder, calls) = (self.scratch.path().join("stand-ins"), self.scratch.path().join("calls"));
        let text = format!(
            "#!/bin/sh\nprintf '%s\\n' \"$SPECRUN_TEST\" >>{}\n{DRAIN}\nexit {status}\n",
            quote(&calls.to_string_lossy())
        );
        for program in programs.iter().map(Path::new) {
            let name = program.file_name().unwrap_or_default();
            self.write(&folder.join(name), text.as_bytes(), true)
                .map_err(|cause| Error::io("write", &folder, cause))?;
            // Criteria may also call it by a path.
            let can_run =
                |file: &PathBuf| file.metadata().is_ok_and(|about| about.is_file() && files::owner_may_execute(&about));
            let namesakes =
                self.walk().filter(|entry| entry.file_name() == name).map(ignore::DirEntry::into_path).filter(can_run);
            let built = ["target/debug", "target/release"]
                .map(|folder| self.root.join(folder).join(name))
                .into_iter()
                .filter(|_| self.root.join("Cargo.toml").exists());
            let named =
                Some(crate::model::text::tidy(&self.root.join(program))).filter(|_| program.components().count() > 1);
            namesakes
                .collect::<Vec<_>>()
                .into_iter()
                .chain(built)
                .chain(named)
                .for_each(|file| drop(self.write(&file, text.as_bytes(), true)));
        }
        Ok(folder)
    }

    /// The names under which a stand-in was called.
    pub fn callers(&self) -> BTreeSet<String> {
        std::fs::read_to_string(self.scratch.path().join("calls"))
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect()
    }

    /// The same tests, with this copy for their root.
    pub fn relocate<'a>(&self, tests: impl Iterator<Item = &'a Test>) -> Vec<Test> {
        let mut specs: HashMap<&str, Arc<Spec>> = HashMap::new();
        let moved = |spec: &Spec| Arc::new(Spec { location: self.root.join(&spec.path), ..spec.clone() });
        tests
            .map(|test| Test {
                root: Arc::clone(&self.root),
                spec: Arc::clone(specs.entry(&test.spec.path).or_insert_with(|| moved(&test.spec))),
                ..test.clone()
            })
            .collect()
    }
}
