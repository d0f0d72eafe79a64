//! A `tests` block: selectors of tests in the project's own suites.

use crate::model::{Keys, Script};

#[derive(Clone, Debug, PartialEq)]
pub struct TestsCheck {
    /// Each with its line in the spec.
    pub selectors: Vec<Script>,
    pub suite: Option<String>,
}

impl TestsCheck {
    /// Each of the `texts` holds a selector on each line that is neither blank nor a comment.
    pub fn read(texts: &[Script], keys: &Keys) -> Self {
        let lines = texts.iter().flat_map(|each| (each.line..).zip(each.text.lines().map(str::trim)));
        let selectors = lines.filter(|(_, text)| !text.is_empty() && !text.starts_with('#'));
        Self {
            selectors: selectors.map(|(line, text)| Script { text: text.to_owned(), line }).collect(),
            suite: keys.string("suite"),
        }
    }
}
