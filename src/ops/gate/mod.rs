//! `gate` and `done`: whether the work on some specs is finished.

pub mod assess;
pub mod assessment;
mod bystanders;
mod contract;
pub mod done;
mod globs;
mod records;
mod weights;
