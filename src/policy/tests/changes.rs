//! The class of each change to a spec or its settings.

use crate::model::Change;
use crate::parse::tests::kit::*;
use crate::policy::changes::compare;
use crate::policy::spec_form::SpecForm;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const ANCHOR: &str = "## REQ-1: One\n\n";
const TIGHTER: &str = "tightened loosened";
const CHANGED: &str = "changed changed";
const SAME: &str = "none none";

/// A `specrun.yaml` and a spec.
type Version<'a> = [&'a str; 2];

fn changes(old: Version<'_>, new: Version<'_>) -> Vec<Change> {
    let form = |[settings, text]: Version<'_>| SpecForm::of(&read_valid(settings, text), true);
    compare(&form(old), &form(new))
}

/// Compares the worst class from the first version to the second, then that of the way back.
#[track_caller]
fn check(first: Version<'_>, second: Version<'_>, expected: &str) {
    let worst = |old, new| changes(old, new).iter().map(|each| each.class).max().map_or("none", |class| class.name());
    let found = format!("{} {}", worst(first, second), worst(second, first));
    assert_eq!(found, expected, "{}\n-- to --\n{}", first.join("\n"), second.join("\n"));
}

#[test]
fn a_change_of_a_suite_is_classed() {
    let spec = "```tests criterion\nadds\n```\n";
    let check = |old: &str, new: &str, expected| {
        let [old, new] = [old, new].map(|keys| format!("suites: {{ it: {{ {keys} }} }}"));
        check([&old, spec], [&new, spec], expected);
    };
    check("runner: pytest", "runner: pytest, run: pytest -k quick", CHANGED);
    check("run: x", "run: x, env: { FAST: 1 }", CHANGED);
    check("runner: go", "runner: go, files: [a]", CHANGED);
    check("run: x, files: [a]", "run: x, files: [a, b]", TIGHTER);
    check("run: x, files: [a]", "run: y, files: [a, b]", CHANGED);
    check("run: x, cwd: ./web/, timeout: 60s", "timeout: 1m, cwd: web, run: x", SAME);
}

#[test]
fn each_key_of_a_criterion_is_classed_both_ways() {
    let cases = [
        ("run: x\nlevel: should", "run: x", TIGHTER),
        ("run: x\nlevel: could", "run: x\nlevel: should", TIGHTER),
        ("run: x\npending: later", "run: x", TIGHTER),
        ("run: x\nretries: 2", "run: x", TIGHTER),
        ("run: x", "run: x\ntimeout: 5s", TIGHTER),
        ("run: x\nskip-exit: 80", "run: x", TIGHTER),
        ("run: x\nskip-status: 80", "run: x", TIGHTER),
        ("run: x\nos: linux", "run: x", TIGHTER),
        ("run: x\nallow-empty: true", "run: x", TIGHTER),
        ("run: x", "run: x\nstdout: a", TIGHTER),
        ("run: x\nstderr-contains: a", "run: x\nstderr-contains: [a, b]", TIGHTER),
        ("run: x\ncases: [{n: 1}]", "run: x\ncases: [{n: 2}, {n: 1}]", TIGHTER),
        ("scan: x\nmin: 80", "scan: x\nmin: 90", TIGHTER),
        ("scan: x\nmax: 5", "scan: x\nmax: 0", TIGHTER),
        ("grep: a\nabsent: true\nin: b", "grep: a\nabsent: true\nin: [b, c]", TIGHTER),
        ("tests: [a]", "tests: [b, a]", TIGHTER),
        ("tests: [a]\nallow: skipped", "tests: [a]", TIGHTER),
        ("tests: [a]\nallow: skipped", "tests: [a, b]\nallow: skipped", "changed loosened"),
        ("tests: [a]", "tests: [a*]", CHANGED),
        ("tests: [a]", "tests: [a]\nsuite: web", CHANGED),
        ("tests: [a > b]", "tests: |\n  # why\n  a::b", SAME),
        ("judge: agent", "judge: human", TIGHTER),
        ("judge: agent", "judge: agent\nindependent: true", TIGHTER),
        ("judge: agent", "run: x", "changed loosened"),
        ("grep: a\nin: [b, c]", "grep: a\nin: b", "changed loosened"),
        ("run: x\npipefail: false", "run: x", "changed loosened"),
        ("run: x\nstrip: ansi", "run: x", "changed loosened"),
        ("run: x", "run: x\ntags: slow", "none changed"),
        ("run: x", "run: 'true'", CHANGED),
        ("run: x", "run: x\nexit: 1", CHANGED),
        ("run: x", "run: x\nlevel: pitfall", CHANGED),
        ("run: x\nstdout: a", "run: x\nstdout: '[..]'", CHANGED),
        ("run: x", "run: x\nenv: {FAST: '1'}", CHANGED),
        ("run: x", "run: x\ncwd: elsewhere", CHANGED),
        ("file: a", "file: a\nabsent: true", CHANGED),
        ("run: x", "level: essential # as before\nrun: \"x\"\nexit: 0\ntimeout: 2m", SAME),
        ("scan: x\nmin: 80", "scan: x\nmin: 80.0", SAME),
    ];
    let spec = |body| ANCHOR.to_owned() + &yaml(body);
    cases.iter().for_each(|(old, new, expected)| check(["", &spec(old)], ["", &spec(new)], expected));
}

