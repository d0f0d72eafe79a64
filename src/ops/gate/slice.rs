//! The part of some specs that `--covers` names: a few ids or statements, with what is below them.

use super::subjects::{self, Subject};
use crate::model::text::nearest;
use crate::model::{Catalog, Criterion, Error, Findings, Fix, Kind, Level, Report, Result, Spec, Waiver, id_key};
use crate::plan::GOAL_SPEC;
use crate::policy::can_fail;
use crate::policy::form::CriterionForm;
use crate::project::Chosen;
use crate::store::Goal;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Default)]
pub struct Slice {
    targets: BTreeMap<Subject, Target>,
    /// The paths of the specs that have one of the targets.
    specs: BTreeSet<String>,
    /// The names in a goal that no spec defines any more.
    lost: Vec<String>,
    /// The `mark` of each criterion that a goal took in when it was pinned.
    pinned: BTreeSet<String>,
}

/// What one name stands for in one file.
struct Target {
    parts: HashSet<Subject>,
    place: (PathBuf, usize),
    /// The rules for gaps already ask for its criterion.
    is_due: bool,
    is_optional: bool,
}

/// Tells a criterion wherever it stands. To move it out of a statement's item is no change to the spec, and must not
/// take it out of a goal.
pub fn mark(form: &CriterionForm) -> String {
    let mut form = form.clone();
    form.keys.remove("pending");
    form.subject()
}

/// The files of a spec whose ids or statements a name may mean.
fn catalogs(spec: &Spec) -> impl Iterator<Item = &Arc<Catalog>> {
    spec.catalogs().chain(&spec.cited)
}

fn target(spec: &Spec, catalog: &Catalog, id: &str) -> Option<(Subject, Target)> {
    let is_named = |name: &str| id_key(name) == id_key(id);
    let found = |id: &str, line, parts, is_due, is_optional| {
        let place = (catalog.location.clone(), line);
        Some((Subject::new(&catalog.path, id), Target { parts, place, is_due, is_optional }))
    };
    if let Some(definition) = catalog.find(id) {
        let (parts, is_due) = (subjects::below(catalog, definition), spec.kind_of(definition) != Kind::Other);
        return found(&definition.id, definition.line, parts, is_due, definition.is_optional)
            .filter(|_| spec.answers_for(&catalog.id_of(definition)));
    }
    let statements = || catalog.statements.iter();
    if let Some(one) = statements().find(|each| is_named(&each.id) || each.alias.as_deref().is_some_and(is_named)) {
        let is_optional = one.parent.is_some_and(|parent| catalog.definitions[parent].is_optional);
        return found(&one.id, one.line, [Subject::new(&catalog.path, &one.id)].into(), false, is_optional);
    }
    // The id of a whole file, such as a task's, has no definition.
    let first = statements().find(|each| is_named(&each.of))?;
    let parts = statements().filter(|each| each.of == first.of).map(|each| Subject::new(&catalog.path, &each.id));
    found(&first.of, first.line, parts.collect(), false, false)
}

impl Slice {
    /// Adds what an id means in each file that `is_meant`, and says whether there was any.
    fn add(&mut self, chosen: &[Chosen], id: &str, is_meant: &dyn Fn(&Catalog) -> bool) -> bool {
        let mut is_found = false;
        for spec in chosen.iter().map(|each| &each.spec) {
            for (subject, target) in
                catalogs(spec).filter(|each| is_meant(each)).filter_map(|each| target(spec, each, id))
            {
                self.targets.entry(subject).or_insert(target);
                self.specs.insert(spec.path.clone());
                is_found = true;
            }
        }
        is_found
    }

    /// The slice that names such as `REQ-1` or `docs/prd.md::REQ-1` make of each root's specs.
    pub fn of_each(roots: &[&[Chosen]], names: &[String], current: &Path) -> Result<Vec<Self>> {
        let mut slices: Vec<Self> = roots.iter().map(|_| Self::default()).collect();
        for name in names {
            let (path, id) = name.trim().rsplit_once("::").unwrap_or(("", name.trim()));
            let from_here = current.join(path).canonicalize().ok();
            let is_meant = |catalog: &Catalog| {
                Path::new(&catalog.path).ends_with(path) || from_here.as_ref() == Some(&catalog.location)
            };
            let mut is_found = false;
            for (slice, chosen) in slices.iter_mut().zip(roots) {
                is_found |= slice.add(chosen, id, &is_meant);
            }
            if !is_found {
                let specs = roots.iter().copied().flatten().map(|each| &*each.spec);
                return Err(unknown(name, id, specs.flat_map(catalogs).filter(|each| is_meant(each)).collect()));
            }
        }
        Ok(slices)
    }

    /// None where the goal is its whole specs.
    pub fn of_goal(goal: &Goal, chosen: &[Chosen]) -> Option<Self> {
        let mut slice = Self { pinned: goal.covering.clone(), ..Self::default() };
        for name in &goal.covers {
            let (path, id) = name.rsplit_once("::").unwrap_or(("", name));
            if !slice.add(chosen, id, &|catalog| catalog.path == path) {
                slice.lost.push(name.clone());
            }
        }
        slice.specs.extend(goal.specs.iter().cloned());
        (!goal.covers.is_empty()).then_some(slice)
    }

