//! `prove`: whether each criterion can fail.

mod programs;

use crate::model::{Check, Class, Event, Fix, Level, Outcome, Proof, Provability, Report, Result, Status, Test};
use crate::ops::baseline::base::Base;
use crate::ops::project_copy::ProjectCopy;
use crate::ops::run::{Observer, Request, report_of};
use crate::ops::targets::{by_root, refuse_invalid};
use crate::plan::{self, Filter, Snapshots};
use crate::policy::changes::compare;
use crate::policy::form::CriterionForm;
use crate::project::{Project, Workspace};
use crate::run::{Options, Runner, StandIns, run_all};
use crate::tools::packages;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

#[derive(Clone, Debug, Default)]
pub struct ProveRequest {
    pub selecting: Request,
    pub base: Option<String>,
    pub programs: Vec<String>,
}

/// What the trials showed of one test.
#[derive(Default)]
struct Evidence {
    passed: Vec<String>,
    failed: Vec<String>,
    /// Why it cannot run, until a trial shows that it can.
    doubt: Option<String>,
}

struct Trials<'a, 'b> {
    project: &'a Arc<Project>,
    tests: &'a [Test],
    options: &'a Options,
    observe: Observer<'b>,
    evidence: BTreeMap<usize, Evidence>,
}

pub fn prove(workspace: &Workspace, request: &ProveRequest, options: Options, observe: Observer<'_>) -> Result<Report> {
    let (started, selection) = (Instant::now(), workspace.select(&request.selecting.arguments)?);
    refuse_invalid(selection.chosen.iter().map(|chosen| &chosen.spec))?;
    let filter = Filter { wakes_pending: true, skips_gaps: true, ..request.selecting.filter.clone() };
    let mut tests = plan::select(&selection, &filter, &workspace.current)?;
    tests.sort_by(|a, b| a.root.cmp(&b.root));
    let mut proofs = Vec::new();
    let roots = by_root(selection.clone());
    let projects: Vec<&Project> = roots.iter().map(|(project, _)| &**project).collect();
    programs::refuse_unknown(&request.programs, "`--program`", &projects, &options.environment)?;
    for (project, _) in roots {
        let own: Vec<Test> = tests.iter().filter(|test| test.root == project.root).cloned().collect();
        let base = request.base.as_deref().map(|reference| Base::open(&project, reference)).transpose()?;
        proofs.extend(try_all(&project, &own, base.as_ref(), &request.programs, &options, observe)?);
    }
    Ok(Report { proofs, duration: started.elapsed(), signal: crate::sys::signal(), ..report_of(&selection, tests) })
}

fn can_run(test: &Test) -> bool {
    test.settled.is_none()
        && test.criterion.is_fenced()
        && !matches!(test.criterion.check, Check::Judge(_) | Check::Missing)
}

fn try_all(
    project: &Arc<Project>,
    tests: &[Test],
    base: Option<&Base>,
    named: &[String],
    options: &Options,
    observe: Observer<'_>,
) -> Result<Vec<Proof>> {
    let unknown = || Evidence { doubt: Some(String::new()), ..Evidence::default() };
    let evidence = (0..tests.len()).filter(|index| can_run(&tests[*index])).map(|index| (index, unknown())).collect();
    let mut trials = Trials { project, tests, options, observe, evidence };

    let own = packages::binaries(&project.root, &options.environment);
    let stated: BTreeSet<String> = tests.iter().flat_map(|test| test.spec.settings.options.programs.clone()).collect();
    let stated: Vec<String> = stated.into_iter().filter(|_| named.is_empty()).collect();
    programs::refuse_unknown(&stated, "the setting `programs`", &[project], &options.environment)?;
    let programs =
        [named.to_vec(), stated, own.clone()].into_iter().find(|programs| !programs.is_empty()).unwrap_or_default();
    let needs_build = !own.iter().all(|binary| programs.contains(binary))
        || tests.iter().any(|test| test.spec.settings.options.prepare.is_some());
    let tried = [0, 1]
        .into_iter()
        .filter(|_| !programs.is_empty())
        .try_for_each(|status| trials.with_stand_ins(&programs, status, needs_build))
        .and_then(|()| trials.as_it_is())
        .and_then(|()| base.map_or(Ok(()), |base| trials.on_base(base)));
    // A signal also ends the git that is making a copy, which is no fault of git's.
    tried.or_else(|error| if options.cancel.is_set() { Ok(()) } else { Err(error) })?;

    let untried = match (programs.is_empty(), base) {
        (true, None) => "no program is under test (`--program NAME`), and there is no `--base`".to_owned(),
        (true, Some(_)) => "it is not new, or is a pitfall, and no program is under test (`--program NAME`)".to_owned(),
        (false, _) => format!("it does not call {}", programs.join(" or ")),
    };
    let proof = |index: usize| match trials.evidence.get(&index) {
        _ if options.cancel.is_set() => (Provability::Untried, "the run was stopped".to_owned()),
        None => (Provability::Untried, "it has no check that runs here".to_owned()),
        Some(Evidence { doubt: Some(why), .. }) => (Provability::Broken, format!("it cannot run: {why}")),
        Some(Evidence { passed, .. }) if !passed.is_empty() => {
            (Provability::Vacuous, format!("it passes {}", passed.join(", and ")))
        }
        Some(Evidence { failed, .. }) if !failed.is_empty() => {
            (Provability::Proven, format!("it fails {}", failed.join(", and ")))
        }
        Some(_) => (Provability::Untried, untried.clone()),
    };
    Ok((0..tests.len()).map(proof).map(|(result, why)| Proof { result, why }).collect())
}

