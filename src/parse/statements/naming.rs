//! Gives each statement its name: the id around it, and its number or its scenario's title.

use super::draft::{Draft, Form};
use crate::model::text::slug;
use crate::model::{Statement, id_key};
use crate::parse::ids::reading::Ids;
use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub struct Statements {
    pub all: Vec<Statement>,
    by_fence: HashMap<usize, usize>,
    /// Those that are written as paragraphs, by their last line.
    by_end: HashMap<usize, usize>,
}

impl Statements {
    /// The statement in whose item or section a fence stands.
    pub fn around(&self, block: usize) -> Option<&Statement> {
        self.by_fence.get(&block).map(|place| &self.all[*place])
    }

    /// The place of the statement that is written as a paragraph and ends on this line.
    pub fn ending_at(&self, line: usize) -> Option<usize> {
        self.by_end.get(&line).copied()
    }
}

/// The names that one parent has given out.
#[derive(Default)]
struct Names {
    last: u64,
    highest: u64,
    taken: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl Names {
    /// A second list that starts at 1 again is numbered on from the first.
    fn number(&mut self, seen: Option<u64>) -> String {
        let mut number = seen.unwrap_or(self.last + 1);
        while !self.taken.insert(number.to_string()) {
            number = self.highest.max(number) + 1;
        }
        (self.last, self.highest) = (number, self.highest.max(number));
        number.to_string()
    }

    fn title(&mut self, title: &str) -> String {
        let repeat = self.repeats.entry(id_key(title)).or_default();
        loop {
            *repeat += 1;
            let name = if *repeat == 1 { title.to_owned() } else { format!("{title}-{repeat}") };
            if self.taken.insert(id_key(&name)) {
                return name;
            }
        }
    }
}

pub fn name(drafts: Vec<Draft>, ids: &Ids, own_id: Option<&str>) -> Statements {
    let whole_file = ids.definitions.blocks.iter().position(|block| *block == usize::MAX);
    let labelled: HashSet<_> = drafts.iter().filter(|draft| draft.is_labelled).map(|draft| draft.parent).collect();
    let mut names: HashMap<Option<usize>, Names> = HashMap::new();
    let mut statements = Statements::default();
    // Where a requirement says which its criteria are, its other lists are not.
    for draft in drafts.into_iter().filter(|draft| draft.is_labelled || !labelled.contains(&draft.parent)) {
        let parent = draft.parent.or(whole_file);
        let names = names.entry(parent).or_default();
        if !draft.is_statement() {
            names.last += u64::from(draft.form == Form::Skipped);
            continue;
        }
        let of = parent.map(|place| ids.id(place)).or(own_id).unwrap_or("AC");
        let title = draft.title.as_deref().map(slug).filter(|title| !title.is_empty());
        let name = title.as_ref().map(|title| names.title(title)).unwrap_or_else(|| names.number(draft.number));
        let alias = of.strip_prefix("Requirement-").filter(|_| title.is_none());
        statements.by_fence.extend(draft.fences.iter().map(|block| (*block, statements.all.len())));
        statements.by_end.extend((draft.form == Form::Paragraph).then_some((draft.end_line, statements.all.len())));
        statements.all.push(Statement {
            id: format!("{of}/{name}"),
            of: of.to_owned(),
            parent,
            alias: alias.map(|number| format!("{number}.{name}")),
            line: draft.line,
            end_line: draft.end_line,
            text: draft.text,
            is_ticked: draft.is_ticked,
        });
    }
    statements
}
