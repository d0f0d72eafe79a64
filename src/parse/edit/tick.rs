//! Ticks and clears checkboxes, and changes nothing but the mark between their brackets.

use super::block::Subject;
use super::page::Page;
use super::rewrite::{Replacement, apply};
use crate::model::id_key;
use crate::parse::ids::spelling;
use crate::parse::markdown::outline::Content;
use regex::Regex;
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// A box that opens an item, a heading or a row. `[P]`, `[1]` and a link are none.
static BOX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[\s>|*_+•#-]|\d+[.)])*\[((?:[xX]|[^\w\[\]\r\n]){0,3})\](?:[^(\[]|$)").expect("a fixed pattern")
});

pub struct Ticked {
    pub text: String,
    pub ticked: usize,
    pub cleared: usize,
}

/// The text with the box of each subject ticked (true) or cleared.
pub fn with_ticks(text: &str, wanted: &[(Subject<'_>, bool)]) -> Ticked {
    let page = Page::of(text);
    let repeats = repeats(&page);
    let mut by_line: BTreeMap<usize, bool> = BTreeMap::new();
    for (subject, tick) in wanted {
        for line in repeats.get(&id_key(subject.id())).into_iter().flatten().chain([&subject.line()]) {
            // A box that two subjects share is ticked only for both.
            *by_line.entry(*line).or_insert(true) &= tick;
        }
    }
    let edit = |(line, tick): (usize, bool)| {
        let mut text = page.line(line).to_owned();
        let mark = BOX.captures(&text)?.get(1)?;
        let is_right = if tick { mark.as_str().eq_ignore_ascii_case("x") } else { mark.as_str().trim().is_empty() };
        let range = Some(mark.range()).filter(|_| !is_right)?;
        text.replace_range(range, if tick { "x" } else { " " });
        Some((Replacement { lines: line..line + 1, text }, tick))
    };
    let edits: Vec<(Replacement, bool)> = by_line.into_iter().filter_map(edit).collect();
    let ticked = edits.iter().filter(|(_, tick)| *tick).count();
    let text = apply(text, &mut edits.iter().map(|(edit, _)| edit).collect::<Vec<_>>());
    Ticked { text, ticked, cleared: edits.len() - ticked }
}

/// The lines that each id opens. A checklist may hold the box of an id that a heading defines.
fn repeats(page: &Page<'_>) -> BTreeMap<String, Vec<usize>> {
    let mut lines_of: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (block, defined) in &page.definitions.by_block {
        let Some(Content::Paragraph(lines)) = page.outline.blocks.get(*block).map(|block| &block.content) else {
            continue;
        };
        for line in lines {
            let key = spelling::id_at(spelling::skip_lead(&line.marked).1).map(id_key);
            let is_defined = |key: &String| defined.iter().any(|(_, at)| id_key(&page.definitions.all[*at].id) == *key);
            key.filter(is_defined).into_iter().for_each(|key| lines_of.entry(key).or_default().push(line.number));
        }
    }
    lines_of
}
