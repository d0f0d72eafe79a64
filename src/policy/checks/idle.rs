//! Patterns and shell text that pass whatever the product does.

use crate::model::CriterionOptions;
use crate::parse::shell::{Strength, strength};

/// Whether a pattern for a whole output takes any output.
pub fn takes_anything(expected: &str) -> bool {
    expected.contains("...") && expected.lines().all(|line| matches!(line.trim_end(), "..." | ""))
}

pub fn matches_anything(regex: &str) -> bool {
    regex::Regex::new(regex).is_ok_and(|regex| ["", "x", "\u{1} 9"].iter().all(|text| regex.is_match(text)))
}

/// `stops` says whether a failing statement ends the text, as in a script.
pub fn shell_can_fail(text: &str, stops: bool, asserts_output: bool, options: &CriterionOptions) -> bool {
    match strength(text, stops, !options.no_pipefail) {
        Strength::CanFail => true,
        Strength::OutputVaries => asserts_output,
        Strength::Constant => false,
    }
}
