//! Which ids and statements of a PRD lack a block, and which of its own prefixes count as requirements.

use crate::model::{Definition, Kind, Spec, id_prefix};
use crate::parse::scaffold::Subject;
use crate::project::Project;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

/// Prefixes that templates give to tasks, questions, decisions, assumptions and other things that nobody builds.
const ASIDES: [&str; 25] = [
    "A",
    "AD",
    "ADR",
    "ALT",
    "ASM",
    "ASSUMPTION",
    "D",
    "DEC",
    "DEP",
    "EPIC",
    "FILE",
    "G",
    "GOAL",
    "GUD",
    "M",
    "NG",
    "OOS",
    "OQ",
    "PAT",
    "PHASE",
    "Q",
    "STEP",
    "T",
    "TASK",
    "TODO",
];

/// Whether an id is that of a task, a question or the like, which a block would turn into a requirement.
pub fn is_aside(prd: &Spec, spec: &Spec, definition: &Definition) -> bool {
    let prefix = id_prefix(&definition.id);
    let is_other = spec.settings.ids.contains_key(prefix) || ASIDES.contains(&prefix);
    spec.kind_of(definition) == Kind::Other && is_other && prd.own.places_below(definition).is_empty()
}

/// The ids and statements that some criterion covers, each with its file.
#[derive(Default)]
pub struct Covered(HashSet<(PathBuf, String)>);

impl Covered {
    pub fn add(&mut self, project: &Project, spec: &Spec) {
        for criterion in spec.criteria.iter().filter(|_| !spec.is_invalid()) {
            let statements = criterion.named_statements.iter().chain(&criterion.enclosing_statement);
            let all = criterion.covers.iter().map(|id| (&id.file, &id.id));
            let all = all.chain(statements.map(|statement| (&statement.file, &statement.id)));
            self.0.extend(all.map(|(file, id)| (project.location_of(file), id.clone())));
        }
    }
}

pub struct Wanted<'a> {
    /// In the order of the document.
    pub subjects: Vec<Subject<'a>>,
    /// The prefixes that the new blocks make requirements of.
    pub adopted: BTreeSet<&'a str>,
    /// The unknown prefixes that get no block.
    pub left: BTreeSet<&'a str>,
}

/// `spec` is the file that gets the blocks, whose settings count. It may be `prd`.
pub fn of<'a>(prd: &'a Spec, spec: &Spec, covered: &Covered) -> Wanted<'a> {
    let (definitions, statements) = (&prd.own.definitions, &prd.own.statements);
    let parents: HashSet<usize> = statements.iter().filter_map(|statement| statement.parent).collect();
    let is_unknown =
        |each: &&Definition| spec.kind_of(each) == Kind::Other && !spec.settings.ids.contains_key(id_prefix(&each.id));
    let unknown: BTreeSet<&str> = definitions.iter().filter(is_unknown).map(|each| id_prefix(&each.id)).collect();
    let has_statements: HashSet<&str> = parents.iter().map(|parent| id_prefix(&definitions[*parent].id)).collect();
    let is_aside = |prefix: &str| ASIDES.contains(&prefix) && !has_statements.contains(prefix);
    let has_only_asides = statements.is_empty() && definitions.iter().all(|each| is_aside(id_prefix(&each.id)));
    let (left, own): (BTreeSet<&str>, BTreeSet<&str>) =
        unknown.into_iter().partition(|prefix| is_aside(prefix) && !has_only_asides);
    let kind =
        |each: &Definition| if own.contains(id_prefix(&each.id)) { Kind::Requirement } else { spec.kind_of(each) };

    // The blocks of its statements, or of the requirements under its heading, count for a requirement too.
    let has_parts = |place: usize| {
        let mut below = definitions[place].children.clone();
        let mut below = std::iter::from_fn(|| below.pop().inspect(|child| below.extend(&definitions[*child].children)));
        parents.contains(&place) || below.any(|child| kind(&definitions[child]) == Kind::Requirement)
    };
    let is_delivered = |each: &Definition| spec.delivers.is_none() || spec.answers_for(&prd.own.id_of(each));
    let ids = definitions.iter().enumerate().filter(|(place, each)| match kind(each) {
        Kind::Other => false,
        Kind::Requirement => is_delivered(each) && !has_parts(*place),
        Kind::Reference | Kind::Risk | Kind::AntiPattern => is_delivered(each),
    });
    let statements = statements.iter().filter(|each| spec.answers_for_statement(&prd.own, each));
    let mut subjects: Vec<Subject<'_>> =
        ids.map(|(_, each)| Subject::Id(each)).chain(statements.map(Subject::Statement)).collect();
    subjects.retain(|subject| !covered.0.contains(&(prd.location.clone(), subject.id().to_owned())));
    subjects.sort_by_key(|subject| subject.line());
    let ids = subjects.iter().filter(|subject| matches!(subject, Subject::Id(_)));
    let adopted = ids.map(|subject| id_prefix(subject.id())).filter(|prefix| own.contains(prefix)).collect();
    Wanted { subjects, adopted, left }
}
