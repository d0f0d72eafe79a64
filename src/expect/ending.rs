//! How the output of a command in an `exact` transcript ends.
//!
//! Both sides get one more line, which stands for the ending: an empty one for a line break, or else `[no-eol]`. Since
//! that line is always there, no pattern for a real line can match it by mistake.

use super::Variables;
use super::lines::Lines;
use super::output::Output;
use super::pattern::{Line, Pattern, compile};
use crate::parse::transcript::{ANY_ENDING, NO_BREAK, without_break_after_ending};

pub fn pattern(expected: &str, variables: &Variables) -> Result<Vec<Line>, String> {
    let mut lines = compile(without_break_after_ending(expected), variables, true)?;
    if let Some(last) = lines.last_mut().filter(|last| last.written == ANY_ENDING) {
        last.pattern = Pattern::Regex(Box::new(regex::Regex::new("").map_err(|cause| cause.to_string())?));
    }
    Ok(lines)
}

pub fn lines<'a>(expected: &str, output: &'a Output) -> Lines<'a> {
    match output.text() {
        "" if !expected.is_empty() => output.lines().and(""),
        text if !text.is_empty() && !text.ends_with('\n') => output.lines().and(NO_BREAK),
        _ => output.lines(),
    }
}