#[test]
fn each_edit_of_a_document_is_classed_both_ways() {
    let (one, two) = (sh("first"), sh("second"));
    let spec = format!("{ANCHOR}It adds\nthe tax.\n\n{one}It rounds.\n\n{two}");
    let edit = |old: &str, new: &str| spec.replace(old, new);
    let front = |keys: &str| format!("---\n{keys}\n---\n{spec}");
    let under = |block: String| format!("{ANCHOR}{block}{one}");
    let table = |cell: &str| format!("{ANCHOR}| Rate |\n|---|\n| {cell} |\n\nIt adds that.\n\n{one}");
    let cases = [
        (spec.clone(), edit("It adds\nthe tax.", "It  adds the\ntax."), SAME),
        (spec.clone(), edit("\n", "\r\n"), SAME),
        (spec.clone(), edit("```", "~~~~"), SAME),
        (spec.clone(), format!("{ANCHOR}It rounds.\n\n{two}It adds the tax.\n\n{one}"), SAME),
        (spec.clone(), format!("# Title\n\nA preface.\n\n{spec}"), SAME),
        (spec.clone(), front("status: done\nowner: sales"), SAME),
        (spec.clone(), edit("It rounds.", &format!("It is quick.\n\n{}It rounds.", sh("third"))), "added loosened"),
        (spec.clone(), format!("{spec}## REQ-2: Two\n"), "added loosened"),
        (spec.clone(), edit(&two, &format!("<!--\n{two}-->\n")), "loosened added"),
        (spec.clone(), edit("One", "One, mostly"), CHANGED),
        (spec.clone(), edit("It rounds.", "It may round."), CHANGED),
        (spec.clone(), edit("It rounds.", "It rounds.\n\nOnly on Sundays."), CHANGED),
        (table("8"), table("0"), CHANGED),
        (under(console("$ a\nb")), under(console("$ a\nb\n$ c\nd")), TIGHTER),
        (under(console("$ a\nb")), under(console("$ a\n...")), "loosened changed"),
        (under(String::new()), under(fence("sh setup", "first() { :; }")), CHANGED),
        (under(fence("sh teardown", "check")), under(fence("sh teardown", ":")), CHANGED),
        (under(fence("text fixture=in.txt", "hard")), under(fence("text fixture=in.txt", "easy")), CHANGED),
        (spec.clone(), front("risk: high"), TIGHTER),
        (spec.clone(), front("done-criteria: [frontmatter-valid]"), "added loosened"),
        (spec.clone(), front("specrun: {path: [fakes]}"), CHANGED),
        (front("specrun: {defaults: {level: could}}"), spec.clone(), TIGHTER),
    ];
    cases.iter().for_each(|(old, new, expected)| check(["", old], ["", new], expected));
}

