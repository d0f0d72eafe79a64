//! What the rules ask of each kind of check: whether it can fail, and which of two versions is tighter.

mod file;
mod grep;
mod idle;
mod judge;
mod run;
mod scan;
pub mod transcript;

use super::form::CriterionForm;
use super::order::Edit;
use crate::model::{Check, CheckKey, Class, Criterion};

pub fn can_fail(criterion: &Criterion) -> bool {
    match &criterion.check {
        Check::Run(check) => run::can_fail(check, &criterion.options),
        Check::Program(_, check) => run::program_can_fail(check),
        Check::Transcript(steps) => transcript::can_fail(steps, &criterion.options),
        Check::Scan(check) => scan::can_fail(check, &criterion.options),
        Check::Grep(check) => grep::can_fail(check),
        Check::File(check) => file::can_fail(check),
        // No check fails when it is run, a judge may say no, and a built-in check is an error without its input.
        Check::Missing | Check::Judge(_) | Check::Builtin(_) => true,
    }
}

/// Classes an edit of one of a check's own keys; none where it means the same. `old` is the criterion before.
pub fn compare(check: CheckKey, edit: Edit<'_>, old: &CriterionForm) -> Option<Class> {
    match check {
        CheckKey::Run => run::compare(edit),
        CheckKey::Scan => scan::compare(edit),
        CheckKey::Grep => grep::compare(edit, old),
        CheckKey::File => Some(file::compare(edit)),
        CheckKey::Judge => judge::compare(edit),
        CheckKey::Use => Some(Class::Changed),
    }
}
