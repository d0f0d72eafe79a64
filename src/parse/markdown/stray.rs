//! Finds what looks like the opening of a block with a role, but is no fence to CommonMark.
//!
//! This reads the raw lines on its own, as a net under the markdown parser: whatever looks like a criterion either
//! runs or is reported.

use super::info::{self, Reading};
use super::outline::{Outline, RawFence};
use crate::model::Role;
use crate::model::{Code, Diagnostic};
use std::ops::Range;

pub struct Opening {
    /// Where the fence's mark starts in the line.
    column: usize,
    mark: char,
    pub length: usize,
    is_criterion: bool,
}

/// The opening of a fence with a role, if this line ends in one.
pub fn opening_in(line: &str) -> Option<Opening> {
    let column = ["```", "~~~"].iter().filter_map(|mark| line.find(mark)).min().or_else(|| {
        // One backtick too few, or the quote signs that look like them.
        let text = line.trim_start_matches([' ', '\t', '>']);
        ["``", "'''", "´´´", "｀｀｀"].iter().any(|mark| text.starts_with(mark)).then(|| line.len() - text.len())
    })?;
    let mark = line[column..].chars().next()?;
    let rest = line[column..].trim_start_matches(mark);
    let length = (line.len() - column - rest.len()) / mark.len_utf8();
    let starts_line = !line[..column].contains(char::is_alphabetic) || line[..column].trim_end().ends_with('>');
    let is_criterion = match info::read(rest) {
        // In the middle of a sentence, only an info string and nothing else counts.
        Reading::Role(info) if starts_line || info.keys.iter().all(|(_, value)| value.is_some()) => {
            (!info.language.is_empty() || info.role == Role::Criterion).then_some(info.role == Role::Criterion)?
        }
        Reading::NearMiss(miss) if starts_line && miss.is_certain => true,
        _ => return None,
    };
    Some(Opening { column, mark, length, is_criterion })
}

pub fn contains(ranges: &[Range<usize>], offset: usize) -> Option<&Range<usize>> {
    ranges.get(ranges.partition_point(|range| range.end <= offset)).filter(|range| range.contains(&offset))
}

/// Reports each stray opening, and says whether a criterion's is among the errors.
pub fn check(text: &str, outline: &Outline, problems: &mut Vec<Diagnostic>) -> bool {
    let fences: Vec<&RawFence> = outline.fences().collect();
    let (mut start, mut lost_criterion) = (0, false);
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let (number, line_start) = (index + 1, start);
        start += line.len();
        let Some(opening) = opening_in(line) else { continue };
        let offset = line_start + opening.column;
        let around =
            fences.get(fences.partition_point(|fence| fence.end_line < number)).filter(|fence| fence.line <= number);
        let swallowed = |hint: String| {
            Diagnostic::error(Code::SwallowedFence, number, "markdown does not see a fence here, so it would never run")
                .hint(hint)
        };
        let is_quoted =
            contains(&outline.inline_code, offset).is_some_and(|code| code.end <= start && code.start < offset);
        let is_code = contains(&outline.inline_code, offset).is_some_and(|code| code.end <= start);
        let problem = match around {
            Some(fence) if fence.line == number => continue,
            Some(fence) if fence.is_closed && fence.length > opening.length => continue,
            // Inside a fence, only a line that could open one is of interest.
            Some(_) if line[..opening.column].contains(char::is_alphabetic) => continue,
            Some(fence) if fence.is_closed && fence.mark != opening.mark => Diagnostic::warning(
                Code::ExampleFence,
                number,
                "this is inside another fence, so it is an example and does not run",
            )
            .hint(format!("make the fence on line {} longer to say that this is meant", fence.line)),
            Some(fence) => swallowed(format!(
                "it is inside the fence opened on line {}: close that one first, or make it longer if this is an example",
                fence.line
            )),
            None if contains(&outline.comments, offset).is_some() => Diagnostic::warning(
                Code::SwitchedOff,
                number,
                "this block is inside an HTML comment, so it is switched off",
            )
            .hint("mark it `pending` to keep it in sight, or remove it"),
            None if is_quoted || is_code => continue,
            None => swallowed(advice(line, &opening).to_owned()),
        };
        lost_criterion |= opening.is_criterion && problem.is_error();
        problems.push(problem);
    }
    lost_criterion
}

fn advice(line: &str, opening: &Opening) -> &'static str {
    let before = &line[..opening.column];
    if opening.length < 3 || !matches!(opening.mark, '`' | '~') {
        "a fence opens with at least three backticks"
    } else if before.contains(['\u{a0}', '\u{3000}', '\u{200b}', '\u{feff}']) {
        "a non-breaking or invisible space stands before it; use plain spaces"
    } else if before.contains(char::is_alphabetic) {
        "start the fence on a line of its own, after a blank line"
    } else if line[opening.column..].trim_start_matches('`').contains('`') && opening.mark == '`' {
        "a backtick cannot stand in the opening line of a backtick fence; use `~~~`"
    } else if before.contains('\t') || before.contains("    ") {
        "indent it less: four spaces make a code block"
    } else {
        "put a blank line between it and the HTML before it, and close any `<!--`"
    }
}
