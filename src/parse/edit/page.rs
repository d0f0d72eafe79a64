//! A document's lines, list items and headings, as far as an edit needs them.

use super::rewrite::Replacement;
use crate::model::{Definition, id_key};
use crate::parse::ids::definitions::Definitions;
use crate::parse::ids::position::Layout;
use crate::parse::ids::reading::{self, Ids};
use crate::parse::markdown::front_matter;
use crate::parse::markdown::outline::{self, Content, Outline, unmarked};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use std::collections::HashMap;

pub struct Page<'a> {
    /// Each with its ending.
    pub lines: Vec<&'a str>,
    pub outline: Outline,
    pub definitions: Definitions,
    pub layout: Layout,
    pub headings: Vec<Heading>,
    items: Vec<Item>,
    /// The last line of each outermost block that is no paragraph, by its first.
    wholes: Vec<(usize, usize)>,
    places: HashMap<String, usize>,
}

pub struct Heading {
    pub level: usize,
    pub title: String,
    pub line: usize,
    pub parent: Option<usize>,
    /// The place of the id that it defines.
    pub definition: Option<usize>,
}

pub struct Item {
    first: usize,
    pub last: usize,
    parent: Option<usize>,
    /// What a further line starts with to stay in the item.
    pub indent: String,
}

impl<'a> Page<'a> {
    pub fn of(text: &'a str) -> Self {
        let front = front_matter::parse(text, &mut Vec::new());
        let outline = outline::parse(text, front.end, &mut Vec::new());
        let Ids { definitions, layout, .. } = reading::read(&outline, &front.keys, &mut Vec::new());
        let places = definitions.all.iter().enumerate().map(|(place, each)| (id_key(&each.id), place)).collect();
        let (lines, headings) = (text.split_inclusive('\n').collect(), headings(&outline, &definitions));
        let mut page =
            Self { lines, outline, definitions, layout, headings, items: Vec::new(), wholes: Vec::new(), places };
        page.measure(text, front.end);
        page
    }

    fn measure(&mut self, text: &str, start: usize) {
        let is_margin = |c: char| c.is_whitespace() || c == '>';
        let (mut depth, mut open) = (0, None);
        for (event, range) in Parser::new_ext(&text[start..], Options::ENABLE_TABLES).into_offset_iter() {
            let span = || {
                let source = text.get(start + range.start..start + range.end).unwrap_or_default();
                let first = start + range.end - source.trim_start_matches(is_margin).len();
                let last = start + range.start + source.trim_end_matches(is_margin).len();
                (first, self.outline.line_at(first), self.outline.line_at(last))
            };
            match event {
                Event::Start(Tag::Item) => {
                    let (marker, first, last) = span();
                    self.items.push(Item { first, last, parent: open, indent: indent_after(text, marker) });
                    open = Some(self.items.len() - 1);
                }
                Event::End(TagEnd::Item) => open = open.and_then(|item| self.items[item].parent),
                Event::Start(tag) => {
                    if depth == 0 && tag != Tag::Paragraph {
                        let (_, first, last) = span();
                        self.wholes.push((first, last));
                    }
                    depth += 1;
                }
                Event::End(_) => depth -= 1,
                _ => {}
            }
        }
    }

    /// Counted from 1, and empty outside the text.
    pub fn line(&self, number: usize) -> &'a str {
        self.lines.get(number.wrapping_sub(1)).copied().unwrap_or_default()
    }

    pub fn is_blank(&self, number: usize) -> bool {
        self.line(number).trim().is_empty()
    }

    pub fn place_of(&self, definition: &Definition) -> Option<usize> {
        self.places.get(&id_key(&definition.id)).copied()
    }

    /// The items that hold a line, outermost first.
    pub fn items_at(&self, line: usize) -> Vec<&Item> {
        let latest = self.items.partition_point(|item| item.first <= line).checked_sub(1);
        let around = std::iter::successors(latest, |item| self.items[*item].parent).map(|item| &self.items[item]);
        let mut items: Vec<&Item> = around.filter(|item| item.last >= line).collect();
        items.reverse();
        items
    }

    /// The headings above a line, or on it, outermost first.
    pub fn headings_at(&self, line: usize) -> Vec<&Heading> {
        let latest = self.headings.partition_point(|heading| heading.line <= line).checked_sub(1);
        let above = std::iter::successors(latest, |heading| self.headings[*heading].parent);
        let mut headings: Vec<&Heading> = above.map(|heading| &self.headings[heading]).collect();
        headings.reverse();
        headings
    }

    /// The first line from this one on after which a block cuts no list, quote or table in two.
    pub fn end_of_whole(&self, line: usize) -> usize {
        let latest = self.wholes[..self.wholes.partition_point(|(first, _)| *first <= line)].last();
        latest.map_or(line, |(_, last)| line.max(*last))
    }

    /// The last line up to this one that is neither blank nor a rule between sections.
    pub fn last_words(&self, mut line: usize) -> usize {
        let is_rule = |line| matches!(self.line(line).trim(), "---" | "***" | "___") && self.is_blank(line - 1);
        while line > self.outline_start() && (self.is_blank(line) || is_rule(line)) {
            line -= 1;
        }
        line
    }

    /// The line before which the front matter may stand.
    fn outline_start(&self) -> usize {
        if self.outline.blocks.is_empty() { self.lines.len() } else { 1 }
    }

    /// The line end in use at a line.
    pub fn ending_at(&self, line: usize) -> &'static str {
        let ended = [line, line.saturating_sub(1)].map(|line| self.line(line)).into_iter().find(|l| l.ends_with('\n'));
        if ended.is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
    }

    /// Puts whole lines after a line, with that line's ending.
    pub fn insertion(&self, after: usize, text: &str) -> Replacement {
        Replacement { lines: after + 1..after + 1, text: text.replace('\n', self.ending_at(after)) }
    }

    /// The same, with a blank line on each side.
    pub fn insertion_apart(&self, after: usize, text: &str) -> Replacement {
        let gap = |line| if self.is_blank(line) { "" } else { "\n" };
        self.insertion(after, &format!("{}{text}{}", gap(after), gap(after + 1)))
    }
}

fn headings(outline: &Outline, definitions: &Definitions) -> Vec<Heading> {
    let mut all: Vec<Heading> = Vec::new();
    for (index, block) in outline.blocks.iter().enumerate() {
        let Content::Heading(level, line) = &block.content else { continue };
        let parent = std::iter::successors(all.len().checked_sub(1), |above| all[*above].parent)
            .find(|above| all[*above].level < *level);
        let definition = definitions.by_block.get(&index).and_then(|defined| Some(defined.first()?.1));
        all.push(Heading { level: *level, title: unmarked(&line.marked), line: line.number, parent, definition });
    }
    all
}

/// The margin that the text of an item has, given the offset of its bullet or number.
fn indent_after(text: &str, marker: usize) -> String {
    let before = text[..marker].rsplit('\n').next().unwrap_or_default();
    let line = text[marker..].lines().next().unwrap_or_default();
    let (bullet, rest) = line.split_at(line.find([' ', '\t']).unwrap_or(line.len()));
    let space = &rest[..rest.len() - rest.trim_start_matches([' ', '\t']).len()];
    // After five spaces the text is code, and the margin is that of an empty item.
    let space = if space.len() > 4 || rest.trim().is_empty() { " " } else { space };
    [before, bullet, space].concat().chars().map(|c| if matches!(c, '>' | '\t') { c } else { ' ' }).collect()
}
