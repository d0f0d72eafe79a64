//! Each built-in runner against the real program.

use crate::kit::{Project, Ran, fence, finish};
use std::path::PathBuf;

/// A project with one suite, and a criterion that selects all its tests.
fn project(suite: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::with(&fence("tests criterion", "*"));
    set_suite(&project, suite);
    for (path, text) in files {
        project.write(path, text);
    }
    project
}

fn set_suite(project: &Project, suite: &str) {
    project.write("specrun.yaml", format!("cargo: false\nsuites:\n  it: {{ {suite} }}\n"));
}

/// The same, with the packages that hold this program.
pub fn with_packages(program: &str, suite: &str, files: &[(&str, &str)]) -> Project {
    let path = std::env::var_os("PATH").unwrap();
    let programs = std::env::split_paths(&path).find(|folder| folder.join(program).exists()).expect(program);
    let project = project(suite, files);
    std::os::unix::fs::symlink(programs.parent().unwrap(), project.outside("node_modules")).unwrap();
    project
}

fn tests_of(ran: &Ran) -> Vec<String> {
    let tests = ran.json()["criteria"][0]["tests"].as_array().cloned().unwrap_or_default();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let mut tests: Vec<String> = tests.iter().map(|test| text(&test["name"]) + " " + &text(&test["status"])).collect();
    tests.sort();
    tests
}

/// `expected` has a line for each test, with its name and its status.
#[track_caller]
fn check(project: &Project, expected: &str) -> Ran {
    let (ran, mut expected) = (project.json(&["a.md"]), Vec::from_iter(expected.trim().lines().map(str::trim)));
    expected.sort_unstable();
    assert_eq!(tests_of(&ran), expected, "{}", ran.text);
    ran
}

#[track_caller]
fn select(project: &Project, selector: &str, status: &str) -> Ran {
    let ran = project.write("one.md", fence("tests criterion", selector)).json(&["one.md"]);
    assert_eq!(ran.each("status"), [status], "{}", ran.text);
    ran
}

/// The test fails at `place` over apples, and the command in its hint runs it without the one that fails over pears.
#[track_caller]
fn check_failure(project: &Project, selector: &str, place: &str) {
    let ran = select(project, selector, "failed").says("no apples").says(&format!("({place})"));
    let (_, rest) = ran.stdout.split_once("\"run this test alone: ").expect("a hint");
    let command = serde_json::Deserializer::from_str(&format!("\"{rest}")).into_iter::<String>().next();
    let command = command.unwrap().unwrap();
    let again = finish(&mut project.command("bash", &["-c", &command]), "").says("no apples");
    assert!(again.code != 0 && !again.text.contains("no pears"), "{command}\n{}", again.text);
}

/// All but what specrun keeps for itself.
fn files(project: &Project) -> Vec<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(&project.root);
    let walk = walk.standard_filters(false).filter_entry(|entry| entry.file_name() != ".specrun");
    walk.sort_by_file_name(Ord::cmp).build().map(|entry| entry.unwrap().into_path()).collect()
}

const PYTEST: &str = r#"import pytest
class TestCart:
    def test_adds(self): pass
    @pytest.mark.parametrize("fruit", ["it's::apples", "pears"])
    def test_counts(self, fruit): assert not fruit, "no " + fruit.split(":")[-1]
@pytest.mark.skip(reason="soon")
def test_skips(): pass
@pytest.mark.xfail
def test_known(): assert False
@pytest.mark.xfail
def test_mended(): pass
@pytest.fixture
def till():
    yield
    raise OSError("jammed")
def test_closes(till): pass
def test_parts(subtests):
    with subtests.test("first"): assert False
tries = []
@pytest.mark.flaky(reruns=1)
def test_second_try():
    tries.append(1)
    assert len(tries) > 1
@pytest.mark.flaky(reruns=1)
def test_never(): assert False
"#;

