//! Gaps, for people.

use super::style::{BOLD, CYAN, DIM, GREEN, RED, View, YELLOW};
use super::verified;
use crate::model::text::count;
use crate::model::{Gap, Report};
use std::fmt::Write;

pub fn gap(gap: &Gap, view: &View) -> String {
    let place = view.paint(CYAN, &view.place(&gap.location, gap.line));
    let mut text = format!("{} {place}  {}\n", view.paint(RED.bold(), "gap"), view.plain(&gap.message));
    if let Some(block) = gap.block.as_ref().filter(|_| !view.is_quiet) {
        let _ = writeln!(text, "  {}", view.paint(DIM, &format!("add to {}:", gap.spec)));
        // Three spaces at most, so that it is still a fence when it is pasted as it stands.
        block.lines().for_each(|line| _ = writeln!(text, "  {}", view.plain(line)));
    }
    text
}

pub fn render(report: &Report, view: &View) -> String {
    let gaps = report.gaps.as_deref().unwrap_or_default();
    let mut text =
        gaps.iter().map(|each| gap(each, view)).collect::<Vec<_>>().join(if view.is_quiet { "" } else { "\n" });
    text += &super::human::notices(report, view);
    let statements = report.statements.len();
    let statements = if statements > 0 { format!(", {}", count(statements, "statement")) } else { String::new() };
    let scope = format!(
        "in {}, {}{statements} and {}",
        count(report.specs.len(), "spec"),
        count(report.ids.len(), "id"),
        count(report.tests.len(), "criterion")
    );
    let but = verified::reservation(report).map(|why| format!(", but {why}.")).unwrap_or_default();
    let _ = match gaps.first() {
        None if report.exit_code() != 0 => writeln!(
            text,
            "\n{}",
            view.paint(RED.bold(), "Mend the errors first: an invalid spec's gaps are not known.")
        ),
        None if report.ids.is_empty() && report.statements.is_empty() => writeln!(
            text,
            "\nNo gaps {scope}{but} To have requirements checked, start each with an id, as in `- REQ-1: what it says`."
        ),
        None if !but.is_empty() => writeln!(text, "\n{}", view.paint(YELLOW, &format!("No gaps {scope}{but}"))),
        None => writeln!(text, "\n{} {}", view.paint(GREEN.bold(), "No gaps"), view.paint(DIM, &scope)),
        Some(first) => {
            let waiver = format!("waivers: [{{ of: {}, reason: WHY, by: NAME }}]", first.of);
            let _ =
                writeln!(text, "\n{} {}", view.paint(RED.bold(), &count(gaps.len(), "gap")), view.paint(DIM, &scope));
            writeln!(
                text,
                "Add or sharpen a criterion for each, or have a person waive it by name: {}",
                view.paint(BOLD, &waiver)
            )
        }
    };
    text.trim_start().to_owned()
}
