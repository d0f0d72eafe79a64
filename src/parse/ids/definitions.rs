//! The ids that a file defines, and the block in which each stands.

use super::candidate::{Candidate, candidate};
use super::spelling::{self, Found, Place};
use super::{newer, repeats, tables, unread};
use crate::model::{Code, Definition, Diagnostic, Kind, id_key, id_prefix};
use crate::parse::markdown::outline::{Block, Content, Line, Outline, joined, unmarked};
use crate::parse::yaml::Node;
use std::collections::{BTreeMap, HashMap, HashSet};

#[derive(Debug, Default)]
pub struct Definitions {
    pub all: Vec<Definition>,
    /// The block of each; none of the outline's for the front matter.
    pub blocks: Vec<usize>,
    /// For each block, the ids that it gives a meaning, even again, as places in `all`. A block that uses
    /// an id again for something else has none.
    pub by_block: HashMap<usize, Vec<(Place, usize)>>,
    /// Whether one id stands for two different things.
    pub has_repeats: bool,
}

/// Words, in several languages, of a heading whose tables map ids that are defined elsewhere.
const TRACING: [&str; 19] = [
    "traceab",
    "trace matrix",
    "coverage",
    "rastreab",
    "trazab",
    "cobertura",
    "traçab",
    "couverture",
    "tracciab",
    "rückverfolg",
    "abdeckung",
    "трассир",
    "покрыти",
    "追溯",
    "追踪",
    "覆盖",
    "トレーサビリティ",
    "カバレッジ",
    "추적",
];

/// What the headings above a block say about the ids in it.
#[derive(Default)]
struct Above {
    level: usize,
    /// Empty where it defines an id.
    title: String,
    /// The id of the requirement that it defines.
    requirement: Option<String>,
    is_tracing: bool,
    /// OpenSpec lists what a change takes away under `REMOVED`.
    is_removed: bool,
}

fn is_tracing(title: &str) -> bool {
    let title = title.to_lowercase();
    TRACING.iter().any(|word| title.contains(word))
        || title.split(|c: char| !c.is_alphanumeric()).any(|word| word == "rtm")
}

/// The definitions in the forms that the first release read. `reading::read` gives all of them.
pub fn collect(outline: &Outline, front: &Node, problems: &mut Vec<Diagnostic>) -> Definitions {
    collect_after(outline, front, None, problems)
}

/// With `first`, what `collect` found in the file, it reads the newer forms too.
pub fn collect_after(
    outline: &Outline,
    front: &Node,
    first: Option<&Definitions>,
    problems: &mut Vec<Diagnostic>,
) -> Definitions {
    let title = front.get("title").and_then(Node::text).unwrap_or_default();
    let mut candidates: Vec<Candidate> = in_front_matter(front, title, outline).into_iter().collect();
    let mut headings = vec![Above { is_tracing: is_tracing(title), ..Above::default() }];
    let (mut live_blocks, reads_stories) = (Vec::new(), first.is_some());
    for (index, block) in outline.blocks.iter().enumerate() {
        let first = candidates.len();
        if let Content::Heading(level, line) = &block.content {
            headings.retain(|above| above.level < *level);
            candidates.extend(in_heading(index, line, outline, reads_stories));
            // A requirement may well be about coverage, or about what is removed.
            let title = if candidates.len() == first || *level == 1 { unmarked(&line.marked) } else { String::new() };
            let is_removed = candidates.len() == first
                && (title.starts_with("REMOVED") || title.to_lowercase().starts_with("removed requirement"));
            let defined = candidates.get(first).map(|each| &each.definition);
            let requirement = defined.filter(|each| each.kind == Kind::Requirement).map(|each| each.id.clone());
            headings.push(Above { level: *level, is_tracing: is_tracing(&title), is_removed, title, requirement });
        }
        let title = headings.last().map_or("", |above| &above.title);
        let is_tracing = headings.iter().any(|above| above.is_tracing);
        match &block.content {
            Content::Paragraph(lines) => in_paragraph(index, block, lines, outline, title, &mut candidates),
            Content::Table(rows) if !is_tracing || tables::only_describes(rows) => {
                for row in tables::definitions_in(rows, title) {
                    let mut each = candidate(index, Place::Row, row.line, row.found);
                    (each.is_optional, each.definition.details) = (row.is_optional, row.details);
                    candidates.push(each);
                }
            }
            _ => {}
        }
        // A coverage map may be a list too. It loses to a real definition, and is no second one.
        for each in &mut candidates[first..] {
            each.is_weak |= is_tracing && each.place != Place::Heading;
            let mut above = headings.iter().rev().skip(usize::from(each.place == Place::Heading));
            each.owner = above.find_map(|above| above.requirement.clone());
        }
        if headings.iter().any(|above| above.is_removed) {
            candidates.truncate(first);
        } else {
            live_blocks.push(block);
        }
    }
    drop_lone_names(&mut candidates);
    if let Some(first) = first {
        repeats::tell_apart(&mut candidates, &first.all, problems);
    }
    let definitions = choose(candidates, problems);
    problems.extend(unread::warning(&live_blocks, &outline.html, &definitions.all));
    definitions
}

