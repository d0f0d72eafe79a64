//! Runs criteria in a copy of the project, and keeps what the trials showed of each.

use crate::model::{Check, Event, Outcome, Result, Status, Suite, SuiteTest, Test};
use crate::ops::project_copy::ProjectCopy;
use crate::project::Project;
use crate::run::{Options, Runner, StandIns, run_all};
use crate::tools::differences::Undo;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What the trials showed of one test.
#[derive(Default)]
pub struct Evidence {
    pub passed: Vec<String>,
    pub failed: Vec<String>,
    /// Why a trial showed neither.
    pub unclear: Option<String>,
    /// Whether a trial showed that it can run.
    pub has_run: bool,
    /// Why it cannot run, even on the project as it is.
    pub error: Option<String>,
}

#[derive(Default)]
pub struct Results {
    /// By the test's place.
    pub outcomes: BTreeMap<usize, Outcome>,
    /// All the tests of each suite that was used. None for one that gave no report.
    pub suites: BTreeMap<Suite, Option<Vec<SuiteTest>>>,
}

pub struct Trials<'a> {
    pub project: &'a Arc<Project>,
    pub tests: &'a [Test],
    pub options: &'a Options,
    observe: &'a mut (dyn FnMut(Event<'_>) + Send),
    /// Of the tests that were tried, by their places.
    pub evidence: BTreeMap<usize, Evidence>,
    /// Made when a trial first needs it.
    pub copy: Option<ProjectCopy>,
}

pub fn can_run(test: &Test) -> bool {
    test.settled.is_none()
        && test.criterion.is_fenced()
        && !matches!(test.criterion.check, Check::Judge(_) | Check::Missing)
}

pub fn selects_tests(test: &Test) -> bool {
    matches!(test.criterion.check, Check::Tests(_))
}

impl<'a> Trials<'a> {
    pub fn new(
        project: &'a Arc<Project>,
        tests: &'a [Test],
        options: &'a Options,
        observe: &'a mut (dyn FnMut(Event<'_>) + Send),
    ) -> Self {
        Self { project, tests, options, observe, evidence: BTreeMap::new(), copy: None }
    }

    /// The places of the tests that can run and are wanted. There are none once the run is stopped.
    pub fn choose(&self, is_wanted: impl Fn(&Test) -> bool) -> Vec<usize> {
        let is_chosen = |test: &Test| !self.options.cancel.is_set() && can_run(test) && is_wanted(test);
        (0..self.tests.len()).filter(|index| is_chosen(&self.tests[*index])).collect()
    }

    pub fn run(&mut self, label: &str, copy: &ProjectCopy, chosen: &[usize], stand_ins: Option<StandIns>) -> Results {
        self.run_with(label, copy, chosen, Options { stand_ins, ..self.options.clone() })
    }

    pub fn run_with(&mut self, label: &str, copy: &ProjectCopy, chosen: &[usize], options: Options) -> Results {
        let mut options = Options { narrows_suites: false, ..options };
        copy.redirect(&mut options.environment);
        (self.observe)(Event::Trial(label));
        let (runner, tests) = (Runner::new(options), copy.relocate(chosen.iter().map(|index| &self.tests[*index])));
        let outcomes = chosen.iter().copied().zip(run_all(&runner, &tests, self.observe)).collect();
        let mut suites = BTreeMap::new();
        for test in tests.iter().filter(|test| selects_tests(test) && !self.options.cancel.is_set()) {
            for suite in runner.suites_for(test) {
                suites.entry(suite).or_insert_with_key(|suite| runner.suite_tests(test, suite).ok());
            }
        }
        Results { outcomes, suites }
    }

    /// The copy as the work tree is. Put it back into `copy` afterwards, for the next trial.
    pub fn fresh_copy(&mut self) -> Result<ProjectCopy> {
        match self.copy.take() {
            Some(mut copy) => copy.reset().map(|()| copy),
            None => ProjectCopy::of_work_tree(&self.project.root),
        }
    }

    /// Runs them with the real programs, on the work tree less these changes.
    pub fn run_without<'u>(
        &mut self,
        label: &str,
        changes: impl IntoIterator<Item = &'u Undo>,
        chosen: &[usize],
    ) -> Result<Results> {
        if chosen.is_empty() || self.options.cancel.is_set() {
            return Ok(Results::default());
        }
        let copy = self.fresh_copy()?;
        let files = changes.into_iter().flat_map(|change| &change.files);
        // Removals come first, since a folder may have taken the place of a file.
        let (removed, written): (Vec<_>, Vec<_>) = files.partition(|(_, content)| content.is_none());
        removed.into_iter().chain(written).try_for_each(|(path, content)| copy.put(path, content.as_ref()))?;
        let results = self.run(label, &copy, chosen, None);
        self.copy = Some(copy);
        Ok(results)
    }

    pub fn run_as_they_are(&mut self, chosen: &[usize]) -> Result<Results> {
        self.run_without("as they are", [], chosen)
    }

    /// Notes which of them can run, from how they ran on the project as it is.
    pub fn note_errors(&mut self, as_they_are: &Results) {
        for (index, outcome) in &as_they_are.outcomes {
            let evidence = self.evidence.entry(*index).or_default();
            (evidence.has_run, evidence.error) =
                (true, (outcome.status == Status::Error).then(|| outcome.message.clone()));
        }
    }

    /// Runs those that were tried, and of which it is not yet known that they can run.
    pub fn settle_doubts(&mut self) -> Result<()> {
        let doubted: Vec<usize> =
            self.evidence.iter().filter(|(_, evidence)| !evidence.has_run).map(|(index, _)| *index).collect();
        self.run_as_they_are(&doubted).map(|results| self.note_errors(&results))
    }
}
