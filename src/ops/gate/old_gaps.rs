//! What `--no-new-gaps` lets stand: the gaps and the empty pending blocks that the base already had.
//!
//! The base need not have reported a gap to have had it. A PRD with no criterion is no spec, and a statement becomes
//! due only with the branch that first covers one of its siblings.

use super::subjects::{self, Subject};
use crate::model::text::count;
use crate::model::{
    Catalog, Check, Criterion, Definition, Findings, Gap, Level, Result, Spec, Statement, Test, id_key,
};
use crate::ops::baseline::base::Base;
use crate::plan::Survey;
use crate::policy::can_fail;
use crate::project::{Chosen, Project, tree::is_markdown};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

/// What stands, out of the gaps and the tests of one gate.
#[derive(Default)]
pub struct OldGaps {
    gaps: usize,
    blocks: HashSet<*const Criterion>,
    /// The base had no `must` criterion with a check either.
    pub lacked_must: bool,
}

impl OldGaps {
    /// Takes the old ones out of `gaps`.
    pub fn take(
        project: &Project,
        base: &Base,
        chosen: &[Chosen],
        gaps: &mut Vec<Gap>,
        tests: &[Test],
    ) -> Result<Self> {
        let before = Before::open(project, &base.snapshots.project, chosen, &base.git.changed_since(&base.commit)?);
        let mut unclaimed: Vec<&Criterion> = before
            .specs
            .iter()
            .flat_map(|spec| &spec.criteria)
            .map(Arc::as_ref)
            .filter(|each| is_empty(each))
            .collect();
        let mut seen = HashSet::new();
        let empty =
            tests.iter().map(|test| &test.criterion).filter(|each| is_empty(each) && seen.insert(Arc::as_ptr(each)));
        let blocks: HashSet<_> = empty.filter(|each| before.had_block(each, &mut unclaimed)).map(Arc::as_ptr).collect();
        let gaps = gaps.extract_if(.., |gap| before.had_gap(gap)).count();
        let lacked_must = (gaps > 0 || !blocks.is_empty()) && !before.had_must(chosen);
        Ok(Self { gaps, blocks, lacked_must })
    }

    pub fn has(&self, test: &Test) -> bool {
        self.blocks.contains(&Arc::as_ptr(&test.criterion))
    }

    pub fn note(&self, label: &str) -> String {
        let gaps = count(self.gaps, "gap");
        format!("Left standing, as on {label}: {gaps} and {}.", count(self.blocks.len(), "empty pending block"))
    }
}

fn is_empty(criterion: &Criterion) -> bool {
    criterion.check == Check::Missing
}

fn is_same_id(a: &Definition, b: &Definition) -> bool {
    a.text == b.text && a.further_words() == b.further_words() && a.is_optional == b.is_optional
}

/// The same words under the same title. Its number changes when another is put in before it.
fn same_statement<'a>(now: &Catalog, statement: &Statement, then: &'a Catalog) -> Option<&'a Statement> {
    let title = |catalog: &Catalog, each: &Statement| each.parent.map(|place| catalog.definitions[place].text.clone());
    let alike = then.statements.iter().filter(|old| {
        old.text == statement.text
            && id_key(&old.of) == id_key(&statement.of)
            && title(then, old) == title(now, statement)
    });
    alike.min_by_key(|old| old.id != statement.id)
}

/// The project at the base.
struct Before<'a> {
    now: &'a Project,
    then: &'a Project,
    specs: Vec<Arc<Spec>>,
    findings: Findings,
    criteria: HashMap<Subject, Vec<Arc<Criterion>>>,
    /// The changed files as they were, out of which a requirement may have moved.
    changed: Vec<Arc<Catalog>>,
}

fn catalog(project: &Project, path: &str) -> Option<Arc<Catalog>> {
    let file = project.location_of(path);
    project.tree.is_file(&file).then(|| Arc::clone(&project.spec(&file).own))
}

impl<'a> Before<'a> {
    fn open(now: &'a Project, then: &'a Arc<Project>, chosen: &[Chosen], changed: &BTreeSet<String>) -> Self {
        let named = chosen.iter().map(|each| &each.spec.location).filter(|file| then.tree.is_file(file));
        let mut specs = then.all_specs().unwrap_or_default().to_vec();
        let mut seen: HashSet<String> = specs.iter().map(|spec| spec.path.clone()).collect();
        specs.extend(named.map(|file| then.spec(file)).filter(|spec| seen.insert(spec.path.clone())));
        let mut criteria: HashMap<Subject, Vec<_>> = HashMap::new();
        for criterion in specs.iter().flat_map(|spec| &spec.criteria) {
            subjects::of(criterion)
                .for_each(|subject| criteria.entry(subject).or_default().push(Arc::clone(criterion)));
        }
        let all: Vec<Chosen> = specs
            .iter()
            .map(|spec| Chosen { project: Arc::clone(then), spec: Arc::clone(spec), wanted: Vec::new() })
            .collect();
        let changed = changed.iter().filter(|path| is_markdown(path.as_ref())).filter_map(|path| catalog(then, path));
        Self { now, then, specs, findings: Survey::new(&all).findings(), criteria, changed: changed.collect() }
    }

