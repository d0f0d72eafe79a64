//! What the rules ask of each kind of check: whether it can fail, and which of two versions is tighter.

pub mod browser;
mod file;
mod grep;
pub mod http;
mod idle;
mod json;
mod judge;
mod run;
mod scan;
mod tests;
pub mod transcript;
mod uncalled;

pub use idle::takes_anything;
pub use run::reads;

use super::form::CriterionForm;
use super::order::Edit;
use crate::model::{Check, CheckKey, Class, Criterion, Doubt, DoubtCode};
use crate::parse::shell::{first_truism, line_at};

pub fn can_fail(criterion: &Criterion) -> bool {
    match &criterion.check {
        Check::Run(check) => run::can_fail(check, &criterion.options),
        Check::Program(_, check) => run::program_can_fail(check),
        Check::Transcript(steps) => transcript::can_fail(steps, &criterion.options),
        Check::Scan(check) => scan::can_fail(check, &criterion.options),
        Check::Grep(check) => grep::can_fail(check),
        Check::File(check) => file::can_fail(check),
        // A selector that selects no test is an error.
        Check::Tests(_) => true,
        // Each response states a status, and no way to write one takes them all.
        Check::Http(_) => true,
        // A journey that a blank page would pass is invalid.
        Check::Browser(_) => true,
        // No check fails when it is run, a judge may say no, and a built-in check is an error without its input.
        Check::Missing | Check::Judge(_) | Check::Builtin(_) => true,
    }
}

/// The doubt that a criterion's words alone give rise to.
pub fn doubt_of(criterion: &Criterion) -> Option<Doubt> {
    let doubt = |line, message: String, hint| Some(Doubt::new(DoubtCode::CannotFail, line, message, hint));
    if let Check::Run(check) | Check::Program(_, check) = &criterion.check
        && let Some((name, line)) = uncalled::uncalled_test(&check.script)
    {
        return doubt(
            line,
            format!("nothing calls `{name}`"),
            "call it at the end of the block: no test runner looks here",
        );
    }
    for script in criterion.check.scripts() {
        if let Some((test, remedy)) = first_truism(&script.text) {
            return doubt(
                line_at(script, test.start),
                format!("`{}` is always true", script.text[test].trim()),
                remedy,
            );
        }
    }
    let hint = "run the product, and check its exit code or its output";
    // A README has blocks that only prepare the next, and no place for `allow`.
    let is_plain_session = criterion.fence.is_unmarked && !criterion.is_anchored();
    if criterion.only_prepares() || is_plain_session || can_fail(criterion) {
        None
    } else {
        doubt(criterion.line(), "it passes whatever the product does".to_owned(), hint)
    }
}

/// Classes an edit of one of a check's own keys; none where it means the same. `old` is the criterion before.
pub fn compare(check: CheckKey, edit: Edit<'_>, old: &CriterionForm) -> Option<Class> {
    match check {
        CheckKey::Run => run::compare(edit),
        CheckKey::Scan => scan::compare(edit),
        CheckKey::Grep => grep::compare(edit, old),
        CheckKey::File => Some(file::compare(edit)),
        CheckKey::Tests => tests::compare(edit, old),
        CheckKey::Judge => judge::compare(edit),
        CheckKey::Use => Some(Class::Changed),
    }
}
