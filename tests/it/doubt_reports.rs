//! Doubts and stale passes in every report, in the ledger and at the gate.

use crate::kit::*;

const TYPO: &str = "file: scr/<old>.c\nabsent: true";
const HINT: &str = "check the spelling";

fn doubted(keys: &str) -> String {
    format!("## REQ-1: Gone\n\n{}", yaml(&format!("{TYPO}{keys}")))
}

#[test]
fn every_format_shows_a_doubt_with_its_line_and_its_hint() {
    let project = Project::with(&doubted(""));
    let places = [
        ("human", "a.md:4"),
        ("json", r#""line": 4"#),
        ("junit", "a.md:4"),
        ("github", "::warning file=a.md,line=4,"),
        ("markdown", "a.md:4"),
        ("sarif", r#""startLine": 4"#),
        ("html", "a.md:4"),
    ];
    project.ok(&["--record"]);
    for (command, (format, place)) in ["run", "gate", "status"].iter().flat_map(|it| places.map(|each| (it, each))) {
        let ran = project.ok(&[command, "--format", format]).says("missing-folder").says(HINT).says(place);
        assert!(!["junit", "markdown", "html"].contains(&format) || !ran.text.contains("<old>"), "{}", ran.text);
    }
    project.ok(&["-q"]).says(HINT).says("1 passed (1 doubted)");
    finish(project.command(harness(), &[]).env("CARGO_MANIFEST_DIR", &project.root), "").exits(0).says(HINT);
}

#[test]
fn a_recorded_doubt_moves_with_its_criterion_and_a_sound_record_has_none() {
    let project = Project::with(&doubted(""));
    project.ok(&["--record"]);
    project.write("a.md", format!("\n\n{}", doubted(""))).ok(&["status"]).says("a.md:6 missing-folder");

    let sound = Project::with(&doubted("\nallow: [missing-folder]"));
    sound.ok(&["--record"]);
    let record = sound.json(&["log"]).field("records", "file").remove(0);
    assert!(!sound.read(&record).contains("doubts"));
}

#[test]
fn merging_and_caching_lose_no_doubt() {
    let project = Project::with(&yaml("scan: ls\nfrom: count\nmax: 0\ninputs: [count]\nretries: 1"));
    project.write("count", "0");
    for _ in 0..2 {
        project.ok(&["--cache"]).says("old-report");
    }
    let part = project.json(&["--partition", "1/1"]);
    project.write("part.json", &part.stdout);
    assert_eq!(project.json(&["merge", "part.json"]).each("doubts"), part.each("doubts"));
}

#[test]
fn only_a_binding_criterion_under_revise_holds_the_gate() {
    let sound = sh("test -f a.md");
    for (policy, keys, verdict) in [
        ("note", "", "accept"),
        ("revise", "", "revise"),
        ("revise", "\nlevel: pitfall", "revise"),
        ("revise", "\nlevel: should", "accept"),
        ("revise", "\nallow: [self-match]", "revise"),
    ] {
        let project = Project::with(&(doubted(keys) + &sound));
        let gate = project.write("specrun.yaml", format!("policy: {{ doubts: {policy} }}")).json(&["gate"]).json();
        assert_eq!(gate["verdict"], verdict, "{policy} {keys}");
        assert!(gate[if verdict == "accept" { "notes" } else { "fixes" }].to_string().contains("missing-folder"));
    }
}

#[test]
#[ignore = "needs git"]
fn allowing_a_doubt_is_looser() {
    let allow = |codes: &str| doubted(&format!("\nallow: [{codes}]"));
    let policy = |value: &str| format!("---\nspecrun: {{ policy: {{ doubts: {value} }} }}\n---\n{}", doubted(""));
    let edits: [(String, String, &[&str]); 6] = [
        (doubted(""), allow("missing-folder"), &["loosened"]),
        (allow("self-match"), allow("missing-folder"), &["loosened"]),
        (allow("self-match, old-report"), allow("self-match"), &["tightened"]),
        (doubted(""), policy("note"), &[]),
        (policy("note"), policy("revise"), &["tightened"]),
        (policy("revise"), policy("note"), &["loosened"]),
    ];
    for (before, after, classes) in edits {
        let project = Project::with(&before);
        project.commit("first");
        let diff = project.write("a.md", &after).json(&["diff", "--base", "HEAD"]);
        assert_eq!(diff.field("changes", "class"), classes, "{after}");
    }
}

#[test]
fn no_format_shows_a_stale_pass_as_a_pass() {
    let project = Project::with(&sh("grep -x 42 answer"));
    project.write("answer", "42\n").ok(&["--record"]);
    project.ok(&["status"]).says("1 passed");
    project.write("answer", "41\n");
    for format in ["human", "junit", "github", "markdown", "sarif"] {
        let ran = project.ok(&["status", "--format", format]).says("stale");
        assert!(!ran.text.contains("passed") && !ran.text.contains('✓'), "{}", ran.text);
    }
    project.ok(&["status", "--format", "junit"]).says("<skipped");
    let json = project.json(&["status"]);
    assert_eq!([json.each("status"), json.each("stale")], [["passed"], ["true"]]);
}
