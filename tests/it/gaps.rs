//! What `lint` lists, what closes a gap, and what only seems to.

use crate::kit::*;

const REAL: &str = "test -f a.md";

fn real(keys: &str) -> String {
    sh_with(keys, REAL)
}

fn with(settings: &str, body: &str) -> String {
    format!("---\nspecrun: {{ {settings} }}\n---\n{body}")
}

/// Compares what each spec has gaps of, in sorted order.
#[track_caller]
fn gaps(cases: &[(String, &str)]) {
    let mut wrong = Vec::new();
    for (spec, expected) in cases {
        let ran = Project::with(spec).write("pages.json", r#"[{"route": "/cart"}]"#).json(&["lint", "a.md"]);
        let mut got = ran.field("gaps", "of");
        got.sort();
        if got.join(" ") != *expected || ran.code != i32::from(!expected.is_empty()) {
            wrong.push(format!(
                "{spec}expected {expected:?}; got {got:?}, exit {}: {:?}",
                ran.code,
                ran.field("diagnostics", "message")
            ));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
}

#[test]
fn a_covers_key_closes_a_gap_at_the_level_that_the_id_needs() {
    let row = |priority: &str| format!("| ID | Text | Priority |\n|-|-|-|\n| FR-1 | Pay | {priority} |\n\n");
    gaps(&[
        (row("Should") + &real("covers=FR-1 level=could"), ""),
        (row("Should") + &real(""), "FR-1"),
        (row("Must") + &real("covers=FR-1 level=should"), "FR-1"),
        (row("Must") + &row("Could") + &real("covers=FR-1 level=could"), "FR-1"),
        ("- LEX-1: A\n- LEX-2: B\n\n".to_owned() + &real("covers=LEX-1"), "LEX-2"),
    ]);
}

#[test]
fn a_parent_needs_all_its_children() {
    let story = "## US-1: A\n- AC-1: B\n### EPIC-1: C\n- AC-2: D\n## Checks\n";
    gaps(&[
        (format!("{story}{}", real("covers=AC-1,AC-2")), ""),
        (format!("{story}{}", real("covers=AC-1")), "AC-2 US-1"),
        (format!("## US-1: A\n### AC-1: B\n## US-2: C\n### AC-1: D\n{}", real("")), "AC-1 US-1"),
    ]);
}

#[test]
fn the_policy_asks_for_more() {
    let judged = |covers: &str, layer: &str| {
        let judge = yaml(&format!("id: look\njudge: human\nlayer: {layer}\ncovers: [{covers}]"));
        with("policy: { judged: true }", &format!("- FR-1: A\n- REF-1: B\n\n{}{judge}", real("covers=FR-1,REF-1")))
    };
    let route = |route: &str| {
        with("policy: { pages: pages.json }", &real(&format!("id=walk journey=ui-journey route={route}")))
    };
    gaps(&[
        (judged("FR-1, REF-1", "L3"), ""),
        (judged("FR-1, REF-1", "L2"), "REF-1"),
        (judged("REF-1", "L3"), "FR-1"),
        (judged("FR-1", "L3"), "REF-1 look"),
        (route("/cart"), ""),
        (route("/gone"), "walk"),
        (with("policy: { documents: [a.md, vision.md] }", &real("")), "vision.md"),
    ]);
}

#[test]
fn a_waiver_excuses_only_the_gap_that_it_names() {
    let waiver = |of: &str| format!("waivers: [{{ reason: Next release., by: lead, of: {of} }}]");
    let judged = |of: &str, body: &str| with(&format!("policy: {{ judged: true }}, {}", waiver(of)), body);
    gaps(&[
        (with(&waiver("FR-01"), "- FR-1: A\n- FR-2: B\n"), "FR-2"),
        (with(&waiver("FR-1, until: 2999-01-01"), "- FR-1: A\n"), ""),
        (with(&waiver("FR-1, until: 2020-01-01"), "- FR-1: A\n"), "FR-1"),
        (judged("judged FR-1", &format!("## FR-1: A\n{}", real(""))), ""),
        (judged("judged FR-1", "## FR-1: A\n"), "FR-1"),
        (judged("FR-1", &format!("## FR-1: A\n{}", yaml("judge: human"))), "FR-1"),
    ]);
    let lint = |settings: &str| Project::with(&with(settings, "## US-1: A\n- AC-1: B\n")).run(&["lint", "a.md"]);
    let calls = [
        (format!("delivers: [US-1], {}", waiver("AC-1")), 0),
        (waiver("AC-9"), 1),
        (waiver("AC-1, until: 2020-01-01"), 1),
        ("waivers: [{ of: AC-1, reason: Later. }]".into(), 2),
        ("waivers: [{ of: AC-1, reason: ' ', by: lead }]".into(), 2),
    ];
    let calls = calls.iter().map(|(settings, code)| (settings, lint(settings).exits(*code)));
    insta::assert_snapshot!("waivers", transcript(calls));
    Project::with(&with(&waiver("FR-1"), &format!("## FR-1: A\n{}", sh("false")))).run(&[]).exits(1);

    let project = Project::new();
    project.write("a.spec.md", "- FR-1: A\n").write("more/a.spec.md", "- FR-1: B\n");
    project.write("specrun.yaml", waiver("FR-1")).run(&["lint"]).exits(1).says("2 gaps").says("PATH::FR-1");
    let exact = project.write("specrun.yaml", waiver("'a.spec.md::FR-1'")).json(&["lint"]);
    assert_eq!(exact.field("gaps", "file"), ["more/a.spec.md"]);
    let project = Project::with(&with(&format!("sources: [prd.md], {}", waiver("FR-1")), "- FR-1: A\n"));
    assert_eq!(project.write("prd.md", "- FR-1: B\n").json(&["lint"]).field("gaps", "file"), ["prd.md"]);
}

#[test]
fn another_spec_closes_a_gap_unless_it_is_invalid() {
    let project = Project::with("- FR-1: A\n");
    project.write("b.md", sh_with("covers=a.md::FR-1", "touch ran")).ok(&["lint", "a.md"]);
    assert!(!project.has("ran"));
    project.write("b.md", real("covers=a.md::FR-1 timout=1s")).run(&["lint", "a.md"]).exits(1);
}

#[test]
fn a_pasted_block_stays_red_until_it_is_filled_in() {
    let project = Project::with("- FR-1: Pay\n\nChecks:\n\n");
    let shown = project.run(&["lint", "a.md"]).exits(1).says("a.md:1").stdout;
    let block = &shown[shown.find("  ```").unwrap()..shown.rfind("```").unwrap() + 4];
    project.write("a.md", project.read("a.md") + block);
    assert_eq!(project.json(&[]).exits(1).each("covers"), [r#"["FR-1"]"#]);
}

#[test]
fn strict_makes_gaps_a_test_in_both_front_ends() {
    let project = Project::with(&format!("## FR-1: A\n{}## FR-2: B\n", real("")));
    let cargo_test =
        || finish(project.command(harness(), &[]).env("CARGO_MANIFEST_DIR", &project.root).env_remove("NEXTEST"), "");
    project.ok(&[]);
    cargo_test().exits(0);

    project.write("specrun.yaml", "strict: true\n");
    assert_eq!(project.json(&[]).exits(1).each("name"), ["a.md::FR-1", "a.md::gaps"]);
    cargo_test().exits(101).says("a.md::gaps").says("FR-2 has no `must` criterion");

    project.write("a.md", project.read("a.md") + &real(""));
    project.ok(&[]);
    cargo_test().exits(0);
}

#[test]
fn a_check_that_cannot_fail_closes_no_gap_and_gets_a_warning() {
    let ran = Project::with(&format!("## FR-1: Pay\n{}", sh("true"))).json(&["lint"]).exits(1);
    assert_eq!([ran.field("gaps", "of"), ran.diagnostics("warning")], [["FR-1"], ["cannot-fail"]]);
}
