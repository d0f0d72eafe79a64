//! The class of each change since a base. These need git.

use crate::kit::*;
use crate::repo::*;

const BASE: &[&str] = &["--base", "main"];

impl Project {
    /// The worst class that `diff` finds, or `"none"`. The exit code must agree.
    #[track_caller]
    pub fn worst(&self, arguments: &[&str]) -> String {
        let ran = self.json(&[&["diff"], arguments].concat());
        if ran.code == 2 {
            return format!("invalid: {}", ran.text);
        }
        let classes = ran.field("changes", "class");
        let found = ["loosened", "changed", "tightened", "added"]
            .into_iter()
            .find(|class| classes.iter().any(|own| own == class));
        assert_eq!(ran.code, i32::from(matches!(found, Some("loosened" | "changed"))), "{}", ran.text);
        found.unwrap_or("none").to_owned()
    }
}

/// For each pair of texts of `file`: the class from the first to the second, then the class of the way back.
#[track_caller]
fn both_ways(project: &Project, file: &str, cases: &[(String, String, &str)]) {
    let mut wrong = Vec::new();
    for (first, second, expected) in cases {
        let class = |old: &String, new: &String| project.write(file, old).commit("old").write(file, new).worst(BASE);
        let got = format!("{} {}", class(first, second), class(second, first));
        if got != *expected {
            wrong.push(format!("{first}\n-- to --\n{second}\nexpected {expected}; got {got}"));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n\n"));
}

const TIGHTER: &str = "tightened loosened";
const CHANGED: &str = "changed changed";
const SAME: &str = "none none";

#[test]
fn a_spec_and_its_settings_are_compared_with_the_base() {
    let spec = |body| ANCHOR.to_owned() + &yaml(body);
    let two = |body| spec(body) + "## REQ-2: Two\n";
    let project = Project::new();
    let cases = [
        (spec("run: x\nlevel: should"), spec("run: x"), TIGHTER),
        (spec("run: x"), spec("run: y"), CHANGED),
        (spec("run: x"), spec("run: x").replace('\n', "\r\n"), SAME),
        (spec("run: x"), two("run: x"), "added loosened"),
        (two("run: x"), two("run: x\ncovers: REQ-2"), "changed loosened"),
    ];
    both_ways(&project, "a.md", &cases);
    both_ways(&project, "specrun.yaml", &[(String::new(), "strict: true".into(), TIGHTER)]);
}

#[test]
fn the_risk_of_a_source_counts_where_the_spec_answers_for_it() {
    let prd = |front: &str| format!("---\n{front}\n---\n- REQ-1: One\n");
    for (settings, expected) in [("sources: prd.md", TIGHTER), ("{sources: prd.md, delivers: []}", SAME)] {
        let project = Project::with(&sh("test -f a.md"));
        project.write("specrun.yaml", settings);
        both_ways(&project, "prd.md", &[(prd("title: Pay"), prd("risk: high"), expected)]);
    }
}

#[test]
fn golden_copied_and_protected_files_are_part_of_the_spec() {
    for (keys, file) in [
        ("stdout-file: want.txt", "want.txt"),
        ("stdout-file: ${n}.txt\ncwd: data\ncases: [{n: one}]", "data/one.txt"),
        ("copy: ./data/", "data/in.txt"),
        ("copy: data/${n}\ncases: [{n: one}]", "data/one/in.txt"),
        ("copy: data[1]", "data[1]/in.txt"),
        ("copy: samples", "samples/b.md"),
        ("", "tests/check.sh"),
    ] {
        let project = Project::with(&yaml(&format!("run: x\n{keys}")));
        project.write("specrun.yaml", "protect: [tests]\nexclude: [samples]").write(file, sh("hard")).commit("base");
        assert_eq!(
            project.write("other.txt", "work").write(file, sh("hard").replace('\n', "\r\n")).worst(BASE),
            "none"
        );
        assert_eq!(project.write(file, sh("easy")).worst(BASE), "changed", "{keys}");
        assert_eq!(project.remove(file).worst(BASE), "changed", "{keys}");
    }
}

#[test]
fn a_new_criterion_cannot_switch_protection_off() {
    let project = Project::with(&sh("first"));
    project.write("specrun.yaml", "protect: [tests]").write("tests/a.sh", "hard").commit("base");
    assert_eq!(project.write("a.md", sh("first") + &yaml("run: x\ncopy: 'odd[{'")).worst(BASE), "added");
    assert_eq!(project.write("tests/a.sh", "easy").worst(BASE), "changed");
    assert_eq!(project.write("tests/a.sh", "hard").write("tests/conftest.py", "").worst(BASE), "changed");
}

#[test]
fn a_spec_cannot_leave_the_run_unseen() {
    type Hide = fn(&Project);
    let ways: [(&str, Hide); 7] = [
        ("deleted", |project| _ = project.remove("docs")),
        ("emptied", |project| _ = project.write("docs/b.md", "Nothing.\n")),
        ("renamed", |project| _ = project.git(&["mv", "docs/b.md", "docs/b.txt"])),
        ("ignored", |project| _ = project.write(".gitignore", "docs\n")),
        ("ignored by hand", |project| _ = project.write(".git/info/exclude", "docs\n")),
        ("excluded", |project| _ = project.write("specrun.yaml", "exclude: [docs]")),
        ("given a root of its own", |project| _ = project.write("docs/specrun.yaml", "defaults: {level: could}")),
    ];
    for ((way, hide), is_alone) in ways.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        let project = Project::with(&if is_alone { String::new() } else { ANCHOR.to_owned() + &sh("test -d .") });
        project.write("specrun.yaml", "").write("docs/b.md", ANCHOR.to_owned() + &sh("false")).commit("base");
        hide(project.branch("work"));
        assert_eq!(project.worst(BASE), "loosened", "{way}, alone: {is_alone}");
        for arguments in [BASE, &["--changed", "--base", "main"]] {
            assert_eq!(project.verdict(arguments), "block", "{way}, alone: {is_alone}, {arguments:?}");
        }
    }
}

#[test]
fn the_gate_blocks_a_loosening_and_shows_it_in_words() {
    let project = Project::with(&(ANCHOR.to_owned() + &yaml("run: sh total.sh\nstdout: total 108")));
    project.write("total.sh", "").commit("base").branch("work").write("total.sh", "echo total 100");
    project.replace("a.md", "108", "100").ok(&["gate"]).says("No baseline for a.md");
    project.run(&["diff", "--base", "main"]).exits(1).says("stdout: total [-108-]{+100+}");
    assert_eq!(project.left(BASE), "block: a.md::REQ-1");
    project.replace("a.md", "100", "108").write("total.sh", "echo total 108");
    project.ok(&["gate", "--base", "main"]).says("named by a command: total.sh");
}

#[test]
fn the_edit_that_done_makes_needs_no_approval() {
    let project = Project::with(&(ANCHOR.to_owned() + &needs("built", "pending")));
    project.write("specrun.yaml", "protect: ['*.md']").commit("base").branch("work").write("built", "");
    project.ok(&["done", "--base", "main"]);
    assert_eq!(project.worst(BASE), "tightened");
    assert_eq!(project.left(&["--changed", "--base", "main"]), "accept");
}

#[test]
fn a_golden_file_behind_a_linked_folder_is_compared_by_content() {
    let project = Project::with(&yaml("run: x\nstdout-file: tests/link/want.txt"));
    project.write("real/want.txt", "108").write("tests/a.sh", "").write("specrun.yaml", "protect: [tests]");
    std::os::unix::fs::symlink("../real", project.root.join("tests/link")).unwrap();
    assert_eq!(project.commit("base").worst(BASE), "none");
    assert_eq!(project.write("real/want.txt", "100").worst(BASE), "changed");
}

#[test]
fn gate_changed_takes_each_spec_that_shares_a_changed_file() {
    let spec = ANCHOR.to_owned() + &yaml("run: cat total.txt\nstdout-file: want.txt");
    let project = Project::with(&spec);
    project.write("b.md", spec).write("total.txt", "108\n").write("want.txt", "108\n").commit("base");
    let ran = project.write("want.txt", "100\n").json(&["gate", "--changed", "--base", "main"]);
    assert_eq!(ran.exits(1).each("status"), ["failed", "failed"]);
}

#[test]
#[ignore = "needs git"]
fn a_criterion_may_move_to_another_spec_with_the_same_settings() {
    let (head, moved) = ("---\nspecrun:\n  sources: [prd.md]\n", sh_with("covers=REQ-1", "test -f prd.md"));
    let project = Project::with(&format!("{head}---\n{moved}"));
    project.write("prd.md", "- REQ-1: One.\n").write("b.md", format!("{head}---\n")).commit("start");
    project.write("a.md", format!("{head}---\n")).write("b.md", format!("{head}---\n{moved}"));
    project.ok(&["diff", "--base", "main"]).says("No change");
    project.write("c.md", format!("{head}  path: [fakes]\n---\n{moved}")).write("b.md", format!("{head}---\n"));
    project.run(&["diff", "--base", "main"]).exits(1).says("loosened");
}
