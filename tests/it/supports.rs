//! Setups, teardowns, fixtures, `copy` and `shared`.

use crate::kit::*;
use rustix::process::{Pid, Signal, kill_process};
use std::process::Stdio;
use std::time::{Duration, Instant};

fn setup(body: &str) -> String {
    fence("sh setup", body)
}

fn teardown(body: &str) -> String {
    fence("sh teardown", body)
}

fn note(word: &str) -> String {
    format!("echo {word} >> \"$SPECRUN_ROOT/log\"")
}

#[test]
fn a_block_applies_to_its_section_or_else_to_the_parent() {
    let (sets, has) = (setup("x=1"), sh("test \"${x-}\" = 1"));
    check(&[
        (format!("# A\n{sets}{has}## Below\n{has}# B\n{has}"), "passed passed failed"),
        (format!("# A\n## Background\n{sets}## One\n{has}# B\n{has}"), "passed failed"),
        (format!("# A\n{has}## Below\n{has}{sets}"), "failed passed"),
    ]);
}

#[test]
fn fixtures_come_first_and_teardowns_last_in_reverse() {
    let spec = teardown(&note("down1"))
        + &setup(&note("$(cat f)"))
        + &sh(&note("body"))
        + &teardown(&note("down2"))
        + &setup(&note("up2"))
        + &fence("text fixture=f", "up1")
        + &sh(&note("body"));
    let project = Project::with(&spec);
    project.ok(&["-j1"]);
    assert_eq!(project.read("log"), "up1\nup2\nbody\ndown2\ndown1\n".repeat(2));
}

#[test]
fn a_setup_shares_the_shell_but_not_its_options_or_output() {
    let moves = setup("cd \"$SPECRUN_TMP\"; echo hello > made");
    check(&[
        (setup("x=1; f() { echo $x; }; echo noise; echo noise >&2") + &console("$ f\n1"), "passed"),
        (setup("echo noise") + &yaml("run: 'true'\nstdout-contains: noise"), "failed"),
        (setup("set +e +o pipefail") + &sh("false\ntrue") + &sh("false | cat"), "failed failed"),
        (setup("set -u") + &sh("echo $unset_variable"), "passed"),
        (setup("trap 'echo bye' EXIT") + &yaml("run: echo hi\nstdout: hi") + &sh("false"), "passed failed"),
        (setup("cat") + &yaml("run: cat\nstdin: hi\nstdout: hi"), "passed"),
        (moves + &sh("ls made") + &yaml("file: made") + &yaml("grep: hello"), "passed passed passed"),
        (setup("false\ntrue") + &sh("true") + &yaml("file: a.md"), "error error"),
        (setup("exit 0") + &sh("true") + &yaml("file: a.md"), "error error"),
        (setup("exec true") + &sh("true"), "error"),
        (setup("if") + &sh("true"), "error"),
        (setup("sleep 30") + &sh_with("timeout=200ms", "true"), "error"),
        (setup("# nothing") + &sh("true"), "invalid: empty-body"),
        (fence("sh setup timeout=1s", "true") + &sh("true"), "invalid: invalid-value"),
    ]);
}

#[test]
fn a_teardown_has_the_exports_and_must_pass() {
    let exports = setup("export A=$'1\\n\"2'; b=1; cd \"$SPECRUN_TMP\"; touch here");
    check(&[
        (exports.clone() + &teardown("test \"$A\" = $'1\\n\"2'; ls here") + &sh("cd /"), "passed"),
        (exports + &teardown("echo $b") + &sh("true"), "error"),
        (teardown("false\ntrue") + &sh("true"), "error"),
        (fence("sh teardown timeout=200ms", "sleep 30") + &sh("true"), "error"),
        (fence("sh teardown shared", "false") + &sh("true") + &sh("true"), "error error"),
    ]);
}

#[test]
fn a_teardown_runs_whatever_went_wrong() {
    let broken = [sh("false"), sh("if"), sh_with("timeout=200ms", "sleep 30"), setup("false") + &sh("true")];
    for spec in broken {
        let project = Project::with(&(teardown(&note("first")) + &teardown("false") + &spec));
        project.run(&[]).exits(1);
        assert_eq!(project.read("log"), "first\n", "{spec}");
    }
}

