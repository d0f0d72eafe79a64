//! `link`: what it writes, what it leaves alone, and that real runners know its selectors.

use crate::kit::*;
use crate::runners::{POM, with_packages};

const PRD: &str = "# Shop\n\n## FR-1: Adds\n\n## FR-2: Empty\n";
const STORY: &str = "## Acceptance Criteria\n\n1. One.\n2. Two.\n";

fn python(prd: &str, tests: &str) -> Project {
    let project = Project::new();
    project.write("prd.md", prd).write("tests/test_a.py", tests);
    project
}

fn block(id: &str, selectors: &str) -> String {
    format!("```tests criterion id={id} covers={id}\n# specrun link\n{selectors}\n```\n")
}

#[test]
fn it_writes_a_block_adds_to_it_and_then_rests() {
    let project = python(PRD, "def test_fr_1_a(): pass\n");
    project.run(&["link", "prd.md", "--check"]).exits(1).says("prd.md lacks 1 link");
    assert_eq!(project.read("prd.md"), PRD);
    project.ok(&["link", "prd.md"]).says("Added 1 link to prd.md");
    let linked = |selectors| PRD.replace("Adds\n", &format!("Adds\n\n{}", block("FR-1", selectors)));
    assert_eq!(project.read("prd.md"), linked("tests/test_a.py::test_fr_1_a"));

    project.write("tests/test_b.py", "def test_fr_1_b(): pass\n").ok(&["link", "prd.md"]);
    project.ok(&["link", "prd.md"]).says("prd.md is up to date");
    project.remove("tests/test_a.py").ok(&["link", "prd.md", "--check"]);
    assert_eq!(project.read("prd.md"), linked("tests/test_a.py::test_fr_1_a\ntests/test_b.py::test_fr_1_b"));
}

#[test]
fn it_keeps_a_bom_line_ends_and_the_margin_of_a_list() {
    let project = python("\u{feff}- FR-1: Adds  \r\n- FR-2: Empty", "def test_fr_1_a(): pass\n");
    project.ok(&["link", "prd.md"]);
    project.write("tests/test_b.py", "\u{feff}def test_fr_1_b(): pass\r\n").ok(&["link", "prd.md"]);
    let lines = block("FR-1", "tests/test_a.py::test_fr_1_a\ntests/test_b.py::test_fr_1_b");
    let lines: String = lines.lines().map(|line| format!("  {line}\r\n")).collect();
    assert_eq!(project.read("prd.md"), format!("\u{feff}- FR-1: Adds  \r\n{lines}- FR-2: Empty"));
}

#[test]
fn a_block_written_by_hand_stays_and_its_tests_are_not_linked_again() {
    let prd = "## FR-1: Adds\n\n```tests criterion\n*_a\n```\n";
    let project = python(prd, "def test_fr_1_a(): pass\ndef test_fr_1_b(): pass\n");
    project.ok(&["link", "prd.md"]).says("Added 1 link");
    assert!(project.read("prd.md").starts_with(prd));
    assert!(project.read("prd.md").ends_with("# specrun link\ntests/test_a.py::test_fr_1_b\n```\n"));
    project.ok(&["link", "prd.md", "--check"]);
}

#[test]
fn it_fills_the_pending_blocks_of_init_in_place_and_in_another_spec() {
    let into = ["--into", "specs/a.spec.md"];
    for (flags, link, file) in [(&[][..], "prd.md", "prd.md"), (&into, "prd.md", into[1]), (&into, into[1], into[1])] {
        let project = python(STORY, "def test_ac_2(): pass\n");
        project.ok(&[&["init", "prd.md"], flags].concat());
        let link = [&["link", link][..], if link == file { &[] } else { flags }].concat();
        project.ok(&link);
        project.write("tests/test_b.py", "def test_ac_2(): pass\n").ok(&link);
        let text = project.read(file);
        assert_eq!((text.matches("pending").count(), text.matches("criterion").count()), (1, 2), "{text}");
        assert!(text.contains("covers=AC/2") && text.contains("tests/test_b.py::test_ac_2"), "{text}");
        assert_eq!(project.read("prd.md") == STORY, file != "prd.md");
    }
}

#[test]
fn into_creates_a_spec_only_when_there_is_something_to_write() {
    let project = python(PRD, "def test_a(): pass\n");
    let link = ["link", "prd.md", "--into", "a.spec.md"];
    project.ok(&link).says("No test cites an id of prd.md");
    project.write("tests/test_a.py", "def test_fr_2(): pass\n").run(&[&link[..], &["--check"]].concat()).exits(1);
    assert!(!project.has("a.spec.md"));
    project.ok(&link);
    project.ok(&link).says("up to date");
    assert_eq!(
        (project.read("prd.md"), project.json(&["list", "a.spec.md"]).each("id")),
        (PRD.into(), vec!["FR-2".into()])
    );
}

