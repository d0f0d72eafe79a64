//! Writes a test's name as a line of a `tests` block.

use super::tokens::Language;
use crate::model::name_parts;

/// `*` takes the place of all that is unknown until the test runs, or that a selector cannot spell.
pub fn selector(language: Language, parts: &[String]) -> String {
    let mut pieces: Vec<String> = parts.iter().flat_map(|part| name_parts(part)).map(spelled).collect();
    if let Some(first) = pieces.first_mut().filter(|first| first.starts_with(['#', '`', '~'])) {
        first.insert_str(0, "./");
    }
    let separator = if language == Language::Script { " > " } else { "::" };
    // A piece may end in the start of a separator.
    for piece in &mut pieces {
        if name_parts(&["a", piece.as_str(), "b"].join(separator)) != ["a", piece.as_str(), "b"] {
            *piece = piece.replace([':', '>', '›'], "*");
        }
    }
    pieces.join(separator)
}

fn spelled(piece: &str) -> String {
    let last_bracket = piece.rfind(']');
    let mut text = String::new();
    for (at, c) in piece.char_indices() {
        // A `[` that stays open would take in the next separator, and `${` would be a variable.
        let is_special = c.is_control()
            || (c == '[' && last_bracket.is_none_or(|last| last < at))
            || (c == '$' && piece[at..].starts_with("${"));
        if !(is_special || c == '*') {
            text.push(c);
        } else if !text.ends_with('*') {
            text.push('*');
        }
    }
    if text.is_empty() { "*".to_owned() } else { text }
}