#[test]
fn a_teardown_runs_after_a_signal() {
    for (program, signal) in [(SPECRUN, Signal::INT), (SPECRUN, Signal::TERM), (harness(), Signal::TERM)] {
        let blocks = fence("sh teardown shared", &note("shared")) + &setup("export A=own") + &teardown(&note("$A"));
        let project = Project::with(&(blocks + &sh("touch started; sleep 60")));
        let mut command = project.command(program, &[]);
        command.env("CARGO_MANIFEST_DIR", &project.root).stdout(Stdio::null()).stderr(Stdio::null());
        let (mut child, deadline) = (command.spawn().unwrap(), Instant::now() + Duration::from_secs(20));
        while !project.has("started") && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(wait_for(&mut child).code(), Some(128 + signal.as_raw()));
        assert_eq!(project.read("log"), "own\nshared\n", "{program}");
    }
}

#[test]
fn a_teardown_meant_for_another_folder_never_runs_in_the_root() {
    let enter = setup("mkdir \"$SPECRUN_TMP/w\"; cd \"$SPECRUN_TMP/w\"");
    for spec in [
        setup("cd missing") + &sh("true"),
        setup("false") + &enter + &sh("true"),
        enter.clone() + &sh("if"),
        enter + &sh("rmdir \"$PWD\"; false"),
    ] {
        let project = Project::with(&(spec.clone() + &teardown(&format!("rm -f ./precious\n{}", note("ran")))));
        project.write("precious", "").run(&[]).exits(1);
        assert!(project.has("precious") && project.has("log"), "{spec}");
    }
}

#[test]
fn one_broken_setup_is_reported_once() {
    for info in ["sh setup", "sh setup shared"] {
        let project = Project::with(&(fence(info, "echo cause$((6 * 7)); false") + &sh("true").repeat(5)));
        assert_eq!(project.run(&[]).exits(1).text.matches("cause42").count(), 1, "{info}");
        assert_eq!(project.json(&[]).each("status"), ["error"; 5]);
    }
}

#[test]
fn fixtures_stay_in_the_temporary_folder() {
    let fixture = |path: &str| fence(&format!("text fixture={path}"), "outer");
    check(&[
        (fixture("d/f") + &console("$ cat d/f\nouter") + &sh("ls a.md"), "passed failed"),
        (fixture("f") + &sh_with("sandbox=false", "ls a.md \"$SPECRUN_TMP/f\"; test ! -e f"), "passed"),
        (
            fixture("f") + &sh("grep outer f") + "# A\n" + &fence("text fixture=f", "inner") + &sh("grep inner f"),
            "passed passed",
        ),
        (fence("sh fixture=run", "#!/bin/sh\necho hi") + &console("$ ./run\nhi"), "passed"),
        (fixture("../f") + &sh("true"), "invalid: path-outside"),
        (fixture("/f") + &sh("true"), "invalid: path-outside"),
        (fixture("f") + &fixture("./f") + &sh("true"), "invalid: duplicate-fixture"),
        (fixture("f") + &yaml("file: a.md\nabsent: true"), "invalid: absent-in-sandbox"),
        (fixture("f") + &yaml("file: a.md\nabsent: true\nsandbox: false"), "failed"),
        (fixture("f") + &yaml("file: a.md\nabsent: true\nsandbox: true"), "passed"),
        (sh_with("copy=..", "true"), "invalid: invalid-value"),
        (sh_with("copy=missing", "true"), "error"),
        (yaml("run: 'true'\ncopy: ${d}\ncases: [{d: ../tmp}, {d: ''}]"), "error error"),
    ]);
}

#[test]
fn a_copy_leaves_the_project_as_it_was() {
    let project = Project::with(&(fence("text fixture=link", "new") + &sh_with("copy=data", "grep new link; rm d/.f")));
    project.write("data/d/.f", "old");
    std::os::unix::fs::symlink(project.root.join("data/d/.f"), project.root.join("data/link")).unwrap();
    project.ok(&[]);
    assert_eq!(project.read("data/d/.f"), "old");
}

