//! How each kind of check runs.

mod builtin;
pub mod command;
mod golden;
pub mod inspect;
