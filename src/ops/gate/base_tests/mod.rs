//! The tests of the base, and those that were pinned with the goal, judge today's code too.

mod compare;
mod findings;
mod inline;
mod trial;

use crate::model::{Change, Check, Class, Fix, Outcome, Report, Result, Suite, Test, TestRunner};
use crate::ops::baseline::suite_files::{EarlierSuites, SuiteFiles, listed, of_commands, stands_on_tests};
use crate::ops::baseline::{earlier::Earlier, review::Baselines};
use crate::ops::run::Observer;
use crate::plan::{History, shares_suites};
use crate::project::Project;
use crate::project::suites::{file_globs, suites_of};
use crate::run::{Options, Runner};
use crate::tools::git::Git;
use findings::{Edited, Finding, Judging};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use trial::Trials;

pub fn is_concerned(test: &Test) -> bool {
    test.settled.is_none() && stands_on_tests(&test.criterion)
}

/// The suites whose files differ from a baseline's. They are found before the run, which may write files.
#[derive(Default)]
pub struct EditedSuites<'a> {
    suites: Vec<Edited<'a>>,
    notes: Vec<String>,
}

impl<'a> EditedSuites<'a> {
    pub fn find(history: &History, states: &'a [Arc<Earlier>], tests: &[Test], runner: &Runner) -> Result<Self> {
        let mut found = Self::default();
        let is_judged = states.iter().any(|earlier| !earlier.changed.is_empty()) && tests.iter().any(is_concerned);
        let git = Git::at(&history.project.root).filter(|_| is_judged);
        let ignored = git.map(|git| git.ignored()).transpose()?.unwrap_or_default();
        for earlier in states.iter().filter(|earlier| !earlier.changed.is_empty()) {
            let known = EarlierSuites::open(earlier)?;
            for ((suite, is_commands), users) in users_of_each(&known, tests, runner) {
                let spec = &tests[users[0]].spec;
                let (project, files) = (&history.project, SuiteFiles::new(&history.project, &suite));
                let parts = if is_commands { known.with_new(spec) } else { vec![suite.clone()] };
                for part in &parts {
                    found.notes.extend(inline::note(project, earlier, part)?);
                }
                found.notes.extend(file_globs(&suite).is_empty().then(|| {
                    format!("The suite `{}` names no `files`, so an edit to its tests would go unseen.", suite.name)
                }));
                found.notes.extend(ignored_note(&suite, &files, &ignored, project));
                let edits = files.put_back(earlier)?;
                let is_lost = |path: &&String| files.holds(path) && earlier.is_lost(path);
                let lost: Vec<String> = earlier.changed.iter().filter(is_lost).cloned().collect();
                if edits.is_empty() && lost.is_empty() {
                    continue;
                }
                let mut had = files.paths(history)?;
                had.extend(edits.keys().chain(&lost).cloned());
                had.retain(|path| !earlier.changed.contains(path) || earlier.had(path));
                let had_tests = had.iter().any(|path| !is_configuration(path))
                    || parts.iter().any(|part| part.runner == Some(TestRunner::Cargo) && !had.is_empty());
                if !had_tests && (had.is_empty() || !known.of(spec).contains(&suite)) {
                    continue;
                }
                // A project states its suites where those that were detected do not serve.
                let must_report = had_tests && (!known.is_detected(&suite) || spec.settings.suites.is_empty());
                let digest = files.digest(history)?;
                found.suites.push(Edited { earlier, suite, is_commands, users, edits, lost, digest, must_report });
            }
        }
        Ok(found)
    }

