//! The lexical half of the shell parser: words, quotes, substitutions, redirections and here-documents.

use super::cursor::{HereDocument, Parsed, Parser, is_delimiter};
use super::tree::{Command, Substitution, SyntaxError, SyntaxProblem};
use std::ops::Range;

const REDIRECTIONS: [&str; 12] = ["&>>", "&>", "<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">"];

/// A word without its quotes and backslashes. Nothing is expanded.
pub fn unquoted(word: &str) -> String {
    word.replace(['\'', '"', '\\'], "")
}

impl Parser<'_> {
    /// Skips spaces, line continuations and a comment.
    pub fn skip_blanks(&mut self) {
        loop {
            self.at += match self.rest() {
                [b' ' | b'\t', ..] => 1,
                [b'\\', b'\n', ..] => 2,
                rest @ [b'#', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                _ => return,
            };
        }
    }

    pub fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.rest().starts_with(b"\n") {
            self.at += 1;
            self.read_here_documents()?;
            self.skip_blanks();
        }
        Ok(())
    }

    pub fn read_here_documents(&mut self) -> Parsed<()> {
        for HereDocument { delimiter, strips_tabs, joins_lines, offset } in std::mem::take(&mut self.here_documents) {
            loop {
                let Some(line) = self.body_line(joins_lines) else {
                    return Err(SyntaxError { offset, problem: SyntaxProblem::OpenHereDocument(delimiter) });
                };
                if delimiter == if strips_tabs { line.trim_start_matches('\t') } else { &line } {
                    break;
                }
            }
        }
        Ok(())
    }

    fn body_line(&mut self, joins_lines: bool) -> Option<String> {
        let mut joined = String::new();
        loop {
            let line = self.text.get(self.at..)?.split_inclusive('\n').next()?;
            self.at += line.len();
            joined.push_str(line.strip_suffix('\n').unwrap_or(line));
            if !joins_lines || joined.bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0 {
                return Some(joined);
            }
            joined.pop();
        }
    }

    pub fn is_at_word(&self) -> bool {
        match self.rest() {
            [b'<' | b'>', b'(', ..] => true,
            rest => rest.first().is_some_and(|byte| !is_delimiter(*byte)),
        }
    }

    pub fn redirection(&mut self, command: &mut Command) -> Parsed<bool> {
        self.skip_blanks();
        let digits = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        let rest = &self.rest()[digits..];
        let sign = REDIRECTIONS.iter().find(|sign| rest.starts_with(sign.as_bytes()));
        let Some(sign) = sign.filter(|_| !matches!(rest, [b'<' | b'>', b'(', ..])) else { return Ok(false) };
        let offset = self.at;
        self.at += digits + sign.len();
        self.skip_blanks();
        let target = self.word(command)?;
        command.is_redirected = true;
        if matches!(*sign, "<<" | "<<-") {
            let delimiter = unquoted(&self.text[target.clone()]);
            let joins_lines = delimiter == self.text[target];
            self.here_documents.push(HereDocument { delimiter, strips_tabs: *sign == "<<-", joins_lines, offset });
        }
        Ok(true)
    }

    pub fn word(&mut self, command: &mut Command) -> Parsed<Range<usize>> {
        if !self.is_at_word() {
            return Err(self.unexpected());
        }
        let start = self.at;
        loop {
            let previous = self.text.as_bytes()[start..self.at].last();
            match (self.rest(), previous) {
                ([b'<' | b'>', b'(', ..], _) => self.substitution(command)?,
                ([b'(', ..], Some(b'=')) => self.nested(|parser| parser.array(command))?,
                ([b'(', next, ..], Some(b'?' | b'*' | b'+' | b'@' | b'!')) if *next != b')' => {
                    self.enclosed(b')', command)?
                }
                ([b'\\', b'\n'], _) => break,
                ([b'\\', b'\n', next, ..], _) if is_delimiter(*next) => break,
                ([byte, ..], _) if !is_delimiter(*byte) => self.piece(command, false)?,
                _ => break,
            }
        }
        self.token_end = self.at;
        Ok(start..self.at)
    }

    fn array(&mut self, command: &mut Command) -> Parsed<()> {
        self.at += 1;
        self.skip_lines()?;
        while !self.eat(")") {
            self.word(command)?;
            self.skip_lines()?;
        }
        Ok(())
    }

    /// One byte of a word, or one whole quotation or expansion.
    fn piece(&mut self, command: &mut Command, in_quotes: bool) -> Parsed<()> {
        match self.rest() {
            [] | [b'\\'] => return Err(SyntaxError { offset: self.at, problem: SyntaxProblem::EndsEarly }),
            [b'\\', ..] | [b'$', b'$', ..] => self.at += 2,
            [b'\'', ..] if !in_quotes => self.quotation(b'\'', false)?,
            [b'$', b'\'', ..] if !in_quotes => {
                self.at += 1;
                self.quotation(b'\'', true)?;
            }
            [b'"', ..] => self.enclosed(b'"', command)?,
            [b'`', ..] => self.backticks(command)?,
            [b'$', b'{', ..] => {
                self.at += 1;
                self.enclosed(b'}', command)?;
            }
            [b'$', b'(', rest @ ..] => {
                self.at += 1;
                if !(rest.starts_with(b"(") && self.arithmetic(command)) {
                    self.at -= 1;
                    self.substitution(command)?;
                }
            }
            _ => self.at += 1,
        }
        Ok(())
    }

    fn never_closed(offset: usize, closing: u8) -> SyntaxError {
        SyntaxError { offset, problem: SyntaxProblem::Unclosed(char::from(closing)) }
    }

    /// Text up to `closing`, in which nothing is expanded.
    fn quotation(&mut self, closing: u8, has_escapes: bool) -> Parsed<()> {
        let start = self.at;
        self.at += 1;
        while let Some(byte) = self.rest().first() {
            self.at += if *byte == b'\\' && has_escapes { 2 } else { 1 };
            if *byte == closing {
                return Ok(());
            }
        }
        Err(Self::never_closed(start, closing))
    }

    /// Text up to `closing`, with its expansions.
    fn enclosed(&mut self, closing: u8, command: &mut Command) -> Parsed<()> {
        let start = self.at;
        self.at += 1;
        self.nested(|parser| {
            loop {
                match parser.rest().first() {
                    None => return Err(Self::never_closed(start, closing)),
                    Some(byte) if *byte == closing => break,
                    Some(b'(') if closing == b')' => parser.enclosed(b')', command)?,
                    Some(_) => parser.piece(command, closing == b'"')?,
                }
            }
            parser.at += 1;
            Ok(())
        })
    }

    /// Takes `(( … ))`. It takes nothing where the brackets are those of nested subshells.
    pub fn arithmetic(&mut self, command: &mut Command) -> bool {
        // Count brackets first: to parse, fail and parse again would take exponential time when they nest.
        let mut open = 0;
        let inner_end = self.rest()[1..].iter().position(|byte| {
            open += i64::from(*byte == b'(') - i64::from(*byte == b')');
            open == 0
        });
        let Some(length) = inner_end.map(|end| end + 3).filter(|length| self.rest().get(length - 1) == Some(&b')'))
        else {
            return false;
        };
        let end = self.at + length;
        let mut inner = Parser { text: &self.text[..end], here_documents: Vec::new(), ..*self };
        let _ = inner.enclosed(b')', command);
        (self.at, self.token_end) = (end, end);
        true
    }

    fn substitution(&mut self, command: &mut Command) -> Parsed<()> {
        let (start, outer) = (self.at + 2, std::mem::take(&mut self.here_documents));
        self.at = start;
        let body = self.lists()?;
        command.substitutions.push(Substitution { inner: start..self.at, body });
        self.here_documents.splice(0..0, outer);
        if self.eat(")") { Ok(()) } else { Err(Self::never_closed(start - 2, b')')) }
    }

    fn backticks(&mut self, command: &mut Command) -> Parsed<()> {
        let start = self.at + 1;
        self.quotation(b'`', true)?;
        let mut inner = Parser { text: &self.text[..self.at - 1], at: start, here_documents: Vec::new(), ..*self };
        // Backslashes mean something else in there, so what cannot be followed is left to bash.
        let body =
            if inner.text[start..].contains('\\') { inner.whole().unwrap_or_default() } else { inner.whole()? };
        command.substitutions.push(Substitution { inner: start..self.at - 1, body });
        Ok(())
    }
}
