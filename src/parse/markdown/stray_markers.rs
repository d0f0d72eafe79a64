//! Finds what looks like a comment marker, but marks no fence.
//!
//! Like `stray.rs`, this reads the raw text: a comment is shown nowhere, so nobody would see a mistake in it.

use super::info::{self, Reading};
use super::marker::{self, Marker};
use super::outline::{Outline, RawFence};
use crate::model::{Code, Diagnostic, Severity};

/// HTML's, with a dash too few or as an editor may set it, then MDX's and the link that markdown never shows.
const OPENERS: [&str; 5] = ["<!-", "<!–", "<!—", "{/*", "[//]:"];
const FORM: &str =
    "write `<!-- specrun: ROLE KEYS -->`, where ROLE is criterion, setup, teardown, service, fixture=PATH or skip";
/// How much of a comment is looked at to tell whom it speaks to.
const HEAD: usize = 200;

/// A comment that may be meant for specrun.
struct Lookalike<'a> {
    first_word: &'a str,
    /// Its words can be no remark to a reader.
    is_certain: bool,
}

fn is_like(word: &str, meant: &str, distance: usize) -> bool {
    word.len().abs_diff(meant.len()) <= distance && strsim::damerau_levenshtein(&word.to_lowercase(), meant) <= distance
}

/// `text` follows the opener.
fn lookalike(text: &str) -> Option<Lookalike<'_>> {
    let head = &text[..text.floor_char_boundary(HEAD)];
    let head = ["->", "*/"].iter().fold(head, |head, end| head.split(end).next().unwrap_or(head));
    let head = head.trim_matches(|c: char| !c.is_alphanumeric());
    let (name, rest) = head.split_at(head.find([' ', '\t', '\r', '\n', ':', '：', '=']).unwrap_or(head.len()));
    let words = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
    let first_word = words.split(|c: char| c.is_whitespace() || c == '=').next().unwrap_or_default();
    let names_role = || info::role_like(first_word).is_some() || is_like(first_word, "skip", 1);
    if name.eq_ignore_ascii_case("criterion") && (rest.is_empty() || rest.contains('=')) {
        Some(Lookalike { first_word: name, is_certain: false })
    } else if is_like(name, "specrun", 2) && names_role() {
        Some(Lookalike { first_word, is_certain: true })
    } else if is_like(name, "specrun", 1) && (rest.is_empty() || rest.trim_start().starts_with([':', '：'])) {
        Some(Lookalike { first_word, is_certain: words.contains('=') || words.split_whitespace().count() < 3 })
    } else {
        None
    }
}

/// Reports each such comment, and says whether a block that should run may be lost with one.
pub fn check(text: &str, outline: &Outline, problems: &mut Vec<Diagnostic>) -> bool {
    let fences: Vec<&RawFence> = outline.fences().collect();
    let mut has_loss = false;
    let places = |opener: &'static str| memchr::memmem::find_iter(text.as_bytes(), opener).map(move |at| (at, opener));
    for (start, opener) in OPENERS.into_iter().flat_map(places) {
        let Some(found) = lookalike(&text[start + opener.len()..]) else { continue };
        let line = outline.line_at(start);
        let next = fences.get(fences.partition_point(|fence| fence.end_line < line));
        let own = next.and_then(|fence| Some((fence, fence.marker.as_ref().filter(|marker| marker.start == start)?)));
        let problem = match (own, next) {
            (Some((fence, marker)), _) => misread(marker, fence),
            (_, Some(fence)) if fence.line <= line => swallowed(text, start, line, fence),
            _ if super::stray::contains(&outline.inline_code, start).is_some() => None,
            _ if super::stray::contains(&outline.comments, start).is_some_and(|outer| outer.start < start) => {
                let message = "this marker is inside another comment, so it is switched off";
                Some(Diagnostic::warning(Code::SwitchedOff, line, message).hint("end the other comment before it"))
            }
            _ => Some(astray(&text[start..], line)),
        };
        let Some(problem) = problem else { continue };
        has_loss |= found.is_certain && problem.is_error() && !is_like(found.first_word, "skip", 1);
        problems.push(match found.is_certain {
            true => problem,
            false => Diagnostic { severity: Severity::Warning, ..problem },
        });
    }
    has_loss
}

/// What is wrong with a marker that stands before a fence.
fn misread(marker: &Marker, fence: &RawFence) -> Option<Diagnostic> {
    let error = |message: &str| Diagnostic::error(Code::Marker, marker.lines.start, message);
    match (info::read(&fence.info), marker.skips()) {
        (own, true) if own.is_criterion() => Some(
            error("`skip` cannot leave out a block that says it is a criterion")
                .hint("mark the block `pending`, or take the role from its fence"),
        ),
        (_, true) => None,
        _ if marker.role(&fence.info).is_none() => Some(error("this marker names no role").hint(FORM)),
        (Reading::Prose, _) => None,
        _ => Some(
            error("this marker stands before a fence that has a role or keys of its own")
                .hint("write the role and all the keys in one of the two places"),
        ),
    }
}

/// Inside a fence a marker is an example, unless that fence was meant to end before it.
fn swallowed(text: &str, start: usize, line: usize, fence: &RawFence) -> Option<Diagnostic> {
    let marks = fence.mark.to_string().repeat(fence.length);
    let below = (line..).zip(text[start..].lines().map(|each| each.trim_start_matches([' ', '\t', '>'])));
    let next = below.skip(1).find(|(_, each)| !each.is_empty());
    let opens_block = next.is_some_and(|(number, each)| number != fence.end_line && each.starts_with(&marks));
    (opens_block || !fence.is_closed).then(|| {
        Diagnostic::error(Code::Marker, line, format!("this marker is inside the fence opened on line {}", fence.line))
            .hint("close that fence first, or make it longer if this is an example")
    })
}

fn astray(comment: &str, line: usize) -> Diagnostic {
    // One that is never closed would end with the next comment.
    let comment = &comment[..comment.floor_char_boundary(10 * HEAD)];
    match marker::words_of(comment).filter(|(words, _)| !words.contains("```") && !words.contains("<!--")) {
        Some(_) => Diagnostic::error(Code::Marker, line, "no fence follows this marker").hint(
            "put one marker straight before a fence; indent neither by four spaces, and leave a blank line after other HTML",
        ),
        None => Diagnostic::error(Code::Marker, line, "this looks like a marker but is none, so it has no effect").hint(FORM),
    }
}
