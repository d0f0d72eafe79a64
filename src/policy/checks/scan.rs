//! The rules for a `scan`.

use super::idle::shell_can_fail;
use crate::model::{Class, CriterionOptions, ScanCheck};
use crate::policy::order::{Edit, reversed};
use serde_json::Value;

pub fn can_fail(check: &ScanCheck, options: &CriterionOptions) -> bool {
    check.from.is_some() || shell_can_fail(&check.script.text, true, true, options)
}

pub fn compare(edit: Edit<'_>) -> Option<Class> {
    let [old, new] = [edit.old, edit.new].map(|bound| bound.and_then(Value::as_f64));
    match edit.key {
        "min" | "max" if old.is_some() && old == new => None,
        "min" => Some(edit.by_size(f64::MIN)),
        "max" => Some(reversed(edit.by_size(f64::MAX))),
        _ => Some(Class::Changed),
    }
}
