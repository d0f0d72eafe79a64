//! The gate's verdict, `status` and `log`, for people.

use super::style::{BOLD, CYAN, DIM, GREEN, RED, STALE_SIGN, View, YELLOW, colour_of};
use super::{human, listing, verified};
use crate::model::text::count;
use crate::model::{Class, Completion, Fix, Gate, Outcome, Report, Verdict};
use std::fmt::Write;

pub fn render(report: &Report, view: &View) -> String {
    human::results(report, view) + &ending(report, view)
}

/// All that follows the results of the gate's run.
pub fn ending(report: &Report, view: &View) -> String {
    let Some(gate) = &report.gate else { return String::new() };
    let mut text = human::failures(report.results(), view) + &human::notices(report, view);
    let changes: String = report
        .changes
        .iter()
        .flatten()
        .filter(|change| change.class >= Class::Changed)
        .map(|change| super::changes::change(change, view))
        .collect();
    text.extend((!changes.is_empty()).then(|| format!("\n{changes}")));
    for (title, needs_person) in [("To fix:", false), ("Needs a person or another machine:", true)] {
        let fixes: Vec<&Fix> = gate.fixes.iter().filter(|fix| fix.needs_person == needs_person).collect();
        text.extend((!fixes.is_empty()).then(|| format!("\n{}\n", view.paint(BOLD, title))));
        for (number, fix) in (1..).zip(fixes) {
            let place =
                fix.place.as_ref().map_or(String::new(), |(file, line)| format!("  {}", view.place(file, *line)));
            let _ = writeln!(text, "{number:>3}. {}{}", view.plain(&fix.message), view.paint(CYAN, &place));
        }
    }
    let is_routine = |note: &&String| view.is_quiet && note.to_lowercase().contains("baseline");
    let notes: String =
        gate.notes.iter().filter(|note| !is_routine(note)).map(|note| view.paint(DIM, note) + "\n").collect();
    text.extend((!notes.is_empty()).then(|| format!("\n{notes}")));
    let (lead, counts) = (verified::line(report, view), human::counts(&report.outcomes, view));
    let _ = writeln!(text, "\n{lead}{}{}{counts}", headline(gate, view), if counts.is_empty() { "" } else { "  " });
    let specs: Vec<String> = report.specs.iter().map(|spec| view.plain(&view.path(&spec.location))).collect();
    let _ = match &gate.completion {
        Some(Completion::Earned) => writeln!(text, "{} {}", view.paint(GREEN.bold(), "Done:"), specs.join(", ")),
        Some(Completion::Forced { by, reason }) => {
            let (title, by) = (view.paint(YELLOW.bold(), "Done, forced:"), view.plain(by));
            writeln!(text, "{title} {}, by {by}: {}", specs.join(", "), view.plain(reason))
        }
        None => Ok(()),
    };
    if view.is_quiet || report.tests.is_empty() { text.trim_start().to_owned() } else { text }
}

fn headline(gate: &Gate, view: &View) -> String {
    let colour = match gate.verdict {
        Verdict::Accept => GREEN,
        Verdict::Revise => RED,
        Verdict::Block => YELLOW,
    };
    let mut text = view.paint(colour.bold(), &gate.verdict.name().to_uppercase());
    if let Some(total) = gate.score.total {
        let layers: Vec<String> =
            gate.score.layers.iter().map(|(layer, score)| format!("{layer} {score:.3}")).collect();
        let layers = if layers.len() > 1 { format!(" ({})", layers.join(", ")) } else { String::new() };
        let _ = write!(text, "  score {total:.3}{}", view.paint(DIM, &layers));
    }
    text
}

/// `2026-01-31 14:05` for a time in the ledger.
pub fn minute(time: &str) -> String {
    time.get(..16).unwrap_or(time).replace('T', " ")
}

pub fn status(report: &Report, view: &View) -> String {
    let describe = |index: usize, test: &crate::model::Test| {
        let outcome: &Outcome = &report.outcomes[index];
        let (name, status) = (view.plain(&format!("{}::{}", view.path(&test.spec.location), test.id)), outcome.status);
        let words = if outcome.not_run {
            view.paint(DIM, &outcome.message)
        } else if outcome.is_stale_pass() {
            view.paint(YELLOW, "outdated")
        } else if outcome.is_doubted() {
            format!("{}, {}", view.paint(colour_of(status), status.name()), view.paint(YELLOW, "doubted"))
        } else {
            view.paint(colour_of(status), status.name())
        };
        let origin = outcome.provenance.as_ref().map(|origin| {
            let stale =
                origin.stale.map(|change| view.paint(YELLOW, &format!("  stale: {change}"))).unwrap_or_default();
            view.paint(DIM, &format!("  {}, {} UTC", origin.by, minute(&origin.time))) + &stale
        });
        let mark = if outcome.is_stale_pass() { view.paint(YELLOW, STALE_SIGN) } else { view.mark(status) };
        format!("{mark} {name}  {words}{}", origin.unwrap_or_default())
    };
    let mut summary = human::counts(&report.outcomes, view);
    if report.outcomes.iter().any(|outcome| outcome.not_run || outcome.is_stale_pass()) {
        summary += &view.paint(DIM, "; `specrun --record` keeps results");
    }
    let lead = verified::line(report, view);
    let gap = if lead.is_empty() { "" } else { "\n" };
    format!("{lead}{gap}{}{}\n{summary}\n", listing::tree(report, view, &describe), human::notices(report, view))
}

pub fn log(report: &Report, view: &View) -> String {
    let (lines, mut text) = (report.log.as_deref().unwrap_or_default(), String::new());
    for line in lines {
        let how = match (line.is_human, line.is_signed) {
            (true, true) => " (human, signed)",
            (true, false) => " (human)",
            _ => "",
        };
        let commit =
            line.commit.as_ref().map(|commit| format!("  {}", commit.get(..8).unwrap_or(commit))).unwrap_or_default();
        let (time, kind) = (view.paint(DIM, &minute(&line.time)), view.paint(BOLD, line.kind));
        let _ = writeln!(text, "{time}  {kind}  {}{how}{}", view.plain(&line.by), view.paint(DIM, &commit));
        let _ = writeln!(text, "    {}", view.plain(&line.summary));
    }
    text + &human::notices(report, view) + &view.paint(DIM, &count(lines.len(), "record")) + "\n"
}
