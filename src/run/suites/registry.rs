//! The suites of one run. Each is run by the first criterion that needs it.

use super::launch::{Activity, SuiteLaunch};
use super::needs::{self, Need, uses_suites};
use super::results::SuiteRun;
use crate::model::text::count;
use crate::model::{Criterion, Suite, SuiteTest, Test};
use crate::project::suites::suites_of;
use crate::run::context::AttemptContext;
use crate::run::once::{Once, locked};
use crate::run::resources::{Prepared, Resources};
use crate::sys::files::Scratch;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Instant;

const MOST_NOTES: usize = 10;

/// A suite in its root.
pub type Place = (Arc<Path>, Suite);

#[derive(Default)]
pub struct Suites {
    by_spec: Once<(Arc<Path>, PathBuf), Arc<[Suite]>>,
    /// Those of which the run needs only some files.
    narrowed: Mutex<BTreeMap<Place, Vec<String>>>,
    /// By the files that were run, and by try.
    runs: Once<(Place, Vec<String>, u64), Arc<SuiteRun>>,
    first_runs: Mutex<BTreeMap<Place, Arc<SuiteRun>>>,
    running: Mutex<BTreeMap<Place, Activity>>,
    /// A report may point to attachments beside it, or in the suite's temporary folder.
    folders: Mutex<Vec<(Scratch, AttemptContext)>>,
}

impl Suites {
    /// All that a test could use.
    pub fn known_to(&self, test: &Test) -> Arc<[Suite]> {
        let key = (Arc::clone(&test.root), test.spec.location.clone());
        self.by_spec.in_process(key, || suites_of(&test.spec.settings, &test.root).into())
    }

    fn needs(&self, test: &Test) -> Vec<Need> {
        if uses_suites(test) { needs::of(test, &self.known_to(test)) } else { Vec::new() }
    }

    pub fn needed_by(&self, test: &Test) -> Vec<Suite> {
        self.needs(test).into_iter().map(|need| need.suite).collect()
    }

    /// Those that have not run yet.
    pub fn awaited_by(&self, test: &Test) -> Vec<Place> {
        let places = self.needed_by(test).into_iter().map(|suite| (Arc::clone(&test.root), suite));
        places.filter(|place| !self.has_run(place)).collect()
    }

    pub fn has_run(&self, place: &Place) -> bool {
        locked(&self.first_runs).contains_key(place)
    }

    /// Lets each suite run only the files that these tests name, where they all name some.
    pub fn narrow_to(&self, tests: &[Test]) {
        let mut wanted: BTreeMap<Place, Option<BTreeSet<String>>> = BTreeMap::new();
        for test in tests.iter().filter(|test| test.settled.is_none()) {
            for Need { suite, files } in self.needs(test) {
                let all = wanted.entry((Arc::clone(&test.root), suite)).or_insert(Some(BTreeSet::new()));
                *all = all.take().zip(files).map(|(mut all, mut files)| {
                    all.append(&mut files);
                    all
                });
            }
        }
        let narrowed = wanted.into_iter().filter_map(|(place, files)| Some((place, Vec::from_iter(files?))));
        *locked(&self.narrowed) = narrowed.collect();
    }

    pub fn running(&self) -> Vec<Activity> {
        locked(&self.running).values().cloned().collect()
    }

    /// One for each failing test that no criterion selected.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for run in locked(&self.first_runs).values() {
            let (names, suite) = (run.stray_failures(), &run.name);
            let note =
                |name| format!("The test `{name}` of the suite `{suite}` fails, and no criterion that ran selects it.");
            notes.extend(names.iter().take(MOST_NOTES).map(note));
            let more = names.len().checked_sub(MOST_NOTES).filter(|more| *more > 0);
            notes.extend(more.map(|more| format!("The same goes for {} of `{suite}`.", count(more, "more test"))));
        }
        notes
    }
}

/// How one try at a criterion gets the results of suites.
pub struct SuiteAccess<'a> {
    pub suites: &'a Suites,
    pub prepared: &'a Prepared,
    pub resources: &'a Resources,
    /// The tries before this one. A second try at a report would tell nothing new, so each has its own run.
    pub retries: u64,
    /// The tests that the criterion turned out to stand on.
    pub found: Mutex<Vec<SuiteTest>>,
}

