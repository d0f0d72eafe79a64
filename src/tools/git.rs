//! What git knows about a root.

use crate::model::text::quote;
use crate::model::{Error, Result};
use crate::sys::files::{is_leftover, relative};
use crate::sys::{self, Environment};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Git {
    pub root: PathBuf,
    /// The top of the work tree, which may be above the root.
    pub top: PathBuf,
}

/// A file, a link or a submodule in a commit or in the index.
pub struct TreeEntry {
    pub location: PathBuf,
    pub mode: String,
    pub object: String,
}

impl TreeEntry {
    pub fn is_link(&self) -> bool {
        self.mode == "120000"
    }

    pub fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }
}

fn names(listing: &[u8]) -> impl Iterator<Item = &Path> {
    listing.split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(|name| Path::new(sys::os_str(name)))
}

/// The rows of `ls-files -t`: `?` for an untracked file and `S` for one that need not be checked out, with its name.
fn tagged(listing: &[u8]) -> impl Iterator<Item = (u8, &Path)> {
    listing.split(|byte| *byte == 0).filter_map(|row| Some((*row.first()?, Path::new(sys::os_str(row.get(2..)?)))))
}

pub fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The top folder of the repository that holds this path.
pub fn top_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| is_top(above))
}

/// Where git keeps the state of this work tree. To ask git would cost each run, and each of an agent's tool calls, a process.
pub fn directory_of(top: &Path) -> Option<PathBuf> {
    let own = top.join(".git");
    // In a linked work tree or a submodule it is a file that names the directory.
    match own.is_dir() {
        true => Some(own),
        false => Some(top.join(std::fs::read_to_string(own).ok()?.strip_prefix("gitdir: ")?.trim_end())),
    }
}

/// Inside a git hook, these variables would send every call to the hook's repository and index.
pub fn forget_repository(environment: &mut Environment) {
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"] {
        environment.remove(name);
    }
}

impl Git {
    /// None outside a repository.
    pub fn at(root: &Path) -> Option<Self> {
        Some(Self { root: root.to_owned(), top: top_of(root)?.to_owned() })
    }

    /// For what needs a ref.
    pub fn required(root: &Path) -> Result<Self> {
        Self::at(root)
            .ok_or_else(|| Error::Usage(format!("--base needs a git repository, and {} is in none", root.display())))
    }

    pub fn ask(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut environment = Environment::inherited();
        // Even `git diff` would refresh the index otherwise, and nothing here may write to it.
        environment.set("GIT_OPTIONAL_LOCKS", "0");
        // Its complaints are read below.
        environment.set("LANGUAGE", "en");
        forget_repository(&mut environment);
        let arguments = [&["-c", "diff.autoRefreshIndex=false"], arguments].concat();
        sys::ask("git", &arguments, &self.top, &environment, input).map_err(|cause| self.explain(arguments[2], &cause))
    }

    fn explain(&self, command: &str, cause: &str) -> Error {
        if cause.contains("safe.directory") {
            let top = quote(&self.top.to_string_lossy());
            Error::Usage(format!(
                "git refuses the repository {top}, since another user owns it (\"dubious ownership\"); if you trust it, \
                 run `git config --global --add safe.directory {top}`"
            ))
        } else if cause.contains("promisor") || cause.contains("lazy fetching disabled") {
            Error::Io(format!(
                "this partial clone lacks files of an earlier commit, and git cannot fetch them; give it access to the \
                 remote, or clone without `--filter` (git {command}: {cause})"
            ))
        } else {
            Error::Io(format!("git {command}: {cause}"))
        }
    }

    /// Tells a repository that git will not work in from one that lacks what was asked for.
    pub fn confirm_usable(&self) -> Result<()> {
        self.ask(&["rev-parse", "--git-dir"], b"").map(drop)
    }

    fn line(&self, arguments: &[&str]) -> Option<String> {
        let answer = String::from_utf8_lossy(&self.ask(arguments, b"").ok()?).trim().to_owned();
        Some(answer).filter(|answer| !answer.is_empty())
    }

    pub fn head(&self) -> Option<String> {
        self.commit("HEAD")
    }

