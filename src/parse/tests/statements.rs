//! Which items are statements, what they are named, and what the newer forms of an id leave alone.

use super::kit::*;
use crate::model::{IdRef, Spec};

const LABEL: &str = "## FR-1: Pay\n\n**Acceptance Criteria:**\n\n";

fn names(spec: &Spec) -> String {
    spec.own.statements.iter().map(|each| each.id.as_str()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(names(&read("", &format!("{text}\n"))), expected, "{text}");
    assert_eq!(names(&read("", &format!("{text}\n").replace('\n', "\r\n"))), expected, "CRLF: {text}");
}

#[test]
fn a_label_makes_its_list_statements() {
    let labels = [
        "### Acceptance Criteria",
        "### 2.1 ACCEPTANCE CRITERIA (draft)",
        "**Acceptance Scenarios**:",
        "**Story:** As a buyer\n**Acceptance criteria**",
        "Critères d’acceptation :",
        "### 验收标准",
        "### Критерии приёмки",
    ];
    labels.iter().for_each(|label| check(&format!("## FR-1: Pay\n\n{label}\n\n- A\n  - a\n- B"), "FR-1/1 FR-1/2"));
    check("- FR-1: Pay\n  - Acceptance criteria:\n    - A\n  - Owner: sales", "FR-1/1");
    check(&format!("{LABEL}- A\n\n**Technical notes:**\n\n- B"), "FR-1/1");
    check(&format!("{LABEL}**Cards:**\n\n- A\n\n**Cash:**\n\n- B"), "FR-1/1 FR-1/2");
    check("## FR-1: Pay\n\nThe acceptance criteria are still open.\n\n- A", "");
    check("## Acceptance criteria coverage\n\n- A", "");
}

#[test]
fn without_a_label_only_demands_count() {
    check("## FR-1: Pay\n\n- [ ] A\n- [/] B", "FR-1/1 FR-1/2");
    check("## FR-1: Pay\n\n- It SHALL pay.\n- Given a, when b, then c.", "FR-1/1 FR-1/2");
    check("## FR-1: Pay\n\n- A remark\n\nGiven the cost, we wait.", "");
    check("## Plans\n\n- [ ] A\n- It SHALL pay.", "");
    check("## FR-1: Pay\n\n- [ ] A\n\n### Acceptance criteria\n\n- B", "FR-1/1");
}

#[test]
fn clauses_make_one_statement_from_each_given_on() {
    check(&format!("{LABEL}- Given a\n- When b\n- Then c\n- And d\n- Given e\n- Then f"), "FR-1/1 FR-1/2");
    check(&format!("{LABEL}**Given** a\n\n**Then** b:\n- c\n- d\n**Given** e\n**Then** f"), "FR-1/1 FR-1/2");
    check(&format!("{LABEL}1. GIVEN a WHEN b THEN c\n2. WHEN d THEN e"), "FR-1/1 FR-1/2");
}

#[test]
fn the_number_is_the_one_that_a_reader_sees() {
    check(&format!("{LABEL}1. A\n1. B"), "FR-1/1 FR-1/2");
    check(&format!("{LABEL}4. A\n5. ~~B~~\n6. C"), "FR-1/4 FR-1/6");
    check(&format!("{LABEL}- AC-9: A\n- 404 is returned"), "FR-1/2");
    check("---\nid: task-22\n---\n## Acceptance Criteria\n- [ ] #1 A\n- [x] #3 B", "task-22/1 task-22/3");
    check("## Acceptance Criteria\n### A\n1. A\n### B\n1. B\n2. C", "AC/1 AC/2 AC/3");
    let kiro = read("", "## Requirement 3\n### Acceptance Criteria\n1. A\n");
    assert_eq!(kiro.own.statements[0].alias.as_deref(), Some("3.1"));
}

#[test]
fn a_scenario_is_one_even_without_steps() {
    check("## Requirement: Pay\n### Scenario: A b\n- **WHEN** c\n### Scenario: a B", "pay/a-b pay/a-b-2");
    check("## Scenario: Under no requirement", "");
}

#[test]
fn work_and_what_is_withdrawn_hold_none() {
    for title in ["Tasks / Subtasks", "Definition of Done", "REMOVED Requirements", "~~FR-2: Ship~~"] {
        check(&format!("# FR-1: Pay\n## {title}\n- [ ] A\n### Acceptance criteria\n- B\n### Scenario: C"), "");
    }
    check("## FR-1: Tasks\n- [ ] A", "FR-1/1");
}

#[test]
fn a_tick_changes_no_words() {
    for (mark, is_ticked) in [("[ ]", false), ("[x]", true), ("[/]", false), ("[ x]", true)] {
        let spec = read("", &format!("{LABEL}- {mark} #1 A\n  - {mark} b\n"));
        assert_eq!((spec.own.statements[0].text.as_str(), spec.own.statements[0].is_ticked), ("A b", is_ticked));
    }
}

#[test]
fn a_criterion_stands_in_an_item_or_under_a_scenario() {
    let fence = sh("ls");
    for (text, expected) in [
        (format!("{LABEL}- A\n- B\n  ```sh criterion\n  ls\n  ```\n"), Some("FR-1/2")),
        (format!("{LABEL}- A\n\n{fence}"), None),
        (format!("## Requirement: Pay\n### Scenario: A\n{fence}"), Some("pay/a")),
        (format!("## Requirement: Pay\n### Scenario: A\n### Other\n{fence}"), None),
    ] {
        let spec = read_valid("", &text);
        assert_eq!(spec.criteria[0].enclosing_statement.as_ref().map(|each| each.id.as_str()), expected, "{text}");
    }
}

#[test]
fn newer_forms_are_covered_but_neither_named_nor_recorded() {
    fn ids<'a>(all: impl Iterator<Item = &'a IdRef>) -> String {
        all.map(|each| each.id.as_str()).collect::<Vec<_>>().join(" ")
    }
    for (text, expected) in [
        ("## Story 1.2: Pay", ["story-1-2-pay", "Story-1.2", ""]),
        ("# US-1: A\n## [REQ-4](https://example.com): B", ["US-1", "REQ-4 US-1", "US-1"]),
        ("## Story 1.1\nAC1: A\n## Story 1.2\nAC1: B", ["AC1", "Story-1.2/AC1 Story-1.2", "AC1"]),
        ("## Requirement: Pay\n## Requirement: PAY", ["pay", "", "pay"]),
    ] {
        let spec = read_valid("", &format!("{text}\n\n{}", sh("ls")));
        let each = &spec.criteria[0];
        assert_eq!([each.id.clone(), ids(each.covers.iter()), ids(each.shift.recorded(&each.covers))], expected);
    }
    let spec = read("", "## US-1: A\n\n### Story 1.2: B\n\nWords.\n");
    assert_eq!(spec.own.definitions[0].details, ["Words."]);
}
