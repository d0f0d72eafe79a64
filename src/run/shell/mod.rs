//! One bash, driven statement by statement.
//!
//! The shell waits after each statement until it is told to go on. So each status is judged here, output can be
//! told apart by command, and other work can happen between two scripts that share the shell.

mod channel;
mod context;
mod direct;
mod guards;
mod message;
mod plain;
mod program;
mod session;
mod warm;

pub use context::ShellContext;
pub use direct::DirectCommand;
pub use plain::is_native;
pub use program::Program;
pub use session::Session;
pub use warm::WarmShells;

use crate::model::{Fault, Script};
use crate::sys::{Capture, Keep, Streams};

/// What a unit must do beyond ending well.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepOptions {
    pub exit: i32,
    pub keep: [Keep; 2],
    pub allows_empty: bool,
}

#[derive(Debug, Default)]
pub struct StepResult {
    /// Set when the unit did not end as it should; the shell then runs nothing more.
    pub fault: Option<Fault>,
    /// Whether the exit code is all that is wrong, so that the output is still whole.
    pub is_complete: bool,
    pub output: [Capture; 2],
}

/// Restarts the service of this name.
pub type Restart<'a> = &'a dyn Fn(&str) -> Result<(), Box<Fault>>;

/// Runs one script in a shell of its own, after a command that sets options.
pub fn run_alone(
    script: &Script,
    options: &str,
    context: ShellContext,
    file: &dyn Fn() -> std::path::PathBuf,
) -> Result<(), Box<Fault>> {
    let mut program = Program::default();
    program.options(true, true);
    program.direct(options);
    let unit = program.push(script, true).map_err(|error| context.unparsable(script, &error))?;
    let mut session = Session::start(program, context, file, Streams::Together)?;
    let no_service = |_: &str| Err(Fault::error("specrun_restart works only in a setup or a criterion").into());
    let result = session.run(unit, StepOptions { allows_empty: true, ..StepOptions::default() }, &no_service);
    let closed = session.close();
    result
        .fault
        .map(|fault| fault.excerpt("output", result.output[0].excerpt()))
        .or(closed)
        .map_or(Ok(()), |fault| Err(fault.into()))
}
