//! What `link` did, for people.

use super::diagnostics::render_all;
use super::style::View;
use crate::model::Report;

pub fn render(report: &Report, view: &View) -> String {
    let problems = render_all(&report.diagnostics, view);
    let notes = report.notes.iter().filter(|note| !view.is_quiet || !note.starts_with(' '));
    let gap = if problems.is_empty() || problems.ends_with("\n\n") { "" } else { "\n" };
    notes.fold(problems + gap, |text, note| text + &view.plain(note) + "\n")
}
