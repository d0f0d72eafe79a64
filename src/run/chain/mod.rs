//! Runs the chosen links of a chain, each to an outcome of its own, and replays the others on the way.

mod attempt;
mod turns;

pub use turns::Turns;

use super::resources::{Prepared, Resources};
use super::suites::SuiteAccess;
use super::supports::shared::Shared;
use super::{artifacts, skip};
use crate::model::{Cause, Fault, Outcome, Status, Test};
use attempt::{ChainAttempt, Part};
use std::collections::HashMap;
use std::time::Instant;

/// What a front end hears of a chosen link, by its place among the chosen.
pub enum Progress {
    Started(usize),
    Finished(usize, Box<Outcome>),
}

/// The places of the tests that run together: the links of each chain in their order, and every other test alone.
pub fn groups(tests: &[Test]) -> Vec<Vec<usize>> {
    let (mut groups, mut by_chain) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (place, test) in tests.iter().enumerate() {
        let chain = test.chain().filter(|_| test.settled.is_none());
        let group = chain.map_or(groups.len(), |first| {
            *by_chain.entry((&test.spec.location, first, test.wakes_pending)).or_insert(groups.len())
        });
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(place);
    }
    groups.iter_mut().for_each(|group| group.sort_by_key(|place| (tests[*place].criterion.line(), tests[*place].case)));
    groups
}

struct Entry {
    test: Test,
    /// Its places among the chosen tests, until it has its outcome. A link with none is only replayed.
    owed: Vec<usize>,
    is_chosen: bool,
    /// The tries that it has failed.
    failures: Vec<Outcome>,
}

pub struct ChainRun<'a> {
    prepared: &'a Prepared,
    resources: &'a Resources,
    shared: &'a Shared,
    suites: &'a SuiteAccess<'a>,
    tell: &'a mut dyn FnMut(Progress),
    entries: Vec<Entry>,
}

impl<'a> ChainRun<'a> {
    /// `links` goes from the chain's first link to the last of `chosen`.
    pub fn new(
        links: Vec<Test>,
        chosen: &[&Test],
        shared: &'a Shared,
        suites: &'a SuiteAccess<'a>,
        tell: &'a mut dyn FnMut(Progress),
    ) -> Self {
        let mut owed: HashMap<&str, Vec<usize>> = HashMap::new();
        chosen.iter().enumerate().for_each(|(place, test)| owed.entry(&test.id).or_default().push(place));
        let entry = |test: Test| {
            let owed = owed.remove(&*test.id).unwrap_or_default();
            Entry { test, is_chosen: !owed.is_empty(), owed, failures: Vec::new() }
        };
        let entries = links.into_iter().map(entry).collect();
        Self { prepared: suites.prepared, resources: suites.resources, shared, suites, tell, entries }
    }

    pub fn run(mut self) {
        self.settle_conditions();
        // The teardowns follow the last link that runs, so which one that is must be known beforehand.
        let is_red = |entry: &Entry| entry.test.settled.as_ref().is_some_and(|outcome| outcome.status.is_red());
        let barrier = self.entries.iter().position(is_red);
        let reachable = &self.entries[..barrier.unwrap_or(self.entries.len())];
        if let Some(last) = reachable.iter().rposition(|entry| entry.test.settled.is_none() && !entry.owed.is_empty()) {
            while let Err((place, failure)) = self.attempt(last) {
                let Entry { test, failures, .. } = &mut self.entries[place];
                if failures.len() as u64 >= test.criterion.options.retries || self.resources.options.cancel.is_set() {
                    self.break_at(place, *failure);
                    break;
                }
                // Only the last try's folder is named in the report.
                failure.kept.iter().for_each(|folder| drop(std::fs::remove_dir_all(folder)));
                failures.push(*failure);
            }
        }
        if let Some((place, failure)) = barrier.and_then(|at| Some((at, self.entries[at].test.settled.clone()?))) {
            self.break_at(place, failure);
        }
        for place in 0..self.entries.len() {
            self.entries[place].test.settled.take().into_iter().for_each(|outcome| self.deliver(place, outcome));
        }
    }

    /// Sets aside each link whose `skip-unless` does not hold, and all of them if that is the first.
    fn settle_conditions(&mut self) {
        let mut of_first: Option<Outcome> = None;
        for (place, Entry { test, .. }) in self.entries.iter_mut().enumerate() {
            test.settled = (test.settled.take().or_else(|| of_first.clone()))
                .or_else(|| skip::unmet(test, self.prepared, self.resources));
            if let (0, Some(outcome)) = (place, &test.settled) {
                let is_red = outcome.status.is_red();
                of_first = (!is_red).then(|| outcome.passed_on_from(&test.criterion));
                if is_red {
                    return;
                }
            }
        }
    }

