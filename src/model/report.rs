//! What a command found, for any format to show.

use super::{Basis, Catalog, Definition, Diagnostic, Gap, Kind, Outcome, Spec, Standing, Statement, Test, Waiver};
use std::sync::Arc;
use std::time::Duration;

/// What the runner tells a front end while it works. Tests are given by their place in the run.
#[derive(Debug)]
pub enum Event<'a> {
    /// The name of the run that follows, where a command makes several.
    Trial(&'a str),
    Planned(&'a [Test]),
    /// Work that comes before the criteria, such as a build.
    Preparing(&'a str),
    /// A suite that is still running, how long it has been, and the last line that it printed.
    Suite(&'a str, Duration, &'a str),
    Started(usize),
    Finished(usize, &'a Outcome),
}

#[derive(Debug, Default)]
pub struct Report {
    pub specs: Vec<Arc<Spec>>,
    pub tests: Vec<Test>,
    /// One for each test, or none where nothing was run.
    pub outcomes: Vec<Outcome>,
    pub ids: Vec<IdEntry>,
    pub statements: Vec<StatementEntry>,
    pub diagnostics: Vec<Diagnostic>,
    /// None where the command does not look for gaps.
    pub gaps: Option<Vec<Gap>>,
    pub waivers: Vec<Waiver>,
    pub gate: Option<super::Gate>,
    pub changes: Option<Vec<super::Change>>,
    /// One for each test, from `prove`.
    pub proofs: Vec<super::Proof>,
    /// From `prove --changes`, where they were tried.
    pub hunks: Option<Vec<super::Hunk>>,
    /// What a reader should know, though it changes no result.
    pub notes: Vec<String>,
    /// From `goal show`, which may find none.
    pub goal: Option<Option<super::GoalView>>,
    pub partition: Option<super::Partition>,
    pub log: Option<Vec<super::LogLine>>,
    /// The outcomes are recorded ones, and nothing was run.
    pub is_retrospect: bool,
    pub duration: Duration,
    /// The signal that stopped the run.
    pub signal: Option<i32>,
}

/// An id, with what the project as a whole knows about it.
#[derive(Clone, Debug)]
pub struct IdEntry {
    pub catalog: Arc<Catalog>,
    pub index: usize,
    pub kind: Kind,
    /// The names of the criteria that cover it.
    pub criteria: Vec<String>,
    /// Whether a criterion covers it, or all that is under its heading.
    pub covered: bool,
    /// Whether a chosen spec owes it a criterion.
    pub is_due: bool,
    pub basis: Basis,
    pub standing: Standing,
}

/// A statement, with what the project as a whole knows about it.
#[derive(Clone, Debug)]
pub struct StatementEntry {
    pub catalog: Arc<Catalog>,
    pub index: usize,
    /// The names of the criteria that cover it.
    pub criteria: Vec<String>,
    pub is_due: bool,
    pub basis: Basis,
    pub standing: Standing,
}

impl StatementEntry {
    pub fn statement(&self) -> &Statement {
        &self.catalog.statements[self.index]
    }
}

impl IdEntry {
    pub fn definition(&self) -> &Definition {
        &self.catalog.definitions[self.index]
    }

    pub fn lacks_criterion(&self) -> bool {
        self.is_due && !self.covered
    }
}

impl Report {
    pub fn results(&self) -> impl Iterator<Item = (&Test, &Outcome)> {
        self.tests.iter().zip(&self.outcomes)
    }

    pub fn exit_code(&self) -> u8 {
        if let Some(signal) = self.signal {
            128 + signal as u8
        } else if self.diagnostics.iter().any(Diagnostic::is_error) {
            2
        } else if let Some(gate) = &self.gate {
            if gate.completion.is_some() { 0 } else { gate.verdict.exit_code() }
        } else if self.changes.iter().flatten().any(super::Change::needs_person)
            || self.proofs.iter().any(|proof| proof.result.is_red())
        {
            1
        } else if self.is_retrospect {
            0
        } else {
            u8::from(
                self.gaps.as_ref().is_some_and(|gaps| !gaps.is_empty())
                    || self.outcomes.iter().any(|outcome| outcome.status.is_red() || outcome.not_run),
            )
        }
    }
}
