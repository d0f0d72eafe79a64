//! The reasons to distrust a pass, each with its place and the way to write the check soundly.

use super::failure::indented;
use super::style::{BOLD, CYAN, View, YELLOW};
use crate::model::{Doubt, Fix, Outcome, Report, Test};

/// The lines under a doubted criterion's title, without indentation.
pub fn details(test: &Test, outcome: &Outcome, view: &View) -> Vec<String> {
    outcome.doubts.iter().flat_map(|doubt| lines(test, doubt, view)).collect()
}

fn lines(test: &Test, doubt: &Doubt, view: &View) -> [String; 2] {
    let place = view.paint(CYAN, &view.place(&test.spec.location, doubt.line));
    [
        format!("{place} {}: {}", view.paint(YELLOW, doubt.code.name()), view.plain(&doubt.message)),
        format!("{} {}", view.paint(CYAN, "hint:"), view.plain(&doubt.hint)),
    ]
}

fn block(test: &Test, lines: &[String], view: &View) -> String {
    format!("\n{} {}\n{}", view.paint(YELLOW.bold(), "DOUBT"), view.paint(BOLD, &test.name), indented(lines, "  "))
}

/// A block for each doubted criterion, without the doubts that the gate's fixes spell out.
pub fn beside_fixes(report: &Report, view: &View) -> Vec<String> {
    let fixes = || report.gate.iter().flat_map(|gate| &gate.fixes);
    let one = |(test, outcome): (&Test, &Outcome)| {
        let tells = |fix: &Fix, doubt: &Doubt| fix.of == test.name && fix.message.contains(&doubt.message);
        let untold = outcome.doubts.iter().filter(|doubt| !fixes().any(|fix| tells(fix, doubt)));
        let lines: Vec<String> = untold.flat_map(|doubt| lines(test, doubt, view)).collect();
        (!lines.is_empty()).then(|| block(test, &lines, view).trim_end().to_owned())
    };
    report.results().filter_map(one).collect()
}

/// The gate's notes, without those that only name a doubt, for a text that gives each doubt in full.
pub fn other_notes(report: &Report) -> impl Iterator<Item = &String> {
    let (_, of_doubts) = crate::policy::weigh_doubts(&report.tests, &report.outcomes, |_| false);
    report.gate.iter().flat_map(|gate| &gate.notes).filter(move |note| !of_doubts.contains(note))
}

/// Each doubted criterion, after a blank line.
pub fn render<'a>(results: impl Iterator<Item = (&'a Test, &'a Outcome)>, view: &View) -> String {
    let block = |(test, outcome): (&Test, &Outcome)| block(test, &details(test, outcome, view), view);
    results.filter(|(_, outcome)| outcome.is_doubted()).map(block).collect()
}
