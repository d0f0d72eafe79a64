//! Sends the requests of an `http` block, for a criterion or a setup.

mod block;
mod client;
mod credentials;
pub mod escape;
mod message;
mod proxy;
mod redirect;
mod request;
mod shown;

pub use block::{base, look_up, run};
pub use request::resolve;
