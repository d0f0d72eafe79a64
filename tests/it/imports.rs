//! `import` of the test files of cram, prysk and scrut.

use crate::kit::{Project, fence};

/// Imports each text, and compares the spec's statuses, followed by the lines that were warned about.
#[track_caller]
fn check(name: &str, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (text, expected) in cases {
        let project = Project::new();
        let imported = project.write(name, text).json(&["import", name]).exits(0);
        let spec = imported.json()["spec"].as_str().unwrap().to_owned();
        let ran = project.write("a.spec.md", &spec).json(&["a.spec.md"]);
        let got = [ran.each("status"), imported.field("diagnostics", "line")].concat().join(" ");
        if got != *expected {
            wrong.push(format!("{text}\n{spec}expected {expected}; got {got}: {:?}", ran.each("message")));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
}

#[test]
fn each_kind_of_cram_line_matches_what_it_did_and_no_more() {
    let mut cases = Vec::new();
    for (expected, fits, differs) in [
        ("a", r"a\n", r"a \n"),
        ("a", r"a\n", r"\033[1ma\n"),
        ("a\n  ", r"a\n\n", r"a\n"),
        ("a (no-eol)", "a", r"a\n"),
        ("a\n  .* (re)", r"a\nb", r"a\n"),
        (r"a\tb\xff\\ (no-eol) (esc)", r"a\tb\377\\", r"a b\377\\"),
        ("a\\r (no-eol) (esc)\n  b", r"a\rb\n", r"a\r\nb\n"),
        (r"a?c\* * (glob)", r"abc* d\n", r"abcd d\n"),
        (r"\x1b[1m* (esc) (glob)", r"\033[1mx\n", r"x\n"),
        (r"{\d{,2}}\<[[&] (re)", r"{12}<[\n", r"{123}<[\n"),
        ("a|b (re)", r"ax\n", r"bx\n"),
        ("[..] [..x]", r"[..] [..x]\n", r"a b\n"),
        ("...", r"...\n", r"a\n"),
        ("${SPECRUN_ROOT}", r"${SPECRUN_ROOT}\n", r"a\n"),
        (">\n  $\n  [exit 0]", r">\n$\n[exit 0]\n", r">\n$\n"),
        ("a\n  [no-eol]", r"a\n[no-eol]\n", "a"),
        ("a (re*)", r"a (re*)\n", r"a\n"),
        ("```sh criterion\n  ```", r"```sh criterion\n```\n", r"```\n"),
    ] {
        cases.extend(
            [(fits, "passed"), (differs, "failed")]
                .map(|(format, status)| (format!("  $ printf '{format}'\n  {expected}\n"), status)),
        );
    }
    check("a.t", &cases.iter().map(|(text, status)| (text.as_str(), *status)).collect::<Vec<_>>());
}

#[test]
fn a_cram_test_has_the_shell_that_it_had() {
    check(
        "tests/a.t",
        &[
            ("  $ alias hi='echo hello'; cd /\nThen\n  $ hi; pwd\n  hello\n  /\n", "passed passed"),
            ("  $ false | true\nThen\n  $ test -p /dev/stdin && cat\n", "passed passed"),
            ("  $ set -o pipefail\nThen\n  $ false | true\n", "passed failed"),
            ("  $ touch f; trap 'rm f; false' EXIT\n", "passed passed"),
            ("  $ trap 'echo leak' EXIT\n", "passed failed"),
            ("  $ set -e\nThen\n  $ false; true\n", "passed failed"),
            ("  $ false\n  [1]\n  $ echo $?\n  0\n  $ # a comment\n", "passed"),
            ("  $ ls -A; ls \"$TESTDIR\" \"$TMPDIR\" | grep -cx a.t\n  1\n", "passed"),
            (
                "  $ echo $TESTFILE $LC_ALL $TZ ${NO_COLOR-no}; test \"$PWD\" = \"$CRAMTMP/a.t\"\n  a.t C GMT no\n",
                "passed",
            ),
            ("  $ echo 'a\\nb'\n  a\n  b\n", "passed"),
            ("  $ echo 'a+ (re)'\n  a+ (re)\n", "passed"),
            ("  $ echo \"$TMPDIR/x\"\n  $TMPDIR/x\n", "passed"),
            ("  $ echo '$TMPDIR'\n  $TMPDIR\n", "passed"),
            ("\u{feff}Text\r\n\r\n    $ echo a\r\n    a\r\n", "passed"),
            ("<!--\n```sh criterion\n  $ echo a\n  b\n-->\n", "failed"),
        ],
    );
}

#[test]
fn exit_80_skips_the_rest() {
    check(
        "a.t",
        &[
            ("  $ true\nOne\n  $ false || exit 80\n  $ false\nTwo\n  $ false\n", "passed skipped skipped"),
            ("  $ (exit 80)\n", "failed"),
            ("  $ echo a\n  $ exit 80\n", "failed"),
        ],
    );
}

#[test]
fn what_is_lost_is_reported_and_fails() {
    check(
        "a.t",
        &[
            ("  $ echo aa\n  (a)\\1 (re)\n", "failed 2"),
            ("  $ printf 'a\\n> b\\n'\n  a\n  > b\n", "failed 3"),
            ("  $ true\nText\n  stray\n", "passed failed 3"),
            ("  $ echo 'a\n", "error 1"),
            ("  $ exec >/dev/null\n", "failed 1"),
        ],
    );
    let project = Project::new();
    project.write("a.t", "use Test::More;\n").run(&["import", "a.t"]).exits(2).says("no command");
    project.run(&["import", "none.t"]).exits(2).says("cannot read");
}

#[test]
fn bytes_that_are_no_utf_8_and_the_settings_of_cram_are_kept() {
    let project = Project::new();
    project.write(".cramrc", "[cram]\nshell = /bin/bash\n").write("a.t", b"  $ echo '\xe9\\n'\n  \xe9\\n\n");
    project.write("a.md", project.ok(&["import", "a.t"]).stdout).ok(&["a.md"]);
    project.write("a.md", project.ok(&["import", "a.t", "--shell", "/bin/sh"]).stdout).run(&["a.md"]).exits(1);
}

#[test]
fn a_scrut_test_keeps_its_rules_and_its_configuration() {
    let test = |config: &str, body: &str| fence(&format!("scrut {config}"), body);
    let cases = [
        (test("", "$ echo a; echo b >&2\na"), "passed"),
        (test("", "$ echo a >&2\na"), "failed"),
        (
            test("{output_stream: stderr}", "$ echo a; echo b >&2\nb")
                + &test("", "% output_stream: combined\n$ echo b >&2\nb"),
            "passed passed",
        ),
        (test("", "$ printf 'a\\r\\n'\na") + &test("{keep_crlf: true}", "$ printf 'a\\r\\n'\na"), "passed failed"),
        (
            test("{strip_ansi_escaping: true}", "$ printf '\\033[1ma\\n'\na") + &test("", "$ printf '\\033[1ma\\n'\na"),
            "passed failed",
        ),
        (test("", "$ printf '1\\n2\\nend'\nx (?)\n\\d (regex+)\ne* (glob)"), "passed"),
        (test("", "$ echo end\n\\d (regex+)\nend"), "failed"),
        (test("", "$ true\n* (glob*)") + &test("", "$ true\n* (glob+)"), "passed failed"),
        (test("", "$ echo '$ a'; echo 'b (glob)'\n$ a\nb (glob) (equal)"), "passed"),
        (test("", "$ echo a; exit 3\na\n[3]") + &test("", "$ echo b\nb"), "passed passed"),
        (test("", "$ set -e") + &test("", "$ false; echo a\n[1]") + &test("", "$ echo b\nb"), "passed passed passed"),
        (test("{environment: {A: b c}}", "$ true") + &test("", "$ echo $A\nb c"), "passed passed"),
        (
            test("{detached: true}", "$ echo a > \"$TMPDIR/f\"; false")
                + &test("{wait: {timeout: 20s, path: f}}", "$ test -f \"$TMPDIR/f\""),
            "passed passed",
        ),
        (test("{timeout: 200ms}", "$ sleep 30"), "failed"),
        (test("", "$ (exit 80)") + &test("", "$ false"), "skipped skipped"),
        (format!("---\ndefaults: {{skip_document_code: 9}}\n---\n{}", test("", "$ (exit 80)")), "failed"),
        (test("{mode: jsonschema}", "$ echo 'type: object'\ntype: object"), "failed 1"),
        (test("{interpolated: true}", "$ echo '$HOME'\n$HOME"), "failed 3"),
        (format!("---\nshell: zsh\n---\n{}", test("", "$ true")), "failed 2"),
        (format!("---\nprepend: [none.md]\n---\n{}", test("", "$ true")), "failed 2"),
        (format!("<!--\n{}-->\n", test("", "$ false")), "failed 1"),
    ];
    check("a.md", &cases.each_ref().map(|(text, status)| (text.as_str(), *status)));
}

#[test]
fn scrut_documents_are_included() {
    let project = Project::new();
    project.write("t/first.md", fence("scrut", "$ word=tea")).write("t/last.md", fence("scrut", "$ echo $word\ncake"));
    let own = fence("scrut", "$ echo $word\ntea");
    project.write("t/a.md", format!("---\nprepend: [first.md]\nappend: [last.md]\n---\n# *Tea*\n{own}"));
    let spec = project.ok(&["import", "t/a.md"]).says("\n# *Tea*\n").stdout;
    assert_eq!(project.write("b.md", spec).json(&["b.md"]).each("status"), ["passed", "passed", "failed"]);
}
