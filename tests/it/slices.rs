//! The gate on a part of a spec: `--no-new-gaps`, `--covers`, and a goal that is a slice.

use crate::kit::*;
use crate::repo::*;

const NO_NEW: &[&str] = &["--base", "main", "--no-new-gaps"];
const PRD: &str = "## REQ-1: One\n\n## REQ-2: Two\n\nIt is even.\n\n## REQ-3: Three\n\n";
const SOURCED: &str = "---\nspecrun: { sources: [prd.md] }\n---\n";

fn empty(id: &str) -> String {
    yaml(&format!("covers: {id}\npending: true"))
}

fn branched(files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    files.iter().for_each(|(path, text)| _ = project.write(path, text));
    project.write("yes", "").commit("base").branch("work");
    project
}

/// Two requirements under one heading, one that fails, and one with no criterion.
fn nested() -> Project {
    let parts = format!("### REQ-2: Two\n\n{}### REQ-3: Three\n\n{}", needs("two", ""), needs("three", "pending"));
    Project::with(&format!("## REQ-1: One\n\n{parts}## REQ-4: Four\n\n{}## REQ-5: Five\n", needs("four", "")))
}

fn stop(project: &Project) -> Ran {
    finish(&mut project.command(env!("CARGO_BIN_EXE_specrun"), &["hook", "stop"]), "{}").exits(0)
}

#[test]
#[ignore = "needs git"]
fn the_first_spec_of_an_old_prd_leaves_its_gaps_standing() {
    let (project, first) = (branched(&[("prd.md", PRD)]), SOURCED.to_owned() + &needs("yes", "covers=REQ-1"));
    assert_eq!(project.write("a.md", &first).left(&["--base", "main"]), "revise: REQ-2 REQ-3");
    project.ok(&[&["gate", "--changed"], NO_NEW].concat()).says("2 gaps and 0 empty pending blocks");
    let annotations = |flags: &[&str]| project.run(&[&["gate", "--format", "github"], flags].concat()).stdout;
    assert!(annotations(NO_NEW).contains("::notice") && !annotations(NO_NEW).contains("::error"));
    assert!(annotations(&[]).contains("::error"));
    project.write("a.md", first.clone() + &empty("REQ-2")).write("specrun.yaml", "policy: { min-score: 1 }");
    project.ok(&[&["gate"], NO_NEW].concat()).says("1 gap and 1 empty pending block").says("score 1.000");
    assert_eq!(project.remove("yes").left(NO_NEW), "revise: a.md::yes score");
    project.run(&["gate", "--no-new-gaps"]).exits(2).says("--base");
}

#[test]
#[ignore = "needs git"]
fn a_new_or_reworded_requirement_has_no_old_gap() {
    let start = PRD.to_owned() + &needs("yes", "");
    let project = branched(&[("a.md", PRD)]);
    for (text, left) in [
        (start.clone(), "accept"),
        (start.replace('\n', "\r\n"), "accept"),
        (start.clone() + "## REQ-4: Four\n", "revise: REQ-4"),
        (start.clone() + "## REQ-4: Four\n\n" + &empty("REQ-4"), "revise: a.md::REQ-4"),
        (start.replace("Two", "Both"), "revise: REQ-2 a.md::REQ-2"),
        (start.replace("even", "odd"), "revise: REQ-2 a.md::REQ-2"),
        (start.clone() + "## Notes\n\n" + &yaml("id: loose\npending: true"), "revise: a.md::loose"),
    ] {
        assert_eq!(project.write("a.md", &text).left(NO_NEW), left, "{text}");
    }
    assert_eq!(project.write("a.md", &start).write("b.md", &start).left(NO_NEW), "revise: REQ-1 REQ-2");
}

