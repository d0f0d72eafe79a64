//! The changes that commands make to a spec's text. Each keeps every other byte.

pub mod completion;
pub mod rewrite;
pub mod scaffold;
