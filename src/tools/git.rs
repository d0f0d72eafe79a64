//! What git knows about a root.

use crate::model::{Error, Result};
use crate::sys::files::relative;
use crate::sys::{self, Environment};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Git {
    pub root: PathBuf,
    /// The top of the work tree, which may be above the root.
    pub top: PathBuf,
}

fn names(listing: &[u8]) -> impl Iterator<Item = &Path> {
    listing.split(|byte| *byte == 0).filter(|name| !name.is_empty()).map(|name| Path::new(sys::os_str(name)))
}

pub fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The top folder of the repository that holds this path.
pub fn top_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| is_top(above))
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
        forget_repository(&mut environment);
        let arguments = [&["-c", "diff.autoRefreshIndex=false"], arguments].concat();
        sys::ask("git", &arguments, &self.top, &environment, input)
            .map_err(|cause| Error::Io(format!("git {}: {cause}", arguments[2])))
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
        let tip = self.commit(reference).ok_or_else(|| {
            Error::Usage(format!(
                "git knows no commit `{reference}`; if it is on the remote, run {}, and use `--base origin/{branch}`",
                fetch()
            ))
        })?;
        self.line(&["merge-base", &tip, "HEAD"]).ok_or_else(|| {
            Error::Usage(match is_shallow() {
                true => format!("this shallow clone lacks the merge base with `{reference}`: run {}, or check out with `fetch-depth: 0`", fetch()),
                false => format!("HEAD and `{reference}` have no commit in common"),
            })
        })
    }

    /// The files that git tracks or does not ignore, below the root.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let listing = self.ask(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"], b"")?;
        Ok(names(&listing).map(|name| self.top.join(name)).filter(|file| file.starts_with(&self.root)).collect())
    }

    /// What git ignores below the root, by its path from there. A folder stands for all that it holds.
    pub fn ignored(&self) -> Result<Vec<String>> {
        let listing =
            self.ask(&["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"], b"")?;
        let below = names(&listing).map(|name| self.top.join(name)).filter(|path| path.starts_with(&self.root));
        Ok(below.map(|path| relative(&path, &self.root)).collect())
    }

    /// The files that differ from a commit, untracked ones too, relative to the root.
    pub fn changed_since(&self, commit: &str) -> Result<BTreeSet<String>> {
        // `--numstat` compares content, where `--name-only` would list a file that was only touched.
        let differing = self.ask(
            &[
                "diff",
                "--numstat",
                "-z",
                "--no-renames",
                "--no-relative",
                "--no-ext-diff",
                "--no-textconv",
                commit,
                "--",
            ],
            b"",
        )?;
        let untracked = self.ask(&["ls-files", "-z", "--others", "--exclude-standard"], b"")?;
        let differing =
            names(&differing).filter_map(|row| Some(PathBuf::from(row.to_string_lossy().splitn(3, '\t').nth(2)?)));
        Ok(differing
            .chain(names(&untracked).map(Path::to_owned))
            .map(|name| relative(&self.top.join(name), &self.root))
            .collect())
    }

    /// Makes `folder` a repository that borrows this one's objects and stands at `commit`. This one is only read.
    pub fn clone_into(&self, folder: &Path, commit: &str, with_files: bool) -> Result<()> {
        let (copy, name) = (Self { root: folder.to_owned(), top: folder.to_owned() }, folder.to_string_lossy());
        self.ask(&["clone", "--quiet", "--shared", "--no-checkout", "--template=", ".", &name], b"")?;
        let (own, tree) = (format!("--git-dir={name}/.git"), format!("--work-tree={name}"));
        copy.ask(
            &[
                &own,
                &tree,
                "-c",
                "core.hooksPath=/dev/null",
                "reset",
                "--quiet",
                if with_files { "--hard" } else { "--mixed" },
                commit,
            ],
            b"",
        )?;
        // A criterion that pushes must not reach the real repository.
        copy.ask(&[&own, "config", "--remove-section", "remote.origin"], b"").map(drop)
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
