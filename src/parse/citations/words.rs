//! Cuts text into runs of letters and runs of digits, so that `FR-012`, `fr_12` and `Fr12` read alike.

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    /// What stands between it and the word before.
    pub gap: &'a str,
    pub start: usize,
}

impl Word<'_> {
    pub fn is_number(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    pub fn is_upper(&self) -> bool {
        !self.text.contains(|c: char| c.is_ascii_lowercase())
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// The sign that ties it to the word before, as within an id.
    pub fn tie(&self) -> Option<&'static str> {
        match self.gap {
            "-" | "\u{2010}" | "\u{2011}" => Some("-"),
            gap => ["", "_", ".", "/"].into_iter().find(|tie| *tie == gap),
        }
    }
}

/// In an identifier, a capital starts a new word too.
pub fn words(text: &str, is_identifier: bool) -> Vec<Word<'_>> {
    let (bytes, mut all, mut end) = (text.as_bytes(), Vec::new(), 0);
    let goes_on = |at: usize| {
        let (before, own) = (bytes[at - 1], bytes[at]);
        let is_hump = own.is_ascii_uppercase()
            && (before.is_ascii_lowercase() || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        own.is_ascii_alphanumeric() && own.is_ascii_digit() == before.is_ascii_digit() && !(is_identifier && is_hump)
    };
    while let Some(start) = (end..bytes.len()).find(|at| bytes[*at].is_ascii_alphanumeric()) {
        let gap = &text[end..start];
        end = (start + 1..bytes.len()).find(|at| !goes_on(*at)).unwrap_or(bytes.len());
        all.push(Word { text: &text[start..end], gap, start });
    }
    all
}

/// The spelling under which ids are looked up: `FR 1.2` for `fr-01.2`. Only a `/`, or a sign between numbers, is kept.
pub fn key(words: &[Word<'_>]) -> String {
    let mut key = String::new();
    for (place, word) in words.iter().enumerate() {
        key += match word.tie() {
            _ if place == 0 => "",
            Some(tie) if tie == "/" || (word.is_number() && words[place - 1].is_number()) => tie,
            _ => " ",
        };
        let digits = word.text.trim_start_matches('0');
        key += &if digits.is_empty() { "0".to_owned() } else { digits.to_uppercase() };
    }
    key
}
