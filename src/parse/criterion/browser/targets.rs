//! Reads the TARGET of a step.

use super::vocabulary::{ROLE_SYNONYMS, ROLES, meant_by};
use super::words::{Parsed, Words};
use crate::model::text::nearest;
use crate::model::{Locator, PageTarget};

const MOST_NESTED: usize = 8;

pub fn target(words: &mut Words) -> Parsed<PageTarget> {
    nested(words, 1)
}

fn nested(words: &mut Words, depth: usize) -> Parsed<PageTarget> {
    if depth > MOST_NESTED {
        return Err(words.problem(format!("a target has at most {MOST_NESTED} parts"), "leave out an `in`"));
    }
    let locator = locator(words)?;
    let within = if words.takes("in") { Some(Box::new(nested(words, depth + 1)?)) } else { None };
    Ok(PageTarget { locator, within })
}

fn locator(words: &mut Words) -> Parsed<Locator> {
    let is_text = |words: &Words| words.peek().is_some_and(|word| word.is_quoted);
    if is_text(words) {
        return words.name("a text").map(Locator::Text);
    } else if words.takes("testid") {
        return words.name("a test id").map(Locator::TestId);
    } else if words.takes("css") {
        return words.name("a selector").map(Locator::Css);
    }
    let word = words.argument("a target")?;
    let Some(role) = ROLES.into_iter().find(|role| role.eq_ignore_ascii_case(&word)) else {
        let known = ROLES.into_iter().chain(["testid", "css", "url", "title"]);
        let known = known.filter(|known| !known.eq_ignore_ascii_case(&word));
        let hint = match meant_by(&word, &ROLE_SYNONYMS).or_else(|| nearest(&word, known)) {
            _ if word.starts_with(['#', '.', '[']) => "write a selector as `css \"SELECTOR\"`".to_owned(),
            Some(close) => format!("did you mean `{close}`? A text goes between double quotes"),
            None => "put a text between double quotes, or name a role such as button, link, heading or textbox".into(),
        };
        return Err(words.unknown(&word, "role", hint));
    };
    Ok(Locator::Role { role, name: if is_text(words) { Some(words.name("a name")?) } else { None } })
}
