//! Small helpers for words.

use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

/// The candidate that `word` most likely misspells.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = clip(word, 80).to_lowercase();
    let allowed = (word.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// A hint for a word that is none of `known`.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str> + Clone) -> String {
    match nearest(word, known.clone()) {
        Some(close) => format!("did you mean `{close}`?"),
        None => format!("use one of: {}", known.into_iter().collect::<Vec<_>>().join(", ")),
    }
}

/// Lower-case words joined by hyphens, in any script.
pub fn slug(text: &str) -> String {
    let lower = text.to_lowercase().replace(['\'', '’'], "");
    lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// The text on one line, with single spaces.
pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `limit` characters, and `…` where more followed.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `1 spec`, `2 specs`, `2 criteria`.
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun) {
        (1, _) => format!("1 {noun}"),
        _ if noun.ends_with("criterion") => format!("{number} {}a", noun.trim_end_matches("on")),
        _ => format!("{number} {noun}s"),
    }
}

/// The names, or only how many there are if that is more than three.
pub fn names_or_count(names: &[&str], noun: &str) -> String {
    if names.len() > 3 { count(names.len(), noun) } else { names.join(", ") }
}

/// The text with control characters spelled out, so that it cannot steer a terminal or break a line.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && c != '\t' {
            let _ = write!(shown, "\\x{:02x}", c as u32);
        } else {
            shown.push(c);
        }
    }
    shown
}

/// One shell word that stands for exactly this text.
pub fn quote(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || "-_./:,+@%=#".contains(c);
    if !word.is_empty() && word.chars().all(plain) && !word.starts_with('#') {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// `40ms`, `1.5s`, `2m`.
pub fn duration(time: Duration) -> String {
    match time.as_millis() {
        ms @ 0..1000 => format!("{ms}ms"),
        ms if ms % 60_000 == 0 => format!("{}m", ms / 60_000),
        ms if ms % 1000 == 0 => format!("{}s", ms / 1000),
        _ => format!("{:.1}s", time.as_secs_f64()),
    }
}

/// SHA-256, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex(&Sha256::digest(bytes))
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::with_capacity(bytes.len() * 2), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

/// Whether the shell takes this as a variable's name.
pub fn is_variable(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The text, cut at each sign that a variable's name cannot hold.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

/// The name in a `${NAME}` at the start of `text`.
pub fn variable_at(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("${")?;
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?;
    Some(&rest[..end]).filter(|name| is_variable(name) && rest[end..].starts_with('}'))
}

/// The name in a wildcard at the start of `text`; empty for `[..]`.
pub fn wildcard_at(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("[..")?;
    let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '-')?;
    rest[end..].starts_with(']').then(|| &rest[..end])
}

/// The names of the wildcards in a pattern.
pub fn captures_in(text: &str) -> BTreeSet<&str> {
    text.match_indices("[..").filter_map(|(at, _)| wildcard_at(&text[at..])).filter(|name| !name.is_empty()).collect()
}

/// Replaces each `${NAME}` for which `value` has one. What is put in is not looked at again.
pub fn substitute(text: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some(at) = rest.find("${") {
        done.push_str(&rest[..at]);
        let found = variable_at(&rest[at..]).and_then(|name| Some((name.len() + 3, value(name)?)));
        let (length, replacement) = found.unwrap_or((2, "${".to_owned()));
        done.push_str(&replacement);
        rest = &rest[at + length..];
    }
    done + rest
}

/// Puts each variable after those that its value names, so that the order of writing decides no value.
pub fn in_filling_order(mut waiting: Vec<(String, String)>) -> Vec<(String, String)> {
    let mut ordered = Vec::with_capacity(waiting.len());
    while !waiting.is_empty() {
        let unset: BTreeSet<String> = waiting.iter().map(|(name, _)| name.clone()).collect();
        let is_ready = |(name, value): &(String, String)| {
            let mut named = value.match_indices("${").filter_map(|(at, _)| variable_at(&value[at..]));
            named.all(|other| other == name || !unset.contains(other))
        };
        // Variables that name each other have no right order, so the alphabet gives them one.
        let is_circle = !waiting.iter().any(is_ready);
        ordered.extend(
            waiting.extract_if(.., |each| if is_circle { unset.first() == Some(&each.0) } else { is_ready(each) }),
        );
    }
    ordered
}

/// Resolves `.` and `..` by the words alone.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// The media type of an image, by its content.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(512)]);
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => (start.trim_start().starts_with('<') && start.contains("<svg") && !start.contains("<html"))
            .then_some("image/svg+xml"),
    }
}

/// Whether a file's name is that of a screenshot, a recording or a log.
pub fn is_evidence(path: &str) -> bool {
    const ENDINGS: [&str; 11] = ["png", "jpg", "jpeg", "gif", "webp", "svg", "mp4", "webm", "pdf", "log", "txt"];
    path.rsplit_once('.').is_some_and(|(_, ending)| ENDINGS.contains(&ending.to_lowercase().as_str()))
}

/// The words of a JSON text that stand outside its strings.
pub fn bare_words(json: &str) -> impl Iterator<Item = &str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    json.split(move |c: char| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_quoted || c.is_whitespace() || "\"[]{},:".contains(c)
    })
}

/// The first integer in a JSON text or a YAML scalar that takes more than 64 bits, and so would be read as the nearest float.
pub fn rounded_integer(json: &str) -> Option<&str> {
    bare_words(json).find(|word| {
        let unsigned = word.trim_start_matches(['-', '+']);
        let prefixed = |(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, radix));
        let (digits, radix) =
            [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(prefixed).unwrap_or((unsigned, 10));
        let most = if word.starts_with('-') { i64::MIN.unsigned_abs() } else { u64::MAX };
        let is_integer = !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix));
        is_integer && !u64::from_str_radix(digits, radix).is_ok_and(|size| size <= most)
    })
}
