//! `import` and `export`: a spec from a `rubric.json` with its neighbours, and the way back; and a spec
//! from another tool's test file.

mod any_file;
mod entry;
mod export;
mod fields;
mod input;
mod rubric;
mod transcripts;
mod words;

pub use any_file::import;
pub use export::export;
pub use transcripts::{ImportOptions, Tool};

use crate::model::{Diagnostic, Spec};
use serde_json::{Map, Value};
use std::sync::Arc;

type Object = Map<String, Value>;

const RUBRIC: &str = "rubric.json";
const JOURNEYS: &str = "e2e-cases.json";

/// The front matter key that keeps what a rubric says beyond its items, and specrun has no setting for.
const KEPT: &str = "rubric";

/// Each pair is specrun's word, then the rubric's.
type Spellings = [(&'static str, &'static str)];
const LEVELS: &Spellings =
    &[("must", "essential"), ("should", "important"), ("could", "optional"), ("pitfall", "pitfall")];
const MINIMUMS: &Spellings = &[("must", "minEssentialPerLayer"), ("pitfall", "minPitfallsPerLayer")];
const CATEGORIES: &Spellings = &[
    ("core", "core"),
    ("negative", "negative"),
    ("boundary", "boundary"),
    ("cross-feature", "crossFeature"),
    ("persistence", "persistence"),
    ("ui-journey", "uiJourney"),
];

/// What a command made, and what it could not carry over.
pub struct Exchanged {
    /// The spec, or a line about each file that was written.
    pub text: String,
    pub diagnostics: Vec<Diagnostic>,
}

fn ours(spellings: &Spellings, word: &str) -> Option<&'static str> {
    spellings.iter().find(|(_, theirs)| *theirs == word).map(|(ours, _)| *ours)
}

fn theirs(spellings: &Spellings, word: &str) -> Option<&'static str> {
    spellings.iter().find(|(ours, _)| *ours == word).map(|(_, theirs)| *theirs)
}

/// Import asks the parser what it makes of a text, so that the two cannot disagree.
fn parsed(text: &str) -> Spec {
    crate::parse::spec("imported.spec.md", text.to_owned(), &Arc::default())
}

fn first_error(text: &str) -> Option<String> {
    parsed(text).diagnostics.into_iter().find(Diagnostic::is_error).map(|problem| problem.message)
}

/// A value as a list: anything else is a list of one, and null of none.
fn listed(value: Option<&Value>) -> &[Value] {
    match value {
        None | Some(Value::Null) => &[],
        Some(Value::Array(items)) => items,
        Some(one) => std::slice::from_ref(one),
    }
}

fn text_of<'a>(object: &'a Object, field: &str) -> Option<&'a str> {
    object.get(field)?.as_str().filter(|text| !text.trim().is_empty())
}
