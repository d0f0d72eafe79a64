//! The rules for a `file`.

use crate::model::{Class, FileCheck};
use crate::policy::order::Edit;

pub fn can_fail(check: &FileCheck) -> bool {
    check.is_absent || !matches!(check.path.as_str(), "." | "./" | "/")
}

pub fn compare(edit: Edit<'_>) -> Class {
    if edit.key == "min-bytes" { edit.by_size(f64::MIN) } else { Class::Changed }
}
