//! Reports as bytes, one file a format.

mod artifacts;
#[cfg(feature = "cli")]
pub mod changes;
pub mod diagnostics;
pub mod doubts;
pub mod failure;
#[cfg(feature = "cli")]
pub mod gate;
#[cfg(feature = "cli")]
pub mod github;
#[cfg(feature = "cli")]
pub mod goal;
#[cfg(feature = "cli")]
pub mod html;
#[cfg(feature = "cli")]
pub mod human;
#[cfg(feature = "cli")]
mod hunks;
#[cfg(feature = "cli")]
pub mod json;
#[cfg(feature = "cli")]
pub mod junit;
#[cfg(feature = "cli")]
pub mod link;
#[cfg(feature = "cli")]
pub mod lint;
#[cfg(feature = "cli")]
pub mod listing;
#[cfg(feature = "cli")]
pub mod markdown;
#[cfg(feature = "cli")]
mod remarks;
#[cfg(feature = "cli")]
pub mod sarif;
#[cfg(feature = "cli")]
pub mod schema;
#[cfg(feature = "cli")]
mod statements;
pub mod style;
#[cfg(feature = "cli")]
pub mod verified;
