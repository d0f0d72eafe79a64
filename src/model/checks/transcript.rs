//! A `console` block: commands, each with what it prints.

use crate::model::{Script, typed_on};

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

/// What a command prints up to a line that is typed, or up to its end.
#[derive(Debug)]
pub struct Turn<'a> {
    pub output: &'a [String],
    /// Its place in the command's output.
    pub start: usize,
    /// None in the last turn.
    pub typed: Option<&'a str>,
    pub typed_line: usize,
    is_unchecked: bool,
}

impl Turn<'_> {
    pub fn expected(&self) -> String {
        expected(self.output, self.is_unchecked)
    }
}

impl TranscriptStep {
    /// Without a terminal there is one, since a `<` line is then output like any other.
    pub fn turns(&self, has_terminal: bool) -> Vec<Turn<'_>> {
        let lines = self.output.iter().enumerate().filter(|_| has_terminal);
        let typed = lines.filter_map(|(end, line)| Some((end, Some(typed_on(line)?))));
        let mut next = 0;
        let turn = |(end, typed)| {
            let start = std::mem::replace(&mut next, end + 1);
            Turn {
                output: &self.output[start..end],
                start,
                typed,
                typed_line: self.output_line + end,
                is_unchecked: self.is_unchecked,
            }
        };
        typed.chain([(self.output.len(), None)]).map(turn).collect()
    }

    pub fn expected(&self) -> String {
        expected(&self.output, self.is_unchecked)
    }
}

fn expected(lines: &[String], is_unchecked: bool) -> String {
    if is_unchecked { "...".to_owned() } else { lines.iter().flat_map(|line| [line, "\n"]).collect() }
}
