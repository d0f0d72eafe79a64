//! Turns the chosen specs into the tests that a front end lists and runs.

mod builtin;
mod entries;
mod freshness;
mod goal;
mod history;
mod screenshots;
mod snapshot;
mod survey;

pub use builtin::{lacks, shares_suites};
pub use entries::Entries;
pub use freshness::{file_digest, missing_input};
pub use goal::{GOAL_SPEC, spec_of_checks, work_tree};
pub use history::History;
pub use screenshots::{JudgedJourneys, offer_screenshots, offered_screenshots};
pub use snapshot::{Snapshots, golden_files};
pub use survey::Survey;

use crate::model::text::{count, nearest};
use crate::model::{Check, Criterion, Error, Fault, Fence, Outcome, Result, Spec, Status, Test, id_key, split_path};
use crate::project::{Chosen, Project, Selection, Wanted};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Any of these will do.
    pub tags: Vec<String>,
    pub covers: Vec<String>,
    /// Run the criteria that are marked `pending`, too.
    pub wakes_pending: bool,
    /// Leave out the test that `strict` makes of gaps.
    pub skips_gaps: bool,
    /// Add the named checks, which only the gate runs.
    pub with_named: bool,
    /// Add the criteria of other specs that cover the ids of the chosen ones.
    pub with_covering: bool,
}

impl Filter {
    fn accepts(&self, test: &Test) -> bool {
        let criterion = &test.criterion;
        let has_tag = |tag: &String| criterion.options.tags.contains(tag);
        // An invalid file may hold what was asked for, so no filter hides it.
        test.id == "invalid"
            || (self.tags.is_empty() || self.tags.iter().any(has_tag))
                && (self.covers.is_empty() || self.covers.iter().any(|id| covers(test, id)))
    }
}

/// Whether a test covers the id or the statement of this name.
fn covers(test: &Test, wanted: &str) -> bool {
    let (file, id) = split_path(wanted);
    let key = id_key(id);
    let is_it = |path: &str, name: &str| id_key(name) == key && Path::new(path).ends_with(file.unwrap_or_default());
    let alias = |covered| test.spec.definition(covered)?.alias.as_deref();
    test.criterion.covers.iter().any(|covered| {
        is_it(&covered.file, &covered.id) || alias(covered).is_some_and(|alias| is_it(&covered.file, alias))
    }) || test.spec.statements_of(&test.criterion).any(|(catalog, place)| {
        let statement = &catalog.statements[place];
        [&statement.id, &statement.of].into_iter().chain(&statement.alias).any(|name| is_it(&catalog.path, name))
    })
}

fn is_wanted(wanted: &Wanted, test: &Test) -> bool {
    wanted.id.as_ref().is_none_or(|id| match id.strip_suffix('*') {
        _ if test.id == "invalid" => true,
        Some(start) => test.id.starts_with(start),
        None => test.id == *id || test.criterion.id == *id,
    })
}

/// The tests that the selection and the filter ask for. It is an error when an argument or the filter selects none.
pub fn select(selection: &Selection, filter: &Filter, current: &Path) -> Result<Vec<Test>> {
    let (mut tests, mut answered, mut added) = (Vec::new(), HashSet::new(), HashSet::new());
    let survey = std::cell::LazyCell::new(|| Survey::new(&selection.chosen));
    for Chosen { project, spec, wanted } in &selection.chosen {
        let wants_gaps = spec.settings.options.is_strict
            && !filter.skips_gaps
            && wanted.iter().any(|each| each.id.as_ref().is_none_or(|id| "gaps".starts_with(id.trim_end_matches('*'))));
        let gaps = wants_gaps.then(|| gaps_test(project, spec, &survey)).flatten();
        let named = spec
            .named
            .iter()
            .filter(|_| filter.with_named && !spec.is_invalid())
            .map(|check| (Arc::clone(spec), Arc::clone(check)));
        let covering = if filter.with_covering { survey.coverage(project).concerning(spec) } else { Vec::new() };
        let is_chosen = |spec: &Spec| selection.chosen.iter().any(|chosen| chosen.spec.location == spec.location);
        let covering =
            covering.into_iter().filter(|cover| !is_chosen(&cover.spec) && added.insert(Arc::as_ptr(&cover.criterion)));
        let further = named.chain(covering.map(|cover| (cover.spec, cover.criterion)));
        let further = further.flat_map(|(spec, criterion)| tests_for(project, &spec, &criterion, filter.wakes_pending));
        for test in tests_of(project, spec, filter.wakes_pending).into_iter().chain(further).chain(gaps) {
            let askers: Vec<&str> =
                wanted.iter().filter(|each| is_wanted(each, &test)).map(|each| each.argument.as_str()).collect();
            tests.extend((!askers.is_empty()).then_some(test));
            answered.extend(askers);
        }
    }
    if let Some(argument) = selection.arguments.iter().find(|argument| !answered.contains(argument.as_str())) {
        return Err(nothing_in(argument, selection));
    }
    tell_apart(&mut tests, current);
    tests.retain(|test| filter.accepts(test));
    settle(&mut tests, selection.chosen.iter().map(|chosen| &chosen.project));
    let unmatched =
        |tag: &&String| !tests.iter().any(|test| test.id == "invalid" || test.criterion.options.tags.contains(tag));
    let uncovered = |id: &&String| !tests.iter().any(|test| test.id == "invalid" || covers(test, id));
    match (filter.tags.iter().find(unmatched), filter.covers.iter().find(uncovered)) {
        (Some(tag), _) => Err(Error::Usage(format!("no selected criterion has the tag `{tag}`"))),
        (None, Some(id)) => Err(Error::Usage(format!("no selected criterion covers {id}"))),
        (None, None) => Ok(tests),
    }
}

