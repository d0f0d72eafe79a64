//! Playwright Test. Its JUnit hides retries and expected failures, so a reporter of ours reads each test's outcome.

use super::reporter::{self, NODE_PATH};
use super::run_text::{Program, RunText, literal, operand};
use std::io;
use std::path::Path;

const PROGRAM: Program =
    Program { names: &["playwright"], subcommand: Some("test"), settings: &["-c", "--config", "--tsconfig"] };

pub fn command(run: Option<&str>, files: &[String], folder: &Path) -> io::Result<String> {
    let reporter = reporter::install(folder, "playwright.cjs", include_str!("reporters/playwright.cjs"))?;
    let run = RunText::new(run.unwrap_or("playwright test"), &PROGRAM);
    let files: Vec<String> =
        files.iter().filter(|_| run.has_no_filter(&[])).map(|file| literal(&operand(file))).collect();
    // These replace the project's reporters, of which `html` writes to the tree and may wait for a person.
    let options = [
        format!("--reporter=list,{reporter}"),
        format!("--output={}", folder.join("results").display()),
        "--update-snapshots=none".to_owned(),
    ];
    Ok(format!("{NODE_PATH}{}", run.with(&files, &options, &["--ui", "--debug"])))
}

pub fn rerun(run: Option<&str>, file: &str, line: Option<usize>) -> String {
    let place = literal(&operand(file)) + &line.map(|line| format!(":{line}")).unwrap_or_default();
    // `--project` takes every word up to the next option.
    let arguments = ["--reporter=list".to_owned(), place];
    RunText::new(run.unwrap_or("npx --no-install playwright test"), &PROGRAM).only(&arguments)
}
