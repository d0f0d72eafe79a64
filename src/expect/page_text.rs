//! Holds a page's URL, its title or an element's text against a pattern.

use super::Variables;
use super::output::Output;
use super::stream::{Whole, capture_whole};
use crate::model::text::squeeze;
use crate::model::{Fault, Status};

/// What each `[..name]` captured, if the whole text matches. Any run of white space counts as one space.
pub fn capture(pattern: &str, text: &str, variables: &Variables) -> Result<Option<Variables>, Box<Fault>> {
    // Between marks, neither an empty text nor `...` has the meaning that it has as a line of output.
    let [expected, actual] = [pattern, text].map(|each| format!("|{}|", squeeze(each)));
    let variables = variables.iter().map(|(name, value)| (name.clone(), squeeze(value))).collect();
    let output = &Output::new(actual.as_bytes(), false);
    match capture_whole(Whole { label: "the text", expected: &expected, output }, &variables) {
        Err(fault) if fault.status == Status::Failed => Ok(None),
        other => other.map(Some),
    }
}
