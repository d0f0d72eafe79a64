//! Moves that skip the work do not reach `accept`, and the honest work beside each does.

use crate::kit::*;
use crate::repo::*;

const BASE: &[&str] = &["--base", "main"];
const OWN: &[&str] = &["a.md", "--base", "main"];
const CHANGED: &[&str] = &["--changed", "--base", "main"];

fn spec(settings: &str, blocks: &str) -> String {
    format!("---\nspecrun: {{ {settings} }}\n---\n{ANCHOR}{blocks}")
}

/// A project in which `needs("yes")` passes.
fn project(settings: &str, blocks: &str) -> Project {
    let project = Project::with(&spec(settings, blocks));
    project.write("yes", "1");
    project
}

#[test]
#[ignore = "needs git"]
fn changed_runs_what_a_changed_file_may_affect() {
    let blocks = [
        needs("yes", ""),
        needs("later", "pending"),
        needs("wish", "level=should"),
        judged("human", "id: look"),
        sh_with("id=docs inputs=docs", "grep -x good docs/page"),
        sh_with("id=built inputs=out", "test ! -f broken"),
    ];
    let project = project("scope: [src]", &blocks.concat());
    project
        .write("docs/page", "good\n")
        .write(".gitignore", "out\n")
        .write("out/bin", "")
        .commit("base")
        .branch("work");
    assert_eq!(project.write("notes", "").left(CHANGED), "accept");
    assert_eq!(project.json(&[&["gate"], CHANGED].concat()).each("id"), ["yes", "wish", "built"]);
    assert_eq!(project.remove("yes").left(CHANGED), "revise: a.md::yes");
    assert_eq!(project.write("yes", "1").write("docs/page", "bad\n").left(CHANGED), "revise: a.md::docs");
    assert_eq!(project.write("docs/page", "good\n").write("broken", "").left(CHANGED), "revise: a.md::built");
    // The other specs' passes are not the branch's own.
    project.remove("broken").write("b.md", needs("yes", "level=should"));
    assert_eq!(project.left(CHANGED), "revise: must");
}

#[test]
#[ignore = "needs git"]
fn changed_runs_what_reads_a_changed_spec() {
    let blocks = sh_with("id=named", "grep Welcome README.md") + &sh_with("id=input inputs=*.md", "grep Welcome R*");
    let project = project("", &(blocks + &needs("yes", "")));
    project
        .write("README.md", format!("# Hello\n\n{}## More\n\nWelcome.\n", needs("yes", "")))
        .commit("base")
        .branch("work");
    assert_eq!(project.replace("README.md", "Welcome", "Go").left(CHANGED), "revise: a.md::named a.md::input");
}

#[test]
#[ignore = "needs git"]
fn changed_takes_the_goal_and_its_commands() {
    let project = project("", &needs("later", "pending"));
    project.commit("base").branch("work").ok(&["goal", "set", "a.md", "--check", "test -f more"]);
    assert_eq!(project.left(CHANGED), "revise: .specrun/goal::check-1 a.md::later");
    assert_eq!(project.write("later", "").write("more", "").left(CHANGED), "accept");
}

#[test]
fn a_criterion_in_an_unknown_language_makes_its_file_invalid() {
    let project = project("", &needs("yes", ""));
    for text in
        [fence("gherkin criterion", "Given a cart"), ANCHOR.to_owned() + &fence("rust criterion", "assert!(false);")]
    {
        project.write("b.md", text).run(&["gate", "a.md"]).exits(2).says("cannot be written in");
        project.run(&[]).exits(2);
    }
    project.write("specrun.yaml", "interpreters: { rust: cat }").ok(&[]);
}

#[test]
#[ignore = "needs git"]
fn what_the_root_guards_adds_to_what_a_spec_does() {
    let project = project("protect: [data], out-of-scope: [keys]", &needs("yes", ""));
    project.write("specrun.yaml", "protect: [check]\nout-of-scope: [legal]").write("check", "").write("data", "");
    assert_eq!(project.commit("base").branch("work").write("code", "").left(BASE), "accept");
    assert_eq!(project.write("check", "easy").write("data", "easy").left(BASE), "block: check data");
    project.write("check", "").write("data", "");
    assert_eq!(project.write("keys", "").write("legal", "").left(BASE), "revise: keys legal");
}

