//! A root with its settings and specs, and the ids that reach across its files.

mod adoptable;
mod at_commit;
mod covers;
mod discover;
mod loaded;
pub mod own_files;
mod renumbered;
mod root;
mod select;
pub mod suites;
pub mod tree;
pub mod unmatched;

pub use at_commit::AtCommit;
pub use loaded::Project;
pub use select::{Chosen, Selection, Wanted, Workspace};
pub use tree::is_markdown;
