//! Hands tests to the threads of a run, so that none waits for a suite while there is other work.

use super::once::locked;
use super::suites::{Place, Suites};
use crate::model::Test;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, PoisonError};

pub struct Queue<'a> {
    tests: &'a [Test],
    suites: &'a Suites,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    ready: VecDeque<usize>,
    /// Those that need a suite which another test is running.
    parked: Vec<usize>,
    /// The test that runs each suite.
    leaders: BTreeMap<Place, usize>,
}

impl<'a> Queue<'a> {
    pub fn new(places: Vec<usize>, tests: &'a [Test], suites: &'a Suites) -> Self {
        Self {
            tests,
            suites,
            state: Mutex::new(State { ready: places.into(), ..State::default() }),
            changed: Condvar::new(),
        }
    }

    /// The place of the next test to run. None when all have been handed out.
    pub fn take(&self) -> Option<usize> {
        let mut state = locked(&self.state);
        loop {
            let Some(place) = state.ready.pop_front() else {
                state.parked.first()?;
                state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            };
            let test = &self.tests[place];
            let awaited = if test.settled.is_none() { self.suites.awaited_by(test) } else { Vec::new() };
            if awaited.iter().any(|suite| state.leaders.contains_key(suite)) {
                state.parked.push(place);
            } else {
                state.leaders.extend(awaited.into_iter().map(|suite| (suite, place)));
                return Some(place);
            }
        }
    }

    pub fn finish(&self, place: usize) {
        let state = &mut *locked(&self.state);
        if state.leaders.extract_if(.., |_, leader| *leader == place).count() > 0 {
            state.parked.drain(..).rev().for_each(|parked| state.ready.push_front(parked));
            self.changed.notify_all();
        }
    }
}
