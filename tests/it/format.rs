//! What makes a fence a criterion, what its keys mean, and what makes a file invalid.

use crate::kit::*;

#[test]
fn a_mistake_stops_its_file() {
    let mistakes = [
        (fence("sh criteria", "false"), "near-miss", 1),
        (yaml("run: ls\nstdot: a"), "unknown-key", 3),
        (sh_with("covers=REQ-9", "false"), "unknown-id", 1),
        (format!("<!--\n{}", sh("false")), "swallowed-fence", 2),
    ];
    for (mistake, code, line) in mistakes {
        let project = Project::with(&(sh_with("id=first", "touch ran") + &mistake));
        let ran = project.json(&[]);
        assert_eq!(ran.diagnostics("error"), [code], "{mistake}");
        assert_eq!(ran.field("diagnostics", "line"), [(line + 4).to_string()], "{mistake}");
        assert_ne!(ran.field("diagnostics", "hint"), ["null"], "{mistake}");
        assert_eq!([ran.each("name"), ran.each("status")], [["a.md::invalid"], ["error"]], "{mistake}");
        assert!(ran.code == 2 && !project.has("ran"), "{mistake}");
    }
}

#[test]
fn all_errors_show_at_once_and_other_files_still_run() {
    let project = Project::with(&(sh_with("levle=must", "ls") + &yaml("run: ls\nstdout-contains: error: no file")));
    project.write("b.md", sh("touch ran; false"));
    insta::assert_snapshot!("all_errors", redacted(&project.run(&[]).exits(2).text));
    assert!(project.has("ran"));
}

#[test]
fn fences_count_where_commonmark_sees_them() {
    check(&[
        ("- item\n\n  ```sh criterion\n  false\n  ```\n".into(), "failed"),
        ("> ~~~bash CRITERION\n> false\n> ~~~\n".into(), "failed"),
        (format!("\u{feff}{}", console("$ echo a\na").replace('\n', "\r\n")), "passed"),
        (format!("<details>\n\n{}</details>\n", fence("shell criterion", "false")), "failed"),
        (fence("criterion", "run: false") + &fence("yml criterion", "run: ls"), "failed passed"),
        (format!("---\n{}---\n", sh("false")), "failed"),
        (sh("ls") + &fence("sh", "false"), "passed"),
        (format!("{}````markdown\n{}````\n", sh("ls"), sh("false")), "passed"),
    ]);
}

#[test]
fn a_commented_criterion_and_another_tools_fence_only_warn() {
    let project = Project::with(&format!("{}<!--\n{}-->\n", sh("ls"), sh("false")));
    assert_eq!(project.json(&[]).exits(0).diagnostics("warning"), ["switched-off"]);
    project.write("a.md", sh("ls")).write("bench.md", fence("rust criterion", "fn main() {}"));
    let ran = project.json(&[]).exits(0);
    assert_eq!(ran.field("diagnostics", "file"), ["bench.md"]);
}

#[test]
fn names_text_and_covers_come_from_the_place() {
    let spec = [
        &sh("ls"),
        "# Tax & Totals\n\n",
        &sh("ls"),
        "## REQ-1: Tax\n\nIt is added.\n\n",
        &sh("ls"),
        &sh_with("text=\"Own words\"", "ls"),
        "- RL-1: No loss\n  ```sh criterion\n  ls\n  ```\n\n## Other\n\n- REF-1: Sketch\n\n",
        &sh_with("id=own covers=RL-01 level=important", "ls"),
    ];
    let ran = Project::with(&spec.concat()).json(&["list"]).exits(0);
    assert_eq!(ran.each("id"), ["criterion", "tax-totals", "REQ-1", "REQ-1#2", "RL-1", "own"]);
    assert_eq!(ran.each("text")[1..4], ["Tax & Totals", "It is added.", "Own words"]);
    assert_eq!(ran.each("covers")[1..], ["[]", r#"["REQ-1"]"#, r#"["REQ-1"]"#, r#"["RL-1","REQ-1"]"#, r#"["RL-1"]"#]);
    assert_eq!(ran.each("level")[4..], ["must", "should"]);
    assert_eq!(ran.field("ids", "kind"), ["requirement", "risk", "reference"]);
}

#[test]
fn keys_decide_whether_and_where_it_runs() {
    let (here, elsewhere) = if cfg!(target_os = "macos") { ("os=macos", "os=linux") } else { ("os=linux", "os=macos") };
    check(&[
        (sh_with(here, "false") + &sh_with(elsewhere, "false"), "failed skipped"),
        (sh("ls") + &sh_with("pending", "false") + &yaml("pending: no API yet"), "passed pending pending"),
        (sh_with("pending=false", "false"), "failed"),
        (sh_with("level=could", "false"), "failed"),
        (sh("test -f a.md") + &sh_with("sandbox", "test -f a.md"), "passed failed"),
        (sh_with("cwd=..", "test -d tmp") + &sh_with("cwd=nowhere", "ls"), "passed error"),
        (yaml("run: echo $V\nenv: { V: 1.10 }\nstdout: '1.10'") + &sh("test -z \"$V\""), "passed passed"),
    ]);
}

#[test]
fn a_long_command_may_wrap() {
    check(
        &["run: test a\n  = a", "run:\n  test a = a\nexit: 0", "run:\n  test\n  -d .", "run: >\n  test a\n  = a"]
            .map(|body| (yaml(body), "passed")),
    );
}
