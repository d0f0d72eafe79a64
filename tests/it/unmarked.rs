//! `--unmarked` and the setting of that name: a README as it is.

use crate::kit::*;

fn session(body: &str) -> String {
    fence("console", body)
}

fn readme(text: &str) -> Project {
    let project = Project::with(text);
    project.write("specrun.yaml", "unmarked: [a.md]\n");
    project
}

#[track_caller]
fn check_readmes(cases: &[(String, &str)]) {
    for (text, expected) in cases {
        let ran = readme(text).json(&[]);
        assert_eq!(ran.each("status").join(" "), *expected, "{text}{}", ran.text);
    }
}

#[test]
fn a_session_is_read_as_a_person_reads_it() {
    let passing = [
        "$ echo unchecked\n\n$ echo 1\n1",
        "$ echo a \\\n    b\na b",
        "$ echo a \\\n> b\na b",
        "$ echo a \\\\\na \\",
        "$ echo a # \\\na",
        "$ echo a |\n  tr a b\nb",
        "$ cat <<END\n$ a\n# b\nEND\n\\$ a (re)\n# b",
        "$ cat <<END\n> a\n> END\na",
        "$ echo 'a\nb'\na\nb",
        "$ echo '> a'\n> a",
        "# First\n$ echo a\na\n\n# Then\n# this\n\n$ echo b\nb",
        "$ echo a\na\n$",
        "$ (exit 3)\n$ echo $?\n3",
        "$ echo no; false\n[exit 1]\n# Go on\n$ ls",
    ];
    let failing = [
        "$ false",
        "$ true\n$ echo $?\n3",
        "$ (exit 2)\n$ echo $?\n3",
        "$ false\n$ echo $?",
        "$ echo a\nb",
        "$ echo a \\\n  b\na",
        "$ echo '> a'\n> b",
        "$ echo a\n# b",
        "$ echo a\n# b\n$",
        "$ echo a\n#b\n$ ls",
        "$ printf '# a\\nb\\n'\n# c\nb\n$ ls",
    ];
    check_readmes(&passing.map(|body| (session(body), "passed")));
    check_readmes(&passing.map(|body| (session(body).replace('\n', "\r\n"), "passed")));
    check_readmes(&failing.map(|body| (session(body), "failed")));
    check_readmes(&[(session("$ echo 'a\na\n$ echo b'"), "error")]);
}

#[test]
fn a_command_that_fails_shows_the_output_that_was_not_compared() {
    readme(&session("$ echo no | tr no NO; false")).run(&[]).exits(1).says("│ NO");
}

#[test]
fn only_sessions_run_and_only_when_asked() {
    let text = fence("sh", "exit 9") + &fence("Shell-Session title=\"A\"", "$ false") + &fence("text", "$ false");
    let project = Project::with(&text);
    project.run(&[]).exits(2).says("specrun --unmarked");
    project.run(&["--unmarked", "a.md"]).exits(1).says("1 failed").says("rerun: specrun --unmarked a.md::criterion");
    project.write("specrun.yaml", "unmarked: ['docs/*.md']\n").write("docs/b.md", session("$ ls"));
    project.write("docs/prose.md", "Words.\n");
    assert_eq!(project.json(&[]).exits(0).each("name"), ["docs/b.md::criterion"]);
    project
        .write("a.md", "---\nspecrun: { unmarked: [a.md] }\n---\n")
        .run(&[])
        .exits(2)
        .says("move it to specrun.yaml");
}

#[test]
fn what_cannot_run_is_mentioned() {
    for (text, warnings) in [
        (session("% ls"), 1),
        (session("me@home:~$ false\n$ ls"), 1),
        ("=== \"Tab\"\n\n    ```console\n    $ false\n    ```\n\n".to_owned(), 1),
        (format!("<!-- specrun: skip -->\n{}", session("% ls")), 0),
        (format!("<!--\n{}-->\n\n", session("$ false")), 0),
    ] {
        let ran = readme(&(text + &session("$ ls"))).json(&[]).exits(0);
        assert_eq!(ran.diagnostics("warning"), vec!["not-run"; warnings]);
    }
    readme(&session("% ls")).run(&["a.md"]).exits(2).says("has no command");
    readme("").write("a.md", b"\xff```console\n$ ls\n```\n").write("b.md", sh("ls")).run(&[]).exits(2).says("UTF-8");
}

