//! Runs each chain once, for a front end that asks for one test at a time and from several threads.

use crate::model::{Outcome, Test};
use std::collections::HashMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

struct Turn {
    links: Vec<Test>,
    is_taken: AtomicBool,
    outcomes: OnceLock<Vec<Outcome>>,
}

#[derive(Default)]
pub struct Turns {
    turns: Vec<Turn>,
    /// The turn of each test, and its place in that.
    by_name: HashMap<String, (usize, usize)>,
}

impl Turns {
    /// Each of `chains` holds the chosen links of one chain, in order.
    pub fn new(chains: impl Iterator<Item = Vec<Test>>) -> Self {
        let mut all = Self::default();
        for (turn, links) in chains.enumerate() {
            all.by_name.extend(links.iter().enumerate().map(|(place, link)| (link.name.clone(), (turn, place))));
            all.turns.push(Turn { links, is_taken: AtomicBool::new(false), outcomes: OnceLock::new() });
        }
        all
    }

    /// None for a test that is in none of the chains.
    pub fn outcome_of(&self, test: &Test, run: &dyn Fn(&[Test]) -> Vec<Outcome>) -> Option<Outcome> {
        let (own, place) = *self.by_name.get(&test.name)?;
        let outcomes = &self.turns[own].outcomes;
        // The threads are given neighbouring tests, so one that merely waited would leave the chains to run one by one.
        for turn in self.turns[own..].iter().take_while(|_| outcomes.get().is_none()) {
            if !turn.is_taken.swap(true, Ordering::Relaxed) {
                turn.outcomes.get_or_init(|| run(&turn.links));
            }
        }
        outcomes.get_or_init(|| run(&self.turns[own].links)).get(place).cloned()
    }
}
