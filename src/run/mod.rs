//! Runs tests. It reads no settings file and no ledger: a `Test` holds all that it needs.

mod attempt;
mod checks;
mod context;
mod nesting;
mod prepare;
mod schedule;
mod secrets;
mod shell;
mod supports;

pub use nesting::is_inside_suite;
pub use prepare::{Prebuilt, StandIns};
pub use schedule::run_all;
pub use secrets::Secrets;

use crate::model::{Check, Fault, Outcome, Status, Test};
use crate::sys::{Cancel, Environment, Lock};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

const LOCK_WAIT: Duration = Duration::from_secs(3600);

/// A step of running a criterion; its fault ends the try.
type Step<T> = Result<T, Box<Fault>>;

#[derive(Clone, Debug)]
pub struct Options {
    pub jobs: usize,
    pub fail_fast: bool,
    /// Keep the temporary folders of failures.
    pub keep: bool,
    /// Work out what `--update` would write.
    pub wants_mends: bool,
    pub environment: Environment,
    pub cancel: Cancel,
    pub prebuilt: Option<Prebuilt>,
    pub stand_ins: Option<StandIns>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            fail_fast: false,
            keep: false,
            wants_mends: false,
            environment: Environment::inherited(),
            cancel: Cancel::default(),
            prebuilt: None,
            stand_ins: None,
        }
    }
}

/// What the tests of one run share.
pub struct Runner {
    options: Options,
    temporary: PathBuf,
    shared: supports::shared::Shared,
    warm: Arc<shell::WarmShells>,
    preparations: prepare::Preparations,
}

impl Runner {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            temporary: crate::sys::files::temporary_folder(),
            shared: supports::shared::Shared::default(),
            warm: Arc::default(),
            preparations: prepare::Preparations::default(),
        }
    }

    pub fn run(&self, test: &Test) -> Outcome {
        match (&test.settled, &test.criterion.check) {
            (Some(outcome), _) => return outcome.clone(),
            (None, Check::Judge(judge)) => {
                return Outcome::new(Status::Manual, format!("it needs {}", judge.awaited()));
            }
            _ => {}
        }
        let ready = self.preparations.ensure(test, self, &|_| {}).and_then(|prepared| Ok((prepared, self.lock(test)?)));
        let started = Instant::now();
        let mut outcome = match &ready {
            _ if self.options.cancel.is_set() => return Outcome::not_run("the run was stopped"),
            Ok((prepared, _locks)) => self.with_retries(test, prepared),
            Err(fault) => Outcome::of(vec![Fault { shared: true, ..*fault.clone() }]),
        };
        if ready.is_err() {
            Secrets::inherited(&self.options.environment).mask_outcome(&mut outcome);
        }
        if self.options.cancel.is_set() && outcome.faults.iter().any(|fault| fault.message.ends_with("interrupted")) {
            outcome = Outcome::not_run("the run was stopped");
        }
        Outcome { duration: started.elapsed(), ..outcome }
    }

    /// The environment that a test starts from, once its project is built; none if that fails.
    pub fn environment_for(&self, test: &Test) -> Option<Environment> {
        self.preparations.ensure(test, self, &|_| {}).ok().map(|prepared| prepared.environment.clone())
    }

    fn with_retries(&self, test: &Test, prepared: &prepare::Prepared) -> Outcome {
        let mut outcome = attempt::run(test, prepared, self);
        for retries in 1..=test.criterion.keys.count("retries").unwrap_or(0) {
            if !outcome.status.is_red() || self.options.cancel.is_set() {
                break;
            }
            let failure = std::mem::replace(&mut outcome, Outcome { retries, ..attempt::run(test, prepared, self) });
            // Only the last try's folder is named in the report.
            failure.kept.iter().for_each(|folder| drop(std::fs::remove_dir_all(folder)));
            if outcome.is_flaky() {
                outcome.message = format!("flaky: passed on try {}, after: {}", retries + 1, failure.message);
            }
        }
        outcome
    }

    /// Takes the test's locks, in one order for all, so that no two tests wait for each other.
    fn lock(&self, test: &Test) -> Step<Vec<Lock>> {
        let names: BTreeSet<&str> = test.criterion.keys.list("lock").into_iter().collect();
        let take = |name: &str| {
            let scope = nesting::holder_of(name, &self.options.environment);
            Lock::take(&format!("{scope}\0{name}"), LOCK_WAIT, &self.options.cancel)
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
                *outcome = Outcome { duration: outcome.duration, kept: outcome.kept.take(), ..Outcome::of(faults) };
            }
        }
        self.warm.close();
    }
}
