//! Holding a coding agent to a goal.

pub mod duplicate;
pub mod goal;
pub mod hook;
