//! `diff` and `prove`, for people.

use super::style::{BOLD, CYAN, DIM, GREEN, RED, View, YELLOW};
use super::{human, hunks};
use crate::model::text::{count, duration};
use crate::model::{Change, Check, Class, Provability, Report};
use anstyle::Style;
use similar::{ChangeTag, TextDiff};
use std::fmt::Write;
use std::time::Duration;

const MOST_LINES: usize = 30;

/// The lines that differ, with `[-old-]` and `{+new+}` around the words that do.
pub fn word_diff(change: &Change, view: &View) -> Vec<String> {
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_words(&change.before, &change.after);
    let mut runs: Vec<(ChangeTag, String)> = Vec::new();
    for word in diff.iter_all_changes() {
        match runs.last_mut().filter(|(tag, _)| *tag == word.tag()) {
            Some((_, text)) => text.push_str(word.value()),
            None => runs.push((word.tag(), word.value().to_owned())),
        }
    }
    let mut lines = vec![(String::new(), false)];
    for (tag, text) in runs {
        for (index, piece) in text.split('\n').enumerate() {
            lines.extend((index > 0).then(|| (String::new(), false)));
            let Some((line, differs)) = lines.last_mut().filter(|_| !piece.is_empty()) else { continue };
            *differs |= tag != ChangeTag::Equal;
            *line += &match tag {
                ChangeTag::Equal => view.plain(piece),
                ChangeTag::Delete => view.paint(RED, &format!("[-{piece}-]")),
                ChangeTag::Insert => view.paint(GREEN, &format!("{{+{piece}+}}")),
            };
        }
    }
    let is_short = lines.len() <= 6;
    lines
        .into_iter()
        .filter(|(line, differs)| *differs || (is_short && !line.is_empty()))
        .map(|(line, _)| line)
        .take(if view.is_verbose { usize::MAX } else { MOST_LINES })
        .collect()
}

fn style_of(class: Class) -> Style {
    match class {
        Class::Added | Class::Tightened => GREEN,
        Class::Changed => YELLOW.bold(),
        Class::Loosened => RED.bold(),
    }
}

pub fn change(change: &Change, view: &View) -> String {
    let approval =
        change.approved_by.as_ref().map(|name| view.paint(GREEN, &format!("  approved by {name}"))).unwrap_or_default();
    let place = change.line.map(|line| view.paint(CYAN, &format!("  {}:{line}", change.spec))).unwrap_or_default();
    let class = view.paint(style_of(change.class), &format!("{:<9}", change.class.name()));
    let mut text =
        format!("{class} {}  {}{place}{approval}\n", view.paint(BOLD, &change.name), view.plain(&change.message));
    if change.class != Class::Added || view.is_verbose {
        word_diff(change, view).iter().for_each(|line| _ = writeln!(text, "            {line}"));
    }
    text
}

/// `2 added, 1 loosened`, without the kinds of which there are none.
fn tally(kinds: &[(usize, &str, Style)], view: &View) -> String {
    let present = kinds.iter().filter(|(number, ..)| *number > 0);
    present.map(|(number, name, style)| view.paint(*style, &format!("{number} {name}"))).collect::<Vec<_>>().join(", ")
}

pub fn diff(report: &Report, view: &View) -> String {
    let changes = report.changes.as_deref().unwrap_or_default();
    let mut text: String =
        changes.iter().filter(|each| !view.is_quiet || each.needs_person()).map(|each| change(each, view)).collect();
    text += &human::notices(report, view);
    text += "\n";
    report.notes.iter().for_each(|note| _ = writeln!(text, "{}", view.paint(DIM, note)));
    let number = |class: Class| changes.iter().filter(|each| each.class == class).count();
    let counts = tally(&Class::ALL.map(|class| (number(class), class.name(), style_of(class))), view);
    text += if counts.is_empty() { "No change" } else { &counts };
    let waiting = changes.iter().filter(|each| each.needs_person()).count();
    if waiting > 0 {
        text +=
            &format!("; {} for a person to approve with `specrun approve`, or to restore", count(waiting, "change"));
    }
    (text + "\n").trim_start().to_owned()
}

pub fn proofs(report: &Report, view: &View) -> String {
    let style_of = |result: Provability| match result {
        Provability::Proven => GREEN,
        Provability::Untried => DIM,
        Provability::Vacuous | Provability::Broken => RED.bold(),
    };
    let mut text = String::new();
    for (test, proof) in
        report.tests.iter().zip(&report.proofs).filter(|(_, proof)| !view.is_quiet || proof.result.is_red())
    {
        let result = view.paint(style_of(proof.result), &format!("{:<7}", proof.result.name()));
        let place = view.paint(CYAN, &view.place(&test.spec.location, test.criterion.line()));
        let why = match proof.result {
            Provability::Proven if !view.is_verbose => String::new(),
            Provability::Proven | Provability::Untried => format!("  {}", view.paint(DIM, &proof.why)),
            _ => format!("  {place}\n        {}", view.plain(&proof.why)),
        };
        let _ = writeln!(text, "{result} {}{why}", view.plain(&test.name));
    }
    let number = |result: Provability| report.proofs.iter().filter(|proof| proof.result == result).count();
    let counts = tally(&Provability::ALL.map(|result| (number(result), result.name(), style_of(result).bold())), view);
    let time = view.paint(DIM, &format!("in {}", duration(report.duration)));
    text += &hunks::lines(report, view);
    let _ = writeln!(text, "{}\n{counts} {time}", human::notices(report, view));
    let vacuous = report.tests.iter().zip(&report.proofs).filter(|(_, proof)| proof.result == Provability::Vacuous);
    let (of_tests, others): (Vec<_>, Vec<_>) =
        vacuous.partition(|(test, _)| matches!(test.criterion.check, Check::Tests(_)));
    if !others.is_empty() {
        text += "Sharpen each vacuous criterion: have it check what the program prints or writes.\n";
    }
    if !of_tests.is_empty() {
        text += "Tests that pass before the work do not show that it was done: select one that fails without it.\n";
    }
    text.extend(hunks::summary(report).map(|words| words + "\n"));
    report.notes.iter().for_each(|note| _ = writeln!(text, "{}", view.paint(YELLOW, note)));
    text.trim_start().to_owned()
}
