//! `gate`: gathers the facts about some specs, and asks the policy for its verdict.

pub mod contract;
pub mod done;
mod records;

use crate::model::{
    Check, Diagnostic, Error, Fix, Gate, Outcome, Proof, Provability, Report, Result, Spec, Status, Test, Verdict,
};
use crate::ops::actor::Actor;
use crate::ops::baseline::{Base, Baselines, Review};
use crate::ops::run::{Observer, report_of, warn_of_false_ticks};
use crate::ops::targets::{Group, groups};
use crate::plan::{self, GOAL_SPEC, History, Survey};
use crate::policy::form::name_of;
use crate::policy::verdict::{self, DEFAULT_MAX_ITERATIONS, Facts};
use crate::project::{Chosen, Project, Selection, Workspace};
use crate::run::{Options, Runner, run_all};
use crate::store::{Act, Attempt, Binding, Reach, Role, TestResult};
use contract::Since;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Instant;

#[derive(Clone, Debug, Default)]
pub struct GateRequest {
    pub arguments: Vec<String>,
    pub base: Option<String>,
    /// Only the specs that changed since `base`.
    pub only_changed: bool,
    /// Count this as an attempt, and keep its results.
    pub records: bool,
    /// A person is calling it done right now.
    pub has_person: bool,
    /// The contract ends with this verdict, so it is checked even with no base: against the main branch.
    pub ends_contract: bool,
}

/// The gate's findings for one root.
pub struct Assessment {
    pub history: History,
    pub report: Report,
    /// The specs that it is about, gone ones too.
    pub paths: BTreeSet<String>,
    /// What each test was about when it ran, where that is to be recorded.
    bindings: Vec<Binding>,
}

pub(super) fn refuse_invalid<'a>(specs: impl Iterator<Item = &'a Arc<Spec>>) -> Result<()> {
    let mut seen = HashSet::new();
    let errors: Vec<Diagnostic> = specs
        .filter(|spec| seen.insert(&spec.location))
        .flat_map(|spec| &spec.diagnostics)
        .filter(|each| each.is_error())
        .cloned()
        .collect();
    if errors.is_empty() { Ok(()) } else { Err(Error::Invalid(errors)) }
}

pub fn gate(workspace: &Workspace, request: &GateRequest, options: Options, observe: Observer<'_>) -> Result<Report> {
    let assessments = assess_all(workspace, request, options, observe)?;
    if request.records {
        assessments.iter().try_for_each(|assessment| assessment.record_attempt(&Actor::runner(None)))?;
    }
    Ok(combine(assessments))
}

pub(super) fn assess_all(
    workspace: &Workspace,
    request: &GateRequest,
    options: Options,
    observe: Observer<'_>,
) -> Result<Vec<Assessment>> {
    let groups = groups(workspace, &request.arguments, request.base.as_deref())?;
    for group in &groups {
        refuse_invalid(group.chosen.iter().map(|each| &each.spec).chain(group.project.all_specs()?))?;
        crate::ops::agent::goal::refuse_strays(&group.project, &group.chosen)?;
    }
    groups.into_iter().map(|group| assess(group, request, options.clone(), observe)).collect()
}

