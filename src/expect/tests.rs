mod runners;
mod wholes;

use super::{Comparison, Output, Variables, Whole, compare_wholes};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BTreeMap;

type Pattern = Vec<Vec<&'static str>>;
type Names = BTreeMap<&'static str, String>;

fn matches(pairs: &[(String, String)]) -> bool {
    let outputs: Vec<Output> = pairs.iter().map(|(_, text)| Output::new(text.as_bytes(), false)).collect();
    let wholes: Vec<Whole<'_>> =
        pairs.iter().zip(&outputs).map(|((expected, _), output)| Whole { label: "stdout", expected, output }).collect();
    compare_wholes(&wholes, &Variables::new(), false).iter().all(|each| matches!(each, Comparison::Matches))
}

/// Every way to match one line, by trying every cut.
fn naive_line(parts: &[&'static str], text: &str, names: &Names) -> Vec<Names> {
    let Some((&part, parts)) = parts.split_first() else {
        return if text.is_empty() { vec![names.clone()] } else { Vec::new() };
    };
    let mut ways = Vec::new();
    for (head, tail) in (0..=text.len()).filter_map(|at| text.split_at_checked(at)) {
        let mut names = names.clone();
        let fits = match part {
            "[..]" => true,
            "[..x]" | "[..y]" => !head.is_empty() && names.entry(part).or_insert_with(|| head.to_owned()) == head,
            _ => part == head,
        };
        if fits {
            ways.extend(naive_line(parts, tail, &names));
        }
    }
    ways
}

fn naive(pattern: &[Vec<&'static str>], lines: &[String], names: &Names) -> Vec<Names> {
    match (pattern, lines) {
        ([], []) => vec![names.clone()],
        ([first, rest @ ..], _) if first == &["..."] => {
            (0..=lines.len()).flat_map(|skipped| naive(rest, &lines[skipped..], names)).collect()
        }
        ([first, rest @ ..], [line, lines @ ..]) => {
            naive_line(first, line, names).iter().flat_map(|names| naive(rest, lines, names)).collect()
        }
        _ => Vec::new(),
    }
}

/// A pattern, and an output that is filled in from it, so that matches and near misses are both common.
fn pair() -> impl Strategy<Value = (Pattern, Vec<String>)> {
    let word = || select(&["a", "a", "é", "aé", "aa"][..]);
    let part = (select(&["a", "é", "[..]", "[..x]", "[..x]", "[..y]"][..]), word(), 0..10)
        .prop_map(|(part, other, luck)| (part, if part.starts_with('[') || luck == 0 { other } else { part }));
    let line = prop_oneof![
        2 => prop::collection::vec(part, 1..4).prop_map(|parts| {
            let (parts, text): (Vec<_>, String) = parts.into_iter().unzip();
            (Some(parts), vec![text])
        }),
        1 => (0..6, prop::collection::vec(word().prop_map(str::to_owned), 0..3))
            .prop_map(|(luck, lines)| ((luck > 0).then(|| vec!["..."]), lines)),
    ];
    prop::collection::vec(line, 0..5).prop_map(|lines| {
        let (pattern, output): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
        (pattern.into_iter().flatten().collect(), output.concat())
    })
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_matcher_agrees_with_a_naive_one(pairs in prop::collection::vec(pair(), 1..3)) {
        let ways = pairs.iter().fold(vec![Names::new()], |ways, (pattern, lines)| {
            ways.iter().flat_map(|names| naive(pattern, lines, names)).collect()
        });
        let written = |pattern: &Pattern| pattern.iter().map(|parts| parts.concat()).collect::<Vec<_>>().join("\n");
        let texts: Vec<_> = pairs.iter().map(|(pattern, lines)| (written(pattern), lines.join("\n"))).collect();
        prop_assert_eq!(matches(&texts), !ways.is_empty());
    }
}

#[test]
fn a_later_output_can_decide_what_a_name_matched() {
    let then = |last: &str| matches(&[("...\n[..x]\n...".into(), "1\n2\n3".into()), ("[..x]".into(), last.into())]);
    assert!(then("2"));
    assert!(!then("4"));
}
