//! Cuts a step's line into bare words and quoted texts.

use crate::model::text::clip;
use crate::model::{Code, Diagnostic};
use std::ops::Range;

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone)]
pub struct Word {
    /// Without its quotes and escapes.
    pub text: String,
    pub is_quoted: bool,
    pub span: Range<usize>,
}

pub struct Words {
    pub all: Vec<Word>,
    next: usize,
    line: usize,
    /// How the step that is being read is written, for hints.
    pub example: &'static str,
}

impl Words {
    pub fn of(text: &str, line: usize) -> Parsed<Self> {
        let mut words = Self { all: Vec::new(), next: 0, line, example: "" };
        let mut rest = text.trim_start();
        // Further on in a line, `#top` is part of a URL.
        let is_comment = |rest: &str, is_first: bool| {
            rest.strip_prefix('#').is_some_and(|after| is_first || after.chars().next().is_none_or(char::is_whitespace))
        };
        while !rest.is_empty() && !is_comment(rest, words.all.is_empty()) {
            let start = text.len() - rest.len();
            let is_quoted = rest.starts_with(['"', '“', '”', '„']);
            let (word, after) = if is_quoted {
                let hint = r#"end the text with `"`; inside it, write a quote as `\"` and a backslash as `\\`"#;
                unquote(rest).ok_or_else(|| words.problem("a quote is never closed", hint))?
            } else {
                let (word, after) = rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
                (word.to_owned(), after)
            };
            if after.starts_with(|c: char| !c.is_whitespace()) {
                let hint = r#"put a space after it, or write a quote inside a text as `\"`"#;
                return Err(words.problem("the text goes on after its closing quote", hint));
            }
            words.all.push(Word { text: word, is_quoted, span: start..text.len() - after.len() });
            rest = after.trim_start();
        }
        Ok(words)
    }

    pub fn problem(&self, message: impl Into<String>, hint: impl Into<String>) -> Box<Diagnostic> {
        Box::new(Diagnostic::error(Code::Browser, self.line, message.into()).hint(hint.into()))
    }

    pub fn unknown(&self, word: &str, kind: &str, hint: impl Into<String>) -> Box<Diagnostic> {
        Box::new(self.problem(format!("`{}` is no {kind}", clip(word, 40)), hint).focus(word))
    }

    /// The next word is not the one that the step needs. It is not quoted, since it may be a password.
    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let hint = match self.peek() {
            Some(word) if !word.is_quoted && word.text.starts_with(['\'', '‘', '`']) => {
                "put text between double quotes".to_owned()
            }
            _ => format!("write it as in `{}`", self.example),
        };
        self.problem(format!("this step needs {what}"), hint)
    }

    pub fn peek(&self) -> Option<&Word> {
        self.all.get(self.next)
    }

    pub fn take_if(&mut self, fits: impl FnOnce(&Word) -> bool) -> Option<String> {
        let text = self.peek().filter(|word| fits(word))?.text.clone();
        self.next += 1;
        Some(text)
    }

    pub fn takes(&mut self, keyword: &str) -> bool {
        self.take_if(|word| !word.is_quoted && word.text.eq_ignore_ascii_case(keyword)).is_some()
    }

    pub fn keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.takes(keyword) { Ok(()) } else { Err(self.expected(&format!("the word `{keyword}`"))) }
    }

    pub fn text(&mut self, what: &str) -> Parsed<String> {
        self.take_if(|word| word.is_quoted).ok_or_else(|| self.expected(&format!("{what} in double quotes")))
    }

    /// A quoted text that names something, so that it cannot be empty.
    pub fn name(&mut self, what: &str) -> Parsed<String> {
        let text = self.text(what)?;
        if text.trim().is_empty() { Err(self.expected(&format!("{what} that is not empty"))) } else { Ok(text) }
    }

    /// One word, with or without quotes.
    pub fn argument(&mut self, what: &str) -> Parsed<String> {
        let fits = |word: &Word| !word.text.is_empty() && (word.is_quoted || !word.text.starts_with(['\'', '‘', '`']));
        self.take_if(fits).ok_or_else(|| self.expected(what))
    }
}

/// The quoted text at the start, and what follows it. A word processor's curly quotes will do.
fn unquote(text: &str) -> Option<(String, &str)> {
    let mut chars = text.chars();
    let is_curly = chars.next()? != '"' && chars.as_str().contains(['”', '“']);
    let mut inner = String::new();
    loop {
        match chars.next()? {
            '"' if !is_curly => return Some((inner, chars.as_str())),
            '”' | '“' if is_curly => return Some((inner, chars.as_str())),
            '\\' => match chars.next()? {
                'n' => inner.push('\n'),
                't' => inner.push('\t'),
                sign @ ('"' | '\\') => inner.push(sign),
                // CSS has escapes of its own.
                other => inner.extend(['\\', other]),
            },
            other => inner.push(other),
        }
    }
}
