//! What may be written at a place. Text that is being typed is seldom valid, so this goes by what stands before it.

use super::buffers::is_settings;
use super::document::Document;
use crate::model::Role;
use crate::model::keys::{self, Key, Shape};
use crate::parse::frame::Fenced;

#[derive(Clone, Copy)]
pub enum Slot {
    Prose,
    /// Text that is run or compared, or another tool's.
    Code,
    /// A line of a `tests` block.
    Selector,
    /// A line of a `browser` block.
    Step,
    Language,
    Role,
    /// One of these keys, in a fence's opening line.
    InfoKey(&'static [Key]),
    YamlKey(&'static [Key]),
    Value(&'static Key),
}

pub fn is_key_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-'
}

/// Whether a key's value names ids.
pub fn takes_ids(key: &Key) -> bool {
    matches!(key.name, "covers" | "delivers" | "of")
}

pub fn fence_at(document: &Document, line: usize) -> Option<&Fenced> {
    let holds = |fence: &&Fenced| fence.line == line || fence.body.contains(&line) || fence.is_marked_on(line);
    document.frame().fences.iter().find(holds)
}

pub fn at(document: &Document, offset: usize) -> Slot {
    let path_from = |line: usize| yaml_path(&document.text[document.line(line).start.min(offset)..offset]);
    if is_settings(&document.file) {
        return in_table(keys::SETTINGS, &path_from(1));
    }
    let (frame, line) = (document.frame(), document.line_at(offset));
    if offset < frame.front_end {
        return match path_from(1).as_slice() {
            ["specrun", rest @ ..] => in_table(keys::SETTINGS, rest),
            _ => Slot::Prose,
        };
    }
    match fence_at(document, line) {
        Some(fence) if fence.is_marked_on(line) => {
            let start = document.line(fence.marker.as_ref().map_or(line, |lines| lines.start)).start;
            in_marker(&document.text[start..offset], fence.role.as_ref())
        }
        Some(fence) if fence.line == line => in_info(document.before(offset), fence.role.as_ref()),
        Some(fence) if fence.holds_keys => in_table(keys::CRITERION, &path_from(fence.line + 1)),
        Some(fence) if fence.holds_selectors => Slot::Selector,
        Some(fence) if fence.holds_steps => Slot::Step,
        Some(_) => Slot::Code,
        None if frame.case_rows.contains(&line) => Slot::Code,
        // A marker that is being typed may have no fence yet, and no end.
        None => in_marker(document.before(offset), None),
    }
}

fn in_marker(before: &str, role: Option<&Role>) -> Slot {
    let comment = before.rsplit_once("<!--").map(|(_, comment)| comment).filter(|comment| !comment.contains("-->"));
    let Some((_, words)) = comment
        .and_then(|comment| comment.split_once(':'))
        .filter(|(name, _)| name.trim().eq_ignore_ascii_case("specrun"))
    else {
        return Slot::Prose;
    };
    let typed = words.trim_start().starts_with("criterion ").then_some(&Role::Criterion);
    in_info(&format!("```sh {}", words.trim_start()), role.or(typed))
}

fn in_info(before: &str, role: Option<&Role>) -> Slot {
    let Some(mark) = before.find(['`', '~']) else { return Slot::Code };
    let mut quote = None;
    let is_gap = |c: char| {
        match quote {
            Some(open) if open == c => quote = None,
            None if matches!(c, '"' | '\'') => quote = Some(c),
            _ => {}
        }
        c.is_whitespace() && quote.is_none()
    };
    let words: Vec<&str> = before[mark..].trim_start_matches(['`', '~']).trim_start().split(is_gap).collect();
    let Some((current, earlier)) = words.split_last() else { return Slot::Code };
    let is_role = |role: &&Role| earlier.iter().any(|word| word.to_lowercase().starts_with(role.name()));
    let table = match role.filter(is_role) {
        Some(Role::Criterion) => keys::CRITERION,
        Some(Role::Setup) if earlier[0].eq_ignore_ascii_case("http") => keys::HTTP_SETUP,
        Some(Role::Setup) if earlier[0].eq_ignore_ascii_case("browser") => keys::BROWSER_SETUP,
        Some(Role::Setup | Role::Teardown) => keys::SETUP,
        Some(Role::Service) => keys::SERVICE,
        Some(Role::Fixture(_)) => keys::FIXTURE,
        None if earlier.is_empty() => return Slot::Language,
        None if earlier.len() == 1 && !current.contains('=') => return Slot::Role,
        None => return Slot::Code,
    };
    match current.split_once('=') {
        Some((name, _)) => keys::find(table, name).map_or(Slot::Code, Slot::Value),
        None => Slot::InfoKey(table),
    }
}

fn in_table(table: &'static [Key], path: &[&str]) -> Slot {
    let Some((name, rest)) = path.split_first() else { return Slot::YamlKey(table) };
    let Some(key) = keys::find(table, name) else { return Slot::Code };
    match (key.name, rest) {
        ("defaults", rest) | ("checks", [_, rest @ ..]) => in_table(keys::CRITERION, rest),
        ("suites", [_, rest @ ..]) => in_table(keys::SUITE, rest),
        ("policy", _) => in_table(keys::POLICY, rest),
        ("waivers", _) => in_table(keys::WAIVER, rest),
        ("ids", []) => Slot::Code,
        (_, [_, ..]) if matches!(key.shape, Shape::Counts(_)) => Slot::Code,
        _ => Slot::Value(key),
    }
}

/// The keys that enclose the end of a YAML text, outermost first.
fn yaml_path(text: &str) -> Vec<&str> {
    let (mut path, mut depth) = (Vec::new(), usize::MAX);
    for line in text.rsplit('\n') {
        let content = line.trim_start_matches([' ', '>', '-']);
        let (indent, is_last) = (line.len() - content.len(), depth == usize::MAX);
        if is_last || indent < depth && !content.trim().is_empty() && !content.starts_with('#') {
            path.splice(..0, open_keys(content));
            depth = indent;
        }
        if depth == 0 {
            break;
        }
    }
    path
}

/// The keys of one line whose values have not ended with it: `a: {b: 1, c: [` gives `a` and `c`.
fn open_keys(line: &str) -> Vec<&str> {
    let (mut outer, mut key, mut start) = (Vec::new(), None, 0);
    for (at, c) in line.char_indices() {
        match c {
            ':' if key.is_none() && line[at + 1..].chars().next().is_none_or(char::is_whitespace) => {
                key = Some(line[start..at].trim().trim_matches(['"', '\'']));
            }
            '{' | '[' => outer.push(key.take()),
            '}' | ']' => key = outer.pop().unwrap_or(key),
            ',' if !outer.is_empty() => key = None,
            _ => continue,
        }
        start = at + 1;
    }
    outer.into_iter().chain([key]).flatten().collect()
}
