//! What a spec leaves unverified. A `covers` key may name another file, so its tests are in `tests/it/gaps.rs`.

use crate::model::Gap;
use crate::parse::tests::kit::*;
use crate::policy::Coverage;
use crate::policy::gaps::{Surroundings, find};

fn gaps(settings: &str, text: &str) -> Vec<Gap> {
    let (spec, mut coverage) = (read_valid(settings, text), Coverage::default());
    coverage.add(&spec);
    find(&spec, &coverage, &Surroundings::default()).gaps
}

/// Compares what a spec has gaps of, in sorted order.
#[track_caller]
fn check(settings: &str, text: &str, expected: &str) {
    let mut found: Vec<String> = gaps(settings, text).into_iter().map(|gap| gap.of).collect();
    found.sort();
    assert_eq!(found.join(" "), expected, "{text}");
}

fn real(keys: &str) -> String {
    sh_with(keys, "test -f a.md")
}

fn under(id: &str, blocks: &str) -> String {
    format!("## {id}: Words\n{blocks}")
}

#[test]
fn each_kind_needs_its_level() {
    check("", &under("FR-1", &real("")), "");
    check("", &under("FR-1", &sh("true")), "FR-1");
    check("", &under("FR-1", &(real("level=should") + &real("level=pitfall"))), "FR-1");
    check("", &under("RL-1", &real("level=pitfall")), "");
    check("", &under("RL-1", &yaml("judge: human")), "");
    check("", &under("ANTI-1", &real("")), "ANTI-1");
    check("", &under("REF-1", &real("level=should")), "");
    check("", &under("REF-1", &real("level=could")), "REF-1");
    check("", &(under("LEX-1", "") + "## Rest\n" + &real("")), "");
    check("ids: { LEX: requirement }", "- LEX-1: A\n", "LEX-1");
}

#[test]
fn a_judge_needs_an_id_and_a_done_spec_has_no_pending_must() {
    let done = |keys: &str| format!("---\nstatus: done\n---\n{}", real(keys));
    check("", &yaml("id: looks\njudge: human"), "looks");
    check("", &done("id=later pending"), "later");
    check("", &done("id=later pending level=should"), "");
}

#[test]
fn the_policy_counts_layers_and_journeys() {
    let (layers, core) = ("policy: { layers: { must: 1 } }", "policy: { journeys: { core: 1 } }");
    check(layers, &(real("") + &real("layer=L2") + &sh_with("layer=L3", "true")), "L3 L4");
    check(layers, &under("FR-1", &real("layer=L2")), "FR-1 L1 L3 L4");
    check(core, &real("journey=core"), "");
    check(core, &real("journey=core level=should"), "core");
    check(core, &real(""), "core");
    check(
        "policy: { profile: rubric }",
        &(real("") + &real("level=pitfall") + &real("journey=boundary")),
        "L2 L2 L3 L3 L4 L4 core cross-feature negative persistence ui-journey",
    );
}

#[test]
fn each_gap_says_what_is_missing_and_offers_a_block() {
    let text = yaml("id: looks\njudge: human") + "- FR-1: Pay\n- REF-1: Sketch\n- RL-1: Loss\n- ANTI-1: Pop-ups\n";
    let found = gaps("policy: { judged: true, layers: { must: 1 }, journeys: { core: 1 } }", &text);
    let shown = |gap: &Gap| format!("line {}: {}\n{}\n", gap.line, gap.message, gap.block.as_deref().unwrap_or(""));
    insta::assert_snapshot!("gaps", found.iter().map(shown).collect::<String>());
}
