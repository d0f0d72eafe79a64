//! Runs a `browser` block as a criterion.

use super::planned::Planned;
use crate::model::{BrowserCheck, Test};
use crate::run::browser;
use crate::run::options::{BrowserMode, Options};

pub fn plan<'a>(check: &'a BrowserCheck, test: &Test, options: &Options) -> Planned<'a> {
    let criterion = &test.criterion;
    let mode = BrowserMode {
        route_line: criterion.line_of("route"),
        keeps_page: criterion.follows() && !criterion.states("route", &test.spec.settings.defaults),
        is_shared: false,
        is_blank: options.server_stand_in.as_ref().is_some_and(|it| it.criteria.contains(&test.name_in_root())),
    };
    Planned {
        job: None,
        check: Box::new(move |running, context| {
            browser::run(check, &running.ports(), mode, context).map(|()| Vec::new())
        }),
    }
}
