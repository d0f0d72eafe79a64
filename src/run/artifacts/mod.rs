//! Finds the files that an attempt leaves for its result, and has them kept.

mod collector;
mod inbox;
mod keeper;
mod written;

pub use collector::Collector;
pub use keeper::{Keeper, inherit};
