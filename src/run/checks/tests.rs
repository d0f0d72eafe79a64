//! Holds a criterion against the tests that it selects from the project's suites, or against all for `tests-pass`.

use super::planned::Planned;
use crate::model::text::{clip, count, suggest};
use crate::model::{Fault, Script, Suite, SuiteTest, SuiteTestStatus, Test, TestsCheck};
use crate::run::context::AttemptContext;
use crate::run::once::locked;
use crate::run::suites::{Selector, SuiteAccess, SuiteRun, rerun};
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

const MOST_FAULTS: usize = 50;
const MOST_NEAREST: usize = 5;

type Runs = Vec<(Suite, Arc<SuiteRun>)>;

/// Without a `check`, it is `tests-pass`.
pub fn plan<'a>(check: Option<&'a TestsCheck>, test: &'a Test, access: &'a SuiteAccess<'a>) -> Planned<'a> {
    Planned {
        job: None,
        check: Box::new(move |running, context| {
            let runs = access.runs_for(test, context);
            // The time that a suite takes is not held against the shell of the criterion's setups.
            if Instant::now() >= context.shell.deadline {
                running.leave_shell_quietly(context);
            }
            if runs.is_empty() {
                return Err(no_suite(check, test, access, context).into());
            }
            let broken: Vec<Fault> = runs.iter().filter_map(|(_, run)| run.fault()).collect();
            if !broken.is_empty() {
                return Ok(broken);
            }
            let (tests, faults) = match check {
                Some(check) => selected(check, test, &runs, context),
                None => all(test, &runs),
            };
            *locked(&access.found) = tests;
            Ok(faults)
        }),
    }
}

fn no_suite(check: Option<&TestsCheck>, test: &Test, access: &SuiteAccess<'_>, context: &AttemptContext) -> Fault {
    let known = access.suites.known_to(test);
    match check.and_then(|check| check.suite.as_ref()).map(|name| context.fill(name)) {
        Some(name) if !known.is_empty() => Fault::error(format!("no suite is named `{name}`"))
            .hint(suggest(&name, known.iter().map(|suite| suite.name.as_str())))
            .at(test.criterion.line_of("suite")),
        _ => Fault { shared: true, ..Fault::error("specrun found no test suite at the root") }
            .hint("name one in specrun.yaml, as in `suites: { api: { runner: pytest, cwd: server } }`"),
    }
}

fn selected(check: &TestsCheck, test: &Test, runs: &Runs, context: &AttemptContext) -> (Vec<SuiteTest>, Vec<Fault>) {
    let (mut errors, mut failures, mut skips, mut tests) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut seen = HashSet::new();
    for Script { text, line } in &check.selectors {
        let text = context.fill(text);
        let (selector, mut is_answered) = (Selector::new(&text), false);
        for (number, (suite, run)) in runs.iter().enumerate() {
            let mut places = run.select(&selector);
            // The tests that it selects elsewhere must not pass for those of a file that did not load.
            let lost = run
                .unloaded(&test.root)
                .filter(|(_, file, text)| selector.may_select_in(file, text, run.cwd.as_deref()));
            places.extend(lost.map(|(place, ..)| place).filter(|_| !places.is_empty()).collect::<Vec<_>>());
            is_answered |= !places.is_empty();
            places.retain(|place| seen.insert((number, *place)));
            let found = run.take(places.into_iter());
            for entry in found.iter().filter(|entry| !has_passed(entry)) {
                let list = if entry.status == SuiteTestStatus::Failed { &mut failures } else { &mut skips };
                list.extend((list.len() < MOST_FAULTS).then(|| fault_of(entry, suite).at(*line)));
            }
            tests.extend(found);
        }
        if !is_answered && errors.len() < MOST_FAULTS {
            errors.push(selects_none(&text, &selector, runs, &test.root).at(*line));
        }
    }
    if !test.criterion.options.allows_skipped {
        let hint = "only a test that ran and passed is evidence; with `allow: skipped`, one pass is enough";
        skips.last_mut().into_iter().for_each(|last| last.hint = Some(hint.to_owned()));
    } else if tests.iter().any(has_passed) {
        skips.clear();
    } else if let Some(last) = skips.last_mut() {
        last.hint = Some("`allow: skipped` still needs one of the selected tests to pass".to_owned());
    }
    (tests, [errors, failures, skips].concat())
}

