//! Vitest. Its JSON and its JUnit show `test.fails` as a pass, so a reporter of ours reads its tasks.

use super::reporter::{self, NODE_PATH};
use super::run_text::{Program, RunText, literal, operand, owned};
use std::io;
use std::path::Path;

const PROGRAM: Program = Program {
    names: &["vitest", "vitest.mjs"],
    subcommand: None,
    settings: &["-c", "--config", "-r", "--root", "--project", "--environment", "--mode"],
};

pub fn command(run: Option<&str>, files: &[String], folder: &Path) -> io::Result<String> {
    let reporter = reporter::install(folder, "vitest.mjs", include_str!("reporters/vitest.mjs"))?;
    let run = RunText::new(run.unwrap_or("vitest run"), &PROGRAM);
    let files = files.iter().filter(|_| run.has_no_filter(&["run"])).map(|file| operand(file));
    let options = owned(&["--no-cache", "--reporter=default", &format!("--reporter={reporter}")]);
    // Vitest refuses a second `--run`, and a script may hold one. So the reporter ends watch mode.
    let arguments: Vec<String> = options.into_iter().chain(files).collect();
    Ok(format!("{NODE_PATH}{}", run.with(&[], &arguments, &["--no-cache", "--watch", "-w", "--ui"])))
}

pub fn rerun(run: Option<&str>, file: &str, titles: &[String]) -> String {
    let mut arguments = vec![operand(file), "--watch=false".to_owned()];
    if !titles.is_empty() {
        arguments.extend(["-t".to_owned(), format!("^ ?{}$", literal(&titles.join(" ")))]);
    }
    RunText::new(run.unwrap_or("npx --no-install vitest"), &PROGRAM).only(&arguments)
}
