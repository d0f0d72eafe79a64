//! Files that are kept with a result.

use crate::kit::*;
use serde_json::{Value, json};

/// Writes the start of a PNG, which is all that specrun looks at.
pub const SHOT: &str = r#"printf '\x89PNG\r\n\x1a\n\0\0' > "$SPECRUN_ARTIFACTS/shot.png""#;

fn writes(name: &str, text: &str) -> String {
    format!("echo {text} > \"$SPECRUN_ARTIFACTS/{name}\"\n")
}

/// The artifacts of each criterion, as `name=content`.
fn kept(project: &Project, ran: &Ran) -> Vec<String> {
    let artifact = |each: &Value| {
        format!("{}={}", each["name"].as_str().unwrap(), project.read(each["path"].as_str().unwrap()).trim_end())
    };
    let of = |criterion: &Value| {
        criterion["artifacts"].as_array().into_iter().flatten().map(artifact).collect::<Vec<_>>().join(" ")
    };
    ran.json()["criteria"].as_array().unwrap().iter().map(of).collect()
}

#[track_caller]
fn keeps(project: &Project, expected: &[&str]) -> Ran {
    let ran = project.json(&["a.md", "-j1"]);
    assert_eq!(kept(project, &ran), expected, "{}", ran.text);
    assert_eq!(project.outside("tmp").read_dir().unwrap().count(), 0);
    ran
}

fn runs(project: &Project) -> Vec<String> {
    let names = project.root.join(".specrun/artifacts").read_dir().unwrap();
    let mut names: Vec<String> = names.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| name.starts_with(|c: char| c.is_ascii_digit()));
    names.sort();
    names
}

#[test]
fn each_criterion_keeps_its_own_whoever_writes_them() {
    let empty = sh("test -z \"$(ls -A \"$SPECRUN_ARTIFACTS\")\"");
    let spec = [
        empty.clone(),
        sh("./report"),
        empty.clone(),
        sh(&format!("mkdir \"$SPECRUN_ARTIFACTS/logs\"\n{}false", writes("logs/a b.txt", "two"))),
        sh("rmdir \"$SPECRUN_ARTIFACTS\""),
        sh("chmod 0 \"$SPECRUN_ARTIFACTS\""),
        empty,
        "## Torn down\n\n".to_owned() + &fence("sh teardown", &writes("last", "three")) + &sh("test -f report"),
    ];
    let project = Project::with(&spec.concat());
    project.write_program("report", &format!("#!/bin/sh\n{}", writes("r.txt", "one")));
    let ran = keeps(&project, &["", "r.txt=one", "", "logs/a b.txt=two", "", "", "", "last=three"]);
    assert_eq!(ran.each("status").join(" "), "passed passed passed failed passed passed passed passed");
    let text = project.run(&["a.md"]).exits(1).says("artifact: .specrun/artifacts/").says("/logs/a_b.txt\n").text;
    assert!(!text.contains("r.txt"));
}

#[test]
fn criteria_that_keep_nothing_share_one_folder_and_leave_none() {
    let project = Project::with(&sh("echo \"$SPECRUN_ARTIFACTS\" >> seen").repeat(5));
    keeps(&project, &[""; 5]);
    let seen = project.read("seen");
    assert!(seen.lines().all(|line| line.starts_with('/') && seen.starts_with(line)));
    assert!(!project.has(".specrun/artifacts"));
}

