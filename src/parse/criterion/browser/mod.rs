//! The body of a `browser` block: one step on each line.

mod blank_page;
mod keyboard;
mod passwords;
mod steps;
mod targets;
pub mod vocabulary;
mod words;

pub use blank_page::passes_on_blank_page;
pub use passwords::password_on;
pub use steps::parse;
