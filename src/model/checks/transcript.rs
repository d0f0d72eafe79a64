//! A `console` block: commands, each with what it prints.

use crate::model::Script;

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
