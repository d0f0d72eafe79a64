//! What became of a test.

use super::{Artifact, Doubt, Fault, Status, StepOutcome, SuiteTest};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub status: Status,
    /// One line that says why, for any status but a plain pass.
    pub message: String,
    /// What went wrong, step by step.
    pub faults: Vec<Fault>,
    /// Reasons to distrust it, where it passed.
    pub doubts: Vec<Doubt>,
    /// The tests of the project's own suites that it stands on.
    pub tests: Vec<SuiteTest>,
    /// The steps of its journeys, in order.
    pub steps: Vec<StepOutcome>,
    pub artifacts: Vec<Artifact>,
    /// Which files were not kept as artifacts, and why.
    pub artifact_notes: Vec<String>,
    pub duration: Duration,
    /// The temporary folder, where `--keep` kept it.
    pub kept: Option<PathBuf>,
    /// The run stopped before this test had a result.
    pub not_run: bool,
    /// The tries that failed before the last one.
    pub retries: u64,
    /// It passes because `--update` rewrote what it expects.
    pub is_updated: bool,
    /// It was not run, since its last pass still holds.
    pub is_cached: bool,
    /// A judge found it met in part.
    pub is_partial: bool,
    /// Someone has attested that it cannot be checked for now.
    pub is_blocked: bool,
    /// Set where it comes from the ledger.
    pub provenance: Option<super::Provenance>,
}

impl Outcome {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), ..Self::default() }
    }

    /// A pass when there is no fault; else the first fault decides. A skip hides no other fault.
    pub fn of(mut faults: Vec<Fault>) -> Self {
        let skip = faults.extract_if(.., |fault| fault.status == Status::Skipped).last();
        match faults.first() {
            None if skip.is_some() => Self::new(Status::Skipped, skip.unwrap_or_default().message),
            None => Self::new(Status::Passed, ""),
            Some(first) => Self { status: first.status, message: first.message.clone(), faults, ..Self::default() },
        }
    }

    /// Takes the tests that it was held against. A pass is flaky if one of them is.
    pub fn stand_on(&mut self, tests: Vec<SuiteTest>) {
        let flaky = tests.iter().find(|test| test.status == super::SuiteTestStatus::Flaky);
        if let Some(flaky) = flaky.filter(|_| self.status == Status::Passed) {
            (self.retries, self.message) = (1, format!("flaky: {} needed a retry", flaky.name()));
        }
        self.tests = tests;
    }

    pub fn is_stale(&self) -> bool {
        self.provenance.as_ref().is_some_and(|origin| origin.stale.is_some())
    }

    /// It passed once, and what it is about has changed since.
    pub fn is_stale_pass(&self) -> bool {
        self.status == Status::Passed && self.is_stale()
    }

    pub fn is_doubted(&self) -> bool {
        !self.doubts.is_empty()
    }

    pub fn is_flaky(&self) -> bool {
        self.status == Status::Passed && self.retries > 0
    }

    pub fn not_run(why: &str) -> Self {
        Self { not_run: true, ..Self::new(Status::Skipped, format!("not run: {why}")) }
    }
}
