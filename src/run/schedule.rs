//! Runs many tests at once.

use super::chain::{self, Progress};
use super::once::locked;
use super::queue::Queue;
use super::runner::Runner;
use super::suites::uses_suites;
use crate::model::{Check, Event, Outcome, Test};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// A criterion holds this many descriptors at most, with a service or two.
const DESCRIPTORS_A_JOB: u64 = 15;
/// How often a front end hears of a suite that is running.
const TICK: Duration = Duration::from_millis(250);

/// Gives every test an outcome, in their order. `observe` is called by one thread at a time.
pub fn run_all(runner: &Runner, tests: &[Test], observe: &mut (dyn FnMut(Event<'_>) + Send)) -> Vec<Outcome> {
    let observe = Mutex::new(observe);
    let tell = |event: Event<'_>| locked(&observe)(event);
    tell(Event::Planned(tests));
    for test in tests.iter().filter(|test| test.settled.is_none()) {
        // Each test reports a failure of this as its own.
        let _ = runner.prepare(test, &|what| tell(Event::Preparing(what)));
    }

    runner.expect(tests);
    let outcomes = Mutex::new(vec![Outcome::default(); tests.len()]);
    let has_failed = AtomicBool::new(false);
    // The queue holds the first test of each group.
    let groups: BTreeMap<usize, Vec<usize>> = chain::groups(tests).into_iter().map(|group| (group[0], group)).collect();
    let finish = |index: usize, outcome: Outcome| {
        has_failed.fetch_or(outcome.status.is_red(), Ordering::Relaxed);
        tell(Event::Finished(index, &outcome));
        locked(&outcomes)[index] = outcome;
    };
    let work = |queue: &Queue<'_>| {
        while let Some(index) = queue.take() {
            let (test, group) = (&tests[index], &groups[&index]);
            if runner.options().fail_fast && has_failed.load(Ordering::Relaxed) && test.settled.is_none() {
                group.iter().for_each(|index| finish(*index, Outcome::not_run("an earlier criterion failed")));
            } else if group.len() > 1 {
                let links: Vec<&Test> = group.iter().map(|index| &tests[*index]).collect();
                runner.run_chain(&links, &mut |progress| match progress {
                    Progress::Started(place) => tell(Event::Started(group[place])),
                    Progress::Finished(place, outcome) => finish(group[place], *outcome),
                });
            } else {
                tell(Event::Started(index));
                finish(index, runner.run(test));
            }
            queue.finish(index);
        }
    };
    let descriptors = crate::sys::descriptor_limit();
    let room = (descriptors.saturating_sub(32) / DESCRIPTORS_A_JOB).min(4096) as usize;
    // A built-in check that reads a report comes after the commands and suites that may write it.
    let reads_report =
        |test: &Test| matches!(test.criterion.check, Check::Builtin(_)) && test.command.is_none() && !uses_suites(test);
    let (last, first): (Vec<usize>, Vec<usize>) =
        groups.keys().copied().partition(|index| reads_report(&tests[*index]));
    let has_suites = tests.iter().any(|test| test.settled.is_none() && uses_suites(test));
    for places in [first, last] {
        let threads = runner.options().jobs.min(places.len()).min(room);
        let (queue, (until_done, done)) = (Queue::new(places, tests, runner.suites()), channel::<()>());
        std::thread::scope(|scope| {
            let (_until_done, tell) = (until_done, &tell);
            let show_suites = move || {
                while done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                    for each in runner.suites().running() {
                        tell(Event::Suite(&each.suite, each.started.elapsed(), &each.line));
                    }
                }
            };
            drop(has_suites.then(|| std::thread::Builder::new().spawn_scoped(scope, show_suites)));
            std::thread::scope(|scope| {
                for _ in 1..threads {
                    // With fewer threads the run only takes longer.
                    let _ = std::thread::Builder::new().spawn_scoped(scope, || work(&queue));
                }
                work(&queue);
            });
        });
    }
    let mut outcomes = outcomes.into_inner().unwrap_or_else(PoisonError::into_inner);
    runner.close(tests, &mut outcomes);
    outcomes
}
