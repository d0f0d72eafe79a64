//! The rules: gaps, score, verdict, tighter or looser. Nothing here reads a file.

pub mod changes;
mod coverage;
pub mod form;
pub mod gaps;
mod rubric;
pub mod score;
pub mod spec_form;
mod vacuous;
pub mod verdict;

#[cfg(test)]
mod tests;

pub use coverage::Coverage;
pub use vacuous::can_fail;
