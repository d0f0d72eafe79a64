//! What one link of a chain hands to the next, and what breaks a chain.

use crate::kit::*;

pub fn link(body: &str) -> String {
    sh_with("continues", body)
}

pub fn session(keys: &str, body: &str) -> String {
    fence(&format!("console criterion {keys}"), body)
}

const ELSEWHERE: &str = if cfg!(target_os = "macos") { "os=linux" } else { "os=macos" };

fn defaults(keys: &str) -> String {
    format!("---\nspecrun: {{ defaults: {{ continues: true, {keys} }} }}\n---\n")
}

#[test]
fn the_shell_is_the_same() {
    let first = sh_with("sandbox", "mkdir d; cd d; n=1; f() { echo $n; }; umask 077; shopt -s nullglob; set -u; p=$$");
    let long = format!("text='{}'\ntest ${{#text}} -ge 40000", "é'\\''".repeat(20_000));
    check(&[
        (first.clone() + &session("continues", "$ f; basename $PWD; umask; echo *.x\n1\nd\n0077\n"), "passed passed"),
        (first.clone() + &link("test $p = $$") + &link("echo $nothing"), "passed passed failed"),
        (first.clone() + &sh("test -z \"$n\"") + &link("test \"$n\" = 1"), "passed passed failed"),
        (first.clone() + &link(&long) + &link("test $n = 1"), "passed passed passed"),
        (session("", "$ false\n[exit 1]") + &session("continues", "$ echo $?\n1"), "passed passed"),
        (sh("sleep 30 &") + &link("kill $!; wait $! || test $? = 143"), "passed passed"),
        (
            sh("export N=7") + &fence("python criterion continues", "import os\nassert os.getenv('N') == '7'"),
            "passed passed",
        ),
        (link("n=1") + &link("test $n = 1"), "passed passed"),
        (
            sh("IFS=0123456789:st; set -f -- a b") + &session("continues", "$ echo \"$# é\"\n2 é") + &link("ls"),
            "passed passed passed",
        ),
        (
            defaults("") + &sh("n=1") + &sh_with("continues=false", "test -z \"$n\"; n=2") + &sh("test $n = 2"),
            "passed passed passed",
        ),
    ]);
}

#[test]
fn each_link_has_all_its_guards() {
    let after = |first: &str, body: &str| sh(first) + &link(body);
    check(&[
        (after("set +e +o pipefail", "false\ntrue"), "passed failed"),
        (after("set +e +o pipefail", "false | cat"), "passed failed"),
        (session("", "$ true") + &link("f() { false; true; }; f"), "passed failed"),
        (after("true", "! no-such-program"), "passed error"),
        (after("true", "exit 0\nfalse"), "passed failed"),
        (after("true", "break\nfalse"), "passed error"),
        (after("true", "continue\nfalse"), "passed error"),
        (after("true", "echo ${x!}\ntrue"), "passed error"),
        (after("true", "if then"), "passed error"),
        (sh("exec 2>/dev/null") + &yaml("{ continues: true, run: echo x >&2, stderr: '' }"), "passed failed"),
        (session("", "$ true") + &yaml("{ continues: true, run: echo x >&2, stdout: '', stderr: x }"), "passed passed"),
        (sh("echo early") + &session("continues", "$ echo a >&2; echo b\na\nb"), "passed passed"),
        (yaml("{ run: read x, stdin: \"a\\nb\\n\" }") + &session("continues", "$ cat; echo $x\na"), "passed passed"),
        (sh("set -x") + &session("continues", "$ true\n[..] true\n$ set +x\n[..] set +x"), "passed passed"),
        (sh("trap 'exit 3' EXIT") + &link("true") + &link("true"), "passed passed failed"),
    ]);
}

#[test]
fn a_failure_ends_the_chain() {
    check(&[
        (sh("false") + &link("true") + &link("true") + &sh("true"), "failed error error passed"),
        (console("$ echo a\nb") + &link("true"), "failed error"),
        (sh("true") + &yaml("{ continues: true, file: none }") + &link("true"), "passed failed error"),
        (sh("exit 0") + &link("true"), "passed error"),
        (sh("exec true") + &yaml("{ continues: true, file: a.md }"), "passed error"),
        (sh_with("exit=3", "exit 3") + &link("true"), "passed error"),
        (sh_with("exit=3", "n=1\n(exit 3)") + &link("test $n = 1") + &link("false\ntrue"), "passed passed failed"),
        (sh_with("exit=3", "true") + &link("true"), "failed error"),
        (sh("readonly N=1") + &yaml("{ continues: true, env: { N: 2 }, run: test $N = 1 }"), "passed error"),
    ]);
    let project = Project::with(&(sh_with("id=a", "false") + &link("touch ran")));
    project.run(&[]).exits(1).says("not reached: `a` failed");
    assert!(!project.has("ran"));
}