    /// Runs each as it was, and adds what that shows to the report's changes and to what is left.
    pub fn judge(
        self,
        report: &mut Report,
        baselines: &Baselines<'_>,
        (runner, options, observe): (&Runner, &Options, Observer<'_>),
        fixes: &mut Vec<Fix>,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let (project, mut own_notes) = (&*baselines.history.project, self.notes);
        let (mut trials, mut changes) = (Trials::new(project, options, observe), Vec::<(Change, Fix)>::new());
        for edited in &self.suites {
            let results = edited.users.iter().map(|place| (&report.tests[*place], &report.outcomes[*place]));
            let results: Vec<_> = results.filter(|(test, outcome)| may_hide_failure(test, outcome)).collect();
            if results.is_empty() {
                continue;
            }
            let todays_run = |(test, outcome): &(&Test, &Outcome)| {
                let suites = if outcome.tests.is_empty() { Vec::new() } else { runner.suites_for(test) };
                runner.suite_tests(test, suites.iter().find(|suite| suite.name == edited.suite.name)?).ok()
            };
            let mut today = results.iter().find_map(todays_run).unwrap_or_default();
            // That an edited file does not load today shows nothing of the tests that it once had.
            let is_edited = |file: &String| edited.edits.contains_key(file);
            let has_runner = edited.suite.runner.is_some();
            today.retain(|test| test.parts.len() > 1 || !test.file.as_ref().map_or(has_runner, is_edited));
            let users = results.iter().map(|(test, _)| *test).collect();
            let judging = Judging { project, edited, users, today };
            let findings = judging.findings(&mut trials, &mut own_notes)?;
            if options.cancel.is_set() {
                fixes.push(Fix::mend(&edited.suite.name, "the run was stopped before the earlier tests had judged"));
                return Ok(());
            }
            let mut approvers = HashMap::new();
            for finding in findings {
                let (change, fix) = as_change(finding, edited, baselines, &mut approvers);
                // The base and the pin may find the same.
                match changes.iter_mut().find(|(known, _)| known.name == change.name) {
                    Some(known) if !known.0.needs_person() => *known = (change, fix),
                    Some(_) => {}
                    None => changes.push((change, fix)),
                }
            }
        }
        for (change, fix) in changes {
            fixes.extend(change.needs_person().then_some(fix));
            report.changes.get_or_insert_default().push(change);
        }
        notes.extend(BTreeSet::from_iter(own_notes));
        Ok(())
    }
}

/// A file that git ignores has no earlier state, so it could switch tests off in every run.
fn ignored_note(suite: &Suite, files: &SuiteFiles<'_>, ignored: &[String], project: &Project) -> Option<String> {
    let own: Vec<_> = ignored.iter().filter(|path| files.holds(path) && project.location_of(path).is_file()).collect();
    (!own.is_empty()).then(|| {
        format!("Git ignores {} of the suite `{}`, so an edit there would go unseen.", listed(own), suite.name)
    })
}

/// Each suite, with whether it stands for the commands of `tests-pass`, and the places of the criteria that need it.
fn users_of_each(known: &EarlierSuites, tests: &[Test], runner: &Runner) -> BTreeMap<(Suite, bool), Vec<usize>> {
    let (mut users, mut of_spec) = (BTreeMap::<_, Vec<usize>>::new(), HashMap::new());
    for (place, test) in tests.iter().enumerate().filter(|(_, test)| is_concerned(test)) {
        let (then, now) = &*of_spec
            .entry(&test.spec.path)
            .or_insert_with(|| (known.with_new(&test.spec), suites_of(&test.spec.settings, &test.root)));
        if test.command.is_some() && !shares_suites(test, true) {
            users.entry((of_commands(then), true)).or_default().push(place);
            continue;
        }
        let needed = runner.suites_for(test);
        let is_needed = |suite: &&Suite| match &test.criterion.check {
            Check::Tests(check) if check.suite.is_some() || now.iter().any(|own| own.name == suite.name) => {
                needed.iter().any(|own| own.name == suite.name)
            }
            Check::Tests(_) => true,
            check => check.builtin().is_some(),
        };
        then.iter().filter(is_needed).for_each(|suite| users.entry((suite.clone(), false)).or_default().push(place));
    }
    users
}

/// A criterion whose whole suite or command fails has to be mended first.
fn may_hide_failure(test: &Test, outcome: &Outcome) -> bool {
    let is_broken = outcome.faults.first().is_some_and(|fault| fault.shared || test.command.is_some());
    !outcome.not_run && !is_broken
}

fn is_configuration(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.starts_with('.')
        || name.contains(".config.")
        || [".toml", ".ini", ".cfg", ".md"].iter().any(|ending| name.ends_with(ending))
        || ["package.json", "pom.xml", "go.work", "conftest.py", "__init__.py"].contains(&name)
}

/// It is approved once each spec that stands on it is.
fn as_change<'t>(
    Finding { name, message, criteria }: Finding<'t>,
    edited: &Edited<'_>,
    baselines: &Baselines<'_>,
    approvers: &mut HashMap<&'t str, Option<String>>,
) -> (Change, Fix) {
    let mut approver = |test: &'t Test| {
        let ask = || baselines.approver_of_suite(&test.spec.path, &edited.digest, edited.earlier.pin.is_some());
        approvers.entry(&test.spec.path).or_insert_with(ask).clone()
    };
    let waiting: Vec<&Test> = criteria.iter().copied().filter(|test| approver(test).is_none()).collect();
    let test = *waiting.first().unwrap_or(&criteria[0]);
    let approve = baselines.approve_command(waiting.iter().map(|test| test.spec.path.as_str()));
    let words = format!("{name} is changed: {message}; make the earlier test pass, or have a person run `{approve}`");
    let is_pinned = baselines
        .history
        .goal()
        .is_some_and(|(_, goal)| waiting.iter().any(|test| goal.forms.iter().any(|form| form.path == test.spec.path)));
    // To be let go would make an edit to a test the quickest way out of a goal.
    let fix = if is_pinned { Fix::mend(&name, words) } else { Fix::wait(&name, words) };
    let change = Change {
        name,
        class: Class::Changed,
        message,
        spec: test.spec.path.clone(),
        line: Some(test.criterion.line()),
        before: String::new(),
        after: String::new(),
        subjects: [None, Some(edited.digest.clone())],
        approved_by: approver(test),
        concerns: None,
    };
    (change, fix.at(&test.spec.location, test.criterion.line()))
}
