//! Bringing specrun into a project.

pub mod init;
