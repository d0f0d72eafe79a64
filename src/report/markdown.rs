//! Markdown for a pull request or a job summary: what is wrong first, and the rest folded away.

use super::style::{STALE_SIGN, View, sign_of};
use super::{failure, hunks, remarks, statements, verified};
use crate::model::text::{clip, count, squeeze, visible};
use crate::model::{Class, Report, Severity, Standing, StatementEntry};
use crate::parse::without_box;
use std::fmt::Write;

/// A comment on GitHub holds 65,536 characters.
const ROOM: usize = 60_000;

/// A user's text on one line, with no sign that markdown or HTML would read.
fn text(words: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        // A code host would notify whoever has that name.
        '@' => "@\u{200b}".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '!' => format!("\\{c}"),
        _ => c.to_string(),
    };
    visible(&clip(&squeeze(words), 300)).chars().map(escape).collect()
}

fn fenced(body: &str) -> String {
    let longest = |mark: char| body.split(|c| c != mark).map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest('`').max(longest('~')).max(3) + 1);
    format!("{fence}text\n{body}\n{fence}\n")
}

/// Adds the parts that fit, and says how many did not.
fn add(page: &mut String, parts: impl Iterator<Item = String>, room: usize) {
    let (mut left, limit) = (0, ROOM.min(page.len() + room));
    for part in parts {
        if page.len() + part.len() <= limit {
            page.push_str(&part);
        } else {
            left += 1;
        }
    }
    if left > 0 {
        let _ = writeln!(page, "\nLeft out for lack of room: {left}.");
    }
}

/// A table of the statements. Those that fail come first, so that they are the last to be left out.
fn add_statements(page: &mut String, report: &Report) {
    if report.statements.is_empty() {
        return;
    }
    let title = count(report.statements.len(), "statement");
    let _ = writeln!(
        page,
        "\n<details><summary>{title}</summary>\n\n| Status | Statement | What must be true |\n|---|---|---|"
    );
    let mut entries: Vec<&StatementEntry> = report.statements.iter().collect();
    entries.sort_by_key(|entry| entry.standing != Standing::Failing);
    let row = |entry: &StatementEntry| {
        let status = match verified::has_results(report) {
            true => entry.standing.name(),
            false if entry.criteria.is_empty() => "no criterion",
            false => "covered",
        };
        format!("| {status} | {} | {} |\n", text(&entry.statement().id), text(&entry.statement().text))
    };
    add(page, entries.into_iter().map(row), ROOM / 4);
    page.push_str("\n</details>\n");
}

/// A table of the hunks. Those that no test misses come first, so that they are the last to be left out.
fn add_hunks(page: &mut String, report: &Report, view: &View) {
    let Some(summary) = hunks::summary(report) else { return };
    let mut all: Vec<_> = report.hunks.iter().flatten().collect();
    all.sort_by_key(|hunk| !hunk.missed_by.is_empty());
    let head = if all.is_empty() { "" } else { "\n| Hunk | Change | Fails without it |\n|---|---|---|\n" };
    let _ = write!(page, "\n{summary}\n{head}");
    let row = |hunk: &crate::model::Hunk| {
        let tests = if hunk.missed_by.is_empty() { "**no test**".to_owned() } else { text(&hunks::names(hunk, view)) };
        let file = text(&remarks::path_in_repository(&hunk.location, view));
        format!("| {file}:{} | {} | {tests} |\n", hunk.line, text(&hunk.summary))
    };
    add(page, all.into_iter().map(row), ROOM / 4);
}

pub fn render(report: &Report, view: &View) -> String {
    let mut page = format!("## specrun: {}\n\n", remarks::summary(report, view));
    page.extend(verified::words(report).map(|words| format!("**{words}**\n\n")));
    if let Some(gate) = report.gate.as_ref().filter(|gate| gate.score.layers.len() > 1) {
        let layers: Vec<String> =
            gate.score.layers.iter().map(|(layer, score)| format!("{layer} {score:.3}")).collect();
        let _ = writeln!(page, "Score by layer: {}\n", layers.join(", "));
    }
    let mut remarks = remarks::all(report, view);
    remarks.sort_by_key(|remark| remark.severity);
    let bullet = |remark: &remarks::Remark| {
        let place = remark
            .place
            .as_ref()
            .map(|(file, line)| format!(" ({}:{line})", text(&remarks::path_in_repository(file, view))));
        let label = if remark.severity == Severity::Error {
            format!("**{}**", text(&remark.title))
        } else {
            remark.severity.name().to_owned()
        };
        let mut lines = remark.message.lines().map(text);
        let first = lines.next().unwrap_or_default();
        let hint = lines.next().filter(|_| remark.is_doubt).map(|hint| format!("  - {hint}\n"));
        format!("- {label}: {first}{}\n{}", place.unwrap_or_default(), hint.unwrap_or_default())
    };
    add(&mut page, remarks.iter().map(bullet), ROOM / 4);
    let approved = report
        .changes
        .iter()
        .flatten()
        .filter(|change| !change.needs_person() && (change.class >= Class::Changed || report.gate.is_none()));
    let change = |change: &crate::model::Change| {
        let by = change.approved_by.as_ref().map(|name| format!(", approved by {}", text(name))).unwrap_or_default();
        format!("- {}{by}: {}: {}\n", change.class.name(), text(&change.name), text(&change.message))
    };
    add(&mut page, approved.map(change), ROOM / 8);
    let open = statements::uncovered(report).into_iter().filter(|_| report.gaps.is_none());
    add(&mut page, open.map(|(id, words, ..)| format!("- no criterion: {} {}\n", text(id), text(words))), ROOM / 8);

    let failures = report.results().filter(|(_, outcome)| outcome.status.is_red()).map(|(test, outcome)| {
        let details = fenced(&failure::details(test, outcome, view).join("\n"));
        format!("\n### {} {}\n\n{details}", sign_of(outcome.status), text(&test.name))
    });
    add(&mut page, failures, ROOM / 2);

    add_hunks(&mut page, report, view);
    add_statements(&mut page, report);
    if !report.tests.is_empty() {
        let _ = writeln!(
            page,
            "\n<details><summary>{}</summary>\n\n| Result | Criterion | Covers | What must be true |\n|---|---|---|---|",
            count(report.tests.len(), "criterion")
        );
        let row = |(index, test): (usize, &crate::model::Test)| {
            let result = report.outcomes.get(index).map(|outcome| {
                if outcome.is_stale_pass() {
                    return format!("{STALE_SIGN} stale");
                }
                let stale = if outcome.is_stale() { ", stale" } else { "" };
                let doubted = if outcome.is_doubted() { ", doubted" } else { "" };
                format!("{} {}{stale}{doubted}", sign_of(outcome.status), outcome.status.name())
            });
            let result =
                result.or(report.proofs.get(index).map(|proof| proof.result.name().to_owned())).unwrap_or_default();
            let covers: Vec<&str> = test.criterion.covers.iter().map(|id| id.id.as_str()).collect();
            let cells = [&test.name, &covers.join(", "), without_box(&test.criterion.text)].map(text);
            format!("| {result} | {} |\n", cells.join(" | "))
        };
        add(&mut page, report.tests.iter().enumerate().map(row), ROOM);
        page += "\n</details>\n";
    }
    page
}
