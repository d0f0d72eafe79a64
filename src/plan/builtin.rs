//! Turns the built-in checks that are commands into those of the project's toolchain.

use crate::model::text::quote;
use crate::model::{Builtin, Check, Fault, Globs, Outcome, Script, Test, TestRunner};
use crate::project::Project;
use crate::project::suites::suites_of;
use std::collections::BTreeSet;
use std::path::Path;

const PYTHON: [&str; 6] = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt"];
const SMOKE_SCRIPTS: [&str; 6] =
    ["smoke-test.sh", "smoke.sh", "scripts/smoke-test.sh", "scripts/smoke.sh", "tests/smoke-test.sh", "tests/smoke.sh"];
const DOCS: [&str; 4] = ["docs", "doc", "**/README*", "CHANGELOG*"];

/// pytest where it is installed, else the standard library's runner.
const PYTHON_TESTS: &str = r#"export PYTHONDONTWRITEBYTECODE=1
python=python3
if [ -x .venv/bin/python ]; then python=.venv/bin/python; fi
if "$python" -c 'import pytest' 2>/dev/null; then "$python" -m pytest -p no:cacheprovider
elif [ -d tests ] && [ ! -f tests/__init__.py ]; then "$python" -m unittest discover -s tests
else "$python" -m unittest discover; fi"#;
const PYTHON_LINT: &str = r#"PATH=.venv/bin:$PATH
if command -v flake8 >/dev/null && ! command -v ruff >/dev/null; then flake8 --extend-exclude=.venv; else ruff check --no-cache .; fi"#;

pub fn lacks(builtin: Builtin, what: &str, value: &str) -> Fault {
    let name = builtin.name();
    Fault::error(format!(
        "{name} found no {what}: set `check-inputs: {{ {name}: {value} }}`, or define `{name}` under `checks`"
    ))
}

/// Whether `tests-pass` stands on the run of the suites, and so gets no command. Suites that nobody stated serve only
/// where a `tests` check runs them anyway, and where they leave out nothing that its commands would run.
pub fn shares_suites(test: &Test, selects_tests: bool) -> bool {
    let (settings, options) = (&test.spec.settings, &test.criterion.options);
    if settings.check_inputs.contains_key(Builtin::TestsPass.name()) {
        return false;
    } else if !settings.suites.is_empty() {
        return !["env", "cwd"].iter().any(|key| test.criterion.key_lines.contains_key(key));
    }
    let is_run_anyway = selects_tests || test.spec.criteria.iter().any(|it| matches!(it.check, Check::Tests(_)));
    if !is_run_anyway || !options.env.is_empty() || !options.unset.is_empty() || options.cwd.is_some() {
        return false;
    }
    let suites = suites_of(settings, &test.root);
    let runners: Vec<TestRunner> = suites.iter().filter_map(|suite| suite.runner).collect();
    let scripts = &manifest(&test.root)["scripts"];
    let is_covered = |command: &String| match command.split(' ').next() {
        Some("cargo") => runners.contains(&TestRunner::Cargo),
        Some("go") => runners.contains(&TestRunner::Go),
        Some("npm") if suites.iter().any(|suite| suite.run.as_ref() == Some(command)) => true,
        Some("npm") => {
            let script = scripts["test"].as_str().unwrap_or_default();
            let is_plain =
                !script.contains(['&', ';', '|']) && scripts["pretest"].is_null() && scripts["posttest"].is_null();
            is_plain && runners.iter().any(|runner| script.split(' ').any(|word| word == runner.name()))
        }
        _ => runners.contains(&TestRunner::Pytest),
    };
    !runners.is_empty() && detect(Builtin::TestsPass, &test.root).iter().all(is_covered)
}

fn manifest(root: &Path) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(root.join("package.json")).unwrap_or_default()).unwrap_or_default()
}

