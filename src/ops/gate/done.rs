//! `done`: the gate, and on `accept` the record and the edit that say so.

use super::assess::{GateRequest, assess_all};
use super::assessment::{Assessment, combine};
use crate::model::{
    Catalog, Code, Completion, Criterion, Diagnostic, Error, Level, Report, Result, SettingOptions, Spec, Status,
    Verdict,
};
use crate::ops::actor::{Actor, substantial};
use crate::ops::baseline::open_goal;
use crate::ops::run::Observer;
use crate::parse::{self, completion};
use crate::policy::form::criteria_digest;
use crate::project::{Workspace, tree};
use crate::run::Options;
use crate::store::{Act, Done};
use crate::sys::{self, Environment};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct DoneRequest {
    pub arguments: Vec<String>,
    pub base: Option<String>,
    /// The reason to override the verdict.
    pub force: Option<String>,
    pub actor: Actor,
    /// It came through MCP, where `policy.agent-force` may allow `force`.
    pub comes_from_agent: bool,
}

pub fn done(workspace: &Workspace, request: &DoneRequest, options: Options, observe: Observer<'_>) -> Result<Report> {
    let DoneRequest { arguments, base, actor, .. } = request.clone();
    // With a goal open, that is what is meant.
    let goal = arguments.is_empty().then(|| open_goal::find(&workspace.current, true)).flatten();
    let is_slice = goal.as_ref().is_some_and(open_goal::is_slice);
    if is_slice && request.force.is_some() {
        return Err(Error::Usage(
            "the open goal is only a part of its spec: name the spec to force it, or use `specrun goal abandon`"
                .to_owned(),
        ));
    }
    let goal = goal.as_ref().map(open_goal::target);
    let (rooted, arguments) = goal.map_or((None, arguments), |(root, specs)| (Some(Workspace::rooted(root)), specs));
    let workspace = rooted.as_ref().unwrap_or(workspace);
    if request.force.is_some() && !request.comes_from_agent {
        actor.must_be_person("forcing `done`")?;
    }
    let reason = request.force.as_deref().map(|reason| substantial("the reason", reason)).transpose()?;
    let gate_request = GateRequest {
        arguments,
        base,
        follows_goal: is_slice,
        records: true,
        has_person: actor.is_person(),
        ends_contract: true,
        ..GateRequest::default()
    };
    let mut assessments = assess_all(workspace, &gate_request, options, observe)?;
    let is_accepted = assessments.iter().all(|assessment| assessment.gate().verdict == Verdict::Accept);
    if reason.is_some() && !assessments.iter().all(|assessment| actor.is_person() || may_agent_force(assessment)) {
        actor.must_be_person("forcing `done` without `policy.agent-force: true`")?;
    }
    let is_stopped =
        assessments.iter().any(|assessment| assessment.report.outcomes.iter().any(|outcome| outcome.not_run));
    for assessment in &mut assessments {
        match &reason {
            _ if is_stopped => {}
            _ if is_accepted && is_slice => close_slice(assessment, &actor)?,
            _ if is_accepted => complete(assessment, Completion::Earned, &actor)?,
            Some(reason) => {
                let by = actor.name(&assessment.history.project.root);
                complete(assessment, Completion::Forced { by, reason: reason.clone() }, &actor)?;
            }
            None => assessment.record_attempt(&actor)?,
        }
    }
    Ok(combine(assessments))
}

/// A slice ends its goal, and says nothing of the rest of the spec.
fn close_slice(assessment: &mut Assessment, actor: &Actor) -> Result<()> {
    assessment.record_attempt(actor)?;
    open_goal::close(&assessment.history, &assessment.paths, actor)?;
    if let Some(gate) = &mut assessment.report.gate {
        gate.notes.push("The goal is closed. No spec is marked as done, since the goal was only a part.".to_owned());
    }
    Ok(())
}

/// The setting must be in every spec, and no edit that waits for a person may have put it there.
fn may_agent_force(assessment: &Assessment) -> bool {
    let report = &assessment.report;
    let is_allowed = !report.specs.is_empty() && report.specs.iter().all(|spec| spec.settings.policy.agent_may_force);
    is_allowed
        && !report
            .changes
            .iter()
            .flatten()
            .any(|change| change.needs_person() && change.name.ends_with("::policy.agent-force"))
}

