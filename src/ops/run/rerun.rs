//! Narrows a run to what failed last time, or to what a change can affect.

use crate::model::{Error, Globs, Report, Result, SETTINGS_FILE, Test};
use crate::plan::History;
use crate::project::Project;
use crate::store::{Reach, cache};
use crate::sys::files::{is_executable, relative};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const FAILED: &str = "failed.json";

/// From the cache; in a fresh clone, from the ledger.
pub fn last_failures(project: &Arc<Project>, tests: &[Test]) -> BTreeSet<String> {
    cache::read(&project.root, FAILED).unwrap_or_else(|| {
        let tests: Vec<&Test> = tests.iter().filter(|test| test.root == project.root).collect();
        let reach = if tests.is_empty() { Reach::Nothing } else { Reach::All };
        let results = tests.iter().zip(History::open(project, reach).last_results(&tests));
        results
            .filter(|(_, last)| last.as_ref().is_some_and(|last| last.status.is_red()))
            .map(|(test, _)| test.name_in_root())
            .collect()
    })
}

/// A project in which nothing has ever failed gets no `.specrun/` for this.
pub fn remember_failures(project: &Project, report: &Report) {
    let before: BTreeSet<String> = cache::read(&project.root, FAILED).unwrap_or_default();
    let (mut failed, mut names) = (before.clone(), BTreeSet::new());
    for (test, outcome) in
        report.results().filter(|(test, outcome)| test.root == project.root && !outcome.not_run && test.id != "invalid")
    {
        if outcome.status.is_red() {
            failed.insert(test.name_in_root());
            names.insert(test.name.as_str());
        } else {
            failed.remove(&test.name_in_root());
        }
    }
    if failed != before {
        cache::write(&project.root, FAILED, &failed);
    }
    if !names.is_empty() {
        super::cache::Passes::forget(&project.root, &names);
    }
}

fn has_failed(projects: &[Arc<Project>], tests: &[Test]) -> impl Fn(&Test) -> bool + use<> {
    let failed: HashMap<_, _> =
        projects.iter().map(|project| (Arc::clone(&project.root), last_failures(project, tests))).collect();
    move |test| failed[&test.root].contains(&test.name_in_root())
}

pub fn to_failed(tests: &mut Vec<Test>, projects: &[Arc<Project>]) -> Result<()> {
    let has_failed = has_failed(projects, tests);
    tests.retain(|test| test.id == "invalid" || has_failed(test));
    if tests.is_empty() {
        Err(Error::Usage("no selected criterion failed when it last ran".to_owned()))
    } else {
        Ok(())
    }
}

/// What is failing runs along, so that a green part is not taken for a green whole.
pub fn to_touched(tests: &mut Vec<Test>, projects: &[Arc<Project>], touched: &BTreeSet<PathBuf>) {
    // A spec matters to its own criteria, and to those that cite it.
    let others: Vec<&PathBuf> =
        touched.iter().filter(|file| !tests.iter().any(|test| test.spec.location == **file)).collect();
    let touches_all = others.iter().any(|file| file.ends_with(SETTINGS_FILE) || is_executable(file));
    let is_touched = |test: &Test| {
        let (inputs, mut catalogs) = (&test.criterion.options.inputs, test.spec.catalogs().chain(&test.spec.cited));
        let is_input = |file: &Path| {
            inputs.iter().any(|glob| glob.contains("${")) || Globs::checked(inputs).matches(&relative(file, &test.root))
        };
        let reads_more = inputs.is_empty()
            || crate::run::uses_suites(test)
            || (test.spec.earlier_links(&test.criterion).chain([&test.criterion])).any(|link| {
                link.options.copy.is_some()
                    || link.sent_files().next().is_some()
                    || !link.check.golden_files().is_empty()
            });
        catalogs.any(|catalog| touched.contains(&catalog.location))
            || touched.iter().any(|file| is_input(file))
            || touches_all
            || (reads_more && !others.is_empty())
    };
    let (is_any_touched, has_failed) = (tests.iter().any(is_touched), has_failed(projects, &[]));
    tests.retain(|test| is_any_touched && (is_touched(test) || test.is_synthetic() || has_failed(test)));
}
