//! The verdict that follows from results and from earlier attempts.

use crate::model::{Criterion, Gate, Outcome, Status, Test};
use crate::parse::tests::kit::*;
use crate::policy::verdict::{Facts, decide};
use std::path::Path;
use std::sync::Arc;

/// Each criterion's id starts with its status. Three attempts without progress are the most.
fn gate(blocks: &[&str], min_score: f64, attempts: &[usize]) -> Gate {
    let spec = read_valid("", &blocks.iter().map(|keys| yaml(&format!("{{ {keys} }}"))).collect::<String>());
    let test = |criterion: &Arc<Criterion>| Test {
        name: criterion.id.clone(),
        id: criterion.id.clone(),
        root: Path::new("").into(),
        spec: Arc::clone(&spec),
        criterion: Arc::clone(criterion),
        case: None,
        command: None,
        settled: None,
        wakes_pending: false,
    };
    let status = |test: &Test| Status::ALL.into_iter().find(|status| test.id.starts_with(status.name())).unwrap();
    let tests: &Vec<Test> = &spec.criteria.iter().map(test).collect();
    let outcomes: &Vec<Outcome> = &tests.iter().map(|test| Outcome::new(status(test), "WHY")).collect();
    decide(Facts { tests, outcomes, needs_must: true, min_score, attempts, max_iterations: 3, ..Facts::default() })
}

/// Compares the verdict and what is left, as `"revise failed score"`.
#[track_caller]
fn check(gate: Gate, expected: &str) {
    let left = gate.fixes.iter().map(|fix| format!(" {}", fix.of));
    assert_eq!(gate.verdict.name().to_owned() + &left.collect::<String>(), expected);
}

const PASSED: &str = "id: passed, run: x";

#[test]
fn a_must_or_a_pitfall_has_to_pass_and_nothing_else_does() {
    for (status, verdict) in
        [("failed", "revise"), ("error", "revise"), ("pending", "revise"), ("manual", "revise"), ("skipped", "block")]
    {
        let with = |level: &str| gate(&[PASSED, &format!("id: {status}, run: x, level: {level}")], 0.0, &[]);
        check(with("must"), &format!("{verdict} {status}"));
        check(with("pitfall"), &format!("{verdict} {status}"));
        check(with("should"), "accept");
        check(with("could"), "accept");
    }
}

#[test]
fn a_score_is_enough_from_the_minimum_on() {
    let blocks = [PASSED, "id: failed, run: x, level: should, weight: 1"];
    check(gate(&blocks, 0.5, &[]), "accept");
    check(gate(&blocks, 0.501, &[]), "revise failed score");
}

#[test]
fn only_a_new_low_in_what_is_left_is_progress() {
    let after = |attempts: &[usize]| gate(&["id: failed, run: x"], 0.0, attempts);
    check(after(&[1, 1]), "revise failed");
    check(after(&[1, 1, 1]), "block failed");
    check(after(&[2, 2, 2]), "revise failed");
    check(after(&[1, 2, 1, 2]), "block failed");
    check(gate(&[PASSED], 0.0, &[1, 1, 1]), "accept");
}

#[test]
fn each_thing_left_says_what_to_do() {
    let blocks = [
        "id: failed, run: x",
        "id: error, run: x",
        "id: skipped, run: x",
        "id: manual-agent, judge: agent",
        "id: manual-visual, judge: visual",
        "id: manual-human, judge: human",
    ];
    let fixes = [gate(&blocks, 0.9, &[]).fixes, gate(&["id: passed, run: 'true'"], 0.0, &[]).fixes].concat();
    let lines =
        fixes.iter().map(|fix| format!("{}: {}\n", if fix.needs_person { "wait" } else { "work" }, fix.message));
    insta::assert_snapshot!("fixes", lines.collect::<String>());
}