/// `changed` is the files that changed since the base, where there is one.
pub fn resolve(test: &mut Test, project: &Project, changed: Option<&BTreeSet<String>>) {
    let Some(builtin) = test.criterion.check.builtin() else { return };
    let stated = test.spec.settings.check_inputs.get(builtin.name());
    let commands = match (builtin, stated) {
        (Builtin::DocsUpdated, _) => {
            let patterns = stated.map_or(DOCS.to_vec(), |globs| globs.iter().map(String::as_str).collect());
            test.settled = test.settled.take().or_else(|| Some(docs_updated(&patterns, project, changed)));
            return;
        }
        // A hook that prints nothing can show that it ran by making a file.
        (Builtin::HookFires, Some(commands)) => vec![format!(
            "set -o pipefail\nexport SPECRUN_FIRED=$SPECRUN_TMP/fired\n{{\n{}\n}} 2>&1 | tee \"$SPECRUN_TMP/said\"\n\
             test -e \"$SPECRUN_FIRED\" -o -s \"$SPECRUN_TMP/said\" # the hook printed something, or made $SPECRUN_FIRED",
            commands.join("\n")
        )],
        (Builtin::TestsPass | Builtin::LintClean | Builtin::SmokeTestPass, Some(commands)) => commands.clone(),
        (Builtin::TestsPass | Builtin::LintClean | Builtin::SmokeTestPass | Builtin::HookFires, None) => {
            let mut commands = detect(builtin, &project.root);
            // They were found at the root. In a sandbox, a linter would pass for want of files.
            if !commands.is_empty() && (test.criterion.is_sandboxed() || test.criterion.options.cwd.is_none()) {
                commands.insert(0, r#"cd "$SPECRUN_ROOT""#.to_owned());
            }
            commands
        }
        _ => return,
    };
    if commands.is_empty() {
        let what = if matches!(builtin, Builtin::TestsPass | Builtin::LintClean) {
            "Cargo, Python, Node or Go project with that"
        } else {
            "command to run"
        };
        test.settled = test.settled.take().or_else(|| Some(Outcome::of(vec![lacks(builtin, what, "COMMAND")])));
    }
    test.command = Some(Script { text: commands.join("\n"), line: test.criterion.line() });
}

fn detect(builtin: Builtin, root: &Path) -> Vec<String> {
    let has = |name: &str| root.join(name).is_file();
    let holds_python = |folder: &str| {
        std::fs::read_dir(root.join(folder))
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| entry.path().extension().is_some_and(|end| end == "py"))
    };
    let is_other = has("Cargo.toml") || has("go.mod") || has("package.json");
    let is_python = PYTHON.iter().any(|name| has(name)) || (!is_other && (holds_python("") || holds_python("tests")));
    let manifest = manifest(root);
    let has_script = |name: &str| manifest["scripts"][name].is_string();
    let offers: Vec<(bool, String)> = match builtin {
        Builtin::TestsPass => [
            (has("Cargo.toml"), "cargo test --workspace"),
            (is_python, PYTHON_TESTS),
            (has_script("test"), "npm test"),
            (has("go.mod"), "go test ./..."),
        ]
        .map(|(applies, command)| (applies, command.to_owned()))
        .into(),
        Builtin::LintClean => [
            (has("Cargo.toml"), "cargo clippy --workspace --all-targets -- -D warnings"),
            (is_python, PYTHON_LINT),
            (has_script("lint"), "npm run lint"),
            (has("go.mod"), "go vet ./..."),
        ]
        .map(|(applies, command)| (applies, command.to_owned()))
        .into(),
        Builtin::SmokeTestPass => SMOKE_SCRIPTS
            .iter()
            .map(|script| (has(script), format!("bash -e {}", quote(script))))
            .chain([(has_script("smoke"), "npm run smoke".to_owned())])
            .collect(),
        _ => Vec::new(),
    };
    offers.into_iter().filter(|(applies, _)| *applies).map(|(_, command)| command).collect()
}

fn docs_updated(patterns: &[&str], project: &Project, changed: Option<&BTreeSet<String>>) -> Outcome {
    let Some(changed) = changed else {
        return Outcome::of(vec![Fault::error(
            "docs-updated needs something to compare with: use `gate --base REF`, or pin a goal",
        )]);
    };
    let globs = Globs::checked(patterns);
    let is_doc = |path: &&String| {
        let file = project.location_of(path);
        globs.matches(path) && file.is_file() && !project.is_spec(&file)
    };
    Outcome::of(changed.iter().find(is_doc).map_or_else(
        || vec![Fault::failed(format!("no documentation changed in {}", patterns.join(", ")))],
        |_| Vec::new(),
    ))
}
