//! Whether an id or a statement is verified, failing or unchecked.

use super::coverage::{Cover, Coverage, requirements_under};
use super::need::{Need, is_optional};
use super::verdict::is_binding;
use crate::model::{Basis, Catalog, Definition, Kind, Outcome, Policy, Report, Spec, Standing, Status, Test};
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;

/// Finds what each standing rests on among the tests of a run. A waiver excuses a gap, but verifies nothing.
pub struct Evidence<'a> {
    /// The places of each criterion's tests, by its file and its id.
    places: HashMap<(&'a OsStr, &'a str), Vec<usize>>,
}

/// A spec's policy speaks only for what the spec answers for.
fn needs(spec: &Spec, kind: Kind, is_duty: bool) -> impl Iterator<Item = Need> + use<> {
    let kind = if kind == Kind::Other { Kind::Requirement } else { kind };
    if is_duty { Need::all(kind, &spec.settings.policy) } else { Need::all(kind, &Policy::default()) }
}

fn statement_has_all(spec: &Spec, coverage: &Coverage, catalog: &Catalog, place: usize) -> bool {
    let (statement, covers) = (&catalog.statements[place], coverage.of_statement(catalog, place));
    needs(spec, Kind::Requirement, spec.answers_for_statement(catalog, statement))
        .all(|need| need.is_met(is_optional(catalog, statement), covers))
}

impl<'a> Evidence<'a> {
    pub fn new(tests: &'a [Test]) -> Self {
        let mut places: HashMap<_, Vec<usize>> = HashMap::new();
        for (place, test) in tests.iter().enumerate() {
            places.entry((test.spec.location.as_os_str(), test.criterion.id.as_str())).or_default().push(place);
        }
        Self { places }
    }

    /// An id also rests on its statements that are due, on the ids that are nested in its item, and on the criteria of
    /// the requirements under its heading.
    pub fn for_id(&self, spec: &Spec, coverage: &Coverage, catalog: &Catalog, definition: &Definition) -> Basis {
        let covers = |each: &Definition| coverage.of(&catalog.id_of(each));
        let has_own = |id: &Definition| {
            needs(spec, spec.kind_of(id), spec.answers_for(&catalog.id_of(id)))
                .all(|need| Coverage::holds(spec, catalog, id, &|each| need.is_met(each.is_optional, covers(each))))
        };
        let mut has_all = has_own(definition);
        let (mut all, mut waiting, mut seen) = (Vec::new(), vec![definition], HashSet::new());
        while let Some(each) = waiting.pop() {
            if !seen.insert(&each.id) {
                continue;
            }
            all.extend(covers(each));
            // What another spec delivers of it is still a part of it.
            let is_owed = |place: &&usize| coverage.is_asked_for(spec, catalog, &catalog.statements[**place]);
            let mut owed = catalog.places_below(each).iter().filter(is_owed);
            has_all &= owed.all(|place| statement_has_all(spec, coverage, catalog, *place));
            for nested in each.nested.iter().map(|place| &catalog.definitions[*place]) {
                // A task or a note needs no criterion.
                has_all &= spec.kind_of(nested) == Kind::Other || has_own(nested);
                waiting.push(nested);
            }
            if spec.kind_of(definition) == Kind::Requirement {
                // The criterion of one of them covers the heading too, and must not stand for the others.
                let parts = requirements_under(spec, catalog, each);
                has_all &= parts.iter().all(|part| has_own(part));
                waiting.extend(parts);
            }
        }
        self.basis(has_all && !coverage.is_in_doubt(catalog), all)
    }

    pub fn for_statement(&self, spec: &Spec, coverage: &Coverage, catalog: &Catalog, place: usize) -> Basis {
        let has_all = statement_has_all(spec, coverage, catalog, place) && !coverage.is_in_doubt(catalog);
        self.basis(has_all, coverage.of_statement(catalog, place))
    }

    fn basis<'c>(&self, has_all: bool, covers: impl IntoIterator<Item = &'c Cover>) -> Basis {
        let mut basis = Basis { complete: has_all, tests: Vec::new() };
        for Cover { spec, criterion, .. } in covers {
            let places = self.places.get(&(spec.location.as_os_str(), criterion.id.as_str()));
            basis.complete &= places.map_or(0, Vec::len) >= criterion.cases.len().max(1);
            basis.tests.extend(places.into_iter().flatten());
        }
        basis.tests.sort_unstable();
        basis.tests.dedup();
        basis
    }
}

fn standing_of_test(test: &Test, outcome: &Outcome) -> Standing {
    let is_distrusted = outcome.is_doubted() && test.spec.settings.policy.doubts_need_revision && is_binding(test);
    match outcome.status {
        // The gate runs an empty pending block to no avail, which says nothing about the product.
        _ if outcome.not_run || outcome.is_stale() || test.check_name() == "none" => Standing::Unchecked,
        Status::Failed | Status::Error => Standing::Failing,
        Status::Passed if !outcome.is_partial && !is_distrusted => Standing::Verified,
        Status::Passed | Status::Pending | Status::Skipped | Status::Manual => Standing::Unchecked,
    }
}

/// Gives each id and statement of a report its standing, once the outcomes are in.
pub fn settle(report: &mut Report) {
    let own = report.results().map(|(test, outcome)| standing_of_test(test, outcome));
    let of_tests: HashMap<usize, Standing> = match &report.partition {
        Some(partition) => partition.places.iter().copied().zip(own).collect(),
        None => own.enumerate().collect(),
    };
    let standing = |basis: &Basis| {
        let mut all = basis.tests.iter().map(|place| of_tests.get(place).copied().unwrap_or_default());
        if all.clone().any(|each| each == Standing::Failing) {
            Standing::Failing
        } else if basis.complete && !basis.tests.is_empty() && all.all(|each| each == Standing::Verified) {
            Standing::Verified
        } else {
            Standing::Unchecked
        }
    };
    report.ids.iter_mut().for_each(|entry| entry.standing = standing(&entry.basis));
    report.statements.iter_mut().for_each(|entry| entry.standing = standing(&entry.basis));
}
