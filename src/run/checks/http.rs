//! Runs an `http` block as a criterion.

use super::planned::Planned;
use crate::model::{HttpCheck, Test};
use crate::run::http;
use crate::run::options::{HttpMode, Options};

pub fn plan<'a>(check: &'a HttpCheck, test: &Test, options: &Options) -> Planned<'a> {
    let stand_in = options.server_stand_in.as_ref().filter(|stand_in| stand_in.criteria.contains(&test.name_in_root()));
    let stand_in = stand_in.map(|stand_in| stand_in.status);
    Planned {
        job: None,
        check: Box::new(move |running, context| {
            http::run(check, &running.ports(), HttpMode { wants_mends: context.wants_mends, stand_in }, context)
        }),
    }
}
