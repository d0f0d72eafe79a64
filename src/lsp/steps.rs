//! The words that may come next in a step of a `browser` block.

use crate::model::ElementState;
use crate::parse::browser::vocabulary::{KEYS, MODIFIERS, ROLES, STEPS};
use regex::Regex;
use std::sync::LazyLock;

static QUOTED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|“[^”]*”"#).ok());

/// Stands for a quoted text.
const TEXT: &str = "_";

/// Each word with what it means. `before` is the line up to the word that is being typed.
pub fn next_words(before: &str) -> Vec<(&'static str, &'static str)> {
    let Some(quoted) = &*QUOTED else { return Vec::new() };
    let plain = quoted.replace_all(before.trim_start_matches([' ', '\t', '>']), TEXT).to_lowercase();
    if plain.contains(['"', '“', '#']) {
        return Vec::new();
    }
    let each = |words: &[&'static str], doc: &'static str| words.iter().map(|word| (*word, doc)).collect::<Vec<_>>();
    let targets =
        || [each(&ROLES, "An ARIA role"), vec![("testid", "testid \"total\""), ("css", "css \".cart\"")]].concat();
    let within = ("in", "Looks inside another target");
    let ends_target = |word: &str| word == TEXT || ROLES.contains(&word);
    match plain.split_whitespace().collect::<Vec<_>>()[..] {
        [] => STEPS.into(),
        ["press", ..] => [each(&KEYS, "A key"), each(&MODIFIERS, "A key to hold, as in Control+a")].concat(),
        ["accept" | "dismiss"] => vec![("dialog", "The next dialog")],
        ["see"] => {
            [vec![("no", "see no \"Error\""), ("url", "see url /about"), ("title", "see title \"Notes\"")], targets()]
                .concat()
        }
        ["see", .., "is"] => each(&ElementState::ALL.map(ElementState::name), "A state"),
        ["click" | "hover" | "check" | "uncheck" | "fill" | "drag"] | [_, .., "in" | "to"] | ["see", "no"] => targets(),
        ["see", count] if count.parse::<u32>().is_ok() => targets(),
        ["see", "url" | "title", ..] | ["open" | "screenshot", ..] | [.., "with" | "is", _] => Vec::new(),
        ["upload", TEXT] => vec![("to", "The field that takes the file")],
        ["fill", .., last] if ends_target(last) => vec![("with", "The text to fill in"), within],
        ["drag", ref rest @ .., last] if ends_target(last) && !rest.contains(&"to") => {
            vec![("to", "Where to drop it"), within]
        }
        ["see", "no", .., last] if ends_target(last) => vec![within],
        ["see", .., last] if ends_target(last) => vec![("is", "Its text or its state"), within],
        [_, .., last] if ends_target(last) => vec![within],
        _ => Vec::new(),
    }
}
