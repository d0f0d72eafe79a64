//! The reasons to distrust a pass, each with its place and the way to write the check soundly.

use super::failure::indented;
use super::style::{BOLD, CYAN, View, YELLOW};
use crate::model::{Doubt, Outcome, Test};

/// The lines under a doubted criterion's title, without indentation.
pub fn details(test: &Test, outcome: &Outcome, view: &View) -> Vec<String> {
    let lines = |doubt: &Doubt| {
        let place = view.paint(CYAN, &view.place(&test.spec.location, doubt.line));
        [
            format!("{place} {}: {}", view.paint(YELLOW, doubt.code.name()), view.plain(&doubt.message)),
            format!("{} {}", view.paint(CYAN, "hint:"), view.plain(&doubt.hint)),
        ]
    };
    outcome.doubts.iter().flat_map(lines).collect()
}

/// Each doubted criterion, after a blank line.
pub fn render<'a>(results: impl Iterator<Item = (&'a Test, &'a Outcome)>, view: &View) -> String {
    let block = |(test, outcome): (&Test, &Outcome)| {
        let (title, name) = (view.paint(YELLOW.bold(), "DOUBT"), view.paint(BOLD, &test.name));
        format!("\n{title} {name}\n{}", indented(&details(test, outcome, view), "  "))
    };
    results.filter(|(_, outcome)| outcome.is_doubted()).map(block).collect()
}
