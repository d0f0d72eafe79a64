//! The files that were kept with a result: images and text in the page, and the rest by their paths.

use super::page::Page;
use super::text::shortened;
use crate::model::text::image_type;
use crate::model::{Artifact, Outcome, Test};
use crate::store;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};
use std::io::ErrorKind;

pub const LARGEST_EMBEDDED: u64 = 8 << 20;
/// For the artifacts of failures, and again for those of the rest, which thus cannot crowd them out.
const ROOM_IN_PAGE: usize = 32 << 20;
const TEXT_END: usize = 100;

/// A file's content as an `image` or as `text`; none if it is neither.
pub fn embedded(page: &Page, bytes: &[u8]) -> Option<(&'static str, String)> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).map(|text| page.sanitizer.mask(text));
    match image_type(bytes) {
        Some(kind) => {
            let content = BASE64_STANDARD.encode(text.as_ref().map_or(bytes, String::as_bytes));
            Some(("image", format!("data:{kind};base64,{content}")))
        }
        None => Some(("text", shortened(&crate::expect::without_colour(&text?).replace("\r\n", "\n"), TEXT_END))),
    }
}

pub fn all(page: &Page, test: &Test, outcome: &Outcome) -> Vec<Json> {
    let used = &page.embedded[usize::from(outcome.status.is_red())];
    let artifact = |artifact: &Artifact| {
        let content = match store::artifacts::read(&test.root, artifact, LARGEST_EMBEDDED) {
            Ok(bytes) => embedded(page, &bytes),
            Err(cause) if cause.kind() == ErrorKind::FileTooLarge => Some(("note", "too large to show".to_owned())),
            Err(_) => Some(("note", "it cannot be read here".to_owned())),
        };
        let mut json = json!({"name": artifact.name, "path": artifact.path_from(&test.root)});
        match content {
            Some((_, content)) if used.get() + content.len() > ROOM_IN_PAGE => {
                json["note"] = "the page has no room left to show it".into();
            }
            Some((kind, content)) => {
                used.set(used.get() + content.len());
                json[kind] = content.into();
            }
            None => {}
        }
        json
    };
    outcome.artifacts.iter().map(artifact).collect()
}
