//! One test to its outcome: its preparation, its locks and its attempts.

use super::chain::{self, ChainRun, Progress, Turns};
use super::options::Options;
use super::prepare::Preparations;
use super::resources::{Prepared, Resources};
use super::secrets::Secrets;
use super::step::Step;
use super::suites::{SuiteAccess, Suites};
use super::supports::shared::Shared;
use super::{artifacts, attempt, nesting, skip};
use crate::model::{Cause, Fault, Outcome, Status, Suite, SuiteTest, Test};
use crate::sys::{Environment, Lock};
use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};

const LOCK_WAIT: Duration = Duration::from_secs(3600);

/// What the tests of one run share.
pub struct Runner {
    resources: Resources,
    shared: Shared,
    preparations: Preparations,
    suites: Suites,
    turns: OnceLock<Turns>,
    /// Held, so that one serves the whole run.
    _watchdog: Option<Arc<crate::sys::Watchdog>>,
}

impl Runner {
    pub fn new(options: Options) -> Self {
        let resources = Resources {
            started: SystemTime::now(),
            browsers: Arc::new(super::playwright::Browsers::new(&options)),
            options,
            temporary: crate::sys::files::temporary_folder(),
            launcher: Arc::default(),
            artifacts: artifacts::Keeper::default(),
            notes: Default::default(),
        };
        Self {
            resources,
            shared: Shared::default(),
            preparations: Preparations::default(),
            suites: Suites::default(),
            turns: OnceLock::new(),
            _watchdog: crate::sys::Watchdog::shared(),
        }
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

    /// Says which tests `run` is about to be asked for, so that the links of a chain can share one run of it.
    pub fn expect_links(&self, tests: &[Test]) {
        let chains = chain::groups(tests).into_iter().filter(|group| group.len() > 1);
        self.turns.get_or_init(|| Turns::new(chains.map(|group| group.iter().map(|at| tests[*at].clone()).collect())));
    }

    /// The outcome of a test that `skip-unless` skips, for a front end that has to know before it runs any.
    pub fn skipped(&self, test: &Test) -> Option<Outcome> {
        let ask = |test: &Test| {
            test.criterion.options.skip_unless.as_ref()?;
            let outcome = skip::unmet(test, &*self.prepare(test, &|_| {}).ok()?, &self.resources)?;
            (outcome.status == Status::Skipped).then_some(outcome)
        };
        ask(test).or_else(|| {
            let first = test.spec.earlier_links(&test.criterion).next()?;
            first.options.skip_unless.as_ref()?;
            Some(ask(test.links().first()?)?.passed_on_from(first))
        })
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

    /// What a reader should know of the run, such as the failing tests of a suite that no criterion selected.
    pub fn notes(&self) -> Vec<String> {
        self.suites.notes().into_iter().chain(super::once::locked(&self.resources.notes).clone()).collect()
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
            _ if test.chain().is_some() => return self.run_link(test),
            _ => {}
        }
        let ready = self.prepare(test, &|_| {}).and_then(|prepared| Ok((prepared, self.lock(test)?)));
        let started = Instant::now();
        let outcome = match &ready {
            _ if self.options().cancel.is_set() => return Outcome::not_run("the run was stopped"),
            Ok((prepared, _locks)) => {
                skip::unmet(test, prepared, &self.resources).unwrap_or_else(|| self.with_retries(test, prepared))
            }
            Err(fault) => self.unready(fault),
        };
        Outcome { duration: started.elapsed(), ..self.unless_stopped(outcome) }
    }

    fn unready(&self, fault: &Fault) -> Outcome {
        let mut outcome = Outcome::of(vec![Fault { shared: true, ..fault.clone() }]);
        Secrets::inherited(&self.options().environment).mask_outcome(&mut outcome);
        outcome
    }

    fn unless_stopped(&self, outcome: Outcome) -> Outcome {
        let was_interrupted = outcome.faults.iter().any(|fault| fault.cause == Cause::Interrupted);
        if self.options().cancel.is_set() && was_interrupted {
            Outcome::not_run("the run was stopped")
        } else {
            outcome
        }
    }

    fn run_link(&self, test: &Test) -> Outcome {
        let run = |chosen: &[Test]| {
            let mut outcomes = vec![Outcome::of(vec![Cause::NotReached.into()]); chosen.len()];
            self.run_chain(&chosen.iter().collect::<Vec<_>>(), &mut |progress| {
                if let Progress::Finished(place, outcome) = progress {
                    outcomes[place] = *outcome;
                }
            });
            outcomes
        };
        let expected = self.turns.get().and_then(|turns| turns.outcome_of(test, &run));
        expected.unwrap_or_else(|| run(std::slice::from_ref(test)).remove(0))
    }

    /// Runs these links of one chain, which are in order.
    pub(super) fn run_chain(&self, chosen: &[&Test], tell: &mut dyn FnMut(Progress)) {
        let links = chosen.last().map(|last| last.links()).unwrap_or_default();
        let Some(first) = links.first() else { return };
        let ready = self.prepare(first, &|_| {}).and_then(|prepared| Ok((prepared, self.lock(first)?)));
        let for_all = match &ready {
            _ if self.options().cancel.is_set() => Outcome::not_run("the run was stopped"),
            Ok((prepared, _locks)) => {
                let mut tell = |progress| match progress {
                    Progress::Finished(at, outcome) => {
                        tell(Progress::Finished(at, self.unless_stopped(*outcome).into()))
                    }
                    started => tell(started),
                };
                return ChainRun::new(links, chosen, &self.shared, &self.access(prepared, 0), &mut tell).run();
            }
            Err(fault) => self.unless_stopped(self.unready(fault)),
        };
        (0..chosen.len()).for_each(|place| tell(Progress::Finished(place, for_all.clone().into())));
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
                let links = test.spec.earlier_links(&test.criterion).chain([&test.criterion]);
                test.settled.is_none()
                    && links.flat_map(|link| &link.supports).any(|support| Arc::ptr_eq(support, &late.support))
            };
            for (_, outcome) in tests
                .iter()
                .zip(outcomes.iter_mut())
                .filter(|(test, outcome)| has_used(test) && !matches!(outcome.status, Status::Skipped | Status::Manual))
            {
                let faults = outcome.faults.drain(..).chain([late.fault.clone()]).collect();
                let Outcome { duration, kept, tests, steps, artifacts, artifact_notes, .. } = std::mem::take(outcome);
                *outcome = Outcome { duration, kept, tests, steps, artifacts, artifact_notes, ..Outcome::of(faults) };
            }
        }
        self.resources.browsers.close();
        self.resources.launcher.close();
        self.resources.artifacts.close();
    }
}
