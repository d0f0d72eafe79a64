//! The forms of a definition that the first release did not read: any checkbox, a linked heading and `Story 1.2`.

use super::spelling::{self, CONNECTIVES, DASHES, Found, Place};
use crate::parse::markdown::outline::{Block, Content, Line, Markup, OPAQUE, Outline, unmarked};
use std::borrow::Cow;

/// The length of the checkbox that opens a text, and whether it is ticked. Any short mark makes one.
pub fn checkbox(text: &str) -> Option<(usize, bool)> {
    let inner = text.strip_prefix('[')?;
    let (end, _) = inner.char_indices().take(5).find(|(_, c)| *c == ']')?;
    let mark = inner[..end].trim().trim_end_matches('\u{fe0f}');
    // `[1]` is a footnote, and `[UI]` a tag.
    let is_mark = mark.chars().count() <= 3
        && !mark.contains(|c: char| c.is_ascii_digit() || c == '[')
        && (mark.chars().filter(|c| c.is_alphabetic()).count() <= 1 || mark.eq_ignore_ascii_case("xx"));
    is_mark.then_some((end + 2, matches!(mark, "x" | "X" | "✓" | "✔" | "✅" | "☑" | "√")))
}

/// A criterion's text as it is shown. Digests are made of the text with its box.
pub fn without_box(text: &str) -> &str {
    checkbox(text).and_then(|(length, _)| text[length..].strip_prefix(' ')).unwrap_or(text)
}

/// The definition in a heading such as `Story 1.2`, `Story 10-1` or `Story 4.3a`.
pub fn story_heading(marked: &str) -> Option<Found> {
    let (lead, title) = spelling::skip_lead(marked);
    title.get(..5).filter(|word| word.eq_ignore_ascii_case("story"))?;
    let title = unmarked(&title[5..]);
    let rest = title.trim_start_matches([' ', '#', '-']);
    let is_numbered = |part: &str| part.starts_with(|c: char| c.is_ascii_digit());
    let mut end = 0;
    while is_numbered(&rest[end + usize::from(end > 0)..]) {
        end += usize::from(end > 0);
        end += rest[end..].find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len() - end);
        if !rest[end..].starts_with(['.', '-']) {
            break;
        }
    }
    let (number, after) = rest.split_at(end);
    let next = after.split_whitespace().next().unwrap_or_default();
    let is_mention = CONNECTIVES.contains(&next) || next.starts_with([',', '&', '\'', '’']);
    let text = after.trim_start_matches(|c: char| " :：.]".contains(c) || DASHES.contains(&c)).to_owned();
    (end > 0 && !is_mention).then(|| Found {
        id: format!("Story-{number}"),
        text,
        is_weak: false,
        is_ticked: lead.is_ticked,
    })
}

fn with_plain_box(marked: &str) -> Option<String> {
    let (at, _) = marked.char_indices().take(12).take_while(|(_, c)| !c.is_alphabetic()).find(|(_, c)| *c == '[')?;
    let (length, is_ticked) = checkbox(&marked[at..])?;
    let is_plain = matches!(&marked[at..at + length], "[ ]" | "[x]" | "[X]");
    (!is_plain).then(|| [&marked[..at], if is_ticked { "[x]" } else { "[ ]" }, &marked[at + length..]].concat())
}

fn without_link(marked: &str) -> Option<String> {
    spelling::skip_lead(marked).1.strip_prefix(OPAQUE)?;
    let plain = marked.replacen(OPAQUE, "", 1);
    let found = spelling::definition_in(&plain, Place::Heading, true).or_else(|| spelling::named_heading(&plain));
    found.or_else(|| story_heading(&plain)).map(|_| plain)
}

fn lines_of(block: &Block) -> Box<dyn Iterator<Item = &Line> + '_> {
    match &block.content {
        Content::Heading(_, line) => Box::new(std::iter::once(line)),
        Content::Paragraph(lines) => Box::new(lines.iter()),
        Content::Table(rows) => Box::new(rows.iter().flat_map(|row| &row.cells)),
        Content::Fence(_) | Content::Other => Box::new(std::iter::empty()),
    }
}

/// The outline with plain checkboxes, and with no link on an id that opens a heading. None if it has no newer form.
pub fn respelled(outline: &Outline) -> Option<Cow<'_, Outline>> {
    let is_linked = |index: usize| matches!(outline.first_markup(index), Some(Markup::Link(_)));
    let (mut plain, mut has_story) = (Cow::Borrowed(outline), false);
    for (index, block) in outline.blocks.iter().enumerate() {
        let mut unlinks = false;
        if let Content::Heading(_, line) = &block.content {
            has_story = has_story || story_heading(&line.marked).is_some();
            unlinks = is_linked(index);
        }
        let respell = |line: &Line| {
            let boxed = with_plain_box(&line.marked);
            unlinks.then(|| without_link(boxed.as_ref().unwrap_or(&line.marked))).flatten().or(boxed)
        };
        if !lines_of(block).any(|line| respell(line).is_some()) {
            continue;
        }
        let mend = |line: &mut Line| respell(line).into_iter().for_each(|marked| line.marked = marked);
        match &mut plain.to_mut().blocks[index].content {
            Content::Heading(_, line) => mend(line),
            Content::Paragraph(lines) => lines.iter_mut().for_each(mend),
            Content::Table(rows) => rows.iter_mut().flat_map(|row| &mut row.cells).for_each(mend),
            Content::Fence(_) | Content::Other => {}
        }
    }
    (has_story || matches!(plain, Cow::Owned(_))).then_some(plain)
}
