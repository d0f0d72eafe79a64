//! Runs many tests at once.

use super::once::locked;
use super::runner::Runner;
use crate::model::{Check, Event, Outcome, Test};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// A criterion holds this many descriptors at most, with a service or two.
const DESCRIPTORS_A_JOB: u64 = 15;

/// Gives every test an outcome, in their order. `observe` is called by one thread at a time.
pub fn run_all(runner: &Runner, tests: &[Test], observe: &mut (dyn FnMut(Event<'_>) + Send)) -> Vec<Outcome> {
    let observe = Mutex::new(observe);
    let tell = |event: Event<'_>| locked(&observe)(event);
    tell(Event::Planned(tests));
    for test in tests.iter().filter(|test| test.settled.is_none()) {
        // Each test reports a failure of this as its own.
        let _ = runner.prepare(test, &|what| tell(Event::Preparing(what)));
    }

    let outcomes = Mutex::new(vec![Outcome::default(); tests.len()]);
    let (next, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
    let work = |queue: &[usize]| {
        while let Some(&index) = queue.get(next.fetch_add(1, Ordering::Relaxed)) {
            let test = &tests[index];
            let outcome = if runner.options().fail_fast && has_failed.load(Ordering::Relaxed) && test.settled.is_none()
            {
                Outcome::not_run("an earlier criterion failed")
            } else {
                tell(Event::Started(index));
                runner.run(test)
            };
            has_failed.fetch_or(outcome.status.is_red(), Ordering::Relaxed);
            tell(Event::Finished(index, &outcome));
            locked(&outcomes)[index] = outcome;
        }
    };
    let descriptors = crate::sys::descriptor_limit();
    let room = (descriptors.saturating_sub(32) / DESCRIPTORS_A_JOB).min(4096) as usize;
    // A built-in check that reads a report comes after the commands that may write it.
    let reads_report =
        |index: &usize| matches!(tests[*index].criterion.check, Check::Builtin(_)) && tests[*index].command.is_none();
    let (last, first): (Vec<usize>, Vec<usize>) = (0..tests.len()).partition(reads_report);
    for queue in [first, last] {
        next.store(0, Ordering::Relaxed);
        std::thread::scope(|scope| {
            for _ in 1..runner.options().jobs.min(queue.len()).min(room) {
                // With fewer threads the run only takes longer.
                let _ = std::thread::Builder::new().spawn_scoped(scope, || work(&queue));
            }
            work(&queue);
        });
    }
    let mut outcomes = outcomes.into_inner().unwrap_or_else(PoisonError::into_inner);
    runner.close(tests, &mut outcomes);
    outcomes
}
