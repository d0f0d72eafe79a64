//! Fences to criteria and their supports.

pub mod blocks;
pub mod browser;
mod cases;
mod chains;
pub mod http;
pub mod named;
mod reader;
mod rules;
mod selectors;
mod supports;
mod terminal;
pub mod transcript;
mod unmarked;