#[test]
fn each_setting_is_classed_both_ways() {
    let cases = [
        ("", "strict: true", TIGHTER),
        ("policy: {min-score: 0.5}", "policy: {min-score: 0.9}", TIGHTER),
        ("policy: {layers: {must: 1}}", "policy: {layers: {must: 2}}", TIGHTER),
        ("", "policy: {approval: required}", TIGHTER),
        ("", "policy: {proven: true}", TIGHTER),
        ("waivers: [{of: REQ-1, reason: No rig yet., by: lead}]", "", TIGHTER),
        ("", "protect: [tests]", TIGHTER),
        ("", "out-of-scope: [keys]", TIGHTER),
        ("defaults: {pending: true}", "", TIGHTER),
        ("scope: [src]", "scope: [src, docs]", "loosened changed"),
        ("", "prepare: touch built", CHANGED),
        ("", "shell: ./fake", CHANGED),
        ("", "cargo: false", CHANGED),
        ("", "programs: [other]", CHANGED),
        ("", "interpreters: {python: 'true'}", CHANGED),
        ("", "ids: {REQ: other}", "loosened added"),
        ("checks: {a: {run: x}}\ntypes: {default: [a]}", "checks: {a: {run: y}}\ntypes: {default: [a]}", CHANGED),
        ("path: [bin]", "# The same.\npath:\n  - bin\nstrict: false", SAME),
    ];
    let spec = ANCHOR.to_owned() + &sh("first") + &fence("python criterion", "assert x");
    cases.iter().for_each(|(old, new, expected)| check([old, &spec], [new, &spec], expected));
    check(["checks: {a: {run: x}}", &yaml("use: a")], ["checks: {a: {run: y}}", &yaml("use: a")], CHANGED);
}

#[test]
fn links_and_struck_words_belong_to_a_requirement() {
    let mut cases = Vec::new();
    for shape in ["# REQ-1: One\n\n@\n\n", "- REQ-1: @\n\n", "| ID | Text |\n|-|-|\n| REQ-1 | @ |\n\n"] {
        let spec = |words: &str| shape.replace('@', words) + &sh_with("text=It", "test -f x");
        cases.push((spec("Follow [it](v1.json)"), spec("Follow [it](v2.json)"), CHANGED));
        cases.push((spec("Pay, and log it"), spec("Pay, ~~and log it~~"), CHANGED));
        cases.push((spec("Pay ~~by card~~ [it](a)"), spec("Pay  ~~by  card~~ [it](<a>)"), SAME));
    }
    let spec = |more: &str| format!("# REQ-1: One\n\n{more}Pay.\n\n{}", sh_with("text=It", "test -f x"));
    cases.push((spec(""), spec("(link) This is optional.\n\n"), CHANGED));
    cases.iter().for_each(|(old, new, expected)| check(["", old], ["", new], expected));
}

#[test]
fn each_change_says_what_differs() {
    let old = format!("{ANCHOR}{}{}", yaml("id: a\nrun: x\nstdout: one\nretries: 1"), yaml("id: gone\nfile: y"));
    let new = format!("## REQ-1: Two\n\n{}{}", yaml("id: a\nrun: x\nlevel: could"), yaml("id: new\njudge: human"));
    let found = changes(["strict: true", &old], ["protect: [tests]", &new]);
    let shown = |each: &Change| format!("{} {}: {}\n", each.class.name(), each.name, each.message);
    insta::assert_snapshot!("changes", found.iter().map(shown).collect::<String>());
}

