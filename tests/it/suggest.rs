//! Suggestions, and what the gate makes of them.

use crate::kit::*;
use crate::repo::*;

const TEXT: &str = "Check half cents too.";

fn passing() -> Project {
    let project = Project::with(&(ANCHOR.to_owned() + &needs("built", "")));
    project.write("built", "").write("b.md", ANCHOR.to_owned() + &needs("built", ""));
    project
}

#[test]
fn each_suggestion_holds_its_own_spec_until_it_is_decided() {
    let project = passing();
    project.ok(&["suggest", "a.md::built", TEXT]).says("suggestion 1");
    project.ok(&["suggest", "a.md::REQ-1", "Name the currency."]).says("suggestion 2");
    assert_eq!(project.left(&["a.md"]), "revise: a.md::built a.md::REQ-1");
    assert_eq!(project.left(&["b.md"]), "accept");
    project.write("a.md", project.read("a.md") + &sh("test -e built")).ok(&["suggest", "--accept", "1"]);
    assert!(!project.ok(&["suggest"]).says("2. ").says("currency").text.contains(TEXT));
    assert_eq!(project.left(&["a.md"]), "revise: a.md::REQ-1");
    project.ok(&["suggest", "--reject", "2", "--reason", "There is one currency."]);
    assert_eq!(project.left(&["a.md"]), "accept");
    project.ok(&["log"]).says(TEXT).says("There is one currency.");
}

#[test]
fn bad_requests_write_nothing() {
    let project = passing();
    project.ok(&["suggest", "a.md::built", TEXT]);
    for arguments in [
        &["a.md", TEXT][..],
        &["a.md::nothing", TEXT],
        &["gone.md::built", TEXT],
        &["a.md::built", " "],
        &["--accept", "2"],
        &["--reject", "1"],
        &["--reject", "1", "--reason", "no"],
        &["--accept", "1", "--as", "human"],
    ] {
        project.run(&[&["suggest"], arguments].concat()).exits(2);
    }
    assert_eq!(project.records().len(), 1);
    project.write("a.md", project.read("a.md") + &sh("test -e built")).ok(&["suggest", "--accept", "1"]);
    project.run(&["suggest", "--accept", "1"]).exits(2).says("no open suggestion");
}

#[test]
fn removing_a_committed_suggestion_does_not_decide_it() {
    let project = passing();
    project.ok(&["suggest", "a.md::built", TEXT]);
    let record = project.commit("base").records().remove(0);
    assert_eq!(project.remove(&record).left(&["--base", "main"]), format!("revise: {record}"));
}

#[test]
fn an_agents_suggestion_does_not_restart_the_count_of_attempts() {
    let project = passing();
    project.remove("built").write("specrun.yaml", "policy: {max-iterations: 2}");
    for _ in 0..3 {
        project.run(&["gate", "a.md", "--record"]);
    }
    assert_eq!(project.verdict(&["a.md"]), "block");
    project.ok(&["suggest", "a.md::built", TEXT]);
    project.ok(&["suggest", "--accept", "1"]);
    assert_eq!(project.verdict(&["a.md"]), "block");
}
