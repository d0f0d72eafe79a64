//! `gate` and `done`: whether the work on some specs is finished.

pub mod assess;
pub mod assessment;
mod base_tests;
mod bystanders;
mod contract;
pub mod done;
mod globs;
mod old_gaps;
mod records;
pub mod slice;
pub mod subjects;
mod weights;
