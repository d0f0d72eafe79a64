//! Whether a search that found nothing in a file may have missed its text. Nothing is decoded by a guess.

use crate::model::encoding::Decoded;
use regex::Regex;

const ARCHIVES: [&[u8]; 5] = [b"\x1f\x8b\x08", b"PK\x03\x04", b"\xfd7zXZ\0", b"\x28\xb5\x2f\xfd", b"BZh91AY"];

/// Why the text is out of reach. None for text that was read whole, and for a binary file, whose bytes were searched.
pub fn reason(bytes: &[u8], read: &Decoded, regex: &Regex, is_named: bool) -> Option<&'static str> {
    let has_nul = read.text.contains('\0');
    let is_text = || read.text.chars().all(|c| c == '\0' || is_printed(c));
    if is_named && ARCHIVES.iter().any(|start| bytes.starts_with(start)) {
        Some("it is compressed")
    } else if read.is_malformed && read.encoding != encoding_rs::UTF_8 {
        Some("it is not valid UTF-16")
    } else if has_nul && (is_wide_text(bytes) || is_text() && regex.is_match(&read.text.replace('\0', ""))) {
        Some("it looks like UTF-32, or UTF-16 with no BOM")
    } else if read.is_malformed && !has_nul && seeks_more_than_ascii(regex.as_str()) && is_text() {
        Some("it is not UTF-8, and the pattern is not ASCII")
    } else {
        None
    }
}

fn is_printed(c: char) -> bool {
    !c.is_ascii_control() || c.is_ascii_whitespace() || c == '\x1b'
}

/// ASCII is the same in Latin-1 and its like, so a search for it misses nothing there.
fn seeks_more_than_ascii(pattern: &str) -> bool {
    let pattern = pattern.replace(r"\\", "");
    !pattern.is_ascii() || [r"\x", r"\u", r"\U", r"\p"].iter().any(|escape| pattern.contains(escape))
}

fn is_wide_text(bytes: &[u8]) -> bool {
    let (pairs, fours) = (bytes.as_chunks::<2>().0, bytes.as_chunks::<4>().0);
    let utf16 = |order: fn([u8; 2]) -> u16| char::decode_utf16(pairs.iter().copied().map(order)).map(Result::ok);
    let utf32 = |order: fn([u8; 4]) -> u32| fours.iter().copied().map(order).map(char::from_u32);
    [u16::from_le_bytes, u16::from_be_bytes].into_iter().any(|order| reads_as_text(utf16(order)))
        || [u32::from_le_bytes, u32::from_be_bytes].into_iter().any(|order| reads_as_text(utf32(order)))
}

/// Most pairs of bytes make some character, so it takes a line end or a majority of ASCII too.
fn reads_as_text(characters: impl Iterator<Item = Option<char>>) -> bool {
    let (mut all, mut ascii, mut has_line) = (0_usize, 0, false);
    for character in characters {
        let Some(c) = character.filter(|c| is_printed(*c)) else { return false };
        (all, ascii, has_line) = (all + 1, ascii + usize::from(c.is_ascii()), has_line || c == '\n');
    }
    has_line || ascii * 2 > all
}
