//! Chooses the blocks that run in a file that is read as it is: those that show a terminal session and have no role.

use super::info::{self, Reading};
use super::language::is_session;
use super::outline::{Content, Outline, RawFence};
use crate::model::{Code, Diagnostic};
use crate::parse::shell::is_blank;

const OR_SKIP: &str = "or put `<!-- specrun: skip -->` before the block";

/// Whether it shows a session, and nothing says what to do with it.
pub fn is_candidate(fence: &RawFence) -> bool {
    is_session(&info::language_of(&fence.info))
        && fence.marker.as_ref().is_none_or(|marker| !marker.skips())
        && matches!(fence.reading(), Reading::Prose)
}

/// Makes a criterion of each candidate that has a command, and warns of the sessions that cannot run.
pub fn adopt(text: &str, outline: &mut Outline, problems: &mut Vec<Diagnostic>) {
    for block in &mut outline.blocks {
        let Content::Fence(fence) = &mut block.content else { continue };
        if !is_candidate(fence) {
            continue;
        }
        let is_command = |line: &str| {
            line.strip_prefix('$').is_some_and(|rest| rest.starts_with(char::is_whitespace) && !is_blank(rest))
        };
        fence.is_unmarked = fence.body.lines().any(is_command);
        if !fence.is_unmarked {
            let problem =
                Diagnostic::warning(Code::NotRun, fence.line, "this block has no command, so it does not run");
            problems.push(problem.hint(format!("start each command with `$ ` in the first column, {OR_SKIP}")));
        }
    }
    problems.extend(unseen(text, outline));
}

/// The sessions that are no fences to CommonMark, such as those in an indented tab of a documentation site.
fn unseen(text: &str, outline: &Outline) -> Vec<Diagnostic> {
    let fences: Vec<&RawFence> = outline.fences().collect();
    let (mut found, mut start, mut is_skipped) = (Vec::new(), 0, false);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let words = line.trim_start_matches([' ', '\t', '>']);
        let opens = words.strip_prefix("```").or(words.strip_prefix("~~~"));
        let around = fences.get(fences.partition_point(|fence| fence.end_line < number));
        if opens.is_some_and(|info| is_session(&info::language_of(info.trim_start_matches(['`', '~']))))
            && !is_skipped
            && around.is_none_or(|fence| fence.line > number)
            && super::stray::contains(&outline.comments, start).is_none()
        {
            let problem =
                Diagnostic::warning(Code::NotRun, number, "markdown does not see a fence here, so it does not run");
            found.push(
                problem.hint("indent it by less than four spaces, and put a blank line after any HTML before it"),
            );
        }
        is_skipped = super::marker::words_of(words).is_some();
        start += line.len();
    }
    found
}
