//! What went wrong in a criterion.

use super::Status;
use std::path::PathBuf;
use std::time::Duration;

/// Why a fault arose. Rules match on this, and never on a message.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cause {
    /// What one kind of check or support found. Its own file has the words.
    #[default]
    Finding,
    /// The same, about the output of this name.
    Output(&'static str),
    Interrupted,
    TimedOut(Duration),
    Flooded,
    WrongExit {
        status: i32,
        expected: i32,
    },
    /// With the program's name, where that is known.
    NotFound(Option<String>),
    NotExecutable,
    Unexpandable,
    /// With the test runner's name.
    NoTestPassed(&'static str),
    Cycle,
    /// Its chain broke at an earlier link.
    NotReached,
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        const INSTALL: &str = "build or install it, or add its folder to the `path` setting";
        let fault = match &cause {
            Cause::Finding => Self::failed("the check does not hold"),
            Cause::Output(name) => Self::failed(format!("{name} is not as expected")),
            Cause::NotReached => Self::error("not reached"),
            Cause::Interrupted => Self::error("interrupted"),
            Cause::TimedOut(limit) => Self::failed(format!("timed out after {}", super::text::duration(*limit))),
            Cause::Flooded => Self::error("it printed more than 64 MiB, the limit for output that is asserted on")
                .hint("write it to a file and check a part, or a checksum"),
            Cause::WrongExit { status, expected } => Self::failed(format!("exit code {status}, expected {expected}")),
            Cause::NotFound(Some(name)) if name == "$" => {
                Self::error("`$` is no command").hint("a block with prompts and output is a `console criterion`")
            }
            Cause::NotFound(Some(name)) => Self::error(format!("`{name}` was not found")).hint(INSTALL),
            Cause::NotFound(None) => Self::error("a program was not found (exit 127)").hint(INSTALL),
            Cause::NotExecutable => {
                Self::error("a program cannot be run (exit 126)").hint("check that it is a file, and executable")
            }
            Cause::Unexpandable => Self::error("bash could not expand this command"),
            Cause::NoTestPassed(runner) => Self::failed(format!("{runner} passed no test"))
                .hint("check its filter, or set `allow-empty` if that is meant"),
            Cause::Cycle => Self::error("this criterion starts itself again: the specrun calls form a cycle")
                .hint("name the specs that the inner call should run"),
        };
        Self { cause, ..fault }
    }
}

impl From<Cause> for Box<Fault> {
    fn from(cause: Cause) -> Self {
        Self::new(cause.into())
    }
}

/// One thing that went wrong in a criterion.
#[derive(Clone, Debug, Default)]
pub struct Fault {
    /// `Failed` or `Error`; or `Skipped`, where the criterion asked for that.
    pub status: Status,
    pub cause: Cause,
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

/// Starts the hint that says why `--update` left a fault alone.
pub const NOT_UPDATED: &str = "not updated: ";

/// What `--update` would write to make a fault go away.
#[derive(Clone, Debug)]
pub enum Mend {
    /// The output of the transcript's command at this place.
    Step(usize, Vec<MendedLine>),
    /// The exit code of the transcript's command at this place, or else of `run`.
    Exit(Option<usize>, i32),
    /// `stdout` or `stderr`.
    Key(String, Vec<MendedLine>),
    /// The expected body of the `http` block's response at this place.
    Body(usize, Vec<MendedLine>),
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

    pub fn not_reached(why: String) -> Self {
        Self { cause: Cause::NotReached, shared: true, ..Self::error(format!("not reached: {why}")) }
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
