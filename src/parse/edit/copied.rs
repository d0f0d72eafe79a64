//! Blocks for the subjects of another file, under a copy of its headings and words that defines nothing.

use super::block::{Keyed, Subject};
use super::page::{Heading, Page};
use super::rewrite::Replacement;
use crate::model::text::squeeze;
use crate::model::{Definition, Spec};
use crate::parse::document;
use crate::parse::markdown::outline::Content;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

/// A heading to copy.
#[derive(Clone, PartialEq)]
struct Title {
    level: usize,
    words: String,
    /// The paragraph under it.
    lead: Option<String>,
}

impl Title {
    fn markdown(&self) -> String {
        format!("{} {}\n", "#".repeat(self.level), escaped(&self.words))
    }
}

pub fn insertions(spec: &Spec, page: &Page<'_>, blocks: &[&Keyed<'_>]) -> Vec<Replacement> {
    let mut originals = HashMap::new();
    let mut blocks = blocks.to_vec();
    for keyed in &blocks {
        originals.entry(keyed.block.link).or_insert_with(|| Page::of(&keyed.block.document.text));
    }
    blocks.sort_by_cached_key(|keyed| {
        let section = originals[keyed.block.link].headings_at(anchor(keyed)).last().map(|heading| heading.line);
        (keyed.block.link, section, keyed.block.subject.line())
    });
    let present: HashMap<(Option<usize>, &str), usize> =
        page.headings.iter().enumerate().map(|(index, each)| ((each.parent, each.title.as_str()), index)).collect();
    let mut introduced: HashSet<String> = page.lines.iter().map(|line| line.trim_end().to_owned()).collect();
    // At one line, what goes deeper into the sections that end there comes first.
    let mut groups: BTreeMap<_, (Vec<Title>, Vec<String>)> = BTreeMap::new();
    for keyed in blocks {
        let (document, original) = (keyed.block.document, &originals[keyed.block.link]);
        let above = original.headings_at(anchor(keyed));
        let mut titles: Vec<Title> = above.iter().map(|heading| title(document, original, heading)).collect();
        // Documents from one template have the same headings.
        if spec.sources.len() > 1 {
            titles.iter_mut().for_each(|title| title.level = (title.level + 1).min(6));
            titles.insert(0, Title { level: 1, words: format!("`{}`", keyed.block.link), lead: None });
        }
        let (mut section, mut depth) = (None, 0);
        while let Some(next) = titles.get(depth).and_then(|title| present.get(&(section, title.words.as_str()))) {
            (section, depth) = (Some(*next), depth + 1);
        }
        let line = section.map_or(page.lines.len(), |section| section_end(page, section, depth < titles.len()));
        let (open, parts) = groups.entry((line, Reverse(depth))).or_default();
        let shared = open.iter().zip(&titles).take_while(|(a, b)| a == b).count().max(depth);
        let context: String = titles.iter().map(Title::markdown).flat_map(|line| [line, "\n".to_owned()]).collect();
        let paragraph = |words: &str| paragraph(&context, words);
        for title in &titles[shared..] {
            parts.push(title.markdown());
            parts.extend(title.lead.as_deref().and_then(paragraph));
        }
        *open = titles;
        let is_heading = |definition: &Definition| above.last().is_some_and(|last| last.line == definition.line);
        match keyed.block.subject {
            Subject::Id(definition) if is_heading(definition) => {}
            Subject::Id(definition) => parts.extend(paragraph(&definition.text)),
            Subject::Statement(statement) => {
                let parent = parent(keyed).filter(|parent| !is_heading(parent));
                let words = parent.map(|parent| escaped(&mention(&parent.id, &parent.text)));
                parts.extend(words.filter(|words| introduced.insert(words.clone())).map(|words| words + "\n"));
                parts.extend(paragraph(&statement.text));
            }
        }
        parts.push(keyed.labelled());
    }
    let mut by_line: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    groups.into_iter().for_each(|((line, _), (_, parts))| by_line.entry(line).or_default().extend(parts));
    by_line.into_iter().map(|(line, parts)| page.insertion_apart(line, &parts.join("\n"))).collect()
}

