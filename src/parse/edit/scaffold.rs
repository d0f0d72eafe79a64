//! Gives ids and statements a block each, and changes no line but those of an empty pending block.

use super::block::{self, Keyed};
use super::page::Page;
use super::rewrite::{Replacement, apply};
use super::{copied, in_place};
use crate::model::{Check, Code, Criterion, Diagnostic, Kind, Spec};
use crate::parse::document;
use std::collections::{HashMap, HashSet};

pub use block::{NewBlock, Subject};

/// The text of `spec` with these blocks. Each takes the place of its subject's empty pending block if there is one.
/// Else it goes under its subject, or under a copy of the subject's words if another file has that.
///
/// The result is read back. It is refused, with the reasons, unless it is valid and all else in it means what it did.
pub fn with_blocks(spec: &Spec, blocks: &[NewBlock<'_>]) -> Result<String, Vec<Diagnostic>> {
    let page = Page::of(&spec.text);
    let mut empty: Vec<&Criterion> = spec.criteria.iter().map(|each| &**each).filter(|each| is_empty(each)).collect();
    let mut taken: HashSet<String> = spec.criteria.iter().map(|each| each.id.clone()).collect();
    taken.extend(["invalid", "gaps"].map(str::to_owned));
    let (mut fixed, mut added) = (Vec::new(), Vec::new());
    for block in blocks {
        let own = empty.iter().position(|each| is_for(each, block.document, block.subject)).map(|at| empty.remove(at));
        match own.and_then(|own| block::filled(&page, own, block)) {
            Some(replacement) => fixed.push(replacement),
            None => added.push(keyed(spec, block, &mut taken)),
        }
    }
    let (local, foreign): (Vec<&Keyed<'_>>, Vec<_>) =
        added.iter().partition(|each| each.block.document.location == spec.location);
    fixed.extend(copied::insertions(spec, &page, &foreign));

    let read = |text: String| document::spec(&spec.path, text, &spec.settings);
    let attempt = |is_remote: &dyn Fn(&Keyed<'_>) -> bool| {
        let insertions = in_place::insertions(&page, &local, is_remote);
        read(edited(&page, &spec.text, fixed.iter().chain(&insertions).collect()))
    };
    let misplaced = |new: &Spec| -> HashSet<String> {
        let criteria: HashMap<&str, _> = new.criteria.iter().map(|each| (each.id.as_str(), each)).collect();
        let is_apt = |keyed: &Keyed<'_>| {
            criteria.get(&*keyed.id).is_some_and(|own| in_place::is_apt(&page, spec, keyed.block.subject, own))
        };
        local.iter().filter(|keyed| !is_apt(keyed)).map(|keyed| keyed.id.clone()).collect()
    };
    let old = read(spec.text.clone());
    let is_sound = |new: &Spec| !new.is_invalid() && keeps_meaning(&old, new, added.len()) && misplaced(new).is_empty();
    let mut new = attempt(&|_| false);
    let remote = misplaced(&new);
    if !remote.is_empty() {
        new = attempt(&|keyed| remote.contains(&keyed.id));
    }
    if !is_sound(&new) {
        new = attempt(&|_| true);
    }
    if is_sound(&new) { Ok(new.text) } else { Err(reasons(Spec { location: spec.location.clone(), ..new })) }
}

/// The text of `spec` with further lines at the end of some of its blocks.
pub fn with_lines(spec: &Spec, additions: &[(&Criterion, String)]) -> String {
    let page = Page::of(&spec.text);
    let insertion = |(criterion, lines): &(&Criterion, String)| {
        let end = criterion.fence.end_line;
        let margin = page.line(end).split(['`', '~']).next().unwrap_or_default();
        page.insertion(end - 1, &block::indented(lines, margin))
    };
    let insertions: Vec<Replacement> = additions.iter().map(insertion).collect();
    edited(&page, &spec.text, insertions.iter().collect())
}

fn is_empty(criterion: &Criterion) -> bool {
    criterion.pending().is_some() && matches!(criterion.check, Check::Missing)
}

/// Whether a criterion is about this subject alone.
pub fn is_for(criterion: &Criterion, document: &Spec, subject: Subject<'_>) -> bool {
    let statement = criterion.named_statements.first().or(criterion.enclosing_statement.as_ref());
    let is_named = |name: &String| name.rsplit("::").next() == Some(subject.id());
    let path = &document.path;
    criterion.options.covers.len() <= 1
        && match (subject, statement) {
            (Subject::Statement(own), Some(covered)) => covered.file == *path && covered.id == own.id,
            (Subject::Id(own), None) => {
                let own = document.own.id_of(own);
                match criterion.options.covers.first() {
                    Some(name) => is_named(name) && criterion.covers.contains(&own),
                    None => criterion.covers.first() == Some(&own),
                }
            }
            _ => false,
        }
}

/// Every new block states an `id`, since a derived one would renumber the criteria after it.
fn keyed<'a>(spec: &Spec, block: &NewBlock<'a>, taken: &mut HashSet<String>) -> Keyed<'a> {
    let (name, location) = (block.subject.id(), &block.document.location);
    let mut id = name.to_owned();
    for number in 2.. {
        if taken.insert(id.clone()) {
            break;
        }
        id = format!("{name}#{number}");
    }
    let (owner, is_pitfall) = match block.subject {
        Subject::Id(own) => (&own.id, matches!(spec.kind_of(own), Kind::Risk | Kind::AntiPattern)),
        Subject::Statement(own) => (&own.of, false),
    };
    let has_rival = spec
        .catalogs()
        .filter(|other| other.location != *location)
        .any(|other| other.find(owner).is_some() || other.statements.iter().any(|statement| statement.of == *owner));
    let is_source = spec.sources.iter().any(|source| source.location == *location);
    let is_plain = *location == spec.location || (is_source && !has_rival);
    let covers = if is_plain { name.to_owned() } else { format!("{}::{name}", block.link) };
    let mut marked = spec.criteria.iter().filter(|each| !each.fence.is_unmarked).peekable();
    let has_marker = marked.peek().is_some() && marked.all(|each| each.fence.marker.is_some());
    Keyed { block: *block, id, covers, is_pitfall, has_marker }
}

