//! Suites and `tests` checks, mostly on a small command that writes JUnit XML.

use crate::kit::*;

/// Turns the lines `CLASS NAME STATUS` of the file `state` into a report, and counts its runs in `runs`.
const CHECK: &str = r#"#!/usr/bin/env bash
printf x >> runs
status=0
{
  echo '<testsuite>'
  while read -r class name result; do
    case $result in
      fails) inner="<failure message=\"expected 42 $SHOP_TOKEN\"/>" status=1 ;;
      skips) inner='<skipped/>' ;;
      flakes) inner='<flakyFailure/>' ;;
      *) inner= ;;
    esac
    echo "<testcase classname=\"$class\" name=\"$name\" file=\"cart.sh\" line=\"7\">$inner</testcase>"
  done < state
  echo '</testsuite>'
} > "$SPECRUN_JUNIT"
exit $status
"#;
const STATE: &str =
    "cart adds\ncart price[tea]\ncart price[jam]\ncart rounds flakes\ntill counts fails\ntill wraps skips\n";

fn tests(keys: &str, selectors: &str) -> String {
    fence(&format!("tests criterion {keys}"), selectors)
}

fn shop(suite: &str, spec: &str) -> Project {
    let project = Project::with(spec);
    project.write_program("check", CHECK).write("state", STATE);
    project.write("specrun.yaml", format!("suites:\n  it: {{ {suite} }}\n"));
    project
}

fn plain(spec: &str) -> Project {
    shop("run: ./check", spec)
}

fn statuses(ran: &Ran) -> String {
    ran.each("status").join(" ")
}

fn under_harness(project: &Project, arguments: &[&str], nextest_run: Option<&str>) -> Ran {
    let mut command = project.command(harness(), arguments);
    command.env("CARGO_MANIFEST_DIR", &project.root).env_remove("NEXTEST").env_remove("NEXTEST_RUN_ID");
    finish(command.envs(nextest_run.map(|id| ("NEXTEST_RUN_ID", id))), "")
}

#[test]
fn the_selected_tests_decide_the_status() {
    let cases = [
        (tests("", "# the cart\r\n\r\n  cart::adds \t"), "passed"),
        (tests("", "cart > price"), "passed"),
        (tests("", "c*t"), "passed"),
        (yaml("tests: [adds, 'price[tea]']\nsuite: it"), "passed"),
        (yaml("tests: |\n  adds\n  counts"), "failed"),
        (tests("", "adds\nwraps"), "failed"),
        (tests("allow=skipped", "adds\nwraps"), "passed"),
        (tests("allow=skipped", "wraps"), "failed"),
        (tests("allow=skipped", "adds\ncounts"), "failed"),
        (tests("allow=skipped", "adds\ngone"), "error"),
        (tests("", "add"), "error"),
        (tests("", "till::adds"), "error"),
        (tests("", "counts\ngone"), "error"),
        (yaml("tests: ['${n}']\ncases: [{n: adds}, {n: counts}, {n: ''}]"), "passed failed error"),
    ];
    let project = plain(&cases.iter().map(|(spec, _)| spec.as_str()).collect::<String>());
    assert_eq!(statuses(&project.json(&["-j", "4"])), cases.map(|(_, status)| status).join(" "));
    assert_eq!(project.read("runs"), "x");
}

#[test]
fn mistakes_in_a_check_or_a_suite_are_refused() {
    let with = |suites: &str| format!("---\nspecrun:\n  suites: {suites}\n---\n\n{}", tests("suite=it", "adds"));
    check(&[
        (tests("", "# later"), "invalid: empty-body"),
        (tests("", "cart::"), "invalid: invalid-value"),
        (tests("cwd=web", "adds"), "invalid: misplaced-key"),
        (tests("env=FAST=1", "adds"), "invalid: misplaced-key"),
        (sh_with("suite=it", "ls"), "invalid: misplaced-key"),
        (yaml("tests: [adds]\nrun: ls"), "invalid: two-checks"),
        (tests("", "adds"), "error"),
        (with("{ its: { run: ls } }"), "invalid: unknown-value"),
        (with("{ it: { runner: pytst } }"), "invalid: unknown-value"),
        (with("{ it: { cwd: web } }"), "invalid: invalid-value"),
        (with("{ it: { run: ls, cwd: .. } }"), "invalid: invalid-value"),
        (with("{ it: { run: ls, files: ['a**'] } }"), "invalid: invalid-value"),
        (with("{ it: { runner: go, report: a.xml } }"), "invalid: invalid-value"),
        (with("{ it: { run: ls, reprot: a.xml } }"), "invalid: unknown-key"),
        (with("{ it: { run: ls, cwd: gone } }"), "error"),
        (
            format!("---\nspecrun: {{ interpreters: {{ tests: bash }} }}\n---\n\n{}", tests("", "test -f a.md")),
            "passed",
        ),
    ]);
}