#[test]
fn a_skip_that_is_not_read_lets_nothing_run() {
    for comment in
        ["<!-- specrun: skp -->", "<!-- specrun skip -->", "<!-- specrun: ignore -->", "<!-- specrun: skip -->\nWords."]
    {
        let project = readme(&format!("{comment}\n{}", session("$ touch \"$SPECRUN_ROOT/ran\"")));
        assert_eq!(project.json(&[]).exits(2).diagnostics("error"), ["marker"]);
        assert!(!project.has("ran"));
    }
}

#[test]
fn update_keeps_comments_and_leaves_unchecked_output_out() {
    let text = session("# One\n$ echo hidden\n$ echo a \\\n    b\nold\n\n# Two\n$ echo c\nc");
    let project = readme(&text);
    project.ok(&["--update"]);
    assert_eq!(project.read("a.md"), text.replace("old", "a b"));

    // With no line under it, the command would be unchecked from then on.
    let text = session("$ ls\nold");
    project.write("a.md", &text).run(&["--update"]).exits(1).says("not updated");
    assert_eq!(project.read("a.md"), text);
}

#[test]
fn diff_sees_a_readme_being_let_off() {
    let text = session("$ cat \"$SPECRUN_ROOT/specrun.yaml\"\nunmarked: [a.md]");
    let project = readme(&text);
    project.write("b.md", sh("test -f a.md")).commit("first").ok(&["gate", "--base", "main"]);
    project.replace("a.md", "\nunmarked: [a.md]", "").run(&["diff", "--base", "main"]).exits(1).says("loosened");
    project
        .write("a.md", text)
        .write("specrun.yaml", "")
        .run(&["diff", "--base", "main"])
        .exits(1)
        .says("is no spec any more");
    assert_ne!(project.run(&["gate", "--base", "main"]).code, 0);
}

#[test]
fn the_harness_runs_them_too() {
    let project = readme(&(session("$ word=tea") + &session("$ echo $word\ntea") + &session("$ false")));
    let run = |arguments: &[&str]| {
        finish(project.command(harness(), arguments).env("CARGO_MANIFEST_DIR", &project.root).env_remove("NEXTEST"), "")
    };
    run(&[]).exits(101).says("2 passed; 1 failed");
    run(&["--exact", "a.md::criterion#2"]).exits(0).says("1 passed");
}

#[test]
fn the_sessions_are_one_chain_in_a_sandbox() {
    let (first, last) =
        (session("$ word=tea\n$ touch made"), session("$ touch more\n$ echo $word; ls\ntea\nmade\nmore"));
    let own = sh("test -f a.md -a -z \"${word:-}\"");
    for (text, statuses) in [
        (format!("{first}# Later\n\n{last}"), "passed passed"),
        (format!("{own}{first}{last}"), "passed passed passed"),
        (format!("{first}{own}{last}"), "passed passed passed"),
        (format!("{first}{}{last}", sh_with("continues", "test -f made")), "passed passed passed"),
        (format!("---\nspecrun: {{ defaults: {{ sandbox: false }} }}\n---\n{first}{last}"), "passed passed"),
        (format!("{}{last}", session("$ false")), "failed error"),
    ] {
        let project = readme(&text);
        assert_eq!(project.json(&[]).each("status").join(" "), statuses, "{text}");
        assert!(!project.has("made") && !project.has("more"), "{text}");
    }
}

#[test]
fn a_marked_criterion_keeps_its_name() {
    let project = Project::with(&(session("$ ls") + &sh("ls")));
    assert_eq!(project.json(&["--unmarked"]).each("id"), ["criterion#2", "criterion"]);
}
