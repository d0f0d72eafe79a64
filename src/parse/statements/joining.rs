//! The short sentence that leads from one list of criteria into the next, such as "If the address is abroad:".

use super::clause::{Clause, has_obligation};
use crate::parse::ids::spelling::skip_lead;
use crate::parse::markdown::outline::{Item, unmarked};

/// Words that open a further case.
#[rustfmt::skip]
const OPENERS: &[&str] = &[
    "if", "when", "unless", "otherwise", "else", "while", "once", "after", "before", "where", "for", "in", "on", "with",
    "without", "and", "but", "also", "additionally", "plus", "finally", "si", "se", "cuando", "quando", "quand", "sinon",
    "wenn", "falls", "sonst", "außerdem", "además", "если", "когда", "иначе", "также",
];
/// Words of a sentence whose list only explains, or tells of work.
#[rustfmt::skip]
const REMARKS: &[&str] = &[
    "example", "examples", "instance", "see", "reference", "context", "background", "related", "later", "future", "scope",
    "tasks", "implementation", "technical", "affected", "modify", "questions", "notes",
];
const MOST_CHARACTERS: usize = 120;

/// How the items of a list are written.
#[derive(Clone, Copy, PartialEq)]
pub struct Sort {
    has_box: bool,
    is_numbered: bool,
    is_demand: bool,
}

impl Sort {
    pub fn of(item: &Item, clause: &Clause) -> Self {
        let is_demand = clause.keyword.is_some() || has_obligation(&clause.text);
        Self { has_box: clause.tick.is_some(), is_numbered: item.number.is_some(), is_demand }
    }
}

/// Whether a paragraph between two lists makes the second go on with the first.
pub fn joins(first: Sort, marked: &str, second: Sort) -> bool {
    let text = unmarked(marked).to_lowercase();
    let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let opens_case = words.first().is_some_and(|word| OPENERS.contains(word));
    // Chinese and Japanese put no space between words.
    let is_sentence = words.len() > 2 || text.chars().filter(|c| c.len_utf8() > 2).count() > 5;
    let is_alike = first.has_box == second.has_box && (first.has_box || first.is_numbered == second.is_numbered);
    // Plain bullets are also how remarks are written, so they need more of a sign.
    let is_marked = second.has_box || (first.is_demand && second.is_demand);
    let is_condition = text.starts_with("if ") || text.starts_with("when ") || text.starts_with("unless ");
    is_alike
        && text.chars().count() <= MOST_CHARACTERS
        && (is_marked || text.ends_with([':', '：']))
        && (opens_case || (is_sentence && !skip_lead(marked).0.is_bold))
        && (is_condition || !words.iter().any(|word| REMARKS.contains(word)))
}
