//! What an expected line means to cram and prysk.
//!
//! They add ` (no-eol)` and then ` (esc)` to a line of output before they compare it, so a glob or a regular expression
//! spells those out too.

use super::pieces::{Ending, Expected, Piece, glob, text};
use super::regexes::{Syntax, translate};
use crate::expect::decode;

/// `is_quoted` says whether some command holds these words, and so may print them. An error says what is lost.
pub fn read(line: &[u8], is_quoted: &dyn Fn(&str) -> bool) -> Result<Expected, String> {
    let written = decode(line);
    let literal = || Expected::of(vec![text(line)], Ending::Break);
    let (suffix, expected) = if let Some(pattern) = written.strip_suffix(" (re)") {
        // Python refuses such an expression, so only the very text matches.
        if pattern.starts_with(['+', '*', '?']) {
            return Ok(literal());
        }
        match regex(pattern) {
            Ok(expected) => (" (re)", expected),
            Err(_) if is_quoted(&written) => return Ok(literal()),
            Err(cause) => return Err(format!("specrun cannot read this regular expression: {cause}")),
        }
    } else if let Some(pattern) = written.strip_suffix(" (glob)") {
        (" (glob)", globbed(pattern))
    } else if let Some(escaped) = line.strip_suffix(b" (esc)") {
        (" (esc)", unmarked(&unescape(escaped)))
    } else {
        return Ok(unmarked(line));
    };
    // Before anything else, a line matches output that is just the same.
    Ok(if is_quoted(suffix) && expected.ending != Ending::NoBreak {
        let either = format!("(?:{}|{})", expected.regex(), literal().regex());
        Expected::of(vec![Piece::Regex(either)], expected.ending)
    } else {
        expected
    })
}

fn unmarked(line: &[u8]) -> Expected {
    match line.strip_suffix(b" (no-eol)") {
        Some(rest) => Expected::of(vec![text(rest)], Ending::NoBreak),
        None => Expected::of(vec![text(line)], Ending::Break),
    }
}

fn globbed(pattern: &str) -> Expected {
    let unescaped = pattern.strip_suffix(" (esc)").map(|escaped| decode(&unescape(escaped.as_bytes())));
    let pattern = unescaped.as_deref().unwrap_or(pattern);
    if let Some(pattern) = pattern.strip_suffix(" (no-eol)") {
        return Expected::of(glob(pattern, true), Ending::NoBreak);
    }
    let pieces = glob(pattern, true);
    let ending = if pieces.last() == Some(&Piece::Any) { Ending::Either } else { Ending::Break };
    Expected::of(pieces, ending)
}

fn regex(pattern: &str) -> Result<Expected, String> {
    // Where the output is escaped, `\\t` in the expression stands for a tab.
    let unescaped = pattern.strip_suffix(r" \(esc\)").map(|escaped| escaped.replace(r"\\", r"\"));
    let pattern = unescaped.as_deref().unwrap_or(pattern);
    let (pattern, ending) = match pattern.strip_suffix(r" \(no-eol\)") {
        Some(rest) => (rest, Ending::NoBreak),
        None if pattern.ends_with(".*") || pattern.ends_with(".+") => (pattern, Ending::Either),
        None => (pattern, Ending::Break),
    };
    let regex = translate(pattern, Syntax::Python)?;
    let has_choice = regex.contains(".*|");
    Ok(Expected::of(vec![Piece::Regex(if has_choice { format!("(?:{regex})") } else { regex })], ending))
}

/// Python's escapes in a string.
fn unescape(mut rest: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let [first, after @ ..] = rest {
        let number = |from: usize, length: usize, radix: u32| {
            let digits = std::str::from_utf8(after.get(from..from + length)?).ok()?;
            u32::from_str_radix(digits, radix)
                .ok()
                .filter(|_| !digits.starts_with('+'))
                .map(|code| (code, from + length))
        };
        let byte = |(code, length): (u32, usize)| (vec![code as u8], length);
        let letter = |(code, length)| Some((char::from_u32(code)?.to_string().into_bytes(), length));
        let escape = after.first().filter(|_| *first == b'\\').and_then(|sign| match sign {
            b'x' => number(1, 2, 16).map(byte),
            b'u' => number(1, 4, 16).and_then(letter),
            b'U' => number(1, 8, 16).and_then(letter),
            b'0'..=b'7' => (1..=3).rev().find_map(|length| number(0, length, 8)).map(byte),
            _ => br#"\'"abfnrtv"#.iter().position(|own| own == sign).map(|at| (vec![b"\\'\"\x07\x08\x0c\n\r\t\x0b"[at]], 1)),
        });
        let (more, length) = escape.unwrap_or((vec![*first], 0));
        bytes.extend(more);
        rest = &after[length..];
    }
    bytes
}

/// They also end a line at a carriage return, so a ` (no-eol)` before the last line is followed by the rest of its line.
pub fn joined(lines: Vec<Expected>) -> Vec<Expected> {
    let mut whole: Vec<Expected> = Vec::new();
    for line in lines {
        match whole.last_mut().filter(|last| last.ending == Ending::NoBreak) {
            Some(last) if last.regex().ends_with(r"\x{d}") || last.regex().ends_with(r"\r") => {
                last.pieces.extend(line.pieces);
                last.ending = line.ending;
            }
            Some(last) => {
                last.pieces.push(Piece::Text(" (no-eol)".to_owned()));
                whole.push(line);
            }
            None => whole.push(line),
        }
    }
    whole
}

/// prysk writes `$TMPDIR` for that folder in the output, before it compares.
pub fn with_temporary_folder(expected: &mut Expected, folder: &str) {
    let mut pieces: Vec<Piece> = Vec::new();
    for piece in std::mem::take(&mut expected.pieces) {
        match (pieces.last_mut(), piece) {
            (Some(Piece::Text(before)), Piece::Text(more)) => before.push_str(&more),
            (_, piece) => pieces.push(piece),
        }
    }
    for piece in pieces {
        match piece {
            Piece::Text(text) => {
                for (place, part) in text.split("$TMPDIR").enumerate() {
                    expected.pieces.extend((place > 0).then(|| Piece::Filled(folder.to_owned())));
                    expected.pieces.push(Piece::Text(part.to_owned()));
                }
            }
            Piece::Regex(regex) => expected.pieces.push(Piece::Regex(regex.replace(r"\$TMPDIR", folder))),
            other => expected.pieces.push(other),
        }
    }
}