fn all(test: &Test, runs: &Runs) -> (Vec<SuiteTest>, Vec<Fault>) {
    let (mut tests, mut faults) = (Vec::new(), Vec::new());
    for (suite, run) in runs {
        let failed = run.tests.iter().filter(|entry| entry.status == SuiteTestStatus::Failed);
        let mut own: Vec<Fault> = failed.take(MOST_FAULTS).map(|entry| fault_of(entry, suite)).collect();
        if own.is_empty() && !run.tests.iter().any(has_passed) && !test.criterion.options.allows_empty {
            own.push(Fault::failed(format!("the suite `{}` passed no test", suite.name)));
        }
        faults.append(&mut own);
        tests.append(&mut run.take(0..run.tests.len()));
    }
    (tests, faults)
}

fn has_passed(test: &SuiteTest) -> bool {
    matches!(test.status, SuiteTestStatus::Passed | SuiteTestStatus::Flaky)
}

fn fault_of(test: &SuiteTest, suite: &Suite) -> Fault {
    let what = match test.status {
        SuiteTestStatus::Skipped => "was skipped",
        SuiteTestStatus::Todo => "is a todo",
        SuiteTestStatus::ExpectedFailure => "is expected to fail",
        SuiteTestStatus::Failed | SuiteTestStatus::Passed | SuiteTestStatus::Flaky => "failed",
    };
    let first = test.message.lines().map(str::trim).find(|line| !line.is_empty());
    let why = first.map(|line| format!(": {}", clip(line, 200))).unwrap_or_default();
    let place = place_of(test).map(|place| format!(" ({place})")).unwrap_or_default();
    let mut fault = Fault::failed(format!("{}{place} {what}{why}", test.name()));
    if test.message.trim().len() > why.len() {
        fault = fault.excerpt("message", &test.message);
    }
    let command = (test.status == SuiteTestStatus::Failed).then(|| rerun(suite, test)).flatten();
    Fault { hint: command.map(|command| format!("run this test alone: {command}")), ..fault }
}

/// Where the report gives no line, the first mention of the file in the test's message does.
fn place_of(test: &SuiteTest) -> Option<String> {
    let file = test.file.as_deref()?;
    let mentioned = || {
        let (_, rest) = test.message.split_once(&format!("{}:", file.rsplit('/').next()?))?;
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    };
    Some(test.line.or_else(mentioned).map_or_else(|| file.to_owned(), |line| format!("{file}:{line}")))
}

fn selects_none(text: &str, selector: &Selector<'_>, runs: &Runs, root: &Path) -> Fault {
    let mut nearest: Vec<(f64, String)> = runs.iter().flat_map(|(_, run)| run.nearest(selector)).collect();
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut seen = BTreeSet::new();
    let names = nearest.iter().map(|(_, name)| name.as_str()).filter(|name| seen.insert(*name)).take(MOST_NEAREST);
    let total = count(runs.iter().map(|(_, run)| run.tests.len()).sum(), "test");
    let suites: Vec<String> = runs.iter().map(|(suite, _)| format!("`{}`", suite.name)).collect();
    let mut fault = Fault::error(format!("`{text}` selects none of the {total} that ran in {}", suites.join(" and ")))
        .excerpt("nearest names", names.collect::<Vec<_>>().join("\n"))
        .hint("each part of a selector is a whole file, class, group or title; `*` stands for any text in it");
    for test in runs.iter().flat_map(|(_, run)| run.unloaded(root)).map(|(_, test, _)| test).take(2) {
        fault = fault.excerpt(&format!("{} failed", test.name()), &test.message);
    }
    fault
}
