//! `run`, `list` and `lint`.

pub mod cache;
pub mod merge;
pub mod rerun;
mod update;

use crate::model::{
    Bases, Basis, Catalog, Code, Diagnostic, Error, Event, Outcome, Partition, Report, Result, Standing, Status, Test,
    locate,
};
use crate::ops::actor::Actor;
use crate::ops::targets::by_root;
use crate::plan::{self, Entries, Filter, History, JudgedJourneys, Survey};
use crate::policy::standing;
use crate::project::{Project, Selection, Workspace, tree};
use crate::run::{Options, Runner, run_all, uses_suites};
use crate::store::{Act, Binding, Reach, RecordedDoubt, Results, TestResult};
use cache::Passes;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Instant;

/// Which criteria a command is about.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub arguments: Vec<String>,
    pub filter: Filter,
    /// Only those that failed when they last ran.
    pub only_failed: bool,
    /// Keep the results in the ledger.
    pub records: bool,
    pub uses_cache: bool,
    pub partition: Option<Partition>,
    /// Only those that a change to these files can affect, and those that are failing.
    pub touched: Option<BTreeSet<std::path::PathBuf>>,
}

pub type Observer<'a> = &'a mut (dyn FnMut(Event<'_>) + Send);

/// The report of tests that are about to get outcomes.
pub(super) fn report_of(selection: &Selection, tests: Vec<Test>) -> Report {
    report_with(Survey::entries_for(&selection.chosen, &tests), selection, tests)
}

fn report_with(entries: Entries, selection: &Selection, tests: Vec<Test>) -> Report {
    let mut waivers = Vec::new();
    for waiver in selection
        .chosen
        .iter()
        .flat_map(|chosen| &chosen.spec.settings.waivers)
        .filter(|waiver| !waiver.has_expired(&crate::sys::now()))
    {
        if !waivers.contains(waiver) {
            waivers.push(waiver.clone());
        }
    }
    let mut diagnostics = selection.diagnostics();
    let judged: BTreeSet<_> = tests.iter().filter(|test| test.check_name() == "judge").map(|test| &test.root).collect();
    diagnostics.extend(judged.into_iter().flat_map(|root| crate::store::Ledger::open(root, Reach::Acts).damage));
    let specs = selection.chosen.iter().map(|chosen| chosen.spec.clone()).collect();
    Report { specs, tests, ids: entries.ids, statements: entries.statements, waivers, diagnostics, ..Report::default() }
}

/// The tests of a selection in which a file may hold only ids.
pub(super) fn tests_if_any(selection: &Selection, filter: &Filter, workspace: &Workspace) -> Result<Vec<Test>> {
    let mut selection = selection.clone();
    selection.arguments.retain(|argument| argument.contains("::"));
    match plan::select(&selection, filter, &workspace.current) {
        Err(Error::Usage(_)) if filter.tags.is_empty() && filter.covers.is_empty() => Ok(Vec::new()),
        tests => tests,
    }
}

pub fn list(workspace: &Workspace, request: &Request) -> Result<Report> {
    let selection = workspace.select(&request.arguments)?;
    let tests = tests_if_any(&selection, &request.filter, workspace)?;
    Ok(report_with(Survey::entries_of(&selection.chosen), &selection, tests))
}

pub fn lint(workspace: &Workspace, arguments: &[String]) -> Result<Report> {
    let selection = workspace.select(arguments)?;
    let filter = Filter { skips_gaps: true, ..Filter::default() };
    let survey = Survey::new(&selection.chosen);
    let mut report = report_with(survey.entries(None), &selection, tests_if_any(&selection, &filter, workspace)?);
    let findings = survey.findings();
    report.diagnostics.extend(findings.diagnostics);
    Ok(Report { gaps: Some(findings.gaps), waivers: findings.waivers, ..report })
}

pub fn run(workspace: &Workspace, request: &Request, options: Options, observe: Observer<'_>) -> Result<Report> {
    let started = Instant::now();
    let selection = workspace.select(&request.arguments)?;
    let mut tests = plan::select(&selection, &request.filter, &workspace.current)?;
    let projects: Vec<Arc<Project>> = by_root(selection.clone()).into_iter().map(|(project, _)| project).collect();
    if request.only_failed {
        rerun::to_failed(&mut tests, &projects)?;
    }
    request.touched.iter().for_each(|touched| rerun::to_touched(&mut tests, &projects, touched));
    // The green report of an earlier commit must not stand in for a missing one.
    let commit = || crate::tools::git::Git::at(&workspace.current)?.head();
    let entries = Survey::entries_for(&selection.chosen, &tests);
    let bases = || Bases {
        ids: entries.ids.iter().map(|entry| entry.basis.clone()).collect(),
        statements: entries.statements.iter().map(|entry| entry.basis.clone()).collect(),
    };
    let partition = request
        .partition
        .as_ref()
        .map(|partition| Partition { bases: bases(), ..partition.take(&mut tests, commit()) });
    // What a result is about is read before the run, which may write files.
    let mut records = Vec::new();
    for project in projects.iter().filter(|_| request.records) {
        let history = History::open(project, Reach::Acts);
        let own = tests.iter().enumerate().filter(|(_, test)| test.root == project.root && !test.is_synthetic());
        records.push((
            own.map(|(index, test)| Ok((index, history.freshness.binding(test)?))).collect::<Result<Vec<_>>>()?,
            history,
        ));
    }
    let narrows_suites = tests.iter().any(uses_suites) && is_of_a_few(request, &selection, workspace);
    let options = Options { narrows_suites, ..options };
    let (updates, inherited, runner) = (options.wants_mends, options.environment.clone(), Runner::new(options));
    let caches = projects
        .iter()
        .filter(|_| request.uses_cache)
        .map(|project| Passes::reuse(project, &mut tests, &runner, &inherited));
    let caches = caches.collect::<Result<Vec<_>>>()?;
    let journeys = projects.iter().map(|project| JudgedJourneys::before_run(project, &tests));
    let journeys = journeys.collect::<Result<Vec<_>>>()?;
    let mut report = Report { partition, ..report_with(entries, &selection, tests) };
    report.outcomes = run_all(&runner, &report.tests, observe);
    report.notes.extend(runner.notes());
    caches.into_iter().for_each(|passes| passes.remember(&report.tests, &report.outcomes));
    if updates && crate::sys::signal().is_none() {
        update::apply(&mut report);
    }
    Passes::withdraw_after_breaks(&report.tests, &mut report.outcomes);
    journeys.into_iter().zip(&projects).for_each(|(own, project)| own.after_run(project, &mut report));
    warn_of_false_ticks(&mut report);
    projects.iter().for_each(|project| rerun::remember_failures(project, &report));
    for (bindings, history) in records {
        let ran = bindings.iter().filter(|(index, _)| !report.outcomes[*index].not_run);
        let results =
            ran.map(|(index, binding)| result_of(&report.tests[*index], &report.outcomes[*index], binding)).collect();
        Actor::runner(None).record(&history, &[], Act::Results(Results { results }))?;
    }
    Ok(Report { duration: started.elapsed(), signal: crate::sys::signal(), ..report })
}

/// Whether a run leaves criteria out. One that names every spec is a full run.
fn is_of_a_few(request: &Request, selection: &Selection, workspace: &Workspace) -> bool {
    let Request { arguments, filter, only_failed, partition, touched, .. } = request;
    let is_filtered = *only_failed || partition.is_some() || touched.is_some();
    let leaves_out_spec = || workspace.select(&[]).is_ok_and(|all| all.chosen.len() > selection.chosen.len());
    is_filtered
        || !(filter.tags.is_empty() && filter.covers.is_empty())
        || arguments.iter().any(|argument| argument.contains("::"))
        || (!arguments.is_empty() && leaves_out_spec())
}

/// Settles the standings, and holds each ticked checkbox against its own: a tick claims that something is met.
pub(super) fn warn_of_false_ticks(report: &mut Report) {
    standing::settle(report);
    let places = report.partition.as_ref().map(|partition| &partition.places);
    let red = report.results().enumerate().filter(|(_, (_, outcome))| outcome.status.is_red());
    let red: HashMap<usize, &Test> =
        red.map(|(index, (test, _))| (places.map_or(index, |places| places[index]), test)).collect();
    let (mut warnings, mut texts) = (Vec::new(), HashMap::new());
    let mut warn = |catalog: &Catalog, id: &str, line: usize, basis: &Basis| {
        let Some(test) = basis.tests.iter().rev().find_map(|place| red.get(place)) else { return };
        let warning = Diagnostic::warning(Code::FalseTick, line, format!("{id} is ticked, but {} fails", test.name));
        let mut warning = [warning.hint("make it pass, or take the tick away")];
        let read = || tree::read_text(&tree::Disk, &catalog.location).unwrap_or_default();
        let text = texts.entry(catalog.location.clone()).or_insert_with(read);
        locate(&mut warning, &catalog.path, &catalog.location, text);
        warnings.extend(warning);
    };
    for entry in report.ids.iter().filter(|entry| entry.definition().is_ticked && entry.standing == Standing::Failing) {
        warn(&entry.catalog, &entry.definition().id, entry.definition().line, &entry.basis);
    }
    for entry in
        report.statements.iter().filter(|each| each.statement().is_ticked && each.standing == Standing::Failing)
    {
        warn(&entry.catalog, &entry.statement().id, entry.statement().line, &entry.basis);
    }
    report.diagnostics.extend(warnings);
}

pub fn result_of(test: &Test, outcome: &Outcome, binding: &Binding) -> TestResult {
    let is_judged = test.criterion.check.judge().is_some() && outcome.status != Status::Manual;
    TestResult {
        test: test.name_in_root(),
        status: outcome.status.name().to_owned(),
        message: crate::model::text::clip(&outcome.message, 500),
        binding: binding.clone(),
        attestation: outcome.provenance.as_ref().filter(|_| is_judged).map(|provenance| provenance.record.clone()),
        doubts: outcome.doubts.iter().map(|doubt| RecordedDoubt::of(doubt, test.criterion.line())).collect(),
    }
}
