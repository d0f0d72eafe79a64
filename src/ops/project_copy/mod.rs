//! A throwaway copy of a project, in which criteria can run against other code than today's.

mod builds;
mod dependencies;
mod inventory;

pub use builds::ignored_builds;

use crate::model::text::{quote, tidy};
use crate::model::{Error, Result, Spec, Test};
use crate::sys::Environment;
use crate::sys::files::{self, Scratch, is_python_environment, relative};
use crate::tools::clone::clone_into;
use crate::tools::differences::Content;
use crate::tools::git::{self, Git};
use dependencies::{Transfer, holds_packages};
use inventory::{Inventory, is_cargo_build};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Python trusts these for a source file of the same size that was written in the same second.
const BYTECODE: &str = "__pycache__";

/// A writer that a stand-in cut off would fail the criterion, and so pass for a proof.
const DRAIN: &str = "if [ -p /dev/stdin ]; then exec 3<&0; command -p head -c 67108864 <&3 >/dev/null 2>&1 & fi";

/// Whether a path from the root leads to what an installer or Python made, which a project may fail to ignore.
pub fn is_installed(root: &Path, path: &str) -> bool {
    let mut folders = Path::new(path).ancestors().filter(|above| above.file_name().is_some());
    folders.any(|above| above.ends_with(BYTECODE) || holds_packages(&root.join(above)))
}

