//! The built-in test runners: how each is started, what it is made to report, and how one of its tests is rerun.

mod cargo;
mod go;
mod jest;
mod maven;
mod node;
mod place;
mod playwright;
mod pytest;
mod reporter;
mod run_text;
mod vitest;

use crate::model::text::quote;
use crate::model::{Suite, SuiteTest, TestRunner};
use place::Place;
use std::io;
use std::path::Path;

/// Shell text to run in the suite's `cwd`. Reports and reporters go to `folder`.
///
/// `files` are relative to that `cwd`, and none means all. They are a hint: more may run, but never a test that a full
/// run leaves out.
pub fn command(suite: &Suite, files: &[String], folder: &Path) -> io::Result<String> {
    let run = suite.run.as_deref();
    let text = match suite.runner {
        None => Ok(run.unwrap_or_default().to_owned()),
        Some(TestRunner::Pytest) => pytest::command(run, files, folder),
        Some(TestRunner::Vitest) => vitest::command(run, files, folder),
        Some(TestRunner::Jest) => jest::command(run, files, folder),
        Some(TestRunner::Node) => node::command(run, files, folder),
        Some(TestRunner::Playwright) => playwright::command(run, files, folder),
        Some(TestRunner::Cargo) => Ok(cargo::command(run)),
        Some(TestRunner::Go) => Ok(go::command(run)),
        Some(TestRunner::Maven) => maven::command(run, folder),
    }?;
    // `pytest | tee log` must not lose the status of pytest.
    Ok(format!("set -o pipefail\n{text}"))
}

/// What the tests came to. `output` is a file with the command's stdout and stderr.
pub fn read(suite: &Suite, root: &Path, folder: &Path, output: &Path) -> Result<Vec<SuiteTest>, String> {
    let place = Place::new(suite, root);
    match suite.runner {
        None => Err("the suite has no `runner`".to_owned()),
        Some(TestRunner::Pytest) => pytest::read(&place, folder),
        Some(TestRunner::Vitest | TestRunner::Jest | TestRunner::Node | TestRunner::Playwright) => {
            reporter::read(&place, folder)
        }
        Some(TestRunner::Cargo) => cargo::read(&place, &place::text_of(output)?),
        Some(TestRunner::Go) => go::read(&place, &place::text_of(output)?),
        Some(TestRunner::Maven) => maven::read(&place, folder, &place::text_of(output)?),
    }
}

/// The command that runs this test again, from the root.
pub fn rerun(suite: &Suite, test: &SuiteTest) -> Option<String> {
    let (run, (first, rest)) = (suite.run.as_deref(), test.parts.split_first()?);
    let command = match suite.runner? {
        TestRunner::Pytest => pytest::rerun(run, &test.name()),
        TestRunner::Vitest => vitest::rerun(run, first, rest),
        TestRunner::Jest => jest::rerun(run, first, rest),
        TestRunner::Node => node::rerun(run, first, rest),
        TestRunner::Playwright => playwright::rerun(run, first, test.line),
        TestRunner::Cargo => cargo::rerun(run, first, rest),
        TestRunner::Go => go::rerun(run, first, rest),
        TestRunner::Maven => maven::rerun(run, test)?,
    };
    Some(match &suite.cwd {
        Some(cwd) => format!("cd {} && {command}", quote(cwd)),
        None => command,
    })
}