#[test]
fn a_glob_keeps_only_what_the_criterion_wrote() {
    let spec = [
        sh_with(
            "artifacts=out/*.log,**/*.{csv,tsv}",
            "echo 1 > out/new.log; echo 2 > out/new.txt; echo 3 > out/deep/t.csv",
        ),
        sh_with("artifacts=out/*.log", "echo 4 > out/new.log"),
        sh_with("artifacts=out", "test -f out/new.log"),
        sh_with("artifacts=out/", "echo 5 > out/deep/five"),
        sh_with("artifacts=*.log sandbox", "echo 6 > in.log"),
        sh_with("artifacts=${SPECRUN_TMP}/*.log", "echo 7 > \"$SPECRUN_TMP/t.log\""),
        "## Moved\n\n".to_owned() + &fence("sh setup", "cd out") + &sh_with("artifacts=*.log", "echo 8 > moved.log"),
    ];
    let project = Project::with(&spec.concat());
    project.write("out/old.log", "0").write("out/deep/old.csv", "0");
    let expected = [
        "out/new.log=1 out/deep/t.csv=3",
        "out/new.log=4",
        "",
        "out/deep/five=5",
        "in.log=6",
        "t.log=7",
        "moved.log=8",
    ];
    keeps(&project, &expected);
    keeps(&project, &expected);
    check(&[(sh_with("artifacts=a**b", "test -f a.md"), "invalid: invalid-value")]);
}

#[test]
fn each_case_and_each_try_has_its_own() {
    let tried =
        "echo >> tries\nwc -l < tries | tr -d ' ' > \"$SPECRUN_ARTIFACTS/n\"\ngrep -q 3 \"$SPECRUN_ARTIFACTS/n\"";
    let cases = yaml("run: echo $N > \"$SPECRUN_ARTIFACTS/n\"\ncases: [{N: a/b}, {N: a-b}]");
    keeps(&Project::with(&(sh_with("retries=3", tried) + &cases)), &["n=3 try-1/n=1 try-2/n=2", "n=a/b", "n=a-b"]);
}

#[test]
fn names_that_would_share_a_file_do_not() {
    let both = writes("a b", "1") + &writes("a_b", "2") + &writes("x.log", "3") + "echo 4 > x.log";
    keeps(&Project::with(&sh_with("artifacts=x.log", &both)), &["a b=1 a_b=2 x.log=3 x-2.log=4"]);
}

#[test]
fn links_and_special_files_are_not_followed() {
    let odd = "cd \"$SPECRUN_ARTIFACTS\"\nln -s \"$SPECRUN_ROOT/own/f\" file\nln -s \"$SPECRUN_ROOT/own\" folder\nmkfifo pipe";
    let spec = [
        sh(odd),
        sh("rmdir \"$SPECRUN_ARTIFACTS\"\nln -s \"$PWD/own\" \"$SPECRUN_ARTIFACTS\""),
        sh_with("artifacts=way/*", "ln -s own way\necho 1 > way/g"),
    ];
    let project = Project::with(&spec.concat());
    let ran = keeps(project.write("own/f", "mine"), &["", "", ""]).exits(0);
    let notes = [
        "`file` was not kept: links are not followed",
        "`folder` was not kept: links are not followed",
        "`pipe` was not kept: it is not a regular file",
    ];
    assert_eq!((&ran.json()["criteria"][0]["artifact_notes"], &*project.read("own/f")), (&json!(notes), "mine"));
}

#[test]
fn past_a_limit_there_is_a_note_and_the_status_stands() {
    let big = "dd if=/dev/null of=\"$SPECRUN_ARTIFACTS/big\" bs=1 seek=33554433 2>/dev/null";
    let many = "for n in {101..203}; do echo > \"$SPECRUN_ARTIFACTS/$n\"; done";
    let full = "for run in .specrun/artifacts/*; do printf 1073741824 > \"$run/.size\"; done\n".to_owned()
        + &writes("late", "1");
    let project = Project::with(&[sh(big), sh(many), sh(&full)].concat());
    let ran = project.ok(&["a.md", "-j1"]).says("`big` was not kept: it is larger than 32 MiB");
    ran.says("3 more files not kept: a criterion keeps at most 100")
        .says("`late` was not kept: a run keeps at most 1 GiB");
    assert_eq!(project.json(&["a.md", "-j1"]).json()["criteria"][1]["artifacts"].as_array().unwrap().len(), 100);

    let blocked = Project::with(&sh(&writes("r", "1")));
    blocked
        .write(".specrun/artifacts", "")
        .ok(&["a.md"])
        .says("no artifact was kept: cannot write in .specrun/artifacts");
}

