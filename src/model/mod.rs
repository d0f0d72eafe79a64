//! Plain data that every other layer shares.

#[macro_use]
mod named_enum;

mod artifact;
mod basis;
mod chain;
mod change;
mod checks;
mod code;
mod content_digest;
mod criterion;
mod diagnostic;
mod doubt;
pub mod encoding;
mod expectations;
mod fault;
mod gap;
mod gate;
mod globs;
mod id;
pub mod json_pattern;
pub mod keys;
pub mod number;
mod outcome;
pub mod pairing;
mod partition;
#[cfg(test)]
mod reference_tests;
mod report;
mod script;
mod settings;
mod spec;
mod statement;
mod status;
mod step_outcome;
mod suite;
mod summary;
mod support;
mod terminal;
mod test;
pub mod text;

pub use artifact::*;
pub use basis::*;
pub use chain::*;
pub use change::*;
pub use checks::*;
pub use code::*;
pub use content_digest::*;
pub use criterion::*;
pub use diagnostic::*;
pub use doubt::*;
pub use expectations::*;
pub use fault::*;
pub use gap::*;
pub use gate::*;
pub use globs::*;
pub use id::*;
pub use keys::{Figure, Keys};
pub use outcome::*;
pub use partition::*;
pub use report::*;
pub use script::*;
pub use settings::*;
pub use spec::*;
pub use statement::*;
pub use status::*;
pub use step_outcome::*;
pub use suite::*;
pub use summary::*;
pub use support::*;
pub use terminal::*;
pub use test::*;

/// The largest spec, in bytes.
pub const MAX_SPEC_BYTES: u64 = 16 << 20;
/// The deepest nesting of lists and quotes, of YAML, and of shell syntax.
pub const MAX_NESTING: usize = 64;
/// The most output that one criterion may assert on, in bytes.
pub const MAX_ASSERTED_BYTES: usize = 64 << 20;
/// The most rows in the `cases` of one criterion.
pub const MAX_CASES: usize = 10_000;
