//! Hints for a transcript that is written as other tools would read it.

use super::lines::Lines;
use super::output::Output;
use crate::model::TranscriptStep;
use crate::parse::transcript::{ANY_ENDING, NO_BREAK, continuation_on, regex_on};
use std::collections::HashSet;

/// Why this command may have failed. `status` is its exit code, where that was not the one expected.
pub fn habit_hint(step: &TranscriptStep, output: &Output, status: Option<i32>) -> Option<String> {
    let printed = output.lines();
    // What the command did print is meant as it stands.
    let written: HashSet<&str> = step.output.iter().map(|line| line.trim_end()).collect();
    let may_be_hinted = written.iter().any(|line| line.ends_with([')', ']']));
    let lines = printed.from(0).take_while(|_| may_be_hinted).map(str::trim_end);
    let known: HashSet<&str> = lines.filter(|line| written.contains(line)).collect();
    let mut unprinted = step.output.iter().map(|line| line.trim_end()).filter(|line| !known.contains(line));
    continued(step, &printed)
        .or_else(|| bare_exit(step, status?))
        .or_else(|| unprinted.find_map(|line| suffix(line, output.is_exact)))
        .or_else(|| printed_pattern(step, &known))
}

/// A line that was meant for output and is taken for a part of the command.
fn continued(step: &TranscriptStep, printed: &Lines<'_>) -> Option<String> {
    let text = &step.command.text;
    let (_, last) = text.rsplit_once('\n')?;
    // As a command, such a line is not found, which says nothing about the cause.
    let is_printed = |more: &str| printed.from(0).filter_map(continuation_on).any(|line| line == more);
    let shown = text.lines().skip(1).find(|more| is_printed(more));
    shown.or_else(|| continuation_on(printed.at(0)).map(|_| last)).map(|more| {
        format!(
            "a `> ` line straight after a command is run as part of it; to expect it as output, write `[>] {} (re)`",
            regex::escape(more)
        )
    })
}

fn bare_exit(step: &TranscriptStep, status: i32) -> Option<String> {
    let last = step.output.iter().map(|line| line.trim_end()).rfind(|line| !line.is_empty())?;
    let code = last.strip_prefix('[')?.strip_suffix(']')?.parse::<u8>().ok()?;
    (step.exit == "0" && status != 0)
        .then(|| format!("`{last}` is taken for output; an exit code is written `[exit {code}]`"))
}

fn suffix(line: &str, is_exact: bool) -> Option<String> {
    if !is_exact && [NO_BREAK, ANY_ENDING].contains(&line) {
        return Some(format!("`{line}` is plain text unless the criterion is `exact`"));
    }
    let (before, word) = line.strip_suffix(')')?.rsplit_once('(')?;
    let advice = match word.trim_end_matches(['*', '+', '?']) {
        "glob" | "gl" => "write `[..]` for any text, and `...` for any lines",
        "regex" => "a regular expression ends in ` (re)`",
        "re" if !before.ends_with(' ') => "put a space before it",
        "esc" | "escaped" => "write the characters themselves, or a regular expression such as `a\\tb (re)`",
        "no-eol" if is_exact => "put `[no-eol]` on a line of its own",
        "no-eol" => "leave it out, since the last line break is compared only with `exact`",
        _ => return None,
    };
    Some(format!("`({word})` is plain text here: {advice}; `specrun import` converts cram and scrut files"))
}

/// cram also takes a line that ends in `(re)` as plain text.
fn printed_pattern(step: &TranscriptStep, printed: &HashSet<&str>) -> Option<String> {
    let line = step.output.iter().find(|line| regex_on(line).is_some() && printed.contains(line.as_str()))?;
    Some(format!("`{line}` is a regular expression; to expect that very text, write `{} (re)`", regex::escape(line)))
}
