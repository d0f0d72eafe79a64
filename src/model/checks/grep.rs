//! A `grep`: a regular expression is found in some files, or in none.

use crate::model::Keys;

#[derive(Clone, Debug, PartialEq)]
pub struct GrepCheck {
    pub pattern: String,
    /// Files, folders and globs; none for the working folder.
    pub places: Vec<String>,
    pub is_absent: bool,
}

impl GrepCheck {
    pub fn read(keys: &Keys) -> Self {
        let pattern = keys.string("grep").unwrap_or_default();
        Self { pattern, places: keys.strings("in"), is_absent: keys.is_set("absent") }
    }
}
