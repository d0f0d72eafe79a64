//! The rules: gaps, score, verdict, tighter or looser. Nothing here reads a file.

pub mod changes;
mod checks;
mod coverage;
mod doubts;
pub mod form;
pub mod gaps;
mod need;
mod order;
pub mod score;
pub mod spec_form;
pub mod standing;
pub mod verdict;

#[cfg(test)]
mod tests;

pub use checks::{can_fail, doubt_of, reads, takes_anything};
pub use coverage::{Cover, Coverage};
pub use doubts::weigh as weigh_doubts;