    /// One try at the chain up to `last`. It gives the link at which the chain broke.
    fn attempt(&mut self, last: usize) -> Result<(), (usize, Box<Outcome>)> {
        let mut attempt = ChainAttempt::new(&self.entries[0].test, self.shared, self.suites)
            .map_err(|fault| (0, Box::new(Outcome::of(vec![*fault]))))?;
        // What a pass has to own up to, though it is about an earlier link.
        let (mut left_out, mut flaky) = (None, None);
        for place in 0..=last {
            let Entry { test, owed, failures, is_chosen } = &self.entries[place];
            if let Some(outcome) = &test.settled {
                left_out = Some(format!("it ran without `{}`, which is {}", test.id, outcome.status.name()));
                continue;
            }
            owed.iter().for_each(|chosen| (self.tell)(Progress::Started(*chosen)));
            let started = Instant::now();
            let may_mend = *is_chosen && (owed.is_empty() || failures.len() as u64 >= test.criterion.options.retries);
            let part = Part { is_last: place == last, is_reported: !owed.is_empty(), may_mend };
            let (mut outcome, ending) = attempt.run(test, part);
            outcome.duration = started.elapsed();
            if outcome.status.is_red() && ending {
                return Err((place, Box::new(outcome)));
            }
            if let Some(failure) = failures.last() {
                let (retries, why) = (failures.len() as u64, &failure.message);
                let who = if owed.is_empty() { format!("`{}` ", test.id) } else { String::new() };
                flaky = Some((retries, format!("flaky: {who}passed on try {}, after: {why}", retries + 1)));
            }
            if outcome.status == Status::Passed && !owed.is_empty() {
                (outcome.retries, outcome.message) = flaky.take().unwrap_or((0, left_out.clone().unwrap_or_default()));
            }
            if outcome.status == Status::Skipped {
                let rest = Outcome::new(Status::Skipped, format!("`{}` skipped the rest of its chain", test.id));
                self.deliver(place, outcome);
                self.entries[place + 1..]
                    .iter_mut()
                    .for_each(|entry| _ = entry.test.settled.get_or_insert(rest.clone()));
                break;
            }
            let exit = (ending && place < last).then(|| {
                Fault::not_reached(format!("`{}` ended the shell", test.id))
                    .hint("a chain has one shell: put `exit` or `exec` in a subshell, as in `(exit 3)`")
                    .at(test.criterion.line())
            });
            self.deliver(place, outcome);
            if let Some(fault) = exit {
                self.give_up_after(place, vec![fault]);
                break;
            }
        }
        Ok(())
    }

    fn deliver(&mut self, place: usize, mut outcome: Outcome) {
        let Entry { owed, failures, .. } = &mut self.entries[place];
        if let Some(last) = owed.pop() {
            artifacts::inherit(&mut outcome, std::mem::take(failures));
            owed.drain(..).for_each(|chosen| (self.tell)(Progress::Finished(chosen, Box::new(outcome.clone()))));
            (self.tell)(Progress::Finished(last, Box::new(outcome)));
        }
    }

    fn break_at(&mut self, place: usize, failure: Outcome) {
        let Entry { test, owed, failures, .. } = &self.entries[place];
        let message = format!("`{}` failed: {}", test.id, failure.message);
        let line = failure.faults.first().and_then(|fault| fault.line).unwrap_or(test.criterion.line());
        let mut faults = vec![Fault::not_reached(message).at(line)];
        // Nothing else would show why a link that was only replayed has failed.
        let is_shown = |fault: &&Fault| owed.is_empty() || fault.cause == Cause::Interrupted;
        faults.extend(failure.faults.iter().filter(is_shown).map(|fault| Fault { mend: None, ..fault.clone() }));
        let failure = Outcome { retries: failures.len() as u64, ..failure };
        if owed.is_empty()
            && let Some(next) = (place..self.entries.len()).find(|later| self.is_waiting(*later))
        {
            let Outcome { kept, steps, artifacts, artifact_notes, duration, .. } = failure;
            self.deliver(
                next,
                Outcome { kept, steps, artifacts, artifact_notes, duration, ..Outcome::of(faults.clone()) },
            );
            faults.retain(|fault| matches!(fault.cause, Cause::NotReached | Cause::Interrupted));
        } else {
            self.deliver(place, failure);
        }
        self.give_up_after(place, faults);
    }

    fn is_waiting(&self, place: usize) -> bool {
        let Entry { test, owed, .. } = &self.entries[place];
        test.settled.is_none() && !owed.is_empty()
    }

    fn give_up_after(&mut self, place: usize, mut faults: Vec<Fault>) {
        faults.iter_mut().for_each(|fault| fault.shared = true);
        for later in place + 1..self.entries.len() {
            if self.is_waiting(later) {
                self.deliver(later, Outcome::of(faults.clone()));
            }
        }
    }
}
