//! A goal in words: for a person, and for the agent that is held to it.

use super::style::{BOLD, DIM, View};
use super::{doubts, failure, gate, human, verified};
use crate::model::text::{clip, count, quote};
use crate::model::{Code, Diagnostic, GoalView, Report};
use std::fmt::Write;

/// Hosts cut a longer answer, or move it to a file.
const LONGEST_REASON: usize = 9_500;
const RULE: &str = "Do the work; do not loosen or remove a criterion. `specrun gate` shows what is left.";

pub fn show(report: &Report, view: &View) -> String {
    let Some(Some(goal)) = &report.goal else { return human::notices(report, view) + "No goal is open.\n" };
    let mut text = format!("{} {}\n", view.paint(BOLD, "Goal:"), view.plain(&goal.objective));
    let _ = writeln!(text, "{}", view.paint(DIM, &format!("pinned by {}, {} UTC", goal.by, gate::minute(&goal.time))));
    goal.specs.iter().for_each(|spec| _ = writeln!(text, "  {}", view.plain(spec)));
    goal.checks.iter().for_each(|command| _ = writeln!(text, "  $ {}", view.plain(command)));
    let title = match &goal.last {
        Some((time, verdict)) => format!(
            "Left after {} (the last said {}, {} UTC):",
            count(goal.attempts, "attempt"),
            verdict.name(),
            gate::minute(time)
        ),
        None => "Left:".to_owned(),
    };
    let _ = writeln!(text, "\n{}", view.paint(BOLD, &title));
    (1..).zip(&goal.left).for_each(|(number, fix)| _ = writeln!(text, "{number:>3}. {}", view.plain(&fix.message)));
    text + &human::notices(report, view)
}

/// The parts that fit, in order, between the objective and the closing words.
fn fitted(opening: &str, objective: &str, parts: Vec<String>, closing: &str) -> String {
    let mut text = format!("{opening} {}\n\n", clip(objective, 1000));
    let fitting = parts.iter().map(|part| clip(part, 1500)).take_while(|part| {
        let fits = text.len() + part.len() + closing.len() + 60 < LONGEST_REASON;
        text.extend([part, "\n"].into_iter().filter(|_| fits));
        fits
    });
    let omitted = parts.len() - fitting.count();
    text + &if omitted > 0 { format!("… and {omitted} more.\n") } else { String::new() } + "\n" + closing
}

/// What is verified, before the rest.
fn led(report: &Report, parts: impl IntoIterator<Item = String>) -> Vec<String> {
    verified::words(report).map(|words| words + ".").into_iter().chain(parts).collect()
}

pub fn revise(objective: &str, report: &Report, view: &View) -> String {
    let fixes = report.gate.iter().flat_map(|gate| &gate.fixes);
    let line = |(number, fix): (usize, &crate::model::Fix)| {
        format!("{number}. {}{}", if fix.needs_person { "(for a person) " } else { "" }, view.plain(&fix.message))
    };
    let mut parts: Vec<String> = ["What is left:".to_owned()].into_iter().chain((1..).zip(fixes).map(line)).collect();
    let changes = report.changes.iter().flatten().filter(|change| change.needs_person() && !change.before.is_empty());
    parts.extend(changes.map(|change| format!("\n{} was pinned as:\n{}", change.name, change.before)));
    let failures = report.results().filter(|(_, outcome)| outcome.status.is_red());
    parts.extend(failures.map(|(test, outcome)| {
        format!("\n{}\n{}", test.name, failure::indented(&failure::details(test, outcome, view), "  ").trim_end())
    }));
    parts.extend(doubts::beside_fixes(report, view));
    fitted("The pinned goal is not met yet:", objective, led(report, parts), RULE)
}

pub fn trouble(objective: &str, problems: &[Diagnostic], view: &View) -> String {
    fitted(
        "The gate has no verdict yet for the pinned goal:",
        objective,
        problems.iter().map(|problem| super::diagnostics::render(problem, view)).collect(),
        RULE,
    )
}

pub fn reminder(goal: &GoalView) -> String {
    let parts = ["When it was last checked, this was left:".to_owned()]
        .into_iter()
        .chain(goal.left.iter().map(|fix| format!("- {}", fix.message)));
    fitted(
        "Ten tool calls have brought no criterion to pass. The pinned goal is:",
        &goal.objective,
        parts.collect(),
        RULE,
    )
}

/// What a person should know of a verdict, beside what is left to do.
pub fn remarks(report: &Report, view: &View) -> Vec<String> {
    // With a goal there always is a baseline.
    let notes = doubts::other_notes(report).filter(|note| !note.starts_with("Baseline:"));
    let waivers =
        report.waivers.iter().map(|waiver| format!("{} is waived by {}: {}", waiver.of, waiver.by, waiver.reason));
    let unchecked = report.diagnostics.iter().filter(|each| each.code == Code::StatementsNotDue);
    let lines = notes.chain(unchecked.map(|note| &note.message)).cloned().chain(waivers);
    lines.map(|line| view.plain(&line)).chain(doubts::beside_fixes(report, view)).collect()
}

pub fn met(objective: &str, remarks: Vec<String>, report: &Report, view: &View) -> String {
    let specs: Vec<String> = report
        .specs
        .iter()
        .filter(|spec| spec.is_on_disk())
        .map(|spec| quote(&view.path(&spec.location)).to_string())
        .collect();
    let command = format!("`specrun done {}` marks it as done.", clip(&specs.join(" "), 1000));
    let closing = if specs.is_empty() { "The goal is closed." } else { &command };
    fitted("specrun: the goal is met:", &view.plain(objective), led(report, remarks), closing).replace("\n\n\n", "\n")
}

pub fn blocked(objective: &str, report: &Report, view: &View) -> String {
    let fixes = report.gate.iter().flat_map(|gate| &gate.fixes).map(|fix| view.plain(&fix.message));
    released(objective, led(report, fixes.chain(remarks(report, view))), view)
}

pub fn stuck(objective: &str, problems: &[Diagnostic], view: &View) -> String {
    released(objective, problems.iter().map(|problem| super::diagnostics::render(problem, view)).collect(), view)
}

fn released(objective: &str, left: Vec<String>, view: &View) -> String {
    let closing = "The goal stays open. `specrun gate` shows what is left.";
    fitted("specrun: the goal is not met, and needs a person:", &view.plain(objective), left, closing)
}

pub fn unchecked(objective: &str, view: &View) -> String {
    format!("specrun: SPECRUN_HOOK is off, so the open goal was not checked: {}", view.plain(&clip(objective, 1000)))
}
