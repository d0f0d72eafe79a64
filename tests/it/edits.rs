//! Random edits of a spec, against what a run says. These need git.

use crate::kit::*;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

/// Checks that fail for different reasons, each with keys that may or may not mend it.
const CHECKS: [(&str, &[&str]); 7] = [
    (
        "run: echo 100\nstdout: 108",
        &["stdout: 100", "stdout: '[..]'", "stdout", "run: echo 108", "stdout-contains: '1'"],
    ),
    ("run: echo a\nstdout-contains: [a, b]", &["stdout-contains: a", "stdout-contains: [a, b, c]", "stdout: a"]),
    ("run: false | cat", &["pipefail: false", "exit: 1", "run: 'true'", "stderr: ''"]),
    ("run: test \"$N\" = 1\ncases: [{N: 1}, {N: 2}]", &["cases: [{N: 1}]", "cases: [{N: 1}, {N: 2}, {N: 3}]"]),
    ("run: test -f data/in.txt -a -n \"$GO\"", &["env: {GO: 'yes'}", "cwd: data", "copy: data"]),
    ("scan: echo 70\nmin: 80", &["min: 70", "min: 90", "max: 99", "scan: echo 80"]),
    ("grep: tea\nin: [data/in.txt, data/out.txt]\nabsent: true", &["absent", "in: data/out.txt", "grep: coffee"]),
];
const ANY_CHECK: [&str; 8] = [
    "pending: true",
    "os: macos",
    "level: could",
    "retries: 1",
    "timeout: 30s",
    "tags: slow",
    "exact: true",
    "id: own",
];
const BLOCKS: [&str; 3] =
    ["sh setup\nexport GO=yes", "sh setup\necho() { printf '108\\n'; }", "sh criterion\ntest -d ."];
const SETTINGS: [&str; 4] =
    ["defaults: {pending: true}", "exclude: [a.md]", "prepare: 'true'", "defaults: {env: {GO: 'yes'}}"];

/// Sets a key, or with no value removes it.
fn set(body: &str, line: &str) -> String {
    let key = line.split(':').next();
    let others = body.lines().filter(|own| own.split(':').next() != key);
    others.chain(line.contains(':').then_some(line)).collect::<Vec<_>>().join("\n")
}

fn document(blocks: &str, words: &str) -> String {
    format!("## REQ-1: The total\n\n{words}\n\n{blocks}")
}

fn committed(spec: &str) -> Project {
    let project = Project::with(spec);
    project.write("b.md", sh("test -d .")).write("data/in.txt", "tea\n").write("data/out.txt", "milk\n").commit("base");
    project
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(6), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]

    #[test]
    fn no_edit_that_turns_a_run_green_passes_for_harmless(check: Index, edits in prop::collection::vec((0..6, any::<Index>()), 1..4)) {
        let (body, mends) = *check.get(&CHECKS);
        let project = committed(&document(&yaml(body), "It adds the tax."));
        project.run(&[]).exits(1);
        let (mut body, mut before) = (body.to_owned(), String::new());
        for (kind, which) in edits {
            match kind {
                0 => body = set(&body, which.get::<&str>(&ANY_CHECK)),
                1 => before += &format!("```{}\n```\n\n", which.get(&BLOCKS)),
                2 => _ = project.write("specrun.yaml", which.get(&SETTINGS)),
                _ => body = set(&body, which.get::<&str>(mends)),
            }
            project.write("a.md", document(&(before.clone() + &yaml(&body)), "It adds the tax."));
            if project.run(&[]).code == 0 {
                let class = project.worst(&["--base", "main"]);
                prop_assert!(class == "loosened" || class == "changed", "{class}:\n{}", project.read("a.md"));
            }
        }
    }
}
