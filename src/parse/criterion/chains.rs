//! Joins the criteria that have `continues` to those before them.

use crate::model::text::digest;
use crate::model::{
    BrowserAction, Check, Code, ContinuedJourney, Criterion, Diagnostic, Judge, Keys, Link, Role, SetupSteps, typed_on,
};
use serde_json::json;
use std::sync::Arc;

/// These keys say what a criterion is, or how it is judged. A later link is none the worse for a change of one.
const LEAVE_NO_TRACE: [&str; 23] = [
    "id",
    "text",
    "covers",
    "level",
    "layer",
    "journey",
    "route",
    "weight",
    "tags",
    "meta",
    "pending",
    "timeout",
    "wait",
    "retries",
    "lock",
    "inputs",
    "artifacts",
    "exact",
    "allow",
    "allow-empty",
    "continues",
    "min",
    "max",
];

pub fn join(criteria: &mut [Criterion], defaults: &Keys, problems: &mut Vec<Diagnostic>) {
    let mut chains: Vec<Vec<usize>> = Vec::new();
    // The unmarked sessions keep to a chain of their own, so that none runs where a marked criterion does.
    let (mut latest, mut of_sessions) = (None::<usize>, None);
    let mut judges = Vec::new();
    for (place, criterion) in criteria.iter().enumerate() {
        if !criterion.check.can_be_link() {
            let last = latest.and_then(|chain| chains[chain].last().copied());
            let is_visual = criterion.check.judge() == Some(Judge::Visual) && criterion.options.continues;
            match last.filter(|last| is_visual && takes_screenshot(&criteria[*last])) {
                Some(journey) => judges.push((place, journey)),
                None => problems.extend(misplaced_flag(criterion)),
            }
            continue;
        }
        let own = match criterion.fence.is_unmarked {
            true => *of_sessions.get_or_insert(chains.len()),
            false => latest.filter(|_| criterion.options.continues).unwrap_or(chains.len()),
        };
        chains.resize_with(chains.len().max(own + 1), Vec::new);
        chains[own].push(place);
        latest = Some(own);
    }
    for chain in chains.iter().filter(|chain| chain.len() > 1) {
        link(criteria, chain, defaults);
    }
    for (judge, place) in judges {
        let history = criteria[place].link.as_ref().map_or("", |link| &link.history);
        let Check::Browser(journey) = &criteria[place].check else { continue };
        // The whole journey counts, since a `see` decides the moment at which a screenshot is taken.
        let digest = digest(format!("{history}{}{journey}", deeds(&criteria[place])))[..32].to_owned();
        if let Check::Judge(check) = &mut criteria[judge].check {
            check.journey = Some(ContinuedJourney { place, digest });
        }
    }
}

fn takes_screenshot(criterion: &Criterion) -> bool {
    let Check::Browser(journey) = &criterion.check else { return false };
    journey.steps.iter().any(|step| matches!(step.action, BrowserAction::Screenshot(_)))
}

/// A default passes such a criterion by, and one that has no check yet may get any.
fn misplaced_flag(criterion: &Criterion) -> Option<Diagnostic> {
    let is_stated = criterion.options.continues && criterion.key_lines.contains_key("continues");
    (is_stated && criterion.check != Check::Missing).then(|| {
        let (message, hint) = match criterion.check.judge() {
            Some(Judge::Visual) => (
                "a visual judge can continue only a journey that takes a screenshot".to_owned(),
                "put it after a `browser` criterion with a step such as `screenshot saved`, or remove `continues`",
            ),
            _ => (
                format!("a {} check cannot be part of a chain", criterion.check.name()),
                "remove `continues`; the chain goes on past this criterion",
            ),
        };
        Diagnostic::error(Code::MisplacedKey, criterion.line_of("continues"), message).hint(hint)
    })
}

