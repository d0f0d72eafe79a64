//! Jest. A reporter of ours writes what `--json` would, and each package of a workspace gets a report of its own.

use super::reporter::{self, NODE_PATH};
use super::run_text::{Program, RunText, literal, operand, owned};
use std::io;
use std::path::Path;

const PROGRAM: Program =
    Program { names: &["jest", "jest.js"], subcommand: None, settings: &["-c", "--config", "--rootDir", "--env"] };

pub fn command(run: Option<&str>, files: &[String], folder: &Path) -> io::Result<String> {
    let reporter = reporter::install(folder, "jest.cjs", include_str!("reporters/jest.cjs"))?;
    let run = RunText::new(run.unwrap_or("jest"), &PROGRAM);
    let files: Vec<String> =
        files.iter().filter(|_| run.has_no_filter(&[])).map(|file| literal(&operand(file))).collect();
    // Without `--ci`, a snapshot that is missing is written and its test passes.
    let options = ["--ci", "--watch=false", "--watchAll=false", "--testLocationInResults", "--reporters=default"];
    let options = [owned(&options), vec![format!("--reporters={reporter}")]].concat();
    Ok(format!("{NODE_PATH}{}", run.with(&files, &options, &["--watch", "--watchAll"])))
}

pub fn rerun(run: Option<&str>, file: &str, titles: &[String]) -> String {
    let mut arguments = vec!["--runTestsByPath".to_owned(), operand(file)];
    if !titles.is_empty() {
        arguments.extend(["-t".to_owned(), format!("^{}$", literal(&titles.join(" ")))]);
    }
    RunText::new(run.unwrap_or("npx --no-install jest"), &PROGRAM).only(&arguments)
}
