//! Bringing specrun into a project.

mod draft;
pub mod init;
pub mod prd;
pub mod tick;
mod wanted;
