//! What specrun keeps under `.specrun/`: the ledger, which is committed, and the cache and the artifacts, which are not.

pub mod artifacts;
mod backup;
pub mod cache;
mod latest;
mod ledger;
mod record;
pub mod test_names;

pub use backup::Backups;
pub use ledger::{Entry, Ledger, Reach, evidence_file, keep_evidence};
pub use record::*;

pub const FOLDER: &str = ".specrun";