#[test]
fn what_is_unknown_or_unclear_is_reported_with_its_place() {
    let project = python(PRD, "def test_fr_9(): pass\ndef test_a():\n    find('FR-1')\n");
    project.write("tests/b.test.js", "it('a', f)\n// FR-2\nit(`${name}`, f)\n").write("tests/test_c.py", b"\xff");
    let ran = project.json(&["link", "prd.md", "tests"]).exits(0);
    assert_eq!(ran.diagnostics("warning"), ["unknown-citation", "unclear-citation", "encoding", "unclear-citation"]);
    project.ok(&["link", "prd.md", "tests"]).says("tests/test_a.py:1").says("tests/test_a.py:3").says("b.test.js:2");
    assert_eq!(project.read("prd.md"), PRD);
}

#[test]
fn the_tests_of_another_feature_are_not_linked() {
    let (project, cart) = (Project::new(), ".kiro/specs/cart/requirements.md");
    let test = |feature: &str| format!("def test_a():\n    '''{feature}\n    Validates: Requirements 1.2'''\n");
    for feature in ["cart", "search"] {
        let text = format!("# Requirement 1\n\n{}", STORY.replace("Two", feature));
        project.write(&cart.replace("cart", feature), text);
        project.write(&format!("tests/test_{}.py", &feature[..1]), test(&format!("Feature: {feature}")));
    }
    project.write("tests/test_x.py", test("No name."));
    project.ok(&["link", cart]).says("several documents have such ids").says("Added 1 link");
    assert!(project.read(cart).contains("tests/test_c.py::test_a"));
    project.ok(&["link", cart, "tests/test_x.py", "tests/test_s.py"]).says("Added 1 link");
    assert!(project.read(cart).contains("test_x.py") && !project.read(cart).contains("test_s.py"));
}

#[test]
fn the_tests_of_a_feature_that_is_gone_are_not_linked() {
    let (project, cart) = (Project::new(), "specs/the-cart/spec.md");
    project.write(cart, PRD).write("a.test.js", "// FR-1\n\n// Feature: old-cart\nit('FR-2', f)\n");
    project.ok(&["link", cart, "a.test.js"]).says("names another feature").says("No test cites");
    project.write("specs/search/spec.md", "## FR-1: Finds\n").write("a.test.js", "it('FR-2', f)\n");
    project.ok(&["link", cart, "."]).says("several documents have such ids").says("No test cites");
}

#[test]
fn a_test_plan_is_no_rival_but_a_second_prd_is() {
    let project = python(PRD, "def test_fr_1(): pass\n");
    project.write("prd-test-plan.md", "## FR-1: Try two prices\n").run(&["link", "prd.md", "--check"]).exits(1);
    project.write("prd-search.md", "## FR-1: Finds\n").ok(&["link", "prd.md", "--check"]).says("several documents");
}

#[test]
fn a_bare_criterion_is_unclear_beside_another_story() {
    let project = Project::new();
    for story in ["1.2", "1.3"] {
        project.write(&format!("stories/{story}.md"), format!("# Story {story}: A\n\n{STORY}"));
    }
    project.write("a.test.js", "it('AC #1', f)\nit('Story 1.3 AC #1', f)\nit('Story 1.2 AC #2', f)\n");
    let ran = project.json(&["link", "stories/1.2.md", "."]).exits(0);
    assert_eq!(ran.field("diagnostics", "line"), ["1"]);
    assert_eq!(project.json(&["list", "stories/1.2.md"]).each("id"), ["Story-1.2/2"]);
}

#[test]
fn wrong_calls_are_refused() {
    let project = Project::new();
    project.write("prd.md", PRD).write("empty.md", "# Notes\n").write("a.rb", "");
    project.run(&["link", "prd.md"]).exits(2).says("no test suite was found");
    project.run(&["link", "prd.md", "tests"]).exits(2).says("`tests` does not exist");
    project.run(&["link", "prd.md", "a.rb"]).exits(2).says("is not written in Python");
    project.run(&["link", "prd.md", ".."]).exits(2).says("outside the project");
    project.run(&["link", "a.rb"]).exits(2).says("name the spec first");
    project.run(&["link", "empty.md", "."]).exits(2).says("defines no id");
    project.run(&["link", "prd.md", ".", "--into", "prd.md"]).exits(2).says("names the PRD itself");
}

/// Links, runs the real runner, and compares how many tests FR-1 and FR-2 stand on. Each test that cites nothing fails.
#[track_caller]
fn runs(project: &Project, expected: [usize; 2]) {
    project.write("prd.md", PRD).ok(&["link", "prd.md"]);
    project.ok(&["link", "prd.md", "--check"]);
    let mut command = project.command(SPECRUN, &["prd.md", "--format", "json"]);
    let ran = finish_within(LONG_LIMIT, command.env("CARGO_TARGET_DIR", project.outside("target")), "").exits(0);
    let counts = [0, 1].map(|at| ran.json()["criteria"][at]["tests"].as_array().unwrap().len());
    assert_eq!(counts, expected, "{}", project.read("prd.md"));
}

