//! The rules for a `grep`.

use super::idle::matches_anything;
use crate::model::{Class, GrepCheck};
use crate::policy::form::CriterionForm;
use crate::policy::order::Edit;

pub fn can_fail(check: &GrepCheck) -> bool {
    check.is_absent || !matches_anything(&check.pattern)
}

pub fn compare(edit: Edit<'_>, old: &CriterionForm) -> Option<Class> {
    if edit.key != "in" || edit.old.is_none() || edit.new.is_none() {
        return Some(Class::Changed);
    }
    // To search more places for what must be absent is tighter, and for what must be there looser.
    edit.by_items().map(|class| match class {
        _ if old.keys.contains_key("absent") => class,
        Class::Tightened => Class::Loosened,
        _ => Class::Changed,
    })
}
