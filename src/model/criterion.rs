//! An acceptance criterion as its author wrote it.

use super::{IdRef, Interpreter, Keys, Role, Support};
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub const LAYER_NAMES: [&str; 4] = ["L1", "L2", "L3", "L4"];
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Debug, Default)]
pub struct Criterion {
    pub id: String,
    pub text: String,
    /// The words of the heading above it.
    pub heading: String,
    pub fence: Fence,
    /// The ids that enclose it, innermost first, then those that it cites.
    pub covers: Vec<IdRef>,
    /// Its keys over the defaults. A script is the key `run`.
    pub keys: Keys,
    /// The line of each key that the block itself states.
    pub key_lines: BTreeMap<&'static str, usize>,
    pub check: Check,
    /// The setups, teardowns, services and fixtures that apply to it, in document order.
    pub supports: Vec<Arc<Support>>,
    pub cases: Vec<Case>,
}

/// One row of `cases`.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub name: String,
    pub variables: Vec<(String, String)>,
}

/// Where a fenced block stands.
#[derive(Clone, Debug, Default)]
pub struct Fence {
    /// The opening line. Line `n` of the body, counted from 1, is `line + n`.
    pub line: usize,
    /// The closing line.
    pub end_line: usize,
    pub body: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Check {
    /// Only a `pending` criterion may have none.
    #[default]
    Missing,
    Run(Script),
    Transcript(Vec<TranscriptStep>),
    Program(Interpreter, Script),
    Scan(Script),
    /// This and the next are all in their keys.
    File,
    Grep,
    Judge(Judge),
    Builtin(super::Builtin),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judge {
    Human,
    Agent,
    Visual,
}

impl Judge {
    /// Whom a criterion waits for.
    pub fn awaited(self) -> &'static str {
        match self {
            Self::Human => "a person's attestation",
            Self::Agent => "an agent's or a person's attestation",
            Self::Visual => "an attestation with an image",
        }
    }
}

impl Check {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Missing => "none",
            Self::Run(_) | Self::Transcript(_) | Self::Program(..) => "run",
            Self::Scan(_) => "scan",
            Self::File => "file",
            Self::Grep => "grep",
            Self::Judge(_) => "judge",
            Self::Builtin(builtin) => builtin.name(),
        }
    }
}

/// Shell text, and the line of the spec on which it starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub text: String,
    pub line: usize,
}

/// One command of a transcript, with what it must print.
#[derive(Clone, Debug, PartialEq)]
pub struct TranscriptStep {
    pub command: Script,
    pub output: Vec<String>,
    /// The line after the command's last.
    pub output_line: usize,
    /// A number, or a `${NAME}`.
    pub exit: String,
}

impl TranscriptStep {
    pub fn expected(&self) -> String {
        self.output.iter().flat_map(|line| [line, "\n"]).collect()
    }
}

named_enum! {
    pub enum Level {
        Must = "must",
        Should = "should",
        Could = "could",
        Pitfall = "pitfall",
    }
}

impl Criterion {
    pub fn line(&self) -> usize {
        self.fence.line
    }

    /// Whether it stands in a spec as a block, unlike a named check.
    pub fn is_fenced(&self) -> bool {
        self.fence.end_line > 0
    }

    pub fn line_of(&self, key: &str) -> usize {
        self.key_lines.get(key).copied().unwrap_or(self.fence.line)
    }

    pub fn level(&self) -> Level {
        match self.keys.text("level") {
            Some("should") => Level::Should,
            Some("could") => Level::Could,
            Some("pitfall") => Level::Pitfall,
            _ => Level::Must,
        }
    }

    pub fn layer(&self) -> Option<&str> {
        self.keys.text("layer").or((!self.keys.has("journey")).then_some("L1"))
    }

    /// The reason that it is not built yet, which may be empty.
    pub fn pending(&self) -> Option<&str> {
        self.keys.text("pending").or(self.keys.is_set("pending").then_some(""))
    }

    pub fn timeout(&self) -> Duration {
        self.keys.duration("timeout").unwrap_or(DEFAULT_TIMEOUT)
    }

    pub fn is_sandboxed(&self) -> bool {
        let has_fixture =
            || self.supports.iter().any(|support| matches!(support.role, Role::Fixture(_)) && !support.is_shared());
        self.keys.flag("sandbox").unwrap_or_else(|| self.keys.has("copy") || has_fixture())
    }

    /// All the shell text of its check.
    pub fn scripts(&self) -> Vec<&Script> {
        match &self.check {
            Check::Run(script) | Check::Scan(script) => vec![script],
            Check::Transcript(steps) => steps.iter().map(|step| &step.command).collect(),
            _ => Vec::new(),
        }
    }
}