#[test]
fn the_last_ten_runs_are_kept_and_one_that_is_under_way() {
    let nested = sh("for n in {1..11}; do specrun b.md; done");
    let project = Project::with(&(sh(&writes("r", "outer")) + &nested));
    project.write("b.md", sh(&writes("r", "inner"))).write(".specrun/artifacts/mine/notes", "");
    keeps(&project, &["r=outer", ""]).exits(0);
    let before = runs(&project);
    project.ok(&["b.md"]);
    assert_eq!((before.len(), &runs(&project)[..9]), (11, &before[2..]));
    assert!(project.has(".specrun/artifacts/mine/notes"));
}

#[test]
fn secrets_are_masked_in_what_is_kept() {
    let setup = fence("sh setup", "export SHOP_TOKEN=$(echo tea-for-two | tr a-z A-Z)");
    keeps(&Project::with(&(setup + &sh(&writes("$SHOP_TOKEN.log", "sent $SHOP_TOKEN")))), &["***.log=sent ***"]);
}

#[test]
#[ignore = "needs git"]
fn neither_git_nor_the_gate_sees_them() {
    let body = writes(".gitignore", "'!*'") + &writes("a.md", "'## REQ-9: More'") + "test -f a.md";
    let spec = |keys: &str| format!("## REQ-1: One\n\n{}", sh_with(keys, &body));
    let project = Project::with(&spec("inputs=**"));
    project.write("src", "").write("specrun.yaml", "scope: [src]\n").commit("base").branch("work");
    project.ok(&["gate", "--base", "main"]);
    assert_eq!((&*project.git(&["status", "--porcelain"]), runs(&project).len()), ("", 1));
    project.ok(&["--record"]);
    project.ok(&["--cache"]);
    assert_eq!(project.json(&["--cache"]).each("cached"), ["true"]);
    project.write("a.md", spec("inputs=** artifacts=*.log")).ok(&["gate", "--base", "main"]);
    assert_eq!(project.json(&["status"]).each("stale"), ["false"]);
}

#[test]
fn html_shows_them_and_junit_attaches_them() {
    let binary = r#"printf 'PK\0' > "$SPECRUN_ARTIFACTS/trace.zip""#;
    let project = Project::with(&sh(&format!("{SHOT}\n{binary}\n{}false", writes("<i>.html", "'<script>'$((6*7))"))));
    let ran = project.json(&["a.md", "--report", "html=r.html", "--report", "junit=r.xml"]).exits(1);
    let (page, junit) = (project.read("r.html"), project.read("r.xml"));
    assert!(page.contains("<img src=\"data:image/png;base64,iVBORw0KGgoAAA==\" alt=\"Artifact: shot.png\">"));
    assert!(page.contains("&lt;script&gt;42") && page.contains("<b>trace.zip</b>"));
    assert!(!page.contains("<script") && !page.contains("<i>"));
    let artifacts = ran.json()["criteria"][0]["artifacts"].take();
    assert_eq!(junit.matches("[[ATTACHMENT|").count(), 3);
    for artifact in artifacts.as_array().unwrap() {
        assert!(junit.contains(&format!("[[ATTACHMENT|{}]]", artifact["path"].as_str().unwrap())), "{junit}");
    }
}

#[test]
fn merge_carries_them_and_shows_no_other_file() {
    let project = Project::with(&sh(&(writes("r.txt", "$((6*7))x") + "false")));
    let mut part = project.json(&["a.md", "--partition", "hash:1/1"]).json();
    project.write("1.json", part.to_string()).write("private", "for my eyes");
    assert_eq!(kept(&project, &project.json(&["merge", "1.json"])), ["r.txt=42x"]);
    project.run(&["merge", "1.json", "--format", "html"]).says("42x");
    std::os::unix::fs::symlink(&project.root, project.root.join(".specrun/artifacts/way")).unwrap();
    for path in ["private", ".specrun/artifacts/../../private", ".specrun/artifacts/way/private"] {
        part["criteria"][0]["artifacts"][0]["path"] = path.into();
        let page = project.write("2.json", part.to_string()).run(&["merge", "2.json", "--format", "html"]).exits(1);
        assert!(!page.text.contains("for my eyes"), "{path}");
    }
    std::fs::remove_dir_all(project.root.join(".specrun")).unwrap();
    project.run(&["merge", "1.json", "--format", "html"]).says("it cannot be read here");
}