fn edited(page: &Page<'_>, text: &str, mut edits: Vec<&Replacement>) -> String {
    let last = page.lines.len();
    let needs_ending = !text.is_empty() && !text.ends_with('\n') && edits.iter().any(|edit| edit.lines.start > last);
    apply(&format!("{text}{}", if needs_ending { page.ending_at(last) } else { "" }), &mut edits)
}

/// Whether the ids, the statements and the criteria that were there have kept their names and their words.
fn keeps_meaning(old: &Spec, new: &Spec, added: usize) -> bool {
    let words = |spec: &Spec| -> Vec<(String, String, Vec<String>)> {
        let ids = spec.own.definitions.iter().map(|each| (each.id.clone(), each.text.clone(), each.further_words()));
        ids.chain(spec.own.statements.iter().map(|each| (each.id.clone(), each.text.clone(), Vec::new()))).collect()
    };
    let criteria: HashMap<&str, _> = new.criteria.iter().map(|each| (each.id.as_str(), each)).collect();
    let is_kept = |old: &Criterion| {
        criteria
            .get(&*old.id)
            .is_some_and(|new| new.text == old.text && new.covers == old.covers && new.cases == old.cases)
    };
    new.criteria.len() == old.criteria.len() + added
        && words(old) == words(new)
        && old.criteria.iter().all(|each| is_kept(each))
}

fn reasons(mut new: Spec) -> Vec<Diagnostic> {
    new.diagnostics.retain(Diagnostic::is_error);
    if new.diagnostics.is_empty() {
        let problem = Diagnostic::error(Code::Usage, 1, "the new blocks would not read back");
        new.diagnostics.push(problem.hint("is a fence or a comment left open?"));
    }
    crate::model::locate(&mut new.diagnostics, &new.path, &new.location, &new.text);
    new.diagnostics
}
