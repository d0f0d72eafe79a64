//! Runs a suite in a copy of the project, with some files as they were.

use super::compare::Results;
use crate::model::text::{clip, squeeze};
use crate::model::{Builtin, BuiltinCheck, Check, Criterion, Event, Outcome, Result, Settings, Spec, Status};
use crate::model::{Suite, SuiteTest, SuiteTestStatus, Test};
use crate::ops::baseline::suite_files::Edits;
use crate::ops::{project_copy::ProjectCopy, run::Observer};
use crate::plan::{self, History};
use crate::project::Project;
use crate::run::{Options, Runner, run_all};
use crate::store::Reach;
use std::collections::BTreeSet;
use std::sync::Arc;

/// What is run. The criterion brings its setups and services, which the suite may need.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Suite(&'a Suite, &'a Test),
    /// The commands of `tests-pass`, which count as one test.
    Commands(&'a Test),
}

pub struct Trials<'a, 'b> {
    project: &'a Project,
    options: &'a Options,
    observe: Observer<'b>,
    /// One serves all, so that what was built in it is built once.
    copy: Option<ProjectCopy>,
    /// The base and the pin often have the same tests.
    done: Vec<(Option<Suite>, String, Edits, Results)>,
}

impl<'a, 'b> Trials<'a, 'b> {
    pub fn new(project: &'a Project, options: &'a Options, observe: Observer<'b>) -> Self {
        Self { project, options, observe, copy: None, done: Vec::new() }
    }

    pub fn run(&mut self, label: &str, subject: Subject<'_>, edits: &Edits) -> Results {
        let (suite, test) = match subject {
            Subject::Suite(suite, test) => (Some(suite.clone()), test),
            Subject::Commands(test) => (None, test),
        };
        if let Some((.., results)) = self.done.iter().find(|it| it.0 == suite && it.1 == test.name && it.2 == *edits) {
            return results.clone();
        } else if self.options.cancel.is_set() {
            return Err("the run was stopped".to_owned());
        }
        (self.observe)(Event::Trial(label));
        let outcome = self.outcome(subject, edits).map_err(|cause| format!("the project cannot be copied: {cause}"));
        let results = outcome.and_then(|outcome| match subject {
            Subject::Suite(..) if outcome.status == Status::Passed || !outcome.tests.is_empty() => Ok(outcome.tests),
            Subject::Suite(..) => Err(words_of(&outcome)),
            Subject::Commands(_) => Ok(vec![SuiteTest {
                suite: Builtin::TestsPass.name().to_owned(),
                parts: vec!["its command".to_owned()],
                status: if outcome.status == Status::Passed {
                    SuiteTestStatus::Passed
                } else {
                    SuiteTestStatus::Failed
                },
                message: words_of(&outcome),
                ..SuiteTest::default()
            }]),
        });
        self.done.push((suite, test.name.clone(), edits.clone(), results.clone()));
        results
    }

    pub fn fixed_installs(&self) -> BTreeSet<String> {
        self.copy.as_ref().map(ProjectCopy::fixed_installs).unwrap_or_default()
    }

    fn outcome(&mut self, subject: Subject<'_>, edits: &Edits) -> Result<Outcome> {
        let copy = match self.copy.take() {
            Some(mut copy) => copy.reset().map(|()| copy)?,
            None => ProjectCopy::of_work_tree(&self.project.root)?,
        };
        let copy = &*self.copy.insert(copy);
        // What goes, goes first, since a file may have taken a folder's place.
        let (removed, written): (Vec<_>, Vec<_>) = edits.iter().partition(|(_, content)| content.is_none());
        removed.into_iter().chain(written).try_for_each(|(path, content)| copy.put(path, content.as_ref()))?;
        let test = match subject {
            Subject::Suite(suite, test) => on_all_of(suite, test),
            Subject::Commands(test) => Test { command: None, ..test.clone() },
        };
        let mut tests = copy.relocate([&test].into_iter());
        if let Subject::Commands(_) = subject {
            // The earlier files say which toolchains there are.
            plan::settle_for_gate(
                &mut tests,
                &History::open(&Arc::new(Project::bare(&copy.root)), Reach::Nothing),
                None,
            );
        }
        let mut options = Options { keep: false, ..self.options.clone() };
        copy.redirect(&mut options.environment);
        let mut outcome = run_all(&Runner::new(options), &tests, self.observe).pop().unwrap_or_default();
        // The copy is gone by the time that anyone reads this.
        let (place, messages) = (format!("{}/", copy.root.display()), outcome.tests.iter_mut());
        messages.for_each(|test| test.message = test.message.replace(&place, ""));
        Ok(outcome)
    }
}

/// The criterion as a `tests-pass` with this one suite, so that its outcome has every test.
fn on_all_of(suite: &Suite, test: &Test) -> Test {
    let settings = Arc::new(Settings { suites: vec![suite.clone()], ..Settings::clone(&test.spec.settings) });
    let check = Check::Builtin(BuiltinCheck { builtin: Builtin::TestsPass, min: None });
    let mut criterion = Criterion { check, ..Criterion::clone(&test.criterion) };
    criterion.options.allows_empty = true;
    let spec = Arc::new(Spec { settings, ..Spec::clone(&test.spec) });
    Test { spec, criterion: Arc::new(criterion), command: None, ..test.clone() }
}

/// Its message, and the end of what was printed, where a runner says what went wrong.
fn words_of(outcome: &Outcome) -> String {
    let excerpts = outcome.faults.first().into_iter().flat_map(|fault| &fault.excerpts);
    let lines: Vec<&str> =
        excerpts.flat_map(|each| each.text.lines()).filter(|it| it.contains(char::is_alphanumeric)).collect();
    let (message, last) = (clip(&squeeze(&outcome.message), 400), lines[lines.len().saturating_sub(6)..].join(" "));
    if last.is_empty() { message } else { format!("{message}: {}", clip(&squeeze(&last), 500)) }
}
