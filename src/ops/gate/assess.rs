//! Gathers the facts about some specs, and asks the policy for its verdict.

use super::assessment::{Assessment, attempts_of, combine};
use super::base_tests::{self, EditedSuites};
use super::{bystanders, contract, globs, records, weights};
use super::{old_gaps::OldGaps, slice::Slice};
use crate::model::text::count;
use crate::model::{Code, Gate, Outcome, Report, Result, Spec, Status, Test, Verdict};
use crate::ops::baseline::review::{Baselines, Review};
use crate::ops::baseline::{base::Base, earlier::Earlier, open_goal, since::Since};
use crate::ops::run::{Observer, report_of, rerun, warn_of_false_ticks};
use crate::ops::targets::{Group, groups, refuse_invalid};
use crate::ops::{actor::Actor, prove::unproven};
use crate::plan::{self, GOAL_SPEC, History, JudgedJourneys, Survey};
use crate::policy::spec_form::duty_names;
use crate::policy::verdict::{self, DEFAULT_MAX_ITERATIONS, Facts};
use crate::project::{Chosen, Selection, Workspace};
use crate::run::{Options, Runner, run_all};
use crate::store::Reach;
use crate::tools::git::Git;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::Instant;

#[derive(Clone, Debug, Default)]
pub struct GateRequest {
    pub arguments: Vec<String>,
    pub base: Option<String>,
    /// Only the specs that changed since `base` and the goal's, and what a changed file may affect in the others.
    pub only_changed: bool,
    /// Only these ids and statements, with what is below them.
    pub covers: Vec<String>,
    /// Where the open goal is a slice of its specs, only that slice.
    pub follows_goal: bool,
    /// The gaps and empty pending blocks that `base` already had do not count.
    pub lets_old_gaps_stand: bool,
    /// Count this as an attempt, and keep its results.
    pub records: bool,
    /// The agent's session whose attempts count. Those made outside a hook have none.
    pub session: Option<String>,
    /// A person is calling it done right now.
    pub has_person: bool,
    /// The contract ends with this verdict, so it is checked even with no base: against the main branch.
    pub ends_contract: bool,
}

pub fn gate(workspace: &Workspace, request: &GateRequest, options: Options, observe: Observer<'_>) -> Result<Report> {
    let pinned = request.follows_goal.then(|| open_goal::find(&workspace.current, true)).flatten();
    let assessments = match pinned.filter(open_goal::is_slice).as_ref().map(open_goal::target) {
        Some((root, arguments)) => {
            assess_all(&Workspace::rooted(root), &GateRequest { arguments, ..request.clone() }, options, observe)?
        }
        None => assess_all(workspace, request, options, observe)?,
    };
    if request.records {
        assessments.iter().try_for_each(|assessment| assessment.record_attempt(&Actor::runner(None)))?;
    }
    Ok(combine(assessments))
}

pub fn assess_all(
    workspace: &Workspace,
    request: &GateRequest,
    options: Options,
    observe: Observer<'_>,
) -> Result<Vec<Assessment>> {
    let groups = groups(workspace, &request.arguments, request.base.as_deref())?;
    for group in &groups {
        refuse_invalid(group.chosen.iter().map(|each| &each.spec).chain(group.project.all_specs()?))?;
        open_goal::refuse_new_root(&group.project, &group.chosen)?;
    }
    if request.covers.is_empty() {
        return groups.into_iter().map(|group| assess(group, None, request, options.clone(), observe)).collect();
    }
    let roots: Vec<&[Chosen]> = groups.iter().map(|group| &group.chosen[..]).collect();
    let slices = Slice::of_each(&roots, &request.covers, &workspace.current)?;
    // A root with no part in the slice still has its say on a mistyped path, and on what a changed file breaks.
    let sliced = groups.into_iter().zip(slices);
    let sliced = sliced.filter(|(group, slice)| !slice.is_empty() || group.chosen.is_empty() || request.only_changed);
    sliced.map(|(group, slice)| assess(group, Some(slice), request, options.clone(), observe)).collect()
}

