//! `prove` on the project's own tests, and `--changes`. These need git.

use crate::kit::*;
use crate::prove::{assert_untouched, everything, proofs};
use crate::repo::ANCHOR;

/// One test for each file in `checks`, which is skipped if it exits with 77. `inline.sh` stands for a source file.
const SUITE: &str = r#"#!/bin/sh
test -f unbuildable && exit 2
for file in checks/* inline.sh; do
  test -f "$file" || continue
  sh "$file"
  case $? in 0) inner= ;; 77) inner='<skipped/>' ;; *) inner='<failure message="no"/>' ;; esac
  echo "<testcase classname='all' name='${file#*/}' file='$file'>$inner</testcase>"
done | { echo '<testsuite>'; cat; echo '</testsuite>'; } >"$SPECRUN_JUNIT"
"#;

fn tests(selectors: &str) -> String {
    fence("tests criterion", selectors)
}

fn shop(criteria: &str) -> Project {
    let project = Project::with(&(ANCHOR.to_owned() + criteria));
    project
        .write("specrun.yaml", "suites: { all: { run: ./check, files: [checks/**] } }\n")
        .write_program("check", SUITE);
    project.write("tax", "5\n").write("checks/old", "true");
    project
}

/// Each hunk, as `FILE:LINE NAME,NAME`.
#[track_caller]
fn hunks(project: &Project) -> Vec<String> {
    let report = project.json(&["prove", "--base", "main", "--changes"]).exits(0).json();
    let shown = |hunk: &serde_json::Value| {
        let names: Vec<&str> =
            hunk["missed_by"].as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect();
        format!("{}:{} {}", hunk["file"].as_str().unwrap(), hunk["line"], names.join(",")).trim().to_owned()
    };
    report["hunks"].as_array().unwrap().iter().map(shown).collect()
}

#[test]
fn only_a_test_that_fails_on_the_base_proves_its_criterion() {
    let project = shop(&tests("old"));
    project.commit("base").write("tax", "8\n").write("inline.sh", "grep -q 8 tax");
    project.write("checks/sharp", "grep -q 8 tax").write("checks/blunt", "test -f tax").write("checks/never", "false");
    project.write("checks/off", "exit 77").write("checks/shy", "grep -q 8 tax || exit 77");
    let cases = [
        (tests("old"), "untried"),
        (tests("sharp"), "proven"),
        (tests("sharp\nblunt"), "proven"),
        (tests("blunt"), "vacuous"),
        (tests("inline.sh"), "untried"),
        (tests("inline.sh\nblunt"), "untried"),
        (tests("off"), "untried"),
        (tests("shy"), "untried"),
        (tests("never"), "untried"),
        (fence("tests criterion pending", "never"), "proven"),
        (fence("tests criterion level=pitfall", "blunt"), "untried"),
        (tests("missing"), "broken"),
    ];
    let before = everything(
        project.write("a.md", ANCHOR.to_owned() + &cases.iter().map(|(block, _)| &**block).collect::<String>()),
    );
    assert_eq!(proofs(&project, &["--base", "main"]), cases.each_ref().map(|(_, proof)| *proof).join(" "));
    assert_eq!(proofs(&project, &["--program", "grep"]), cases.map(|_| "untried").join(" "));
    project
        .run(&["prove", "--base", "main"])
        .says("before the work, in checks/blunt::all::blunt")
        .says("all::inline.sh did not run on main");
    assert_untouched(&project, &before);
}

#[test]
fn an_old_criterion_answers_for_the_tests_that_it_gains() {
    let project = shop(&tests("all"));
    project.commit("base").write("tax", "8\n").write("checks/old", "true # tidied");
    assert_eq!(proofs(&project, &["--base", "main"]), "untried");
    assert_eq!(proofs(project.write("checks/new", "test -f tax"), &["--base", "main"]), "vacuous");
    assert_eq!(proofs(project.write("checks/new", "grep -q 8 tax"), &["--base", "main"]), "proven");
}

#[test]
fn a_base_that_does_not_build_proves_nothing() {
    let project = shop("");
    project
        .write("unbuildable", "")
        .commit("base")
        .remove("unbuildable")
        .write("a.md", ANCHOR.to_owned() + &tests("old"));
    assert_eq!(proofs(&project, &["--base", "main"]), "untried");
}

