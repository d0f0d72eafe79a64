//! The other programs that specrun asks things of.

pub mod cargo;
pub mod clone;
pub mod differences;
pub mod git;
pub mod packages;
pub mod ssh;
