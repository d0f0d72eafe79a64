//! Reads the KEY of `press`.

use super::vocabulary::{KEY_SYNONYMS, KEYS, MODIFIERS, meant_by};
use super::words::{Parsed, Words};
use crate::model::text::{nearest, suggest};

/// A key with its modifiers, in Playwright's spelling.
pub fn chord(words: &mut Words) -> Parsed<String> {
    let written = words.argument("a key")?;
    // The last key may be `+` itself.
    let (held, last) = match written.strip_suffix('+').unwrap_or(&written).rfind('+') {
        Some(at) => (written[..at].split('+').collect(), &written[at + 1..]),
        None => (Vec::new(), written.as_str()),
    };
    let mut keys = Vec::new();
    for name in held {
        let unknown = || words.unknown(name, "modifier key", suggest(name, MODIFIERS));
        keys.push(named(name).filter(|key| MODIFIERS.contains(key)).ok_or_else(unknown)?);
    }
    keys.push(match last.as_bytes() {
        b" " => "Space",
        [sign] if sign.is_ascii_graphic() => last,
        _ => named(last).ok_or_else(|| {
            let hint = match nearest(last, KEYS.into_iter().chain(MODIFIERS)) {
                Some(close) => format!("did you mean `{close}`?"),
                None => {
                    "name a key such as Enter, Escape or Control+a; use `click` for a button, `fill` for text".into()
                }
            };
            words.unknown(last, "key", hint)
        })?,
    });
    Ok(keys.join("+"))
}

fn named(name: &str) -> Option<&'static str> {
    KEYS.into_iter().chain(MODIFIERS).find(|key| key.eq_ignore_ascii_case(name)).or(meant_by(name, &KEY_SYNONYMS))
}