#[test]
fn shared_blocks_run_once() {
    let spec = fence("sh teardown shared", &note("down$A"))
        + &fence("text fixture=f shared", "1")
        + &fence("sh setup shared", &format!("export A=$(cat f)\n{}", note("up")))
        + &sh(&format!("cat \"$SPECRUN_SHARED/f\" a.md\n{}", note("$A"))).repeat(3);
    let project = Project::with(&spec);
    project.ok(&["-j3"]);
    assert_eq!(project.read("log"), "up\n1\n1\n1\ndown1\n");
    assert_eq!(std::fs::read_dir(project.outside("tmp")).unwrap().count(), 0);
}

#[test]
fn a_shared_setup_does_not_take_the_first_criterions_time_limit() {
    let spec = fence("sh setup shared", "sleep 1.2") + &yaml("file: a.md\ntimeout: 1s") + &sh("true");
    Project::with(&spec).ok(&["-j1"]);
    check(&[(fence("sh setup shared timeout=200ms", "sleep 30") + &sh("true"), "error")]);
}

/// Each criterion's id starts with its status.
fn one_of_each_feature() -> Project {
    let sections = [
        fence("sh setup shared", "export A=1") + &sh_with("id=passed-shared", "test $A = 1"),
        setup("false") + &sh_with("id=error-setup", "true"),
        teardown("false") + &sh_with("id=error-teardown", "true"),
        fence("sh service ready-log=up", "echo up; sleep 60") + &sh_with("id=passed-service lock=a", "specrun_restart"),
        fence("sh service ready-log=up", "exit 3") + &sh_with("id=error-service", "true"),
        fence("text fixture=f", "x") + &yaml("id: passed-grep\ngrep: x") + &yaml("id: failed-file\nfile: g"),
        yaml("id: passed-row\nrun: echo $n\nstdout-json: ${n}\ncases: [{n: 1}, {id: a b, n: 2}]"),
        yaml("id: failed-scan\nscan: echo 1\nmin: 2") + &yaml("id: manual\njudge: human"),
    ];
    Project::with(&sections.map(|section| format!("# Part\n\n{section}")).concat())
}

#[test]
fn the_harness_gives_the_same_statuses_together_and_alone() {
    let project = one_of_each_feature();
    let run = |arguments: &[&str]| {
        finish(project.command(harness(), arguments).env("CARGO_MANIFEST_DIR", &project.root).env_remove("NEXTEST"), "")
    };
    let (command, together) = (project.json(&[]), run(&[]).says("5 passed; 5 failed; 1 ignored"));
    for (name, status) in command.each("name").iter().zip(command.each("status")) {
        assert!(name.starts_with(&format!("a.md::{status}")), "{name} is {status}");
        let word = match status.as_str() {
            "passed" => "... ok",
            "manual" => "... ignored",
            _ => "... FAILED",
        };
        for ran in [&together, &run(&["--exact", name])] {
            let is_reported = |line: &str| line.starts_with(&format!("test {name} ")) && line.contains(word);
            assert!(ran.stdout.lines().any(is_reported), "{name}:\n{}", ran.text);
        }
    }
    project.write("a.md", fence("sh teardown shared", "false") + &sh("true"));
    run(&[]).exits(101).says("teardown failed");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_gives_the_same_statuses() {
    let project = one_of_each_feature();
    project.write("Cargo.toml", "").write("specrun.yaml", "cargo: false");
    project.write("b.md", fence("sh teardown shared", "false") + &sh_with("id=error-late", "true"));
    let list = ["nextest", "list", "--test", "specs", "--list-type", "binaries-only", "--message-format", "json"];
    project.write("binaries.json", cargo(&list));
    project.write("cargo.json", cargo(&["metadata", "--format-version", "1", "--no-deps"]));
    let reuse = ["--binaries-metadata", "binaries.json", "--cargo-metadata", "cargo.json", "--workspace-remap", "."];
    let mut nextest = project.command(env!("CARGO"), &["nextest", "run", "--no-fail-fast", "--color", "never"]);
    let ran = finish(nextest.args(reuse).env_remove("NEXTEST_PROFILE"), "").says("5 passed, 6 failed, 1 skipped");
    assert_eq!(ran.text.lines().filter(|line| line.contains("PASS") && line.contains("::passed-")).count(), 5);
}
