//! The setups, services and teardowns around a criterion.

pub mod exports;
pub mod running;
pub mod service;
pub mod shared;
