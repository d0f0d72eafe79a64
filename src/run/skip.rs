//! `skip-unless`: asks whether this machine can run a criterion, before any of its supports start.

use super::attempt::set_stated;
use super::context::AttemptContext;
use super::resources::{Prepared, Resources};
use super::shell::run_alone;
use crate::model::{Cause, Fault, Outcome, Script, Status, Test};

/// The outcome of a test that is not to run: `skipped`, or an error where the command gave no answer.
pub fn unmet(test: &Test, prepared: &Prepared, resources: &Resources) -> Option<Outcome> {
    let criterion = &test.criterion;
    let script = Script { text: criterion.options.skip_unless.clone()?, line: criterion.line_of("skip-unless") };
    let mut context = match AttemptContext::new(test, &test.name_in_root(), prepared, resources) {
        Ok(context) => context,
        Err(fault) => return Some(Outcome::of(vec![*fault])),
    };
    set_stated(test, &criterion.options.env, &criterion.options.unset, &mut context);
    let fault = *run_alone(&script, ":", context.shell.clone(), &|| context.own_file("condition")).err()?;
    let mut outcome = if matches!(fault.cause, Cause::WrongExit { status: 1, .. }) {
        Outcome::new(Status::Skipped, format!("`{}` does not hold", crate::model::text::squeeze(&script.text)))
    } else {
        let message = format!("`skip-unless` gave no answer: {}", fault.message);
        let hint = "it must exit 0 to run the criterion or 1 to skip it, as `command -v PROGRAM` does";
        Outcome::of(vec![Fault { status: Status::Error, message, ..fault }.hint(hint).at(script.line)])
    };
    context.secrets.add_all(&resources.options.environment);
    context.secrets.mask_outcome(&mut outcome);
    Some(outcome)
}
