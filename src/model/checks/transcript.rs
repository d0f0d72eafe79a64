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
    /// It stands in an unmarked block with no output under it, so it may print anything.
    pub is_unchecked: bool,
}

impl TranscriptStep {
    pub fn expected(&self) -> String {
        if self.is_unchecked {
            return "...".to_owned();
        }
        self.output.iter().flat_map(|line| [line, "\n"]).collect()
    }
}
