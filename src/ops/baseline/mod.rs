//! What each spec is held against: the base of the branch, the last approval, or the pinned goal.

pub mod approve;
pub mod base;
mod checkout;
pub mod earlier;
mod manifests;
pub mod open_goal;
pub mod review;
pub mod since;
pub mod suite_files;
