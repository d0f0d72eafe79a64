//! `http` blocks, against servers on loopback.

mod connections;
mod credentials;
mod requests;
mod server;
mod sessions;
mod syntax;
