//! The files that make up the suites: which they are, how they differ from a baseline, and their digest.

use super::earlier::{self, Earlier};
use super::manifests;
use crate::model::content_digest;
use crate::model::{Builtin, Check, Criterion, Error, Globs, Result, SETTINGS_FILE, Settings, Spec, Suite, TestRunner};
use crate::plan::{History, file_digest};
use crate::policy::form::digest_of;
use crate::project::suites::{file_globs, suites_of};
use crate::project::{Project, tree::Tree};
use crate::store::{self, KeptFile};
use crate::sys::files::{self, Scratch};
use crate::tools::differences::Content;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// A project may forget to ignore these, and they are nobody's work.
const BY_PRODUCTS: [&str; 7] =
    [store::FOLDER, "__pycache__", ".pytest_cache", "node_modules", ".venv", "venv", "site-packages"];

/// The new content of each file, by its path from the root. None removes it.
pub type Edits = BTreeMap<String, Option<Content>>;

pub fn stands_on_tests(criterion: &Criterion) -> bool {
    matches!(criterion.check, Check::Tests(_)) || criterion.check.builtin() == Some(Builtin::TestsPass)
}

pub fn specs_with_tests<'a>(specs: impl Iterator<Item = &'a Spec>) -> Vec<&'a Spec> {
    specs.filter(|spec| spec.criteria.iter().chain(&spec.named).any(|each| stands_on_tests(each))).collect()
}

/// Whether a file belongs to the product or its tests. Specs have baselines of their own.
pub fn is_work(project: &Project, path: &str) -> bool {
    !path.split('/').any(|part| BY_PRODUCTS.contains(&part)) && !project.is_spec(&project.location_of(path))
}

/// `a, b, c and 4 more`.
pub fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MOST: usize = 8;
    let names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    match names.split_at_checked(MOST).filter(|(_, more)| !more.is_empty()) {
        Some((first, more)) => format!("{} and {} more", first.join(", "), more.len()),
        None => names.join(", "),
    }
}

/// What stands for the commands of a `tests-pass` that shares no suite's run. It has the files of all that they may run.
pub fn of_commands(suites: &[Suite]) -> Suite {
    let node = Suite { runner: Some(TestRunner::Node), ..Suite::default() };
    let all = suites.iter().chain([&node]).flat_map(file_globs).chain(["**/.mocharc.*".to_owned()]);
    let files = all.collect::<BTreeSet<_>>().into_iter().collect();
    Suite { name: Builtin::TestsPass.name().to_owned(), files, ..Suite::default() }
}

fn with_commands(mut suites: Vec<Suite>) -> Vec<Suite> {
    suites.push(of_commands(&suites));
    suites
}

/// The suites of a baseline.
pub struct EarlierSuites {
    then: Project,
    detected: Vec<Suite>,
}

impl EarlierSuites {
    pub fn open(earlier: &Arc<Earlier>) -> Result<Self> {
        let then = earlier.project()?;
        let detect = || {
            // Toolchains are told by what is at the root and in its folders, so no more than that is laid out.
            let (folder, root) = (Scratch::new_in(&files::temporary_folder())?, Arc::clone(&then.root));
            for file in earlier.files(&then.root, Arc::new(move |inner| inner.parent() == Some(&root)))? {
                let path = then.path_of(&file);
                let bytes = if path.contains('/') { None } else { earlier.read(&file, 1 << 20).ok() };
                files::write_below(folder.path(), path.as_ref(), &bytes.unwrap_or_default(), false)?;
            }
            std::io::Result::Ok(suites_of(&Settings::default(), folder.path()))
        };
        let detected = match earlier.changed.iter().any(|path| path.matches('/').count() < 2) {
            _ if !then.settings.suites.is_empty() => Vec::new(),
            true => detect().map_err(|cause| Error::io("find the earlier suites of", &then.root, cause))?,
            false => suites_of(&then.settings, &then.root),
        };
        Ok(Self { then, detected })
    }

    /// Those that a spec had then.
    pub fn of(&self, spec: &Spec) -> Vec<Suite> {
        let own = self.then.tree.is_file(&spec.location).then(|| self.then.spec(&spec.location));
        let stated = &own.as_ref().map_or(&self.then.settings, |own| &own.settings).suites;
        if stated.is_empty() { self.detected.clone() } else { stated.clone() }
    }

    /// Those too that it has gained, whose tests may be older than their settings.
    pub fn with_new(&self, spec: &Spec) -> Vec<Suite> {
        let (then, mut now) = (self.of(spec), suites_of(&spec.settings, &self.then.root));
        now.retain(|suite| then.iter().all(|old| old.name != suite.name));
        [then, now].concat()
    }

