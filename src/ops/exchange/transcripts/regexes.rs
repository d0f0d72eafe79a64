//! The regular expressions of cram and scrut, in the syntax of the `regex` crate and for a whole line.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Python,
    /// That of the `regex` crate, with leniency for what Python allows.
    Scrut,
}

/// An error says what cannot be expressed.
pub fn translate(source: &str, syntax: Syntax) -> Result<String, String> {
    let (mut regex, mut depth, mut chars) = (String::new(), 0_usize, source.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '\\' => regex += &escape(&mut chars, syntax)?,
            '[' => regex += &class(&mut chars, syntax)?,
            '{' => regex += &repetition(&mut chars, syntax),
            '}' | ']' => regex.extend(['\\', c]),
            // Both tools anchor the ends of the expression, and not those of each alternative.
            '|' if depth == 0 => regex += if syntax == Syntax::Python { ".*|" } else { ".*|.*" },
            _ => {
                depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
                regex.push(c);
            }
        }
    }
    let words = |cause: regex::Error| cause.to_string().lines().last().unwrap_or_default().replace("error: ", "");
    regex::Regex::new(&regex).map_err(words)?;
    Ok(regex)
}

fn escape(chars: &mut Peekable<Chars<'_>>, syntax: Syntax) -> Result<String, String> {
    let c = chars.next().ok_or("it ends in a `\\`")?;
    Ok(match c {
        'Z' if syntax == Syntax::Python => r"\z".to_owned(),
        '0' if syntax == Syntax::Python => {
            let digits = (0..2).map_while(|_| chars.next_if(|digit| digit.is_digit(8))?.to_digit(8));
            format!(r"\x{:02x}", digits.fold(0, |code, digit| code * 8 + digit))
        }
        _ if c.is_ascii_alphabetic() || (c.is_ascii_digit() && syntax == Syntax::Python) => format!("\\{c}"),
        _ => regex::escape(&c.to_string()),
    })
}

/// After a `[`. The `regex` crate has operators in a class, where Python has plain signs.
fn class(chars: &mut Peekable<Chars<'_>>, syntax: Syntax) -> Result<String, String> {
    let mut class = String::from("[");
    class.extend(chars.next_if_eq(&'^'));
    let start = class.len();
    loop {
        let c = chars.next().ok_or("a `[` is never closed")?;
        // scrut ends a class at the last `]` before the next `[`.
        let closes_later = || {
            let mut rest = chars.clone();
            while let Some(next) = rest.next() {
                match next {
                    '\\' => _ = rest.next(),
                    '[' | ']' => return next == ']',
                    _ => {}
                }
            }
            false
        };
        match c {
            ']' if class.len() > start && !(syntax == Syntax::Scrut && closes_later()) => return Ok(class + "]"),
            '\\' => class += &escape(chars, syntax)?,
            '[' | ']' | '&' | '~' | '$' => class.extend(['\\', c]),
            '-' if class.ends_with('-') => class += r"\-",
            _ => class.push(c),
        }
    }
}

/// After a `{`, which is plain unless a count follows.
fn repetition(chars: &mut Peekable<Chars<'_>>, syntax: Syntax) -> String {
    let inner: String = chars.clone().take_while(|c| c.is_ascii_digit() || *c == ',').collect();
    let is_open_ended = inner.starts_with(',') || inner.ends_with(',');
    let is_count = !inner.is_empty()
        && inner.matches(',').count() <= 1
        && chars.clone().nth(inner.len()) == Some('}')
        && (syntax == Syntax::Python || !is_open_ended);
    if !is_count {
        return r"\{".to_owned();
    }
    chars.nth(inner.len());
    format!("{{{}{inner}}}", if inner.starts_with(',') { "0" } else { "" })
}
