//! The report for people: results under their requirement, then each failure, then the counts.

use super::style::{BOLD, DIM, View, YELLOW, colour_of};
use super::{diagnostics, doubts, failure, statements, verified};
use crate::model::text::{clip, count, duration};
use crate::model::{IdRef, Outcome, Partition, Report, Status, Test};
use crate::parse::without_box;
use anstyle::Style;
use std::collections::HashSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

const SLOW: Duration = Duration::from_secs(1);
const WIDEST_TEXT: usize = 76;
const MOST_UNCOVERED: usize = 20;

/// Writes the line of each result, with the titles above it, as results come in document order.
#[derive(Default)]
pub struct Results {
    file: Option<PathBuf>,
    group: Option<Group>,
}

#[derive(PartialEq)]
enum Group {
    Id(IdRef),
    Heading(String),
}

impl Results {
    pub fn next(&mut self, tests: &[Test], index: usize, outcome: &Outcome, view: &View) -> String {
        let (test, mut text) = (&tests[index], String::new());
        if view.is_quiet || outcome.not_run {
            return text;
        }
        if self.file.as_ref() != Some(&test.spec.location) {
            let gap = if self.file.is_some() { "\n" } else { "" };
            let _ = writeln!(text, "{gap}{}", view.paint(BOLD.underline(), &view.path(&test.spec.location)));
            (self.file, self.group) = (Some(test.spec.location.clone()), None);
        }
        let criterion = &test.criterion;
        let requirement = criterion.covers.first();
        let words = requirement.and_then(|id| test.spec.definition(id)).map_or(&criterion.heading, |found| &found.text);
        let group = requirement.cloned().map_or_else(|| Group::Heading(criterion.heading.clone()), Group::Id);
        // A requirement with one criterion needs one line.
        let has_sibling = tests.get(index + 1).is_some_and(|next| {
            next.spec.location == test.spec.location && next.criterion.covers.first() == requirement
        });
        let is_alone =
            requirement.is_some_and(|id| id.id == test.id) && !has_sibling && self.group.as_ref() != Some(&group);
        let has_title = !is_alone && (requirement.is_some() || !words.is_empty());
        if has_title && self.group.as_ref() != Some(&group) {
            let id = requirement.map(|id| view.paint(BOLD, &id.id) + " ").unwrap_or_default();
            let _ = writeln!(text, "  {id}{}", view.plain(&clip(words, WIDEST_TEXT)));
        }
        self.group = Some(group);

        let name = view.paint(if is_alone { BOLD } else { Style::new() }, &test.id);
        let _ = write!(text, "{}{} {name}", if has_title { "    " } else { "  " }, view.mark(outcome.status));
        if is_alone {
            let _ = write!(text, " {}", view.plain(&clip(words, WIDEST_TEXT)));
        } else if !criterion.text.is_empty()
            && criterion.text != criterion.heading
            && (words.is_empty() || !criterion.text.ends_with(words.as_str()))
        {
            let _ = write!(text, "  {}", view.paint(DIM, &clip(without_box(&criterion.text), WIDEST_TEXT)));
        }
        if let Some(note) = note(outcome) {
            let colour = if outcome.is_flaky() { YELLOW } else { colour_of(outcome.status) };
            let _ = write!(text, "  {}", view.paint(colour, &note));
        }
        if outcome.is_doubted() {
            let _ = write!(text, "  {}", view.paint(YELLOW, "doubted"));
        }
        if outcome.duration >= SLOW || (view.is_verbose && !outcome.duration.is_zero()) {
            let _ = write!(text, "  {}", view.paint(DIM, &duration(outcome.duration)));
        }
        text + "\n"
    }
}

fn note(outcome: &Outcome) -> Option<String> {
    match (outcome.status, outcome.message.as_str()) {
        (Status::Passed, "") => None,
        (Status::Passed, message) => Some(clip(message, WIDEST_TEXT)),
        (status, message) if status.is_red() || message.is_empty() => Some(status.name().to_owned()),
        (status, message) => Some(format!("{}: {}", status.name(), clip(message, WIDEST_TEXT))),
    }
}

/// Each failure in full. A fault that several criteria share is shown once.
pub fn failures<'a>(results: impl Iterator<Item = (&'a Test, &'a Outcome)>, view: &View) -> String {
    let failures: Vec<(&Test, &Outcome)> =
        results.filter(|(test, outcome)| outcome.status.is_red() && test.id != "invalid").collect();
    let cause = |(test, outcome): &(&'a Test, &'a Outcome)| {
        let fault = outcome.faults.first().filter(|fault| fault.shared)?;
        Some((fault.line.map(|line| (&test.spec.location, line)), &fault.message))
    };
    let (mut text, mut shown) = (String::new(), HashSet::new());
    for failure @ (test, outcome) in &failures {
        let own_cause = cause(failure);
        if own_cause.is_some() && !shown.insert(own_cause) {
            continue;
        }
        let title = view.paint(colour_of(outcome.status), &outcome.status.name().to_uppercase());
        let _ = write!(text, "\n{title} {}", view.paint(BOLD, &test.name));
        let others = own_cause.map_or(0, |_| failures.iter().filter(|other| cause(other) == own_cause).count() - 1);
        if others > 0 {
            let _ = write!(text, ", and {others} more with the same cause");
        }
        let _ = write!(text, "\n{}", failure::indented(&failure::details(test, outcome, view), "  "));
    }
    text
}