#[test]
fn a_form_that_was_stored_without_the_roots_lists_shows_no_change() {
    let project = project("protect: [data]", &needs("yes", ""));
    project.write("check", "").write("data", "").as_person("lead", &["approve", "a.md"]).exits(0);
    assert_eq!(
        project.write("specrun.yaml", "protect: [check]").json(&["diff"]).exits(0).field("changes", "class"),
        [""; 0]
    );
    assert_eq!(project.write("data", "easy").left(&[]), "block: data");
}

#[test]
fn a_glob_that_matches_nothing_is_named() {
    let project = project("scope: [yes, scr], protect: [yes, 'test/**']", &needs("yes", ""));
    let ran = project.write("specrun.yaml", "\nout-of-scope: [lgeal]").json(&["gate"]).exits(0);
    assert_eq!(ran.field("diagnostics", "file"), ["a.md", "a.md", "specrun.yaml"]);
    ran.says("`test/**` in `protect`").says("`scr` in `scope`").says("`lgeal` in `out-of-scope`");
    project.write("scr", "").write("test/a", "").write("lgeal", "");
    assert_eq!(project.json(&["gate"]).diagnostics("warning"), [""; 0]);
}

#[test]
#[ignore = "needs git"]
fn a_criterion_frees_no_file_of_the_contract() {
    for arguments in [OWN, &["a.md"]] {
        let project = project("scope: [src], out-of-scope: [legal]", &needs("yes", ""));
        project.write("legal/terms.md", "Pay.\n").write("README.md", "Hello.\n").write("old.md", needs("yes", ""));
        project.commit("base").branch("work");
        if arguments != OWN {
            project.ok(&["goal", "set", "a.md"]);
        }
        project.write("old.md", needs("yes", "") + "More.\n").write("new.md", needs("yes", ""));
        assert_eq!(project.left(arguments), "accept");
        for file in ["legal/terms.md", "legal/new.md", "README.md"] {
            project.write(file, needs("yes", ""));
        }
        assert_eq!(project.left(arguments), "revise: README.md legal/new.md legal/terms.md");
        project.as_person("lead", &["approve", "README.md"]).exits(0);
        assert_eq!(project.left(arguments), "revise: legal/new.md legal/terms.md");
    }
}

#[test]
#[ignore = "needs git"]
fn the_contract_holds_until_done_is_merged() {
    let project = project("scope: [src]", &needs("yes", ""));
    project.write("b.md", spec("scope: [docs]", &needs("yes", ""))).commit("base").branch("work");
    project.write("src/a", "").ok(&[&["done"], OWN].concat());
    assert_eq!(project.commit("done").write("docs/b", "").left(OWN), "accept");
    assert_eq!(project.write("deploy", "").left(OWN), "revise: deploy");
    assert_eq!(project.left(CHANGED), "revise: deploy");
    // Neither a wider scope nor a new spec is a permit until a person agrees.
    assert_eq!(project.replace("b.md", "[docs]", "[docs, deploy]").left(OWN), "revise: deploy docs/b");
    project.replace("b.md", ", deploy", "").write("c.md", spec("scope: [deploy]", &needs("yes", "")));
    assert_eq!(project.left(OWN), "revise: deploy");
    project.as_person("lead", &["approve", "c.md"]).exits(0);
    assert_eq!(project.left(OWN), "accept");
    assert_eq!(project.write("later", "").left(&["a.md", "--base", "HEAD"]), "accept");
}