fn nothing_in(argument: &str, selection: &Selection) -> Error {
    let message = match argument.split_once("::") {
        Some((path, id)) => {
            let ids =
                selection.chosen.iter().flat_map(|chosen| &chosen.spec.criteria).map(|criterion| criterion.id.as_str());
            let hint = nearest(id, ids)
                .map_or("`specrun list` shows their names".to_owned(), |close| format!("did you mean `{close}`?"));
            format!("no criterion `{id}` in `{path}`; {hint}")
        }
        None if argument == "." => {
            "the specs here hold no criterion yet: add a fence such as ```sh criterion".to_owned()
        }
        None => format!("no criterion in `{argument}`: add a fence such as ```sh criterion"),
    };
    Error::Invalid(selection.diagnostics().into_iter().chain(Error::Usage(message).into_diagnostics()).collect())
}

/// Two members of a workspace may each have a `docs/a.md`, and nextest would run only one test of a name.
pub fn tell_apart(tests: &mut [Test], current: &Path) {
    let mut roots: HashMap<String, HashSet<Arc<Path>>> = HashMap::new();
    for test in tests.iter() {
        roots.entry(test.spec.path.clone()).or_default().insert(Arc::clone(&test.root));
    }
    for test in tests.iter_mut().filter(|test| roots[&test.spec.path].len() > 1) {
        test.name = format!("{}::{}", crate::sys::files::relative(&test.spec.location, current), test.id);
    }
}

pub fn test(project: &Project, spec: &Arc<Spec>, criterion: &Arc<Criterion>) -> Test {
    Test {
        name: format!("{}::{}", spec.path, criterion.id),
        id: criterion.id.clone(),
        root: Arc::clone(&project.root),
        spec: Arc::clone(spec),
        criterion: Arc::clone(criterion),
        case: None,
        command: None,
        settled: None,
        wakes_pending: false,
    }
}

/// A test that stands for a problem of the whole file.
fn synthetic(project: &Project, spec: &Arc<Spec>, id: &str, text: &str, faults: Vec<Fault>) -> Test {
    let fence = Fence { line: faults.first().and_then(|fault| fault.line).unwrap_or(1), ..Fence::default() };
    let criterion = Arc::new(Criterion { id: id.to_owned(), text: text.to_owned(), fence, ..Criterion::default() });
    Test { settled: Some(Outcome::of(faults)), ..test(project, spec, &criterion) }
}

fn gaps_test(project: &Project, spec: &Arc<Spec>, survey: &Survey<'_>) -> Option<Test> {
    let gaps = survey.gaps_of(project, spec).gaps;
    let lines: Vec<String> = gaps.iter().map(|gap| format!("{}:{}: {}", gap.file, gap.line, gap.message)).collect();
    let names: Vec<&str> = gaps.iter().map(|gap| gap.of.as_str()).collect();
    let first = gaps.first()?;
    let fault = Fault::failed(format!("{}: {}", count(gaps.len(), "gap"), names.join(", ")))
        .at(if first.file == spec.path { first.line } else { 1 });
    let fault = fault.excerpt("gaps", lines.join("\n")).hint("`specrun lint` shows a block to paste for each");
    Some(synthetic(project, spec, "gaps", "The spec has gaps, and `strict` is set", vec![fault]))
}

pub fn tests_of(project: &Project, spec: &Arc<Spec>, wakes_pending: bool) -> Vec<Test> {
    if spec.is_invalid() {
        let errors = spec.diagnostics.iter().filter(|each| each.is_error());
        let faults = errors.map(|error| Fault::error(&error.message).at(error.line)).collect();
        return vec![synthetic(project, spec, "invalid", "The spec has errors, so none of its criteria ran", faults)];
    }
    spec.criteria.iter().flat_map(|criterion| tests_for(project, spec, criterion, wakes_pending)).collect()
}

pub fn tests_for(project: &Project, spec: &Arc<Spec>, criterion: &Arc<Criterion>, wakes_pending: bool) -> Vec<Test> {
    Test { settled: spec.set_aside(criterion, wakes_pending), wakes_pending, ..test(project, spec, criterion) }
        .with_cases()
}

/// Gives each judge the status that the ledger holds for it, and each built-in check its command.
pub fn settle<'a>(tests: &mut [Test], projects: impl Iterator<Item = &'a Arc<Project>>) {
    let mut seen = HashSet::new();
    for project in projects.filter(|project| seen.insert(&project.root)) {
        if tests.iter().any(|test| {
            test.root == project.root && matches!(test.criterion.check, Check::Judge(_) | Check::Builtin(_))
        }) {
            settle_for_gate(tests, &History::open(project, crate::store::Reach::Acts), None);
        }
    }
}

/// `changed` is the files that changed since the base, where there is one.
pub fn settle_for_gate(tests: &mut [Test], history: &History, changed: Option<&std::collections::BTreeSet<String>>) {
    let selects_tests = tests.iter().any(|test| matches!(test.criterion.check, Check::Tests(_)));
    for test in tests.iter_mut().filter(|test| test.root == history.project.root) {
        match (test.criterion.check.judge(), test.criterion.check.builtin()) {
            (Some(judge), _) if test.settled.is_none() => test.settled = Some(history.judge(test, judge)),
            // That was about the change that is done, not about later ones.
            (_, Some(crate::model::Builtin::DocsUpdated)) if history.has_passed_when_done(test) => {
                test.settled = Some(Outcome::new(Status::Passed, "it passed when the spec was done"));
            }
            (_, Some(crate::model::Builtin::TestsPass)) if builtin::shares_suites(test, selects_tests) => {}
            _ => builtin::resolve(test, &history.project, changed),
        }
    }
}
