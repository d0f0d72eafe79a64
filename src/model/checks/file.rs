//! A `file`: it exists, or is absent.

use crate::model::{Figure, Keys};

#[derive(Clone, Debug, PartialEq)]
pub struct FileCheck {
    pub path: String,
    pub min_bytes: Option<Figure>,
    pub is_absent: bool,
}

impl FileCheck {
    pub fn read(keys: &Keys) -> Self {
        let path = keys.string("file").unwrap_or_default();
        Self { path, min_bytes: keys.figure("min-bytes"), is_absent: keys.is_set("absent") }
    }
}
