//! Holding a coding agent to a goal.

pub mod goal;
pub mod hook;
