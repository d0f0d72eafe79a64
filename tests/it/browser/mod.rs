//! Journeys in a real browser. Each test starts few of them, since that is what takes time.

mod evidence;
mod lifetime;
mod steps;

use crate::kit::*;
use std::time::Duration;

const SERVED: &str = "```sh service shared ready-port\ncd \"$SPECRUN_ROOT\"\nexec python3 app.py\n```\n\n";

/// A project with a shop's page. Each browser that starts adds its id and its driver's to the file `browsers`.
fn shop(spec: &str) -> Project {
    let project = Project::with(&format!("{SERVED}{spec}"));
    project.write("app.py", include_str!("app.py")).write("index.html", include_str!("shop.html"));
    project.write("subtle.html", include_str!("subtle.html"));
    let real = which::which("chromium").expect("chromium on PATH");
    let script = format!("#!/bin/sh\necho $$ $PPID >>\"${{0%/*}}/../browsers\"\nexec '{}' \"$@\"\n", real.display());
    project.write_program("bin/chromium", &script);
    project.write("specrun.yaml", "path: [bin]\ndefaults:\n  env: {PLAYWRIGHT_BROWSERS_PATH: /nonexistent}\n");
    project
}

fn journey(keys: &str, steps: &str) -> String {
    fence(&format!("browser criterion {keys}"), steps)
}

fn run(project: &Project, arguments: &[&str]) -> Ran {
    finish_within(Duration::from_secs(600), &mut project.command(SPECRUN, arguments), "")
}

/// Runs all the criteria in one browser. Each is given with its status and, after `: `, a part of its message.
#[track_caller]
fn hold(cases: &[(String, &str)]) -> Project {
    let project = shop(&cases.iter().map(|(block, _)| block.as_str()).collect::<String>());
    let ran = run(&project, &["a.md", "--format", "json"]);
    assert_eq!(ran.diagnostics("error"), [""; 0], "{}", ran.text);
    let results: Vec<_> = ran.each("status").into_iter().zip(ran.each("message")).collect();
    assert_eq!(results.len(), cases.len());
    let wrong = cases.iter().zip(results).filter_map(|((block, expected), (status, message))| {
        let (wanted, words) = expected.split_once(": ").unwrap_or((expected, ""));
        (status != wanted || !message.contains(words))
            .then(|| format!("{block}expected {expected}; got {status}: {message}"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
    project
}
