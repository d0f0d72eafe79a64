//! A program's output as text.

use crate::model::Strip;
use regex::bytes::Regex;
use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

#[derive(Clone, Debug, Default)]
pub struct Output {
    /// As it was printed.
    pub raw: String,
    /// As it is compared.
    pub text: String,
    pub is_exact: bool,
}

/// UTF-8, with any other byte as `\xNN`.
pub fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// Removes what sets a colour. Other escapes, such as those that move the cursor, are output like any other.
pub fn without_colour(text: &str) -> Cow<'_, str> {
    if !text.contains('\x1b') {
        return Cow::Borrowed(text);
    }
    let mut pieces = text.split('\x1b');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let coloured = piece.strip_prefix('[').and_then(|rest| {
            rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';' || c == ':').strip_prefix('m')
        });
        // grep closes each colour with `[K`, and `tput sgr0` opens with `(B`.
        match coloured.or(piece.strip_prefix("[K")).or(piece.strip_prefix("(B")) {
            Some(rest) => plain.push_str(rest),
            None => plain.extend(["\x1b", piece]),
        }
    }
    Cow::Owned(plain)
}

pub fn trim_line(line: &str) -> &str {
    line.trim_end_matches([' ', '\t', '\r'])
}

pub fn normalize(text: &str) -> String {
    let mut normal = String::with_capacity(text.len());
    for line in without_colour(text).split('\n') {
        normal.push_str(trim_line(line));
        normal.push('\n');
    }
    normal.truncate(normal.trim_end_matches('\n').len());
    normal
}

/// Output without what the key `strip` names.
pub fn stripped<'a>(bytes: &'a [u8], strips: &[Strip]) -> Cow<'a, [u8]> {
    static CRLF: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\r(\n)").expect("a valid expression"));
    // A control sequence, a command for the terminal such as a link, or a short escape.
    static ANSI: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
            .expect("a valid expression")
    });
    strips.iter().fold(Cow::Borrowed(bytes), |bytes, strip| {
        let regex = match strip {
            Strip::Crlf => &CRLF,
            Strip::Ansi => &ANSI,
        };
        Cow::Owned(regex.replace_all(&bytes, b"$1").into_owned())
    })
}

impl Output {
    pub fn new(bytes: &[u8], is_exact: bool) -> Self {
        let raw = decode(bytes);
        Self { text: if is_exact { raw.clone() } else { normalize(&raw) }, raw, is_exact }
    }

    /// Exact output that ends in a line break has an empty last line, so that a missing break shows.
    pub fn lines(&self) -> Vec<&str> {
        if self.text.is_empty() { Vec::new() } else { self.text.split('\n').collect() }
    }
}
