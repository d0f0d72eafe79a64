//! The artifacts of a result, in words.

use super::style::{DIM, View, YELLOW};
use crate::model::{Outcome, Report, Test};
use serde_json::{Value, json};

const MOST_NAMED: usize = 10;

pub fn json(test: &Test, outcome: &Outcome) -> Vec<Value> {
    outcome.artifacts.iter().map(|each| json!({"name": each.name, "path": each.path_from(&test.root)})).collect()
}

/// For the details of a failure.
pub fn lines(outcome: &Outcome, view: &View) -> Vec<String> {
    let paths = outcome.artifacts.iter().map(|each| view.plain(&view.path(&each.location)));
    let notes = outcome.artifact_notes.iter().map(|note| view.paint(YELLOW, note));
    let labelled = |words: String| format!("{} {words}", view.paint(DIM, "artifact:"));
    [first(paths, view), first(notes, view)].concat().into_iter().map(labelled).collect()
}

/// What was not kept of the criteria that have no details to say it in.
pub fn notes(report: &Report, view: &View) -> String {
    let notes = report.results().filter(|(_, outcome)| !outcome.status.is_red()).flat_map(|(test, outcome)| {
        outcome.artifact_notes.iter().map(|note| view.plain(&format!("{}: {note}", test.name)))
    });
    let lines: String = first(notes, view).iter().map(|line| format!("  {line}\n")).collect();
    if lines.is_empty() { lines } else { format!("\n{}\n{lines}", view.paint(YELLOW, "Artifacts:")) }
}

fn first(lines: impl Iterator<Item = String>, view: &View) -> Vec<String> {
    let mut lines: Vec<String> = lines.collect();
    if !view.is_verbose && lines.len() > MOST_NAMED + 1 {
        let more = lines.drain(MOST_NAMED..).count();
        lines.push(view.paint(DIM, &format!("⋮ {more} more")));
    }
    lines
}
