//! Where a block goes in the file that has its subject.

use super::block::{Keyed, Subject, indented};
use super::page::{Item, Page};
use super::rewrite::Replacement;
use crate::model::{Criterion, Definition, Spec};
use crate::parse::markdown::outline::Content;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The heading of the blocks that can stand nowhere near their subjects.
const APPENDIX: &str = "Acceptance criteria";

enum Spot<'a> {
    /// At the end of a list item.
    Within(&'a Item),
    /// After this line, which is the subject's last.
    Under(usize),
    /// After this line, among the blocks of other subjects.
    Near(usize),
}

fn spot<'a>(page: &'a Page<'_>, subject: Subject<'_>) -> Option<Spot<'a>> {
    let items = page.items_at(subject.line());
    match subject {
        Subject::Id(definition) => {
            items.last().map(|item| Spot::Within(item)).or_else(|| section_end(page, definition))
        }
        Subject::Statement(statement) => {
            let last = page.last_words(statement.end_line).max(statement.line);
            // Its clauses may be items of their own.
            let closing = items.len().checked_sub(1).and_then(|depth| page.items_at(last).get(depth).copied());
            Some(closing.map_or_else(|| Spot::Under(page.end_of_whole(last)), Spot::Within))
        }
    }
}

/// Before the next heading, or the next paragraph that defines an id, since a block would cover that id too.
fn section_end<'a>(page: &Page<'_>, definition: &Definition) -> Option<Spot<'a>> {
    let own = *page.definitions.blocks.get(page.place_of(definition)?)?;
    let (blocks, by_block) = (&page.outline.blocks, &page.definitions.by_block);
    let is_row = matches!(blocks.get(own)?.content, Content::Table(_));
    // A fence after a table may take its cases from it.
    if is_row && !blocks.get(own + 1).is_some_and(|next| matches!(next.content, Content::Fence(_))) {
        return Some(Spot::Near(page.end_of_whole(definition.line)));
    }
    let next = blocks.iter().enumerate().skip(own + 1).find_map(|(index, block)| match &block.content {
        Content::Heading(_, line) => Some(line.number),
        Content::Paragraph(lines) if block.item.is_none() && by_block.contains_key(&index) => {
            Some(lines.first()?.number)
        }
        _ => None,
    });
    let last = page.end_of_whole(page.last_words(next.map_or(page.lines.len(), |line| line - 1)));
    let is_shared = is_row || by_block.get(&own).is_some_and(|defined| defined.len() > 1);
    Some(if is_shared { Spot::Near(last) } else { Spot::Under(last) })
}

/// Each block goes by its subject, unless it is `remote`: those go under a heading at the end.
pub fn insertions(page: &Page<'_>, blocks: &[&Keyed<'_>], is_remote: &dyn Fn(&Keyed<'_>) -> bool) -> Vec<Replacement> {
    let (mut within, mut apart, mut remote) = (Vec::new(), BTreeMap::<usize, Vec<String>>::new(), Vec::new());
    for keyed in blocks {
        match spot(page, keyed.block.subject).filter(|_| !is_remote(keyed)) {
            Some(Spot::Within(item)) => within.push((item, keyed.compact())),
            Some(Spot::Under(line)) => apart.entry(line).or_default().push(keyed.compact()),
            Some(Spot::Near(line)) => apart.entry(line).or_default().push(keyed.labelled()),
            None => remote.push(keyed.labelled()),
        }
    }
    if !remote.is_empty() {
        let has_heading = page.headings.last().is_some_and(|last| last.level == 1 && last.title == APPENDIX);
        let heading = (!has_heading).then(|| format!("# {APPENDIX}\n"));
        apart.entry(page.lines.len()).or_default().extend(heading.into_iter().chain(remote));
    }
    // Where an item ends with the one that holds it, the inner one's block comes first.
    within.sort_by_key(|(item, _)| Reverse(item.indent.len()));
    let within = within.into_iter().map(|(item, text)| {
        // A blank line would spread the list out, but only one ends a block of HTML.
        let gap = if page.line(item.last).trim_start_matches([' ', '\t', '>']).starts_with('<') { "\n" } else { "" };
        page.insertion(item.last, &indented(&format!("{gap}{text}"), &item.indent))
    });
    within.chain(apart.into_iter().map(|(line, texts)| page.insertion_apart(line, &texts.join("\n")))).collect()
}

/// Whether a new criterion covers, by where it stands, nothing but its subject and what holds that.
pub fn is_apt(page: &Page<'_>, old: &Spec, subject: Subject<'_>, criterion: &Criterion) -> bool {
    let (place, line) = match subject {
        Subject::Id(definition) => (page.place_of(definition), definition.line),
        Subject::Statement(statement) => (statement.parent, statement.line),
    };
    let position = place.and_then(|place| page.layout.positions.get(*page.definitions.blocks.get(place)?));
    let headings = page.headings_at(line).into_iter().filter_map(|heading| heading.definition);
    let around = position.into_iter().flat_map(|position| position.enclosing.iter().copied());
    let allowed: Vec<&str> = around.chain(place).chain(headings).map(|at| &*page.definitions.all[at].id).collect();
    let holds_subject = |id: &str| {
        id == subject.id()
            || old.own.statements.iter().any(|each| each.id == id && (each.line..=each.end_line).contains(&line))
    };
    criterion.covers.iter().all(|id| allowed.contains(&id.id.as_str()))
        && criterion.enclosing_statement.as_ref().is_none_or(|statement| holds_subject(&statement.id))
}
