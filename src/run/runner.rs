//! One test to its outcome: its preparation, its locks and its attempts.

use super::options::Options;
use super::prepare::Preparations;
use super::resources::{Prepared, Resources};
use super::secrets::Secrets;
use super::step::Step;
use super::suites::{SuiteAccess, Suites};
use super::supports::shared::Shared;
use super::{artifacts, attempt, nesting};
use crate::model::{Cause, Fault, Outcome, Status, Suite, SuiteTest, Test};
use crate::sys::{Environment, Lock};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

const LOCK_WAIT: Duration = Duration::from_secs(3600);

/// What the tests of one run share.
pub struct Runner {
    resources: Resources,
    shared: Shared,
    preparations: Preparations,
    suites: Suites,
}

impl Runner {
    pub fn new(options: Options) -> Self {
        let resources = Resources {
            started: SystemTime::now(),
            options,
            temporary: crate::sys::files::temporary_folder(),
            launcher: Arc::default(),
            artifacts: artifacts::Keeper::default(),
        };
        Self { resources, shared: Shared::default(), preparations: Preparations::default(), suites: Suites::default() }
    }

    pub(super) fn options(&self) -> &Options {
        &self.resources.options
    }

    pub(super) fn suites(&self) -> &Suites {
        &self.suites
    }

    /// Says which tests are about to be run, for `Options::narrows_suites`.
    pub fn expect(&self, tests: &[Test]) {
        // Coverage is that of the whole suite.
        if self.options().narrows_suites && !tests.iter().any(Test::measures_coverage) {
            self.suites.narrow_to(tests);
        }
    }

    /// Has each suite that these tests need run to its end, for a front end that cannot order its tests.
    pub fn run_suites_of(&self, tests: &[Test]) {
        for test in tests.iter().filter(|test| test.settled.is_none() && !self.suites.awaited_by(test).is_empty()) {
            self.run(test);
        }
    }

    /// The suites whose tests a criterion is held against.
    pub fn suites_for(&self, test: &Test) -> Vec<Suite> {
        self.suites.needed_by(test)
    }

    /// Every test of a suite in the root of `test`. The suite is run unless this runner has run all of it.
    pub fn suite_tests(&self, test: &Test, suite: &Suite) -> Step<Vec<SuiteTest>> {
        let prepared = self.prepare(test, &|_| {})?;
        let _locks = self.take_locks(suite.locks.iter().map(String::as_str).collect())?;
        let run = self.access(&prepared, 0).run(test, suite, Vec::new(), &[]);
        run.fault().map_or_else(|| Ok(run.tests.clone()), |fault| Err(fault.into()))
    }

    /// What a reader should know of the suites that ran: the failing tests that no criterion selected.
    pub fn notes(&self) -> Vec<String> {
        self.suites.notes()
    }

    fn access<'a>(&'a self, prepared: &'a Prepared, retries: u64) -> SuiteAccess<'a> {
        SuiteAccess { suites: &self.suites, prepared, resources: &self.resources, retries, found: Default::default() }
    }

    /// Builds the test's project, unless that is done. `announce` is told of what takes time.
    pub(super) fn prepare(&self, test: &Test, announce: &dyn Fn(&str)) -> Step<Arc<Prepared>> {
        self.preparations.ensure(test, &self.resources, announce)
    }

    pub fn run(&self, test: &Test) -> Outcome {
        match (&test.settled, test.criterion.check.judge()) {
            (Some(outcome), _) => return outcome.clone(),
            (None, Some(judge)) => {
                return Outcome::new(Status::Manual, format!("it needs {}", judge.awaited()));
            }
            _ => {}
        }
        let ready = self.prepare(test, &|_| {}).and_then(|prepared| Ok((prepared, self.lock(test)?)));
        let started = Instant::now();
        let mut outcome = match &ready {
            _ if self.options().cancel.is_set() => return Outcome::not_run("the run was stopped"),
            Ok((prepared, _locks)) => self.with_retries(test, prepared),
            Err(fault) => Outcome::of(vec![Fault { shared: true, ..*fault.clone() }]),
        };
        if ready.is_err() {
            Secrets::inherited(&self.options().environment).mask_outcome(&mut outcome);
        }
        if self.options().cancel.is_set() && outcome.faults.iter().any(|fault| fault.cause == Cause::Interrupted) {
            outcome = Outcome::not_run("the run was stopped");
        }
        Outcome { duration: started.elapsed(), ..outcome }
    }

    /// The environment that a test starts from, once its project is built; none if that fails.
    pub fn environment_for(&self, test: &Test) -> Option<Environment> {
        self.prepare(test, &|_| {}).ok().map(|prepared| prepared.environment.clone())
    }

    fn with_retries(&self, test: &Test, prepared: &Prepared) -> Outcome {
        let attempt =
            |retries| attempt::run(test, prepared, &self.resources, &self.shared, &self.access(prepared, retries));
        let (mut outcome, mut failures) = (attempt(0), Vec::new());
        for retries in 1..=test.criterion.options.retries {
            if !outcome.status.is_red() || self.options().cancel.is_set() {
                break;
            }
            let failure = std::mem::replace(&mut outcome, Outcome { retries, ..attempt(retries) });
            // Only the last try's folder is named in the report.
            failure.kept.iter().for_each(|folder| drop(std::fs::remove_dir_all(folder)));
            if outcome.is_flaky() {
                outcome.message = format!("flaky: passed on try {}, after: {}", retries + 1, failure.message);
            }
            failures.push(failure);
        }
        artifacts::inherit(&mut outcome, failures);
        outcome
    }

    /// Takes the test's locks, and those of each suite that it may have to run.
    fn lock(&self, test: &Test) -> Step<Vec<Lock>> {
        let options = &test.criterion.options;
        let may_run_any = options.retries > 0 || !self.suites.awaited_by(test).is_empty();
        let suites = if may_run_any { self.suites.needed_by(test) } else { Vec::new() };
        self.take_locks(
            suites.iter().flat_map(|suite| &suite.locks).chain(&options.locks).map(String::as_str).collect(),
        )
    }

    /// All at once, and in one order for all, so that no two tests wait for each other.
    fn take_locks(&self, names: BTreeSet<&str>) -> Step<Vec<Lock>> {
        let take = |name: &str| {
            let scope = nesting::holder_of(name, &self.options().environment);
            Lock::take(&format!("{scope}\0{name}"), LOCK_WAIT, &self.options().cancel)
                .map_err(|cause| Fault::error(format!("cannot take the lock `{name}`: {cause}")).into())
        };
        names.into_iter().map(take).collect()
    }

    /// Ends what the tests shared. A fault in that turns each test that used it red.
    pub fn close(&self, tests: &[Test], outcomes: &mut [Outcome]) {
        for late in self.shared.close() {
            let has_used = |test: &Test| {
                test.settled.is_none()
                    && test.criterion.supports.iter().any(|support| Arc::ptr_eq(support, &late.support))
            };
            for (_, outcome) in tests
                .iter()
                .zip(outcomes.iter_mut())
                .filter(|(test, outcome)| has_used(test) && !outcome.not_run && outcome.status != Status::Manual)
            {
                let faults = outcome.faults.drain(..).chain([late.fault.clone()]).collect();
                let Outcome { duration, kept, tests, artifacts, artifact_notes, .. } = std::mem::take(outcome);
                *outcome = Outcome { duration, kept, tests, artifacts, artifact_notes, ..Outcome::of(faults) };
            }
        }
        self.resources.launcher.close();
        self.resources.artifacts.close();
    }
}