#[test]
fn a_link_that_is_set_aside_is_passed_over_unless_it_is_the_first() {
    for (keys, status) in [("pending", "pending"), (ELSEWHERE, "skipped"), ("skip-unless=false", "skipped")] {
        let middle = sh("n=1") + &sh_with(&format!("id=b continues {keys}"), "n=2") + &link("test $n = 1");
        let first = sh_with(&format!("sandbox {keys}"), "true") + &link("touch ran");
        check(&[(middle.clone(), &format!("passed {status} passed")), (first.clone(), &format!("{status} {status}"))]);
        assert_eq!(
            Project::with(&middle).json(&[]).each("message")[2],
            format!("it ran without `b`, which is {status}")
        );
        let project = Project::with(&first);
        assert_eq!(project.json(&["a.md::criterion#2"]).each("status"), [status]);
        assert!(!project.has("ran"));
    }
    let woken =
        Project::with(&(sh("n=1") + &sh_with("continues pending", "n=2") + &sh_with("id=c continues", "test $n = 2")));
    woken.ok(&["--pending", "a.md::c"]);
    // The sandbox that a link was to enter is still that of the links after it.
    let sandboxed = sh("true") + &sh_with("continues pending sandbox", "true") + &link("test ! -e a.md");
    let judge = yaml("{ judge: human, text: It looks right }");
    check(&[
        (sandboxed, "passed pending passed"),
        (sh("n=1") + &judge + &link("test $n = 1"), "passed manual passed"),
        (sh("true") + &yaml("{ judge: human, text: It looks right, continues: true }"), "invalid: misplaced-key"),
        (sh("true") + &sh_with("continues skip-unless=no-such-program", "true") + &link("true"), "passed error error"),
    ]);
}

#[test]
fn keys_of_a_later_link_apply_from_there_on() {
    let with = |keys: &str, run: &str| yaml(&format!("continues: true\n{keys}\nrun: '{run}'"));
    let slow = sh_with("continues timeout=300ms", "sleep 30");
    check(&[
        (sh("N=1") + &with("env: { N: 2 }", "test $N = 2") + &link("test $N = 2"), "passed passed passed"),
        (defaults("env: { N: 1 }") + &sh("test $N = 1; N=2") + &sh("test $N = 2"), "passed passed"),
        (defaults("sandbox: true") + &sh("mkdir d; cd d; touch x") + &sh("test -f x"), "passed passed"),
        (
            sh_with("sandbox", "mkdir d e; touch d/x; cd e") + &with("cwd: d", "test -f x") + &link("test -f x"),
            "passed passed passed",
        ),
        (sh("true") + &with("cwd: none", "true"), "passed error"),
        (sh_with("sandbox", "true") + &with("sandbox: false", "test -f a.md"), "passed passed"),
        (sh("true") + &slow + &link("true"), "passed failed error"),
        (sh_with("timeout=2s", "true") + &link("sleep 2.1"), "passed passed"),
        (sh("s=") + &with("cases: [{n: a}, {n: b}]", "s=$s$n") + &link("test $s = ab"), "passed passed passed passed"),
        (yaml("{ cases: [{n: a}, {n: b}], run: s=$s$n }") + &link("test $s = b"), "passed passed passed"),
        (sh_with("id=a", "true") + &sh_with("id=b continues", "test $SPECRUN_TEST = a.md::b"), "passed passed"),
    ]);
}

#[test]
fn checks_without_a_shell_look_where_the_shell_is() {
    let first = sh_with("sandbox", "mkdir d; cd d; echo tea > x; n=1");
    let file = |keys: &str| yaml(&format!("{{ continues: true, {keys} }}"));
    check(&[
        (first.clone() + &file("file: x") + &file("grep: tea") + &link("test $n = 1"), "passed passed passed passed"),
        (first.clone() + &file("file: x, absent: true"), "passed failed"),
        (first + &file("file: x") + &link("cd ..") + &file("file: x"), "passed passed passed failed"),
        (yaml("file: a.md") + &link("test -f a.md"), "passed passed"),
    ]);
}

