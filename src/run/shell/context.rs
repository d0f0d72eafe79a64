//! Where and how a shell runs, and what is said when it cannot go on.

use crate::model::{Cause, Fault, Script};
use crate::parse::shell::{SyntaxError, SyntaxProblem, line_at};
use crate::sys::{Cancel, Environment, Keep, Launch, Stop};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
pub struct ShellContext {
    pub bash: PathBuf,
    /// The `shell` setting may name a wrapper, which does more than bash.
    pub is_real_bash: bool,
    pub folder: PathBuf,
    pub environment: Environment,
    pub time_limit: Duration,
    pub deadline: Instant,
    pub cancel: Cancel,
}

impl ShellContext {
    pub fn stopped(&self, stop: Stop) -> Fault {
        Fault::from(match stop {
            Stop::TimedOut => Cause::TimedOut(self.time_limit),
            Stop::Cancelled => Cause::Interrupted,
            Stop::Flooded => Cause::Flooded,
        })
    }

    /// What bash has against a script.
    pub(super) fn objection(&self, script: &Script) -> Option<String> {
        let mut file = tempfile::tempfile().ok()?;
        file.write_all(script.text.as_bytes()).and_then(|()| std::io::Seek::rewind(&mut file)).ok()?;
        let launch = Launch::new(&self.bash, &["--norc", "-O", "extglob", "-n"], Path::new("/"), &self.environment);
        let finished = Launch { stdin: Some(file.into()), ..launch }
            .finish(Keep::Ends, Duration::from_secs(10), &self.cancel)
            .ok()?;
        let complaint = finished.stderr.excerpt();
        // For a wrong `[[ … ]]`, bash complains and yet exits 0.
        finished
            .status
            .is_ok_and(|status| status != 0 || complaint.lines().any(|line| !line.contains("warning")))
            .then_some(complaint)
    }

    pub fn unparsable(&self, script: &Script, error: &SyntaxError) -> Fault {
        let line = line_at(script, error.offset.min(script.text.trim_end().len()));
        let fault = Fault::error(format!("this is not valid bash: {}", error.problem)).at(line).command(&script.text);
        match self.objection(script) {
            _ if script.text.trim_end().ends_with('\\') => {
                fault.hint("a line must follow the `\\`; in a transcript, start the next line with `> `")
            }
            None if !matches!(error.problem, SyntaxProblem::OpenHereDocument(_)) => {
                fault.hint("if bash takes it, move it into a script file and call that")
            }
            _ => fault,
        }
    }
}
