//! Lists what a spec leaves unverified.

mod rubric;
mod survey;

pub use survey::Surroundings;

use super::coverage::{Cover, Coverage};
use crate::model::text::count;
use crate::model::{Catalog, Code, Definition, Diagnostic, Findings, Kind, Level, Severity, Spec, id_prefix, locate};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use survey::{Need, Survey};

pub fn find(spec: &Arc<Spec>, coverage: &Coverage, surroundings: &Surroundings) -> Findings {
    let survey = Survey { spec, coverage, surroundings, gaps: RefCell::default(), used: RefCell::default() };
    let concerned = coverage.concerning(spec);
    for (catalog, definition) in spec.duties() {
        check_id(&survey, catalog, definition);
    }
    for criterion in &spec.criteria {
        if criterion.check.judge().is_some() && criterion.covers.is_empty() {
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

fn check_id(survey: &Survey<'_>, catalog: &Catalog, definition: &Definition) {
    let kind = survey.spec.kind_of(definition);
    let need = match kind {
        Kind::Requirement => Need {
            rule: Code::UncoveredRequirement,
            lacks: if definition.is_optional { "no criterion" } else { "no `must` criterion" },
            keys: "",
            accepts: &|definition, criterion| definition.is_optional || criterion.level() == Level::Must,
        },
        Kind::Risk | Kind::AntiPattern => Need {
            rule: Code::UncoveredRisk,
            lacks: "no `pitfall` criterion and no `must` judge",
            keys: "level: pitfall\n",
            accepts: &|_, criterion| {
                criterion.level() == Level::Pitfall
                    || (criterion.level() == Level::Must && criterion.check.judge().is_some())
            },
        },
        Kind::Reference => Need {
            rule: Code::UncoveredReference,
            lacks: "no `must` or `should` criterion",
            keys: "layer: L3\njudge: human\n",
            accepts: &|_, criterion| matches!(criterion.level(), Level::Must | Level::Should),
        },
        Kind::Other => return,
    };
    let is_covered = survey.require(catalog, definition, &need);
    rubric::check_id(survey, catalog, definition, is_covered);
}

fn remarks(spec: &Spec, concerned: &[Cover]) -> Vec<Diagnostic> {
    let idle = concerned.iter().filter(|cover| !cover.can_fail && cover.spec.path == spec.path).map(|cover| {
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
