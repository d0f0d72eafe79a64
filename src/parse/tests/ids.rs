//! Which lines define ids, and which criteria cover them.

use super::kit::*;
use crate::model::Severity;

/// Compares the ids that a text defines, then the codes of its warnings.
#[track_caller]
fn check(text: &str, expected: &str) {
    let spec = read("", &format!("{text}\n"));
    let ids = spec.own.definitions.iter().map(|each| each.id.clone());
    let warnings = spec.diagnostics.iter().filter(|each| each.severity != Severity::Note).map(code);
    assert_eq!(ids.chain(warnings).collect::<Vec<_>>().join(" "), expected, "{text}");
}

#[test]
fn an_id_that_opens_a_line_is_defined() {
    let shapes = [
        "### 3.1 FR-1 Pay",
        "- [x] **FR-1**: Pay",
        "- [/] FR-1: Pay",
        "- [ x] FR-1: Pay",
        "## [FR-1](https://example.com): Pay",
        "1. [FR-1] Pay",
        "Intro\nFR-1 — Pay",
        "> **FR-1** Pay",
        "- **FR-1** in a shop, one can pay",
        "- FR-1—30 tries are allowed",
        "- [P1] FR-1: Pay",
        "（1）FR-1：支付",
        "- **FR-1：**支付",
        "・ＦＲ－１：支払う",
        "- FR–1: Pay",
        "FR-1\tPay",
        "| ID | Text |\n|-|-|\n| FR-1 | Pay |",
        "| Area | ID | Text |\n|-|-|-|\n| Till | FR-1 | Pay |",
        "| FR-1 | Pay |\n|-|-|\n| Actor | Buyer |",
        "| Field | Value |\n|-|-|\n| ID | FR-1 |\n| Description | Pay |",
        "## Pay\n\n**ID:** FR-1",
        "## Insurance coverage\n\n| ID | Requirement | Priority |\n|-|-|-|\n| FR-1 | Pay | Must |",
        "---\nid: FR-1\ntitle: Pay\n---",
        "+++\ntitle = 'Shop'\n+++\n- FR-1: Pay",
    ];
    shapes.iter().for_each(|shape| check(shape, "FR-1"));
    check("- FR-008a: A\n- REQ-AUTH-1.2: B\n- NFR-S1: C\n- FR2: D", "FR-008a REQ-AUTH-1.2 NFR-S1 FR2");
    check("- FR-1.a: A\n- FR-1.b: B\n- REQ-auth-1: C", "FR-1.a FR-1.b REQ-auth-1");
    check("## Story 1.2: A\n## Story 10-1\n## Story 4.3a B\n## Story points", "Story-1.2 Story-10-1 Story-4.3a");
    check("- R1: A\n- R2: B", "R1 R2");
    check("- **AC-1** ← FR-1: A receipt is sent", "AC-1");
    check("## Requirement 3\n## Requirement: Some name\n## User Story 1 - Pay", "Requirement-3 some-name US-1");
    check("## REMOVED Requirements\n### Requirement: Old\n## ADDED Requirements\n### Requirement: New", "new");
}

#[test]
fn anything_else_is_a_mention() {
    let shapes = [
        "See FR-1: it says so",
        "FR-1 matters most",
        "- FR-1 is done",
        "- FR-1, FR-2: done",
        "- FR-1–5: done",
        "- FR-1 → tests: done",
        "- [FR-1](prd.md): Pay",
        "- [[FR-1]] Pay",
        "- [[FR-1|paying]]: Pay",
        "- ~~FR-1: Pay~~",
        "```text\nFR-1: Pay\n```",
        "<!--\n<td>FR-1</td>\n-->",
        "- P0: A\n- Q1: B\n- UTF-8: C\n- SHA-256: D\n- EC2: E\n- R2: F\n- US-east-1: G",
        "## Traceability\n\n| ID | Test |\n|-|-|\n| FR-1 | Paying works |",
        "| Test | Covers |\n|-|-|\n| Paying | FR-1 |",
    ];
    shapes.iter().for_each(|shape| check(shape, ""));
}

#[test]
fn what_would_be_lost_gets_a_warning() {
    check("See FR-1, FR-2 and FR-3.", "no-definitions");
    check("- FR-1: A\n- FR-01: B", "FR-1 duplicate-definition");
    check("- FR-1: A\n\n## FR-01: A", "FR-01");
    check("## US-1: A\n**AC-1**: B\n## US-2: C\n**AC-1**: D", "US-1 AC-1 US-2 US-2/AC-1");
    check("## Requirement: Pay\n## Requirement: PAY", "pay pay#2 duplicate-definition");
    ["## REQ-LOGOUT Leave", "## SYS.PWR.80: A", "- CR 1.1 Identify", "- [WIP] FR-1: A"]
        .iter()
        .for_each(|text| check(text, "unread-id"));
    check("## PHP 8.1: A\n## README.md", "");
    check("- FR-1: A\n- `FR-2`: B", "FR-1 unread-id");
    check("- FR-1: A\n- `FR-1`: again", "FR-1");
    check("## FR 1: A", "unread-id");
    check("- req-1: A", "unread-id");
    check("- FR-LOGIN: A", "unread-id");
    check("- ФТ-1: Оплата", "unread-id");
    check("<table>\n<tr><td>FR-1</td><td>Pay</td></tr>\n</table>", "unread-id");
    check("---\ntitle: a: b: [\n---\n- FR-1: A", "FR-1 front-matter");
}

#[test]
fn a_criterion_covers_what_encloses_it() {
    let (fence, indented) = (sh("ls"), "  ```sh criterion\n  ls\n  ```\n");
    for (spec, expected) in [
        (format!("## US-1: A\n### FR-1: B\n{fence}"), "FR-1 US-1"),
        (format!("- FR-1: A\n- FR-2: B\n{indented}"), "FR-2"),
        (format!("**FR-1**: A\n\nMore.\n\n{fence}"), "FR-1"),
        (format!("##\u{3000}FR-1：支払う\n- FR-2: B\n\n{fence}"), "FR-1"),
        (format!("- FR-1: A\n\n{fence}"), ""),
        (format!("FR-1: A\nFR-2: B\n\n{fence}"), ""),
        (format!("FR-1: A\n## Next\n{fence}"), ""),
        (format!("| ID | Text |\n|-|-|\n| FR-1 | A |\n\n{fence}"), ""),
        (format!("## US-1: A\n- AC-1: B\n## US-2: C\n- AC-1: D\n{indented}"), "US-2/AC-1 US-2"),
        (format!("## US-1: A\nAC-1: B\n## US-2: C\nAC-2: D\n\nAC-1: E\n\n{fence}"), "US-2/AC-1 US-2"),
    ] {
        let read = read_valid("", &spec);
        let covers: Vec<_> = read.criteria[0].covers.iter().map(|each| each.id.as_str()).collect();
        assert_eq!(covers.join(" "), expected, "{spec}");
    }
}
