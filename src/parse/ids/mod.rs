//! The ids that a file defines, and the blocks that each encloses.

pub mod definitions;
pub mod position;
pub mod spelling;
mod tables;
mod unread;
