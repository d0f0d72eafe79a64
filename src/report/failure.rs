//! All that a person needs to mend one failure.

use super::style::{BOLD, CYAN, DIM, GREEN, RED, View};
use crate::model::text::quote;
use crate::model::{Excerpt, Fault, Outcome, Side, Test};
use crate::parse::without_box;

const MOST_DIFF_LINES: usize = 200;
const MOST_FAULTS: usize = 10;
const EXCERPT_HEAD: usize = 8;
const EXCERPT_TAIL: usize = 22;

/// `file:line` of the first fault.
pub fn place(test: &Test, outcome: &Outcome, view: &View) -> String {
    let line = outcome.faults.first().and_then(|fault| fault.line).unwrap_or(test.criterion.line());
    view.place(&test.spec.location, line)
}

pub fn rerun_command(test: &Test, view: &View) -> String {
    if test.spec.path == crate::plan::GOAL_SPEC {
        return "specrun gate".to_owned();
    }
    let path = view.path(&test.spec.location);
    if test.spec.named.iter().any(|check| std::sync::Arc::ptr_eq(check, &test.criterion)) {
        return format!("specrun gate {}", quote(&path));
    }
    let name = quote(&format!("{}{path}::{}", if path.starts_with('-') { "./" } else { "" }, test.id));
    let needs_flag = test.spec.settings.all_are_unmarked
        && test.spec.earlier_links(&test.criterion).chain([&test.criterion]).any(|link| link.fence.is_unmarked);
    let name = if needs_flag { format!("--unmarked {name}") } else { name };
    format!("specrun {name}{}", if test.criterion.pending().is_some() { " --pending" } else { "" })
}

/// The words of what the test covers, then its own.
pub fn requirements(test: &Test) -> Vec<String> {
    let definition =
        |id: &crate::model::IdRef| test.spec.definition(id).map(|found| format!("{}: {}", id.id, found.text));
    let mut lines: Vec<String> = test.criterion.covers.iter().filter_map(definition).collect();
    let statements = test.spec.statements_of(&test.criterion).map(|(catalog, place)| &catalog.statements[place]);
    lines.extend(statements.map(|found| format!("{}: {}", found.id, found.text)));
    let text = without_box(&test.criterion.text);
    let is_said = |line: &String| {
        line.split_once(": ").is_some_and(|(_, words)| text.ends_with(words) && text.len() < line.len() + 12)
    };
    if !text.is_empty() && !lines.iter().any(is_said) {
        lines.push(text.to_owned());
    }
    lines
}

/// The lines under a failure's title, without indentation.
pub fn details(test: &Test, outcome: &Outcome, view: &View) -> Vec<String> {
    let mut lines = vec![view.paint(CYAN, &place(test, outcome, view))];
    lines.extend(requirements(test).iter().map(|line| view.plain(line)));
    let row = test
        .case()
        .iter()
        .flat_map(|case| &case.variables)
        .map(|(name, value)| {
            format!("{name}={}", quote(if crate::run::Secrets::is_secret(name, value) { "***" } else { value }))
        })
        .collect::<Vec<_>>();
    lines.extend((!row.is_empty()).then(|| view.paint(DIM, &format!("with {}", row.join(" ")))));
    let mut diff_room = MOST_DIFF_LINES;
    for (index, fault) in outcome.faults.iter().take(MOST_FAULTS).enumerate() {
        lines.push(String::new());
        if let Some(line) = fault.line.filter(|_| index > 0) {
            lines.push(view.paint(CYAN, &view.place(&test.spec.location, line)));
        }
        lines.extend(fault_lines(fault, &mut diff_room, view));
    }
    if outcome.faults.len() > MOST_FAULTS {
        lines.push(view.paint(DIM, &format!("⋮ {} more", outcome.faults.len() - MOST_FAULTS)));
    }
    lines.push(String::new());
    lines.extend(super::artifacts::lines(outcome, view));
    let kept = outcome.kept.iter().map(|folder| view.plain(&folder.to_string_lossy()));
    lines.extend(kept.map(|folder| format!("{} {folder}", view.paint(DIM, "kept:"))));
    lines.push(format!("{} {}", view.paint(DIM, "rerun:"), view.plain(&rerun_command(test, view))));
    lines
}

fn fault_lines(fault: &Fault, diff_room: &mut usize, view: &View) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, line) in shortened(fault.command.as_deref().unwrap_or_default(), 10, 2).iter().enumerate() {
        lines.push(format!("{} {}", view.paint(DIM, if index == 0 { "$" } else { ">" }), view.paint(BOLD, line)));
    }
    lines.extend(fault.message.lines().take(12).map(|line| view.paint(RED, line)));
    if !fault.diff.is_empty() && *diff_room > 0 {
        let last = lines.len().saturating_sub(1);
        lines[last] += &format!("  ({}, {})", view.paint(RED, "- expected"), view.paint(GREEN, "+ actual"));
    }
    for line in fault.diff.iter().take(*diff_room) {
        let style = match line.side {
            Side::Expected => RED,
            Side::Actual => GREEN,
            Side::Both | Side::Elided => DIM,
        };
        lines.push(view.paint(style, format!("{} {}", line.side.sign(), line.text).trim_end_matches(' ')));
    }
    if fault.diff.len() > *diff_room {
        lines.push(view.paint(DIM, "  ⋮ the rest of the diff is left out"));
    }
    *diff_room = diff_room.saturating_sub(fault.diff.len());
    for Excerpt { label, text } in &fault.excerpts {
        lines.push(view.paint(DIM, &format!("{label}:")));
        let (head, tail) = if view.is_verbose { (1000, 1000) } else { (EXCERPT_HEAD, EXCERPT_TAIL) };
        let text = crate::expect::without_colour(text);
        lines.extend(
            shortened(&text, head, tail).iter().map(|line| format!("{} {}", view.paint(DIM, "│"), view.plain(line))),
        );
    }
    lines.extend(fault.hint.iter().map(|hint| format!("{} {}", view.paint(CYAN, "hint:"), view.plain(hint))));
    lines
}

fn shortened(text: &str, head: usize, tail: usize) -> Vec<String> {
    let mut lines: Vec<&str> = text.trim_end().lines().collect();
    let note = format!("⋮ {} more lines", lines.len().saturating_sub(head + tail));
    if lines.len() > head + tail + 1 {
        lines.splice(head..lines.len() - tail, [note.as_str()]);
    }
    lines.into_iter().map(str::to_owned).collect()
}

pub fn indented(lines: &[String], indent: &str) -> String {
    lines.iter().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("{indent}{line}\n") }).collect()
}
