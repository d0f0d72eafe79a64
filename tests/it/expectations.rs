//! Expected output, in transcripts and in keys.

use crate::kit::*;

#[test]
fn a_transcript_checks_each_commands_output_and_exit() {
    check(&[
        (console("$ x=1\n$ echo $x; echo b >&2; echo c\n1\nb\nc"), "passed"),
        (console("$ echo a \\\n> b\na b"), "passed"),
        (console("$ printf 'a\\n> b\\n'\na\n> b"), "passed"),
        (console("$ echo a"), "failed"),
        (console("$ echo a\n$ true\na"), "failed"),
        (console("$ false\n$ true"), "failed"),
        (console("$ echo a; (exit 3)\na\n[exit 3]"), "passed"),
        (console("$ false\n[exit 3]"), "failed"),
        (console("$ true\n...\n[exit 1]"), "failed"),
    ]);
}

#[test]
fn patterns_match_the_same_in_transcripts_and_both_streams() {
    let table = [
        ("took 12 ms", "took [..] ms", "passed"),
        ("id 7\\ngot 8", "id [..x]\ngot [..x]", "failed"),
        ("a\\nb\\nc\\nd", "a\n...\nd\n...", "passed"),
        ("a12", "\\d+ (re)", "failed"),
        ("\\033[31ma\\033[0m  \\r\\nb\\n\\n\\n", "a\nb", "passed"),
        ("a\\377", "a\\xff", "passed"),
    ];
    for (printed, pattern, status) in table {
        let (command, block) = (format!("printf '{printed}'"), pattern.replace('\n', "\n  "));
        let spec = console(&format!("$ {command}\n{pattern}"))
            + &yaml(&format!("run: {command}\nstdout: |\n  {block}"))
            + &yaml(&format!("run: {command} >&2\nstderr: |\n  {block}"));
        check(&[(spec, &[status; 3].join(" "))]);
    }
}

#[test]
fn a_name_holds_across_one_criterion_and_no_further() {
    check(&[
        (console("$ echo 1\n[..x]\n$ echo 2\n[..x]"), "failed"),
        (yaml("run: echo 1; echo 2 >&2\nstdout: '[..x]'\nstderr: '[..x]'"), "failed"),
        (console("$ echo 1\n[..x]") + &console("$ echo 2\n[..x]"), "passed passed"),
    ]);
}

#[test]
fn every_stated_key_must_hold() {
    let with = |keys: &str| yaml(&format!("run: echo out 1.10; echo err >&2\n{keys}"));
    check(&[
        (with("stdout-contains: [out, 1.10]\nstdout-excludes: err\nstderr-regex: ^e.r$"), "passed"),
        (with("stdout-contains: [out, absent]"), "failed"),
        (with("stdout-contains: err"), "failed"),
        (with("stdout-contains: o[..]t"), "failed"),
        (with("stderr-contains: out"), "failed"),
        (with("stdout-excludes: [absent, out]"), "failed"),
        (with("stderr-excludes: err"), "failed"),
        (with("stdout-regex: ^1"), "failed"),
        (with("stdout: out 1.10\nstderr: ''"), "failed"),
        (with("stdout: out 1.10\nexit: 1"), "failed"),
        (yaml("run: echo 1.1\nstdout: 1.10"), "failed"),
        (yaml("run: true\nstdout: null"), "failed"),
        (yaml("run: printf 'se\\033[1mcret'\nstdout-excludes: secret"), "failed"),
        (yaml("run: printf 'name '\nstdout-excludes: \"name \\n\""), "failed"),
        (yaml("run: seq 400000\nstdout-excludes: '200000'"), "failed"),
        (yaml("run: cat\nstdin: fed\nstdout: fed"), "passed"),
    ]);
}

#[test]
fn a_variable_is_literal_text() {
    check(&[
        (yaml("run: echo \"$V\"\nenv: { V: 'a[..]' }\nstdout: ${V}"), "passed"),
        (yaml("run: echo abc\nenv: { V: 'a[..]' }\nstdout: ${V}"), "failed"),
        (yaml("run: echo abc\nenv: { V: a.c }\nstdout-regex: ${V}"), "failed"),
        (yaml("run: ls\nenv: { V: '' }\nstdout-contains: ${V}"), "error"),
        (console("$ pwd\n${SPECRUN_ROOT}"), "passed"),
    ]);
}

#[test]
fn too_much_asserted_output_is_refused() {
    let project = Project::with(&yaml("run: head -c 70000000 /dev/zero\nstdout-excludes: x"));
    project.run(&[]).exits(1).says("64 MiB");
}
