//! What is asked of one script or command, and what came of it.

use super::context::ShellContext;
use super::typist::Typist;
use crate::model::Fault;
use crate::parse::shell::Loss;
use crate::sys::{Capture, Keep};

/// What a unit must do beyond ending well.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepOptions {
    pub exit: i32,
    pub keep: [Keep; 2],
    pub allows_empty: bool,
    /// Another exit code is no fault, where `--update` can record it.
    pub records_exit: bool,
}

impl StepOptions {
    /// 126 and 127 say that nothing ran, and 129 to 192 that a signal ended it. Neither is the program's answer.
    pub fn records(&self, status: i32) -> bool {
        self.records_exit && status != self.exit && matches!(status, 0..=125 | 128 | 193..=255)
    }
}

#[derive(Debug, Default)]
pub struct StepResult {
    /// Set when the unit did not end as it should; the shell then runs nothing more.
    pub fault: Option<Fault>,
    /// Whether the exit code is all that is wrong, so that the output is still whole.
    pub is_complete: bool,
    /// The exit code that `records_exit` let through.
    pub changed_exit: Option<i32>,
    /// The unit made its shell exit.
    pub ended_shell: bool,
    pub output: [Capture; 2],
    /// For each statement that ran in a shell, how many bytes of each stream were printed by its end.
    pub printed: Vec<[u64; 2]>,
    pub lost: Vec<LostFailure>,
    /// What came of the lines that were to be typed.
    pub typist: Option<Typist>,
}

impl StepResult {
    /// Whether any of these words is in what is kept of its output.
    pub fn mentions(&self, words: &[&str]) -> bool {
        let mut pieces = self.output.iter().flat_map(Capture::pieces);
        pieces.any(|(_, bytes)| words.iter().any(|word| memchr::memmem::find(&bytes, word.as_bytes()).is_some()))
    }

    /// Whether a program says that its reader went away. Those that ignore SIGPIPE fail of it instead.
    pub fn was_cut_off(&self) -> bool {
        self.mentions(&["Broken pipe", "broken pipe", "EPIPE"])
    }
}

/// A command that failed where nothing took its status.
#[derive(Debug)]
pub struct LostFailure {
    pub loss: Loss,
    pub command: String,
    pub line: usize,
    pub status: i32,
}

/// Restarts the service of this name, within the time that the shell has left.
pub type Restart<'a> = &'a dyn Fn(&str, &ShellContext) -> Result<(), Box<Fault>>;