#[test]
#[ignore = "needs git"]
fn what_a_deleted_check_leaves_is_new_even_when_approved() {
    let (one, two) =
        (SOURCED.to_owned() + &needs("yes", "covers=REQ-1"), sh_with("id=two covers=REQ-2", "test -e yes"));
    for (rest, left) in
        [(String::new(), "revise: REQ-2"), (yaml("id: two\ncovers: REQ-2\npending: true"), "revise: a.md::two")]
    {
        let project = branched(&[("prd.md", PRD), ("a.md", &(one.clone() + &two))]);
        project.write("a.md", one.clone() + &rest).as_person("lead", &["approve", "a.md"]).exits(0);
        assert_eq!(project.left(NO_NEW), left);
    }
}

#[test]
#[ignore = "needs git"]
fn an_old_empty_block_stands_once() {
    let start = ANCHOR.to_owned() + &needs("yes", "") + &empty("REQ-1");
    let project = branched(&[("a.md", &start)]);
    assert_eq!(project.left(NO_NEW), "accept");
    assert_eq!(project.write("a.md", start + &empty("REQ-1")).verdict(NO_NEW), "revise");
}

#[test]
#[ignore = "needs git"]
fn old_gaps_follow_a_renamed_prd_and_never_make_a_spec_done() {
    let project = branched(&[("old.md", PRD)]);
    project.remove("old.md").write("prd.md", PRD).write("a.md", SOURCED.to_owned() + &needs("yes", "covers=REQ-1"));
    assert_eq!(project.left(&[NO_NEW, &["--record"]].concat()), "accept");
    project.run(&["done", "--base", "main"]).exits(1);
    project.run(&[&["done"], NO_NEW].concat()).exits(2);
}

#[test]
#[ignore = "needs git"]
fn a_spec_of_old_empty_blocks_holds_up_no_other_work() {
    let project = branched(&[("a.md", &(ANCHOR.to_owned() + &empty("REQ-1")))]);
    assert_eq!(project.write("code", "").left(NO_NEW), "accept");
    assert_eq!(project.left(&[NO_NEW, &["--covers", "REQ-1"]].concat()), "revise: must");
}

#[test]
fn a_slice_is_its_ids_with_what_is_below_them() {
    let project = nested();
    project.write("b.md", sh_with("id=far covers=a.md::REQ-3", "test -f far")).write("two", "");
    for (ids, left) in [
        ("req-02", "accept"),
        ("a.md::REQ-2", "accept"),
        ("REQ-1", "revise: a.md::three b.md::far"),
        ("REQ-2,REQ-4", "revise: a.md::four"),
        ("REQ-2,REQ-5", "revise: REQ-5"),
    ] {
        assert_eq!(project.left(&["a.md", "--covers", ids]), left, "{ids}");
    }
    assert_eq!(project.json(&["gate", "--covers", "REQ-2"]).says("only on a.md::REQ-2").field("ids", "id"), ["REQ-2"]);
    project.run(&["gate", "--covers", "REQ-2,RQE-4"]).exits(2).says("did you mean `REQ-4`?");
    project.run(&["gate", "--covers", "b.md::REQ-2"]).exits(2);
    project.run(&["gate", "a.md", "typo.md", "--covers", "REQ-2"]).exits(2).says("typo.md");
    project.write("a.md", project.read("a.md") + "\n## TASK-1: Tidy\n");
    assert_eq!(project.left(&["--covers", "REQ-2,TASK-1"]), "revise: TASK-1");
}

#[test]
#[ignore = "needs git"]
fn a_slice_hides_no_loosening_and_with_changed_no_breakage() {
    let project = nested();
    project.write("two", "").write("four", "").commit("base").branch("work").remove("four");
    let slice = ["--base", "main", "--covers", "REQ-2"];
    assert_eq!(project.left(&slice), "accept");
    assert_eq!(project.left(&[&slice[..], &["--changed"]].concat()), "revise: a.md::four");
    assert_eq!(project.replace("a.md", "id=four", "id=four level=could").left(&slice), "block: a.md::four");
}