const CHECKS: [&str; 7] = [
    "run: echo 100\nstdout: 108",
    "run: echo a\nstdout-contains: [a, b]",
    "run: false | cat",
    "run: test \"$N\" = 1\ncases: [{N: 1}, {N: 2}]",
    "run: test -f data/in.txt -a -n \"$GO\"",
    "scan: echo 70\nmin: 80",
    "grep: tea\nin: [data/in.txt, data/out.txt]\nabsent: true",
];

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Config::default() })]

    #[test]
    fn reflowing_is_no_change(
        order in Just(CHECKS.to_vec()).prop_shuffle(),
        gaps in prop::collection::vec(prop::sample::select(&[" ", "\n", "  ", "\n  "][..]), 7),
        marks in prop::sample::select(&["```", "````", "~~~"][..]),
        line_end in prop::sample::select(&["\n", "\r\n"][..]),
        reverses_keys: bool,
    ) {
        let words = "It adds the `8%` tax, and *then* rounds.";
        let old = format!("{ANCHOR}{words}\n\n{}", CHECKS.map(yaml).concat());
        let reflowed: String = words.split(' ').zip(gaps.into_iter().chain([""])).flat_map(|(word, gap)| [word, gap]).collect();
        let block = |body: &str| yaml(&if reverses_keys { body.lines().rev().collect::<Vec<_>>().join("\n") } else { body.to_owned() });
        let blocks: String = order.into_iter().map(block).collect();
        let new = format!("{ANCHOR}{reflowed}\n\n{blocks}").replace("```", marks).replace('\n', line_end);
        check(["", &old], ["", &new], SAME);
    }
}

#[test]
fn filling_an_empty_block_is_tighter_unless_it_then_counts_for_less() {
    let cases = [
        (sh("./app"), TIGHTER),
        (yaml("run: ./app\nstdout: a\ntimeout: 10m\nenv: {A: b}\ncases: [{n: 1}]"), TIGHTER),
        (fence("sh setup", "./prepare") + &fence("console criterion", "$ ./app\na"), TIGHTER),
        (sh_with("pending", "./app"), TIGHTER),
        (sh_with("level=could", "./app"), "loosened loosened"),
        (sh_with("os=macos", "./app"), "loosened loosened"),
    ];
    let empty = format!("{ANCHOR}{}", yaml("pending: true"));
    for (filled, expected) in cases {
        check(["", &empty], ["", &format!("{ANCHOR}{filled}")], expected);
    }
}

/// A list of statements, each with the command of the criterion that stands in it, if any.
fn statements(items: &[(&str, &str)]) -> String {
    let item = |(words, command): &(&str, &str)| match *command {
        "" => format!("- {words}\n\n"),
        _ => format!("- {words}\n\n  ```sh criterion\n  {command}\n  ```\n\n"),
    };
    format!("## Acceptance criteria\n\n{}", items.iter().map(item).collect::<String>())
}

#[test]
fn statements_that_are_covered_or_due_are_held() {
    let due = "policy: { statements: true }";
    let (lends, renews, fines) = (("[ ] It lends.", "./a"), ("[ ] It renews.", "./b"), ("[ ] It fines.", ""));
    let old = statements(&[lends, renews, fines]);
    let cases = [
        ("", statements(&[("[x] It lends.", "./a"), renews, ("[x] It fines.", "")]), SAME),
        (due, statements(&[("[x] It lends.", "./a"), renews, ("[x] It fines.", "")]), SAME),
        (due, statements(&[fines, renews, lends]), SAME),
        ("", statements(&[lends, renews]), SAME),
        (due, statements(&[lends, renews]), "loosened added"),
        (due, statements(&[lends, renews, ("[ ] It may fine.", "")]), CHANGED),
        ("", statements(&[("[ ] It may lend.", "./a"), renews, fines]), CHANGED),
        ("", statements(&[(renews.0, "./a"), (lends.0, "./b"), fines]), CHANGED),
        ("", statements(&[(lends.0, "./b"), (renews.0, "./a"), fines]), CHANGED),
    ];
    for (settings, new, expected) in cases {
        check([settings, &old], [settings, &new], expected);
    }
    check(["", &old], [due, &old], TIGHTER);
}

