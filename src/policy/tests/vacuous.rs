//! Which checks pass whatever the product does.

use crate::parse::tests::kit::*;
use crate::policy::can_fail;

#[track_caller]
fn check(block: &str, expected: bool) {
    assert_eq!(can_fail(&read_valid("", block).criteria[0]), expected, "{block}");
}

#[test]
fn a_script_must_depend_on_what_it_calls() {
    let idle = [
        "true",
        "echo ok",
        "./app || true",
        "./app --exit-code || echo failed",
        "exit 0\n./app",
        "set +o errexit\n./app\necho done",
        "if ./app; then echo yes; else echo no; fi",
        "! false",
        "[ 1 -eq 1 ]",
        "[[ a == a ]]",
        "echo ok | grep -q ok",
        "bash -c './app || :'",
        "env true",
        "set +o pipefail\n./app | true",
        "(./app || exit 1) || true",
    ];
    let sharp = [
        "./app\ntrue",
        "./app || exit 1",
        "./app || { exit 1; } || true",
        "[ $(./app) = 1 ]",
        "echo ok | ./app",
        "sh -c ./app",
        "! ./app",
        "./app | true",
    ];
    idle.iter().for_each(|text| check(&sh(text), false));
    sharp.iter().for_each(|text| check(&sh(text), true));
}

#[test]
fn a_swallowed_status_needs_an_expectation_that_can_fail() {
    let muted = |keys: &str| yaml(&format!("run: ./app || true\n{keys}"));
    check(&muted("stdout: ok"), true);
    check(&muted("stderr-contains: ok"), true);
    check(&muted("stdout-regex: ok"), true);
    check(&muted("exit: 1"), true);
    check(&muted("stdout: '...'"), false);
    check(&muted("stdout-regex: '.*'"), false);
    check(&muted("stdin: ok"), false);
    check(&yaml("run: ./app | true\npipefail: false"), false);
}

#[test]
fn a_transcript_must_expect_something_of_the_product() {
    check(&console("$ echo ok\nok"), false);
    check(&console("$ ./app || true\n..."), false);
    check(&console("$ test -f nothing || true"), false);
    check(&console("$ ./app || true\nok"), true);
}

#[test]
fn a_program_must_call_what_it_defines() {
    check(&fence("python criterion", "def test_it():\n    assert False"), false);
    check(&fence("python criterion", "def test_it():\n    assert False\ntest_it()"), true);
    check(&fence("python criterion", "print('ok')"), false);
}

#[test]
fn each_other_check_has_its_own_way_to_be_idle() {
    check(&yaml("scan: echo 100\nscore: '(\\d+)'\nmin: 90"), false);
    check(&yaml("scan: ./app\nscore: '(\\d+)'\nmin: 90"), true);
    check(&yaml("grep: '.*'\nin: a.md"), false);
    check(&yaml("grep: total\nin: a.md"), true);
    check(&yaml("file: ."), false);
    check(&yaml("file: a.md"), true);
    check(&yaml("judge: agent"), true);
}
