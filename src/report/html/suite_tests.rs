//! The tests of the project's own suites that a criterion stands on.

use super::page::Page;
use super::text::shortened;
use crate::expect::without_colour;
use crate::model::text::count;
use crate::model::{Outcome, SuiteTest, SuiteTestStatus as Status};
use serde_json::{Value as Json, json};

pub const MOST_FAULTS: usize = 50;
const MOST_TESTS: usize = 200;
/// A longer list of passes starts folded.
const MOST_UNFOLDED: usize = 10;
const MESSAGE_END: usize = 40;

/// Its place in the list, its tone and its sign.
fn look(status: Status) -> (u8, &'static str, &'static str) {
    match status {
        Status::Failed => (0, "bad", "✗"),
        Status::Skipped | Status::Todo | Status::ExpectedFailure => (1, "open", "○"),
        Status::Flaky => (2, "open", "✓"),
        Status::Passed => (3, "good", "✓"),
    }
}

pub fn list(page: &Page, outcome: &Outcome) -> Option<Json> {
    let mut tests: Vec<&SuiteTest> = outcome.tests.iter().collect();
    tests.sort_by_key(|test| (look(test.status).0, test.status.name()));
    let first = *tests.first()?;
    let has_many_suites = tests.iter().any(|test| test.suite != first.suite);
    let row = |test: &&SuiteTest| {
        let (_, tone, sign) = look(test.status);
        // The faults above the list give the messages of the tests that they are about.
        let start = test.name() + " ";
        let is_told = outcome.faults.iter().take(MOST_FAULTS).any(|fault| fault.message.starts_with(&start));
        let message = page.sanitizer.mask(&without_colour(if is_told { "" } else { &test.message }));
        let place = test.file.as_ref().zip(test.line).map(|(file, line)| format!("{file}:{line}"));
        json!({
            "badge": {"tone": tone, "sign": sign, "word": test.status.name()},
            "name": test.name(),
            "suite": has_many_suites.then_some(&test.suite),
            "place": place,
            "message": shortened(&message, MESSAGE_END),
        })
    };
    let share = |same: &[&SuiteTest]| format!("{} {}", same.len(), same[0].status.name());
    let shares: Vec<String> = tests.chunk_by(|a, b| a.status == b.status).map(share).collect();
    Some(json!({
        "title": format!("{}: {}", count(tests.len(), "test"), shares.join(", ")),
        "is_open": tests.len() <= MOST_UNFOLDED || first.status != Status::Passed,
        "rows": tests.iter().take(MOST_TESTS).map(row).collect::<Json>(),
        "more": tests.len().saturating_sub(MOST_TESTS),
    }))
}
