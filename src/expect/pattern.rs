//! Expected output, line by line, and what one line of it matches.

use super::Variables;
use super::output::{trim_line, without_colour};
use crate::model::text::variable_at;
pub use crate::model::text::wildcard_at;
use crate::parse::transcript::regex_on;
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};

/// What each `[..name]` has matched.
pub type Bindings<'a> = BTreeMap<&'a str, &'a str>;

#[derive(Clone, Debug)]
pub struct Line {
    pub written: String,
    /// Its place among the written lines.
    pub source: usize,
    pub pattern: Pattern,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    /// `...`
    AnyLines,
    Regex(Box<Regex>),
    /// `(re?)`
    Optional(Box<Regex>),
    /// `(re*)`
    Repeated(Box<Regex>),
    Parts(Vec<Part>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Any,
    Named(String),
}

/// Bounds the search that named wildcards need; with them, matching has no polynomial bound of its own.
#[derive(Debug)]
pub struct Budget(pub usize);

#[derive(Debug, PartialEq, Eq)]
pub struct TooAmbiguous;

impl Default for Budget {
    fn default() -> Self {
        Self(5_000_000)
    }
}

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Result<(), TooAmbiguous> {
        self.0 = self.0.checked_sub(steps).ok_or(TooAmbiguous)?;
        Ok(())
    }
}

pub fn compile(expected: &str, variables: &Variables, is_exact: bool) -> Result<Vec<Line>, String> {
    let mut lines = Vec::new();
    for (source, written) in expected.split('\n').filter(|_| !expected.is_empty()).enumerate() {
        let written = if is_exact { written } else { trim_line(written) };
        if written == "..." {
            lines.push(Line { written: written.to_owned(), source, pattern: Pattern::AnyLines });
        } else if let Some((regex, count)) = regex_on(written) {
            let regex = super::parts::regex_source(regex, variables);
            let regex = Regex::new(&format!("^(?:{regex})$")).map_err(|error| error.to_string())?;
            let regex = Box::new(regex);
            let patterns = match count {
                None => vec![Pattern::Regex(regex)],
                Some('?') => vec![Pattern::Optional(regex)],
                Some('*') => vec![Pattern::Repeated(regex)],
                Some(_) => vec![Pattern::Regex(regex.clone()), Pattern::Repeated(regex)],
            };
            lines.extend(patterns.into_iter().map(|pattern| Line { written: written.to_owned(), source, pattern }));
        } else {
            let written = if is_exact { written.into() } else { without_colour(written) };
            push_parts(&written, source, variables, is_exact, &mut lines);
        }
    }
    let is_blank = |line: &Line| matches!(&line.pattern, Pattern::Parts(parts) if parts.is_empty());
    while !is_exact && lines.last().is_some_and(is_blank) {
        lines.pop();
    }
    Ok(lines)
}

/// Lines that match only themselves.
pub fn literal(texts: &[&str]) -> Vec<Line> {
    let line = |(source, text): (usize, &&str)| Line {
        written: (*text).to_owned(),
        source,
        pattern: Pattern::Parts(vec![Part::Text((*text).to_owned())]),
    };
    texts.iter().enumerate().map(line).collect()
}

/// Adds the lines that `written` stands for: more than one where a variable's value has several.
fn push_parts(written: &str, source: usize, variables: &Variables, is_exact: bool, lines: &mut Vec<Line>) {
    let mut rows: Vec<Vec<Part>> = vec![Vec::new()];
    let mut rest = written;
    while !rest.is_empty() {
        let variable = variable_at(rest).and_then(|name| Some((name.len() + 3, variables.get(name)?.as_str())));
        if let Some(name) = wildcard_at(rest) {
            let part = if name.is_empty() { Part::Any } else { Part::Named(name.to_owned()) };
            rows.last_mut().into_iter().for_each(|row| row.push(part.clone()));
            rest = &rest[name.len() + 4..];
            continue;
        }
        let plain = rest.char_indices().skip(1).find(|(_, c)| matches!(c, '[' | '$')).map_or(rest.len(), |(at, _)| at);
        let (length, text) = variable.unwrap_or((plain, &rest[..plain]));
        for (index, piece) in text.split('\n').enumerate() {
            rows.extend((index > 0).then(Vec::new));
            match rows.last_mut().map(|row| (row.pop(), row)) {
                Some((Some(Part::Text(before)), row)) => row.push(Part::Text(before + piece)),
                Some((before, row)) => row.extend(before.into_iter().chain([Part::Text(piece.to_owned())])),
                None => {}
            }
        }
        rest = &rest[length..];
    }
    for mut parts in rows {
        if let (Some(Part::Text(last)), false) = (parts.last_mut(), is_exact) {
            last.truncate(trim_line(last).len());
        }
        parts.retain(|part| *part != Part::Text(String::new()));
        lines.push(Line { written: written.to_owned(), source, pattern: Pattern::Parts(parts) });
    }
}

