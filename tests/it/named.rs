//! Named checks: each built-in one both ways, and the ways to ask for one.

use crate::kit::{Project, Ran, SPECRUN, fence, finish, sh, yaml};

const CALC: &str = "def double(n):\n    return 2 * n\n";
const UNITTEST: &str = "import unittest\n\nimport calc\n\n\nclass Calc(unittest.TestCase):\n    def test_double(self):\n        self.assertEqual(calc.double(2), 4)\n";

/// A project whose spec has this front matter, and passes by itself.
fn with(front: &str) -> Project {
    Project::with(&format!("---\n{front}\n---\n\n## REQ-1: It is there\n\n{}", sh("test -f a.md")))
}

fn asking(name: &str) -> Project {
    with(&format!("done-criteria: [{name}]"))
}

fn gate(project: &Project, more: &[&str]) -> Ran {
    let mut command = project.command(SPECRUN, &[&["gate", "a.md", "--format", "json"], more].concat());
    finish(command.env("CARGO_TARGET_DIR", project.outside("target")), "")
}

/// The status of the last check, with the verdict that follows from it.
#[track_caller]
fn gives(project: &Project, status: &str) -> Ran {
    let ran = gate(project, &[]);
    assert_eq!(ran.each("status").last().map(String::as_str), Some(status), "{}", ran.text);
    ran.exits(i32::from(status != "passed"))
}

fn tool(project: &Project, command: &str) {
    finish(&mut project.command("bash", &["-ec", command]), "").exits(0);
}

fn cargo_project(check: &str) -> Project {
    let project = asking(check);
    project.write(
        "Cargo.toml",
        "[package]\nname = \"tiny\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[lib]\ndoctest = false\n",
    );
    project
}

#[test]
fn tests_pass_in_a_cargo_project() {
    let project = cargo_project("tests-pass");
    gives(project.write("src/lib.rs", "#[test]\nfn sum() { assert_eq!(1 + 1, 2); }\n"), "passed");
    gives(project.write("src/lib.rs", "#[test]\nfn sum() { assert_eq!(1 + 1, 3); }\n"), "failed");
    gives(project.write("src/lib.rs", "pub fn untested() {}\n"), "failed");
}

#[test]
#[ignore = "needs clippy"]
fn lint_clean_in_a_cargo_project() {
    let project = cargo_project("lint-clean");
    gives(project.write("src/lib.rs", "pub fn one() -> u8 { 1 }\n"), "passed");
    gives(project.write("src/lib.rs", "pub fn one() -> u8 { return 1; }\n"), "failed");
}

#[test]
#[ignore = "needs python3 and pytest"]
fn tests_pass_in_a_python_project_with_pytest_and_without() {
    for setup in ["python3 -c 'import pytest'", "python3 -m venv --without-pip .venv"] {
        let project = asking("tests-pass");
        tool(project.write("calc.py", CALC), setup);
        assert_ne!(gate(&project, &[]).code, 0, "no test is no pass: {setup}");
        gives(project.write("tests/test_calc.py", UNITTEST), "passed");
        gives(project.write("calc.py", CALC.replace("2 *", "3 *")), "failed");
    }
}

#[test]
#[ignore = "needs ruff"]
fn lint_clean_in_a_python_project_even_from_a_sandbox() {
    let sandboxed = Project::with(&(fence("text fixture=x", "x") + &yaml("use: lint-clean")));
    for project in [asking("lint-clean"), sandboxed] {
        gives(project.write("calc.py", CALC), "passed");
        gives(project.write("calc.py", "import os\n"), "failed");
    }
}

#[test]
fn a_failing_toolchain_is_not_hidden_by_a_later_command() {
    let project = asking("tests-pass");
    gives(&project, "error").says("check-inputs");
    gives(project.write("specrun.yaml", "check-inputs: { tests-pass: [test -f one, test -f a.md] }"), "failed");
    gives(project.write("one", ""), "passed");
}

