//! Bringing specrun into a project.

mod destination;
mod draft;
pub mod init;
pub mod link;
pub mod prd;
pub mod tick;
mod wanted;
