//! The record behind a result, with its artifacts in the page.

use super::page::Page;
use super::text::shortened;
use crate::model::Provenance;
use crate::model::text::{content_digest, image_type};
use crate::project::tree::{Disk, Tree};
use crate::report::gate::minute;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};
use std::path::Path;

const LARGEST_EMBEDDED: u64 = 8 << 20;
const TEXT_END: usize = 100;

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
    let text = str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0')).map(|text| page.sanitizer.mask(text));
    match (image_type(&bytes), text) {
        (Some(kind), text) => {
            let content = BASE64_STANDARD.encode(text.as_ref().map_or(&bytes[..], String::as_bytes));
            json!({"name": name, "image": format!("data:{kind};base64,{content}")})
        }
        (None, Some(text)) => json!({"name": name, "text": shortened(&text.replace("\r\n", "\n"), TEXT_END)}),
        (None, None) => absent("neither an image nor text; its copy is in .specrun/evidence"),
    }
}