fn subject_in_any_file(form: CriterionForm) -> String {
    let covers = form.covers.iter().filter_map(|id| id.rsplit("::").next()).map(str::to_owned).collect();
    CriterionForm { covers, ..form }.subject()
}

impl Trials<'_, '_> {
    fn run(
        &mut self,
        label: &str,
        copy: &ProjectCopy,
        chosen: Vec<usize>,
        stand_ins: Option<StandIns>,
    ) -> Vec<(usize, Outcome)> {
        let mut options = Options { stand_ins, ..self.options.clone() };
        copy.redirect(&mut options.environment);
        (self.observe)(Event::Trial(label));
        let outcomes = run_all(
            &Runner::new(options),
            &copy.relocate(chosen.iter().map(|index| &self.tests[*index])),
            self.observe,
        );
        chosen.into_iter().zip(outcomes).collect()
    }

    fn with_stand_ins(&mut self, programs: &[String], status: u8, needs_build: bool) -> Result<()> {
        if self.evidence.is_empty() || self.options.cancel.is_set() {
            return Ok(());
        }
        let copy = ProjectCopy::of_work_tree(&self.project.root)?;
        let label =
            format!("when {} {}", programs.join(" or "), if status == 0 { "does nothing" } else { "always fails" });
        let stand_ins = StandIns { folder: copy.stand_in(programs, status)?, needs_build };
        let outcomes = self.run(&label, &copy, self.evidence.keys().copied().collect(), Some(stand_ins));
        let callers = copy.callers();
        for (index, outcome) in outcomes {
            let (test, evidence) = (&self.tests[index], self.evidence.entry(index).or_default());
            let shares_call = test.criterion.supports.iter().any(|support| support.is_shared())
                && callers.contains(&format!("{}::shared", test.spec.path));
            let has_called = shares_call || callers.contains(&test.name_in_root());
            // The stand-in that fails stops a criterion early, and may hide that the rest of it cannot run.
            if outcome.status == Status::Passed || (outcome.status == Status::Failed && status == 0) {
                evidence.doubt = None;
            }
            match outcome.status {
                _ if !has_called => {}
                Status::Passed if status == 0 && test.criterion.level() == Level::Pitfall => {}
                Status::Passed => evidence.passed.push(label.clone()),
                _ => evidence.failed.push(label.clone()),
            }
        }
        Ok(())
    }

    /// Runs with the real programs those of which it is not yet known that they can run.
    fn as_it_is(&mut self) -> Result<()> {
        let doubted: Vec<usize> =
            self.evidence.iter().filter(|(_, evidence)| evidence.doubt.is_some()).map(|(index, _)| *index).collect();
        if doubted.is_empty() || self.options.cancel.is_set() {
            return Ok(());
        }
        for (index, outcome) in self.run("as they are", &ProjectCopy::of_work_tree(&self.project.root)?, doubted, None)
        {
            self.evidence.entry(index).or_default().doubt =
                (outcome.status == Status::Error).then_some(outcome.message);
        }
        Ok(())
    }

    fn on_base(&mut self, base: &Base) -> Result<()> {
        let (now, mut new, mut needed) = (Snapshots::new(self.project, false), BTreeSet::new(), BTreeSet::new());
        // To rename a spec makes none of its criteria new.
        let gone = base.snapshots.discovered().filter(|path| !self.project.location_of(path).exists());
        let moved: BTreeSet<String> =
            gone.flat_map(|path| base.snapshots.at(path).criteria).map(subject_in_any_file).collect();
        for path in self.tests.iter().map(|test| &test.spec.path).collect::<BTreeSet<_>>() {
            let form = now.at(path);
            let added = compare(&base.snapshots.at(path), &form)
                .into_iter()
                .filter(|change| change.class == Class::Added && change.line.is_some());
            new.extend(added.map(|change| change.name));
            // Without its golden files a criterion would fail on the base for the wrong reason.
            needed.extend(form.files.into_keys().chain([path.clone()]));
        }
        let is_new = |test: &Test| {
            new.contains(&test.criterion_name())
                && test.criterion.level() != Level::Pitfall
                && !moved.contains(&subject_in_any_file(CriterionForm::of(&test.criterion)))
        };
        let chosen: Vec<usize> = self.evidence.keys().copied().filter(|index| is_new(&self.tests[*index])).collect();
        if chosen.is_empty() || self.options.cancel.is_set() {
            return Ok(());
        }
        let (copy, label) = (ProjectCopy::of_commit(&self.project.root, &base.commit)?, format!("on {}", base.label));
        copy.copy_in(needed.into_iter())?;
        for (index, outcome) in self.run(&label, &copy, chosen, None) {
            let evidence = self.evidence.entry(index).or_default();
            match outcome.status {
                Status::Passed => evidence.passed.push(format!("{label}, before the work")),
                // A base that does not build says nothing about any one criterion.
                _ if outcome.faults.first().is_some_and(|fault| fault.shared && fault.line.is_none()) => {}
                _ => evidence.failed.push(label.clone()),
            }
        }
        Ok(())
    }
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
    let proofs = if tests.is_empty() { Vec::new() } else { try_all(project, &tests, base, &[], options, observe)? };
    let is_untried = |(test, proof): &(&Test, &Proof)| proof.result == Provability::Untried && can_run(test);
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
