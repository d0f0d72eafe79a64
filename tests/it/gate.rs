//! The verdict, the score, attempts and the contract.

use crate::kit::*;
use crate::repo::*;

/// A project in which `needs("yes")` passes and `needs("no")` fails.
fn project(settings: &str, blocks: &[String]) -> Project {
    let text = blocks.concat();
    let project = Project::with(&if text.contains("judge:") { ANCHOR.to_owned() + &text } else { text });
    project.write("specrun.yaml", settings).write("yes", "1");
    project
}

#[test]
fn the_verdict_follows_from_what_is_left() {
    let (yes, human) = (|| needs("yes", ""), |keys: &str| judged("human", &format!("id: h\n{keys}")));
    let elsewhere = if cfg!(target_os = "macos") { "os=linux" } else { "os=macos" };
    let (high, half) = ("policy: {min-score: 0.9}", "policy: {min-score: 0.6}");
    for (settings, blocks, expected) in [
        ("", vec![yes()], "accept"),
        ("", vec![needs("yes", "pending")], "accept"),
        ("", vec![yes(), needs("no", "level=should")], "accept"),
        ("", vec![yes(), needs("no", "")], "revise: a.md::no"),
        ("", vec![yes(), needs("no", "pending")], "revise: a.md::no"),
        ("", vec![yes(), needs("no", "weight=0")], "revise: a.md::no"),
        ("", vec![yes(), needs("no", "level=pitfall")], "revise: a.md::no"),
        ("", vec![yes(), sh_with("id=e", "no-such-program")], "revise: a.md::e"),
        ("", vec![needs("yes", "level=should")], "revise: must"),
        ("", vec![needs("yes", "level=pitfall")], "revise: must"),
        ("", vec![sh("true")], "revise: must"),
        ("", vec!["## REQ-1: One\n".into(), yes(), "## REQ-2: Two\n".into()], "revise: REQ-2"),
        ("", vec![yes(), judged("agent", "id: j")], "revise: a.md::j"),
        ("", vec![yes(), human("")], "block: a.md::h"),
        ("", vec![human(""), needs("no", "")], "revise: a.md::no a.md::h"),
        ("", vec![needs("yes", elsewhere)], "block: a.md::yes"),
        ("", vec!["---\nrisk: high\n---\n".into(), yes()], "block: a.md"),
        (high, vec![yes(), needs("no", "level=should")], "revise: a.md::no score"),
        (high, vec![yes(), human("level: should")], "block: a.md::h score"),
        (high, vec![yes(), human("")], "block: a.md::h score"),
        // Work alone can reach the score, so nobody is called.
        (half, vec![yes(), needs("no", "level=should"), human("level: should")], "revise: a.md::no score"),
        // The person who must come anyway will bring the score.
        (half, vec![yes(), needs("no", "level=should"), human("")], "block: a.md::h score"),
    ] {
        assert_eq!(project(settings, &blocks).left(&[]), expected, "{settings}\n{}", blocks.concat());
    }
}

#[test]
fn the_score_weighs_levels_and_layers() {
    let blocks = [
        needs("yes", ""),
        needs("no", "level=could"),
        judged("agent", "id: j\ninputs: [yes]\nlayer: L3\nlevel: should"),
        sh_with("id=p level=pitfall layer=L2", "test ! -f no"),
    ];
    let project = project("", &blocks);
    project.attest("j", "partial", &[]).exits(0);
    let report = project.json(&["gate"]).exits(0).json();
    // (0.40 * 1 / 1.3 + 0.20 * 0.5) / 0.60
    assert_eq!(report["score"], 0.679);
    assert_eq!(report["layers"], serde_json::json!({"L1": 0.769, "L3": 0.5}));
    assert_eq!(project.write("specrun.yaml", "policy: {min-score: 0.679}").verdict(&[]), "accept");
    assert_eq!(project.write("specrun.yaml", "policy: {min-score: 0.68}").verdict(&[]), "revise");
}

#[test]
fn other_specs_count_where_they_cover_an_id_or_are_invalid() {
    let project = project("", &["## REQ-1: One\n".into(), needs("yes", "")]);
    assert_eq!(project.write("b.md", needs("no", "")).left(&["a.md"]), "accept");
    assert_eq!(project.write("b.md", needs("no", "covers=a.md::REQ-1")).left(&["a.md"]), "revise: b.md::no");
    project.write("b.md", needs("no", "levle=must")).run(&["gate", "a.md"]).exits(2).says("b.md");
    project.remove("b.md").run(&["gate", "a.md::yes"]).exits(2).says("whole specs");
}

