//! `gate` and `done`: whether the work on some specs is finished.

pub mod assess;
pub mod assessment;
mod contract;
pub mod done;
mod records;
