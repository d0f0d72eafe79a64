//! The ids that a file defines, and the blocks that each encloses.

mod candidate;
pub mod definitions;
pub mod newer;
pub mod position;
pub mod reading;
mod repeats;
pub mod spelling;
mod tables;
mod unread;