    pub fn commit(&self, reference: &str) -> Option<String> {
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{reference}^{{commit}}")])
    }

    pub fn user(&self) -> Option<String> {
        self.line(&["config", "user.name"])
    }

    /// The commit at which this branch left `reference`.
    pub fn merge_base(&self, reference: &str) -> Result<String> {
        let is_shallow = || self.line(&["rev-parse", "--is-shallow-repository"]).as_deref() == Some("true");
        let branch = reference.strip_prefix("origin/").unwrap_or(reference);
        let fetch = || {
            format!(
                "`git fetch {}origin {branch}:refs/remotes/origin/{branch}`",
                if is_shallow() { "--unshallow " } else { "" }
            )
        };
        let Some(tip) = self.commit(reference) else {
            self.confirm_usable().map_err(|why| Error::Usage(why.to_string()))?;
            return Err(Error::Usage(format!(
                "git knows no commit `{reference}`; if it is on the remote, run {}, and use `--base origin/{branch}`",
                fetch()
            )));
        };
        self.line(&["merge-base", &tip, "HEAD"]).ok_or_else(|| {
            Error::Usage(match is_shallow() {
                true => format!("this shallow clone lacks the merge base with `{reference}`: run {}, or check out with `fetch-depth: 0`", fetch()),
                false => format!("HEAD and `{reference}` have no commit in common"),
            })
        })
    }

    /// What `ls-files` lists with these options, and the untracked files that count.
    fn list(&self, options: &[&str]) -> Result<Vec<PathBuf>> {
        let listing =
            self.ask(&[&["ls-files", "-z", "-t", "--others", "--exclude-standard"], options].concat(), b"")?;
        let counted = tagged(&listing).filter(|(tag, name)| *tag != b'?' || !is_leftover(name));
        Ok(counted.map(|(_, name)| self.top.join(name)).collect())
    }

