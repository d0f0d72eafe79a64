//! A block never verifies a neighbour of its statement, and no statement is lost or doubled.

use crate::kit::*;

const TAX: &str = "- [ ] Tax is *added*.\n";
const PRD: &str = "## FR-1: Total\n\n**Acceptance criteria:**\n\n- [ ] Tax is *added*.\n- [ ] An empty cart costs 0.\n";
const INTO: &[&str] = &["init", "a.md", "--into", "b.md"];

#[track_caller]
fn errors(project: &Project) -> Vec<String> {
    project.json(&["gate"]).exits(2).diagnostics("error")
}

#[test]
fn a_block_in_another_item_is_refused_until_it_has_the_new_name() {
    let project = Project::with(PRD);
    project.ok(&["init", "a.md"]);
    project.replace("a.md", TAX, &format!("- [ ] Refunds are quick.\n{TAX}"));
    assert_eq!(errors(&project), ["renumbered-statement"; 2]);
    project.run(&["list"]).says("write `FR-1/2` in `id`").says("write `FR-1/3` in `id`");
    project.replace("a.md", "FR-1/2", "FR-1/3").replace("a.md", "FR-1/1", "FR-1/2");
    project.run(&["lint"]).exits(1).says("FR-1/1 has no");
}

#[test]
fn a_name_that_is_gone_gets_one_error_with_the_right_name() {
    let project =
        Project::with("## FR-1: Total\n\n- [ ] A\n  ```sh criterion id=FR-1/7 covers=FR-1/7\n  ls\n  ```\n- [ ] B\n");
    assert_eq!(errors(&project), ["renumbered-statement"]);
    project.run(&["list"]).says("write `FR-1/1` in `id`");
}

#[test]
fn a_block_under_another_given_is_refused() {
    let project = Project::with("## Story 1.1: Pay\n\n**Acceptance Criteria:**\n\n**Given** a\n**Then** b\n");
    project.ok(&["init", "a.md"]);
    project.replace("a.md", "**Given** a", "**Given** c\n**Then** d\n\n**Given** a");
    project.run(&["list"]).exits(2).says("write `Story-1.1/2` in `id`");
}

#[test]
fn blocks_written_by_hand_may_cover_siblings_and_follow_their_statements() {
    let row =
        ["1", "2"].map(|number| sh_with(&format!("id=FR-1/{number} covers=FR-1/{number}"), "test -f a.md")).concat();
    for spec in [
        format!("{PRD}  ```sh criterion covers=FR-1/1\n  test -f a.md\n  ```\n"),
        format!("{PRD}  ```sh criterion id=FR-1/2 covers=FR-1/1,FR-1/2\n  test -f a.md\n  ```\n"),
        format!("{PRD}\n{row}"),
        format!("## FR-1: Total\n\nGiven a, then b.\n\nGiven c, then d.\n\n{row}"),
    ] {
        Project::with(&spec).ok(&["gate"]).says("2 of 2 statements verified");
    }
}

#[test]
fn copied_words_follow_an_insertion_and_a_removal() {
    let project = Project::with(PRD);
    project.ok(INTO);
    project.replace("b.md", "Tax is added.\n", "Tax is\nadded.\n\nA remark.\n");
    project.write("a.md", PRD.replace(TAX, &format!("- [ ] Refunds are quick.\n{TAX}")));
    assert_eq!(errors(&project), ["renumbered-statement"; 2]);
    project.run(INTO).exits(2).says("write `FR-1/2` in `id`");
    project.write("a.md", PRD.replace(TAX, ""));
    assert_eq!(errors(&project), ["renumbered-statement"; 2]);
    project.run(&["list"]).says("no statement has the words above").says("write `FR-1/1` in `id`");
}

#[test]
fn copied_words_follow_a_renumbered_requirement() {
    let part = |number: u8, words: &str| {
        format!("## Requirement {number}\n\n### Acceptance Criteria\n\n1. It SHALL {words}\n\n")
    };
    let project = Project::with(&part(1, "pay"));
    project.ok(INTO);
    project.write("a.md", part(1, "ship") + &part(2, "pay"));
    project.run(&["list"]).exits(2).says("write `Requirement-2/1` in `id`");
}

#[test]
fn a_rewording_and_twin_words_are_no_renumbering() {
    let project = Project::with(&format!("{PRD}\n{}", PRD.replace("FR-1", "FR-2")));
    project.ok(INTO);
    project.ok(&["list"]);
    project.replace("a.md", "costs 0", "is free").ok(&["list"]);
}

#[test]
fn each_statement_is_copied_once_and_a_description_is_kept() {
    let project =
        Project::with("## FR-1: Mail\n\n- [ ] It is sent.\n\n## FR-2: Keep\n\nFor audits.\n\n- [ ] It is kept.\n");
    project.ok(INTO);
    assert_eq!(
        ["It is sent.", "For audits.", "It is kept."].map(|words| project.read("b.md").matches(words).count()),
        [1; 3]
    );
}

#[test]
fn a_short_sentence_joins_two_lists_of_one_sort() {
    for (first, between, second, expected) in [
        ("- [ ] A", "If the address is abroad:", "- [ ] B\n- [ ] C", 3),
        ("- [ ] A", "When the address\nis abroad:", "- [ ] B\n\nOtherwise:\n\n- [ ] C", 3),
        ("- [ ] A", "**If it is abroad:**", "- [ ] B", 2),
        ("- A", "Orders from abroad need more:", "- B", 2),
        ("1. It SHALL ship", "The same holds abroad.", "1. It SHALL declare", 2),
        ("- [ ] A", "如果地址在国外：", "- [ ] B", 2),
        ("- [ ] A", "If the address is abroad:", "- B", 1),
        ("- [ ] A", "Tasks:", "- [ ] B", 1),
        ("- [ ] A", "**Test plan:**", "- [ ] B", 1),
        ("- A", "For example:", "- B", 1),
        ("- A", "We asked the carriers.", "- B", 1),
    ] {
        let project =
            Project::with(&format!("## FR-1: Ship\n\n**Acceptance criteria:**\n\n{first}\n\n{between}\n\n{second}\n"));
        assert_eq!(project.json(&["list", "a.md"]).field("statements", "id").len(), expected, "{between}");
    }
}

#[test]
fn a_linked_heading_does_not_shadow_the_id_of_a_source() {
    let spec = format!(
        "---\nspecrun: {{ sources: [prd.md] }}\n---\n{}\n## [FR-1](prd.md): Pay\n",
        sh_with("covers=FR-1", "ls")
    );
    let project = Project::with(&spec);
    let list = project.write("prd.md", "## FR-1: Pay\n").json(&["list"]);
    let covered: Vec<_> = list.field("ids", "file").into_iter().zip(list.field("ids", "covered")).collect();
    assert!(covered.contains(&("prd.md".to_owned(), "true".to_owned())), "{covered:?}");
}
