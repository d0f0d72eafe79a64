//! Stands in for `http/` without the feature `http`.

use super::context::AttemptContext;
use super::options::HttpMode;
use super::step::Step;
use crate::model::{Fault, HttpCheck};

pub fn run(_: &HttpCheck, _: &[String], _: HttpMode, _: &mut AttemptContext) -> Step<Vec<Fault>> {
    let fault = Fault::error("an `http` block needs an HTTP client, and this specrun was built without one");
    Err(fault.hint("turn on its cargo feature `http`").into())
}
