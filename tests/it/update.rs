//! `--update` changes expectations, and nothing else.

use crate::kit::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use std::os::unix::fs::PermissionsExt;

#[test]
fn it_records_output_and_keeps_what_still_matches() {
    let port = fence("sh service", "sleep 300");
    for (old, new) in [
        (
            console("$ printf 'a 1\\nb\\nc'\na [..]\nx\nc\n\n$ echo d"),
            console("$ printf 'a 1\\nb\\nc'\na [..]\nb\nc\n\n$ echo d\nd"),
        ),
        (console("$ seq 4\n0\n...\n4"), console("$ seq 4\n1\n...\n4")),
        (console("$ echo a; false\nb\n[exit 1]"), console("$ echo a; false\na\n[exit 1]")),
        (console("$ echo '$ ls'"), console("$ echo '$ ls'\n\\$ ls (re)")),
        (console("$ echo '```'"), "````console criterion\n$ echo '```'\n```\n````\n\n".to_owned()),
        (console("$ echo $TMPDIR/a"), console("$ echo $TMPDIR/a\n${SPECRUN_TMP}/a")),
        (port.clone() + &console("$ echo :$PORT/"), port + &console("$ echo :$PORT/\n:${PORT}/")),
        (yaml("stderr: 'x' # why\nrun: echo a >&2"), yaml("stderr: 'a' # why\nrun: echo a >&2")),
        (yaml("run: seq 2\nstdout: x\n# end"), yaml("run: seq 2\nstdout: |\n  1\n  2\n# end")),
        (yaml("run: seq 2\nstdout: |\n    [..]\n    x"), yaml("run: seq 2\nstdout: |\n    [..]\n    2")),
    ] {
        let project = Project::with(&old);
        project.ok(&["--update"]);
        assert_eq!(project.read("a.md"), new);
        project.ok(&[]);
    }
}

#[test]
fn it_never_records_what_is_not_just_output() {
    for spec in [
        console("$ echo a\nb\n$ no-such-program"),
        console("$ echo a; false\nb"),
        console("$ echo a\nb\n[exit 1]"),
        fence("console criterion timeout=300ms", "$ echo a\nb\n$ sleep 30"),
        fence("sh teardown", "false") + &console("$ echo a\nb"),
        fence("sh setup", "export API_TOKEN=s3cr3t.$((6 * 7))") + &console("$ echo $API_TOKEN\nb"),
        fence("sh setup", "export API_TOKEN=s3cr3t.$((6 * 7))") + &yaml("run: echo $API_TOKEN\nstdout-file: g"),
        yaml("run: echo a\nstdout: b\nstdout-contains: c"),
        yaml("run: echo $n\nstdout: b\ncases: [{n: 1}]"),
        yaml("run: echo $n\nstdout-file: g\ncases: [{n: 1}]"),
        yaml("run: echo a; false\nstdout-file: g"),
        yaml("run: echo a\nstdout-file: g") + &yaml("run: echo b\nstdout-file: g"),
        yaml("run: echo a\nstdout-file: ${typo}"),
        yaml("run: echo a\nstdout-file: ../g"),
        yaml("run: echo a\nstdout-file: a.md"),
        yaml("run: echo a\nstdout-file: ${SPECRUN_TMP}/g"),
        yaml("run: echo $SPECRUN_TMP\nstdout-file: g"),
        fence("text fixture=g", "b") + &yaml("run: echo a\nstdout-file: g"),
    ] {
        let project = Project::with(&spec);
        assert_eq!(project.run(&["--update"]).code, 1, "{spec}");
        assert_eq!(project.read("a.md"), spec);
        assert!(
            std::fs::read_dir(&project.root).unwrap().count() == 1 + usize::from(project.has(".specrun/cache"))
                && !project.outside("g").exists(),
            "{spec}"
        );
    }
}

#[test]
fn it_mends_what_it_can_and_only_what_is_selected() {
    let spec = |first: &str| console(&format!("$ echo a\n{first}")) + &sh("false") + "# B\n" + &console("$ echo a\nx");
    let project = Project::with(&spec("x"));
    project.run(&["--update", "a.md::criterion*"]).exits(1);
    assert_eq!(project.read("a.md"), spec("a"));
}

#[test]
fn it_writes_golden_files_in_their_own_style() {
    let project = Project::with(&yaml("run: seq 2; echo e >&2\nstdout-file: old\nstderr-file: new/e"));
    project.write("old", "\u{feff}x\r\n").run(&[]).exits(1).says("--update");
    project.ok(&["--update"]);
    assert_eq!([project.read("old"), project.read("new/e")], ["\u{feff}1\r\n2\r\n", "e\n"]);
    project.ok(&[]);
}

