//! The rules for `tests`.

use crate::model::{Class, name_parts};
use crate::policy::form::CriterionForm;
use crate::policy::order::{Edit, by_inclusion};
use serde_json::Value;

pub fn compare(edit: Edit<'_>, old: &CriterionForm) -> Option<Class> {
    if edit.key != "tests" {
        return Some(Class::Changed);
    }
    let allows_skipped = entries(old.keys.get("allow")).any(|word| word == "skipped");
    match by_inclusion(entries(edit.old).map(name_parts), entries(edit.new).map(name_parts))? {
        // Where one pass is enough, a further selector can supply it.
        Class::Tightened if allows_skipped => Some(Class::Changed),
        class => Some(class),
    }
}

fn entries(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}
