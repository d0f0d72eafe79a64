//! Warns of what its author took for a definition and specrun does not, since it would never show as a gap.

use super::spelling;
use crate::model::{Code, Definition, Diagnostic, id_key, id_prefix};
use crate::parse::markdown::outline::{Block, Content, Line};
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

const AS_ID: &str = "write an id as Latin capitals, a hyphen and a number, as in `REQ-1`";

/// The start of a line that nearly defines an id, and the advice for it. The groups are its prefix and its number.
static NEAR_MISSES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let shapes = [
        (r"^`([A-Z]{2,4})-?([0-9][0-9.]*)`", "an id in backticks is a mention: remove them"),
        (r"^([A-Za-z]{2,4})(?:[-.]| #?)([0-9][0-9.]*)\x03?\s*[:：—]", AS_ID),
        (r"^([A-Z]{2,4})-([A-Z][A-Z-]*)\x03?\s*[:：]", AS_ID),
        (r"^([А-Я]{2,4})-([0-9][0-9.]*)", AS_ID),
        (
            r"^\s*<.*\b(?:td|li|p|summary|h[1-6])\b[^>]*>(?:\s*<[^>]*>)*\s*([A-Z]{2,4})-?([0-9][0-9.]*)",
            "HTML is not read: write it as a markdown heading, list item or table row",
        ),
    ];
    shapes.into_iter().filter_map(|(shape, hint)| Some((Regex::new(shape).ok()?, hint))).collect()
});

pub fn warning(blocks: &[&Block], html: &[Line], defined: &[Definition]) -> Option<Diagnostic> {
    let lines = |columns: usize| {
        blocks.iter().flat_map(move |block| match &block.content {
            Content::Heading(_, line) => vec![line],
            Content::Paragraph(lines) => lines.iter().take(columns).collect(),
            Content::Table(rows) => rows.iter().flat_map(|row| row.cells.iter().take(columns)).collect(),
            _ => Vec::new(),
        })
    };
    near_miss(lines(1).chain(html), defined)
        .or_else(|| swallowed(html, defined))
        .or_else(|| defined.is_empty().then(|| only_mentions(lines(usize::MAX)))?)
}

fn near_miss<'a>(lines: impl Iterator<Item = &'a Line>, defined: &[Definition]) -> Option<Diagnostic> {
    let key = |id: &str| id_key(id.trim_end_matches('.')).replace(['-', '_'], "");
    let known: HashSet<String> = defined.iter().map(|each| key(&each.id)).collect();
    let is_prefix = |prefix: &str| spelling::is_known(&prefix.to_uppercase()) || matches!(prefix, "ФТ" | "НФТ" | "ТР");
    // Most files have no such line, and need not wait for the patterns to be compiled.
    let may_miss = |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        if text.starts_with('<') {
            words.any(spelling::is_known)
        } else {
            words.next().is_some_and(is_prefix) && spelling::id_at(text).is_none()
        }
    };
    let mut misses = lines.filter_map(|line| {
        let text = Some(spelling::skip_lead(&line.marked).1).filter(|text| may_miss(text))?;
        let (found, hint) = NEAR_MISSES.iter().find_map(|(shape, hint)| Some((shape.captures(text)?, *hint)))?;
        let written = text[found.get(1)?.start()..found.get(2)?.end()].to_owned();
        let is_new = is_prefix(&found[1]) && !known.contains(&key(&format!("{}-{}", &found[1], &found[2])));
        is_new.then_some((line.number, written, hint))
    });
    let (line, written, hint) = misses.next()?;
    let more = Some(misses.count()).filter(|more| *more > 0).map(|more| format!(", and neither do {more} more"));
    let message = format!("`{written}` defines no id here{}", more.unwrap_or_default());
    Some(Diagnostic::warning(Code::UnreadId, line, message).focus(&written).hint(hint))
}

/// Markdown takes the lines after an HTML tag for HTML, up to the next blank one.
fn swallowed(html: &[Line], defined: &[Definition]) -> Option<Diagnostic> {
    let known: HashSet<String> = defined.iter().map(|each| id_key(&each.id)).collect();
    html.iter().find_map(|line| {
        let id = spelling::definition_in(&line.marked, spelling::Place::Paragraph, false)?.id;
        (spelling::is_known(id_prefix(&id)) && !known.contains(&id_key(&id))).then(|| {
            Diagnostic::warning(Code::UnreadId, line.number, format!("`{id}` defines no id here"))
                .focus(&id)
                .hint("this line counts as HTML: leave a blank line after the tag above it")
        })
    })
}

/// A warning for a file that is full of ids in shapes that define none.
fn only_mentions<'a>(lines: impl Iterator<Item = &'a Line>) -> Option<Diagnostic> {
    let is_clear = |id: &&str| id.contains('-') || spelling::is_known(id_prefix(id));
    let mentions: Vec<(usize, &str)> =
        lines.flat_map(|line| spelling::mentions(&line.marked).filter(is_clear).map(|id| (line.number, id))).collect();
    let (number, (line, first)) = (mentions.iter().map(|(_, id)| id).collect::<HashSet<_>>().len(), mentions.first()?);
    let hint = format!(
        "start a heading, a list item or a table row with the id, as in `- {first}: what it says`; or name their file in `sources`"
    );
    (number >= 3).then(|| {
        Diagnostic::warning(Code::NoDefinitions, *line, format!("this file mentions {number} ids and defines none"))
            .focus(first)
            .hint(hint)
    })
}