#[test]
fn the_processes_of_one_nextest_run_share_a_folder() {
    let project =
        Project::with(&["one", "two"].map(|id| sh_with(&format!("id={id}"), &(writes("r", id) + "false"))).concat());
    for (run, test, folders) in [("1", "a.md::one", 1), ("1", "a.md::two", 1), ("2", "a.md::one", 2)] {
        let mut command = project.command(harness(), &["--exact", test]);
        command.env("CARGO_MANIFEST_DIR", &project.root).env("NEXTEST_RUN_ID", run);
        finish(&mut command, "").exits(101).says("artifact: .specrun/artifacts/");
        assert_eq!(runs(&project).len(), folders);
    }
}

/// A suite whose tests attach a file of the project, one of its temporary folder, and one that is missing.
fn attaching(spec: &str) -> Project {
    let script = r#"echo one > own.txt; echo two > "$TMPDIR/page.txt"; echo three > other.txt
attach() { for file; do echo "[[ATTACHMENT|$file]]"; done; }
cat > "$SPECRUN_JUNIT" <<END
<testsuite>
<testcase classname="cart" name="adds"><system-out>$(attach "$PWD/own.txt" "$PWD/gone.txt")</system-out></testcase>
<testcase classname="cart" name="pays"><failure message="1 &lt;b&gt; 2"/><system-out>$(attach "$TMPDIR/page.txt")</system-out></testcase>
<testcase classname="cart" name="ships"><skipped message="no carrier yet"/></testcase>
<testcase classname="other" name="idles"><system-out>$(attach "$PWD/other.txt")</system-out></testcase>
</testsuite>
END"#;
    let project = Project::with(spec);
    project.write("suite.sh", script).write("specrun.yaml", "suites: { own: { run: bash suite.sh } }\n");
    project
}

#[test]
fn a_selected_test_brings_its_attachments() {
    let project = attaching(&(fence("tests criterion", "adds") + &fence("tests criterion", "cart")));
    let ran = keeps(&project, &["adds/own.txt=one", "pays/page.txt=two adds/own.txt=one"]);
    assert_eq!(
        ran.json()["criteria"][0]["artifact_notes"],
        json!(["`adds/gone.txt` was not kept: there is no such file"])
    );
}

#[test]
fn an_attachment_outlasts_the_nextest_process_that_ran_the_suite() {
    let project = attaching(&(fence("tests criterion id=one", "idles") + &fence("tests criterion id=two", "pays")));
    let run = |test: &str| {
        let mut command = project.command(harness(), &["--exact", test]);
        finish(command.env("CARGO_MANIFEST_DIR", &project.root).env("NEXTEST_RUN_ID", &project.root), "")
    };
    run("a.md::one").exits(0);
    run("a.md::two").exits(101).says("/pays/page.txt\n");
}

#[test]
fn html_lists_the_selected_tests_with_the_worst_first() {
    let project = attaching(&fence("tests criterion allow=skipped", "cart"));
    let page = project.run(&["a.md", "--format", "html"]).says("3 tests: 1 failed, 1 skipped, 1 passed").stdout;
    let place = |name: &str| page.find(&format!("<span class=\"name\">cart::{name}</span>")).unwrap();
    assert!(place("pays") < place("ships") && place("ships") < place("adds") && !page.contains("idles</span>"));
    assert!(page.contains("no carrier yet") && page.contains("1 &lt;b&gt; 2"));
}
