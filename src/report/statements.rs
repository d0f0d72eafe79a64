//! A report's statements by their parents, and the tests that cover each.

use crate::model::text::tidy;
use crate::model::{Report, StatementEntry};
use std::collections::{HashMap, HashSet};
use std::path::Path;

#[derive(Default)]
pub struct Statements<'a> {
    by_parent: HashMap<(&'a Path, Option<usize>), Vec<Covered<'a>>>,
}

pub struct Covered<'a> {
    pub entry: &'a StatementEntry,
    /// The places in the report of the tests that cover it.
    pub tests: Vec<usize>,
}

impl<'a> Statements<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut statements = Self::default();
        if report.statements.is_empty() {
            return statements;
        }
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, test) in report.tests.iter().enumerate() {
            by_name.entry(test.criterion_name()).or_default().push(index);
        }
        let listed: HashSet<_> = report.ids.iter().map(|id| (id.catalog.location.as_path(), id.index)).collect();
        for entry in &report.statements {
            let file = entry.catalog.location.as_path();
            // Two roots may each have a criterion of one name.
            let is_near = |index: &usize| tidy(&report.tests[*index].root.join(&entry.catalog.path)) == file;
            let named = entry.criteria.iter().filter_map(|name| by_name.get(name));
            let tests = named.flatten().copied().filter(is_near).collect();
            let parent = entry.statement().parent.filter(|parent| listed.contains(&(file, *parent)));
            statements.by_parent.entry((file, parent)).or_default().push(Covered { entry, tests });
        }
        statements
    }

    pub fn all(&self) -> impl Iterator<Item = &Covered<'a>> {
        self.by_parent.values().flatten()
    }

    /// Those of the id at this place in a file's catalog; with none, those whose parent the report does not list.
    pub fn under(&self, file: &'a Path, parent: Option<usize>) -> &[Covered<'a>] {
        self.by_parent.get(&(file, parent)).map_or(&[], Vec::as_slice)
    }
}

/// What is due and has no criterion: each with its name, its words, its file and its line.
pub fn uncovered(report: &Report) -> Vec<(&str, &str, &Path, usize)> {
    let ids = report.ids.iter().filter(|id| id.lacks_criterion()).map(|id| {
        let definition = id.definition();
        (definition.id.as_str(), definition.text.as_str(), id.catalog.location.as_path(), definition.line)
    });
    let statements = report.statements.iter().filter(|entry| entry.is_due && entry.criteria.is_empty()).map(|entry| {
        let statement = entry.statement();
        (statement.id.as_str(), statement.text.as_str(), entry.catalog.location.as_path(), statement.line)
    });
    ids.chain(statements).collect()
}
