//! Text to a `Spec` with all its diagnostics. Nothing here reads a file.

pub mod citations;
mod criterion;
mod document;
mod edit;
mod ids;
mod json_pattern;
mod markdown;
pub mod settings;
pub mod shell;
mod statements;
mod suites;
mod values;
mod yaml;

#[cfg(test)]
pub(crate) mod tests;

pub use criterion::{browser, http, transcript};
pub use document::{console_blocks, is_named_spec, markdown_start, skeleton, spec};
pub use edit::{completion, rewrite, scaffold, tick};
pub use ids::{
    newer::{checkbox, without_box},
    spelling,
};
pub use json_pattern::read_json_pattern;
#[cfg(feature = "lsp")]
pub use markdown::frame;
pub use markdown::marker::words_of as marker_words;
pub use values::{duration, is_json_pointer};