fn assess(mut group: Group, request: &GateRequest, options: Options, observe: Observer<'_>) -> Result<Assessment> {
    let (started, project) = (Instant::now(), &Arc::clone(&group.project));
    let mut history = History::open(project, Reach::All);
    let base = request.base.as_deref().map(|reference| Base::open(project, reference)).transpose()?;
    if request.only_changed {
        group.forgive_emptiness();
    }
    let (mut paths, review) = review(&mut group, &history, base.as_ref())?;
    history
        .baseline_signers
        .extend(review.signers.iter().filter_map(|(path, signers)| Some((path.clone(), signers.clone()?))));
    let mut chosen = group.chosen;
    let pin = history.goal().filter(|(_, goal)| goal.forms.iter().any(|form| paths.contains(&form.path)));
    if let Some((_, goal)) = pin.filter(|_| paths.contains(GOAL_SPEC)) {
        chosen.push(Chosen {
            project: Arc::clone(project),
            spec: plan::spec_of_checks(project, &goal.objective, &goal.checks),
            wanted: Vec::new(),
        });
    }
    let since = match (&base, pin) {
        (Some(base), None) => Some(Since::base(base)?),
        // Whoever is held to a goal can choose a base, so that adds to the pin and never replaces it.
        (Some(base), Some((entry, goal))) => {
            let (mut base, pinned) =
                (Since::base(base)?, crate::ops::agent::goal::since_pinned(&history, entry, goal)?);
            base.changed.extend(pinned.changed);
            Some(Since { label: format!("{} or since {}", base.label, pinned.label), ..base })
        }
        (None, Some((entry, goal))) => Some(crate::ops::agent::goal::since_pinned(&history, entry, goal)?),
        (None, None) => request.ends_contract.then(|| Since::main_branch(project)).flatten(),
    };
    let max_iterations = pin.map(|(_, goal)| goal.max_iterations().unwrap_or(DEFAULT_MAX_ITERATIONS));
    // To pin a spec that was done is to take its work up again.
    history.reopened = pin
        .iter()
        .flat_map(|(entry, goal)| goal.specs.iter().map(|spec| (spec.clone(), entry.record.time.clone())))
        .collect();
    if let Some(since) = since.as_ref().filter(|_| request.only_changed) {
        let is_affected = |spec: &Spec| review.affected.contains(&spec.path);
        chosen.retain(|each| {
            is_affected(&each.spec) || each.spec.catalogs().any(|catalog| since.changed.contains(&catalog.path))
        });
        paths.retain(|path| chosen.iter().any(|each| each.spec.path == *path));
    }
    let survey = Survey::new(&chosen);
    let mut tests = gather_tests(&chosen, &survey);
    plan::settle_for_gate(&mut tests, &history, since.as_ref().map(|since| &since.changed));
    let bindings = if request.records {
        tests.iter().map(|test| history.freshness.binding(test)).collect::<Result<_>>()?
    } else {
        Vec::new()
    };
    // The files are read before the run, which may write some.
    let excuses: Vec<_> = tests.iter().map(|test| history.blocker(test)).collect();

    let findings = survey.findings();
    let mut report = report_of(&Selection { chosen: chosen.clone(), ..Selection::default() }, tests);
    report.outcomes = run_all(&Runner::new(options.clone()), &report.tests, observe);
    for (outcome, (says, provenance)) in report
        .outcomes
        .iter_mut()
        .zip(excuses)
        .filter(|(outcome, _)| outcome.status.is_red())
        .filter_map(|(outcome, excuse)| Some((outcome, excuse?)))
    {
        *outcome = Outcome {
            message: format!("{}; {says}", outcome.message),
            is_blocked: true,
            provenance: Some(provenance),
            ..std::mem::take(outcome)
        };
    }
    report.diagnostics.retain(|each| each.code != "ledger");
    report.diagnostics.extend(findings.diagnostics.into_iter().chain(history.ledger.damage.iter().cloned()));
    (report.gaps, report.waivers) = (Some(findings.gaps), findings.waivers);
    warn_of_false_ticks(&mut report);
    crate::ops::run::rerun::remember_failures(project, &report);

    let (mut further, mut notes) = (Vec::new(), Vec::new());
    contract::check(&report.specs, &history, since.as_ref(), &mut further, &mut notes);
    records::check(&report.specs, &history, request, &mut further, &mut notes);
    records::check_changes(&report.specs, &history, &review, since.as_ref(), &mut further);
    further.extend(unproven(project, &report.tests, base.as_ref(), &options, observe, &mut notes)?);
    notes.extend(
        review.notes(&paths).into_iter().chain(since.and_then(|since| contract::named_files(&report.tests, &since))),
    );
    report.changes = Some(review.changes);
    let mut gate = decide(&report, &attempts_of(&history, &paths), max_iterations, further);
    gate.notes.extend(notes);
    report = Report { gate: Some(gate), duration: started.elapsed(), signal: crate::sys::signal(), ..report };
    Ok(Assessment { history, report, paths, bindings })
}

