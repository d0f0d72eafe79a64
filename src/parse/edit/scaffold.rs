//! Adds a pending block for ids that have no criterion, and changes no line that is there.

use super::rewrite::{Replacement, apply};
use crate::model::{Definition, Kind, Spec};
use crate::parse::ids::definitions;
use crate::parse::markdown::front_matter;
use crate::parse::markdown::outline;
use crate::parse::markdown::outline::Content;

fn block(spec: &Spec, definition: &Definition, ending: &str) -> String {
    let is_taken = spec.criteria.iter().any(|criterion| criterion.id == definition.id)
        || matches!(definition.id.as_str(), "invalid" | "gaps");
    let id = if is_taken { String::new() } else { format!("id: {}\n", definition.id) };
    let level =
        if matches!(spec.kind_of(definition), Kind::Risk | Kind::AntiPattern) { "level: pitfall\n" } else { "" };
    format!("```yaml criterion\n{id}covers: {}\n{level}pending: no check yet\n```\n", definition.id)
        .replace('\n', ending)
}

/// The spec's text with a block for each of these ids, which are its own.
pub fn with_pending_blocks(spec: &Spec, wanted: &[&Definition]) -> Option<String> {
    let ending = if spec.text.contains("\r\n") { "\r\n" } else { "\n" };
    let text = spec.text.clone() + if spec.text.ends_with('\n') { "" } else { ending };
    let front = front_matter::parse(&text, &mut Vec::new());
    let outline = outline::parse(&text, front.end, &mut Vec::new());
    let (found, lines) =
        (definitions::collect(&outline, &front.keys, &mut Vec::new()), text.lines().collect::<Vec<_>>());
    // A block goes at the end of its id's section. After a paragraph it goes before the next definition, or it
    // would cover that one by position.
    let place = |definition: &Definition| {
        let own = *found.blocks.get(found.all.iter().position(|each| each.id == definition.id)?)?;
        let is_paragraph = outline
            .blocks
            .get(own)
            .is_some_and(|block| matches!(block.content, Content::Paragraph(_)) && block.item.is_none());
        outline.blocks.iter().enumerate().skip(own.saturating_add(1)).find_map(|(index, block)| match &block.content {
            Content::Heading(_, line) => Some(line.number),
            Content::Paragraph(own) if is_paragraph && found.by_block.contains_key(&index) => Some(own.first()?.number),
            _ => None,
        })
    };
    let mut places: Vec<(usize, &Definition)> =
        wanted.iter().map(|definition| (place(definition).unwrap_or(lines.len() + 1), *definition)).collect();
    places.sort_by_key(|(line, _)| *line);
    let insertion = |group: &[(usize, &Definition)]| {
        let line = group[0].0;
        let blocks =
            group.iter().map(|(_, definition)| block(spec, definition, ending)).collect::<Vec<_>>().join(ending);
        let before =
            if lines.get(line.wrapping_sub(2)).is_some_and(|above| above.trim().is_empty()) { "" } else { ending };
        Replacement {
            lines: line..line,
            text: format!("{before}{blocks}{}", if line > lines.len() { "" } else { ending }),
        }
    };
    let insertions: Vec<Replacement> = places.chunk_by(|a, b| a.0 == b.0).map(insertion).collect();
    let in_place = apply(&text, &mut insertions.iter().collect::<Vec<_>>());
    let blocks: Vec<String> = wanted.iter().map(|definition| block(spec, definition, ending)).collect();
    let at_end = format!("{text}{ending}# Acceptance criteria{ending}{ending}{}", blocks.join(ending));
    [in_place, at_end].into_iter().find(|text| reads_well(spec, text, wanted.len()))
}

/// Whether each new block covers by position nothing but its own id and those above that.
fn reads_well(old: &Spec, text: &str, added: usize) -> bool {
    let new = crate::parse::document::spec(&old.path, text.to_owned(), &old.settings);
    let is_above = |upper: &str, id: &str| {
        let mut open: Vec<&Definition> = new.own.find(upper).into_iter().collect();
        std::iter::from_fn(|| {
            open.pop().inspect(|each| open.extend(each.children.iter().map(|child| &new.own.definitions[*child])))
        })
        .any(|each| each.id == id)
    };
    let fresh = new.criteria.iter().filter(|criterion| criterion.pending() == Some("no check yet"));
    let is_apt = |criterion: &std::sync::Arc<crate::model::Criterion>| {
        criterion
            .options
            .covers
            .first()
            .is_none_or(|own| criterion.covers.iter().all(|enclosing| is_above(&enclosing.id, own)))
    };
    !new.is_invalid()
        && new.criteria.len() == old.criteria.len() + added
        && new.own.definitions.len() == old.own.definitions.len()
        && fresh.clone().all(is_apt)
}
