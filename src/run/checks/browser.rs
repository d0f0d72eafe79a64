//! Runs a `browser` block.

use crate::model::{BrowserCheck, Fault};

pub fn unavailable(_: &BrowserCheck) -> Fault {
    Fault::error("this specrun cannot drive a browser")
}
