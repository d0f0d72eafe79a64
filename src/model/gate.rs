//! The gate's verdict, and what stands between a spec and `accept`.

use std::path::PathBuf;

named_enum! {
    /// From best to worst for whoever implements: with `Revise` there is work left for them.
    #[derive(Default)]
    pub enum Verdict {
        Accept = "accept",
        Block = "block",
        #[default]
        Revise = "revise",
    }
}

impl Verdict {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Accept => 0,
            Self::Revise => 1,
            Self::Block => 3,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Gate {
    pub verdict: Verdict,
    pub score: Score,
    /// The names of the `must` and `pitfall` tests that did not pass.
    pub blocking: Vec<String>,
    pub fixes: Vec<Fix>,
    /// What a reader should know, though it changes no verdict.
    pub notes: Vec<String>,
    /// The attempts have run out, so `Revise` became `Block`.
    pub is_stalled: bool,
    /// Set by `done`.
    pub completion: Option<Completion>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Completion {
    Earned,
    Forced { by: String, reason: String },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Score {
    /// None where no criterion is scored.
    pub total: Option<f64>,
    pub layers: Vec<(&'static str, f64)>,
}

/// One thing that is left.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// A test, an id or a file.
    pub of: String,
    pub message: String,
    /// It takes a person or another machine.
    pub needs_person: bool,
    pub place: Option<(PathBuf, usize)>,
}

impl Fix {
    pub fn mend(of: &str, message: impl Into<String>) -> Self {
        Self { of: of.to_owned(), message: message.into(), needs_person: false, place: None }
    }

    pub fn wait(of: &str, message: impl Into<String>) -> Self {
        Self { needs_person: true, ..Self::mend(of, message) }
    }

    pub fn at(self, location: &std::path::Path, line: usize) -> Self {
        Self { place: Some((location.to_owned(), line)), ..self }
    }
}

/// The record that an outcome comes from.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// The record's name in the ledger.
    pub record: String,
    pub by: String,
    pub is_human: bool,
    pub time: String,
    /// What changed since, if it is stale.
    pub stale: Option<&'static str>,
    /// Each with its name, and where its copy is.
    pub artifacts: Vec<(String, PathBuf)>,
}

/// One record of the ledger, in words.
#[derive(Clone, Debug)]
pub struct LogLine {
    pub time: String,
    pub kind: &'static str,
    pub by: String,
    pub is_human: bool,
    pub is_signed: bool,
    pub commit: Option<String>,
    pub summary: String,
    /// Relative to the root.
    pub file: String,
}

/// The open goal.
#[derive(Clone, Debug)]
pub struct GoalView {
    pub objective: String,
    pub specs: Vec<String>,
    pub checks: Vec<String>,
    pub by: String,
    pub time: String,
    pub attempts: usize,
    /// When the last attempt was, and what it said.
    pub last: Option<(String, Verdict)>,
    pub left: Vec<Fix>,
}
