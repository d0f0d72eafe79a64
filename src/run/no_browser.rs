//! Stands in for `browser/` without the feature `http`, which brings URLs and cookies.

use super::context::AttemptContext;
use super::options::BrowserMode;
use super::step::Step;
use crate::model::{BrowserCheck, Fault};

pub fn run(_: &BrowserCheck, _: &[String], _: BrowserMode, _: &mut AttemptContext) -> Step<()> {
    let fault = Fault::error("a `browser` block needs a browser's driver, and this specrun was built without one");
    Err(fault.hint("turn on its cargo feature `http`").into())
}