/// The criteria that `policy.proven` wants proven, and that are not.
fn unproven(
    project: &Arc<Project>,
    tests: &[Test],
    base: Option<&Base>,
    options: &Options,
    observe: Observer<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<Fix>> {
    let tests: Vec<Test> = tests.iter().filter(|test| test.spec.settings.policy().is_set("proven")).cloned().collect();
    let proofs = if tests.is_empty() {
        Vec::new()
    } else {
        crate::ops::prove::try_all(project, &tests, base, &[], options, observe)?
    };
    let is_untried =
        |(test, proof): &(&Test, &Proof)| proof.result == Provability::Untried && crate::ops::prove::can_run(test);
    let untried: Vec<&str> = tests.iter().zip(&proofs).filter(is_untried).map(|(test, _)| test.name.as_str()).collect();
    let names = if untried.len() > 3 { format!("{} criteria", untried.len()) } else { untried.join(", ") };
    notes.extend(
        (!untried.is_empty())
            .then(|| format!("Not proven, since no trial applies to {names}: `specrun prove` says why.")),
    );
    let fix = |(test, proof): (&Test, Proof)| {
        Fix::mend(&test.name, format!("{} is {}: {}", test.name, proof.result.name(), proof.why))
            .at(&test.spec.location, test.criterion.line())
    };
    Ok(tests.iter().zip(proofs).filter(|(_, proof)| proof.result.is_red()).map(fix).collect())
}

/// Every criterion in the specs or covering their ids, and their named checks.
fn gather_tests(chosen: &[Chosen], survey: &Survey<'_>) -> Vec<Test> {
    let (mut tests, mut seen) = (Vec::new(), HashSet::new());
    for Chosen { project, spec, .. } in chosen {
        let concerning =
            survey.coverage(project).concerning(spec).into_iter().map(|cover| (cover.spec, cover.criterion));
        let all = concerning.chain(spec.named.iter().map(|check| (Arc::clone(spec), Arc::clone(check))));
        tests.extend(
            all.filter(|(_, criterion)| seen.insert(Arc::as_ptr(criterion)))
                .flat_map(|(spec, criterion)| plan::tests_for(project, &spec, &criterion, true)),
        );
    }
    tests.sort_by_key(|test| (test.spec.path.clone(), !test.criterion.is_fenced(), test.criterion.line()));
    tests
}

/// The changes to the group's specs, and to those whose criteria cover their ids or once did.
fn review(group: &mut Group, history: &History, base: Option<&Base>) -> Result<(BTreeSet<String>, Review)> {
    let baselines = Baselines::new(history, base)?;
    let known = baselines.known();
    let mut paths = group.paths(known.clone())?;
    paths.extend(crate::ops::agent::goal::checks_beside(history, &paths));
    let duties: BTreeSet<String> = group
        .chosen
        .iter()
        .flat_map(|each| each.spec.duties().map(|(catalog, definition)| name_of(&catalog.id_of(definition))))
        .collect();
    let mut all = paths.clone();
    all.extend(known.into_iter().filter(|path| !paths.contains(path) && baselines.has_covered(path, &duties)));
    Ok((paths, baselines.review(&all)))
}

/// How many things each attempt at these specs left, since the last fresh start.
pub(super) fn attempts_of(history: &History, paths: &BTreeSet<String>) -> Vec<usize> {
    let mut attempts = Vec::new();
    for entry in &history.ledger.entries {
        match &entry.record.act {
            Act::Attempt(attempt) if attempt.specs.iter().collect::<BTreeSet<_>>() != paths.iter().collect() => {}
            Act::Attempt(attempt) if attempt.verdict == Verdict::Revise || attempt.stalled => {
                attempts.push(attempt.left.len())
            }
            Act::Attempt(_) | Act::Done(_) | Act::Goal(_) => attempts.clear(),
            // What an agent does counts through what it leaves; whatever a person does is a fresh start.
            _ if entry.record.role == Role::Human => attempts.clear(),
            _ => {}
        }
    }
    attempts
}

fn decide(report: &Report, attempts: &[usize], pinned_iterations: Option<u64>, further: Vec<Fix>) -> Gate {
    if report.specs.is_empty() && further.is_empty() {
        return Gate {
            verdict: Verdict::Accept,
            notes: vec!["No spec changed, so there is nothing to gate.".to_owned()],
            ..Gate::default()
        };
    }
    let policies: Vec<_> = report.specs.iter().map(|spec| spec.settings.policy()).collect();
    let stated_iterations = policies.iter().filter_map(|policy| policy.count("max-iterations")).min();
    verdict::decide(Facts {
        tests: &report.tests,
        outcomes: &report.outcomes,
        gaps: report.gaps.as_deref().unwrap_or_default(),
        needs_must: !report.specs.is_empty(),
        min_score: policies.iter().filter_map(|policy| policy.number("min-score")).fold(0.0, f64::max),
        further,
        attempts,
        max_iterations: pinned_iterations.or(stated_iterations).unwrap_or(DEFAULT_MAX_ITERATIONS).max(1),
    })
}

pub(super) fn result_of(test: &Test, outcome: &Outcome, binding: &Binding) -> TestResult {
    let is_judged = matches!(test.criterion.check, Check::Judge(_)) && outcome.status != Status::Manual;
    TestResult {
        test: test.name_in_root(),
        status: outcome.status.name().to_owned(),
        message: crate::model::text::clip(&outcome.message, 500),
        binding: binding.clone(),
        attestation: outcome.provenance.as_ref().filter(|_| is_judged).map(|provenance| provenance.record.clone()),
    }
}

impl Assessment {
    pub fn gate(&self) -> Gate {
        self.report.gate.clone().unwrap_or_default()
    }

    pub fn attempt(&self) -> Attempt {
        let (gate, results) =
            (self.gate(), self.report.results().zip(&self.bindings).filter(|((_, outcome), _)| !outcome.not_run));
        Attempt {
            specs: self.paths.iter().cloned().collect(),
            verdict: gate.verdict,
            score: gate.score.total,
            fixes: gate.fixes.iter().map(|fix| crate::model::text::clip(&fix.message, 500)).collect(),
            left: gate.fixes.into_iter().map(|fix| fix.of).collect(),
            stalled: gate.is_stalled,
            results: results.map(|((test, outcome), binding)| result_of(test, outcome, binding)).collect(),
        }
    }

    pub fn record_attempt(&self, actor: &Actor) -> Result<()> {
        if !self.report.outcomes.iter().any(|outcome| outcome.not_run)
            && self.report.signal.is_none()
            && !self.paths.is_empty()
        {
            actor.record(&self.history, &[], Act::Attempt(self.attempt()))?;
        }
        Ok(())
    }
}

/// One report for the specs of several roots, with the worst of their verdicts.
pub(super) fn combine(assessments: Vec<Assessment>) -> Report {
    let join = |mut all: Report, more: Report| {
        all.specs.extend(more.specs);
        all.tests.extend(more.tests);
        all.outcomes.extend(more.outcomes);
        all.ids.extend(more.ids);
        all.diagnostics.extend(more.diagnostics);
        all.waivers.extend(more.waivers);
        all.changes.get_or_insert_default().extend(more.changes.into_iter().flatten());
        all.gaps.get_or_insert_default().extend(more.gaps.into_iter().flatten());
        let (mut gate, other) = (all.gate.take().unwrap_or_default(), more.gate.unwrap_or_default());
        gate.blocking.extend(other.blocking);
        gate.fixes.extend(other.fixes);
        gate.notes.extend(other.notes);
        let score = crate::policy::score::score(
            all.results().map(|(test, outcome)| (test, crate::policy::score::credit(outcome))),
        );
        let gate = Gate { verdict: gate.verdict.max(other.verdict), score, ..gate };
        Report { gate: Some(gate), duration: all.duration + more.duration, signal: more.signal, ..all }
    };
    assessments.into_iter().map(|assessment| assessment.report).reduce(join).unwrap_or_default()
}