    pub fn is_detected(&self, suite: &Suite) -> bool {
        self.detected.contains(suite)
    }
}

pub struct SuiteFiles<'a> {
    project: &'a Project,
    globs: Globs,
    report: Globs,
}

impl<'a> SuiteFiles<'a> {
    pub fn new(project: &'a Project, suite: &Suite) -> Self {
        let report = suite.report.iter().map(|glob| format!("{}/{glob}", suite.cwd.as_deref().unwrap_or(".")));
        Self { project, globs: Globs::checked(&file_globs(suite)), report: Globs::checked(&Vec::from_iter(report)) }
    }

    pub fn holds(&self, path: &str) -> bool {
        self.globs.matches(path) && !self.report.matches(path) && is_work(self.project, path)
    }

    /// Those that there are today.
    pub fn paths(&self, history: &History) -> Result<BTreeSet<String>> {
        let all = history.freshness.unignored()?.iter().map(|file| self.project.path_of(file));
        Ok(all.filter(|path| self.holds(path)).collect())
    }

    /// It depends only on content, so an approval outlasts a commit, a rebase and a squash.
    pub fn digest(&self, history: &History) -> Result<String> {
        let entry = |path: String| Ok(file_digest(&self.project.location_of(&path))?.map(|digest| (digest, path)));
        let entries = self.paths(history)?.into_iter().map(entry).filter_map(Result::transpose);
        Ok(digest_of(&entries.collect::<Result<Vec<_>>>()?))
    }

    /// What puts them back as they were. It is empty where that would change nothing about the tests.
    pub fn put_back(&self, earlier: &Earlier) -> Result<Edits> {
        let mut edits = Edits::new();
        for path in earlier.changed.iter().filter(|path| self.holds(path)) {
            let now = Content::on_disk(&self.project.location_of(path));
            let then = match (earlier.content(path)?, &now) {
                (Some(Content::File { bytes, is_executable }), Some(Content::File { bytes: today, .. })) => {
                    let bytes = manifests::restored(path, bytes, today);
                    let is_alike = content_digest(&bytes) == content_digest(today);
                    Some(Content::File { bytes: if is_alike { today.clone() } else { bytes }, is_executable })
                }
                (None, Some(Content::File { bytes, is_executable })) => manifests::of_new_package(path, bytes)
                    .map(|bytes| Content::File { bytes, is_executable: *is_executable }),
                (then, _) => then,
            };
            edits.extend((then != now).then(|| (path.clone(), then)));
        }
        Ok(edits)
    }
}

/// The changed files of the suites that these specs stand on.
pub fn edited(project: &Project, earlier: &Arc<Earlier>, specs: &[&Spec]) -> Result<BTreeSet<String>> {
    let known = EarlierSuites::open(earlier)?;
    let has_commands = |spec: &Spec| {
        spec.criteria.iter().chain(&spec.named).any(|each| each.check.builtin() == Some(Builtin::TestsPass))
    };
    let of_spec = |spec: &&Spec| match has_commands(spec) {
        true => with_commands(known.with_new(spec)),
        false => known.with_new(spec),
    };
    let suites: BTreeSet<Suite> = specs.iter().flat_map(of_spec).collect();
    let all: Vec<SuiteFiles<'_>> = suites.iter().map(|suite| SuiteFiles::new(project, suite)).collect();
    Ok(earlier.changed.iter().filter(|path| all.iter().any(|files| files.holds(path))).cloned().collect())
}

fn todays(project: &Project, specs: &[&Spec]) -> BTreeSet<Suite> {
    specs.iter().flat_map(|spec| with_commands(suites_of(&spec.settings, &project.root))).collect()
}

/// What an approval records: today's files, under today's globs and under those of each baseline.
pub fn digests(history: &History, states: &[Arc<Earlier>], specs: &[&Spec]) -> Result<BTreeSet<String>> {
    let mut suites = todays(&history.project, specs);
    for earlier in states {
        let known = EarlierSuites::open(earlier)?;
        suites.extend(specs.iter().flat_map(|spec| with_commands(known.with_new(spec))));
    }
    suites.iter().map(|suite| SuiteFiles::new(&history.project, suite).digest(history)).collect()
}

/// What a goal records of the files that are not committed.
pub fn keep<'a>(
    project: &Project,
    specs: &[&Spec],
    uncommitted: impl Iterator<Item = &'a String>,
) -> BTreeMap<String, KeptFile> {
    let all: Vec<SuiteFiles<'_>> = todays(project, specs).iter().map(|suite| SuiteFiles::new(project, suite)).collect();
    let is_needed = |path: &&String| *path == SETTINGS_FILE || all.iter().any(|files| files.holds(path));
    earlier::keep(project, uncommitted.filter(is_needed))
}
