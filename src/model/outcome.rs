//! What became of a test.

use std::path::PathBuf;
use std::time::Duration;

named_enum! {
    #[derive(Default)]
    pub enum Status {
        Passed = "passed",
        Failed = "failed",
        /// It could not be checked. The default, so that an outcome left unfinished is red.
        #[default]
        Error = "error",
        Pending = "pending",
        Skipped = "skipped",
        Manual = "manual",
    }
}

impl Status {
    pub fn is_red(self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub status: Status,
    /// One line that says why, for any status but a plain pass.
    pub message: String,
    /// What went wrong, step by step.
    pub faults: Vec<Fault>,
    pub duration: Duration,
    /// The temporary folder, where `--keep` kept it.
    pub kept: Option<PathBuf>,
    /// The run stopped before this test had a result.
    pub not_run: bool,
    /// The tries that failed before the last one.
    pub retries: u64,
    /// It passes because `--update` rewrote what it expects.
    pub is_updated: bool,
    /// It was not run, since its last pass still holds.
    pub is_cached: bool,
    /// A judge found it met in part.
    pub is_partial: bool,
    /// Someone has attested that it cannot be checked for now.
    pub is_blocked: bool,
    /// Set where it comes from the ledger.
    pub provenance: Option<super::Provenance>,
}

impl Outcome {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), ..Self::default() }
    }

    /// A pass when there is no fault; else the first fault decides.
    pub fn of(faults: Vec<Fault>) -> Self {
        match faults.first() {
            None => Self::new(Status::Passed, ""),
            Some(first) => Self { status: first.status, message: first.message.clone(), faults, ..Self::default() },
        }
    }

    pub fn is_stale(&self) -> bool {
        self.provenance.as_ref().is_some_and(|origin| origin.stale.is_some())
    }

    pub fn is_flaky(&self) -> bool {
        self.status == Status::Passed && self.retries > 0
    }

    pub fn not_run(why: &str) -> Self {
        Self { not_run: true, ..Self::new(Status::Skipped, format!("not run: {why}")) }
    }
}

/// One thing that went wrong in a criterion.
#[derive(Clone, Debug, Default)]
pub struct Fault {
    /// `Failed` or `Error`.
    pub status: Status,
    pub message: String,
    pub hint: Option<String>,
    /// The line of the spec, where it is about one.
    pub line: Option<usize>,
    pub command: Option<String>,
    pub diff: Vec<DiffLine>,
    /// Output that explains it.
    pub excerpts: Vec<Excerpt>,
    /// It lies in something that several criteria share, so that a report need show it only once.
    pub shared: bool,
    pub mend: Option<Mend>,
}

/// What `--update` would write to make a fault go away.
#[derive(Clone, Debug)]
pub enum Mend {
    /// The output of the transcript's command at this place.
    Step(usize, Vec<MendedLine>),
    /// `stdout` or `stderr`.
    Key(String, Vec<MendedLine>),
    Golden {
        file: PathBuf,
        before: Option<Vec<u8>>,
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum MendedLine {
    /// The old expectation's line at this place.
    Kept(usize),
    New(String),
}

impl MendedLine {
    pub fn texts<'a>(lines: &'a [Self], old: &'a str) -> Vec<&'a str> {
        let old: Vec<&str> = old.split('\n').collect();
        let text = |line: &'a Self| match line {
            Self::Kept(index) => old.get(*index).copied().unwrap_or_default(),
            Self::New(text) => text.as_str(),
        };
        lines.iter().map(text).collect()
    }
}

impl Fault {
    pub fn failed(message: impl Into<String>) -> Self {
        Self { status: Status::Failed, message: message.into(), ..Self::default() }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self { status: Status::Error, message: message.into(), ..Self::default() }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn at(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn command(self, command: &str) -> Self {
        Self { command: Some(command.trim_end().to_owned()), ..self }
    }

    pub fn excerpt(mut self, label: &str, text: impl Into<String>) -> Self {
        let text = text.into();
        if !text.trim().is_empty() {
            self.excerpts.push(Excerpt { label: label.to_owned(), text });
        }
        self
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    pub label: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct DiffLine {
    pub side: Side,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Both,
    Expected,
    Actual,
    /// Stands for lines that are left out.
    Elided,
}

impl Side {
    pub fn sign(self) -> char {
        match self {
            Self::Both | Self::Elided => ' ',
            Self::Expected => '-',
            Self::Actual => '+',
        }
    }
}