#[test]
fn a_support_runs_once_before_the_first_link_that_has_it() {
    let log = |role: &str, word: &str| fence(&format!("sh {role}"), &format!("echo {word} >> \"$SPECRUN_ROOT/log\""));
    let later = "## Later\n\n".to_owned() + &log("setup", "setup2") + &log("teardown", "teardown2");
    let spec = log("setup", "setup") + &log("teardown", "teardown") + "## First\n\n" + &log("criterion id=a", "a");
    let project =
        Project::with(&(spec + &later + &log("criterion id=b continues", "b") + &log("criterion continues", "c")));
    project.ok(&[]);
    assert_eq!(project.read("log"), "setup\na\nsetup2\nb\nc\nteardown2\nteardown\n");
    project.write("log", "").ok(&["a.md::a"]);
    assert_eq!(project.read("log"), "setup\na\nteardown\n");

    let section = |blocks: String| format!("## Section\n\n{blocks}");
    let fixture = |text: &str| fence("text fixture=x", text);
    let service = |body: &str| fence("sh service ready-log=up", body);
    let stays = fence("sh teardown", "test -d d");
    check(&[
        (
            section(fixture("1") + &sh("grep 1 x; n=1")) + &section(fixture("2") + &link("grep 2 x; test $n = 1")),
            "passed passed",
        ),
        (section(sh("test -f a.md")) + &section(fixture("2") + &link("grep 2 x")), "passed passed"),
        (fixture("1") + &sh("echo 2 > x") + &link("grep 2 x"), "passed passed"),
        (
            section(sh("export N=7")) + &section(service("test $N = 7; echo up; sleep 30") + &link("true")),
            "passed passed",
        ),
        (
            section(sh("true")) + &section(fence("sh setup shared", "export N=7") + &link("test $N = 7")),
            "passed passed",
        ),
        (
            section(sh("true")) + &section(fence("sh setup", "false") + &link("true") + &link("true")),
            "passed error error",
        ),
        (fence("sh teardown", "false") + &sh("true") + &link("true"), "passed error"),
        (
            stays + &sh_with("sandbox", "mkdir d; cd d; touch x") + &yaml("{ continues: true, file: x }"),
            "passed passed",
        ),
        (
            service("echo $$ > \"$SPECRUN_TMP/pid\"; echo up; exec sleep 30")
                + &sh("true")
                + &link("kill -9 $(cat \"$SPECRUN_TMP/pid\"); sleep 0.2")
                + &link("true"),
            "passed error error",
        ),
    ]);
}

#[test]
fn each_link_keeps_its_own_artifacts_and_no_secret() {
    let write = |name: &str| format!("echo {name} > \"$SPECRUN_ARTIFACTS/{name}\"");
    let project = Project::with(&(sh(&write("one")) + &link("true") + &link(&write("two"))));
    let kept = project.json(&[]).exits(0).each("artifacts");
    assert_eq!(
        kept.iter().map(|each| [each.contains("one"), each.contains("two")]).collect::<Vec<_>>(),
        [[true, false], [false, false], [false, true]]
    );

    let spec = sh("export API_TOKEN=$(echo hunter)2hunter2") + &link("printenv | grep hunter\nfalse") + &link("true");
    assert!(!Project::with(&spec).json(&[]).exits(1).text.contains("hunter2hunter2"));
}

#[test]
fn skip_unless_skips_only_on_exit_1() {
    let unless = |command: &str| sh_with(&format!("skip-unless=\"{command}\""), "false");
    check(&[
        (unless("true") + &unless("command -v no-such-program"), "failed skipped"),
        (unless("no-such-program") + &unless("exit 2") + &unless("if then"), "error error error"),
        (sh_with("skip-unless='sleep 30' timeout=200ms", "true"), "error"),
        (fence("sh setup", "false") + &fence("sh teardown", "false") + &unless("false"), "skipped"),
        (yaml("{ cases: [{n: 1}, {n: 2}], skip-unless: test $n = 2, run: 'true' }"), "skipped passed"),
    ]);
}

#[test]
fn a_setup_keeps_its_shopt_but_switches_no_guard_off() {
    let setup = |body: &str| fence("sh setup", body);
    check(&[
        (
            setup("shopt -s expand_aliases extglob\nalias two='echo 2'") + &console("$ two\n2\n$ echo @(a).md\na.md"),
            "passed",
        ),
        (setup("shopt -u inherit_errexit\nset +e") + &sh("x=$(false; true)"), "failed"),
    ]);
}

#[test]
fn a_background_child_that_had_to_be_ended_is_mentioned() {
    let notes = |spec: String| Project::with(&spec).json(&[]).exits(0).json()["notes"].to_string();
    assert!(notes(sh_with("id=a", "sleep 30 &\nsleep 0.3")).contains("a.md::a left `sleep` running"));
    assert!(notes(sh("sleep 30 &") + &link("sleep 0.3")).contains("chain of a.md::criterion left `sleep`"));
    assert!(!notes(sh("sleep 30 &\nkill $!\nwait $! || true")).contains("left"));
    assert!(
        !notes(fence("sh teardown", "kill $PID") + &fence("sh setup", "sleep 30 &\nexport PID=$!") + &sh("ls"))
            .contains("left")
    );
}

#[test]
fn only_a_step_on_the_way_may_be_unable_to_fail() {
    let doubted = |spec: String| Project::with(&spec).run(&[]).exits(0).text.contains("cannot-fail");
    assert!(!doubted(sh("n=1") + &link("test -f a.md")));
    assert!(doubted(sh("test -f a.md") + &link("n=1")));
    assert!(doubted("## REQ-1: One\n\n".to_owned() + &sh("n=1") + &link("test -f a.md")));
}

#[test]
fn a_named_check_keeps_its_folder_in_a_chain() {
    let project = Project::with(&(sh("export N=1") + &yaml("{ continues: true, use: here }")));
    project.write("d/x", "").write("specrun.yaml", "checks: { here: { run: test -f x -a $N = 1, cwd: d } }").ok(&[]);
}