#[test]
fn reports_show_the_test_the_nearest_names_and_stray_failures() {
    let project = shop("run: ./check, env: { SHOP_TOKEN: very-secret }", &(tests("", "counts") + &tests("", "ads")));
    let ran = project.run(&[]).exits(1).says("till::counts (cart.sh:7) failed: expected 42 ***").says("cart::adds");
    assert!(!ran.text.contains("very-secret") && !ran.text.contains("note:"), "{}", ran.text);
    let ran = project.write("a.md", tests("", "rounds\ncart::rounds")).json(&[]).exits(0);
    assert_eq!(
        (ran.field("criteria", "flaky"), ran.json()["notes"].as_array().unwrap().len()),
        (vec!["true".into()], 1)
    );
    let entry = serde_json::json!({"name": "cart.sh::cart::rounds", "status": "flaky", "suite": "it", "file": "cart.sh", "line": 7});
    assert_eq!(ran.json()["criteria"][0]["tests"], serde_json::json!([entry]));
    project.ok(&[]).says("note: The test `cart.sh::till::counts`");
    project.run(&["gate"]).says("cart.sh::till::counts");
}

#[test]
fn a_report_must_be_whole_of_this_run_and_explain_the_exit() {
    const GOOD: &str = r#"<testsuite><testcase name="adds"/></testsuite>"#;
    for (suite, said) in [
        ("run: echo last words", "last words"),
        ("run: ls, report: '*.xml'", "older than this run"),
        ("run: 'head -c 20 good.xml > $SPECRUN_JUNIT'", "cut short"),
        ("run: 'cp good.xml $SPECRUN_JUNIT; false | cat'", "shows no failure"),
        ("run: './check; kill -KILL $$'", "signal 9"),
        ("run: 'dd if=/dev/null of=$SPECRUN_JUNIT bs=1048576 seek=65'", "over the limit of 64 MiB"),
        ("run: 'cp good.xml $SPECRUN_JUNIT; echo so far; sleep 60', timeout: 300ms", "timed out after 300ms"),
        ("run: no-such-runner", "no-such-runner"),
        ("run: specrun || true", "cycle"),
    ] {
        let ran = shop(suite, &tests("", "adds")).write("good.xml", GOOD).json(&[]).says(said);
        assert_eq!(statuses(&ran), "error", "{suite}");
    }
    let project = shop("run: cp ../good.xml new.xml, report: '**/*.xml', cwd: web", &tests("", "adds"));
    project.write("good.xml", GOOD).write("web/old.xml", GOOD.replace("/>", "><failure/></testcase>"));
    project.ok(&[]);
    project.ok(&[]);
}

#[test]
fn a_file_that_did_not_load_fails_the_selectors_that_may_be_for_it() {
    let spec = ["test_tax*", "*.sh::adds", "adds", "a.sh::test_tax*"].map(|selector| tests("", selector)).concat();
    let project = shop("run: 'cp r.xml $SPECRUN_JUNIT; exit 1'", &spec);
    project.write("b.sh", "test_tax_abroad() {").write(
        "r.xml",
        "<testsuite><testcase classname='a.sh' name='test_tax'/><testcase classname='a.sh' name='adds'/>\
         <testcase file='b.sh' classname='b.sh' name='b.sh'><error>no brace</error></testcase></testsuite>",
    );
    assert_eq!(statuses(&project.json(&[]).says("no brace")), "failed failed passed passed");
}

#[test]
fn a_suite_runs_only_if_it_is_needed() {
    let project = plain(&(sh_with("id=other", "test -f state") + &tests("suite=it", "adds")));
    project.write("specrun.yaml", "suites:\n  it: { run: ./check }\n  idle: { run: touch woken }\n");
    project.ok(&["a.md::other"]);
    assert!(!project.has("runs"));
    project.ok(&[]);
    assert!(!project.has("woken"));
}

#[test]
fn a_suite_holds_up_no_other_criterion_and_outlasts_the_criterions_limit() {
    // The suite ends only after the last criterion has run.
    let suite = "run: 'until test -e go; do sleep 0.05; done; sleep 1.2; ./check', timeout: 20s";
    let spec = fence("sh setup", "export A=1") + &tests("timeout=1s", "adds").repeat(4) + &sh("touch go");
    assert_eq!(statuses(&shop(suite, &spec).json(&["-j", "2"])), ["passed"; 5].join(" "));
}