    /// The files that git tracks or does not ignore, below the root. A submodule is one entry.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        Ok(self.list(&["--cached"])?.into_iter().filter(|file| file.starts_with(&self.root)).collect())
    }

    /// As `files`, for each submodule that is checked out.
    pub fn files_in_submodules(&self) -> Result<Vec<PathBuf>> {
        let listings = self.with_submodules("HEAD")?.into_iter().skip(1).map(|(part, _)| part.files());
        Ok(listings.collect::<Result<Vec<_>>>()?.concat())
    }

    /// What a commit holds, or with none, the index.
    pub fn entries(&self, commit: Option<&str>) -> Result<Vec<TreeEntry>> {
        let (listing, object) = match commit {
            Some(commit) => (self.ask(&["ls-tree", "-r", "-z", "--full-tree", commit], b"")?, 2),
            None => (self.ask(&["ls-files", "-z", "--stage"], b"")?, 1),
        };
        let entry = |row: &str| {
            let (about, name) = row.split_once('\t')?;
            let fields: Vec<&str> = about.split(' ').collect();
            let (mode, object) = (fields[0].to_owned(), (*fields.get(object)?).to_owned());
            Some(TreeEntry { location: self.top.join(name), mode, object })
        };
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(entry).collect())
    }

    /// The file of patterns, where only a part of the repository is checked out.
    pub(super) fn sparse_patterns(&self) -> Option<PathBuf> {
        let patterns = directory_of(&self.top)?.join("info/sparse-checkout");
        (patterns.exists() && self.line(&["config", "--bool", "core.sparseCheckout"])? == "true").then_some(patterns)
    }

    /// The tracked files that a sparse checkout has not put on disk.
    pub fn left_out(&self) -> Vec<PathBuf> {
        let listing = self.sparse_patterns().and_then(|_| self.ask(&["ls-files", "-z", "-t"], b"").ok());
        let rows = listing.iter().flat_map(|listing| tagged(listing));
        let skipped = rows.filter(|(tag, _)| *tag == b'S').map(|(_, name)| self.top.join(name));
        skipped.filter(|file| file.symlink_metadata().is_err()).collect()
    }

    /// This repository and each submodule that is checked out, with the state in which `commit` has it. That is an empty
    /// tree for a submodule that it does not have, or whose history does not reach back so far.
    pub fn with_submodules(&self, commit: &str) -> Result<Vec<(Self, String)>> {
        let mut all = vec![(self.clone(), commit.to_owned())];
        if !self.top.join(".gitmodules").exists() {
            return Ok(all);
        }
        let then = self.entries(Some(commit))?;
        for entry in self.entries(None)?.into_iter().filter(|entry| entry.is_submodule() && is_top(&entry.location)) {
            let own = Self { root: self.root.clone(), top: entry.location };
            let recorded = then.iter().find(|earlier| earlier.is_submodule() && earlier.location == own.top);
            let state = match recorded.and_then(|recorded| own.commit(&recorded.object)) {
                Some(commit) => commit,
                None => {
                    String::from_utf8_lossy(&own.ask(&["hash-object", "-t", "tree", "--stdin"], b"")?).trim().into()
                }
            };
            all.extend(own.with_submodules(&state)?);
        }
        Ok(all)
    }

    /// What git ignores below the root, by its path from there. A folder stands for all that it holds.
    pub fn ignored(&self) -> Result<Vec<String>> {
        let listing =
            self.ask(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"], b"")?;
        let below = names(&listing).map(|name| self.top.join(name)).filter(|path| path.starts_with(&self.root));
        Ok(below.map(|path| relative(&path, &self.root)).collect())
    }

    /// The files that differ from a commit, untracked ones and those in submodules too, relative to the root.
    pub fn changed_since(&self, commit: &str) -> Result<BTreeSet<String>> {
        let (parts, mut changed) = (self.with_submodules(commit)?, BTreeSet::new());
        for (part, commit) in &parts {
            // `--numstat` compares content, where `--name-only` would list a file that was only touched.
            let plainly =
                ["--no-renames", "--no-relative", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"];
            let rows = part.ask(&[&["diff", "--numstat", "-z"], &plainly[..], &[commit, "--"]].concat(), b"")?;
            let differing =
                names(&rows).filter_map(|row| Some(part.top.join(row.to_string_lossy().splitn(3, '\t').nth(2)?)));
            let files =
                differing.chain(part.list(&[])?).filter(|file| !parts.iter().any(|(each, _)| each.top == *file));
            changed.extend(files.map(|file| relative(&file, &self.root)));
        }
        Ok(changed)
    }

    /// The commits at which this branch left the usual main branches.
    pub fn fork_points(&self) -> Vec<String> {
        ["origin/HEAD", "origin/main", "origin/master", "main", "master"]
            .iter()
            .filter_map(|branch| self.line(&["merge-base", branch, "HEAD"]))
            .collect()
    }

    pub fn latest_fork_point(&self) -> Option<String> {
        let points = self.fork_points();
        let arguments: Vec<&str> =
            ["rev-list", "-n1", "--topo-order"].into_iter().chain(points.iter().map(String::as_str)).collect();
        self.line(&arguments)
    }

    /// The names and addresses of whoever made the change: the commits since `base`, else those of this branch, else
    /// the last one, and what is not committed yet.
    pub fn authors(&self, base: Option<&str>) -> Vec<String> {
        let (head, format) = (self.head(), "--format=%an%n%ae%n%(trailers:key=Co-authored-by,valueonly)");
        let start =
            base.map(str::to_owned).into_iter().chain(self.fork_points()).find(|start| Some(start) != head.as_ref());
        let range = start.map_or("-1".to_owned(), |start| format!("{start}..HEAD"));
        let log = self.line(&["log", format, &range]).unwrap_or_default();
        let mut authors: Vec<String> = log.split(['\n', '<', '>']).map(|name| name.trim().to_owned()).collect();
        let is_work = |path: &String| !path.starts_with(".specrun/") && !crate::model::text::is_evidence(path);
        if head.is_none_or(|head| self.changed_since(&head).is_ok_and(|changed| changed.iter().any(is_work))) {
            authors.extend(self.user().into_iter().chain(self.line(&["config", "user.email"])));
        }
        authors.retain(|name| !name.is_empty());
        authors
    }
}
