//! The ids and statements of the chosen specs, each once, however many specs see it.

use crate::model::text::count;
use crate::model::{Basis, Catalog, Code, Diagnostic, IdEntry, Kind, Severity, Spec, Standing, StatementEntry, locate};
use crate::policy::standing::Evidence;
use crate::policy::{Cover, Coverage};
use crate::project::tree::{self, Tree};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Default)]
pub struct Entries {
    pub ids: Vec<IdEntry>,
    pub statements: Vec<StatementEntry>,
    /// Where each file's ids and statements start.
    starts: HashMap<PathBuf, (usize, usize)>,
}

fn names(covers: &[Cover]) -> Vec<String> {
    covers.iter().map(|cover| format!("{}::{}", cover.spec.path, cover.criterion.id)).collect()
}

/// What several specs ask of one id, it needs all of.
fn join(known: &mut Basis, more: Basis, is_first: bool) {
    known.complete = more.complete && (is_first || known.complete);
    known.tests.extend(more.tests);
    known.tests.sort_unstable();
    known.tests.dedup();
}

impl Entries {
    /// Adds a file as one spec sees it. Without `evidence`, nothing in it can come to be verified.
    pub(super) fn add(
        &mut self,
        spec: &Spec,
        catalog: &Arc<Catalog>,
        coverage: &Coverage,
        evidence: Option<&Evidence<'_>>,
    ) {
        let is_first = !self.starts.contains_key(&catalog.location);
        let (first_id, first_statement) =
            *self.starts.entry(catalog.location.clone()).or_insert((self.ids.len(), self.statements.len()));
        if is_first {
            self.append(spec, catalog, coverage);
        }
        let is_valid = !spec.is_invalid();
        for (entry, definition) in self.ids[first_id..].iter_mut().zip(&catalog.definitions) {
            let kind = spec.kind_of(definition);
            entry.kind = entry.kind.min(kind);
            entry.is_due |= kind != Kind::Other && is_valid && spec.answers_for(&catalog.id_of(definition));
            if let Some(evidence) = evidence {
                join(&mut entry.basis, evidence.for_id(spec, coverage, catalog, definition), is_first);
            }
        }
        for (entry, statement) in self.statements[first_statement..].iter_mut().zip(&catalog.statements) {
            entry.is_due |= is_valid && coverage.is_due(spec, catalog, statement);
            if let Some(evidence) = evidence {
                join(&mut entry.basis, evidence.for_statement(spec, coverage, catalog, entry.index), is_first);
            }
        }
    }

    fn append(&mut self, spec: &Spec, catalog: &Arc<Catalog>, coverage: &Coverage) {
        self.ids.extend(catalog.definitions.iter().enumerate().map(|(index, definition)| IdEntry {
            catalog: Arc::clone(catalog),
            index,
            kind: spec.kind_of(definition),
            criteria: names(coverage.of(&catalog.id_of(definition))),
            covered: coverage.has_any(spec, catalog, definition),
            is_due: false,
            basis: Basis::default(),
            standing: Standing::Unchecked,
        }));
        self.statements.extend((0..catalog.statements.len()).map(|index| StatementEntry {
            catalog: Arc::clone(catalog),
            index,
            criteria: names(coverage.of_statement(catalog, index)),
            is_due: false,
            basis: Basis::default(),
            standing: Standing::Unchecked,
        }));
    }

    /// Whether a spec that was not read could close what seems to be open.
    pub(super) fn seem_open(&self) -> bool {
        self.ids.iter().any(IdEntry::lacks_criterion) || self.statements.iter().any(|entry| entry.criteria.is_empty())
    }
}

/// The note on statements that have no criterion and need none, each given by its file and its place there.
pub(super) fn note_on_statements(open: &[(&Arc<Catalog>, usize)], tree: &dyn Tree) -> Option<Diagnostic> {
    let &(catalog, place) = open.first()?;
    let (first, number) = (&catalog.statements[place], count(open.len(), "statement"));
    let message = match open.len() {
        1 => format!("{number} has no criterion of its own: {}", first.id),
        _ => format!("{number} have no criterion of their own; the first is {}", first.id),
    };
    let note = Diagnostic::warning(Code::StatementsNotDue, first.line, message)
        .hint("to make each a gap, set `policy: { statements: true }`");
    let mut note = [Diagnostic { severity: Severity::Note, ..note }];
    locate(&mut note, &catalog.path, &catalog.location, &tree::read_text(tree, &catalog.location).unwrap_or_default());
    note.into_iter().next()
}