    /// What an id or a statement was at the base. None if it is new, reworded, or a copy of one that is still there.
    fn original(&self, subject: &Subject) -> Option<Subject> {
        let now = catalog(self.now, &subject.file)?;
        // Two lists may give the same name, and then each of its statements must be old.
        let namesakes = || now.statements.iter().filter(|each| each.id == subject.id);
        let find = |other: &Catalog| {
            let id = match namesakes().next() {
                Some(_) if namesakes().any(|each| same_statement(&now, each, other).is_none()) => return None,
                Some(statement) => &same_statement(&now, statement, other)?.id,
                None => {
                    let own = now.find(&subject.id)?;
                    &other.find(&subject.id).filter(|old| is_same_id(old, own))?.id
                }
            };
            Some(Subject::new(&other.path, id))
        };
        let has_left = |old: &Subject| catalog(self.now, &old.file).is_none_or(|today| find(&today).is_none());
        catalog(self.then, &subject.file)
            .and_then(|then| find(&then))
            .or_else(|| self.changed.iter().filter_map(|then| find(then)).find(has_left))
    }

    /// Whether a criterion that `counts` covered it, or all that was under its heading.
    fn was_covered(&self, old: &Subject, counts: &dyn Fn(&Criterion) -> bool) -> bool {
        let through_children = |then: Arc<Catalog>| {
            let children = then.find(&old.id).map_or(&[][..], |definition| &definition.children);
            let is_covered =
                |child: &usize| self.was_covered(&Subject::new(&old.file, &then.definitions[*child].id), counts);
            !children.is_empty() && children.iter().all(is_covered)
        };
        self.criteria.get(old).is_some_and(|all| all.iter().any(|each| counts(each)))
            || catalog(self.then, &old.file).is_some_and(through_children)
    }

    fn gaps_of(&self, old: &Subject) -> impl Iterator<Item = &Gap> {
        self.findings.gaps.iter().filter(move |gap| gap.of == old.id && gap.file == old.file)
    }

    /// A waived requirement was no gap, so it is a new one once its waiver is taken away.
    fn was_waived(&self, old: &Subject) -> bool {
        self.findings.waivers.iter().any(|waiver| waiver.of.rsplit("::").next().map(id_key) == Some(id_key(&old.id)))
    }

    fn had_gap(&self, gap: &Gap) -> bool {
        // A criterion is often named after its requirement, so the line tells which of them is meant.
        let is_of_subject = catalog(self.now, &gap.file).is_some_and(|now| {
            now.find(&gap.of).is_some_and(|definition| definition.line == gap.line)
                || now.statements.iter().any(|statement| statement.id == gap.of && statement.line == gap.line)
        });
        if !is_of_subject {
            let is_renamed = |old: &Gap| {
                old.message == gap.message && !old.location.exists() && !self.then.tree.is_file(&gap.location)
            };
            let mut alike = self.findings.gaps.iter().filter(|old| old.rule == gap.rule && old.of == gap.of);
            return alike.any(|old| old.file == gap.file || is_renamed(old));
        }
        self.original(&Subject::new(&gap.file, &gap.of)).is_some_and(|old| {
            self.gaps_of(&old).any(|had| had.rule == gap.rule)
                || !(self.was_covered(&old, &|_| true) || self.was_waived(&old))
        })
    }

    /// What a block is for, without the ids that merely enclose that.
    fn innermost(&self, block: &Criterion) -> Vec<Subject> {
        let all: Vec<Subject> = subjects::of(block).collect();
        let encloses = |outer: &Subject| {
            let parts =
                catalog(self.now, &outer.file).and_then(|now| Some(subjects::below(&now, now.find(&outer.id)?)));
            parts.is_some_and(|parts| all.iter().any(|other| other != outer && parts.contains(other)))
        };
        all.iter().filter(|subject| !encloses(subject)).cloned().collect()
    }

    /// An empty block stands in place of an old gap, as `init` writes it, or for one that the base had as well.
    fn had_block(&self, block: &Criterion, unclaimed: &mut Vec<&Criterion>) -> bool {
        let originals: Option<Vec<Subject>> = self.innermost(block).iter().map(|each| self.original(each)).collect();
        let Some(originals) = originals else { return false };
        let was_open =
            |old: &Subject| self.gaps_of(old).next().is_some() || !self.was_covered(old, &|each| !is_empty(each));
        let is_twin = |old: &&Criterion| {
            let covered: Vec<Subject> = subjects::of(old).collect();
            (&old.text, old.level()) == (&block.text, block.level())
                && covered.is_empty() == originals.is_empty()
                && originals.iter().all(|subject| covered.contains(subject))
        };
        (!originals.is_empty() && originals.iter().all(was_open))
            || unclaimed.iter().position(is_twin).map(|place| unclaimed.swap_remove(place)).is_some()
    }

    fn had_must(&self, chosen: &[Chosen]) -> bool {
        let files: HashSet<&String> =
            chosen.iter().flat_map(|each| each.spec.catalogs()).map(|each| &each.path).collect();
        let all = self.specs.iter().flat_map(|spec| spec.criteria.iter().map(move |criterion| (spec, criterion)));
        all.filter(|(spec, each)| files.contains(&spec.path) || subjects::of(each).any(|of| files.contains(&of.file)))
            .any(|(_, each)| each.level() == Level::Must && !is_empty(each) && can_fail(each))
    }
}