fn parent<'a>(keyed: &Keyed<'a>) -> Option<&'a Definition> {
    let Subject::Statement(statement) = keyed.block.subject else { return None };
    keyed.block.document.own.definitions.get(statement.parent?)
}

/// The line whose headings a block goes under.
fn anchor(keyed: &Keyed<'_>) -> usize {
    parent(keyed).map_or(keyed.block.subject.line(), |parent| parent.line)
}

fn section_end(page: &Page<'_>, section: usize, with_subsections: bool) -> usize {
    let level = page.headings[section].level;
    let next = page.headings[section + 1..].iter().find(|next| !with_subsections || next.level <= level);
    page.last_words(next.map_or(page.lines.len(), |next| next.line - 1))
}

/// An id in backticks defines nothing.
fn mention(id: &str, text: &str) -> String {
    squeeze(&format!("`{id}` {text}"))
}

/// Whether the first words under an id's heading are those of a statement, which gets a copy of its own.
fn opens_with_statement(document: &Spec, page: &Page<'_>, place: usize) -> Option<bool> {
    let after = page.outline.blocks.get(*page.definitions.blocks.get(place)?..)?;
    let first = after.iter().find(|block| !matches!(block.content, Content::Heading(..)))?;
    let Content::Paragraph(lines) = &first.content else { return None };
    let statement = document.own.places_below(document.own.definitions.get(place)?).first()?;
    Some(document.own.statements[*statement].line <= lines.last()?.number)
}

fn title(document: &Spec, page: &Page<'_>, heading: &Heading) -> Title {
    let (words, lead) = match heading.definition.and_then(|place| document.own.definitions.get(place)) {
        Some(own) if heading.title.contains(&own.text) => {
            (mention(&own.id, &own.text), own.details.first().filter(|words| !words.ends_with([':', '：'])).cloned())
        }
        Some(own) => (mention(&own.id, ""), Some(own.text.clone())),
        None => (inert("## REQ-0: Sample\n\n### ", &heading.title), None),
    };
    let is_repeated = heading.definition.and_then(|place| opens_with_statement(document, page, place)) == Some(true);
    Title { level: heading.level, words, lead: lead.filter(|_| !is_repeated) }
}

fn paragraph(context: &str, words: &str) -> Option<String> {
    let words = squeeze(words);
    (!words.is_empty()).then(|| escaped(&inert(context, &words)) + "\n")
}

/// The words, in quotation marks if after `context` they would otherwise be an id or a statement of the spec.
fn inert(context: &str, words: &str) -> String {
    let own = document::spec("", format!("{context}{}\n", escaped(words)), &Arc::default()).own;
    let is_inert =
        own.statements.is_empty() && own.definitions.iter().all(|each| each.line <= context.matches('\n').count());
    if is_inert { words.to_owned() } else { format!("“{words}”") }
}

/// One line of markdown that reads as these words. Code spans stay code.
fn escaped(words: &str) -> String {
    let has_spans = words.matches('`').count().is_multiple_of(2) && !words.contains("``");
    let (mut text, mut is_code) = (String::new(), false);
    let number_end = words.find(|c: char| !c.is_ascii_digit());
    for (at, c) in words.char_indices() {
        let (before, after) = (words[..at].chars().next_back(), words[at + c.len_utf8()..].chars().next());
        is_code ^= has_spans && c == '`';
        let is_markup = match c {
            '`' => !has_spans,
            '\\' | '*' | '[' | '<' | '~' => true,
            '_' => !(before.is_some_and(char::is_alphanumeric) && after.is_some_and(char::is_alphanumeric)),
            '&' => after.is_some_and(|after| after.is_alphanumeric() || after == '#'),
            '#' => at == 0 || after.is_none(),
            '-' | '+' | '>' | '=' => at == 0,
            '.' | ')' => at > 0 && number_end == Some(at) && after.is_none_or(char::is_whitespace),
            _ => false,
        };
        text.extend((is_markup && !is_code).then_some('\\').into_iter().chain([c]));
    }
    text
}
