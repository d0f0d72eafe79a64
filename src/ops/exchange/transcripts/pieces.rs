//! One expected line of another tool, and how specrun spells it.

use crate::expect::{decode, is_plain, is_transcript_syntax, regex_for};
use crate::parse::transcript::{ANY_ENDING, NO_BREAK};

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    /// Any text, or none.
    Any,
    /// In the syntax of the `regex` crate.
    Regex(String),
    /// Text that holds one of specrun's variables, and nothing else that is special.
    Filled(String),
}

/// Whether a line break follows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ending {
    #[default]
    Break,
    NoBreak,
    Either,
}

#[derive(Clone, Debug, Default)]
pub struct Expected {
    pub pieces: Vec<Piece>,
    pub ending: Ending,
    /// `?`, `*` or `+`.
    pub count: Option<char>,
}

pub fn text(bytes: &[u8]) -> Piece {
    Piece::Text(decode(bytes))
}

/// `*` and `?` are wildcards. With `has_escapes`, a `\` makes either of them plain, or itself.
pub fn glob(pattern: &str, has_escapes: bool) -> Vec<Piece> {
    let (mut pieces, mut chars) = (Vec::new(), pattern.chars().peekable());
    while let Some(c) = chars.next() {
        pieces.push(match c {
            '*' => Piece::Any,
            '?' => Piece::Regex(".".to_owned()),
            '\\' if has_escapes => Piece::Text(chars.next_if(|next| "*?\\".contains(*next)).unwrap_or(c).into()),
            _ => Piece::Text(c.into()),
        });
    }
    pieces.dedup_by(|a, b| *a == Piece::Any && *b == Piece::Any);
    pieces
}

impl Expected {
    pub fn of(pieces: Vec<Piece>, ending: Ending) -> Self {
        Self { pieces, ending, count: None }
    }

    pub fn regex(&self) -> String {
        let piece = |piece: &Piece| match piece {
            Piece::Text(text) => text.chars().map(regex_for).collect(),
            Piece::Any => ".*".to_owned(),
            Piece::Regex(source) | Piece::Filled(source) => source.clone(),
        };
        self.pieces.iter().map(piece).collect()
    }

    /// The line without a regular expression, where that means the same.
    fn plain(&self) -> Option<String> {
        let (mut written, mut probe) = (String::new(), String::new());
        for piece in &self.pieces {
            // In the probe a letter stands for our own patterns, so that only the user's text is judged.
            let (own, stand_in) = match piece {
                Piece::Text(text) => (text.as_str(), text.as_str()),
                Piece::Any => ("[..]", "x"),
                Piece::Filled(text) => (text.as_str(), "x"),
                Piece::Regex(_) => return None,
            };
            written.push_str(own);
            probe.push_str(stand_in);
        }
        (is_plain(&probe) && ![NO_BREAK, ANY_ENDING].contains(&probe.as_str())).then_some(written)
    }

    fn spell(&self, is_first: bool) -> String {
        if self.count == Some('*') && self.regex() == ".*" {
            return "...".to_owned();
        }
        let plain = self.plain().filter(|line| self.count.is_none() && !is_transcript_syntax(line, is_first));
        plain.unwrap_or_else(|| {
            let (regex, count) = (self.regex(), self.count.map(String::from).unwrap_or_default());
            let line = format!("{regex} (re{count})");
            match line.strip_prefix('>') {
                _ if !is_transcript_syntax(&line, is_first) => line,
                Some(rest) => format!("[>]{rest}"),
                None => format!("(?:{regex}) (re{count})"),
            }
        })
    }
}

/// The output of one command, as lines of an `exact` transcript.
pub fn spell(lines: &[Expected]) -> Vec<String> {
    let mut spelled: Vec<String> = lines.iter().enumerate().map(|(place, line)| line.spell(place == 0)).collect();
    spelled.extend(lines.last().and_then(|last| match last.ending {
        Ending::Break => None,
        Ending::NoBreak if !matches!(last.count, Some('?' | '*')) => Some(NO_BREAK.to_owned()),
        Ending::NoBreak | Ending::Either => Some(ANY_ENDING.to_owned()),
    }));
    spelled
}
