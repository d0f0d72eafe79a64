//! The record behind a result, with its artifacts in the page.

use super::artifacts::{LARGEST_EMBEDDED, embedded};
use super::page::Page;
use crate::model::Provenance;
use crate::model::content_digest;
use crate::project::tree::{Disk, Tree};
use crate::report::gate::minute;
use serde_json::{Value as Json, json};
use std::path::Path;

pub fn evidence(page: &Page, origin: &Provenance) -> Json {
    json!({
        "by": origin.by,
        "is_human": origin.is_human,
        "time": minute(&origin.time),
        "stale": origin.stale,
        "artifacts": origin.artifacts.iter().map(|(name, copy)| artifact(page, name, copy)).collect::<Json>(),
    })
}

fn artifact(page: &Page, name: &str, copy: &Path) -> Json {
    let absent = |why: &str| json!({"name": name, "note": why});
    let Ok(bytes) = Disk.read(copy, LARGEST_EMBEDDED + 1) else { return absent("its copy cannot be read") };
    if bytes.len() as u64 > LARGEST_EMBEDDED {
        return absent("too large to show; its copy is in .specrun/evidence");
    }
    // A copy is named by its digest, so no other file can pass for it.
    if copy.file_stem().is_none_or(|stem| stem != content_digest(&bytes).as_str()) {
        return absent("its copy has changed, so it is not shown");
    }
    match embedded(page, &bytes) {
        Some((kind, content)) => json!({"name": name, kind: content}),
        None => absent("neither an image nor text; its copy is in .specrun/evidence"),
    }
}