#[test]
fn cargo_knows_the_selectors() {
    let project = Project::new();
    project.write("Cargo.toml", "[package]\nname = \"shop\"\nedition = \"2021\"\n");
    project.write("src/lib.rs", "mod cart;\n#[test]\nfn adds() { panic!() }\n");
    project.write("src/cart/mod.rs", "mod tax;\n");
    project.write("src/cart/tax.rs", "//! FR-2\nmod tests {\n    /// FR-1\n    #[test]\n    fn adds() {}\n}\n");
    project.write("tests/it/main.rs", "mod empty;\n#[test]\nfn fr_1() {}\n");
    project.write("tests/it/empty.rs", "//! FR-2\n#[test]\nfn costs() {}\n");
    runs(&project, [2, 1]);
}

#[test]
#[ignore = "needs pytest"]
fn pytest_knows_the_selectors() {
    let project = Project::new();
    project.write("specrun.yaml", "suites:\n  api: { runner: pytest, cwd: api }\n").write(
        "api/tests/test_a.py",
        "import pytest, unittest\nclass TestFR1:\n    @pytest.mark.parametrize('n', ['a b', 'c::d'])\n    \
         def test_a(self, n): pass\nclass Old(unittest.TestCase):\n    def test_a(self):\n        'FR-2'\n    \
         def test_ab(self): assert False\n",
    );
    runs(&project, [2, 1]);
}

#[test]
#[ignore = "needs node"]
fn node_knows_the_selectors() {
    let project = Project::new();
    project.write("package.json", r#"{"scripts": {"test": "node --test"}}"#).write(
        "a.test.mjs",
        r#"import { describe, it } from 'node:test'
describe('# FR-1:', () => {
  for (const title of ['a', 'b']) it(`adds ${title}`, () => {})
  it('2 * 3 > 5 :: [x', () => {})
  it('```\n$' + '{a} ] >', () => {})
})
it('adds a', () => { throw new Error() })
it('empty', async t => { await t.test('FR-2', () => {}); await t.test('other', () => {}) })
"#,
    );
    runs(&project, [4, 1]);
}

#[test]
#[ignore = "needs go"]
fn go_knows_the_selectors() {
    let project = Project::new();
    project.write("go.mod", "module example.com/shop\n\ngo 1.21\n").write(
        "cart/a_test.go",
        "package cart\n\nimport \"testing\"\n\nfunc TestFR1(t *testing.T) {}\nfunc TestFR1000(t *testing.T) { t.Fail() }\n\
         func TestB(t *testing.T) {\n\tt.Run(\"FR-2: a > b/c\", func(t *testing.T) {})\n}\n",
    );
    runs(&project, [1, 1]);
}

#[test]
#[ignore = "needs vitest and jest"]
fn vitest_and_jest_know_the_selectors() {
    let tests = "describe.each([1, 2])('cart %i (FR-1)', () => it.each([{a: 1}, {a: 'x y'}])('adds $a > 0', () => {}))\n\
                 // Validates: FR-2\nit('a::b * 100%', () => {})\nit('other', () => { throw new Error() })\n";
    for (runner, imports) in [("vitest", "import { describe, it } from 'vitest'\n"), ("jest", "")] {
        let text = format!("{imports}{tests}");
        let files = [("package.json", "{}"), ("a.test.js", text.as_str())];
        runs(with_packages(runner, &format!("runner: {runner}"), &files).remove("a.md"), [4, 1]);
    }
}

#[test]
#[ignore = "needs @playwright/test"]
fn playwright_knows_the_selectors() {
    let tests = "const { test } = require('@playwright/test')\n\
                 test.describe('my cart', { tag: '@FR-1' }, () => { test.describe(() => { test('adds tea', () => {}) }) })\n\
                 test('pays', { annotation: { type: 'requirement', description: 'FR-2' } }, () => {})\n\
                 test('other', () => { throw new Error() })\n";
    let projects = "module.exports = { projects: [{ name: 'one' }, { name: 'two' }] }";
    let files = [("package.json", "{}"), ("playwright.config.js", projects), ("a.spec.js", tests)];
    runs(with_packages("vitest", "runner: playwright", &files).remove("a.md"), [2, 2]);
}

#[test]
#[ignore = "needs Debian's maven, junit4 and plug-ins"]
fn maven_knows_the_selectors() {
    let project = Project::new();
    project.write("pom.xml", POM).write(
        "src/test/java/com/shop/CartTest.java",
        "package com.shop;\nimport org.junit.*;\npublic class CartTest {\n  @Test public void fr1Adds() {}\n  \
         /** FR-2 */\n  @Test public void empty() {}\n  @Test public void other() { Assert.fail(); }\n}\n",
    );
    // Maven writes to its repository, even offline.
    let repository = project.outside("repository").display().to_string();
    finish(&mut project.command("cp", &["-RL", "/usr/share/maven-repo", &repository]), "");
    let suite = format!("suites:\n  it: {{ runner: maven, run: mvn -Dmaven.repo.local={repository} -o test }}\n");
    runs(project.write("specrun.yaml", suite), [1, 1]);
}
