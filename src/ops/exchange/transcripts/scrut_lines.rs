//! What an expected line means to scrut: text, then a rule and a quantifier in brackets, as in `(glob+)`.

use super::pieces::{Ending, Expected, Piece, glob, text};
use super::regexes::{Syntax, translate};
use crate::expect::decode;

/// A line in which nothing is special.
pub fn as_written(line: &[u8]) -> Expected {
    Expected::of(vec![text(line)], Ending::Break)
}

/// In a cram file, a `\` in a glob makes a wildcard plain. An error says what is lost.
pub fn read(line: &str, is_in_cram_file: bool) -> Result<Expected, String> {
    let Some((before, brackets)) = line.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) else {
        return Ok(as_written(line.as_bytes()));
    };
    let rule = brackets.strip_suffix(['?', '*', '+']).unwrap_or(brackets);
    let count = brackets[rule.len()..].chars().next();
    // Only `equal` and `no-eol` look at the line break.
    let (pieces, ending) = match (before.strip_suffix(char::is_whitespace), rule) {
        (Some(body), "equal" | "eq") => (vec![text(body.as_bytes())], Ending::Break),
        (Some(body), "") if count.is_some() => (vec![text(body.as_bytes())], Ending::Break),
        (Some(body), "no-eol") => (vec![text(body.as_bytes())], Ending::NoBreak),
        (Some(body), "escaped" | "esc") => {
            (vec![text(&unescape(body.strip_suffix(" (no-eol)").unwrap_or(body))?)], Ending::Either)
        }
        (Some(body), "glob" | "gl") => {
            let marks = [" (escaped)", r" \(escaped\)", " (esc)", r" \(esc\)"];
            let escaped = marks.iter().find_map(|mark| body.strip_suffix(mark));
            let body = escaped.map(unescape).transpose()?.map_or(body.to_owned(), |bytes| decode(&bytes));
            (glob(&body, is_in_cram_file), Ending::Either)
        }
        (Some(body), "regex" | "re") => {
            let regex = translate(body, Syntax::Scrut)
                .map_err(|cause| format!("specrun cannot read this regular expression: {cause}"))?;
            (vec![Piece::Regex(regex)], Ending::Either)
        }
        _ => return Ok(as_written(line.as_bytes())),
    };
    Ok(Expected { pieces, ending, count })
}

fn unescape(escaped: &str) -> Result<Vec<u8>, String> {
    let (mut bytes, mut chars) = (Vec::new(), escaped.chars());
    while let Some(c) = chars.next() {
        if c != '\\' {
            bytes.extend(c.to_string().bytes());
            continue;
        }
        let sign = chars.next().ok_or("this escaped line ends in a `\\`")?;
        if let Some(at) = "\\abefrtv".find(sign) {
            bytes.push(b"\\\x07\x08\x1b\x0c\r\t\x0b"[at]);
        } else if matches!(sign, 'x' | '0') {
            let digits: String = chars.by_ref().take(2).collect();
            let byte = u8::from_str_radix(&digits, if sign == 'x' { 16 } else { 8 }).ok().filter(|_| digits.len() == 2);
            bytes.push(byte.ok_or_else(|| format!("`\\{sign}{digits}` is no escape"))?);
        } else {
            bytes.extend(format!("\\{sign}").bytes());
        }
    }
    Ok(bytes)
}
