//! Counted lines, endings, streams and skips in a transcript; hints for other tools' habits; recorded exit codes.

use crate::kit::{Project, check, console, fence, sh, yaml};

fn with(keys: &str, body: &str) -> String {
    fence(&format!("console criterion {keys}"), body)
}

#[test]
fn a_regular_expression_takes_as_many_lines_as_its_count_allows() {
    check(&[
        (console("$ seq 3\n\\d (re*)\n3"), "passed"),
        (console("$ seq 3\n\\d (re?)\n3"), "failed"),
        (console("$ seq 1\n\\d (re+)\n1"), "failed"),
        (console("$ printf 'a\\n1\\na\\n'\n[..x]\n\\d (re+)\n[..x]"), "passed"),
        (console("$ printf 'a\\n1\\nb\\n'\n[..x]\n\\d (re+)\n[..x]"), "failed"),
        (console("$ seq 3\n( (re*)"), "invalid: invalid-value"),
    ]);
}

#[test]
fn an_exact_transcript_says_how_its_output_ends() {
    check(&[
        (with("exact", "$ printf a; false\na\n[no-eol]\n[exit 1]"), "passed"),
        (with("exact", "$ printf a\na"), "failed"),
        (with("exact", "$ echo a\na\n[..]\n[no-eol]"), "failed"),
        (with("exact", "$ echo a\na\n[no-eol?]\n$ printf a\na\n[no-eol?]"), "passed"),
        (with("exact", "$ echo a\na\n[..]\n[no-eol?]"), "failed"),
    ]);
}

#[test]
fn a_skip_hides_no_failure() {
    check(&[
        (fence("sh criterion skip-exit=80", "exit 80"), "skipped"),
        (fence("sh criterion skip-exit=80", "sh -c 'exit 80'"), "failed"),
        (fence("sh criterion skip-status=80", "sh -c 'exit 80'"), "skipped"),
        (with("skip-status=80", "$ (exit 80)\n[exit 80]"), "passed"),
        (fence("sh teardown", "false") + &with("skip-exit=80", "$ exit 80"), "error"),
    ]);
    let project = Project::with(&(with("skip-exit=80", "$ exit 80") + &with("id=b continues", "$ false")));
    assert_eq!(project.json(&["a.md::b"]).each("status"), ["skipped"]);
}

#[test]
fn the_stream_that_is_not_compared_is_shown() {
    Project::with(&with("stream=stdout", "$ echo tea | tr t s >&2\nb")).run(&[]).exits(1).says("sea");
}

#[test]
fn the_habits_of_other_tools_get_a_hint() {
    for (body, hint) in [
        ("$ (exit 2)\n[2]", "`[exit 2]`"),
        ("$ echo tea\nt* (glob)", "write `[..]`"),
        ("$ echo tea\nt.*(re)", "put a space"),
        ("$ echo 'a+ (re)'\na+ (re)", "that very text"),
        ("$ echo ab\na(?=b). (re)", "grep -P"),
        ("$ printf a\na (no-eol)", "leave it out"),
        ("$ echo a \\\n  b\na b", "start the next line with"),
        ("$ echo '> quoted'\n> quoted", "[>] quoted (re)"),
    ] {
        let ran = Project::with(&console(body)).json(&["a.md"]).says(hint);
        assert_ne!(ran.code, 0);
    }
}

#[test]
fn exit_codes_are_recorded_on_request() {
    for (before, after) in [
        (console("$ echo a; (exit 3)\n\n$ true\n[exit 1]"), console("$ echo a; (exit 3)\na\n[exit 3]\n\n$ true")),
        (console("$ echo a; false\nb\nc\n[exit 2]"), console("$ echo a; false\na\n[exit 1]")),
        (console("$ false\nb"), console("$ false\n[exit 1]")),
        (with("exact", "$ printf a; false"), with("exact", "$ printf a; false\na\n[no-eol]\n[exit 1]")),
        (console("$ seq 2; echo b\n\\d (re+)\na"), console("$ seq 2; echo b\n\\d (re+)\nb")),
        (yaml("run: echo a; exit 3\nstdout: b"), yaml("run: echo a; exit 3\nstdout: a\nexit: 3")),
        (yaml("exit: 2 # why\nrun: grep -q a /dev/null"), yaml("exit: 1 # why\nrun: grep -q a /dev/null")),
        (
            console("$ false") + &with("continues", "$ (exit 255)"),
            console("$ false\n[exit 1]") + &with("continues", "$ (exit 255)\n[exit 255]"),
        ),
    ] {
        let project = Project::with(&before);
        project.ok(&["--update", "--exit-codes"]);
        assert_eq!(project.read("a.md"), after);
        project.ok(&[]);
    }
}

#[test]
fn some_exit_codes_are_never_recorded() {
    for spec in [
        console("$ false\n$ no-such-program"),
        console("$ (exit 126)"),
        console("$ sh -c 'kill -KILL $$'"),
        console("$ false # NOT IMPORTED, line 2: why"),
        sh("false"),
        yaml("run: |\n  false\n  true"),
        yaml("run: exit 3\nstdout-contains: a"),
        yaml("run: exit 3\nenv: { N: 2 }\nexit: ${N}"),
    ] {
        let project = Project::with(&spec);
        project.run(&["--update", "--exit-codes"]).exits(1);
        assert_eq!(project.read("a.md"), spec);
    }
    Project::with(&sh("true")).run(&["--exit-codes"]).exits(2);
}

#[test]
fn a_code_that_skips_is_not_recorded() {
    for spec in [with("skip-status=80", "$ (exit 80)\n$ echo a\nb"), with("skip-exit=80", "$ exit 80")] {
        let project = Project::with(&spec);
        assert_eq!(project.json(&["--update", "--exit-codes"]).each("status"), ["skipped"]);
        assert_eq!(project.read("a.md"), spec);
    }
}

#[test]
fn a_trace_shows_none_of_specruns_own_commands() {
    let project = Project::with(&console("$ set -x; cat <(echo a) >/dev/null; echo $(echo b); set +x"));
    project.ok(&["--update"]);
    assert!(project.read("a.md").contains("+ echo b") && !project.read("a.md").contains("specrun"));
}

#[test]
fn a_process_substitution_sees_the_assignments_before_it() {
    Project::with(&console("$ A=1 B=<(printenv A) bash -c 'cat $B'\n1")).ok(&[]);
}
