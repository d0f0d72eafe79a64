//! The hunks that `prove --changes` undid, and the tests that missed each.

use super::style::{CYAN, DIM, GREEN, View, YELLOW};
use crate::model::text::count;
use crate::model::{Hunk, Report};
use serde_json::{Value, json};
use std::fmt::Write;

const MOST_NAMES: usize = 3;

pub fn json(Hunk { file, line, summary, missed_by, .. }: &Hunk) -> Value {
    json!({"file": file, "line": line, "summary": summary, "missed_by": missed_by})
}

/// The first few of the tests that fail without it.
pub fn names(hunk: &Hunk, view: &View) -> String {
    let most = if view.is_verbose { usize::MAX } else { MOST_NAMES };
    let (shown, rest) = hunk.missed_by.split_at(hunk.missed_by.len().min(most));
    shown.join(", ") + &if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) }
}

pub fn lines(report: &Report, view: &View) -> String {
    let mut text = String::new();
    for hunk in report.hunks.iter().flatten().filter(|hunk| !view.is_quiet || hunk.missed_by.is_empty()) {
        let (label, tests) = match hunk.missed_by.is_empty() {
            true => (view.paint(YELLOW.bold(), "untested"), view.plain("no test fails without it")),
            false => (view.paint(GREEN, "tested  "), view.paint(DIM, &format!("missed by {}", names(hunk, view)))),
        };
        let place = view.paint(CYAN, &view.place(&hunk.location, hunk.line));
        let _ = write!(text, "\n{label} {place}  {}\n         {tests}", view.plain(&hunk.summary));
    }
    if text.is_empty() { text } else { text + "\n" }
}

/// One sentence with no word of a user's in it.
pub fn summary(report: &Report) -> Option<String> {
    let hunks = report.hunks.as_ref().filter(|_| report.signal.is_none())?;
    let all = count(hunks.len(), "changed hunk");
    Some(match hunks.iter().filter(|hunk| hunk.missed_by.is_empty()).count() {
        _ if hunks.is_empty() => "The product has no change to undo.".to_owned(),
        0 => format!("{all}, and none that can be undone without a test failing."),
        untested => format!("{untested} of {all} can be undone without a test failing."),
    })
}
