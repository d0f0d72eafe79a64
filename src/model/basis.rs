//! What the standing of an id or a statement rests on.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Basis {
    /// It has the criteria that it needs, and `tests` holds every case of all that cover it.
    pub complete: bool,
    /// The tests that cover it, by their places in the whole run, before any partition was taken.
    pub tests: Vec<usize>,
}

/// One for each id and each statement of a report, in their order. With these, `merge` needs no spec.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bases {
    pub ids: Vec<Basis>,
    pub statements: Vec<Basis>,
}
