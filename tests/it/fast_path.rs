//! A lone command starts with no shell, and a plain script in a fork of a warm one. `BASH_ENV` gives each a new bash
//! instead. No spec may be able to tell which it got.

use crate::kit::*;
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use serde_json::Value;

/// Runs the spec after some shell text, and gives all but the times.
fn run_after(project: &Project, start: &str) -> Vec<Value> {
    let script = format!("{start}\nexport TOP=$$; exec specrun a.md --format json -j 1");
    let mut command = project.command("bash", &["-c", &script]);
    let report = finish(command.env_remove("BASH_ENV").env_remove("LC_ALL"), "").json();
    let mut criteria = report["criteria"].as_array().unwrap().clone();
    criteria.iter_mut().for_each(|each| each["duration_ms"] = 0.into());
    criteria
}

fn statuses(criteria: &[Value]) -> Vec<&str> {
    criteria.iter().map(|each| each["status"].as_str().unwrap()).collect()
}

fn project_with_probe() -> Project {
    let project = Project::new();
    project.write("bin/probe.rs", include_str!("probe.rs")).write("specrun.yaml", "path: [bin]");
    // In this folder, rustup picks the same compiler.
    let mut rustc = std::process::Command::new("rustc");
    rustc.args(["--edition=2024", "--out-dir"]).arg(project.root.join("bin")).arg(project.root.join("bin/probe.rs"));
    finish(&mut rustc, "").exits(0);
    project
}

/// Runs the spec both ways, and insists on the same reports and on the same notes from the probe.
fn both_ways(project: &Project, start: &str, notes: &[&str]) -> (Vec<Value>, String) {
    let [(fast, seen_fast), (plain, seen_plain)] = ["", "export BASH_ENV=/dev/null"].map(|way| {
        let criteria = run_after(project, &format!("rm -f {}\n{start}\n{way}", notes.join(" ")));
        (criteria, notes.iter().map(|file| project.read(file)).collect::<String>())
    });
    fast.iter().zip(&plain).for_each(|(fast, plain)| assert_eq!(fast, plain, "in\n{}", project.read("a.md")));
    seen_fast.lines().zip(seen_plain.lines()).for_each(|(fast, plain)| assert_eq!(fast, plain));
    assert_eq!((fast.len(), seen_fast.len()), (plain.len(), seen_plain.len()));
    (fast, seen_fast)
}

const STARTS: [&str; 2] = ["unset OLDPWD", "trap '' HUP USR1 TTOU; exec 7</dev/null; cd .; umask 027; export SHLVL=5"];

/// Tries each start in a project of its own, all at once, since most of their time goes to waiting for time limits.
fn for_each_start(test: impl Fn(&Project, &str) + Sync) {
    let test = &test;
    std::thread::scope(|scope| {
        for start in STARTS {
            scope.spawn(move || test(&project_with_probe(), start));
        }
    });
}

#[test]
fn nothing_tells_a_lone_command_from_one_that_bash_started() {
    let cases = [
        (sh("probe exit 0"), "passed"),
        (sh("\nprobe exit 1\n"), "failed"),
        (sh("probe exit 126"), "error"),
        (sh("probe exit 127"), "error"),
        (sh("probe exit 141"), "failed"),
        (yaml("run: probe exit 127\nexit: 127"), "passed"),
        (yaml("run: probe exit 0\nexit: 3"), "failed"),
        (sh("probe raise 9"), "failed"),
        (sh("probe raise 13"), "failed"),
        (sh("probe raise 15"), "failed"),
        (yaml("run: probe raise 15\nexit: 143"), "passed"),
        (sh_with("timeout=2s", "probe hang"), "failed"),
        (console("$ probe say 'a  b'\na  b\naside"), "passed"),
        (console("$ probe say a\nb"), "failed"),
        (console("$ probe exit 2\n[exit 2]"), "passed"),
        (yaml("run: probe say a\nstdout: a\nstderr: other"), "failed"),
        (sh("probe say 'test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out'"), "failed"),
        (sh("probe plain '' \"a 'b'\"c  x=y -- 'é*$'"), "passed"),
        (yaml("run: ./probe fed\nstdin: text\ncwd: bin\nenv: {A: b}"), "passed"),
        (sh_with("sandbox", "probe boxed"), "passed"),
    ];
    for_each_start(|project, start| {
        project.write("a.md", cases.iter().map(|(spec, _)| spec.as_str()).collect::<String>());
        let (criteria, seen) = both_ways(project, start, &["plain", "fed", "boxed"]);
        assert_eq!(statuses(&criteria), cases.each_ref().map(|(_, status)| *status));
        assert!(seen.contains("stdin Ok(\"text\")\nled by itself\nchild of specrun true"), "{seen}");
    });
}

