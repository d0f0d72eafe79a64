//! Covering statements, their gaps, standings and changes.

use crate::kit::*;
use serde_json::Value;

const LATE: &str = "WHEN a loan is late THEN the library SHALL remind.";
const LOST: &str = "WHEN a book is lost THEN the library SHALL charge.";
const PASSES: &str = "test -f prd.md";
const FAILS: &str = "test -f nothing";

fn prd(first: &str, second: &str) -> String {
    let requirement = |number: u8| format!("### Requirement {number}\n\n#### Acceptance Criteria\n\n");
    format!("{}1. {first}\n2. {second}\n\n{}1. It SHALL renew a loan.\n", requirement(1), requirement(2))
}

fn spec(settings: &str, blocks: &[(&str, &str)]) -> String {
    let blocks: String = blocks.iter().map(|(keys, command)| sh_with(keys, command)).collect();
    format!("---\nspecrun: {{ sources: [prd.md], {settings} }}\n---\n{blocks}")
}

fn project(settings: &str, blocks: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("prd.md", prd(LATE, LOST)).write("a.md", spec(settings, blocks));
    project
}

/// How many requirements, and how many statements.
fn verified(ran: &Ran) -> [Value; 2] {
    ["requirements", "statements"].map(|what| ran.json()["summary"][what]["verified"].clone())
}

#[test]
fn a_statement_is_due_by_policy_by_a_named_sibling_or_by_delivery() {
    let all = "policy: { statements: true }";
    let waived = |of: &str| format!("{all}, waivers: [{{ of: '{of}', reason: Later., by: Someone }}]");
    let cases = [
        ("", "covers=Requirement-1", "Requirement-2"),
        ("", "covers=1.2", "Requirement-1/1 Requirement-2"),
        ("", "covers=prd.md::requirement-1/2", "Requirement-1/1 Requirement-2"),
        ("", "covers=prd.md#Requirement-1/2", "Requirement-1/1 Requirement-2"),
        (
            "",
            "covers=1.1,1.2,2.1 level=should",
            "Requirement-1 Requirement-1/1 Requirement-1/2 Requirement-2 Requirement-2/1",
        ),
        (all, "covers=Requirement-1,2.1", "Requirement-1/1 Requirement-1/2"),
        ("delivers: [Requirement-1/2]", "covers=Requirement-1", "Requirement-1/2"),
        ("delivers: [Requirement-1/2]", "covers=1.2", ""),
        ("delivers: [Requirement-1]", "covers=1.2", "Requirement-1/1"),
        (&waived("Requirement-1"), "covers=2.1", ""),
        (&waived("2.1"), "covers=1.1,1.2", ""),
        (&waived("Requirement-1/1"), "covers=2.1", "Requirement-1 Requirement-1/2"),
    ];
    for (settings, keys, expected) in cases {
        let ran = project(settings, &[(keys, PASSES)]).json(&["lint", "a.md"]);
        assert_eq!(ran.diagnostics("error"), [""; 0], "{settings} {keys}");
        assert_eq!(ran.field("gaps", "of").join(" "), expected, "{settings} {keys}");
    }
}

#[test]
fn an_unknown_statement_is_an_error_that_names_the_nearest() {
    for (name, nearest) in [("Requirement-1/9", "Requirement-1/2"), ("Requirment-2/1", "Requirement-2/1")] {
        let ran = project("", &[(&format!("covers={name}"), PASSES)]).run(&["lint", "a.md"]);
        ran.exits(2).says(&format!("`{nearest}`"));
    }
}

#[test]
fn only_what_was_checked_in_full_is_verified() {
    let elsewhere = if cfg!(target_os = "macos") { "covers=1.2 os=linux" } else { "covers=1.2 os=macos" };
    let cases = [
        ("covers=1.2", PASSES, [1, 2]),
        ("covers=1.2", FAILS, [0, 1]),
        ("covers=1.2", "true", [0, 1]),
        ("covers=1.2 pending", PASSES, [0, 1]),
        (elsewhere, PASSES, [0, 1]),
        ("covers=1.2 level=could", PASSES, [0, 1]),
        ("covers=Requirement-1", PASSES, [0, 1]),
    ];
    for (keys, command, expected) in cases {
        let ran = project("", &[("covers=1.1", PASSES), (keys, command)]).json(&["a.md"]);
        assert_eq!(verified(&ran), expected, "{keys} {command}");
    }
}

#[test]
fn a_run_that_leaves_a_criterion_out_does_not_verify_what_it_covers() {
    let project = project("", &[("covers=1.1", PASSES), ("covers=1.2", PASSES)]);
    let filtered = project.json(&["a.md", "--covers", "1.2"]);
    assert_eq!((filtered.each("name").len(), verified(&filtered)), (1, [0.into(), 1.into()]));
    project.write("b.md", spec("", &[("covers=1.1", FAILS)]));
    assert_eq!(project.json(&["a.md"]).field("statements", "standing"), ["unchecked", "verified", "unchecked"]);
    assert_eq!(project.json(&["gate", "a.md"]).field("statements", "standing"), ["failing", "verified", "unchecked"]);
    project.write("b.md", spec("", &[("covers=1.1 levle=must", FAILS)]));
    assert_eq!(verified(&project.json(&["a.md"])), [0, 0]);
}

#[test]
fn a_heading_is_not_verified_by_one_of_the_requirements_under_it() {
    let start = format!("## US-1: Ship\n\n### FR-1: By air\n\n{}### FR-2: By sea\n\n", sh("test -f a.md"));
    let count = |text: &str| Project::with(text).json(&["a.md"]).json()["summary"]["requirements"]["verified"].clone();
    assert_eq!(count(&start), 1);
    assert_eq!(count(&(start + &sh("test -s a.md"))), 3);
}

#[test]
fn one_case_of_several_verifies_nothing() {
    let project = project("", &[]);
    project
        .write("a.md", spec("", &[]) + &yaml("id: rows\ncovers: '2.1'\nrun: test -f prd.md\ncases: [{n: 1}, {n: 2}]"));
    let whole = project.json(&["a.md"]);
    assert_eq!(verified(&whole), [1, 1]);
    assert_eq!(verified(&project.json(&[&whole.each("name")[0]])), [0, 0]);
}

#[test]
fn a_stale_pass_verifies_nothing() {
    let project = project("", &[("covers=2.1", PASSES)]);
    assert_eq!(verified(&project.json(&["status"])), [0, 0]);
    project.ok(&["a.md", "--record"]);
    assert_eq!(verified(&project.json(&["status"])), [1, 1]);
    project.write("product.txt", "new");
    assert_eq!(verified(&project.json(&["status"])), [0, 0]);
}

#[test]
fn merged_partitions_verify_what_the_whole_run_does() {
    let keys: Vec<String> = (0..8).map(|number| format!("id=c{number} covers=1.{}", number % 2 + 1)).collect();
    let project = project("", &keys.iter().map(|keys| (keys.as_str(), PASSES)).collect::<Vec<_>>());
    for part in ["1", "2"] {
        let ran = project.json(&["a.md", "--partition", &format!("hash:{part}/2")]);
        assert_eq!(verified(&ran)[0], 0);
        project.write(&format!("{part}.json"), ran.json().to_string());
    }
    assert_eq!(verified(&project.json(&["merge", "1.json", "2.json"])), [1, 2]);
}
