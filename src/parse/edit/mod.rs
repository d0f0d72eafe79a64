//! The changes that commands make to a spec's text. Each keeps every other byte.

mod block;
pub mod completion;
mod copied;
mod in_place;
mod page;
pub mod rewrite;
pub mod scaffold;
pub mod tick;

#[cfg(test)]
mod tests;