#[test]
fn attempts_without_progress_end_in_block() {
    let project = project("policy: {max-iterations: 2}", &[needs("no", ""), needs("other", "")]);
    let attempts = |count| (0..count).map(|_| project.verdict(&["--record"])).collect::<Vec<_>>();
    assert_eq!([(); 3].map(|()| project.verdict(&[])), ["revise"; 3], "a plain gate counts nothing");
    assert_eq!(attempts(4), ["revise", "revise", "block", "block"]);
    project.write("other", "");
    assert_eq!(attempts(3), ["revise", "revise", "block"]);
    assert_eq!(project.write("no", "").verdict(&["--record"]), "accept");
    project.remove("no");
    assert_eq!(attempts(1), ["revise"]);
}

#[test]
fn outside_git_only_a_base_is_refused() {
    let project = project("scope: [yes]", &[needs("yes", "")]);
    project.ok(&["gate"]).says("The contract was not checked");
    project.run(&["gate", "--base", "main"]).exits(2).says("needs a git repository");
}

#[test]
#[ignore = "needs git"]
fn the_contract_holds_from_the_merge_base() {
    let project = project("scope: [src]\nout-of-scope: [src/keys]", &[needs("yes", "")]);
    project.write("src/keys/old", "1").commit("start").branch("work");
    project.git(&["checkout", "-q", "main"]);
    project.write("later", "1").commit("main moves on").git(&["checkout", "-q", "work"]);
    let left = || project.left(&["--base", "main", "--record"]);

    project.write("src/new", "1").write("a.md", needs("yes", "") + "More words.\n").commit("work");
    assert_eq!(left(), "accept");
    project.write("untracked", "1").write("yes", "2").git(&["mv", "src/keys/old", "src/moved"]);
    assert_eq!(left(), "revise: src/keys/old untracked yes");
    project.run(&["done", "--base", "main"]).exits(1).says("is `out-of-scope`").says("outside the `scope`");
    project.run(&["gate", "--base", "nowhere"]).exits(2).says("git fetch");

    project.commit("astray").ok(&["done", "--base", "HEAD"]);
    assert_eq!(project.commit("done").left(&["--base", "main"]), "revise: src/keys/old untracked yes");
    project.write("more", "1").ok(&["gate", "--base", "HEAD"]);
}

#[test]
#[ignore = "needs git"]
fn changed_takes_only_the_specs_of_the_branch() {
    let (project, changed) = (project("", &[needs("no", "")]), ["--changed", "--base", "main"]);
    project.commit("start").branch("work").ok(&[&["gate"], &changed[..]].concat()).says("No spec changed");
    assert_eq!(project.write("b.md", needs("yes", "")).left(&changed), "accept");
    assert_eq!(project.write("a.md", needs("no", "pending")).left(&changed), "revise: a.md::no a.md::no");
}

#[test]
fn status_and_failed_tell_of_the_last_results() {
    let project = project("", &[needs("yes", "inputs=yes"), needs("no", "inputs=no")]);
    project.ok(&["status"]).says("no result is recorded");
    project.run(&["--failed"]).exits(2);
    project.run(&["--record"]).exits(1);
    assert_eq!(project.json(&["--failed"]).exits(1).each("id"), ["no"]);
    assert_eq!(project.remove(".specrun/cache").json(&["--failed"]).exits(1).each("id"), ["no"]);

    let status = project.write("no", "").json(&["status"]);
    assert_eq!([status.each("status"), status.each("stale")], [["passed", "failed"], ["false", "true"]]);
    project.ok(&["log"]).says("1 of 2 criteria passed");
    assert_eq!(project.remove("yes").left(&[]), "revise: a.md::yes", "a recorded pass is no pass");
}

#[test]
#[ignore = "needs git"]
fn the_scope_of_one_spec_does_not_excuse_another() {
    let spec = |name: &str| format!("---\nspecrun:\n  scope: [{name}]\n---\n{}", sh("test -f a.md"));
    let project = Project::with(&spec("a"));
    project.write("b.md", spec("b")).commit("start").write("b/x", "");
    project.run(&["gate", "--base", "main"]).exits(1).says("b/x changed");
    project.write("b.md", spec("b") + "Worked on.\n").ok(&["gate", "--base", "main"]);
}
