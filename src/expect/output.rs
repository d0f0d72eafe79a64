//! A program's output as text.

use super::lines::Lines;
use crate::model::Strip;
use regex::bytes::Regex;
use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

#[derive(Clone, Debug, Default)]
pub struct Output {
    raw: String,
    /// What is compared, where it differs from `raw` in more than the last line breaks.
    normal: Option<String>,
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

/// The start and the end of an output of `total` bytes, for a person to read.
pub fn ends_joined(head: &[u8], tail: &[u8], total: u64) -> String {
    if (head.len() + tail.len()) as u64 == total {
        return decode(&[head, tail].concat());
    }
    // Cut between words: half a secret would no longer be recognised and masked.
    let head = &head[..head.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0)];
    let tail = &tail[tail.iter().position(u8::is_ascii_whitespace).map_or(tail.len(), |at| at + 1)..];
    format!("{}\n⋮ {} bytes left out\n{}", decode(head), total - (head.len() + tail.len()) as u64, decode(tail))
}

/// As much of an output as a fault keeps.
pub fn without_middle(text: &str) -> String {
    const END_BYTES: usize = 512 << 10;
    let (head, rest) = text.as_bytes().split_at(text.len().min(END_BYTES));
    ends_joined(head, &rest[rest.len().saturating_sub(END_BYTES)..], text.len() as u64)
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
    for line in text.split('\n') {
        normal.push_str(trim_line(&without_colour(line)));
        normal.push('\n');
    }
    normal.truncate(normal.trim_end_matches('\n').len());
    normal
}

/// None where `normalize` would only take off the last line breaks, so that a large output need not be copied.
pub fn normalized_copy(text: &str) -> Option<String> {
    let is_plain = !text.contains('\x1b') && text.split('\n').all(|line| trim_line(line).len() == line.len());
    (!is_plain).then(|| normalize(text))
}

/// Output without what the key `strip` names.
pub fn stripped(bytes: Vec<u8>, strips: &[Strip]) -> Vec<u8> {
    static CRLF: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\r(\n)").expect("a valid expression"));
    // A control sequence, a command for the terminal such as a link, or a short escape.
    static ANSI: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])")
            .expect("a valid expression")
    });
    strips.iter().fold(bytes, |bytes, strip| {
        let regex = match strip {
            Strip::Crlf => &CRLF,
            Strip::Ansi => &ANSI,
        };
        regex.replace_all(&bytes, b"$1").into_owned()
    })
}

impl Output {
    pub fn new(bytes: &[u8], is_exact: bool) -> Self {
        Self::from_bytes(bytes.to_vec(), is_exact)
    }

    /// Plain output is kept once, however large it is.
    pub fn from_bytes(bytes: Vec<u8>, is_exact: bool) -> Self {
        let raw = String::from_utf8(bytes).unwrap_or_else(|invalid| decode(invalid.as_bytes()));
        Self { normal: (!is_exact).then(|| normalized_copy(&raw)).flatten(), raw, is_exact }
    }

    /// As it was printed.
    pub fn raw(&self) -> &str {
        &self.raw
    }

    /// As it is compared.
    pub fn text(&self) -> &str {
        if self.is_exact { &self.raw } else { self.normal.as_deref().unwrap_or(&self.raw).trim_end_matches('\n') }
    }

    /// Exact output that ends in a line break has an empty last line, so that a missing break shows.
    pub fn lines(&self) -> Lines<'_> {
        Lines::new(self.text())
    }
}