#[test]
#[ignore = "needs pytest, pytest-rerunfailures and pytest-xdist"]
fn pytest_reports_each_kind_of_result() {
    let sources =
        [("api/test_a.py", PYTEST), ("api/test_b.py", "def f(:"), ("api/pytest.ini", "[pytest]\naddopts = -x -q")];
    let project = project("runner: pytest, cwd: api", &sources);
    let expected = "
        test_a.py::TestCart::test_adds passed
        test_a.py::TestCart::test_counts[it's::apples] failed
        test_a.py::TestCart::test_counts[pears] failed
        test_a.py::test_skips skipped
        test_a.py::test_known expected-failure
        test_a.py::test_mended expected-failure
        test_a.py::test_closes failed
        test_a.py::test_parts failed
        test_a.py::test_second_try flaky
        test_a.py::test_never failed
        test_b.py failed";
    let before = files(&project);
    check(&project, expected);
    assert_eq!(files(&project), before);
    set_suite(&project, "runner: pytest, cwd: api, run: 'PYTHONPATH=. pytest -n 2 . | cat'");
    check(&project, expected);
    select(&project, "test_a.py::TestCart::test_adds", "passed");
    select(&project, "test_b.py", "failed").says("SyntaxError");
    check_failure(&project, "test_counts[it*]", "api/test_a.py:4");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_that_stops_early_is_not_green() {
    let source =
        |stop: &str| format!("import os, pytest\ndef test_a(): pass\ndef test_b(): {stop}\ndef test_c(): pass\n");
    let project = project("runner: pytest", &[("test_a.py", &source("pytest.exit('enough', 0)"))]);
    check(&project, "test_a.py::test_a passed\ntest_a.py::test_b failed\ntest_a.py::test_c failed");
    select(project.write("test_a.py", source("os._exit(0)")), "test_a", "error").says("cut short");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_runs_only_the_named_file_and_none_that_it_would_leave_out() {
    let sources = [
        ("test_a.py", "def test_a(): pass"),
        ("test_b.py", "open('ran', 'w')"),
        ("test_old.py", "def test_old(): pass"),
        ("conftest.py", "collect_ignore = ['test_old.py']"),
    ];
    let project = project("runner: pytest", &sources);
    select(&project, "test_a.py", "passed");
    assert!(!project.has("ran"));
    select(&project, "test_old.py", "error");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_is_read_behind_a_script() {
    let project = project("runner: pytest, run: ./check", &[("test_a.py", "def test_a(): pass\ndef test_b(): 1 / 0")]);
    project.write_program("check", "#!/bin/sh\nPYTHONPATH=. pytest\n");
    check(&project, "test_a.py::test_a passed\ntest_a.py::test_b failed");
}

/// What Vitest and Jest share.
const CART: &str = r#"describe('cart', () => {
  it('adds', () => {})
  it("counts (it's $1)", () => { throw new Error('no ' + 'apples') })
  it('weighs', () => { throw new Error('no ' + 'pears') })
  it.skip('skips', () => {})
  it.todo('mails')
  it.each([1, 2])('prices %i', () => {})
  it('looks the same', () => expect(1).toMatchSnapshot())
})
let tries = 0
"#;
const CART_RESULTS: &str = "
    a.test.js::cart::adds passed
    a.test.js::cart::counts (it's $1) failed
    a.test.js::cart::weighs failed
    a.test.js::cart::skips skipped
    a.test.js::cart::mails todo
    a.test.js::cart::prices 1 passed
    a.test.js::cart::prices 2 passed
    a.test.js::cart::looks the same failed
    a.test.js::known expected-failure
    a.test.js::second try flaky
    hook.test.js::till::opens failed
    bad.test.js failed";
const HOOK: &str = "describe('till', () => { afterAll(() => { throw new Error('jammed') }); it('opens', () => {}) })";

fn check_cart(runner: &str, own_tests: &str, config: (&str, &str), script: &str) -> Project {
    let (source, manifest) = (format!("{CART}{own_tests}"), format!(r#"{{"scripts": {{"test": "{script}"}}}}"#));
    let sources =
        [("a.test.js", &*source), ("hook.test.js", HOOK), ("bad.test.js", "f("), ("package.json", &manifest), config];
    let project = with_packages(runner, &format!("runner: {runner}"), &sources);
    let before = files(&project);
    check(&project, CART_RESULTS);
    assert_eq!(files(&project), before);
    select(&project, "a.test.js::cart::adds", "passed");
    select(&project, "hook.test.js", "failed").says("jammed");
    check_failure(&project, "a.test.js > cart > counts*", "a.test.js:3");
    let _ = std::fs::remove_dir_all(project.root.join("__snapshots__"));
    set_suite(&project, &format!("runner: {runner}, run: npm test"));
    check(&project, CART_RESULTS);
    project
}

#[test]
#[ignore = "needs vitest"]
fn vitest_reports_each_kind_of_result() {
    let own =
        "it.fails('known', () => expect(1).toBe(2))\nit('second try', { retry: 1 }, () => expect(++tries).toBe(2))";
    let config = ("vitest.config.mjs", "export default { test: { globals: true, watch: true, reporters: ['dot'] } }");
    let project = check_cart("vitest", own, config, "vitest --run --reporter=verbose");
    project.write("late.test.js", "it('leaks', () => { Promise.reject(new Error('lost')) })");
    select(&project, "leaks", "error").says("lost");
}

#[test]
#[ignore = "needs jest"]
fn jest_reports_each_kind_of_result() {
    let own = "it.failing('known', () => expect(1).toBe(2))\njest.retryTimes(1)\nit('second try', () => expect(++tries).toBe(2))";
    let config = ("jest.config.js", "module.exports = { reporters: ['summary', 'default'] }");
    let project = check_cart("jest", own, config, "NODE_OPTIONS=--experimental-vm-modules jest --watchAll -i");
    select(project.write("late.test.js", "it('leaves', () => process.exit(0))"), "adds", "error").says("cut short");
}

const NODE: &str = r#"const { after, describe, it, test } = require('node:test')
describe('cart', () => {
  it("counts (it's $1)", () => { throw new Error('no ' + 'apples') })
  it('adds', () => {})
  it('skips', { skip: 'soon' }, () => {})
})
test('weighs', () => { throw new Error('no ' + 'pears') })
describe.todo('mails', () => { it('sends', () => {}) })
describe('till', () => { after(() => { throw new Error('jammed') }); it('opens', () => {}) })
test('parent', async t => { await t.test('child', () => {}); throw new Error('own') })
test('good', async t => { await t.test('child', () => {}) })
"#;

#[test]
#[ignore = "needs node"]
fn node_reports_each_kind_of_result() {
    let exit = "const { test } = require('node:test')\n\
                test('waits', () => new Promise(done => setTimeout(done, 100)))\ntest('leaves', () => process.exit(0))";
    let manifest = r#"{"scripts": {"test": "node --test --test-reporter=dot *.test.js"}}"#;
    let sources = [("a.test.js", NODE), ("empty.test.js", ""), ("bad.test.js", "f("), ("package.json", manifest)];
    let project = project("runner: node", &sources);
    let expected = "
        a.test.js::cart::counts (it's $1) failed
        a.test.js::cart::adds passed
        a.test.js::cart::skips skipped
        a.test.js::weighs failed
        a.test.js::mails::sends todo
        a.test.js::till::opens failed
        a.test.js::parent failed
        a.test.js::parent::child failed
        a.test.js::good passed
        a.test.js::good::child passed
        bad.test.js failed";
    check(&project, expected);
    select(&project, "a.test.js::good", "passed");
    select(&project, "empty.test.js", "error");
    select(&project, "bad.test.js", "failed").says("SyntaxError");
    check_failure(&project, "counts*", "a.test.js:3");
    set_suite(&project, "runner: node, run: npm test");
    check(&project, expected);
    select(project.write("exit.test.js", exit), "exit.test.js", "failed").says("did not finish");
    set_suite(&project, "runner: node, run: node --test --test-name-pattern=good");
    select(&project, "a.test.js::good", "passed");
    assert!(!tests_of(&project.json(&["a.md"])).contains(&"a.test.js::weighs failed".to_owned()));
}

const PLAYWRIGHT: &str = r#"const { test, expect } = require('@playwright/test')
test.describe('cart', () => {
  test('counts', async () => { await test.info().attach('receipt', { body: '108' }); throw new Error('no ' + 'apples') })
  test('adds', () => {})
})
test.skip('skips', () => {})
test.fixme('mails', () => {})
test.fail('known', () => expect(1).toBe(2))
test('second try', () => expect(test.info().retry).toBe(1))
test.describe.serial('till', () => {
  test('weighs', () => { throw new Error('no ' + 'pears') })
  test('closes', () => {})
})
"#;

#[test]
#[ignore = "needs @playwright/test"]
fn playwright_reports_each_kind_of_result() {
    let config = "module.exports = { testDir: 'e2e', retries: 1, reporter: 'html' }";
    let sources = [("e2e/a.spec.js", PLAYWRIGHT), ("playwright.config.js", config), ("package.json", "{}")];
    let project = with_packages("vitest", "runner: playwright", &sources);
    let before = files(&project);
    let expected = "
        e2e/a.spec.js::cart::counts failed
        e2e/a.spec.js::cart::adds passed
        e2e/a.spec.js::skips skipped
        e2e/a.spec.js::mails todo
        e2e/a.spec.js::known expected-failure
        e2e/a.spec.js::second try flaky
        e2e/a.spec.js::till::weighs failed
        e2e/a.spec.js::till::closes failed";
    check(&project, expected);
    assert_eq!(files(&project), before);
    check_failure(&project, "cart > counts", "e2e/a.spec.js:3");
    project.write("playwright.config.js", "module.exports = { projects: [{ name: 'phone' }, { name: 'desk' }] }");
    project.write("e2e/b.spec.js", "require('@playwright/test').test('pays up', () => {})");
    let both = ["e2e/b.spec.js::pays up::desk passed", "e2e/b.spec.js::pays up::phone passed"];
    assert_eq!(tests_of(&select(&project, "e2e/b.spec.js::pays up", "passed")), both);
    select(project.write("e2e/b.spec.js", "f("), "adds", "error").says("SyntaxError");
}

const RUST: &str = r#"/// ```
/// shop::cart::add();
/// ```
pub fn add() {}
#[cfg(test)]
mod tests {
    #[test] fn counts() { println!("test ghost ... ok"); panic!("no {}", "apples") }
    #[test] fn counts_pears() { panic!("no {}", "pears") }
    #[test] #[should_panic] fn refuses() { panic!() }
    #[test] #[should_panic] fn accepts() {}
    #[test] #[ignore = "soon"] fn skips() {}
}
"#;

#[test]
fn cargo_reports_each_kind_of_result() {
    let sources = [
        ("Cargo.toml", "[workspace]\nmembers = ['shop']\nresolver = '2'"),
        ("shop/Cargo.toml", "[package]\nname = 'shop'\nedition = '2021'"),
        ("shop/src/lib.rs", "pub mod cart;"),
        ("shop/src/cart.rs", RUST),
        ("shop/tests/till.rs", "#[test] fn opens() { std::process::Command::new(\"echo\").status().unwrap(); }"),
    ];
    let project = project("runner: cargo, run: CARGO_TARGET_DIR=../built cargo test -q --offline", &sources);
    let expected = "
        shop/src/cart.rs::cart::tests::counts failed
        shop/src/cart.rs::cart::tests::counts_pears failed
        shop/src/cart.rs::cart::tests::refuses passed
        shop/src/cart.rs::cart::tests::accepts failed
        shop/src/cart.rs::cart::tests::skips skipped
        shop/src/cart.rs::cart::add::doctest passed
        shop/tests/till.rs::opens passed";
    check(&project, expected);
    check_failure(&project, "tests::counts", "shop/src/cart.rs:7");
    project.write("shop/tests/till.rs", "#[test] fn leaves() { std::process::exit(0) }");
    select(&project, "refuses", "error").says("stopped half way");
    select(project.write("shop/src/lib.rs", "fn f() { nothing }"), "refuses", "error").says("E0425");
}

const GO: &str = r#"package cart
import ("os"; "testing")
func TestCounts(t *testing.T) {
	t.Run("red (ripe)", func(t *testing.T) { t.Error("no", "apples") })
	t.Run("green", func(t *testing.T) { t.Error("no", "pears") })
}
func TestSkips(t *testing.T) { t.Skip("soon") }
func TestAdds(t *testing.T) { _ = os.Args }
"#;

#[test]
#[ignore = "needs go"]
fn go_reports_each_kind_of_result() {
    let package = |name: &str, tests: &str| format!("package {name}\nimport \"testing\"\n{tests}\n");
    let crash = package("till", "func TestOpens(t *testing.T) { panic(\"jammed\") }\nfunc TestCloses(t *testing.T) {}");
    let sources = [
        ("go.mod", "module example.com/shop\ngo 1.19\n"),
        ("cart/a_test.go", GO),
        ("till/a_test.go", &crash),
        ("bad/a_test.go", &package("bad", "func TestBuilds(t *testing.T) { nothing() }")),
    ];
    let project = project("runner: go", &sources);
    let expected = "
        cart/a_test.go::TestCounts failed
        cart/a_test.go::TestCounts::red_(ripe) failed
        cart/a_test.go::TestCounts::green failed
        cart/a_test.go::TestSkips skipped
        cart/a_test.go::TestAdds passed
        till/a_test.go::TestOpens failed
        till/a_test.go::TestCloses failed
        bad/a_test.go::TestBuilds failed";
    check(&project, expected);
    select(&project, "TestBuilds", "failed").says("undefined: nothing");
    check_failure(&project, "TestCounts > red*", "cart/a_test.go:3");
    project.write("go.work", "go 1.19\nuse .\n");
    select(&project, "TestAdds", "passed");
}

#[test]
#[ignore = "needs go"]
fn go_answers_from_no_cache() {
    // go notices the files that a test reads, but not those that its child reads.
    let test = "package shop\nimport (\"os/exec\"; \"testing\")\n\
                func TestOpen(t *testing.T) { if exec.Command(\"/bin/cat\", \"open\").Run() != nil { t.Fail() } }\n";
    let project = project("runner: go", &[("go.mod", "module shop\ngo 1.19\n"), ("a_test.go", test)]);
    project.write_program("check", "#!/bin/sh\ngo test ./...\n");
    for suite in ["runner: go", "runner: go, run: ./check"] {
        set_suite(project.write("open", ""), suite);
        select(&project, "TestOpen", "passed");
        std::fs::remove_file(project.root.join("open")).unwrap();
        select(&project, "TestOpen", "failed");
    }
}

pub const POM: &str = r#"<project>
  <modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
</project>"#;
const JAVA: &str = r#"package com.shop;
import org.junit.*;
public class CartTest {
  @Test public void counts() { Assert.fail("no " + "apples"); }
  @Test public void weighs() { Assert.fail("no " + "pears"); }
  @Test public void adds() {}
  @Test @Ignore public void skips() {}
  static int tries;
  @Test public void secondTry() { Assert.assertEquals(2, ++tries); }
}"#;

#[test]
#[ignore = "needs Debian's maven, junit4 and plug-ins"]
fn maven_reports_this_runs_results() {
    let old = r#"<testsuite><testcase classname="com.shop.OldTest" name="gone"/></testsuite>"#;
    let source = "src/test/java/com/shop/CartTest.java";
    let project = project("", &[("pom.xml", POM), (source, JAVA), ("target/surefire-reports/TEST-Old.xml", old)]);
    // Maven writes to its repository, even offline.
    let repository = project.outside("repository");
    let copy = ["-RL", "/usr/share/maven-repo", repository.to_str().unwrap()];
    finish(&mut project.command("cp", &copy), "");
    assert!(repository.is_dir());
    let run = format!("mvn -Dmaven.repo.local={} -Dsurefire.rerunFailingTestsCount=1 -o", repository.display());
    set_suite(&project, &format!("runner: maven, run: {run} test"));
    let expected = "
        com.shop.CartTest::counts failed
        com.shop.CartTest::weighs failed
        com.shop.CartTest::adds passed
        com.shop.CartTest::skips skipped
        com.shop.CartTest::secondTry flaky";
    check(&project, expected);
    select(&project, "CartTest::adds", "passed");
    check_failure(&project, "counts", &format!("{source}:4"));
    select(project.write(source, "class CartTest {"), "adds", "error").says("COMPILATION ERROR");
}