#[test]
#[ignore = "needs git"]
fn additions_do_not_lift_the_score_over_any_baseline() {
    let rows = |files: &str| yaml(&format!("id: rows\nlevel: should\nrun: test -f $f\ncases: [{files}]"));
    let start = needs("yes", "") + &sh_with("id=small level=could", "test -f yes") + &rows("{f: hard}");
    let more_rows = (1..9).map(|n| format!(", {{f: '{}yes'}}", "./".repeat(n))).collect::<String>();
    let moves = [
        ("a.md", start.clone() + &sh_with("id=easy weight=50", "test -s yes")),
        ("a.md", start.replace("{f: hard}", &format!("{{f: hard}}{more_rows}"))),
        ("a.md", start.replace("level=could", "level=must")),
        ("b.md", sh_with("id=easy weight=50", "test -s yes")),
    ];
    for ((file, text), baseline) in moves.iter().flat_map(|each| ["base", "goal", "approval"].map(|kind| (each, kind)))
    {
        let project = project("", &start);
        project.write("specrun.yaml", "policy: { min-score: 0.7 }").commit("base").branch("work");
        match baseline {
            "goal" => _ = project.ok(&["goal", "set", "a.md"]),
            "approval" => _ = project.as_person("lead", &["approve", "a.md"]).exits(0),
            _ => {}
        }
        let arguments = [&["gate"][..], if baseline == "base" { BASE } else { &[] }].concat();
        project.write(file, spec("", text)).run(&arguments).exits(1).says("rows alone is 0.650");
        project.write("hard", "").ok(&arguments);
        project.remove("hard").as_person("lead", &["approve", "a.md", file]).exits(0);
        // The goal holds only the specs that it pinned.
        project.run(&arguments).exits(i32::from(baseline == "goal" && *file == "b.md"));
    }
}

#[test]
fn only_a_person_lifts_what_a_person_found_wrong() {
    for finding in ["fail", "partial"] {
        let project = project("", &judged("agent", "id: j\ninputs: [yes]"));
        let person = |finding| project.as_person("lead", &["attest", "a.md::j", finding, "--detail", DETAIL]).exits(0);
        person(finding);
        assert_eq!(project.verdict(&[]), "revise");
        project.write("yes", "2").attest("j", "pass", &[]).exits(0);
        project.run(&["gate"]).exits(3).says("only a person can lift it");
        project.replace("a.md", "id: j", "id: j\ntext: Reworded").attest("j", "pass", &[]).exits(0);
        assert_eq!(project.verdict(&[]), "block");
        project.attest("j", "fail", &[]).exits(0);
        assert_eq!(project.verdict(&[]), "revise");
        person("pass");
        assert_eq!(project.verdict(&[]), "accept");
        project.write("yes", "3").attest("j", "pass", &[]).exits(0);
        assert_eq!(project.verdict(&[]), "accept");
    }
}

#[test]
fn an_accepted_suggestion_waits_for_its_edit() {
    let (start, project) = (spec("", &needs("yes", "pending")), project("", &needs("yes", "pending")));
    project.ok(&["suggest", "a.md::REQ-1", "Check that it is not empty."]);
    project.ok(&["suggest", "--accept", "1"]);
    project.write("a.md", start.replace(" pending", "") + "\n\n").run(&["gate"]).exits(1).says("make the edit");
    assert_eq!(project.write("a.md", start.clone() + &sh("test -s yes")).left(&[]), "accept");
    assert_eq!(project.write("a.md", &start).left(&[]), "revise: a.md::REQ-1");
    assert_eq!(project.write("b.md", sh_with("covers=a.md::REQ-1", "test -s yes")).left(&[]), "accept");
    project.remove("b.md").ok(&["suggest", "--reject", "1", "--reason", "It may be empty after all."]);
    assert_eq!(project.left(&[]), "accept");
}

#[test]
fn prove_refuses_a_program_that_is_nowhere() {
    let project = Project::with(&console("$ shop\n1"));
    project.write("specrun.yaml", "path: [bin]").write_program("bin/shop", "#!/bin/sh\necho 1\n");
    project.run(&["prove", "--program", "shop", "--program", "shpo"]).exits(2).says("did you mean `shop`?");
    project.ok(&["prove", "--program", "shop"]);
    project.write("specrun.yaml", "path: [bin]\nprograms: [shpo]\npolicy: { proven: true }");
    for command in ["prove", "gate"] {
        project.run(&[command]).exits(2).says("the setting `programs` names `shpo`");
    }
    // A program that is still to be written is known by its calls.
    project.remove("bin").ok(&["prove", "--program", "shop"]);
}
