//! The expected text that an output would match: the old patterns where they still hold, and the rest as it is.

use super::Variables;
use super::align::Edit;
use super::lines::Lines;
use super::pattern::{Line, wildcard_at};
use crate::model::text::variable_at;
use crate::model::{MendedLine, typed_on};
use crate::parse::transcript::{ANY_ENDING, NO_BREAK, command_on, continuation_on, exit_on, regex_on};
use std::fmt::Write;

/// The labels of a command's output in a transcript: without a terminal, with one, and after a typed line.
pub const TRANSCRIPT: &str = "the output";
pub const SCREEN: &str = "the screen";
pub const NEXT_SCREEN: &str = "the screen after a typed line";

/// These differ from run to run or from machine to machine, so they are recorded by name.
const PLACES: [&str; 4] = ["SPECRUN_TMP", "SPECRUN_ARTIFACTS", "SPECRUN_SHARED", "SPECRUN_ROOT"];

pub fn mend(
    edits: &[Edit],
    pattern: &[Line],
    output: &Lines<'_>,
    label: &str,
    variables: &Variables,
) -> Vec<MendedLine> {
    let mut lines: Vec<MendedLine> = Vec::new();
    let has_terminal = matches!(label, SCREEN | NEXT_SCREEN);
    let is_transcript = has_terminal || label == TRANSCRIPT;
    for edit in edits {
        let is_first = lines.is_empty() && label != NEXT_SCREEN;
        let is_typed = |text: &str| has_terminal && (typed_on(text).is_some() || text.starts_with("<\u{a0}"));
        let is_syntax = |text: &str| is_transcript && is_transcript_syntax(text, is_first) || is_typed(text);
        let line = match *edit {
            Edit::Keep(line, _) if !is_syntax(&pattern[line].written) => MendedLine::Kept(pattern[line].source),
            Edit::Ellipsis(line) => MendedLine::Kept(pattern[line].source),
            Edit::Keep(_, text) | Edit::Add(text) => {
                // Only the very last line can say how the output ends.
                let is_false_ending =
                    is_transcript && text + 1 < output.len() && [NO_BREAK, ANY_ENDING].contains(&output.at(text));
                MendedLine::New(spell(output.at(text), is_false_ending || is_syntax(output.at(text)), variables))
            }
            Edit::Absorb(_) | Edit::Remove(_) | Edit::AddMore(_) => continue,
        };
        // A variable with several lines makes several patterns of one written line.
        if matches!(line, MendedLine::New(_)) || lines.last() != Some(&line) {
            lines.push(line);
        }
    }
    lines
}

/// Whether a transcript would not take this line for output. `is_first` says that it follows the command.
pub fn is_transcript_syntax(text: &str, is_first: bool) -> bool {
    command_on(text).is_some()
        || text.starts_with("$\u{a0}")
        || text.starts_with("$\t")
        || exit_on(text).is_some()
        || is_first && continuation_on(text).is_some()
}

fn is_unprintable(c: char) -> bool {
    c.is_control() && c != '\t' || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether this text, written as it is, holds no pattern and nothing that an editor would lose.
pub fn is_plain(text: &str) -> bool {
    let holds = |sign: &str, is_one: &dyn Fn(&str) -> bool| text.match_indices(sign).any(|(at, _)| is_one(&text[at..]));
    !(text == "..."
        || regex_on(text).is_some()
        || text.ends_with(char::is_whitespace)
        || text.contains(is_unprintable)
        || holds("[..", &|rest| wildcard_at(rest).is_some())
        || holds("${", &|rest| variable_at(rest).is_some()))
}

/// A regular expression for this character alone.
pub fn regex_for(c: char) -> String {
    match c {
        _ if is_unprintable(c) => format!("\\x{{{:x}}}", c as u32),
        _ if "\\.+*?()|[]{}^$".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    }
}

/// A line that matches this text and no other.
fn spell(text: &str, is_syntax: bool, variables: &Variables) -> String {
    let needs_regex = is_syntax || !is_plain(text);
    let places: Vec<(&str, &String)> = PLACES
        .into_iter()
        .filter_map(|name| Some((name, variables.get(name).filter(|path| path.len() > 4)?)))
        .collect();
    // A reserved port has five digits; a shorter number could be anything.
    let ports: Vec<(&str, &String)> = variables
        .iter()
        .filter(|(name, port)| (*name == "PORT" || name.ends_with("_PORT")) && port.len() == 5)
        .map(|(name, port)| (name.as_str(), port))
        .collect();
    let (mut spelled, mut rest) = (String::new(), text);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        let is_digit = |c: char| c.is_ascii_digit();
        let port = ports.iter().find(|(_, port)| {
            rest.strip_prefix(port.as_str()).is_some_and(|after| !after.starts_with(is_digit))
                && !text[..text.len() - rest.len()].ends_with(is_digit)
        });
        match places.iter().find(|(_, path)| rest.starts_with(path.as_str())).or(port) {
            Some((name, path)) => (length, _) = (path.len(), write!(spelled, "${{{name}}}")),
            None if !needs_regex => spelled.push(c),
            None if matches!(c, '>' | '<') && spelled.is_empty() => _ = write!(spelled, "\\x{{{:x}}}", c as u32),
            None => spelled.push_str(&regex_for(c)),
        }
        rest = &rest[length..];
    }
    spelled + if needs_regex { " (re)" } else { "" }
}
