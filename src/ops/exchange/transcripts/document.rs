//! A test file of another tool, on its way to being a spec.

use crate::model::{Code, Diagnostic};
use crate::parse::{shell, transcript::NOT_IMPORTED};

/// The tool that a file was written for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Cram,
    Prysk,
    Scrut,
}

impl Tool {
    pub const ALL: [Self; 3] = [Self::Cram, Self::Prysk, Self::Scrut];

    pub fn name(self) -> &'static str {
        match self {
            Self::Cram => "cram",
            Self::Prysk => "prysk",
            Self::Scrut => "scrut",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|tool| tool.name() == name)
    }
}

#[derive(Debug, Default)]
pub struct Document {
    pub parts: Vec<Part>,
    /// What could not be carried over.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
pub enum Part {
    /// A line of text in which nothing is meant as markup.
    Text(String),
    Markdown(String),
    Block(Block),
}

/// One criterion.
#[derive(Debug, Default)]
pub struct Block {
    pub keys: Vec<(&'static str, String)>,
    pub steps: Vec<Step>,
}

#[derive(Debug, Default)]
pub struct Step {
    pub command: String,
    /// In specrun's own patterns.
    pub output: Vec<String>,
    pub exit: u8,
}

impl Step {
    /// A command that prints nothing and succeeds.
    pub fn silent(command: impl Into<String>) -> Self {
        Self { command: command.into(), ..Self::default() }
    }
}

impl Document {
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.parts.iter().filter_map(|part| if let Part::Block(block) = part { Some(block) } else { None })
    }

    /// Notes a difference that leaves the check whole.
    pub fn warn(&mut self, line: usize, message: impl Into<String>, hint: &str) {
        self.warnings.push(Diagnostic::warning(Code::NotImported, line, message).hint(hint));
    }

    /// Notes that a check is lost, and returns a step that fails in its place until someone has dealt with it.
    pub fn refuse(&mut self, line: usize, why: &str) -> Step {
        self.warn(line, why, "the spec fails here until you write an equivalent and remove the `$ false` before it");
        let why: String = why.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
        Step::silent(format!("{NOT_IMPORTED}, line {line}: {why}"))
    }

    /// The steps that must come before `command`, which starts on `line`, for it to run as it did.
    pub fn lead_in(&mut self, line: usize, command: &str, last_exit: u8) -> Vec<Step> {
        let mut steps = Vec::new();
        if shell::statements(command).is_err() {
            steps.push(self.refuse(line, "this is no whole bash command; join its lines with `> `"));
        }
        // Neither tool lets a command see the exit code of the one before it.
        if last_exit != 0 && command.contains("$?") {
            steps.push(Step::silent("true"));
        }
        steps
    }
}
