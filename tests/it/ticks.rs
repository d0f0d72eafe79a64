//! What `--tick` and `--covers` make of nested ids, of changes that wait, and of linked files.

use crate::kit::*;
use crate::repo::needs;

const GATE: &[&str] = &["gate", "--base", "main", "--tick"];
const PRD: &str = "- [ ] FR-1: Total\n  - [ ] Tax is 8%.\n  - [ ] Empty is 0.\n";

fn sourced(prd: &str, blocks: &[(&str, &str)]) -> Project {
    let specs: String = blocks.iter().map(|(file, id)| needs(file, &format!("covers={id}"))).collect();
    let project = Project::with(&format!("---\nspecrun: {{ sources: [prd.md] }}\n---\n{specs}"));
    blocks.iter().fold(project.write("prd.md", prd), |project, (file, _)| project.write(file, ""));
    project
}

/// The mark of each box.
fn marks(project: &Project, file: &str) -> String {
    project.read(file).split("- [").skip(1).filter_map(|rest| rest.chars().next()).collect()
}

#[test]
fn a_parent_is_verified_only_with_the_ids_in_its_item() {
    let prd =
        "- [ ] FR-2: Ship\n  - [ ] FR-2.1: By air\n    - [/] FR-2.1.1: Quickly\n  - TASK-1: Ask\n- [ ] FR-3: Mail\n";
    let blocks = [("ship", "FR-2"), ("air", "FR-2.1"), ("quick", "FR-2.1.1")];
    let tick = ["gate", "--covers", "FR-2", "--tick"];
    let lacking = sourced(prd, &blocks[..2]);
    lacking.run(&tick).exits(1).says("FR-2.1.1 has no").says("0 of 3 requirements verified");
    assert_eq!(marks(&lacking, "prd.md"), "  / ");
    let project = sourced(prd, &blocks);
    project.ok(&tick);
    assert_eq!(marks(&project, "prd.md"), "xxx ");
    project.remove("quick").run(&tick).exits(1);
    assert_eq!(marks(&project, "prd.md"), "    ");
    // The nested ids close no gap of their parent.
    sourced(prd, &blocks[1..]).run(&["lint"]).says("FR-2 has no");
}

#[test]
#[ignore = "needs git"]
fn what_waits_for_a_person_is_not_ticked() {
    for (file, old, new, expected) in [
        ("prd.md", "8%", "20%", "  x"),
        ("prd.md", "Total", "Sum", " xx"),
        ("a.md", "test -f tax", "test -f a.md", "  x"),
        ("a.md", "id=more covers=FR-1/2", "id=more covers=FR-1/1", "   "),
        ("a.md", needs("more", "covers=FR-1/2").as_str(), "", " x "),
        ("a.md", "sources:", "waivers: [{ of: FR-1, reason: Later., by: me }], sources:", "   "),
    ] {
        let project = sourced(PRD, &[("tax", "FR-1/1"), ("empty", "FR-1/2"), ("more", "FR-1/2")]);
        project.commit("Start").branch("work").replace(file, old, new);
        project.run(GATE).exits(3).says("since a change waits for a person");
        assert_eq!(marks(&project, "prd.md"), expected, "{old}");
        project.commit("Change").git(&["branch", "-f", "main"]);
        project.ok(GATE);
        assert_eq!(marks(&project, "prd.md"), "xxx");
    }
}

#[test]
#[ignore = "needs git"]
fn a_criterion_that_left_an_item_holds_its_tick_back() {
    let block = |file: &str| format!("  ```sh criterion\n  test -f {file}\n  ```\n");
    let project = Project::with(&format!("## FR-1: Total\n\n- [ ] Tax\n{}{}", block("a.md"), block("gone")));
    project.run(&[]).exits(1).says("FR-1/1: Tax");
    assert!(!project.run(&[]).text.contains("[ ]"));
    assert_eq!(project.json(&["list"]).each("text")[0], "[ ] Tax");
    project.commit("Start").branch("work").replace("a.md", &block("gone"), "").run(GATE).exits(3);
    assert_eq!(marks(&project, "a.md"), " ");
}

#[test]
fn a_file_with_two_names_is_written_once() {
    let project = Project::with("- [ ] FR-1: Total\n  ```sh criterion\n  test -f a.md\n  ```\n");
    std::os::unix::fs::symlink("a.md", project.root.join("b.md")).unwrap();
    project.ok(&["gate", "--tick"]).says("Ticked 1 item");
    assert_eq!(marks(&project, "b.md"), "x");
    assert!(project.root.join("b.md").is_symlink());
}