fn in_front_matter(front: &Node, title: &str, outline: &Outline) -> Option<Candidate> {
    let node = front.get("id")?;
    let id = node.text().filter(|text| spelling::id_at(text) == Some(text))?;
    let first_heading = outline.blocks.iter().find_map(|block| match &block.content {
        Content::Heading(_, line) => Some(unmarked(&line.marked)),
        _ => None,
    });
    let text = Some(title.to_owned()).filter(|title| !title.is_empty()).or(first_heading).unwrap_or_default();
    Some(candidate(
        usize::MAX,
        Place::FrontMatter,
        node.line,
        Found { id: id.to_owned(), text, is_weak: false, is_ticked: false },
    ))
}

/// The paragraph after a block, where a definition with no text of its own has it.
fn next_paragraph(outline: &Outline, block: usize) -> Option<String> {
    match &outline.blocks.get(block + 1)?.content {
        Content::Paragraph(lines) => Some(joined(lines)),
        _ => None,
    }
}

fn in_heading(block: usize, line: &Line, outline: &Outline, reads_stories: bool) -> Option<Candidate> {
    let mut found = spelling::definition_in(&line.marked, Place::Heading, true)
        .or_else(|| spelling::named_heading(&line.marked))
        .or_else(|| reads_stories.then(|| newer::story_heading(&line.marked))?)?;
    if found.text.is_empty() || (found.text.starts_with('(') && found.text.ends_with(')')) {
        found.text = next_paragraph(outline, block).unwrap_or(found.text);
    }
    Some(candidate(block, Place::Heading, line.number, found))
}

fn in_paragraph(
    index: usize,
    block: &Block,
    lines: &[Line],
    outline: &Outline,
    title: &str,
    candidates: &mut Vec<Candidate>,
) {
    let first = candidates.len();
    for (number, line) in lines.iter().enumerate() {
        let place = match number {
            0 if block.opens_item => Place::Item,
            0 => Place::Paragraph,
            _ => Place::Continuation,
        };
        let next = outline.blocks.get(index + 1);
        let goes_on = next.is_some_and(|next| {
            outline.items_around(next.item).any(|item| Some(item) == block.item) || block.item.is_none()
        });
        let as_field = || {
            let (label, value) = line.marked.split_once([':', '：']).filter(|(label, _)| label.len() < 40)?;
            spelling::in_field(label, &unmarked(value), title)
        };
        // An item may wrap straight after its id.
        let as_wrapped = || {
            let next = lines.get(1).filter(|next| {
                place == Place::Item && spelling::id_at(spelling::skip_lead(&next.marked).1).is_none()
            })?;
            let found = spelling::definition_in(&format!("{} {}", line.marked, next.marked), place, false)?;
            (found.text == unmarked(&next.marked)).then_some(Found { text: String::new(), ..found })
        };
        let has_more = number + 1 < lines.len() || goes_on;
        match spelling::definition_in(&line.marked, place, has_more).or_else(as_field).or_else(as_wrapped) {
            Some(found) => candidates.push(candidate(index, place, line.number, found)),
            None => {
                if let Some(open) = candidates[first..].last_mut() {
                    let text = &mut open.definition.text;
                    text.push_str(if text.is_empty() { "" } else { " " });
                    text.push_str(&joined(std::slice::from_ref(line)));
                }
            }
        }
    }
    if let Some(last) = candidates[first..].last_mut().filter(|last| last.definition.text.is_empty()) {
        last.definition.text = next_paragraph(outline, index).unwrap_or_default();
    }
}

