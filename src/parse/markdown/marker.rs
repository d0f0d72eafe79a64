//! The comment that gives the next fence its role: `<!-- specrun: criterion id=x -->`.

use super::info::{self, Info, Reading};
use super::language::is_session;
use std::ops::Range;

#[derive(Clone, Debug)]
pub struct Marker {
    /// The offset of its `<!--`.
    pub start: usize,
    pub lines: Range<usize>,
    /// What follows `specrun:`, on one line.
    pub words: String,
}

/// The words of the marker with which this text starts, and the marker's length.
pub fn words_of(text: &str) -> Option<(String, usize)> {
    let (name, rest) = text.strip_prefix("<!--")?.trim_start_matches('-').trim_start().split_at_checked(7)?;
    let rest = rest.trim_start().strip_prefix(':').filter(|_| name.eq_ignore_ascii_case("specrun"))?;
    let (inner, after) = rest.split_once("-->")?;
    let inner = inner.strip_suffix(" -").unwrap_or(inner);
    // In a block quote, each further line starts with its `>`.
    let lines: Vec<&str> = inner.lines().map(|line| line.trim_start_matches(is_margin).trim_end()).collect();
    Some((lines.join(" ").trim().to_owned(), text.len() - after.len()))
}

fn is_margin(c: char) -> bool {
    c.is_whitespace() || c == '>'
}

/// The bytes and the words of the marker before a fence. Blank lines and other tools' comments may stand between them.
pub fn before(text: &str, comments: &[Range<usize>], fence: usize) -> Option<(Range<usize>, String)> {
    let mut next = fence;
    for comment in comments.iter().rev() {
        // Most comments are far from the next fence, and this finds that out without reading what lies between.
        let source =
            text.get(comment.start..next).filter(|source| source.trim_end_matches(is_margin).ends_with("--"))?;
        let length = source.find("-->")? + "-->".len();
        if !source[length..].chars().all(is_margin) {
            return None;
        }
        if let Some((words, _)) = words_of(source) {
            return Some((comment.start..comment.start + length, words));
        }
        next = comment.start;
    }
    None
}

impl Marker {
    /// A reason may follow the word.
    pub fn skips(&self) -> bool {
        let first = self.words.split_whitespace().next().unwrap_or_default();
        first.trim_end_matches([':', ',']).eq_ignore_ascii_case("skip")
    }

    /// What it makes of a fence with this info string. It may name a language, for a fence that shows another.
    pub fn role(&self, fence_info: &str) -> Option<Info> {
        let with_role = |words: &str| match info::read(words) {
            Reading::Role(info) if !self.skips() => Some(info),
            _ => None,
        };
        let mut info = match with_role(&format!("yaml {}", self.words)) {
            Some(info) => Info { language: info::language_of(fence_info), ..info },
            None => with_role(&self.words)?,
        };
        if is_session(&info.language) {
            "console".clone_into(&mut info.language);
        }
        Some(info)
    }
}
