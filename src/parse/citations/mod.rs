//! Which ids and statements the tests in a source file cite.
//!
//! `tokens` and `languages/` find the tests and their groups, `comments` gives each its comments, `mentions` finds
//! what looks like an id in their words, and `resolve` decides what each stands for.

mod comments;
mod hedges;
mod languages;
mod mentions;
mod names;
mod outline;
mod resolve;
mod selector;
mod tokens;
mod warnings;
mod words;

#[cfg(test)]
mod tests;

pub use names::{Document, Names, Place, Role, Target};
pub use resolve::{Citation, Source, read};
pub use selector::selector;
pub use tokens::Language;