/// The first script of a run gets a new bash.
const WARM_UP: &str = "```sh criterion id=first\ntest a = a\n```\n\n";

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs bash 5"]
fn nothing_tells_a_forked_shell_from_a_new_one() {
    let cases = [
        (
            sh(
                "cd bin; probe plain; probe piped | cat; x=$(probe inner); (probe sub); probe job &\nuntil test -s ../job; do sleep 0.05; done",
            ),
            "passed",
        ),
        (yaml("run: true; probe fed\nstdin: text\ncwd: bin\nenv: {A: \"é'\\\\\\n\", B: ''}"), "passed"),
        (sh_with("sandbox", "true; probe boxed"), "passed"),
        (sh("x=1; f() { :; }; export y=1; cd /; unset HOME"), "passed"),
        (
            console("$ echo ${x-no} ${y-no} $# $0 \"$_\" $?; [[ $PWD = $SPECRUN_ROOT ]]\nno no 0 bash  0\n$ f\n..."),
            "error",
        ),
        (sh("false | cat"), "failed"),
        (sh("! grep -q x nowhere"), "failed"),
        (sh("exit 0\nfalse"), "failed"),
        (sh("break; continue; false"), "failed"),
        (yaml("run: test 1; exit 3\nexit: 3"), "passed"),
        (yaml("run: test 1; (exit 3)\nexit: 3"), "passed"),
        (yaml("run: echo $((1 / 0))\nexit: 1"), "error"),
        (yaml("run: echo ${x!}\nexit: 1"), "error"),
        (yaml("run: exit $((1 / 0))\nexit: 1"), "error"),
        (console("$ echo ${x!}\n...\n[exit 1]"), "error"),
        (sh("true\n[[ a b c ]]"), "error"),
        (sh("test -z \"$(no-such-program)\""), "error"),
        (sh_with("timeout=2s", "true; probe hang"), "failed"),
        (sh_with("timeout=2s", "true; probe signal 19"), "failed"),
        (yaml("run: true; probe raise 15\nexit: 143\nstderr: Terminated"), "passed"),
        (yaml("run: true; probe signal 15\nexit: 143"), "passed"),
        (sh("true; probe signal 9"), "failed"),
        (sh("true; probe raise 3 2>/dev/null || test $? = 131"), "passed"),
        (yaml("run: test \"$PWD\" = /nowhere\nenv: {PWD: /nowhere}"), "failed"),
        (sh("bare"), "failed"),
        (sh("true; probe signal 3; echo on"), "passed"),
        (sh("sleep 30 & echo on"), "passed"),
        (format!("# A\n\n```sh setup\nexport A=1; cd bin\n```\n\n{}", sh("test $A = 1; probe after")), "passed"),
    ];
    for_each_start(|project, start| {
        project.write_program("bin/bare", "test -n \"$!\"");
        project.write("a.md", WARM_UP.to_owned() + &cases.iter().map(|(spec, _)| spec.as_str()).collect::<String>());
        let (criteria, seen) =
            both_ways(project, start, &["plain", "piped", "inner", "sub", "job", "fed", "boxed", "after"]);
        for (criterion, (spec, status)) in criteria[1..].iter().zip(&cases) {
            assert_eq!(criterion["status"], *status, "{spec}{criterion:#}");
        }
        assert!(seen.contains("stdin Ok(\"text\")\nled by its parent"), "{seen}");
    });
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs bash 5"]
fn a_script_that_could_tell_gets_a_new_bash() {
    let project = project_with_probe();
    let tells = [
        "echo $$",
        "echo ${$}",
        "echo \"${#$}\"",
        "echo $!",
        "echo $-",
        "echo $PPID",
        "echo $((PP\"\"ID))",
        "echo $BASHPID",
        "echo $RANDOM",
        "x=y; echo ${!x}",
        "echo ${x:?}",
        "eval :",
        "e\\val :",
        "x=eval; $x :",
        "trap : EXIT",
        "set -u",
        ". /dev/null",
        "wait",
        "kill -0 0",
        "echo `eval :`",
        "cat <<E\n$(eval :)\nE",
        "f() { exec 3>&1; }",
        "sh -c :",
        "test -d /proc/self",
        "coproc :",
        "printf '%(%s)T' -2",
        "PATH=. true",
        "./made-later",
    ];
    let scripts = ["echo ${x:-a} ${#x} $((1 + 2)) \"${a[@]}\" | cat"].iter().chain(&tells);
    let spec: String = scripts.map(|script| sh(&format!("probe depth >> depths\n{script}"))).collect();
    project.write("a.md", format!("{WARM_UP}{spec}{}", yaml("run: probe depth >> depths\nenv: {GLOBIGNORE: x}")));
    run_after(&project, "");
    assert_eq!(project.read("depths"), format!("3\n{}", "2\n".repeat(tells.len() + 1)));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs bash 5"]
fn a_run_outlives_a_warm_bash_that_is_killed() {
    let project = project_with_probe();
    project
        .write("a.md", [WARM_UP, &sh("true; probe orphan; exit 0"), &sh("false; true"), &sh("true; test a")].concat());
    let criteria = run_after(&project, "");
    assert_eq!(statuses(&criteria[1..]), ["passed", "failed", "passed"]);
}

#[test]
#[cfg(target_os = "linux")]
fn what_bash_says_at_its_start_is_said_for_each_criterion() {
    let project = Project::with(&console("$ test a").repeat(3));
    assert_eq!(statuses(&both_ways(&project, "export LC_ALL=xx_XX.UTF-8", &[]).0), ["failed"; 3]);
}

#[test]
fn in_posix_mode_exit_is_no_bad_expansion() {
    let project = Project::with(&yaml("run: test a; exit 3\nexit: 3").repeat(2));
    assert_eq!(statuses(&run_after(&project, "export POSIXLY_CORRECT=1")), ["passed"; 2]);
}

#[test]
fn elsewhere_a_bad_expansion_is_no_exit() {
    let project = Project::with(&yaml("run: 'f() { exit 0; }; a[-9]=1'\nexit: 1").repeat(2));
    assert_eq!(statuses(&both_ways(&project, "", &[]).0), ["error"; 2]);
}

#[test]
fn exit_codes_are_known_although_the_caller_ignores_its_children() {
    let project = Project::with(&(yaml("run: sleep 0\nexit: 255") + &sh("test a").repeat(2)));
    assert_eq!(statuses(&run_after(&project, "trap '' CHLD")), ["failed", "passed", "passed"]);
}

fn statement() -> impl Strategy<Value = String> {
    let simple = prop::sample::select(&[
        "true",
        "false",
        "echo a",
        "echo b >&2",
        "x=$((x + 1))",
        "echo $x $? $_",
        "exit 0",
        "exit 3",
        "return",
        "break",
        "cd ..",
        "cd nowhere",
        "read x",
        "cat < nowhere",
        "no-such-program",
        "/bin/ls nowhere",
        "echo $((1 / 0))",
        "echo ${x!}",
        "[ a -lt 1 ]",
        "[[ a == b ]]",
        "((x))",
        "expr 1 + 1",
        "seq 999999 | head -1",
        "echo ${PIPESTATUS[*]}",
        "f",
        "a[-9]=1",
        "unset x",
        "exit 1 2",
        "local y",
        "echo a >&-",
    ]);
    simple.prop_map(str::to_owned).prop_recursive(2, 6, 2, |inner| {
        let shapes = prop::sample::select(&[
            "@ && %",
            "@ || %",
            "@ 2>&1 | { cat; %; }",
            "! { @; }",
            "( @; % )",
            "y=$( @ ); %",
            "echo \"$( @; % )\"",
            "if @; then %; fi",
            "for n in 1 2; do @; %; done",
            "f() { @; }; %",
        ]);
        (shapes, inner.clone(), inner)
            .prop_filter("endless", |(shape, first, _)| {
                !shape.starts_with("f(") || !first.split([' ', ';']).any(|word| word == "f")
            })
            .prop_map(|(shape, first, second)| shape.replace('@', &format!("{{ {first}; }}")).replace('%', &second))
    })
}

#[test]
fn random_scripts_end_alike_in_a_fork_and_in_a_new_bash() {
    let criterion = (prop::collection::vec(statement(), 1..4), 0..3).prop_map(|(statements, form)| match form {
        0 => sh(&statements.join("\n")),
        1 => yaml(&format!("run: |\n  {}\nexit: 1\nstdout: ''\nstderr: ''", statements.join("\n  "))),
        _ => console(&statements.iter().map(|each| format!("$ {each}")).collect::<Vec<_>>().join("\n")),
    });
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let count = std::env::var("PROPTEST_CASES").map_or(300, |count| count.parse().unwrap());
    let specs: Vec<String> = (0..count).map(|_| criterion.new_tree(&mut runner).unwrap().current()).collect();
    let project = Project::with(&(WARM_UP.to_owned() + &specs.concat()));
    let [fast, plain] = ["", "export BASH_ENV=/dev/null"].map(|way| run_after(&project, way));
    assert_eq!((fast.len(), plain.len()), (count + 1, count + 1));
    let unlike = fast[1..].iter().zip(&plain[1..]).zip(&specs).filter(|((fast, plain), _)| fast != plain);
    let unlike: Vec<String> = unlike.map(|((fast, plain), spec)| format!("{spec}{fast}\n{plain}")).collect();
    assert!(unlike.is_empty(), "{}", unlike.join("\n\n"));
    assert!(["passed", "failed", "error"].iter().all(|status| statuses(&fast[1..]).contains(status)));
}

#[test]
fn bash_is_skipped_only_where_it_would_do_nothing() {
    let project = Project::with(&sh("ls a.md"));
    project.write("function", "ls() { return 1; }").write("alias", "shopt -s expand_aliases; alias ls=false");
    project.write_program("wrapper", "#!/bin/sh\nexit 1\n");
    for (start, expected) in [
        ("", "passed"),
        ("ls() { return 1; }; export -f ls", "failed"),
        ("export BASH_ENV=function", "failed"),
        ("export BASH_ENV=alias", "failed"),
        ("echo 'shell: ./wrapper' > specrun.yaml", "error"),
    ] {
        assert_eq!(statuses(&run_after(&project, start)), [expected], "{start}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_lone_command_needs_no_bash() {
    let project = Project::with(&(sh("ls a.md") + &sh("ls a.md | cat")));
    let start = "mkdir bin; cp /bin/false bin/bash; echo 'path: [bin]' > specrun.yaml";
    assert_eq!(statuses(&run_after(&project, start)), ["passed", "error"]);
}

#[test]
#[cfg(target_os = "linux")]
fn setsid_cannot_leave_a_failure_behind() {
    let project = Project::with(&["setsid false", "ionice setsid false", "./detach false"].map(sh).concat());
    assert_eq!(statuses(&run_after(&project, "ln -s \"$(command -v setsid)\" detach")), ["failed"; 3]);
}
