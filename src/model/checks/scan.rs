//! A `scan`: a command gives a number, which must be within bounds.

use crate::model::{Figure, Keys, Script};

#[derive(Clone, Debug, PartialEq)]
pub struct ScanCheck {
    pub script: Script,
    /// A regular expression or a JSON pointer that finds the number.
    pub score: Option<String>,
    /// The file that holds it, in place of stdout.
    pub from: Option<String>,
    pub min: Option<Figure>,
    pub max: Option<Figure>,
}

impl ScanCheck {
    pub fn read(script: Script, keys: &Keys) -> Self {
        let (score, from) = (keys.string("score"), keys.string("from"));
        Self { script, score, from, min: keys.figure("min"), max: keys.figure("max") }
    }
}
