//! What a spec leaves unverified.

use super::{Code, Diagnostic, Waiver};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    /// The bare id, layer or journey.
    pub of: String,
    /// The rule that found it.
    pub rule: Code,
    pub message: String,
    /// Where `of` is defined, relative to the root.
    pub file: String,
    pub location: PathBuf,
    pub line: usize,
    /// The spec that answers for it.
    pub spec: String,
    /// A block that would close it, once its check is filled in.
    pub block: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub gaps: Vec<Gap>,
    /// The waivers that excuse a gap.
    pub waivers: Vec<Waiver>,
    pub diagnostics: Vec<Diagnostic>,
}
