//! The harness under libtest's arguments and under nextest. It must agree with the command.

use crate::kit::*;

fn run(project: &Project, arguments: &[&str]) -> Ran {
    finish(project.command(harness(), arguments).env("CARGO_MANIFEST_DIR", &project.root).env_remove("NEXTEST"), "")
}

pub fn nextest(project: &Project, arguments: &[&str]) -> Ran {
    // These let nextest run the harness that is already built in another folder.
    let list = ["nextest", "list", "--test", "specs", "--list-type", "binaries-only", "--message-format", "json"];
    project.write("binaries.json", cargo(&list));
    project.write("cargo.json", cargo(&["metadata", "--format-version", "1", "--no-deps"]));
    let reuse = ["--binaries-metadata", "binaries.json", "--cargo-metadata", "cargo.json", "--workspace-remap", "."];
    let mut nextest = project.command(env!("CARGO"), &["nextest", "run", "--no-fail-fast", "--color", "never"]);
    finish(nextest.args(reuse).args(arguments).env_remove("NEXTEST_PROFILE"), "")
}

/// Each test that was reported, as `NAME RESULT`.
fn results(ran: &Ran) -> Vec<String> {
    let reported = ran.stdout.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "));
    let mut results: Vec<String> = reported
        .map(|(name, result)| format!("{} {}", name.trim(), result.split([' ', ',']).next().unwrap()))
        .collect();
    results.sort();
    results
}

fn one_of_each_status() -> Project {
    let elsewhere = if cfg!(target_os = "macos") { "id=skip os=linux" } else { "id=skip os=macos" };
    let blocks = [
        ("id=error", "no-such-program"),
        ("id=fail", "false"),
        ("id=later pending", "false"),
        ("id=pass", "ls"),
        (elsewhere, "ls"),
    ];
    let project = Project::with(&blocks.map(|(keys, body)| sh_with(keys, body)).concat());
    project.write("docs/b c.md", fence("sh critrion", "ls"));
    project
}

#[test]
fn names_and_statuses_are_the_commands() {
    let project = one_of_each_status();
    let command = project.json(&[]);
    assert_eq!(command.each("status"), ["error", "failed", "pending", "passed", "skipped", "error"]);
    let words = ["FAILED", "FAILED", "ignored", "ok", "ignored", "FAILED"];
    let expected: Vec<String> =
        command.each("name").iter().zip(words).map(|(name, word)| format!("{name} {word}")).collect();
    assert_eq!(results(&run(&project, &[]).exits(101).says("sh critrion")), expected);
    for (name, result) in command.each("name").iter().zip(expected) {
        assert_eq!(results(&run(&project, &["--exact", name])), [result]);
    }
}

#[test]
fn it_takes_libtests_arguments() {
    let project = one_of_each_status();
    let calls: [(&[&str], &[&str]); 5] = [
        (&["pass", "fail"], &["a.md::fail FAILED", "a.md::pass ok"]),
        (&["pass", "fail", "--skip", "fail"], &["a.md::pass ok"]),
        (&["--test-threads", "1", "--no-capture", "--report-time", "pass"], &["a.md::pass ok"]),
        (&["--exact", "pass"], &[]),
        (&["--ignored", "later", "pass"], &["a.md::later FAILED"]),
    ];
    for (arguments, expected) in calls {
        assert_eq!(results(&run(&project, arguments)), expected, "{arguments:?}");
    }
    assert_eq!(
        run(&project, &["--list", "--format", "terse", "--ignored"]).stdout,
        "a.md::later: test\na.md::skip: test\n"
    );
}

#[test]
fn no_criterion_at_all_is_a_failure() {
    run(&Project::with("Only prose."), &[]).exits(101);
    run(Project::new().write("a.spec.md", "## REQ-1: Unchecked"), &[]).exits(101);
}

#[test]
fn it_writes_nothing_into_the_project() {
    let project = Project::with(&(sh("ls") + &sh("false")));
    run(&project, &[]).exits(101).says("1 passed; 1 failed");
    assert_eq!(std::fs::read_dir(&project.root).unwrap().count(), 1);
    assert_eq!(std::fs::read_dir(project.outside("tmp")).unwrap().count(), 0);
}

#[test]
fn a_suite_inside_itself_is_ignored() {
    let project = Project::with(&sh_with("allow-empty", &format!("'{}' > inner", harness())));
    run(&project, &[]).exits(0).says("1 passed");
    assert!(project.read("inner").contains("0 passed; 0 failed; 1 ignored"));
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_agrees_and_prepares_and_runs_a_suite_once() {
    let project = one_of_each_status();
    let suites = r#"suites: { it: { run: 'echo suite >> log; cp report.xml "$SPECRUN_JUNIT"' } }"#;
    project.write("Cargo.toml", "").write("specrun.yaml", format!("cargo: false\nprepare: echo once >> log\n{suites}"));
    project.write("report.xml", "<testsuite><testcase name='works'/></testsuite>");
    project.write("suite.md", fence("tests criterion", "works").repeat(3));
    nextest(&project, &[]).exits(100).says("4 passed, 3 failed, 2 skipped");
    assert_eq!(project.read("log"), "once\nsuite\n");
}
