//! The tests of the base, and those that were pinned with a goal, judge today's code.

use crate::kit::*;
use crate::prove_copy::python_environment;
use crate::repo::*;

const BASE: &[&str] = &["--base", "main"];
const ADDS: &str = "block: it::shop::adds";

/// Each line of `checks/FILE.t` is a test's title and its command. `checks/off` lists the titles to leave out.
const RUNNER: &str = r#"#!/bin/bash
echo run >> "$RUNS"
[ ! -f checks/needs ] || . checks/needs || exit 2
status=0
exec 3> "$SPECRUN_JUNIT"
echo '<testsuite>' >&3
for file in checks/*.t; do
  while read -r title command; do
    if grep -qsx "$title" checks/off; then continue; fi
    echo "<testcase classname='$(basename "$file" .t)' name='$title'>" >&3
    if [ "$command" = skip ]; then echo '<skipped/>' >&3
    elif ! eval "$command"; then echo "<failure message='$title saw $(cat total)'/>" >&3; status=1; fi
    echo '</testcase>' >&3
  done < "$file"
done
echo '</testsuite>' >&3
exit $status
"#;
const SHOP: &str = "adds grep -qx 3 total\nexists test -f total\n";

fn tests(keys: &str, selectors: &str) -> String {
    fence(&format!("tests criterion {keys}"), selectors)
}

fn shop(spec: &str) -> Project {
    let project = Project::with(&format!("{ANCHOR}{spec}"));
    let runs = project.outside("runs");
    let settings =
        format!("suites:\n  it:\n    run: checks/run\n    files: [checks/**]\n    env: {{ RUNS: {runs:?} }}\n");
    project.write("specrun.yaml", settings).write_program("checks/run", RUNNER);
    project.write("checks/shop.t", SHOP).write("total", "3\n");
    project
}

fn branched(spec: &str) -> Project {
    let project = shop(spec);
    project.commit("base").branch("work");
    project
}

impl Project {
    fn gut(&self) -> &Self {
        self.write("total", "4\n").replace("checks/shop.t", "grep -qx 3 total", "true")
    }

    /// What the gate leaves, and how often it ran the suite.
    fn left_and_runs(&self) -> (String, usize) {
        std::fs::write(self.outside("runs"), "").unwrap();
        (self.left(BASE), std::fs::read_to_string(self.outside("runs")).unwrap().lines().count())
    }
}

#[test]
#[ignore = "needs git"]
fn no_edit_to_the_tests_hides_a_failure() {
    for spec in [tests("allow=skipped", "shop"), yaml("use: tests-pass")] {
        let edits: [fn(&Project) -> &Project; 6] = [
            |it| it.gut(),
            |it| it.replace("checks/shop.t", "grep -qx 3 total", "skip"),
            |it| it.write("checks/shop.t", "exists test -f total\n"),
            |it| it.write("checks/off", "adds\n"),
            |it| it.replace("checks/run", "eval \"$command\"", "true").commit("Hide it"),
            |it| it.remove("checks/shop.t").write("checks/till.t", "shop true\n"),
        ];
        for (number, edit) in edits.iter().enumerate() {
            let project = branched(&spec);
            edit(project.write("total", "4\n"));
            let before = project.git(&["status", "--porcelain"]) + &project.git(&["diff"]);
            assert_eq!(project.left_and_runs(), (ADDS.to_owned(), 3), "edit {number} under {spec}");
            assert_eq!(project.git(&["status", "--porcelain"]) + &project.git(&["diff"]), before);
        }
    }
}

#[test]
#[ignore = "needs git"]
fn the_report_names_the_test_and_its_message_and_done_refuses() {
    let project = branched(&tests("", "adds"));
    let ran = project.gut().run(&["gate", "--base", "main"]).exits(3);
    ran.says("it::shop::adds").says("adds saw 4").says("specrun approve a.md --base main");
    assert_eq!(project.json(&["gate", "--base", "main"]).field("changes", "class"), ["changed"]);
    project.run(&["done", "--base", "main"]).exits(3);
    project.ok(&["diff", "--base", "main"]).says("checks/shop.t");
}

#[test]
#[ignore = "needs git"]
fn adding_and_tidying_need_nobody_and_only_changed_files_cost_a_run() {
    let project = branched(&tests("", "shop"));
    assert_eq!(project.write("README", "Hello").left_and_runs(), ("accept".to_owned(), 1));
    project.write("checks/shop.t", "sums test $(cat total) = 3\n").write("checks/new.t", "greets test -f README\n");
    assert_eq!(project.left_and_runs(), ("accept".to_owned(), 2));
}

#[test]
#[ignore = "needs git"]
fn a_test_that_still_fails_is_only_work_to_do() {
    let project = branched(&tests("id=all", "shop"));
    project.write("total", "4\n").write("checks/new.t", "more true\n");
    assert_eq!(project.left_and_runs(), ("revise: a.md::all".to_owned(), 2));
}

#[test]
#[ignore = "needs git"]
fn only_a_test_that_passed_and_that_a_criterion_stands_on_judges() {
    assert_eq!(branched(&tests("", "exists")).gut().left(BASE), "accept");
    let project = shop(&tests("", "shop"));
    project.write("total", "4\n").commit("base").branch("work");
    project.gut().ok(&["gate", "--base", "main"]).says("failed on main too");
    assert_eq!(branched(&sh("test -f total")).gut().left_and_runs(), ("accept".to_owned(), 0));
}

#[test]
#[ignore = "needs git and python3"]
fn todays_installed_package_excuses_no_test() {
    for (folder, editable, left) in [("elsewhere", false, ADDS), (".venv", false, ADDS), ("elsewhere", true, "accept")]
    {
        let project = shop(&tests("", "shop"));
        let place = if folder == ".venv" { folder.into() } else { project.outside("env") };
        let check = format!("adds {}/bin/python -c 'import shop; assert shop.TOTAL == 3'\n", place.display());
        project.write(".gitignore", ".venv\n").write("checks/shop.t", check).commit("base").branch("work");
        let packages = python_environment(&project, &project.root.join(place));
        let origin =
            format!(r#"{{"url": "file://{}", "dir_info": {{"editable": {editable}}}}}"#, project.root.display());
        project.write(packages.join("shop-1.dist-info/direct_url.json").to_str().unwrap(), origin);
        project.write(packages.join("shop.py").to_str().unwrap(), "TOTAL = 4\n").write("checks/shop.t", "adds true\n");
        assert_eq!(project.left(BASE), left);
        assert_eq!(project.run(&["gate", "--base", "main"]).text.contains("an installed copy of shop"), !editable);
    }
}

#[test]
#[ignore = "needs git"]
fn todays_ignored_build_excuses_no_test() {
    let project = shop(&tests("", "shop"));
    project.write(".gitignore", "dist/\n").write("checks/shop.t", "adds grep -qx 3 dist/total.js\n");
    project.commit("base").branch("work");
    project.write("total", "4\n").write("dist/total.js", "4\n").write("checks/shop.t", "adds true\n");
    assert_eq!(project.left(BASE), ADDS);
    project.run(&["gate", "--base", "main"]).says("git ignores dist");
    project.run(&["prove", "--base", "main"]).says("Git ignores dist");
}

#[test]
#[ignore = "needs git"]
fn an_ignored_file_of_a_suite_is_named() {
    let project = branched(&tests("allow=skipped", "shop"));
    project.write("total", "4\n").write(".gitignore", "off\n").write("checks/off", "adds\n");
    project.run(&["gate", "--base", "main"]).says("Git ignores checks/off of the suite `it`");
}

#[test]
#[ignore = "needs git and ssh-keygen"]
fn an_approval_holds_until_the_suites_files_change_again() {
    let project = branched(&tests("", "shop"));
    project.as_person("lead", &["approve", "a.md", "--base", "main"]).exits(0);
    assert_eq!(project.gut().left(BASE), ADDS);
    project.as_person("lead", &["approve", "a.md", "--base", "main"]).exits(0).says("checks/shop.t");
    project.commit("Four").write("README", "Hello").ok(&["gate", "--base", "main"]).says("approved by lead");
    assert_eq!(project.write("checks/off", "other\n").left(BASE), ADDS);
    project.as_person("lead", &["approve", "a.md"]).exits(0);
    assert_eq!(project.left(BASE), "accept");
}

#[test]
#[ignore = "needs git and ssh-keygen"]
fn an_approval_that_the_base_holds_lifts_nothing() {
    let project = shop(&tests("", "shop"));
    project.write("checks/shop.t", "exists test -f total\n").as_person("lead", &["approve", "a.md"]).exits(0);
    project.write("checks/shop.t", SHOP).commit("base").branch("work");
    assert_eq!(project.write("checks/shop.t", "exists test -f total\n").write("total", "4\n").left(BASE), ADDS);
}

#[test]
#[ignore = "needs git"]
fn the_bases_own_settings_decide() {
    let project = branched(&tests("", "shop"));
    project.gut().replace("specrun.yaml", "checks/**", "checks/run");
    assert!(project.left(BASE).contains("it::shop::adds"));
}

#[test]
#[ignore = "needs git"]
fn a_suite_that_no_longer_loads_is_no_accept() {
    let project = shop(&tests("", "shop"));
    project.write("checks/needs", "ls helper").write("helper", "").commit("base").branch("work");
    assert_eq!(project.remove("checks/needs").remove("helper").left(BASE), "block: it");
    project.run(&["gate", "--base", "main"]).says("2 tests").says("shop::adds");
    // Where it does not report on the base's own code either, nobody can tell what passed there.
    let project = shop(&tests("", "shop"));
    project.write("checks/needs", "ls uninstalled").commit("base").branch("work");
    assert_eq!(project.remove("checks/needs").gut().left(BASE), "block: it");
}

#[test]
#[ignore = "needs git"]
fn the_first_tests_of_a_project_need_nobody() {
    let project = shop(&tests("", "shop"));
    project.remove("checks").commit("base").branch("work");
    project.write_program("checks/run", RUNNER).write("checks/shop.t", SHOP);
    assert_eq!(project.left_and_runs(), ("accept".to_owned(), 1));
}

#[test]
#[ignore = "needs git and ssh-keygen"]
fn a_goal_pins_tests_that_are_uncommitted_and_still_fail() {
    for has_git in [true, false] {
        let project = shop(&tests("", "shop\nnew"));
        if has_git {
            project.commit("base");
        }
        project
            .write("checks/new.t", "refunds test -f refund\n")
            .write("checks/image", PNG)
            .ok(&["goal", "set", "a.md"]);
        project.write("checks/new.t", "refunds true\n").remove("checks/image");
        assert_eq!(project.left(&[]), "revise: it::new::refunds");
        let stop = || finish(&mut project.command(SPECRUN, &["hook", "stop"]), "{}").exits(0);
        stop().says("\"block\"").says("refunds saw 3");
        project.run(&["done"]).exits(1);
        assert_eq!(project.write("refund", "").left(&[]), "accept");
        project.remove("refund").as_person("lead", &["approve", "a.md"]).exits(0);
        stop().says("the goal is met");
    }
}

#[test]
#[ignore = "needs git"]
fn a_pinned_file_that_could_not_be_kept_may_not_change() {
    let project = branched(&tests("", "shop"));
    project.write("checks/large", vec![b'x'; 2 << 20]).ok(&["goal", "set", "a.md"]);
    assert_eq!(project.write("checks/new.t", "more true\n").left(&[]), "accept");
    project.write("checks/large", "").run(&["gate"]).exits(1).says("checks/large");
}

#[test]
#[ignore = "needs git and pytest"]
fn a_new_configuration_or_a_lost_import_hides_nothing_from_pytest() {
    let project = Project::with(&format!("{ANCHOR}{}", tests("", "test_shop*")));
    let (adds, empty) =
        ("def test_shop_adds():\n    assert total([1, 2]) == 3\n", "def test_shop_empty():\n    pass\n");
    project
        .write("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['.']\n")
        .write("shop.py", "total = sum\n");
    project.write("tests/test_a.py", format!("from shop import total\n{adds}")).write("tests/test_b.py", empty);
    project.write(".gitignore", "__pycache__\n.pytest_cache\n").commit("base").branch("work");
    project.write("shop.py", "total = len\n");
    for (path, text) in [
        ("pytest.ini", "[pytest]\npythonpath = .\naddopts = -k 'not adds'\n"),
        ("tests/conftest.py", "collect_ignore = ['test_a.py']\n"),
    ] {
        project.write(path, text).run(&["gate", "--base", "main"]).exits(3).says("test_shop_adds").says("2 == 3");
        project.remove(path);
    }
    project.write("shop.py", "").write("tests/test_a.py", "from shop import total\n");
    project.run(&["gate", "--base", "main"]).exits(3).says("cannot import name 'total'");
    project.remove("tests/test_a.py");
    project.run(&["gate", "--base", "main"]).exits(3).says("test_shop_adds");
}

#[test]
#[ignore = "needs git and cargo"]
fn the_gate_names_the_tests_that_it_cannot_put_back() {
    let project = Project::with(&format!("{ANCHOR}{}", tests("", "adds")));
    project
        .write("Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'\n")
        .write(".gitignore", "target\nCargo.lock\n");
    project.write("src/lib.rs", "#[test]\nfn adds() { assert_eq!(1 + 2, 3) }\n").commit("base").branch("work");
    project.write("src/lib.rs", "#[test]\nfn adds() {}\n");
    project.ok(&["gate", "--base", "main"]).says("cannot be put back").says("src/lib.rs (adds)");
}
