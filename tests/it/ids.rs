//! How ids reach across files, and how reports show them.

use crate::kit::*;

const REAL: &str = "test -f a.md";

#[test]
fn ids_belong_to_their_file() {
    let lint = |settings: &str, covers: &str| {
        let project = Project::with(&format!(
            "---\nspecrun: {{ {settings} }}\n---\n{}",
            sh_with(&format!("covers={covers}"), REAL)
        ));
        project.write("one.md", "- FR-1: A\n- FR-2: B\n").write("two.md", "- FR-1: C\n").write("none.md", "Words.\n");
        project.run(&["lint", "a.md"])
    };
    let calls = [
        ("sources: [two.md]", "FR-001", 0),
        ("sources: [one.md], delivers: [FR-2]", "FR-2", 0),
        ("sources: [one.md, two.md]", "FR-1", 2),
        ("sources: [one.md, two.md]", "one.md::FR-1,FR-2", 1),
        ("sources: [two.md]", "FR-11", 2),
        ("sources: [one.md], delivers: []", "FR-1", 0),
        ("sources: [gone.md]", "two.md::FR-1", 2),
        ("sources: [none.md]", "two.md::FR-1", 0),
    ];
    let calls = calls.map(|(settings, covers, code)| (settings, lint(settings, covers).exits(code)));
    let no_id = ("no id", Project::with("- Pay by card.\n").ok(&["lint", "a.md"]));
    insta::assert_snapshot!("sources", transcript(calls.into_iter().chain([no_id])));
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = format!("## REQ-1: Pay\n\n{}## Rest\n\n- REQ-2: Ship\n", sh(REAL));
    let utf16 =
        |order: fn(u16) -> [u8; 2]| format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect::<Vec<u8>>();
    for (name, bytes) in [
        ("a.md", clean.replace('\n', "\r\n").into_bytes()),
        ("a.md", format!("\u{feff}{clean}").into_bytes()),
        ("a.md", utf16(u16::to_le_bytes)),
        ("a.md", utf16(u16::to_be_bytes)),
        ("a.md", clean.replace("# ", "#\u{a0}").replace("- ", "-\u{a0}").replace(": ", ":\u{a0}").into_bytes()),
        ("a.md", clean.replace("# ", "#\u{3000}").replace(": ", "：").into_bytes()),
        ("a.markdown", clean.clone().into_bytes()),
        ("A.MD", clean.clone().into_bytes()),
    ] {
        let ran = Project::new().write(name, &bytes).json(&["lint"]).exits(1);
        let got = [ran.field("ids", "text"), ran.field("ids", "line"), ran.field("gaps", "of")].concat();
        assert_eq!(got, ["Pay", "Ship", "1", "9", "REQ-2"], "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn list_draws_ids_with_their_criteria() {
    let project = Project::with(&format!("## US-1: Buy\n### FR-1: Pay\n{}### FR-2: Ship\n", sh(REAL)));
    insta::assert_snapshot!("list", project.ok(&["list"]).text);
}

#[test]
fn a_tick_on_a_failing_requirement_gets_a_warning() {
    for (tick, command, warnings) in [("x", "false", 1), (" ", "false", 0), ("x", REAL, 0)] {
        let project = Project::with(&format!("- [{tick}] FR-1: Pay\n\n{}", sh_with("covers=FR-1", command)));
        assert_eq!(project.json(&[]).diagnostics("warning"), vec!["false-tick"; warnings]);
    }
}

#[test]
fn an_item_may_wrap_after_its_id_and_one_lost_in_html_is_reported() {
    let project = Project::with("- FR-1\n  Pay by card\n- FR-2\n  FR-1\n\n<details>\n- FR-3: Refund\n</details>\n");
    let ran = project.json(&["list", "a.md"]);
    assert_eq!((ran.field("ids", "id"), ran.field("ids", "text")), (vec!["FR-1".into()], vec!["Pay by card".into()]));
    assert_eq!(ran.diagnostics("warning"), ["unread-id"]);
}
