//! Ids and statements alike, as the things that a criterion or a gap is about.

use crate::model::{Catalog, Criterion, Definition};
use std::collections::HashSet;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    /// Relative to the root.
    pub file: String,
    pub id: String,
}

impl Subject {
    pub fn new(file: &str, id: &str) -> Self {
        Self { file: file.to_owned(), id: id.to_owned() }
    }
}

/// All that a criterion covers.
pub fn of(criterion: &Criterion) -> impl Iterator<Item = Subject> {
    let statements = criterion.enclosing_statement.iter().chain(&criterion.named_statements);
    let ids = criterion.covers.iter().map(|each| Subject::new(&each.file, &each.id));
    statements.map(|each| Subject::new(&each.file, &each.id)).chain(ids)
}

/// An id, the ids under its heading or in its item at any depth, and the statements of them all.
pub fn below(catalog: &Catalog, definition: &Definition) -> HashSet<Subject> {
    let (mut ids, mut waiting) = (HashSet::new(), vec![definition]);
    while let Some(each) = waiting.pop() {
        if ids.insert(each.id.as_str()) {
            ids.extend(catalog.places_below(each).iter().map(|place| catalog.statements[*place].id.as_str()));
            waiting.extend(each.children.iter().chain(&each.nested).map(|child| &catalog.definitions[*child]));
        }
    }
    ids.into_iter().map(|id| Subject::new(&catalog.path, id)).collect()
}