#[test]
#[ignore = "needs coverage.py"]
fn coverage_reads_what_coverage_py_writes() {
    for format in ["lcov", "xml"] {
        for (name, status) in [("coverage-75", "passed"), ("coverage-76", "failed"), ("coverage", "failed")] {
            let project = asking(name);
            project.write("calc.py", format!("{CALC}\n\nx = 1\ny = 2\n"));
            tool(&project, &format!("coverage run calc.py; coverage {format}"));
            gives(&project, status);
        }
    }
}

#[test]
#[ignore = "needs ruff"]
fn no_critical_review_reads_what_ruff_writes() {
    let project = asking("no-critical-review");
    for (source, status) in [(CALC, "passed"), ("import os\n", "failed")] {
        tool(project.write("calc.py", source), "ruff check --exit-zero --output-format sarif -o ruff.sarif calc.py");
        gives(&project, status);
    }
}

#[test]
fn the_checks_that_read_small_files() {
    let sarif = |result: &str| format!(r#"{{"runs": [{{"results": [{result}]}}]}}"#);
    for (name, file, content, status) in [
        ("coverage", "other", "", "error"),
        ("coverage", "lcov.info", "", "error"),
        ("coverage", "lcov.info", "SF:a\nDA:1,1\nDA:2,0\nend_of_record\nSF:a\nDA:2,4\nend_of_record\n", "passed"),
        ("coverage", "coverage.xml", r#"<coverage line-rate="1" lines-covered="0" lines-valid="0"/>"#, "error"),
        ("no-critical-review", "other", "", "error"),
        ("no-critical-review", "a.sarif", "{", "error"),
        ("no-critical-review", "a.sarif", r#"{"runs": []}"#, "error"),
        ("no-critical-review", "a.sarif", &sarif(r#"{"level": "warning"}"#), "passed"),
        ("no-critical-review", "a.sarif", &sarif(r#"{"properties": {"security-severity": "9.8"}}"#), "failed"),
        (
            "no-critical-review",
            "a.sarif",
            &sarif(r#"{"level": "error", "suppressions": [{"kind": "inSource"}]}"#),
            "passed",
        ),
        (
            "no-critical-review",
            "a.sarif",
            &sarif(r#"{"level": "error", "suppressions": [{"status": "rejected"}]}"#),
            "failed",
        ),
        ("no-errors-in-log", "other", "", "error"),
        ("no-errors-in-log", "app.log", "INFO done, with 0 errors\n", "passed"),
        ("no-errors-in-log", "logs/deep/app.log", "INFO up\n12:00 ERROR down\n", "failed"),
        ("no-errors-in-log", "app.log", r#"{"level":"error"}"#, "failed"),
        ("no-errors-in-log", "app.log", "TypeError: x is undefined\n", "failed"),
        ("smoke-test-pass", "other", "", "error"),
        ("smoke-test-pass", "scripts/smoke.sh", "test -f a.md\n", "passed"),
        ("smoke-test-pass", "smoke.sh", "test -f none\necho done\n", "failed"),
        ("hook-fires", "other", "", "error"),
        ("hook-fires", "specrun.yaml", "check-inputs: { hook-fires: echo fired }", "passed"),
        ("hook-fires", "specrun.yaml", "check-inputs: { hook-fires: 'touch \"$SPECRUN_FIRED\"' }", "passed"),
        ("hook-fires", "specrun.yaml", "check-inputs: { hook-fires: test -f a.md }", "failed"),
        ("hook-fires", "specrun.yaml", "check-inputs: { hook-fires: [cat none, echo fired] }", "failed"),
        (
            "hook-fires",
            "specrun.yaml",
            "check-inputs: { hook-fires: cat none }\ndefaults: { pipefail: false }",
            "failed",
        ),
        ("template-compliant", "other", "", "error"),
        ("template-compliant", "TEMPLATE.md", "# Only a title\n", "error"),
        ("template-compliant", "TEMPLATE.md", "# Name\n## REQ-1: it is there\n## {more}\n", "passed"),
        ("template-compliant", "TEMPLATE.md", "## Risks\n", "failed"),
        ("template-compliant", "templates/default.md", "---\nowner: x\n---\n", "failed"),
        ("docs-updated", "README.md", "new", "error"),
    ] {
        println!("{name} with {file}: {content}");
        gives(asking(name).write(file, content), status);
    }
}

#[test]
fn frontmatter_valid_reads_the_scope_or_the_named_files() {
    for settings in ["scope: ['skills/**']", "check-inputs: { frontmatter-valid: 'skills/*.md' }"] {
        let project = asking("frontmatter-valid");
        gives(project.write("specrun.yaml", settings), "error");
        for (text, status) in
            [("---\nname: a\n---\n", "passed"), ("---\nname: [a\n---\n", "failed"), ("# None\n", "failed")]
        {
            let ran = gate(project.write("skills/a.md", text), &[]);
            assert_eq!(ran.each("status")[1], status, "{settings}: {}", ran.text);
        }
    }
}

#[test]
fn a_hook_that_fails_has_not_fired_whatever_pipefail_says() {
    let project = Project::with(&yaml("use: hook-fires\npipefail: false"));
    gives(project.write("specrun.yaml", "check-inputs: { hook-fires: cat event }"), "failed");
    gives(project.write("event", "fired"), "passed");
}

#[test]
#[ignore = "needs git"]
fn docs_updated_compares_with_the_base() {
    let project = asking("docs-updated");
    project.write("docs/use.md", "old");
    tool(&project, "git init -q; git add .; git -c user.name=t -c user.email=t@localhost commit -qm first");
    gate(project.write("code", "new").write("docs/b.spec.md", "# A spec\n"), &["--base", "HEAD"])
        .exits(1)
        .says("no documentation");
    gate(project.write("docs/use.md", "new"), &["--base", "HEAD"]).exits(0);
}

#[test]
fn a_spec_gets_its_own_list_else_that_of_its_type() {
    let own = "checks: { one: { file: a.md }, two: { file: none } }\ntypes: { tool: [one], default: [two] }";
    for (settings, front, names) in [
        (own, "type: tool", "one"),
        (own, "type: other", "two"),
        (own, "type: tool\ndone-criteria: [two, two]", "two"),
        (own, "done-criteria: []", ""),
        ("types: standard", "type: hook", "hook-fires no-errors-in-log"),
        ("types: standard", "title: x", "tests-pass coverage-80 lint-clean no-critical-review"),
    ] {
        let project = with(front);
        let ran = gate(project.write("specrun.yaml", settings), &[]).exits(i32::from(!matches!(names, "one" | "")));
        assert_eq!(ran.each("id")[1..].join(" "), names);
        assert_eq!(project.json(&["a.md"]).exits(0).each("id"), ["REQ-1"]);
    }
}

#[test]
fn a_built_in_can_be_replaced_and_used() {
    let settings = "checks:\n  tests-pass: { file: ok }\n  coverage: { scan: cat share }";
    for project in [asking("tests-pass"), Project::with(&yaml("use: tests-pass"))] {
        gives(project.write("specrun.yaml", settings), "failed");
        gives(project.write("ok", "x"), "passed");
    }
    let project = asking("coverage-60");
    gives(project.write("specrun.yaml", settings).write("share", "59"), "failed");
    gives(project.write("share", "60"), "passed");
    gate(asking("coverage").write("specrun.yaml", settings), &[]).exits(2).says("no bound");
}

#[test]
fn an_unknown_name_is_an_error() {
    for project in [asking("test-pass"), asking("tests-pass-80"), Project::with(&yaml("use: test-pass"))] {
        assert_eq!(gate(&project, &[]).exits(2).diagnostics("error"), ["unknown-check"]);
    }
    gate(asking("tests-pass").write("specrun.yaml", "check-inputs: { test-pass: x }"), &[]).exits(2).says("test-pass");
}

#[test]
fn review_needs_all_five_judges() {
    let project = asking("review");
    let names = gate(&project, &[]).each("name").split_off(1);
    assert_eq!(names.len(), 5);
    for name in &names {
        assert_ne!(gate(&project, &[]).code, 0);
        project.ok(&[
            "attest",
            name,
            "pass",
            "--as",
            "agent",
            "--by",
            "second",
            "--detail",
            "Read the change against REQ-1.",
        ]);
    }
    gate(&project, &[]).exits(0);
}