#[test]
fn ticking_a_box_under_a_requirement_is_no_change() {
    let spec = |mark: &str| format!("{ANCHOR}- [{mark}] It lends.\n- [ ] It renews.\n\n{}", sh("./app"));
    for (settings, mark) in [("", "x"), ("", "/"), ("policy: { statements: true }", "x")] {
        check([settings, &spec(" ")], [settings, &spec(mark)], SAME);
    }
}

#[test]
fn the_earlier_links_of_a_chain_count_as_setups() {
    let chain =
        |links: &[&str]| links.iter().map(|keys| yaml(&format!("{{ continues: true, {keys} }}"))).collect::<String>();
    let check = |old: &str, new: &str, expected| check(["", old], ["", new], expected);
    let (a, b, c) = ("run: ./a", "run: ./b", "run: ./c");
    check(&chain(&[a, c]), &chain(&[a, b, c]), "changed loosened");
    check(&chain(&[a, b]), &chain(&[a, b, c]), "added loosened");
    check(&chain(&[a, b, c]), &chain(&[b, a, c]), CHANGED);
    check(&chain(&[a, b]), &chain(&["run: ./a, stdout: x", b]), TIGHTER);
    check(&chain(&[a, b]), &(chain(&[a]) + &yaml(b)), CHANGED);
    let teardown = "```sh teardown\n./end\n```\n\n".to_owned();
    check(&(teardown.clone() + &chain(&[a, b])), &(teardown + &chain(&[a, b, c])), "changed loosened");
    check(&yaml("{ run: ./a, skip-unless: ./b }"), &yaml(a), TIGHTER);
    check(&yaml("{ run: ./a, skip-unless: ./b }"), &yaml("{ run: ./a, skip-unless: ./c }"), CHANGED);
}

