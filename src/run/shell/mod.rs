//! One bash, driven statement by statement.
//!
//! The shell waits after each statement until it is told to go on. So each status is judged here, output can be
//! told apart by command, and other work can happen between two scripts that share the shell.

mod chained;
mod channel;
mod choice;
mod context;
mod direct;
mod guards;
mod launcher;
mod message;
mod plain;
mod program;
mod session;
mod step;
mod typist;
mod warm;

pub use chained::News;
pub use choice::best_bash;
pub use context::ShellContext;
pub use launcher::{Job, Launcher, Shell, run_alone};
pub use plain::is_native;
pub use step::{LostFailure, StepOptions, StepResult};
pub use typist::{Prompt, Typist};
