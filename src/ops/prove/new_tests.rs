//! The trial of the branch's tests on the code of the base.

use super::new_criteria::Additions;
use super::trials::{Evidence, Results, Trials, selects_tests};
use super::work::Work;
use crate::model::text::count;
use crate::model::{Level, Outcome, Result, Status, SuiteTest, SuiteTestStatus};
use crate::ops::baseline::base::Base;
use crate::tools::differences::ChangedFile;
use std::collections::{HashMap, HashSet};

type Key<'a> = (&'a str, &'a [String]);

fn key(test: &SuiteTest) -> Key<'_> {
    (&test.suite, &test.parts)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Passed,
    /// It was skipped, or is not there.
    NotRun,
    /// Its file could not be loaded, as when it imports what the work adds.
    NotLoaded,
    Failed,
}

/// What became of today's tests in one trial.
pub struct Fates<'a> {
    known: HashMap<Key<'a>, Fate>,
    /// The files and packages that are reported as one failure, in place of their tests.
    not_loaded: HashSet<(&'a str, &'a str)>,
}

impl<'a> Fates<'a> {
    pub fn of(trial: &'a Results) -> Self {
        let mut fates = Self { known: HashMap::new(), not_loaded: HashSet::new() };
        for test in trial.suites.values().flatten().flatten() {
            let fate = match test.status {
                SuiteTestStatus::Passed | SuiteTestStatus::Flaky => Fate::Passed,
                SuiteTestStatus::Failed => Fate::Failed,
                SuiteTestStatus::Skipped | SuiteTestStatus::Todo | SuiteTestStatus::ExpectedFailure => Fate::NotRun,
            };
            fates.known.entry(key(test)).and_modify(|worst| *worst = fate.max(*worst)).or_insert(fate);
            if let (Fate::Failed, [whole]) = (fate, &test.parts[..]) {
                fates.not_loaded.insert((&test.suite, whole));
            }
        }
        fates
    }

    pub fn get(&self, test: &SuiteTest) -> Fate {
        let mut places = test.parts.first().into_iter().chain(&test.file);
        match self.known.get(&key(test)) {
            Some(fate) => *fate,
            None if places.any(|place| self.not_loaded.contains(&(test.suite.as_str(), place.as_str()))) => {
                Fate::NotLoaded
            }
            None => Fate::NotRun,
        }
    }
}

fn names(tests: &[&SuiteTest]) -> String {
    match tests {
        [first, rest @ ..] if !rest.is_empty() => format!("{} and {}", first.name(), count(rest.len(), "other test")),
        _ => tests.iter().map(|test| test.name()).collect(),
    }
}

/// Weighs the tests that a criterion selects and that ought to fail. `then` is its outcome on the base's code.
fn weigh(tests: &[&SuiteTest], fates: &Fates<'_>, then: &Outcome, label: &str, evidence: &mut Evidence) {
    let with = |fate: Fate| tests.iter().copied().filter(|test| fates.get(test) == fate).collect::<Vec<_>>();
    let [passed, not_run, not_loaded, failed] = [Fate::Passed, Fate::NotRun, Fate::NotLoaded, Fate::Failed].map(with);
    if !failed.is_empty() {
        evidence.failed.push(format!("{label}, in {}", names(&failed)));
    } else if !not_loaded.is_empty() {
        evidence.failed.push(format!("{label}, where the file of {} does not load", names(&not_loaded)));
    } else if !not_run.is_empty() {
        let cause = if then.status == Status::Error { format!(": {}", then.message) } else { String::new() };
        evidence.unclear = Some(format!("{} did not run {label}, which proves nothing{cause}", names(&not_run)));
    } else if !passed.is_empty() {
        evidence.passed.push(format!("{label}, before the work, in {}", names(&passed)));
    }
}

pub fn try_on(trials: &mut Trials<'_>, base: &Base) -> Result<()> {
    if !trials.tests.iter().any(selects_tests) {
        return Ok(());
    }
    let (new, work) = (Additions::since(base, trials), Work::since(base, trials)?);
    let may_be_new = |test: &_| new.has(test) || !work.suite_files.is_empty();
    let chosen =
        trials.choose(|test| selects_tests(test) && test.criterion.level() != Level::Pitfall && may_be_new(test));
    let today = trials.run_as_they_are(&chosen)?;
    trials.note_errors(&today);
    let chosen: Vec<usize> =
        today.outcomes.iter().filter(|(_, outcome)| outcome.status != Status::Error).map(|(index, _)| *index).collect();
    if chosen.is_empty() {
        return Ok(());
    }
    let undo =
        |files: &[ChangedFile]| files.iter().map(|file| work.differences.whole(file)).collect::<Result<Vec<_>>>();
    let (label, product) = (format!("on {}", base.label), undo(&work.product)?);
    let then = trials.run_without(&format!("with the code {label}"), &product, &chosen)?;
    let (fates_today, fates) = (Fates::of(&today), Fates::of(&then));

    // An old criterion answers only for the tests that it has gained, which a run of the base's own tests tells.
    let old: Vec<usize> = chosen.iter().copied().filter(|index| !new.has(&trials.tests[*index])).collect();
    let has_old_files = |index: &usize| {
        let is_changed = |file: &String| work.suite_files.iter().any(|changed| changed.path == *file);
        today.outcomes[index].tests.iter().all(|test| test.file.as_ref().is_some_and(|file| !is_changed(file)))
    };
    let gaining: Vec<usize> = old.iter().copied().filter(|index| !has_old_files(index)).collect();
    let suite_files = if gaining.is_empty() { Vec::new() } else { undo(&work.suite_files)? };
    let before = trials.run_without(
        &format!("with the code and tests {label}"),
        product.iter().chain(&suite_files),
        &gaining,
    )?;
    let fates_before = Fates::of(&before);
    let ran_before: HashSet<&str> =
        before.suites.iter().filter(|(_, run)| run.is_some()).map(|(suite, _)| &*suite.name).collect();

    for (index, outcome) in &then.outcomes {
        let (selected, evidence) = (&today.outcomes[index].tests, trials.evidence.entry(*index).or_default());
        let is_gained = |test: &SuiteTest| ran_before.contains(&*test.suite) && fates_before.get(test) == Fate::NotRun;
        let is_new = |test: &&SuiteTest| !old.contains(index) || (gaining.contains(index) && is_gained(test));
        // A test that fails with the work too may fail for any reason. That of a pending criterion is meant to.
        let is_pending = trials.tests[*index].criterion.pending().is_some();
        let counts = |test: &&SuiteTest| match fates_today.get(test) {
            Fate::Passed => true,
            Fate::Failed | Fate::NotLoaded => is_pending,
            Fate::NotRun => false,
        };
        let (counted, others): (Vec<_>, Vec<_>) = selected.iter().filter(is_new).partition(counts);
        if counted.is_empty() && !others.is_empty() {
            evidence.unclear =
                Some(format!("{} did not pass with the work, so a failure {label} proves nothing", names(&others)));
        }
        weigh(&counted, &fates, outcome, &label, evidence);
        // The criterion as a whole did not pass, so it is not vacuous.
        if outcome.status != Status::Passed && !std::mem::take(&mut evidence.passed).is_empty() {
            evidence.unclear = Some(format!("{} passed {label}, and its other tests prove nothing", names(&counted)));
        }
    }
    Ok(())
}