#[test]
fn each_kind_of_change_is_undone_alone() {
    let project = shop(&tests("old"));
    let long: String = (1..=20).map(|number| format!("line {number}\n")).collect();
    project
        .write("crlf", "a\r\nb\r\nc\r\nd\r\ne")
        .write("gone", "x\n")
        .write("logo", b"\0\x01")
        .write("tool", "true\n");
    project.write("first", &long).write("second", long.replace("line", "row")).commit("base");
    project.git(&["config", "diff.interHunkContext", "9"]);
    project.git(&["mv", "first", "moved"]);
    project.git(&["mv", "second", "edited"]);
    project.replace("edited", "row 7\n", "seven\n").write("crlf", "new\r\na\r\nb\r\nd\r\nE").remove("gone");
    project.write("logo", b"\0\x02").write("new [1]/é", "1\n").write_program("tool", "true\n");
    let checks = [
        ("crlf", r"printf 'new\r\na\r\nb\r\nc\r\nd\r\nE' | cmp -s - crlf; test $? = 1"),
        ("edited", "grep -q seven edited"),
        ("gone", "test ! -e gone"),
        ("logo", r"printf '\0\2' | cmp -s - logo"),
        ("moved", "test -f moved -o ! -f first"),
        ("new", "test -d 'new [1]'"),
        ("tool", "./tool"),
    ];
    checks.iter().for_each(|(name, text)| _ = project.write(&format!("checks/{name}"), text));
    let before = everything(&project);
    let expected = [
        "crlf:1",
        "crlf:3 checks/crlf::all::crlf",
        "crlf:5",
        "edited:7 checks/edited::all::edited",
        "gone:1 checks/gone::all::gone",
        "logo:1 checks/logo::all::logo",
        "moved:1 checks/moved::all::moved",
        "new [1]/é:1 checks/new::all::new",
        "tool:1 checks/tool::all::tool",
    ];
    assert_eq!(hunks(&project), expected);
    let page = project.run(&["prove", "--base", "main", "--changes", "--format", "html"]).stdout;
    assert_eq!(page.matches("no test fails without it").count(), 2);
    assert_untouched(&project, &before);
}

#[test]
fn other_criteria_miss_hunks_too_and_no_trial_leaves_anything_to_the_next() {
    let project = Project::with(&(ANCHOR.to_owned() + &sh("mkdir out\nrm kept\ngrep -q b shop")));
    project.write("kept", "").write("shop", "1\n\n2\n\n3\n").commit("base").write("shop", "a\n\nb\n\nc\n");
    assert_eq!(hunks(&project), ["shop:1", "shop:3 a.md::REQ-1", "shop:5"]);
    let changes = ["prove", "--base", "main", "--changes"];
    project
        .ok(&changes)
        .says("untested shop:5  + c")
        .says("missed by a.md::REQ-1")
        .says("2 of 3 changed hunks can be undone");
    project.ok(&[&changes[..], &["--format", "markdown"]].concat()).says("| shop:1 | + a | **no test** |");
    project.run(&["prove", "--changes"]).exits(2).says("--base");
}

#[test]
fn hunks_that_were_not_tried_are_not_listed() {
    let project = Project::with(&(ANCHOR.to_owned() + &sh("grep -q 1 shop")));
    let changes = ["prove", "--base", "main", "--changes"];
    let lines = |word: &str| (0..201).map(|number| format!("{word}\n{number}\n")).collect::<String>();
    project.write("shop", lines("old")).commit("base").ok(&changes).says("no change to undo");
    for (content, why) in [(lines("new"), "more than 200 hunks"), ("none".to_owned(), "no test passes")] {
        assert!(project.write("shop", content).json(&changes).exits(0).says(why).json().get("hunks").is_none());
    }
}

#[test]
#[ignore = "needs pytest"]
fn pytest_sees_each_trials_code() {
    let project = Project::with(&(ANCHOR.to_owned() + &tests("test_old")));
    project.write("pytest.ini", "[pytest]\n").write("shop.py", "A = 1\n\nB = 1\n\nC = 1\n");
    project.write("test_old.py", "def test_old():\n    pass\n").commit("base");
    project.write("shop.py", "A = 2\n\nB = 2\n\nC = 2\n").write("tax.py", "RATE = 8\n");
    project.write("test_b.py", "import shop\n\ndef test_b():\n    assert shop.B == 2\n");
    project.write("test_tax.py", "from tax import RATE\n\ndef test_rate():\n    assert RATE == 8\n");
    project.write("a.md", [ANCHOR, &tests("test_old"), &tests("test_b"), &tests("test_rate")].concat());
    assert_eq!(proofs(&project, &["--base", "main"]), "untried proven proven");
    assert_eq!(
        hunks(&project),
        ["shop.py:1", "shop.py:3 test_b.py::test_b", "shop.py:5", "tax.py:1 test_tax.py::test_rate"]
    );
}