#[test]
fn it_leaves_a_file_that_changed_meanwhile() {
    let spec = console("$ echo edit >> a.md; echo a");
    let project = Project::with(&spec);
    project.run(&["--update"]).exits(1).says("changed meanwhile");
    assert_eq!(project.read("a.md"), spec + "edit\n");
    project.write("a.md", yaml("run: echo edit > g; echo a\nstdout-file: g")).run(&["--update"]).exits(1);
    assert_eq!(project.read("g"), "edit\n");
}

#[test]
fn it_keeps_links_and_modes() {
    let project = Project::new();
    project.write_program("real.txt", &console("$ echo a"));
    std::os::unix::fs::symlink("real.txt", project.root.join("a.md")).unwrap();
    project.ok(&["--update", "a.md"]);
    assert_eq!(project.read("real.txt"), console("$ echo a\na"));
    assert_eq!(project.root.join("real.txt").metadata().unwrap().permissions().mode() & 0o777, 0o755);
}

fn output() -> impl Strategy<Value = Vec<u8>> {
    const PIECES: &str = "```|````|~~~|~~~~|```sh criterion|~~~sh setup|$ |$|> |>|[exit 1]|...|[..]|[..a]| (re)|${HOME}|${TMPDIR}|\
        \t| |    |\r|\r\n|\0|\x1b|\x1b[31m|\x07|\x7f|\u{85}|\u{a0}|\u{feff}|\u{2028}|é|\\|\\xff|'|\"|#| #|: |- |---|<!--|-->|null|old|word|1";
    let piece = prop_oneof![
        6 => select(PIECES.split('|').collect::<Vec<_>>()).prop_map(|text| text.as_bytes().to_vec()),
        3 => Just(b"\n".to_vec()),
        1 => any::<u8>().prop_map(|byte| vec![byte]),
    ];
    prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

/// What stands before a block's first line, and before its others.
const WRAPPINGS: &[(&str, &str)] = &[
    ("", ""),
    ("  ", "  "),
    ("- ", "  "),
    ("10. ", "    "),
    ("> ", "> "),
    ("> - ", ">   "),
    ("- > ", "  > "),
    ("-\t", "\t"),
];

/// A block's language, and its body before, in and after the expectation. Each command notes that it ran.
const FORMS: &[(&str, &str, &str, &str)] = &[
    ("console", "$ cat out; echo 1 >> log\n", "old\n", "$ echo 2 >> log\n"),
    ("console", "$ echo 1 >> log\n$ cat out\n> echo 2 >> log\n", "", ""),
    ("yaml", "id: a\n", "stdout: old\n", "run: cat out; seq 2 >> log\n"),
    ("yaml", "run: cat out; seq 2 >> log\n", "stdout: \"old\"\n", ""),
    ("yaml", "run: cat out; seq 2 >> log\n", "stdout: |\n  old\n  [..]1\n", "# the end\n"),
    ("yaml", "run: cat out; seq 2 >> log\nstdout-file: golden\n", "", ""),
];

fn config() -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(96, |count| count.parse().unwrap());
    Config { rng_seed: RngSeed::Fixed(3), cases, failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_output_in_any_wrapping_is_recorded(
        output in output(),
        (first, prefix) in select(WRAPPINGS),
        (language, head, old, tail) in select(FORMS),
        mark in select(&["```", "~~~"][..]),
        ending in select(&["\n", "\r\n"][..]),
        exact in select(&["", "", " exact"][..]),
    ) {
        let wrap = |text: &str| text.lines().map(|line| format!("{prefix}{line}{ending}")).collect::<String>();
        let before = |mark: &str| format!("\u{feff}# Title {ending}{ending}{first}{mark}{language} criterion{exact}{ending}{}", wrap(head));
        let after = |mark: &str| format!("{}{prefix}{mark}{ending}{ending}No final newline", wrap(tail));
        let project = Project::with(&(before(mark) + &wrap(old) + &after(mark)));
        project.write("out", &output).ok(&["--update"]);

        let updated = project.read("a.md");
        let longer = (3..60).map(|length| mark[..1].repeat(length)).find(|mark| updated.starts_with(&before(mark)));
        prop_assert!(longer.is_some_and(|mark| updated.ends_with(&after(&mark))), "{updated}");
        prop_assert!(ending == "\n" || !updated.replace(ending, "").contains('\n'), "{updated}");
        prop_assert_eq!(project.write("log", "").json(&[]).each("status"), ["passed"], "{}", updated);
        prop_assert_eq!(project.read("log"), "1\n2\n");
        project.ok(&["--update"]);
        prop_assert_eq!(project.read("a.md"), updated);
        // What was recorded is no pattern that takes anything.
        project.write("out", [&output[..], b"\nmore\n"].concat()).run(&[]).exits(1);
    }
}
