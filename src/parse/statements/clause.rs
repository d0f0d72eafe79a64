//! One line of a statement: its checkbox, its number and its keyword.

use crate::parse::ids::newer::checkbox;
use crate::parse::markdown::outline::unmarked;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keyword {
    Given,
    When,
    Then,
    And,
}

#[rustfmt::skip]
const KEYWORDS: [(Keyword, &[&str]); 4] = [
    (Keyword::Given, &[
        "given", "dado", "dada", "dados", "dadas", "dato", "étant", "soit", "angenommen", "gegeben", "дано", "допустим",
        "假设", "假如", "假定", "给定", "前提",
    ]),
    (Keyword::When, &["when", "quando", "cuando", "quand", "lorsque", "wenn", "когда", "当", "もし"]),
    (Keyword::Then, &["then", "então", "entonces", "allora", "alors", "dann", "тогда", "то", "那么", "则", "ならば"]),
    (Keyword::And, &["and", "but", "e", "y", "et", "mas", "pero", "mais", "und", "aber", "и", "но", "并且", "而且", "且", "かつ"]),
];
const OBLIGATIONS: [&str; 7] = ["SHALL", "shall", "Shall", "MUST", "SHOULD", "MAY", "DEVE"];

#[derive(Debug)]
pub struct Clause {
    /// Without its checkbox and its number.
    pub text: String,
    /// Whether its checkbox is ticked, if it has one.
    pub tick: Option<bool>,
    /// The last part of a number that opens it: `#2`, `1.2` or `AC 2`.
    pub number: Option<u64>,
    pub keyword: Option<Keyword>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn keyword(word: &str) -> Option<Keyword> {
    let word = Some(word).filter(|word| word.len() <= 16)?.to_lowercase();
    KEYWORDS.iter().find(|(_, words)| words.contains(&word.as_str())).map(|(keyword, _)| *keyword)
}

/// The number that opens a text, and the rest.
fn numbered(text: &str) -> Option<(u64, &str)> {
    let after_sign = text.strip_prefix("AC").unwrap_or(text).trim_start_matches([' ', '#']);
    let rest = after_sign.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let digits = after_sign[..after_sign.len() - rest.len()].trim_end_matches('.');
    let words = rest.trim_start_matches([' ', ':', '：', ')', '-', '–', '—']);
    // `404 is returned` and `2.5 seconds pass` open with a quantity.
    let is_number = after_sign.len() < text.len()
        || rest.starts_with([':', '：', ')'])
        || (digits.contains('.') && words.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase()));
    let number = digits.rsplit('.').next()?.parse::<u32>().ok()?;
    (is_number && (rest.is_empty() || words.len() < rest.len())).then_some((number.into(), words))
}

impl Clause {
    pub fn read(marked: &str) -> Self {
        let plain = unmarked(marked);
        let (length, tick) = checkbox(&plain).unzip();
        let rest = plain[length.unwrap_or(0)..].trim_start();
        let (number, text) = numbered(rest).map_or((None, rest), |(number, text)| (Some(number), text));
        // `E-mail` opens with no keyword.
        let first = text.split([' ', ':', '：', ',', '，']).next().unwrap_or_default();
        Self { keyword: keyword(first.trim_matches(['*', '_'])), text: text.to_owned(), tick, number }
    }
}

/// Whether a text says what must follow.
pub fn has_outcome(text: &str) -> bool {
    words(text).any(|word| keyword(word) == Some(Keyword::Then)) || has_obligation(text)
}

pub fn has_obligation(text: &str) -> bool {
    words(text).any(|word| OBLIGATIONS.contains(&word))
}
