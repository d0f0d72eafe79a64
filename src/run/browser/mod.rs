//! Carries out the steps of a `browser` block, for a criterion or a setup.

mod block;
mod cookies;
mod evidence;
mod requests;
mod texts;

pub use block::run;
