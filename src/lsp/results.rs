//! The last result of each test: the ledger's, or that of a later run from the editor.

use super::buffers::Snapshot;
use crate::model::{Doubt, Outcome, Report, Test};
use crate::ops::{self, Request};
use crate::report::gate::minute;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Default)]
pub struct Results(Arc<Mutex<Remembered>>);

#[derive(Default)]
struct Remembered {
    /// How many edits the editor has told of.
    edits: u64,
    /// A run has ended that may have changed which doubts are shown.
    has_new_doubts: bool,
    by_test: HashMap<(PathBuf, String), Ran>,
}

struct Ran {
    outcome: Outcome,
    time: String,
    edits: u64,
    /// The spec as it ran, since another program may change it.
    spec: Arc<crate::model::Spec>,
}

pub struct Last {
    pub test: Test,
    /// One word, and `stale` or `doubted` where it may not hold. None where nothing is known.
    pub status: Option<String>,
    /// When it was, and why.
    pub detail: String,
    /// None for a stale result, whose lines may have moved.
    pub doubts: Vec<Doubt>,
}

impl Results {
    fn lock(&self) -> MutexGuard<'_, Remembered> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn outdate(&self) {
        self.lock().edits += 1;
    }

    pub fn edits(&self) -> u64 {
        self.lock().edits
    }

    pub fn take_new_doubts(&self) -> bool {
        std::mem::take(&mut self.lock().has_new_doubts)
    }

    /// `edits` is the count from before the run.
    pub fn keep(&self, report: &Report, edits: u64) {
        for (test, outcome) in report.results().filter(|(test, outcome)| test.settled.is_none() && !outcome.not_run) {
            let ran = Ran { outcome: outcome.clone(), time: crate::sys::now(), edits, spec: Arc::clone(&test.spec) };
            self.lock().by_test.insert((test.spec.location.clone(), test.id.clone()), ran);
        }
        self.lock().has_new_doubts = true;
    }

    /// The tests of a file, and those that cover its ids.
    pub fn of(&self, snapshot: &Snapshot, files: &[&Path]) -> Vec<Last> {
        let arguments = files.iter().map(|file| file.to_string_lossy().into_owned()).collect();
        let report =
            ops::quick_status(&snapshot.workspace, &Request { arguments, ..Request::default() }).unwrap_or_default();
        let remembered = self.lock();
        let last = |(test, recorded): (&Test, &Outcome)| {
            let recorded_at = recorded.provenance.as_ref().map(|origin| &origin.time);
            let ran = remembered.by_test.get(&(test.spec.location.clone(), test.id.clone()));
            let (outcome, time, is_stale) = match ran.filter(|ran| recorded_at < Some(&ran.time)) {
                Some(ran) => {
                    let is_same = ran.edits == remembered.edits && ran.spec.text.lines().eq(test.spec.text.lines());
                    (&ran.outcome, Some(&ran.time), !is_same)
                }
                None => (recorded, recorded_at, recorded.is_stale()),
            };
            let doubts = if is_stale { Vec::new() } else { outcome.doubts.clone() };
            let status = match (is_stale, doubts.is_empty()) {
                (true, _) => format!("{}, stale", outcome.status.name()),
                (false, false) => format!("{}, doubted", outcome.status.name()),
                (false, true) => outcome.status.name().to_owned(),
            };
            let detail = time.map(|time| minute(time)).into_iter().chain([outcome.message.clone()]);
            let detail = detail.chain(doubts.iter().map(|doubt| doubt.message.clone()));
            let detail = detail.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ");
            Last { test: test.clone(), status: (!outcome.not_run).then_some(status), detail, doubts }
        };
        report.results().map(last).collect()
    }
}
