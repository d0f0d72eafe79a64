//! How a spec differs from its baseline, and whether its criteria can fail.

named_enum! {
    /// From harmless to worst.
    pub enum Class {
        Added = "added",
        Tightened = "tightened",
        /// Not provably tighter.
        Changed = "changed",
        Loosened = "loosened",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// A criterion, a requirement or a setting as `PATH::NAME`, or a file.
    pub name: String,
    pub class: Class,
    pub message: String,
    /// The spec that it belongs to, relative to the root.
    pub spec: String,
    /// Where it stands now, if it still does.
    pub line: Option<usize>,
    /// Both sides in words; empty where there is none.
    pub before: String,
    pub after: String,
    /// Digests of both sides, by which an approval knows them.
    pub subjects: [Option<String>; 2],
    pub approved_by: Option<String>,
    /// The ids and statements that it bears on, before and after, as `FILE::KEY`. None where it may bear on any.
    pub concerns: Option<Vec<String>>,
}

impl Change {
    pub fn needs_person(&self) -> bool {
        self.class >= Class::Changed && self.approved_by.is_none()
    }
}

named_enum! {
    pub enum Provability {
        Proven = "proven",
        Vacuous = "vacuous",
        Broken = "broken",
        Untried = "untried",
    }
}

impl Provability {
    pub fn is_red(self) -> bool {
        matches!(self, Self::Vacuous | Self::Broken)
    }
}

#[derive(Clone, Debug)]
pub struct Proof {
    pub result: Provability,
    pub why: String,
}

/// One change to the product, as `git diff -U0` cuts them.
#[derive(Clone, Debug)]
pub struct Hunk {
    /// From the root.
    pub file: String,
    pub location: std::path::PathBuf,
    pub line: usize,
    /// Its first line, or what happened to the whole file.
    pub summary: String,
    /// The tests that pass with it and not without it.
    pub missed_by: Vec<String>,
}
