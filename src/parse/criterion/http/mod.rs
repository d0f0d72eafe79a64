//! The body of an `http` block: requests as in a `.http` file, each followed by its response.

mod bodies;
mod deeds;
mod definitions;
mod lines;
mod reader;

pub use deeds::deeds;
pub use lines::{is_status, is_syntax, opens_json};
pub use reader::parse;