#[test]
fn a_pinned_slice_ends_its_goal_and_marks_no_spec_as_done() {
    for ends_by_hook in [true, false] {
        let project = nested();
        project.run(&["goal", "set", "a.md", "--covers", "REQ-5"]).exits(1).says("cannot be pinned");
        project.run(&["goal", "set", "a.md", "--covers", "REQ-6"]).exits(2).says("did you mean");
        project.ok(&["goal", "set", "a.md", "--covers", "REQ-1"]).says("Meet REQ-1 of a.md");
        let shown = || project.ok(&["goal", "show"]).says("--covers a.md::REQ-1").says("a.md::three").text;
        assert!(!shown().contains("four"));
        assert!(!stop(&project).says("\"block\"").says("--covers a.md::REQ-1").text.contains("four"));
        // Attempts at other parts say nothing of the goal.
        project.write("two", "").ok(&["gate", "--record", "--covers", "REQ-2"]);
        project.run(&["gate", "--record"]).exits(1);
        assert!(shown().contains("after 1 attempt"));
        project.as_person("lead", &["done", "--force", "--reason", DETAIL]).exits(2).says("only a part");
        project.write("three", "").run(&["done", "a.md"]).exits(1);
        let before = project.read("a.md");
        let ended = if ends_by_hook { stop(&project) } else { project.ok(&["done"]) };
        assert!(!ended.says("The goal is closed.").text.contains("\"block\""));
        project.ok(&["goal", "show"]).says("No goal is open");
        assert_eq!(project.read("a.md"), before);
        assert!(!project.records().concat().contains("-done-"));
    }
}

#[test]
fn a_pinned_id_that_is_gone_holds_the_agent() {
    let project = nested();
    project.write("two", "").ok(&["goal", "set", "a.md", "--covers", "REQ-2", "--covers", "REQ-4"]);
    project.replace("a.md", "REQ-4", "REQ-9").as_person("lead", &["approve", "a.md"]).exits(0);
    stop(&project).says("\"block\"").says("a.md::REQ-4 is the goal, and is not defined any more");
}

#[test]
fn the_ledger_keeps_names_readable_and_secrets_hidden() {
    let project = Project::new();
    project.write("checkout.md", ANCHOR.to_owned() + &needs("yes", ""));
    let suggest = ["suggest", "checkout.md::REQ-1", "Try checkout.md::yes with hunter2hunter2."];
    for arguments in [&suggest[..], &["goal", "set", "checkout.md"]] {
        let mut command = project.command(env!("CARGO_BIN_EXE_specrun"), arguments);
        finish(command.env("CACHE_KEY", "checkout").env("API_TOKEN", "hunter2hunter2"), "").exits(0);
    }
    project.ok(&["log"]).says("Try checkout.md::yes with ***.").says("Meet every criterion of checkout.md");
}

const STORY: &str = "## REQ-1: Cart\n\n#### Acceptance Criteria\n\n1. It SHALL add.\n2. It SHALL remove.\n\n";

#[test]
#[ignore = "needs git"]
fn an_old_statement_stands_under_any_number_and_a_new_one_does_not() {
    let project = branched(&[("prd.md", STORY)]);
    project.write("a.md", SOURCED.to_owned() + &needs("yes", "covers=REQ-1/1"));
    assert_eq!(project.left(&["--base", "main"]), "revise: REQ-1/2");
    assert_eq!(project.left(NO_NEW), "accept");
    assert_eq!(project.replace("prd.md", "2. It", "2. It SHALL count.\n3. It").left(NO_NEW), "revise: REQ-1/2");
    assert_eq!(project.write("prd.md", STORY.replace("remove", "drop")).left(NO_NEW), "revise: REQ-1/2");
}

#[test]
fn a_slice_may_be_one_statement() {
    let project = Project::with(&(SOURCED.to_owned() + &needs("yes", "covers=REQ-1/1") + &needs("no", "covers=REQ-1")));
    project.write("prd.md", STORY).write("yes", "");
    assert_eq!(project.left(&["--covers", "REQ-1/1"]), "accept");
    assert_eq!(project.left(&["--covers", "REQ-1/1,REQ-1/2"]), "revise: REQ-1/2");
    assert_eq!(project.left(&["--covers", "REQ-1"]), "revise: a.md::no REQ-1/2");
}
