//! The structure of a markdown file: its front matter, its blocks and the opening lines of its fences.

pub mod fence_keys;
#[cfg(feature = "lsp")]
pub mod frame;
pub mod front_matter;
pub mod info;
pub mod language;
pub mod marker;
pub mod outline;
pub mod stray;
pub mod stray_markers;
pub mod unmarked;