#[test]
fn an_edit_of_an_http_block_is_classed_both_ways() {
    let block = |keys: &str, body: &str| format!("{ANCHOR}```http criterion {keys}\n{body}\n```\n");
    let get = |response: &str| format!("GET /a\n\nHTTP {response}");
    let then = |first: &str| format!("{}\n\nGET /${{id}}\n\nHTTP 200", get(first));
    for (old, new, expected) in [
        (get("200\n{\"a\": 1}"), get("200\n{\"a\": 1, \"b\": [..]}"), TIGHTER),
        (get("200"), get("200\nETag: [..]"), TIGHTER),
        (get("200"), get("200\n\ntext"), TIGHTER),
        (get("4xx"), get("404"), TIGHTER),
        (get("200"), then("200\n[[..id]]"), TIGHTER),
        (get("200\n{\"a\":1}"), format!("# why\n{}", get("200 OK\n\n{ \"a\": 1 }")), SAME),
        (get("4xx"), get("500"), CHANGED),
        (get("200\nA: 1"), get("200\nA: 2"), CHANGED),
        (get("200\n\none"), get("200\n\none\ntwo"), CHANGED),
        (get("200"), "GET /a\nX-Admin: 1\n\nHTTP 200\n{}".to_owned(), CHANGED),
        (get("200"), format!("POST /seed\n\nHTTP 200\n\n{}", get("200")), CHANGED),
        (then("200\n{}"), then("200\n{\"id\": [..id]}"), CHANGED),
    ] {
        check(["", &block("", &old)], ["", &block("", &new)], expected);
    }
    for (old, new, expected) in [
        ("eventually=5s", "", TIGHTER),
        ("eventually=5s", "eventually=1s", TIGHTER),
        ("", "follow", CHANGED),
        ("", "ca-file=ca.pem", CHANGED),
        ("url=http://a", "url=http://b", CHANGED),
    ] {
        check(["", &block(old, &get("200"))], ["", &block(new, &get("200"))], expected);
    }
    let plain = block("", &get("200"));
    check(["defaults: { url: 'http://a' }", &plain], ["defaults: { url: 'http://b' }", &plain], CHANGED);
    let setup = |keys: &str, response: &str| format!("```http setup {keys}\n{}\n```\n\n{plain}", get(response));
    check(["", &setup("", "200\n{}")], ["", &setup("", "200")], CHANGED);
    check(["", &setup("", "200")], ["", &setup("follow", "200")], CHANGED);
    let chain = |json: &str| block("", &get(&format!("200\n{json}"))) + "\n```sh criterion continues\ncheck $id\n```\n";
    check(["", &chain(r#"{"id": [..id]}"#)], ["", &chain(r#"{"a": 1, "id": [..id]}"#)], TIGHTER);
    check(["", &chain("{}")], ["", &chain(r#"{"id": [..id]}"#)], "changed loosened");
    let torn_down = |body: &str| format!("```sh teardown\ncheck\n```\n\n{}", block("", body));
    check(["", &torn_down(&get("200"))], ["", &torn_down(&then("200"))], CHANGED);
}

#[test]
fn an_edit_of_a_journey_is_classed_both_ways() {
    let block = |keys: &str, body: &str| fence(&format!("browser criterion {keys}"), body);
    let saved = "click button\nsee row";
    for (old, new, expected) in [
        (saved, "click button\nsee row\nsee no alert", TIGHTER),
        (saved, "see form\nclick button\nscreenshot a\nsee row", TIGHTER),
        (saved, "click button\nsee row\nreload\nsee row", TIGHTER),
        (saved, "click button\nsee 2 row in table", TIGHTER),
        (saved, "click button\nsee url /[..id]\nsee row", TIGHTER),
        (saved, "# why\nCLICK  Button\nsee row # too", SAME),
        (saved, "click button\nreload\nsee row", CHANGED),
        (saved, "see row\nclick button", CHANGED),
        ("see 2 row", "see 3 row", CHANGED),
        ("see form\nsee row", "see form\nsee no row", CHANGED),
        ("see form\nsee no row", "see form\nsee no row in table", CHANGED),
        ("see \"${id}\"", "see url /[..id]\nsee \"${id}\"", CHANGED),
        ("fill \"PIN\" with \"1\"\nsee row", "fill \"PIN\" with \"2\"\nsee row", CHANGED),
        ("fill \"PIN\" with \"1\"\nsee row", "fill \"PIN\" with \"1\"\nsee 1 row", TIGHTER),
    ] {
        check(["", &block("", old)], ["", &block("", new)], expected);
    }
    for (old, new, expected) in [
        ("", "wait=1s", TIGHTER),
        ("wait=9s", "", TIGHTER),
        ("allow=page-errors", "", TIGHTER),
        ("", "wait=5s layer=L4", SAME),
        ("", "layer=L1", CHANGED),
        ("route=/a", "route=/b", CHANGED),
        ("url=http://a", "url=http://b", CHANGED),
    ] {
        check(["", &block(old, saved)], ["", &block(new, saved)], expected);
    }
    check(
        ["", &block("wait=9s", "see row\nsee no alert")],
        ["", &block("", "see row\nsee no alert")],
        "changed loosened",
    );
    let setup = |keys: &str, body: &str| fence(&format!("browser setup {keys}"), body) + &block("", saved);
    check(["", &setup("", "click link")], ["", &setup("", "click tab")], CHANGED);
    check(["", &setup("", "click link")], ["", &setup("allow=page-errors", "click link")], CHANGED);
    let chain = |keys: &str, body: &str| block(keys, body) + &block("continues", "see cell");
    check(["", &chain("", saved)], ["", &chain("wait=1s", "click button\nsee row\nsee form")], TIGHTER);
    check(["", &chain("", saved)], ["", &chain("", "click button\nsee row\nback")], "changed loosened");
    check(["", &chain("", saved)], ["", &chain("", "click button\nsee row\nsee url /[..id]")], "changed loosened");
    let history = |keys: &str| read_valid("", &chain(keys, saved)).criteria[1].link.clone().map(|link| link.history);
    assert_ne!(history("route=/a"), history("route=/b"));
    let torn_down = |body: &str| fence("sh teardown", "check") + &block("", body);
    check(["", &torn_down(saved)], ["", &torn_down("click button\nsee row\nback")], CHANGED);
}