fn link(criteria: &mut [Criterion], chain: &[usize], defaults: &Keys) {
    let first = chain[0];
    let (mut history, mut inputs, mut has_ending) = (String::new(), Vec::<String>::new(), false);
    for (number, &place) in chain.iter().enumerate() {
        let (before, rest) = criteria.split_at_mut(place);
        let criterion = &mut rest[0];
        if let Some(previous) = number.checked_sub(1) {
            inherit_place(criterion, &before[chain[previous]], &before[first], defaults);
            // They are all taken before the first link runs, so that no lock is awaited while another is held.
            before[first].options.locks.extend(criterion.options.locks.iter().cloned());
        }
        if !criterion.options.inputs.is_empty() {
            criterion.options.inputs.retain(|input| !inputs.contains(input));
            inputs.append(&mut criterion.options.inputs);
            criterion.options.inputs.clone_from(&inputs);
        }
        has_ending |= criterion.supports.iter().any(|support| support.role == Role::Teardown && !support.is_shared())
            || (criterion.check.scripts().into_iter().chain(criterion.supports.iter().map(|support| &support.body)))
                .any(|script| script.text.contains("trap "));
        let next = digest(format!("{history}{}", deeds(criterion)))[..32].to_owned();
        let (is_last, history) = (number + 1 == chain.len(), std::mem::replace(&mut history, next));
        criterion.link = Some(Link { first, place, history, is_last, defers_ending: has_ending && !is_last });
    }
}

/// Gives a link the `sandbox` and the `cwd` of the one before it, unless its own block asks for others.
fn inherit_place(criterion: &mut Criterion, previous: &Criterion, first: &Criterion, defaults: &Keys) {
    let states = |key: &str| criterion.states(key, defaults);
    let is_new = |support| !previous.supports.iter().chain(&first.supports).any(|known| Arc::ptr_eq(known, support));
    let brings_files = states("copy")
        || (criterion.supports.iter())
            .any(|support| matches!(support.role, Role::Fixture(_)) && !support.is_shared() && is_new(support));
    let is_sandboxed = if states("sandbox") || (brings_files && !previous.is_sandboxed()) {
        criterion.is_sandboxed()
    } else {
        previous.is_sandboxed()
    };
    if !states("cwd") && is_sandboxed == previous.is_sandboxed() {
        criterion.options.cwd.clone_from(&previous.options.cwd);
    }
    criterion.options.sandbox = Some(is_sandboxed);
}

/// What a link does, without what it expects. Digests in the ledger are made of this.
fn deeds(criterion: &Criterion) -> String {
    let mut keys = criterion.written.clone();
    keys.0.retain(|key, _| !LEAVE_NO_TRACE.contains(key) && !key.starts_with("stdout") && !key.starts_with("stderr"));
    let scripts: Vec<&str> = criterion.check.scripts().into_iter().map(|script| script.text.as_str()).collect();
    let language =
        if let Check::Program(interpreter, _) = &criterion.check { Some(&interpreter.language) } else { None };
    let supports = criterion.supports.iter().map(|support| {
        let path = if let Role::Fixture(path) = &support.role { Some(path) } else { None };
        let language = support.language();
        let body = match &support.steps {
            Some(SetupSteps::Browser(block)) => &block.to_string(),
            Some(SetupSteps::Http(_)) | None => &support.body.text,
        };
        json!([support.role.name(), path, language, support.written, body])
    });
    let rows: Vec<_> = criterion.cases.iter().map(|case| &case.variables).collect();
    let mut all = json!([keys, scripts, language, supports.collect::<Vec<_>>(), rows]);
    if let (Check::Transcript(steps), Some(_), Some(all)) =
        (&criterion.check, criterion.options.terminal, all.as_array_mut())
    {
        let typed = steps.iter().map(|step| step.output.iter().filter_map(|line| typed_on(line)).collect::<Vec<_>>());
        all.push(json!(typed.collect::<Vec<_>>()));
    }
    if let (Check::Http(block), Some(all)) = (&criterion.check, all.as_array_mut()) {
        all.push(json!(super::http::deeds(block)));
    }
    if let (Check::Browser(block), Some(all)) = (&criterion.check, all.as_array_mut()) {
        let actions = block.steps.iter().map(|step| &step.action);
        let lasting = actions.filter(|action| !action.only_looks() || !action.captures().is_empty());
        all.push(json!([block.options.route, lasting.map(ToString::to_string).collect::<Vec<_>>()]));
    }
    all.sort_all_objects();
    all.to_string()
}
