//! Which criteria cover each id and statement, across the specs of one root.

use crate::model::{Catalog, Criterion, Definition, IdRef, Kind, Spec, Statement, claimants};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

#[derive(Clone)]
pub struct Cover {
    pub spec: Arc<Spec>,
    pub criterion: Arc<Criterion>,
    pub can_fail: bool,
}

#[derive(Default)]
pub struct Coverage {
    by_id: HashMap<IdRef, Vec<Cover>>,
    /// By file.
    statements: HashMap<String, StatementCovers>,
    /// The files of which an invalid spec may cover something.
    in_doubt: HashSet<String>,
    seen: HashSet<String>,
    /// The files whose ids some spec answers for.
    catalogs: HashMap<String, Arc<Catalog>>,
}

#[derive(Default)]
struct StatementCovers {
    by_place: HashMap<usize, Vec<Cover>>,
    /// The parents of which some `covers` names a statement.
    named_parents: HashSet<String>,
}

impl Cover {
    fn of(spec: &Arc<Spec>, criterion: &Arc<Criterion>) -> Self {
        Self { spec: Arc::clone(spec), criterion: Arc::clone(criterion), can_fail: super::checks::can_fail(criterion) }
    }
}

/// The nearest ones, also behind the heading of an id of another kind.
pub(super) fn requirements_under<'a>(
    spec: &Spec,
    catalog: &'a Catalog,
    definition: &Definition,
) -> Vec<&'a Definition> {
    let (mut found, mut waiting) = (Vec::new(), definition.children.clone());
    while let Some(child) = waiting.pop().map(|place| &catalog.definitions[place]) {
        match spec.kind_of(child) {
            Kind::Requirement => found.push(child),
            _ => waiting.extend(&child.children),
        }
    }
    found
}

impl Coverage {
    /// Adds a spec, once. One that is invalid runs nothing, so it covers nothing.
    pub fn add(&mut self, spec: &Arc<Spec>) {
        if !self.seen.insert(spec.path.clone()) {
            return;
        } else if spec.is_invalid() {
            return self.in_doubt.extend(spec.catalogs().chain(&spec.cited).map(|catalog| catalog.path.clone()));
        }
        self.catalogs.extend(spec.catalogs().map(|catalog| (catalog.path.clone(), Arc::clone(catalog))));
        for criterion in spec.criteria.iter().filter(|criterion| criterion.is_anchored()) {
            let cover = Cover::of(spec, criterion);
            criterion.covers.iter().for_each(|id| self.by_id.entry(id.clone()).or_default().push(cover.clone()));
            for (catalog, place) in spec.statements_of(criterion) {
                let of_file = self.statements.entry(catalog.path.clone()).or_default();
                of_file.by_place.entry(place).or_default().push(cover.clone());
            }
            for (catalog, place) in spec.statements_named_by(criterion) {
                let of_file = self.statements.entry(catalog.path.clone()).or_default();
                of_file.named_parents.insert(catalog.statements[place].of.clone());
            }
        }
    }

    /// Whether several files define an id or a statement, so that its name alone names none of them.
    pub fn is_ambiguous(&self, id: &str) -> bool {
        claimants(self.catalogs.values().map(Arc::as_ref), id).len() > 1
    }

    /// Whether a name with no path can mean only what it means in this file.
    pub fn is_only_in(&self, id: &str, file: &str) -> bool {
        let files = claimants(self.catalogs.values().map(Arc::as_ref), id);
        let is_outranked = || self.catalogs.get(file).is_some_and(|own| own.claim(id).is_some());
        files.len() <= 1 && files.iter().all(|only| only.path == file || !is_outranked())
    }

    /// Whether an invalid spec may hold further criteria for this file.
    pub fn is_in_doubt(&self, catalog: &Catalog) -> bool {
        self.in_doubt.contains(&catalog.path)
    }

    pub fn of_statement(&self, catalog: &Catalog, place: usize) -> &[Cover] {
        let covers = self.statements.get(&catalog.path).and_then(|of_file| of_file.by_place.get(&place));
        covers.map(Vec::as_slice).unwrap_or_default()
    }

    /// Whether a statement needs a criterion of its own, from whichever spec answers for it.
    pub fn is_asked_for(&self, spec: &Spec, catalog: &Catalog, statement: &Statement) -> bool {
        spec.settings.policy.statements_are_due
            || spec.delivers_statement(catalog, statement)
            || self.statements.get(&catalog.path).is_some_and(|of_file| of_file.named_parents.contains(&statement.of))
    }

    /// Whether a spec owes a statement of its `duty_catalogs` a criterion.
    pub fn is_due(&self, spec: &Spec, catalog: &Catalog, statement: &Statement) -> bool {
        self.is_asked_for(spec, catalog, statement) && spec.answers_for_statement(catalog, statement)
    }

    pub fn of(&self, id: &IdRef) -> &[Cover] {
        self.by_id.get(id).map(Vec::as_slice).unwrap_or_default()
    }

    /// The spec's own criteria, then those of other specs that cover an id or a statement that it answers for.
    pub fn concerning(&self, spec: &Arc<Spec>) -> Vec<Cover> {
        let mut seen = HashSet::new();
        let others = spec.duties().flat_map(|(catalog, definition)| self.of(&catalog.id_of(definition)));
        let others =
            others.chain(spec.statement_duties().flat_map(|(catalog, place)| self.of_statement(catalog, place)));
        let others = others.filter(|cover| cover.spec.path != spec.path && seen.insert(Arc::as_ptr(&cover.criterion)));
        spec.criteria.iter().map(|criterion| Cover::of(spec, criterion)).chain(others.cloned()).collect()
    }

    /// Whether `is_met` holds for an id, or for all the requirements under its heading.
    pub fn holds(
        spec: &Spec,
        catalog: &Catalog,
        definition: &Definition,
        is_met: &dyn Fn(&Definition) -> bool,
    ) -> bool {
        is_met(definition) || {
            let parts = requirements_under(spec, catalog, definition);
            spec.kind_of(definition) == Kind::Requirement
                && !parts.is_empty()
                && parts.iter().all(|part| Self::holds(spec, catalog, part, is_met))
        }
    }

    /// Whether any criterion at all covers an id.
    pub fn has_any(&self, spec: &Spec, catalog: &Catalog, definition: &Definition) -> bool {
        Self::holds(spec, catalog, definition, &|each| !self.of(&catalog.id_of(each)).is_empty())
    }
}