impl SuiteAccess<'_> {
    /// The run of each suite that the test needs. The caller holds their locks.
    pub fn runs_for(&self, test: &Test, around: &AttemptContext) -> Vec<(Suite, Arc<SuiteRun>)> {
        let suites = self.suites.needed_by(test);
        let variables = if test.criterion.supports.is_empty() { Vec::new() } else { of_supports(test, around) };
        let run = |suite: &Suite| {
            let files = locked(&self.suites.narrowed).get(&(Arc::clone(&test.root), suite.clone())).cloned();
            self.run(test, suite, files.unwrap_or_default(), &variables)
        };
        let locks: Vec<&String> = suites.iter().flat_map(|suite| &suite.locks).collect();
        let share_lock = BTreeSet::from_iter(&locks).len() < locks.len();
        if self.resources.options.jobs > 1 && !share_lock && self.suites.awaited_by(test).len() > 1 {
            std::thread::scope(|scope| {
                // One whose thread cannot be started is run below.
                let start = |suite| std::thread::Builder::new().spawn_scoped(scope, move || run(suite));
                suites.iter().for_each(|suite| drop(start(suite)));
            });
        }
        suites.iter().map(|suite| (suite.clone(), run(suite))).collect()
    }

    /// With no `files`, all of the suite is run.
    pub fn run(&self, test: &Test, suite: &Suite, files: Vec<String>, variables: &[(String, String)]) -> Arc<SuiteRun> {
        let place: Place = (Arc::clone(&test.root), suite.clone());
        let key = (place.clone(), files.clone(), self.retries);
        let run = self.suites.runs.in_run(key, &self.resources.options, || {
            let activity = Activity { suite: suite.name.clone(), started: Instant::now(), line: String::new() };
            locked(&self.suites.running).insert(place.clone(), activity);
            let run = self.launch(test, &place, &files, variables).unwrap_or_else(|cause| {
                let mut run = SuiteRun::new(suite);
                run.problem = Some(format!("could not be run: {cause}"));
                run
            });
            locked(&self.suites.running).remove(&place);
            Arc::new(run)
        });
        locked(&self.suites.first_runs).entry(place).or_insert_with(|| Arc::clone(&run));
        run
    }

    fn launch(
        &self,
        test: &Test,
        place: &Place,
        files: &[String],
        variables: &[(String, String)],
    ) -> Result<SuiteRun, String> {
        let (root, suite) = place;
        // A specrun that the suite starts must know which locks are held above it.
        let mut criterion = Criterion::clone(&test.criterion);
        criterion.options.locks.extend(self.suites.needed_by(test).into_iter().flat_map(|suite| suite.locks));
        let holder = Test { criterion: Arc::new(criterion), ..test.clone() };
        let mut context = AttemptContext::new(&holder, &format!("suite {}", suite.name), self.prepared, self.resources)
            .map_err(|fault| fault.message)?;
        for (name, value) in variables {
            if !context.variables.contains_key(name) {
                context.set(name, value);
            }
        }
        let folder = Scratch::new_in(&self.resources.temporary).map_err(|cause| cause.to_string())?;
        let tell =
            |line: &str| locked(&self.suites.running).get_mut(place).into_iter().for_each(|it| it.line = line.into());
        let mut run = SuiteLaunch { suite, root, files, folder: folder.path(), tell: &tell }.run(&mut context);
        crate::store::test_names::remember(root, &suite.name, &run.tests, files.is_empty());
        let (keeper, fleeting) = (&self.resources.artifacts, [folder.path(), context.scratch.path()]);
        keeper.outlast_process(&mut run.tests, fleeting, &holder, &context.secrets, &self.resources.options);
        locked(&self.suites.folders).push((folder, context));
        Ok(run)
    }
}

/// The ports and exports of a criterion's services and setups, without its own `env` and case.
fn of_supports(test: &Test, context: &AttemptContext) -> Vec<(String, String)> {
    let own = || test.case().into_iter().flat_map(|case| &case.variables).chain(&test.criterion.options.env);
    let names = context.variables.keys().filter(|name| !own().any(|(own, _)| own == *name)).chain(&context.exported);
    names.filter_map(|name| Some((name.clone(), context.shell.environment.text(name)?.to_owned()))).collect()
}
