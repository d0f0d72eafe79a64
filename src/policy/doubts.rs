//! What the gate makes of a doubted pass.

use crate::model::{Fix, Outcome, Test};
use std::collections::BTreeSet;

/// What is left to mend, and the notes on the other doubts.
pub fn weigh(tests: &[Test], outcomes: &[Outcome], is_binding: fn(&Test) -> bool) -> (Vec<Fix>, Vec<String>) {
    let is_strict = |test: &&Test| test.spec.settings.policy.doubts_need_revision;
    let strict: BTreeSet<&str> = tests.iter().filter(is_strict).map(|test| test.spec.path.as_str()).collect();
    let (mut fixes, mut notes) = (Vec::new(), Vec::new());
    for (test, outcome) in tests.iter().zip(outcomes) {
        let Some(first) = outcome.doubts.first() else { continue };
        let codes: BTreeSet<&str> = outcome.doubts.iter().map(|doubt| doubt.code.name()).collect();
        let said = format!("{} passed, but is doubted ({})", test.name, Vec::from_iter(codes).join(", "));
        // To cover a strict spec's id from a lenient one is no way round its policy.
        let is_held = is_strict(&test) || test.criterion.covers.iter().any(|id| strict.contains(id.file.as_str()));
        if is_held && is_binding(test) {
            let fix = Fix::mend(&test.name, format!("{said}: {}; {}", first.message, first.hint));
            fixes.push(fix.at(&test.spec.location, first.line));
        } else {
            notes.push(format!("{said}."));
        }
    }
    (fixes, notes)
}
