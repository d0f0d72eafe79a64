//! Warns of what its author took for a definition and specrun does not, since it would never show as a gap.

use super::spelling;
use crate::model::{Code, Definition, Diagnostic, id_key, id_prefix};
use crate::parse::markdown::outline::{Block, Content, Line};
use regex::Regex;
use std::collections::HashSet;
use std::sync::LazyLock;

/// How many further lines a warning names.
const NAMED: usize = 8;
const AS_ID: &str = "write an id as Latin capitals, a hyphen and a number, as in `REQ-1`";

/// Names of products, which a version may follow.
const PRODUCTS: [&str; 14] =
    ["API", "CLI", "CUDA", "GCC", "IOS", "JDK", "MVP", "NET", "OS", "PDF", "PHP", "SDK", "SQL", "UI"];

/// The start of a line that nearly defines an id. The groups are its prefix and its number.
struct Shape {
    pattern: Regex,
    hint: &'static str,
    /// It is clear enough with a prefix that is not known.
    takes_any_prefix: bool,
}

static NEAR_MISSES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    // What shows that the words before it are a name: the end of bold, a separator, a capital or nothing.
    const THEN: &str = r"(?:\x03|\s*[:：—–\]]|\s+-\s|\s+[A-Z]|\s*$)";
    let shapes = [
        (r"^`([A-Z]{2,4})-?([0-9][0-9.]*)`", "", "an id in backticks is a mention: remove them", false),
        (r"^([A-Za-z]{2,4})(?:[-.]| #?)([0-9][0-9.]*)\x03?\s*[:：—]", "", AS_ID, false),
        (r"^([A-Z]{2,4}) #?([0-9][0-9.]*)", THEN, AS_ID, false),
        (r"^([A-Z]{2,4})[-_.]([A-Z][A-Z_.-]*[A-Z]|[A-Z])", THEN, AS_ID, false),
        (r"^([A-Z]{2,6})\.((?:[A-Z][A-Z0-9]*[.-])*[0-9]+(?:\.[0-9]+)*)(?:[\s\x03:：\]]|$)", "", AS_ID, true),
        (r"^([A-Z]{2,4}) ([0-9]+(?:\.[0-9]+)+)", THEN, AS_ID, true),
        (r"^([А-Я]{2,4})-([0-9][0-9.]*)", "", AS_ID, false),
        (r"^[^\]\[]{1,12}\]\s+\x02?([A-Z]{2,4})-([0-9][0-9.]*)\x03?:", "", "put the id before the tag", false),
        (
            r"^\s*<.*\b(?:td|li|p|summary|h[1-6])\b[^>]*>(?:\s*<[^>]*>)*\s*([A-Z]{2,4})-?([0-9][0-9.]*)",
            "",
            "HTML is not read: write it as a markdown heading, list item or table row",
            false,
        ),
    ];
    let compile = |(start, end, hint, takes_any_prefix): (&str, &str, _, _)| {
        Some(Shape { pattern: Regex::new(&[start, end].concat()).ok()?, hint, takes_any_prefix })
    };
    shapes.into_iter().filter_map(compile).collect()
});

/// Whether a text opens with capitals and a dot or a number, as `SYS.PWR.80` and `CR 1.1` do.
fn opens_with_code(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let prefix = &text[..text.len() - rest.len()];
    prefix.len() >= 2
        && matches!(rest.as_bytes(), [b'.', b'A'..=b'Z' | b'0'..=b'9', ..] | [b' ', b'0'..=b'9', ..])
        && !spelling::STANDARDS.contains(&prefix)
        && !PRODUCTS.contains(&prefix)
}

/// Whether an id follows a tag such as `[WIP]`, of which `skip_lead` has taken the first bracket.
fn opens_with_tag(text: &str) -> bool {
    let end = text.bytes().take(13).position(|byte| byte == b']');
    end.is_some_and(|end| spelling::id_at(spelling::skip_lead(&text[end + 1..]).1).is_some())
}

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
            (words.next().is_some_and(is_prefix) || opens_with_code(text) || opens_with_tag(text))
                && spelling::id_at(text).is_none()
        }
    };
    let mut misses = lines.filter_map(|line| {
        let text = Some(spelling::skip_lead(&line.marked).1).filter(|text| may_miss(text))?;
        let (found, hint) = NEAR_MISSES.iter().find_map(|shape| {
            let found = shape.pattern.captures(text)?;
            (is_prefix(&found[1]) || shape.takes_any_prefix).then_some((found, shape.hint))
        })?;
        let written = text[found.get(1)?.start()..found.get(2)?.end()].to_owned();
        let is_new = !known.contains(&key(&format!("{}-{}", &found[1], &found[2])));
        is_new.then_some((line.number, written, hint))
    });
    let (line, written, hint) = misses.next()?;
    let others: Vec<String> = misses.map(|(_, written, _)| format!("`{written}`")).collect();
    let more = match others.len() {
        0 => None,
        1 => Some(format!(", and neither does {}", others[0])),
        more @ 2..=NAMED => Some(format!(", and neither do {more} more: {}", others.join(", "))),
        more => Some(format!(", and neither do {more} more, such as {}", others[..NAMED].join(", "))),
    };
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
