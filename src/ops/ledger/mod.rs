//! The commands that only add to the ledger, or read it.

pub mod attest;
pub mod status;
pub mod suggest;
