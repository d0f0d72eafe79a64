//! Runs the acceptance criteria in markdown specs as tests.
//!
//! Put this in `tests/specs.rs`, and declare that target with `harness = false`:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     specrun::harness()
//! }
//! ```
//!
//! `cargo test`, `cargo nextest run` and the `specrun` command then list the same tests and give each the same status.

// The harness alone leaves parts of the shared layers unused; the full build still finds what is truly dead.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(not(unix))]
compile_error!("specrun needs a Unix system: Linux, macOS, or WSL on Windows");

#[cfg(feature = "cli")]
mod cli;
mod expect;
#[cfg(fuzzing)]
pub mod fuzzing;
mod harness;
#[cfg(feature = "lsp")]
mod lsp;
#[cfg(feature = "mcp")]
mod mcp;
mod model;
#[cfg(feature = "cli")]
mod ops;
mod parse;
mod plan;
mod policy;
mod project;
mod report;
mod run;
mod store;
mod sys;
mod tools;

pub use harness::{Harness, harness};

/// The `specrun` command. It is public only so that the binary can call it, and the tests can read its flags.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::{definition as cli_definition, main as cli_main};
