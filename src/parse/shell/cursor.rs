//! The shell parser's place in its text.

use super::tree::{SyntaxError, SyntaxProblem};
use crate::model::MAX_NESTING;

pub(super) type Parsed<T> = Result<T, SyntaxError>;

pub(super) struct HereDocument {
    pub delimiter: String,
    pub strips_tabs: bool,
    /// With an unquoted delimiter, a backslash continues a line.
    pub joins_lines: bool,
    pub offset: usize,
}

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub at: usize,
    /// The end of the last word or closing mark.
    pub token_end: usize,
    pub depth: usize,
    pub here_documents: Vec<HereDocument>,
}

pub fn is_delimiter(byte: u8) -> bool {
    b" \t\n;&|()<>".contains(&byte)
}

impl<'a> Parser<'a> {
    pub fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        let is_there = self.rest().starts_with(sign.as_bytes());
        if is_there {
            self.at += sign.len();
            self.token_end = self.at;
        }
        is_there
    }

    pub fn unexpected(&self) -> SyntaxError {
        let token = String::from_utf8_lossy(self.rest())
            .split_whitespace()
            .next()
            .map(|word| crate::model::text::clip(word, 20));
        let problem = token.map_or(SyntaxProblem::EndsEarly, SyntaxProblem::Unexpected);
        SyntaxError { offset: self.at.min(self.text.len()), problem }
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth > MAX_NESTING {
            return Err(SyntaxError { offset: self.at, problem: SyntaxProblem::TooDeep });
        }
        self.depth += 1;
        let read = read(self);
        self.depth -= 1;
        read
    }
}