fn assess(
    mut group: Group,
    slice: Option<Slice>,
    request: &GateRequest,
    options: Options,
    observe: Observer<'_>,
) -> Result<Assessment> {
    let (started, project) = (Instant::now(), &Arc::clone(&group.project));
    let mut history = History::open(project, Reach::All);
    let base = request.base.as_deref().map(|reference| Base::open(project, reference)).transpose()?;
    if request.only_changed {
        group.allow_empty();
    }
    let (mut paths, review) = review(&mut group, &history, base.as_ref())?;
    history
        .baseline_signers
        .extend(review.signers.iter().filter_map(|(path, signers)| Some((path.clone(), signers.clone()?))));
    let mut chosen = group.chosen;
    let elsewhere = if request.only_changed && paths.is_empty() { project.all_specs()?.len() } else { 0 };
    let pin = history.goal().filter(|(_, goal)| goal.forms.iter().any(|form| paths.contains(&form.path)));
    if let Some((_, goal)) = pin.filter(|_| paths.contains(GOAL_SPEC)) {
        chosen.push(Chosen {
            project: Arc::clone(project),
            spec: plan::spec_of_checks(project, &goal.objective, &goal.checks),
            wanted: Vec::new(),
        });
    }
    let since = Since::base_and_pin(&history, base.as_ref(), pin)?
        .or_else(|| request.ends_contract.then(|| Since::main_branch(project)).flatten());
    let is_pinned = pin.is_some();
    let max_iterations = pin.map(|(_, goal)| goal.max_iterations().unwrap_or(DEFAULT_MAX_ITERATIONS));
    let slice = slice.or_else(|| Slice::of_goal(pin.filter(|_| request.follows_goal)?.1, &chosen));
    // To pin a spec that was done is to take its work up again.
    history.reopened = pin
        .iter()
        .flat_map(|(entry, goal)| goal.specs.iter().map(|spec| (spec.clone(), entry.record.time.clone())))
        .collect();
    let (mut guards, mut of_pending, changed_since) =
        (Vec::new(), None, since.as_ref().filter(|_| request.only_changed));
    if let Some(slice) = &slice {
        if let Some(since) = changed_since {
            (guards, _) = bystanders::affected(&chosen, &history, since)?;
        }
        chosen.retain(|each| slice.has_spec(&each.spec.path));
        paths.retain(|path| slice.has_spec(path));
    } else if let Some(since) = changed_since {
        let is_taken = |spec: &Spec| {
            review.affected.contains(&spec.path)
                || spec.catalogs().any(|catalog| since.changed.contains(&catalog.path))
                || spec.path == GOAL_SPEC
                || history.reopened.contains_key(&spec.path)
        };
        let others: Vec<Chosen>;
        (chosen, others) = chosen.into_iter().partition(|each| is_taken(&each.spec));
        paths.retain(|path| chosen.iter().any(|each| each.spec.path == *path));
        (guards, of_pending) = bystanders::affected(&others, &history, since)?;
    }
    let survey = Survey::new(&chosen);
    let mut findings = survey.findings();
    let refusal = Git::at(&project.root).filter(|_| base.is_none()).and_then(|git| git.confirm_usable().err());
    let mut notes =
        Vec::from_iter(refusal.map(|why| format!("Git was not asked: {why}")).into_iter().chain(of_pending));
    notes.extend(
        (elsewhere > 0)
            .then(|| format!("Not judged: {} of the project, outside this folder.", count(elsewhere, "spec"))),
    );
    let mut further = Vec::new();
    let mut tests: Vec<Test> = match &slice {
        Some(slice) => {
            let criteria = slice.criteria(&chosen);
            slice.narrow_findings(&mut findings, &criteria);
            further = slice.unchecked(&criteria, &findings);
            notes.extend(slice.note());
            criteria.iter().flat_map(|(spec, each)| plan::tests_for(project, spec, each, true)).collect()
        }
        None => gather_tests(&chosen, &survey),
    };
    let (mut gaps, mut old) = (findings.gaps.clone(), OldGaps::default());
    if let Some(base) = base.as_ref().filter(|_| request.lets_old_gaps_stand) {
        old = OldGaps::take(project, base, &chosen, &mut gaps, &tests)?;
        notes.push(old.note(&base.label));
    }
    for test in tests.iter_mut().filter(|test| old.has(test)) {
        test.settled = Some(Outcome::new(Status::Pending, "it has no check yet"));
    }
    plan::settle_for_gate(&mut tests, &history, since.as_ref().map(|since| &since.changed));
    let own: HashSet<_> = tests.iter().map(|test| Arc::as_ptr(&test.criterion)).collect();
    let is_own = |test: &Test| own.contains(&Arc::as_ptr(&test.criterion));
    tests.extend(guards.into_iter().filter(|test| !is_own(test)));
    tests.sort_by_key(|test| (test.spec.path.clone(), !test.criterion.is_fenced(), test.criterion.line()));
    let bystanders: Vec<usize> = (0..tests.len()).filter(|place| !is_own(&tests[*place])).collect();
    let bindings = if request.records {
        tests.iter().map(|test| history.freshness.binding(test)).collect::<Result<_>>()?
    } else {
        Vec::new()
    };
    // The files are read before the run, which may write some.
    let excuses: Vec<_> = tests.iter().map(|test| history.blocker(test)).collect();

    let excused: Vec<usize> = (0..tests.len()).filter(|place| old.has(&tests[*place])).collect();
    let mut report = report_of(&Selection { chosen: chosen.clone(), ..Selection::default() }, tests);
    slice.iter().for_each(|slice| slice.narrow_ids(&mut report));
    let (runner, has_suites) = (Runner::new(options.clone()), report.tests.iter().any(base_tests::is_concerned));
    let pinned = history.goal().filter(|_| is_pinned);
    let earlier = if has_suites { Earlier::all(&history, base.as_ref(), pinned)? } else { Vec::new() };
    let edited = EditedSuites::find(&history, &earlier, &report.tests, &runner)?;
    let journeys = JudgedJourneys::before_run(project, &report.tests)?;
    report.outcomes = run_all(&runner, &report.tests, observe);
    journeys.after_run(project, &mut report);
    notes.extend(runner.notes());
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
    report.diagnostics.retain(|each| each.code != Code::Ledger);
    report.diagnostics.extend(findings.diagnostics.into_iter().chain(history.ledger.damage.iter().cloned()));
    report.diagnostics.extend(project.unsearched(&project.root));
    (report.gaps, report.waivers) = (Some(findings.gaps), findings.waivers);
    warn_of_false_ticks(&mut report);
    rerun::remember_failures(project, &report);

    let baselines = Baselines::new(&history, base.as_ref())?;
    contract::check(&report.specs, &baselines, since.as_ref(), &mut further, &mut notes);
    report.diagnostics.extend(globs::unmatched(&report.specs, &history, since.as_ref())?);
    let scored: Vec<(usize, &Test)> =
        report.tests.iter().enumerate().filter(|(_, test)| is_own(test) && !old.has(test)).collect();
    let has_min_score = report.specs.iter().any(|spec| spec.settings.policy.min_score.is_some());
    let weights = if has_min_score { weights::of_baselines(&baselines, &scored) } else { Vec::new() };
    let to_prove: Vec<Test> = scored.into_iter().map(|(_, test)| test.clone()).collect();
    records::check(&report.specs, &history, request.has_person, &mut further, &mut notes);
    records::check_changes(&report.specs, &baselines, &review, since.as_ref(), &mut further);
    further.extend(unproven(project, &to_prove, base.as_ref(), &options, observe, &mut notes)?);
    notes.extend(
        review.notes(&paths).into_iter().chain(since.and_then(|since| contract::named_files(&report.tests, &since))),
    );
    report.changes = Some(review.changes);
    edited.judge(&mut report, &baselines, (&runner, &options, observe), &mut further, &mut notes)?;
    let covers = slice.as_ref().map(Slice::names).unwrap_or_default();
    let attempts = attempts_of(&history, &paths, &covers, request.session.as_deref());
    let gathered = Facts {
        gaps: &gaps,
        needs_must: !report.specs.is_empty() && (slice.is_some() || !old.lacked_must),
        baselines: &weights,
        bystanders: &bystanders,
        excused: &excused,
        further,
        attempts: &attempts,
        ..Facts::default()
    };
    let mut gate = decide(&report, max_iterations, gathered);
    gate.notes.extend((!bystanders.is_empty()).then(|| {
        format!(
            "A changed file may affect {} in other specs, so the gate ran that too.",
            count(bystanders.len(), "test")
        )
    }));
    gate.notes.extend(notes);
    report = Report { gate: Some(gate), duration: started.elapsed(), signal: crate::sys::signal(), ..report };
    Ok(Assessment {
        history,
        report,
        paths,
        covers,
        lets_old_gaps_stand: request.lets_old_gaps_stand,
        bindings,
        session: request.session.clone(),
    })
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
    tests
}