/// `EC2` and `MP3` have the shape of `FR1`. Such a name counts when its prefix is known, or numbers a series.
fn drop_lone_names(candidates: &mut Vec<Candidate>) {
    let is_doubtful = |each: &Candidate| {
        let Definition { id, kind, .. } = &each.definition;
        *kind == Kind::Other && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '.')
    };
    let mut series: HashMap<String, HashSet<u64>> = HashMap::new();
    for each in candidates.iter().filter(|each| is_doubtful(each)) {
        let (id, prefix) = (&each.definition.id, id_prefix(&each.definition.id));
        let number = id[prefix.len()..]
            .split(|c: char| !c.is_ascii_digit())
            .next()
            .and_then(|digits| digits.parse::<u64>().ok());
        series.entry(prefix.to_owned()).or_default().extend(number);
    }
    let is_series =
        |numbers: &HashSet<u64>| numbers.contains(&1) || numbers.iter().any(|n| numbers.contains(&n.saturating_add(1)));
    candidates.retain(|each| !is_doubtful(each) || series.get(id_prefix(&each.definition.id)).is_some_and(is_series));
}

fn choose(candidates: Vec<Candidate>, problems: &mut Vec<Diagnostic>) -> Definitions {
    let mut rivals: HashMap<String, Vec<usize>> = HashMap::new();
    for (index, each) in candidates.iter().enumerate() {
        rivals.entry(id_key(&each.definition.id)).or_default().push(index);
    }
    let rank = |index: &usize| (candidates[*index].rank(), *index);
    let by_winner: BTreeMap<usize, Vec<usize>> =
        rivals.into_values().filter_map(|group| Some((group.iter().copied().min_by_key(rank)?, group))).collect();

    let (mut definitions, mut foreign_blocks) = (Definitions::default(), Vec::new());
    for (winner, group) in by_winner {
        let chosen = &candidates[winner];
        let is_foreign = |each: &Candidate| each.is_foreign_to(chosen);
        for each in group.iter().map(|index| &candidates[*index]).filter(|each| chosen.is_weak || !each.is_weak) {
            foreign_blocks.extend(is_foreign(each).then_some(each.block));
            definitions.has_repeats |= is_foreign(each) || each.is_twin_of(chosen);
            definitions.by_block.entry(each.block).or_default().push((each.place, definitions.all.len()));
            let Definition { id, line, .. } = &each.definition;
            let is_rival = matches!(each.place, Place::Heading | Place::Item)
                && (each.place == chosen.place || chosen.place != Place::Heading && chosen.place != Place::Row);
            let differs =
                is_foreign(each) && each.place == chosen.place && each.definition.text != chosen.definition.text;
            if *line != chosen.definition.line && (is_rival || differs) {
                let message = format!("{id} is already defined on line {}", chosen.definition.line);
                let hint = "give it an id of its own: only one of the two is tracked";
                problems.push(Diagnostic::warning(Code::DuplicateDefinition, *line, message).focus(id).hint(hint));
            }
        }
        let same = || group.iter().map(|index| &candidates[*index]).filter(|each| !is_foreign(each));
        // A summary table may hold the priority, and a checklist the tick, of an id that a heading defines.
        // Of two priorities the stricter holds.
        definitions.all.push(Definition {
            is_optional: same().filter_map(|each| each.is_optional).min().unwrap_or(false),
            is_ticked: same().any(|each| each.definition.is_ticked),
            ..chosen.definition.clone()
        });
        definitions.blocks.push(chosen.block);
    }
    definitions.by_block.extend(foreign_blocks.into_iter().map(|block| (block, Vec::new())));
    definitions
}