fn complete(assessment: &mut Assessment, completion: Completion, actor: &Actor) -> Result<()> {
    let (report, history) = (&assessment.report, &assessment.history);
    let (forced, result) = match (&completion, assessment.gate().score.total) {
        (Completion::Forced { by, reason }, _) => (Some(reason.clone()), format!("forced by {by}: {reason}")),
        (Completion::Earned, Some(score)) => (None, format!("accepted, score {score:.3}")),
        (Completion::Earned, None) => (None, "accepted".to_owned()),
    };
    let has_must = |spec: &Spec| {
        let concerns = |test: &&crate::model::Test| {
            let is_duty = |(catalog, place): (&Arc<Catalog>, usize)| {
                spec.duty_catalogs().any(|own| own.path == catalog.path)
                    && spec.answers_for_statement(catalog, &catalog.statements[place])
            };
            test.spec.path == spec.path
                || test.criterion.covers.iter().any(|id| spec.answers_for(id))
                || test.spec.statements_of(&test.criterion).any(is_duty)
        };
        report.tests.iter().filter(concerns).any(|test| test.criterion.level() == Level::Must)
    };
    if let Some(idle) = report.specs.iter().find(|spec| forced.is_none() && !has_must(spec)) {
        return Err(Error::Usage(format!(
            "{} has no `must` criterion, so it cannot be done; name the specs that are",
            idle.path
        )));
    }
    let edits = edits(report, &result)?;
    let signers: Vec<String> = report.specs.iter().filter_map(|spec| history.signers(spec)).collect();
    let criteria = report.specs.iter().map(|spec| criteria_digest(spec)).collect();
    // The record comes first: a spec that says done with no record would be the worse half.
    actor.record(history, &signers, Act::Done(Done { attempt: assessment.attempt(), criteria, forced }))?;
    for (spec, text) in edits {
        tree::replace_text(&spec.location, &spec.text, &text)
            .map_err(|cause| Error::io("mark as done", &spec.location, cause))?;
    }
    open_goal::close(history, &assessment.paths, actor)?;
    let replaced = |spec: &Arc<Spec>| {
        Some(format!("The `result` of {} was replaced. It was: {}", spec.path, completion::foreign_result(&spec.text)?))
    };
    if let Some(gate) = &mut assessment.report.gate {
        gate.notes.extend(assessment.report.specs.iter().filter_map(replaced));
        gate.completion = Some(completion);
    }
    Ok(())
}

/// The new text of each spec that changes.
fn edits(report: &Report, result: &str) -> Result<Vec<(Arc<Spec>, String)>> {
    let mut woken: BTreeMap<&str, (&Arc<Spec>, Vec<&Criterion>)> =
        report.specs.iter().map(|spec| (spec.path.as_str(), (spec, Vec::new()))).collect();
    let results: Vec<_> = report.results().collect();
    for rows in results.chunk_by(|(a, _), (b, _)| Arc::ptr_eq(&a.criterion, &b.criterion)) {
        let test = rows[0].0;
        if test.criterion.pending().is_some() && rows.iter().all(|(_, outcome)| outcome.status == Status::Passed) {
            woken.entry(&test.spec.path).or_insert((&test.spec, Vec::new())).1.push(&test.criterion);
        }
    }
    let mut edits = Vec::new();
    for (spec, criteria) in woken.into_values().filter(|(spec, _)| spec.is_on_disk()) {
        let is_done = report.specs.iter().any(|done| done.path == spec.path);
        let text = completion::without_pending(spec, &criteria);
        let marks = [("status", "done"), ("result", result)];
        let text = if is_done { completion::with_front_matter(&text, &marks) } else { text };
        let (old, new) = (
            parse::spec(&spec.path, spec.text.clone(), &spec.settings),
            parse::spec(&spec.path, text.clone(), &spec.settings),
        );
        let pending = |spec: &Spec| spec.criteria.iter().filter(|criterion| criterion.pending().is_some()).count();
        let cannot = |why: &str| Err(Error::io("mark as done", &spec.location, why));
        if new.is_invalid()
            || (is_done && !completion::reads_back(&spec.text, &text, &marks))
            || criteria_digest(&new) != criteria_digest(&old)
            || pending(&new) + criteria.len() != pending(&old)
        {
            return cannot(
                "the edit would not read back; put `pending` and each front matter key on a line of its own",
            );
        } else if tree::read_text(&tree::Disk, &spec.location).ok().as_ref() != Some(&spec.text) {
            return cannot("it changed while the gate ran");
        }
        edits.extend((text != spec.text).then(|| (Arc::clone(spec), text)));
    }
    Ok(edits)
}

/// Runs `on-done` or `on-block` with the JSON report, and returns a warning for each that fails.
pub fn notify(report: &Report, json: &str) -> Vec<Diagnostic> {
    let (setting, command_in): (_, fn(&SettingOptions) -> Option<&str>) = match &report.gate {
        Some(gate) if gate.completion.is_some() => ("on-done", |options| options.on_done.as_deref()),
        Some(gate) if gate.verdict == Verdict::Block && report.signal.is_none() => {
            ("on-block", |options| options.on_block.as_deref())
        }
        _ => return Vec::new(),
    };
    let root_of =
        |spec: &Spec| spec.location.ancestors().nth(spec.path.split('/').count()).unwrap_or(&spec.location).to_owned();
    let commands: BTreeMap<_, _> = report
        .specs
        .iter()
        .filter_map(|spec| Some(((root_of(spec), command_in(&spec.settings.options)?), spec)))
        .collect();
    let run = |((root, command), spec): ((std::path::PathBuf, &str), &Arc<Spec>)| {
        let mut environment = Environment::inherited();
        environment.set("SPECRUN_ROOT", &root);
        environment
            .prepend_path(&spec.settings.options.path.iter().map(|folder| root.join(folder)).collect::<Vec<_>>());
        let cause = sys::ask(
            spec.settings.shell(),
            &["--norc", "-eo", "pipefail", "-c", command],
            &root,
            &environment,
            json.as_bytes(),
        )
        .err()?;
        Some(Diagnostic::warning(
            Code::Notify,
            0,
            format!("the `{setting}` command failed: {}", crate::ops::actor::masked(&cause)),
        ))
    };
    commands.into_iter().filter_map(run).collect()
}
