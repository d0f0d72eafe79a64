//! Which criteria cover each id, across the specs of one root.

use crate::model::{Catalog, Criterion, Definition, IdRef, Kind, Spec};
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
    seen: HashSet<String>,
    /// The files whose ids some spec answers for.
    catalogs: HashMap<String, Arc<Catalog>>,
}

impl Cover {
    fn of(spec: &Arc<Spec>, criterion: &Arc<Criterion>) -> Self {
        Self { spec: Arc::clone(spec), criterion: Arc::clone(criterion), can_fail: super::checks::can_fail(criterion) }
    }
}

/// The nearest ones, also behind the heading of an id of another kind.
fn requirements_under<'a>(spec: &Spec, catalog: &'a Catalog, definition: &Definition) -> Vec<&'a Definition> {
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
        if spec.is_invalid() || !self.seen.insert(spec.path.clone()) {
            return;
        }
        self.catalogs.extend(spec.catalogs().map(|catalog| (catalog.path.clone(), Arc::clone(catalog))));
        for criterion in spec.criteria.iter().filter(|criterion| !criterion.covers.is_empty()) {
            let cover = Cover::of(spec, criterion);
            criterion.covers.iter().for_each(|id| self.by_id.entry(id.clone()).or_default().push(cover.clone()));
        }
    }

    /// Whether several files define an id, so that it alone names none of them.
    pub fn is_ambiguous(&self, id: &str) -> bool {
        self.catalogs.values().filter(|catalog| catalog.find(id).is_some()).nth(1).is_some()
    }

    pub fn of(&self, id: &IdRef) -> &[Cover] {
        self.by_id.get(id).map(Vec::as_slice).unwrap_or_default()
    }

    /// The spec's own criteria, then those of other specs that cover an id that it answers for.
    pub fn concerning(&self, spec: &Arc<Spec>) -> Vec<Cover> {
        let mut seen = HashSet::new();
        let others = spec.duties().flat_map(|(catalog, definition)| self.of(&catalog.id_of(definition)));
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
