//! Runs an `http` block as a criterion.

use super::planned::Planned;
use crate::model::HttpCheck;
use crate::run::http;

pub fn plan(check: &HttpCheck) -> Planned<'_> {
    Planned {
        job: None,
        check: Box::new(|running, context| http::run(check, &running.ports(), context).map(|()| Vec::new())),
    }
}