    /// Each target as `FILE::ID`, in order.
    pub fn names(&self) -> Vec<String> {
        let names = self.targets.keys().map(|subject| format!("{}::{}", subject.file, subject.id));
        names.chain(self.lost.iter().cloned()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn note(&self) -> Option<String> {
        let names = self.names().join(", ");
        (!self.is_empty()).then(|| format!("This verdict is only on {names}, and not on the whole spec."))
    }

    pub fn is_empty(&self) -> bool {
        self.targets.is_empty() && self.lost.is_empty()
    }

    pub fn has_spec(&self, path: &str) -> bool {
        path == GOAL_SPEC || self.specs.contains(path)
    }

    fn has(&self, subject: &Subject) -> bool {
        self.targets.values().any(|target| target.parts.contains(subject))
    }

    fn has_criterion(&self, criterion: &Criterion) -> bool {
        subjects::of(criterion).any(|subject| self.has(&subject))
            || (!self.pinned.is_empty() && self.pinned.contains(&mark(&CriterionForm::of(criterion))))
    }

    /// Its criteria, in whichever spec of the root they stand, and a goal's commands.
    pub fn criteria(&self, chosen: &[Chosen]) -> Vec<(Arc<Spec>, Arc<Criterion>)> {
        let of_root = chosen.iter().take(1).flat_map(|each| each.project.all_specs().unwrap_or_default());
        let mut seen = HashSet::new();
        let specs = chosen.iter().map(|each| &each.spec).chain(of_root).filter(|spec| seen.insert(&spec.path));
        let all = specs.flat_map(|spec| spec.criteria.iter().chain(&spec.named).map(move |each| (spec, each)));
        all.filter(|(spec, criterion)| spec.path == GOAL_SPEC || self.has_criterion(criterion))
            .map(|(spec, criterion)| (Arc::clone(spec), Arc::clone(criterion)))
            .collect()
    }

    /// An id outside it would seem verified by only some of its criteria.
    pub fn narrow_ids(&self, report: &mut Report) {
        report.ids.retain(|entry| self.has(&Subject::new(&entry.catalog.path, &entry.definition().id)));
        report.statements.retain(|entry| self.has(&Subject::new(&entry.catalog.path, &entry.statement().id)));
    }

    /// Keeps the gaps and waivers of its ids, its statements and its criteria.
    pub fn narrow_findings(&self, findings: &mut Findings, criteria: &[(Arc<Spec>, Arc<Criterion>)]) {
        let fences: HashSet<_> =
            criteria.iter().map(|(spec, criterion)| (spec.path.clone(), criterion.line())).collect();
        findings.gaps.retain(|gap| {
            self.has(&Subject::new(&gap.file, &gap.of)) || fences.contains(&(gap.file.clone(), gap.line))
        });
        let parts = || self.targets.values().flat_map(|target| &target.parts);
        findings.waivers.retain(|waiver| parts().any(|part| is_waiver_of(waiver, part)));
    }

    /// To name an id or a statement makes it due, or the criteria of the other names would answer for it.
    pub fn unchecked(&self, criteria: &[(Arc<Spec>, Arc<Criterion>)], findings: &Findings) -> Vec<Fix> {
        let lost = self.lost.iter().map(|name| {
            Fix::mend(
                name,
                format!(
                    "{name} is the goal, and is not defined any more: restore it, or have a person replace the goal"
                ),
            )
        });
        let is_answered = |subject: &Subject, target: &Target| {
            let checks = |criterion: &Criterion| {
                can_fail(criterion)
                    && (target.is_optional || matches!(criterion.level(), Level::Must | Level::Pitfall))
                    && subjects::of(criterion).any(|each| target.parts.contains(&each))
            };
            target.is_due
                || criteria.iter().any(|(_, criterion)| checks(criterion))
                || findings.gaps.iter().any(|gap| target.parts.contains(&Subject::new(&gap.file, &gap.of)))
                || findings.waivers.iter().any(|waiver| is_waiver_of(waiver, subject))
        };
        let open = self.targets.iter().filter(|(subject, target)| !is_answered(subject, target));
        let open = open.map(|(Subject { id, .. }, Target { place, .. })| {
            Fix::mend(id, format!("{id} has no `must` criterion of its own that can fail")).at(&place.0, place.1)
        });
        lost.chain(open).collect()
    }
}

fn is_waiver_of(waiver: &Waiver, subject: &Subject) -> bool {
    let id = waiver.of.trim_start_matches("judged ").rsplit("::").next().unwrap_or_default();
    id_key(id.trim()) == id_key(&subject.id)
}

fn unknown(name: &str, id: &str, catalogs: Vec<&Arc<Catalog>>) -> Error {
    if catalogs.iter().any(|catalog| catalog.find(id).is_some()) {
        return Error::Usage(format!("none of the selected specs answers for `{name}`; name a spec that delivers it"));
    }
    let known = catalogs.iter().flat_map(|catalog| {
        let ids = catalog.definitions.iter().map(|definition| definition.id.as_str());
        ids.chain(catalog.statements.iter().map(|statement| statement.id.as_str()))
    });
    let hint = nearest(id, known)
        .map_or("`specrun list` shows their ids".to_owned(), |close| format!("did you mean `{close}`?"));
    Error::Usage(format!("the selected specs have no id or statement `{name}`; {hint}"))
}