pub struct ProjectCopy {
    scratch: Scratch,
    original: PathBuf,
    /// The top of the repository, and its copy.
    tops: (PathBuf, PathBuf),
    pub root: Arc<Path>,
    has_python_environment: bool,
    fresh: Inventory,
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
            clone_into(git, &copy, commit.unwrap_or(&head), commit.is_some())?;
        }
        Ok(Self {
            root: tidy(&copy.join(relative(root, top))).into(),
            original: root.to_owned(),
            tops: (top.to_owned(), copy),
            scratch,
            has_python_environment: false,
            fresh: Inventory::default(),
        })
    }

    /// A copy of the work tree, without build caches.
    pub fn of_work_tree(root: &Path) -> Result<Self> {
        let mut copy = Self::empty(root, None)?;
        let listed = if copy.tops.0 == root { Vec::new() } else { copy.listed_files() };
        copy.copy_in(listed.iter().filter(|file| !file.starts_with(root)).map(|file| relative(file, root)))?;
        let mut packages = dependencies::beside(&listed, &copy.tops.0);
        packages.retain(|folder| !folder.starts_with(root));
        let packages = RefCell::new(packages);
        let wants = |path: &Path| {
            if holds_packages(path) {
                packages.borrow_mut().push(path.to_owned());
                return false;
            }
            let is_cache = is_cargo_build(path) || path.ends_with(BYTECODE);
            !(is_cache || path.ends_with(".git") || crate::sys::Cancel::default().is_set())
        };
        std::fs::create_dir_all(&copy.root)
            .and_then(|()| files::copy_folder(root, &copy.root, &wants))
            .map_err(|cause| Error::io("copy", root, cause))?;
        copy.finish(packages.into_inner())?;
        copy.fresh = Inventory::of(&copy.tops.1);
        Ok(copy)
    }

    /// The project at a commit, with the packages that are installed today.
    pub fn of_commit(root: &Path, commit: &str) -> Result<Self> {
        let mut copy = Self::empty(root, Some(commit))?;
        std::fs::create_dir_all(&copy.root).map_err(|cause| Error::io("make", &copy.root, cause))?;
        copy.finish(dependencies::beside(&copy.listed_files(), &copy.tops.0))?;
        Ok(copy)
    }

    /// The files of the whole repository and its submodules that git does not ignore.
    fn listed_files(&self) -> Vec<PathBuf> {
        let listings = Git::at(&self.tops.0).into_iter().flat_map(|git| [git.files(), git.files_in_submodules()]);
        listings.flatten().flatten().collect()
    }

    /// Adds these folders of packages where the copy lacks them, and turns all that names the original to the copy.
    fn finish(&mut self, packages: Vec<PathBuf>) -> Result<()> {
        self.keep_links_inside();
        for folder in packages {
            let (place, source) = (relative(&folder, &self.tops.0), folder.canonicalize().unwrap_or(folder));
            let target = self.tops.1.join(&place);
            self.has_python_environment |= is_python_environment(&source);
            let is_behind_link =
                Path::new(&place).ancestors().skip(1).any(|above| self.tops.1.join(above).is_symlink());
            if is_behind_link || target.symlink_metadata().is_ok() {
                continue;
            }
            let (tops, counterpart) = ((&*self.tops.0, &*self.tops.1), |path: &Path| self.counterpart(path));
            Transfer { source: &source, target: &target, tops, counterpart: &counterpart }
                .run()
                .map_err(|cause| Error::io("copy", &source, cause))?;
        }
        let hook = self.python_hook();
        self.write(&hook.join("sitecustomize.py"), include_bytes!("sitecustomize.py"), false)
            .and_then(|()| files::symlink(&self.tops.0, hook.join("original")))
            .and_then(|()| files::symlink(&self.tops.1, hook.join("copy")))
            .map_err(|cause| Error::io("write", &hook, cause))
    }

    /// Whether a file is this copy's own. The temporary folder may be inside the project.
    pub fn holds(&self, file: &Path) -> bool {
        file.starts_with(self.scratch.path())
    }

    fn python_hook(&self) -> PathBuf {
        self.scratch.path().join("python")
    }

    /// The project's Python packages that a run found installed, and not as editable. They stay today's code.
    pub fn fixed_installs(&self) -> BTreeSet<String> {
        let files = std::fs::read_dir(self.python_hook()).into_iter().flatten().flatten();
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(".installed")?.to_owned())).collect()
    }

    /// Takes back all that was done to a copy of the work tree, except to its packages and cargo's builds.
    pub fn reset(&mut self) -> Result<()> {
        let _ = std::fs::remove_file(self.scratch.path().join("calls"));
        self.fresh.restore(&self.tops.1, &self.tops.0).map_err(|cause| Error::io("restore", &self.root, cause))
    }

    /// Gives a file this content, or with none removes it. `path` is from the root.
    pub fn put(&self, path: &str, content: Option<&Content>) -> Result<()> {
        let file = tidy(&self.root.join(path));
        let folders = || file.ancestors().skip(1).take_while(|above| !self.root.starts_with(above));
        let done = match content {
            _ if !file.starts_with(&self.tops.1) => Err(io::Error::other("it is outside the copy")),
            _ if folders().any(Path::is_symlink) => Err(io::Error::other("a folder on its way is a link")),
            Some(Content::File { bytes, is_executable }) => self.write(&file, bytes, *is_executable),
            Some(Content::Link(written)) => self
                .write(&file, b"", false)
                .and_then(|()| std::fs::remove_file(&file))
                .and_then(|()| files::symlink(self.counterpart(written).as_ref().unwrap_or(written), &file)),
            None if file.symlink_metadata().is_err() => Ok(()),
            // Python would import an empty folder as a package.
            None => std::fs::remove_file(&file).map(|()| _ = folders().try_for_each(std::fs::remove_dir)),
        };
        done.map_err(|cause| Error::io("write", &file, cause))
    }

    fn walk(folder: &Path) -> impl Iterator<Item = ignore::DirEntry> + use<> {
        ignore::WalkBuilder::new(folder)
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
        Some(tidy(&self.tops.1.join(real.strip_prefix(&self.tops.0).ok()?)))
    }

    /// A link that leads back to the project would let a criterion write to the real one.
    fn keep_links_inside(&self) {
        // A linked build folder holds the real binaries, wherever it is.
        if self.root.join("target").is_symlink() {
            let _ = std::fs::remove_file(self.root.join("target"));
        }
        for link in Self::walk(&self.tops.1).filter(ignore::DirEntry::path_is_symlink).map(ignore::DirEntry::into_path)
        {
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
        environment.remove("PYTHONPYCACHEPREFIX");
        if !holds_home {
            let stated = environment.get("PYTHONPATH").filter(|stated| !stated.is_empty());
            let folders = [self.python_hook()].into_iter().chain(stated.into_iter().flat_map(std::env::split_paths));
            std::env::join_paths(folders).into_iter().for_each(|joined| environment.set("PYTHONPATH", joined));
        }
        // `uv run` would install the project again, and into an environment outside it even point that at the copy.
        if self.has_python_environment || environment.get("UV_PROJECT_ENVIRONMENT").is_some() {
            environment.set("UV_NO_SYNC", "1");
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
        for (source, target) in paths.map(|path| (self.original.join(&path), tidy(&self.root.join(path)))) {
            let is_inside = target.starts_with(self.scratch.path());
            if let Some(about) = source.metadata().ok().filter(|about| about.is_file() && is_inside) {
                self.write(&target, b"", files::owner_may_execute(&about))
                    .and_then(|()| io::copy(&mut File::open(&source)?, &mut File::options().write(true).open(&target)?))
                    .map_err(|cause| Error::io("copy", &source, cause))?;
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
            let namesakes = Self::walk(&self.root)
                .filter(|entry| entry.file_name() == name)
                .map(ignore::DirEntry::into_path)
                .filter(can_run);
            let built = ["target/debug", "target/release"]
                .map(|folder| self.root.join(folder).join(name))
                .into_iter()
                .filter(|_| self.root.join("Cargo.toml").exists());
            let named = Some(tidy(&self.root.join(program))).filter(|_| program.components().count() > 1);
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
