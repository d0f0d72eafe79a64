//! The kinds of check. Each has a file here, in `policy/checks` and in `run/checks`.

mod browser;
mod builtin;
mod file;
mod grep;
mod http;
mod judge;
mod run;
mod scan;
mod tests;
mod transcript;

pub use {browser::*, builtin::*, file::*, grep::*, http::*, judge::*, run::*, scan::*, tests::*, transcript::*};

use super::{Interpreter, Script};

named_enum! {
    /// The keys of which a criterion has exactly one.
    pub enum CheckKey {
        Run = "run",
        File = "file",
        Grep = "grep",
        Scan = "scan",
        Tests = "tests",
        Judge = "judge",
        Use = "use",
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Check {
    /// Only a `pending` criterion may have none.
    #[default]
    Missing,
    Run(RunCheck),
    Transcript(Vec<TranscriptStep>),
    Program(Interpreter, RunCheck),
    Scan(ScanCheck),
    File(FileCheck),
    Grep(GrepCheck),
    Tests(TestsCheck),
    Http(HttpCheck),
    Browser(BrowserCheck),
    Judge(JudgeCheck),
    Builtin(BuiltinCheck),
}

impl Check {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Missing => "none",
            Self::Run(_) | Self::Transcript(_) | Self::Program(..) => "run",
            Self::Scan(_) => "scan",
            Self::File(_) => "file",
            Self::Grep(_) => "grep",
            Self::Tests(_) => "tests",
            Self::Http(_) => "http",
            Self::Browser(_) => "browser",
            Self::Judge(_) => "judge",
            Self::Builtin(check) => check.builtin.name(),
        }
    }

    /// All its shell text.
    pub fn scripts(&self) -> Vec<&Script> {
        match self {
            Self::Run(RunCheck { script, .. }) | Self::Scan(ScanCheck { script, .. }) => vec![script],
            Self::Transcript(steps) => steps.iter().map(|step| &step.command).collect(),
            Self::Program(..) | Self::Tests(_) | Self::Http(_) | Self::Browser(_) => vec![],
            Self::Missing | Self::File(_) | Self::Grep(_) | Self::Judge(_) | Self::Builtin(_) => vec![],
        }
    }

    /// The files that are part of what it expects, as written. To edit one is to edit the criterion.
    pub fn golden_files(&self) -> Vec<&str> {
        match self {
            Self::Run(check) | Self::Program(_, check) => {
                check.outputs.iter().filter_map(|each| each.golden.as_deref()).collect()
            }
            Self::Transcript(_) | Self::Scan(_) | Self::Tests(_) | Self::Http(_) | Self::Browser(_) => vec![],
            Self::Missing | Self::File(_) | Self::Grep(_) | Self::Judge(_) | Self::Builtin(_) => vec![],
        }
    }

    pub fn judge(&self) -> Option<Judge> {
        if let Self::Judge(check) = self { Some(check.judge) } else { None }
    }

    pub fn builtin(&self) -> Option<Builtin> {
        if let Self::Builtin(check) = self { Some(check.builtin) } else { None }
    }
}
