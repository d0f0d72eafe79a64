//! `prove`: whether each criterion can fail, and which changes no test would miss.

mod hunks;
mod new_criteria;
mod new_tests;
mod programs;
mod servers;
mod stand_ins;
mod trials;
mod work;

use crate::model::text::names_or_count;
use crate::model::{Check, Error, Fix, Level, Proof, Provability, Report, Result, Test};
use crate::ops::baseline::base::Base;
use crate::ops::baseline::suite_files::listed;
use crate::ops::project_copy::ignored_builds;
use crate::ops::run::{Observer, Request, report_of};
use crate::ops::targets::{by_root, refuse_invalid};
use crate::plan::{self, Filter};
use crate::project::{Project, Workspace};
use crate::run::Options;
use crate::tools::packages;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;
use trials::{Evidence, Trials, can_run, selects_tests};

#[derive(Clone, Debug, Default)]
pub struct ProveRequest {
    pub selecting: Request,
    pub base: Option<String>,
    pub programs: Vec<String>,
    /// Undo each hunk since the base, too.
    pub tries_changes: bool,
}

pub fn prove(workspace: &Workspace, request: &ProveRequest, options: Options, observe: Observer<'_>) -> Result<Report> {
    let (started, selection) = (Instant::now(), workspace.select(&request.selecting.arguments)?);
    refuse_invalid(selection.chosen.iter().map(|chosen| &chosen.spec))?;
    let filter = Filter { wakes_pending: true, skips_gaps: true, ..request.selecting.filter.clone() };
    let mut tests = plan::select(&selection, &filter, &workspace.current)?;
    tests.sort_by(|a, b| a.root.cmp(&b.root));
    let mut report = report_of(&selection, tests);
    let roots = by_root(selection.clone());
    let projects: Vec<&Project> = roots.iter().map(|(project, _)| &**project).collect();
    programs::refuse_unknown(&request.programs, "`--program`", &projects, &options.environment)?;
    for (project, _) in roots {
        let own: Vec<Test> = report.tests.iter().filter(|test| test.root == project.root).cloned().collect();
        let base = request.base.as_deref().map(|reference| Base::open(&project, reference)).transpose()?;
        let mut trials = Trials::new(&project, &own, &options, observe);
        report.proofs.extend(try_all(&mut trials, base.as_ref(), &request.programs)?);
        if let Some(base) = base.as_ref().filter(|_| trials.copy.is_some()) {
            report.notes.extend(builds_note(base, &own)?);
        }
        if let Some(base) = base.filter(|_| request.tries_changes) {
            hunks::try_each(&mut trials, &base, &mut report).or_else(|error| unless_stopped(error, &options))?;
        }
    }
    Ok(Report { duration: started.elapsed(), signal: crate::sys::signal(), ..report })
}

fn builds_note(base: &Base, tests: &[Test]) -> Result<Option<String>> {
    let is_unbuilt = |test: &Test| selects_tests(test) && test.spec.settings.options.prepare.is_none();
    let builds = if tests.iter().any(is_unbuilt) { ignored_builds(&base.git)? } else { Vec::new() };
    Ok((!builds.is_empty()).then(|| {
        format!("Git ignores {}, so every trial used today's. If tests use it, build it in `prepare`.", listed(builds))
    }))
}

/// A signal also ends the git that is making a copy, which is no fault of git's.
fn unless_stopped(error: Error, options: &Options) -> Result<()> {
    if options.cancel.is_set() { Ok(()) } else { Err(error) }
}

fn try_all(trials: &mut Trials<'_>, base: Option<&Base>, named: &[String]) -> Result<Vec<Proof>> {
    let (project, tests, options) = (trials.project, trials.tests, trials.options);
    let own = packages::binaries(&project.root, &options.environment);
    let stated: BTreeSet<String> = tests.iter().flat_map(|test| test.spec.settings.options.programs.clone()).collect();
    let stated: Vec<String> = stated.into_iter().filter(|_| named.is_empty()).collect();
    programs::refuse_unknown(&stated, "the setting `programs`", &[project], &options.environment)?;
    let programs =
        [named.to_vec(), stated, own.clone()].into_iter().find(|programs| !programs.is_empty()).unwrap_or_default();
    let needs_build = !own.iter().all(|binary| programs.contains(binary))
        || tests.iter().any(|test| test.spec.settings.options.prepare.is_some());
    stand_ins::try_each(trials, &programs, needs_build)
        .and_then(|()| servers::try_each(trials))
        .and_then(|()| base.map_or(Ok(()), |base| new_criteria::try_on(trials, base)))
        .and_then(|()| base.map_or(Ok(()), |base| new_tests::try_on(trials, base)))
        .and_then(|()| trials.settle_doubts())
        .or_else(|error| unless_stopped(error, options))?;

    let untried = |test: &Test| match (matches!(test.criterion.check, Check::Tests(_)), programs.is_empty(), base) {
        (true, _, None) => "its tests are tried on the code before the work, and there is no `--base`".to_owned(),
        (true, ..) if test.criterion.level() == Level::Pitfall => "a pitfall may pass before the work".to_owned(),
        (true, ..) => "neither it nor any of its tests is new".to_owned(),
        (_, true, None) => "no program is under test (`--program NAME`), and there is no `--base`".to_owned(),
        (_, true, _) => "it is not new, or is a pitfall, and no program is under test (`--program NAME`)".to_owned(),
        (_, false, _) => format!("it does not call {}", programs.join(" or ")),
    };
    let proof = |(index, test): (usize, &Test)| match trials.evidence.get(&index) {
        _ if options.cancel.is_set() => (Provability::Untried, "the run was stopped".to_owned()),
        _ if !can_run(test) => (Provability::Untried, "it has no check that runs here".to_owned()),
        Some(Evidence { error: Some(why), .. }) => (Provability::Broken, format!("it cannot run: {why}")),
        Some(Evidence { passed, .. }) if !passed.is_empty() => {
            (Provability::Vacuous, format!("it passes {}", passed.join(", and ")))
        }
        Some(Evidence { failed, .. }) if !failed.is_empty() => {
            (Provability::Proven, format!("it fails {}", failed.join(", and ")))
        }
        Some(Evidence { unclear: Some(why), .. }) => (Provability::Untried, why.clone()),
        _ => (Provability::Untried, untried(test)),
    };
    Ok(tests.iter().enumerate().map(proof).map(|(result, why)| Proof { result, why }).collect())
}

/// The criteria that `policy.proven` wants proven, and that are not.
pub fn unproven(
    project: &Arc<Project>,
    tests: &[Test],
    base: Option<&Base>,
    options: &Options,
    observe: Observer<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<Fix>> {
    let tests: Vec<Test> = tests.iter().filter(|test| test.spec.settings.policy.needs_proof).cloned().collect();
    if tests.is_empty() {
        return Ok(Vec::new());
    }
    let proofs = try_all(&mut Trials::new(project, &tests, options, observe), base, &[])?;
    let is_untried = |(test, proof): &(&Test, &Proof)| proof.result == Provability::Untried && can_run(test);
    let untried: Vec<&str> = tests.iter().zip(&proofs).filter(is_untried).map(|(test, _)| test.name.as_str()).collect();
    let names = names_or_count(&untried, "criterion");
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
