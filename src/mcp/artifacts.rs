//! The artifacts of failures, and the screenshots that wait for a judge, as further parts of a result, as far as they fit.

use super::size;
use crate::model::text::{image_type, visible};
use crate::model::{Artifact, Report, Status, Test};
use crate::store;
use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::ContentBlock;

const LONGEST_TEXT: usize = 6_000;
/// With less room, a text would be of no use.
const SHORTEST_TEXT: usize = 600;
/// What the protocol puts around one part.
const FRAME: usize = 80;
const LARGEST_READ: u64 = 32 << 20;
/// For the part that names what was left out.
const LONGEST_LIST: usize = 1_500;

fn wanted(report: &Report) -> impl Iterator<Item = (&Test, &Artifact)> {
    let failures = report.results().filter(|(_, outcome)| outcome.status.is_red());
    let waiting = report.results().filter(|(_, outcome)| outcome.status == Status::Manual);
    failures.chain(waiting).flat_map(|(test, outcome)| outcome.artifacts.iter().map(move |artifact| (test, artifact)))
}

pub fn has_any(report: &Report) -> bool {
    wanted(report).next().is_some()
}

/// Parts that together take no more than `room`.
pub fn parts(report: &Report, room: usize) -> Vec<ContentBlock> {
    let (mut room, mut parts, mut left_out) = (room.saturating_sub(LONGEST_LIST + 200), Vec::new(), Vec::new());
    for (test, artifact) in wanted(report) {
        let path = artifact.location.to_string_lossy();
        let title = visible(&format!("Artifact {} of {}, kept as {path}", artifact.name, test.name));
        let fitting = room.checked_sub(size::of_text(&title) + 2 * FRAME).filter(|rest| *rest >= SHORTEST_TEXT);
        let read = |rest| Some((store::artifacts::read(&test.root, artifact, LARGEST_READ).ok()?, rest));
        match fitting.and_then(read).and_then(|(bytes, rest)| shown(title, &bytes, rest).zip(Some(rest))) {
            Some(((own, taken), rest)) => {
                parts.extend(own);
                room = rest.saturating_sub(taken);
            }
            None => left_out.push(visible(&path)),
        }
    }
    if !left_out.is_empty() {
        let list = size::without_middle(&left_out.join("\n"), LONGEST_LIST);
        parts.push(ContentBlock::text(format!(
            "These artifacts do not fit here, or are binary. Read them from disk:\n{list}"
        )));
    }
    parts
}

/// The parts for one file, and the size of its content, which is at most `room`. Models take SVG only as text.
fn shown(title: String, bytes: &[u8], room: usize) -> Option<(Vec<ContentBlock>, usize)> {
    if let Some(kind) = image_type(bytes).filter(|kind| *kind != "image/svg+xml") {
        let size = base64::encoded_len(bytes.len(), true).filter(|size| *size <= room)?;
        return Some((vec![ContentBlock::text(title), ContentBlock::image(BASE64_STANDARD.encode(bytes), kind)], size));
    }
    let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))?;
    // `without_middle` adds its remark to the limit.
    let text = size::without_middle(&crate::expect::without_colour(text), LONGEST_TEXT.min(room - 100));
    Some((vec![ContentBlock::text(format!("{title}\n{text}"))], size::of_text(&text)))
}
