//! Lists what a spec leaves unverified.

mod rubric;
mod survey;

pub use survey::Surroundings;

use super::coverage::{Cover, Coverage};
use super::need::Need;
use crate::model::text::count;
use crate::model::{Code, Diagnostic, Findings, Kind, Level, Severity, Spec, id_prefix, locate};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use survey::Survey;

pub fn find(spec: &Arc<Spec>, coverage: &Coverage, surroundings: &Surroundings) -> Findings {
    let survey = Survey { spec, coverage, surroundings, gaps: RefCell::default(), used: RefCell::default() };
    let concerned = coverage.concerning(spec);
    for (catalog, definition) in spec.duties() {
        check(spec, spec.kind_of(definition), |need| survey.require(catalog, definition, need));
    }
    let of_ids = survey.gaps.borrow().len();
    for (catalog, place) in spec.statement_duties() {
        if coverage.is_due(spec, catalog, &catalog.statements[place]) {
            check(spec, Kind::Requirement, |need| survey.require_of_statement(catalog, place, need));
        }
    }
    if survey.gaps.borrow().len() > of_ids {
        // A statement's gap is shown after its parent's.
        let files: HashMap<&str, usize> = spec.duty_catalogs().map(|catalog| catalog.path.as_str()).zip(0..).collect();
        survey.gaps.borrow_mut().sort_by_key(|gap| (files.get(gap.file.as_str()).copied(), gap.line));
    }
    for criterion in &spec.criteria {
        if criterion.check.judge().is_some() && !criterion.is_anchored() {
            survey.at_criterion(Code::UnanchoredJudge, criterion, "is judged against nothing: give it `covers`");
        }
        if spec.says_done()
            && criterion.pending().is_some()
            && matches!(criterion.level(), Level::Must | Level::Pitfall)
        {
            survey.at_criterion(
                Code::PendingInDone,
                criterion,
                "is pending in a spec that is done: make it pass, and remove `pending`",
            );
        }
    }
    rubric::check(&survey, &concerned);

    let mut diagnostics = remarks(spec, &concerned);
    locate(&mut diagnostics, &spec.path, &spec.location, &spec.text);
    let waivers = survey.used.take().into_iter().map(|index| spec.settings.waivers[index].clone()).collect();
    Findings { gaps: survey.gaps.take(), waivers, diagnostics }
}

/// `require` reports a gap unless the need is met, and says which.
fn check(spec: &Spec, kind: Kind, require: impl Fn(Need) -> bool) {
    let mut is_covered = true;
    for need in Need::all(kind, &spec.settings.policy) {
        // What has no `must` at all has none in L1, which goes without saying.
        if is_covered || need != Need::Correctness {
            is_covered = require(need);
        }
    }
}

fn remarks(spec: &Spec, concerned: &[Cover]) -> Vec<Diagnostic> {
    let is_idle = |cover: &&Cover| !cover.can_fail && !cover.criterion.only_prepares() && cover.spec.path == spec.path;
    let idle = concerned.iter().filter(is_idle).map(|cover| {
        Diagnostic::warning(
            Code::CannotFail,
            cover.criterion.line(),
            format!("{} cannot fail, so it closes no gap", cover.criterion.id),
        )
        .hint("run the product, and check its exit code or its output")
    });
    let mut others: BTreeMap<&str, (Option<usize>, usize)> = BTreeMap::new();
    for (catalog, definition) in spec.duties().filter(|(_, definition)| spec.kind_of(definition) == Kind::Other) {
        let (line, number) = others.entry(id_prefix(&definition.id)).or_default();
        (*line, *number) = (line.or((catalog.path == spec.path).then_some(definition.line)), *number + 1);
    }
    others.retain(|prefix, _| !spec.settings.ids.contains_key(*prefix));
    let note = others.keys().next().map(|first| {
        let listed: Vec<String> =
            others.iter().map(|(prefix, (_, number))| count(*number, &format!("{prefix} id"))).collect();
        let line = others.values().filter_map(|(line, _)| *line).min().unwrap_or(1);
        let note = Diagnostic::warning(
            Code::OtherIds,
            line,
            format!("these need no criterion, since their prefix is not known: {}", listed.join(", ")),
        );
        Diagnostic {
            severity: Severity::Note,
            ..note.hint(format!("if they are requirements, set `ids: {{ {first}: requirement }}`"))
        }
    });
    idle.chain(note).collect()
}
