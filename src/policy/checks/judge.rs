//! The rules for a `judge`.

use crate::model::Class;
use crate::policy::order::{Edit, tighter_if};

pub fn compare(edit: Edit<'_>) -> Option<Class> {
    let [old, new] = edit.texts();
    Some(match edit.key {
        "judge" if old == "human" || new == "agent" => Class::Loosened,
        "judge" if old == "agent" => Class::Tightened,
        "independent" => tighter_if(edit.new.is_some()),
        "expect" => edit.by_items()?,
        _ => Class::Changed,
    })
}