/// The changes to the group's specs, and to those whose criteria cover their ids or once did.
fn review(group: &mut Group, history: &History, base: Option<&Base>) -> Result<(BTreeSet<String>, Review)> {
    let baselines = Baselines::new(history, base)?;
    let known = baselines.known();
    let mut paths = group.paths(known.clone())?;
    paths.extend(open_goal::checks_beside(history, &paths));
    let duties: BTreeSet<String> = group.chosen.iter().flat_map(|each| duty_names(&each.spec)).collect();
    let mut all = paths.clone();
    all.extend(known.into_iter().filter(|path| !paths.contains(path) && baselines.has_covered(path, &duties)));
    Ok((paths, baselines.review(&all)?))
}

fn decide(report: &Report, pinned_iterations: Option<u64>, gathered: Facts<'_>) -> Gate {
    if report.specs.is_empty() && report.tests.is_empty() && gathered.further.is_empty() {
        return Gate {
            verdict: Verdict::Accept,
            notes: vec!["No spec changed, so there is nothing to gate.".to_owned()],
            ..Gate::default()
        };
    }
    let policies: Vec<_> = report.specs.iter().map(|spec| &spec.settings.policy).collect();
    let stated_iterations = policies.iter().filter_map(|policy| policy.max_iterations).min();
    verdict::decide(Facts {
        tests: &report.tests,
        outcomes: &report.outcomes,
        min_score: policies.iter().filter_map(|policy| policy.min_score).fold(0.0, f64::max),
        max_iterations: pinned_iterations.or(stated_iterations).unwrap_or(DEFAULT_MAX_ITERATIONS).max(1),
        ..gathered
    })
}
