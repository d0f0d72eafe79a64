//! pytest. Its JUnit hides retries, unexpected passes and tests that never ran, so a small module of ours reports.

use super::super::junit;
use super::place::{Place, text_of};
use super::reporter;
use super::run_text::{Program, RunText, operand};
use crate::model::SuiteTest;
use crate::model::text::quote;
use std::io;
use std::path::Path;

const PROGRAM: Program =
    Program { names: &["pytest", "py.test"], subcommand: None, settings: &["-c", "-o", "-p", "-W", "--rootdir"] };

const USUAL: &str = r#"python=python3
for each in "${SPECRUN_ROOT:-.}/.venv" venv .venv; do
  if [ -x "$each/bin/python" ]; then python=$each/bin/python; fi
done
if command -v pytest >/dev/null && ! "$python" -c 'import importlib.util as u; u.find_spec("pytest").name' 2>/dev/null
then PYTHONPATH=$PYTHONPATH:$PWD pytest
else "$python" -m pytest
fi"#;

/// All goes through the environment, which reaches pytest behind `uv run`, `make` and the like.
pub fn command(run: Option<&str>, files: &[String], folder: &Path) -> io::Result<String> {
    let inside = |name: &str| folder.join(name).to_string_lossy().into_owned();
    let mut options = format!("-o {}", quote(&format!("cache_dir={}", inside("cache"))));
    let mut text = "export PYTHONDONTWRITEBYTECODE=1\n".to_owned();
    let mut run = run.map(str::to_owned);
    if run.as_ref().is_none_or(|run| RunText::new(run, &PROGRAM).is_direct) {
        std::fs::write(inside("specrun_report.py"), include_str!("reporters/specrun_report.py"))?;
        if !run.as_ref().is_some_and(|run| run.contains("cd ")) {
            std::fs::write(inside("files"), files.join("\n"))?;
        }
        let path = quote(&folder.to_string_lossy());
        text += &format!("export PYTHONPATH={path}${{PYTHONPATH:+:$PYTHONPATH}}\n");
        text += "export PYTEST_PLUGINS=${PYTEST_PLUGINS:+$PYTEST_PLUGINS,}specrun_report\n";
        run = run.map(|run| run.replace("PYTHONPATH=", &format!("PYTHONPATH={path}:")));
    } else {
        // A script may set PYTHONPATH anew, and pytest would not find our module.
        let report = quote(&format!("--junitxml={}", inside("pytest.xml")));
        options += &format!(" -o junit_family=xunit1 -o junit_suite_name=pytest {report}");
    }
    let options = quote(&format!(" --continue-on-collection-errors --maxfail=0 {options}"));
    Ok(format!("{text}export PYTEST_ADDOPTS=${{PYTEST_ADDOPTS:-}}{options}\n{}", run.as_deref().unwrap_or(USUAL)))
}

pub fn read(place: &Place, folder: &Path) -> Result<Vec<SuiteTest>, String> {
    let Some(report) = reporter::reports(folder, "xml").pop() else { return reporter::read(place, folder) };
    let mut tests = junit::read(&text_of(&report)?, place.suite)?;
    for test in &mut tests {
        test.file = test.file.take().map(|file| place.file(file));
    }
    Ok(tests)
}

pub fn rerun(run: Option<&str>, name: &str) -> String {
    let run = run.map(|run| RunText::new(run, &PROGRAM)).filter(|run| run.is_direct);
    let usual = || RunText::new(r#"PATH=".venv/bin:$PATH" python3 -m pytest"#, &PROGRAM);
    run.unwrap_or_else(usual).only(&[operand(name)])
}
