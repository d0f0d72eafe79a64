//! `node --test`. Its JUnit drops a failing parent and passes an empty file, so a reporter of ours reads its events.

use super::reporter::{self, NODE_PATH};
use super::run_text::{Program, RunText, literal, operand};
use crate::model::Globs;
use crate::model::text::quote;
use std::io;
use std::path::Path;

const PROGRAM: Program = Program {
    names: &["node", "tsx"],
    subcommand: Some("--test"),
    settings: &["--import", "--require", "-r", "--loader", "--env-file", "--conditions"],
};

/// What every version finds by itself. node runs any file that it is given, even one that a full run leaves out.
const FOUND: [&str; 2] = ["**/{test,test-*,*.test,*-test,*_test}.{js,cjs,mjs}", "**/test/**/*.{js,cjs,mjs}"];

/// node wants a destination for each reporter, unless there is only one. Ours comes first, and so does its destination.
const OTHER_REPORTER: &str = r#"case $specrun_own in
  *--test-reporter-destination*) ;;
  *--test-reporter*) NODE_OPTIONS="$NODE_OPTIONS --test-reporter-destination=stdout" ;;
  *) NODE_OPTIONS="$NODE_OPTIONS --test-reporter=spec --test-reporter-destination=stdout" ;;
esac"#;

/// Options after a file's name would go to the tests, so the reporter is named in the environment.
pub fn command(run: Option<&str>, files: &[String], folder: &Path) -> io::Result<String> {
    let reporter = reporter::install(folder, "node.mjs", include_str!("reporters/node.mjs"))?;
    let text = run.unwrap_or("node --test");
    let (run, found) = (RunText::new(text, &PROGRAM), Globs::checked(&FOUND));
    let is_found = |file: &String| {
        let is_left_out = |part: &str| part.starts_with('.') || part == "node_modules";
        found.matches_itself(file) && !Globs::is_glob(file) && !file.split('/').any(is_left_out)
    };
    let files: Vec<String> = files.iter().map(|file| operand(file)).collect();
    let call = match run.has_no_filter(&[]) && files.iter().all(is_found) {
        true => run.with(&[], &files, &["--watch"]),
        false if run.is_direct => run.with(&[], &[], &["--watch"]),
        false => text.to_owned(),
    };
    let script = run.script().map(|name| {
        format!(r#"$(node -p 'require("./package.json").scripts[process.argv[1]]' {name} 2>/dev/null || true)"#)
    });
    // It is imported by URL, and NODE_OPTIONS is split at spaces.
    let encode = |byte: u8| match byte {
        b'/' | b'.' | b'-' | b'_' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let url: String = reporter.bytes().map(encode).collect();
    let ours = format!("--test-reporter=file://{url} --test-reporter-destination=stdout");
    Ok(format!(
        "{NODE_PATH}unset NODE_TEST_CONTEXT\nspecrun_own={}\"${{NODE_OPTIONS:-}}{}\"\n\
         specrun_options=${{NODE_OPTIONS:-}}\nexport NODE_OPTIONS='{ours}'\n{OTHER_REPORTER}\n\
         NODE_OPTIONS=\"$NODE_OPTIONS $specrun_options\"\n{call}",
        quote(text),
        script.unwrap_or_default(),
    ))
}

pub fn rerun(run: Option<&str>, file: &str, titles: &[String]) -> String {
    // A subtest runs only if its parents do, and node 20 holds a pattern against one title at a time.
    let patterns = titles.iter().map(|title| format!("--test-name-pattern=^{}$", literal(title)));
    let arguments: Vec<String> = patterns.chain([operand(file)]).collect();
    let run = run.map(|run| RunText::new(run, &PROGRAM)).filter(|run| run.is_direct);
    run.unwrap_or_else(|| RunText::new("node --test", &PROGRAM)).only(&arguments)
}
