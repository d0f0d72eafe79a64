//! The result of one step of running a criterion.

use crate::model::Fault;
use std::path::Path;

/// Its fault ends the attempt.
pub type Step<T> = Result<T, Box<Fault>>;

pub fn cannot(doing: &str, path: &Path) -> impl Fn(std::io::Error) -> Box<Fault> {
    move |cause| Fault::error(format!("cannot {doing} {}: {cause}", path.display())).into()
}
