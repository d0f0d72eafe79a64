//! What stands around each block: its section, and the definitions that enclose it.

use super::definitions::Definitions;
use super::spelling::Place;
use crate::parse::markdown::fence_keys::takes_table;
use crate::parse::markdown::info::Reading;
use crate::parse::markdown::outline::{Block, Content, Markup, Outline, joined, unmarked};
use std::collections::{BTreeMap, HashMap};

#[derive(Debug, Default)]
pub struct Section {
    pub parent: Option<usize>,
    pub level: usize,
    pub title: String,
    definition: Option<usize>,
}

#[derive(Debug)]
pub struct Position {
    pub section: usize,
    /// Places in `Definitions::all`, innermost first.
    pub enclosing: Vec<usize>,
}

#[derive(Debug)]
pub struct Layout {
    /// The first is the file itself.
    pub sections: Vec<Section>,
    /// One for each block.
    pub positions: Vec<Position>,
}

impl Layout {
    /// The section and those above it, innermost first.
    pub fn sections_around(&self, section: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(section), |section| self.sections[*section].parent)
    }

    /// Whether a further heading stands between a block and the heading of a definition around it.
    pub fn has_heading_within(&self, block: usize, definition: usize) -> bool {
        let mut above = self.sections_around(self.positions[block].section).skip(1);
        above.any(|section| self.sections[section].definition == Some(definition))
    }
}

pub fn lay_out(outline: &Outline, definitions: &Definitions) -> Layout {
    let mut layout = Layout { sections: vec![Section::default()], positions: Vec::new() };
    let mut section = 0;
    let mut by_item: HashMap<usize, usize> = HashMap::new();
    // The last paragraph with a single definition, and the item that holds it.
    let mut paragraph: Option<(usize, Option<usize>)> = None;
    for (index, block) in outline.blocks.iter().enumerate() {
        let defined = definitions.by_block.get(&index).map(Vec::as_slice).unwrap_or_default();
        if let Content::Heading(level, line) = &block.content {
            let parent = layout.sections_around(section).find(|above| layout.sections[*above].level < *level);
            let definition = defined.first().map(|(_, definition)| *definition);
            layout.sections.push(Section { parent, level: *level, title: unmarked(&line.marked), definition });
            (section, paragraph) = (layout.sections.len() - 1, None);
        } else if definitions.by_block.contains_key(&index) {
            paragraph = None;
            match (defined, &block.content) {
                ([(Place::Paragraph | Place::Continuation, only)], Content::Paragraph(_)) => {
                    paragraph = Some((*only, block.item))
                }
                _ => {
                    let opening = defined.iter().find(|(place, _)| *place == Place::Item);
                    by_item.extend(block.item.zip(opening.map(|(_, definition)| *definition)));
                }
            }
        }
        let mut enclosing = Vec::new();
        for item in outline.items_around(block.item).take(crate::model::MAX_NESTING).map(Some).chain([None]) {
            enclosing.extend(paragraph.filter(|(_, holder)| *holder == item).map(|(definition, _)| definition));
            enclosing.extend(item.and_then(|item| by_item.get(&item)));
        }
        enclosing.extend(layout.sections_around(section).filter_map(|above| layout.sections[above].definition));
        layout.positions.push(Position { section, enclosing });
    }
    layout
}

/// Gives each definition the ids under its heading and in its item, and the prose that belongs to it.
pub fn flesh_out(definitions: &mut Definitions, outline: &Outline, layout: &Layout) {
    let whole_file = definitions.blocks.iter().position(|block| *block == usize::MAX);
    for (index, block) in definitions.blocks.iter().enumerate() {
        let Some(position) = layout.positions.get(*block) else { continue };
        // Only an earlier definition can be a parent, so that repeated headings make no cycle.
        let mut above =
            layout.sections_around(position.section).filter_map(|section| layout.sections[section].definition);
        if let Some(parent) = above.find(|parent| *parent < index).or(whole_file) {
            definitions.all[parent].children.push(index);
        }
        let is_heading = |id: usize| {
            layout.sections_around(position.section).any(|section| layout.sections[section].definition == Some(id))
        };
        let holder = position.enclosing.iter().copied().find(|holder| *holder < index);
        if let Some(holder) = holder.filter(|holder| !is_heading(*holder) && definitions.blocks[*holder] != *block) {
            definitions.all[holder].nested.push(index);
        }
    }
    for (index, (block, position)) in outline.blocks.iter().zip(&layout.positions).enumerate() {
        let words = match &block.content {
            _ if definitions.by_block.contains_key(&index) => continue,
            Content::Paragraph(lines) => unmarked(super::spelling::skip_lead(&joined(lines)).1),
            // A block with no role is part of the prose, as a sample of a format is.
            Content::Fence(fence) if matches!(fence.reading(), Reading::Prose) => fence.body.trim_end().to_owned(),
            Content::Table(rows) if !outline.blocks.get(index + 1).is_some_and(takes_cases) => {
                rows.iter().map(|row| joined(&row.cells)).collect::<Vec<_>>().join(" | ")
            }
            _ => continue,
        };
        position.enclosing.first().into_iter().for_each(|owner| definitions.all[*owner].details.push(words.clone()));
    }
    let places = definitions.blocks.iter().zip(&definitions.all).map(|(block, each)| (*block, each.line));
    let by_place: BTreeMap<(usize, usize), usize> = places.zip(0..).collect();
    for (block, line, markup) in &outline.markup {
        let owner = match definitions.by_block.contains_key(block) {
            true => by_place.range((*block, 0)..=(*block, *line)).next_back().map(|(_, owner)| owner),
            false => layout.positions.get(*block).and_then(|position| position.enclosing.first()),
        };
        match (owner, markup) {
            (Some(owner), Markup::Struck(words)) => definitions.all[*owner].struck.push(words.clone()),
            (Some(owner), Markup::Link(target)) => definitions.all[*owner].links.push(target.clone()),
            (None, _) => {}
        }
    }
}

/// Whether a block makes its cases of the table before it. That table is then its own, and no prose.
fn takes_cases(block: &Block) -> bool {
    let Content::Fence(fence) = &block.content else { return false };
    // With a rarer spelling the table counts as prose too, and the digests of requirements depend on that.
    let is_plain = |text: &str| text.replace([' ', '"', '\''], "").replace('=', ":").contains("cases:table");
    (is_plain(&fence.info) || is_plain(&fence.body) || fence.marker.as_ref().is_some_and(|it| is_plain(&it.words)))
        && matches!(fence.reading(), Reading::Role(info) if takes_table(&info, &fence.body))
}
