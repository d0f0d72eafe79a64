//! Finds a password in a line of a spec that a report quotes. The line may be an invalid step.

use super::steps::parse;
use crate::model::names_password;
use crate::model::text::nearest;
use regex::Regex;
use std::sync::LazyLock;

/// A verb, a target and the rest, first with the word `with` and then without it.
static SHAPES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let shapes = [
        r#"(?i)^(\w+)\s(.*?)\s(with\s*(["“”„'‘].*))"#,
        r"(?i)^(\w+)\s(.*?)\s(with\s+(.+))",
        r#"^(\w+)\s(.*?["”'])\s+((.+))"#,
    ];
    shapes.into_iter().filter_map(|shape| Regex::new(shape).ok()).collect()
});

pub struct WrittenPassword {
    /// The end of the line, as in `with "tea"`.
    pub phrase: String,
    pub text: String,
}

pub fn password_on(line: &str) -> Option<WrittenPassword> {
    const QUOTES: [char; 7] = ['"', '“', '”', '„', '\'', '‘', '’'];
    let line = line.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '>' | '#')).trim_end();
    let verb = line.split_whitespace().next().filter(|_| line.contains(QUOTES))?;
    nearest(verb, ["fill", "type", "enter"])?;
    let parts = SHAPES.iter().find_map(|shape| shape.captures(line))?;
    let text = match parse(line, 1, &mut Vec::new()).first() {
        Some(step) => step.action.password()?.to_owned(),
        None => names_password(&parts[2]).then(|| parts[4].trim_matches(QUOTES).to_owned())?,
    };
    (!text.contains("${")).then(|| WrittenPassword { phrase: parts[3].to_owned(), text })
}