impl Part {
    fn literal<'a>(&'a self, bindings: &Bindings<'a>) -> Option<&'a str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Named(name) => bindings.get(name.as_str()).copied(),
            Self::Any => None,
        }
    }
}

impl Line {
    /// Whether it may match no line at all.
    pub fn is_optional(&self) -> bool {
        self.is_repeated() || matches!(self.pattern, Pattern::Optional(_))
    }

    /// Whether it takes any number of lines that fit it.
    pub fn is_repeated(&self) -> bool {
        matches!(self.pattern, Pattern::AnyLines | Pattern::Repeated(_))
    }

    pub fn is_any_lines(&self) -> bool {
        matches!(self.pattern, Pattern::AnyLines)
    }

    pub fn parts(&self) -> &[Part] {
        match &self.pattern {
            Pattern::Parts(parts) => parts,
            _ => &[],
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.parts().iter().filter_map(|part| match part {
            Part::Named(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// The line as a diff shows it, with its variables filled in.
    pub fn shown(&self) -> String {
        let Pattern::Parts(parts) = &self.pattern else { return self.written.clone() };
        let show = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Any => "[..]".to_owned(),
            Part::Named(name) => format!("[..{name}]"),
        };
        parts.iter().map(show).collect()
    }

    /// Whether it matches when each name that is not yet bound may be any text, even where it recurs.
    pub fn fits(&self, text: &str, bindings: &Bindings<'_>) -> bool {
        let parts = match &self.pattern {
            Pattern::AnyLines => return true,
            Pattern::Regex(regex) | Pattern::Optional(regex) | Pattern::Repeated(regex) => return regex.is_match(text),
            Pattern::Parts(parts) => parts,
        };
        let literal = |part| Part::literal(part, bindings);
        let (mut rest, mut floats, mut parts) = (text, false, parts.iter().peekable());
        while let Some(part) = parts.next() {
            let Some(first) = literal(part) else {
                let least = if *part == Part::Any { Some(0) } else { rest.chars().next().map(char::len_utf8) };
                let Some(least) = least else { return false };
                (rest, floats) = (&rest[least..], true);
                continue;
            };
            let mut run = std::borrow::Cow::Borrowed(first);
            while let Some(more) = parts.next_if(|next| literal(next).is_some()).and_then(literal) {
                run.to_mut().push_str(more);
            }
            let found = match (floats, parts.peek()) {
                (true, None) => return rest.ends_with(run.as_ref()),
                (true, Some(_)) => rest.find(run.as_ref()),
                (false, _) => rest.starts_with(run.as_ref()).then_some(0),
            };
            let Some(at) = found else { return false };
            (rest, floats) = (&rest[at + run.len()..], false);
        }
        floats || rest.is_empty()
    }

    /// Each way to match `text`, told apart by the names that `matters` wants to know about.
    pub fn bind<'a>(
        &'a self,
        text: &'a str,
        bindings: &Bindings<'a>,
        matters: &dyn Fn(&str) -> bool,
        budget: &mut Budget,
    ) -> Result<Vec<Bindings<'a>>, TooAmbiguous> {
        if !self.fits(text, bindings) {
            return Ok(Vec::new());
        }
        if !self.names().any(|name| matters(name) && !bindings.contains_key(name)) {
            return Ok(vec![bindings.clone()]);
        }
        let parts = self.parts();
        let mut states = BTreeSet::from([(0, bindings.clone())]);
        for (index, part) in parts.iter().enumerate() {
            let mut next = BTreeSet::new();
            for (at, bound) in states {
                let (literal, name) = match part {
                    Part::Text(literal) => (Some(literal.as_str()), None),
                    Part::Named(name) => (bound.get(name.as_str()).copied(), Some(name.as_str())),
                    Part::Any => (None, None),
                };
                if let Some(literal) = literal {
                    next.extend(text[at..].starts_with(literal).then(|| (at + literal.len(), bound)));
                    continue;
                }
                let can_go_on = |end: &usize| match parts.get(index + 1) {
                    Some(Part::Text(literal)) => text[*end..].starts_with(literal.as_str()),
                    Some(_) => true,
                    None => *end == text.len(),
                };
                budget.spend(1 + (text.len() - at) / 32)?;
                for end in (at + usize::from(name.is_some())..=text.len())
                    .filter(|end| text.is_char_boundary(*end))
                    .filter(can_go_on)
                {
                    budget.spend(16 + 16 * bound.len())?;
                    let mut bound = bound.clone();
                    bound.extend(name.filter(|name| matters(name)).map(|name| (name, &text[at..end])));
                    next.insert((end, bound));
                }
            }
            states = next;
        }
        Ok(states.into_iter().filter(|(at, _)| *at == text.len()).map(|(_, bound)| bound).collect())
    }
}