pub fn counts(outcomes: &[Outcome], view: &View) -> String {
    let current = || outcomes.iter().filter(|outcome| !outcome.not_run && !outcome.is_stale_pass());
    let number = |status: Status| current().filter(|outcome| outcome.status == status).count();
    let word = |(status, number): (Status, usize)| {
        let words =
            if status == Status::Error { count(number, "error") } else { format!("{number} {}", status.name()) };
        let stale = current().filter(|each| each.status == status && status.is_red() && each.is_stale()).count();
        let stale = if stale > 0 { view.paint(YELLOW, &format!(" ({stale} stale)")) } else { String::new() };
        view.paint(colour_of(status).bold(), &words) + &stale
    };
    let mut parts: Vec<String> = Status::ALL
        .map(|status| (status, number(status)))
        .into_iter()
        .filter(|(_, number)| *number > 0)
        .map(word)
        .collect();
    let stale = outcomes.iter().filter(|outcome| outcome.is_stale_pass()).count();
    parts.extend((stale > 0).then(|| view.paint(YELLOW, &format!("{stale} stale"))));
    let not_run = outcomes.iter().filter(|outcome| outcome.not_run).count();
    parts.extend((not_run > 0).then(|| view.paint(YELLOW, &format!("{not_run} not run"))));
    for (word, number) in [
        ("doubted", current().filter(|each| each.is_doubted()).count()),
        ("flaky", outcomes.iter().filter(|each| each.is_flaky()).count()),
        ("cached", outcomes.iter().filter(|each| each.is_cached).count()),
        ("updated", outcomes.iter().filter(|each| each.is_updated).count()),
    ] {
        if let Some(passed) = parts.first_mut().filter(|_| number > 0) {
            *passed += &view.paint(YELLOW, &format!(" ({number} {word})"));
        }
    }
    parts.join(", ")
}

/// The doubts, the diagnostics and the waivers, each after a blank line.
pub fn notices(report: &Report, view: &View) -> String {
    let mut text = doubts::render(report.results(), view) + &super::artifacts::notes(report, view);
    if !report.diagnostics.is_empty() {
        let _ = write!(text, "\n{}", diagnostics::render_all(&report.diagnostics, view));
    }
    if !report.waivers.is_empty() {
        let _ = writeln!(text, "\n{}", view.paint(YELLOW, "Waived:"));
    }
    for waiver in &report.waivers {
        let until = waiver.until.as_ref().map(|day| format!(", until {day}")).unwrap_or_default();
        let who = view.paint(DIM, &format!("by {}{until}", waiver.by));
        let _ = writeln!(text, "  {} {}  {who}", view.paint(BOLD, &waiver.of), view.plain(&waiver.reason));
    }
    text
}

/// A whole run, where its results were not shown as they came.
pub fn render(report: &Report, view: &View) -> String {
    results(report, view) + &ending(report, view)
}

pub fn results(report: &Report, view: &View) -> String {
    let mut results = Results::default();
    let outcomes = report.outcomes.iter().enumerate();
    outcomes.map(|(index, outcome)| results.next(&report.tests, index, outcome, view)).collect()
}

/// All that follows the results of a run.
pub fn ending(report: &Report, view: &View) -> String {
    let mut text = failures(report.results(), view) + &notices(report, view) + &uncovered(report, view);
    if !report.notes.is_empty() {
        text.push('\n');
        report.notes.iter().for_each(|note| _ = writeln!(text, "{} {}", view.paint(YELLOW, "note:"), view.plain(note)));
    }
    let is_idle = !report.outcomes.iter().any(|outcome| outcome.status == Status::Passed || outcome.status.is_red());
    if let Some(Partition { index, count: parts, places, total, .. }) = &report.partition {
        let _ = writeln!(text, "\nPartition {index} of {parts}: {} of {}.", places.len(), count(*total, "criterion"));
    }
    let stopped = if report.signal.is_some() {
        ", then interrupted"
    } else if is_idle {
        "; nothing was checked"
    } else {
        ""
    };
    let time = view.paint(DIM, &format!("in {}{stopped}", duration(report.duration)));
    let _ = writeln!(text, "\n{}{} {time}", verified::line(report, view), counts(&report.outcomes, view));
    if view.is_quiet { text.trim_start().to_owned() } else { text }
}

fn uncovered(report: &Report, view: &View) -> String {
    let open = statements::uncovered(report);
    if open.is_empty() {
        return String::new();
    }
    let mut text = format!("\n{}\n", view.paint(YELLOW, "No criterion yet:"));
    for (name, words, file, line) in open.iter().take(if view.is_verbose { usize::MAX } else { MOST_UNCOVERED }) {
        let place = view.paint(DIM, &view.place(file, *line));
        let _ = writeln!(text, "  {} {}  {place}", view.paint(BOLD, name), view.plain(&clip(words, WIDEST_TEXT)));
    }
    if open.len() > MOST_UNCOVERED && !view.is_verbose {
        let rest: Vec<&str> = open[MOST_UNCOVERED..].iter().map(|(name, ..)| *name).collect();
        let _ = writeln!(text, "  and {} more: {}", rest.len(), view.plain(&rest.join(", ")));
    }
    text
}