#[test]
fn a_suite_holds_its_lock_whichever_locks_its_criteria_have() {
    let lock = format!("suite-{}", std::process::id());
    let suite = format!("run: 'mkdir held && sleep 0.3 && rmdir held && ./check', lock: {lock}");
    let other = sh_with(&format!("lock={lock}"), "mkdir held; sleep 0.1; rmdir held");
    let spec = [other.clone(), tests("", "adds"), tests(&format!("lock={lock}"), "adds"), other].concat();
    shop(&suite, &spec).ok(&["-j", "4"]);
}

#[test]
fn a_suite_sees_the_setups_of_its_criteria_and_not_their_cases() {
    let spec = fence("sh setup shared", "export SHOP_URL=here") + &yaml("tests: ['${n}']\ncases: [{n: adds}]");
    shop(r#"run: 'test "$SHOP_URL$n" = here && ./check'"#, &spec).ok(&[]);
}

#[test]
fn retries_share_one_more_run() {
    let spec = tests("retries=2", "counts").repeat(3) + &tests("", "counts");
    let project = shop(r#"run: './check; s=$?; echo till counts > state; exit $s'"#, &spec);
    let ran = project.json(&["-j", "3"]);
    assert_eq!((statuses(&ran), project.read("runs")), ("passed passed passed failed".into(), "xx".into()));
}

#[test]
fn tests_pass_shares_the_run_and_coverage_waits_for_it() {
    let suite = r#"run: 'sleep 0.3; printf "SF:state\nDA:1,1\nLF:1\nLH:1\nend_of_record\n" > lcov.info; ./check'"#;
    let project = shop(suite, &[yaml("id: c\nuse: coverage"), yaml("use: tests-pass"), tests("", "adds")].concat());
    assert_eq!(
        (statuses(&project.json(&["-j", "4"])), project.read("runs")),
        ("passed failed passed".into(), "x".into())
    );
    project.remove("lcov.info").write("state", "cart adds\n");
    under_harness(&project, &[], None).exits(0);
    project.remove("lcov.info");
    under_harness(&project, &["--exact", "a.md::c"], Some("coverage")).exits(0);
    assert_eq!(statuses(&project.write("state", "cart adds skips\n").json(&[])), "passed failed failed");
}

#[test]
fn a_suite_runs_once_under_cargo_test_and_nextest() {
    let project = plain(&(tests("id=one", "adds") + &tests("id=two", "counts")));
    under_harness(&project, &[], None).exits(101).says("1 passed; 1 failed");
    assert_eq!(project.read("runs"), "x");
    under_harness(&project, &["--exact", "a.md::one"], Some("first")).exits(0);
    under_harness(&project, &["--exact", "a.md::two"], Some("first")).exits(101).says("expected 42");
    assert_eq!(project.read("runs"), "xx");
    under_harness(project.write("state", "till counts\n"), &["--exact", "a.md::two"], Some("second")).exits(0);
}

#[test]
fn a_cached_pass_ends_with_a_change_to_the_suites_files() {
    let project = shop("run: ./check, files: [state]", &tests("inputs=shop.c", "adds"));
    project.write("shop.c", "").ok(&["--cache"]);
    project.ok(&["--cache"]).says("1 cached");
    assert_eq!(project.read("runs"), "x");
    project.write("state", "cart adds fails\n").run(&["--cache"]).exits(1);
}

#[test]
fn partitions_keep_their_tests_through_a_merge() {
    let project = plain(&tests("", "adds").repeat(4));
    for part in ["1", "2"] {
        let ran = project.json(&["--partition", &format!("hash:{part}/2")]).exits(0);
        project.write(&format!("{part}.json"), ran.stdout);
    }
    assert_eq!(project.json(&["merge", "1.json", "2.json"]).exits(0).each("tests"), project.json(&[]).each("tests"));
}

#[test]
#[ignore = "needs python3 and pytest"]
fn a_run_of_a_few_criteria_runs_only_the_files_that_they_name() {
    let project = Project::with(&(tests("id=a", "tests/test_a.py::test_it") + &tests("id=b", "tests/test_b.py")));
    project.write("pytest.ini", "");
    for name in ["a", "b", "c"] {
        project
            .write(&format!("tests/test_{name}.py"), format!("def test_it():\n    open('ran', 'a').write('{name}')\n"));
    }
    let ran = |arguments: &[&str]| {
        project.write("ran", "").ok(arguments);
        project.read("ran")
    };
    assert_eq!([ran(&["a.md::a"]), ran(&["a.md"]), ran(&[])], ["a", "abc", "abc"]);
    project.write("b.md", yaml("use: tests-pass") + &tests("", "test_it"));
    assert_eq!([ran(&["a.md"]), ran(&["b.md"])], ["ab", "abc"]);
}
