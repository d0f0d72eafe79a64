use super::resolve::CitingTest;
use super::*;
use crate::model::{Code, name_parts};
use proptest::prelude::*;
use std::sync::Arc;

const PRD: &str = "## FR-1: A\n\n## FR-2: B\n\n## FR-3: C\n\n## FR-12: D\n\n## NFR-1: E\n\n## FR-2a: F\n";
const KIRO: &str = "## Requirement 1\n\n### Acceptance Criteria\n\n1. One.\n2. Two.\n3. Three.\n\n\
                    ## Requirement 2\n\n### Acceptance Criteria\n\n1. Four.\n";
const STORY: &str = "## Story 1.2: A\n\n### Acceptance Criteria\n\n1. One.\n2. Two.\n3. Three.\n\n";
const OTHER_STORY: &str = "## Story 1.3: B\n\n### Acceptance Criteria\n\n1. Four.\n2. Five.\n";

/// A line for each test that cites, then `LINE?` for each unclear citation and `LINE!` for each unknown one.
fn links(prd: &str, path: &str, text: &str) -> Vec<String> {
    let spec = crate::parse::spec("prd.md", prd.to_owned(), &Arc::default());
    let names = Names::new(vec![Document { catalog: &spec.own, role: Role::Linked }]);
    let language = Language::of(path).unwrap();
    let reading = read(&Source { language, path, text, is_product: path.starts_with("src/"), is_named: false }, &names);
    let link = |test: &CitingTest| {
        let mut ids: Vec<&str> = test.citations.iter().map(|citation| names.name(citation.target)).collect();
        ids.dedup();
        format!("{} = {}", selector(language, &test.parts), ids.join(" "))
    };
    let sign = |code| if code == Code::UnknownCitation { '!' } else { '?' };
    let problems = reading.problems.iter().map(|problem| format!("{}{}", problem.line, sign(problem.code)));
    reading.tests.iter().filter(|test| !test.citations.is_empty()).map(link).chain(problems).collect()
}

#[track_caller]
fn check(prd: &str, path: &str, text: &str, expected: &[&str]) {
    assert_eq!(links(prd, path, text), expected);
    assert_eq!(links(prd, path, &text.replace('\n', "\r\n")), expected, "with CRLF");
}

/// Puts each text into the source of one test at `{}`, and compares its ids and its problems.
#[track_caller]
fn table(prd: &str, path: &str, source: &str, rows: &[(&str, &str)]) {
    let ids = |text: &str| {
        let lines = links(prd, path, &source.replace("{}", text));
        lines.iter().filter_map(|line| line.rsplit(" = ").next()).collect::<Vec<_>>().join(" ")
    };
    let wrong: Vec<_> =
        rows.iter().filter(|(text, expected)| ids(text) != *expected).map(|it| (it, ids(it.0))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn ids_in_names() {
    let rows = [
        ("test_fr_012_adds", "FR-12"),
        ("testFR12Adds", "FR-12"),
        ("test_fr1_fr2", "FR-1 FR-2"),
        ("test_nfr_1", "NFR-1"),
        ("test_fr_2a_adds", "FR-2a"),
        ("test_adds_fr_3", "FR-3"),
        ("test_fr_001_404_is_returned", "FR-1"),
        ("test_fr_120", "1!"),
        ("test_fr_1_2", "1?"),
        ("test_formats_fr_2_decimals", "1?"),
        ("test_xfr_1", ""),
        ("make_fr_1", ""),
    ];
    table(PRD, "test_a.py", "def {}(): pass", &rows);
    table(KIRO, "test_a.py", "def {}(): pass", &[("test_req_1_2_saves", "Requirement-1/2"), ("test_req_1_9", "1!")]);
}

#[test]
fn ids_lists_and_ranges_in_titles() {
    let rows = [
        ("FR-12: adds", "FR-12"),
        ("adds [fr-001] @NFR-1", "FR-1 NFR-1"),
        ("FR1-3", "FR-1 FR-2 FR-3"),
        ("FR-1..FR-3: adds", "FR-1 FR-2 FR-3"),
        ("FR-2 through FR-12", "FR-2 FR-3 FR-12"),
        ("FR-1, 2 and 3", "FR-1 FR-2 FR-3"),
        ("FR-1/FR-3", "FR-1 FR-3"),
        ("FR-1, 2 items", "FR-1"),
        ("FR-1 - 3 items", "FR-1"),
        ("FR-1: adds a todo that is verified by mail", "FR-1"),
        ("FR-3-1", "1?"),
        ("FR-1-03", "1!"),
        ("FR-1.5", "1!"),
        ("FR-1b", "1!"),
        ("FR-1-99", "1?"),
        ("parses \"FR-1\"", "1?"),
        ("TC-FR-1 in UTF-8", ""),
        ("FR-1${n}", ""),
    ];
    table(PRD, "a.test.ts", "it(`{}`, () => {;})", &rows);
}

#[test]
fn statements_in_comments() {
    let rows = [
        ("**Validates: Requirements 1.2, 2.1**", "Requirement-1/2 Requirement-2/1"),
        ("Requirements 1.1 (saves),\n * 1.3 (loads)", "Requirement-1/1 Requirement-1/3"),
        ("Req 1.1-1.3", "Requirement-1/1 Requirement-1/2 Requirement-1/3"),
        ("Validates: 1.2", "Requirement-1/2"),
        ("Requirement 2, AC 1", "Requirement-2/1"),
        ("Covers Requirement-1/3", "Requirement-1/3"),
        ("Requirement 2", "Requirement-2"),
        ("Requirements 1.2, 7.1", "Requirement-1/2 1!"),
        ("version 1.2, and req 1 is slow", ""),
    ];
    table(KIRO, "a.test.ts", "/** {} */\nit('a', () => {;})", &rows);
    let open_spec = "### Requirement: Card payment\n\n#### Scenario: Expired card\n\n- **WHEN** it is old\n";
    let rows = [
        ("Scenario: Expired card", "card-payment/expired-card"),
        ("card-payment/expired-card", "card-payment/expired-card"),
        ("Requirement: Card payment", "card-payment"),
        ("Covers: card-payment/lost-card", "1!"),
        ("a card-payment with an expired card", ""),
    ];
    table(open_spec, "a.test.ts", "// {}\nit('a', () => {;})", &rows);
}

#[test]
fn words_that_say_otherwise_link_nothing() {
    let rows = [
        ("TODO: FR-1", "1?"),
        ("See FR-1, FR-2", "1? 1?"),
        ("FR-1. Unlike FR-2, it rounds", "FR-1 1?"),
        ("FR-1 is not tested yet", "1?"),
        ("FR-1 is covered by the browser tests", "1?"),
        ("FR-1\n// Not covered:\n// - FR-2", "FR-1 3?"),
        ("it('FR-1', () => {;})", "1?"),
    ];
    table(PRD, "a.test.ts", "// {}\nit('a', () => {;})", &rows);
}

#[test]
fn a_numbered_criterion_needs_one_story() {
    let both = format!("{STORY}{OTHER_STORY}");
    let rows = [
        ("AC #2", "1?"),
        ("Story 1.3 AC #2", "Story-1.3/2"),
        ("AC1-2 (Story 1-2)", "Story-1.2/1 Story-1.2/2"),
        ("Story 1.2 AC 3, Story 1.3 AC 1", "Story-1.2/3 Story-1.3/1"),
        ("Story 1.2, Story 1.3: AC #1", "Story-1.2 Story-1.3 1?"),
        ("Story 1.3 AC #3", "1!"),
        ("Story 4.1 AC #1", "1!"),
    ];
    table(&both, "a.test.ts", "it('{}', () => {;})", &rows);
    table(
        STORY,
        "a.test.ts",
        "it('{}', () => {;})",
        &[("AC #1, #3", "Story-1.2/1 Story-1.2/3"), ("Story 9.9 AC 1", "1!")],
    );
    check(
        &both,
        "a.test.ts",
        "// Story 1.3\n\nit('a (AC #2)', f)\nit('b', f)",
        &["a (AC #2) = Story-1.3/2", "b = Story-1.3"],
    );
    check(&both, "story-1.2.test.ts", "it('AC2', f)", &["AC2 = Story-1.2/2"]);
    let uneven = "## Story 1.2: A\n\n- AC1: One.\n- AC2: Two.\n\n## Story 1.3: B\n\n- AC1: Three.\n";
    table(uneven, "a.test.ts", "it('{}', f)", &[("Story 1.3 AC2", "1?"), ("Story 1.2 AC2", "AC2")]);
    let repeated = "## Story 1.2: A\n\n- AC1: One.\n\n## Story 1.3: B\n\n- AC1: Two.\n";
    table(
        repeated,
        "a.test.ts",
        "it('{}', f)",
        &[("AC1", "1?"), ("Story 1.3 AC1", "Story-1.3/AC1"), ("Story 1.2 AC1", "AC1")],
    );
}

#[test]
fn a_test_takes_the_ids_around_it_unless_it_picks_from_them() {
    let text = "describe('FR1-3', () => {\n it('FR-1', f)\n it('FR-2', f)\n})";
    check(PRD, "a.test.js", text, &["FR1-3 > FR-1 = FR-1", "FR1-3 > FR-2 = FR-2", "1?"]);
    check(PRD, "a.test.js", "describe('FR-1', () => { it('NFR-1', f) })", &["FR-1 > NFR-1 = NFR-1 FR-1"]);
    check(PRD, "a.test.js", "describe('FR-1', () => {})\nit('a', f)", &["1?"]);
}

#[test]
fn python() {
    let text = r#""""Tests of NFR-1."""
import pytest

@pytest.mark.req("FR-1")
class TestCart:
    @pytest.mark.parametrize("id", ["FR-12"])
    async def test_a(self, id):
        def test_fr_3(): pass
        # FR-3 made this
    def test_b(
        self,
    ) -> None:
        '''FR-2: adds.'''

class Mixin:
    def test_fr_2(self): pass

@pytest.fixture
def test_fr_3(): pass

class Old(unittest.TestCase):
    pytestmark = [pytest.mark.fr2]
    def test_c(self):  # FR-9
        pass
"#;
    let tests = ["TestCart::test_a = FR-1 NFR-1", "TestCart::test_b = FR-2 FR-1 NFR-1", "Old::test_c = FR-2 NFR-1"];
    check(PRD, "test_a.py", text, &[&tests[..], &["6?", "9?", "16?", "16?", "23!"]].concat());
    check(PRD, "test_a.py", "def test_a():\n    # Validates: FR-1\n    pass\n", &["test_a = FR-1"]);
    check(PRD, "test_a.py", "def test_a():\n    pass\n    # FR-1\ndef test_b(): pass\n", &["3?"]);
    check(PRD, "test_a.py", "x = 1\n# def test_fr_001_old():\n#     pass\ndef test_b(): pass\n", &["2?"]);
    check(PRD, "test_a.py", "X = '''\ndef test_fr_1(): pass\n'''\n", &["2?"]);
    check(
        KIRO,
        "test_a.py",
        "@mark.requirement('1.1', 1.3)\ndef test_a(): pass",
        &["test_a = Requirement-1/1 Requirement-1/3"],
    );
}

#[test]
fn scripts() {
    let text = r#"import { it } from 'vitest'
const quote = /['(]/, view = <p>Don't (see https://example.com)</p>
test.describe.serial('cart', { tag: ['@FR-1'] }, () => {
  test.beforeEach(() => { quote.test('FR-12') })
  it.each<Row>([[1, `${{ a: `}` }}`]])('adds %i to $sum.total', () => {})
  test('pays ' + card, async t => {
    test.skip(slow, 'later')
    await t.test('FR-2', () => {})
  })
})

// ---- FR-3 ----

it.skip("it\'s \u00e9", function () {})
function shared() { it('NFR-1', () => {}) }
"#;
    let tests = ["cart > adds * to * = FR-1", "cart > pays * = FR-1", "cart > pays * > FR-2 = FR-2", "it's é = FR-3"];
    check(PRD, "a.test.tsx", text, &[&tests[..], &["4?", "15?"]].concat());
    let text = "describe('a', () => {\n  /** Validates: FR-1 */\n\n  it('b', f)\n  // FR-2\n  it('c', f)\n})";
    check(PRD, "a.test.js", text, &["a > b = FR-1", "a > c = FR-2 FR-1"]);
    check(PRD, "a.test.js", "it('a', f) // FR-1\nit('b', f)\n\n// FR-2\n\nit('c', f)", &["a = FR-1", "4?"]);
}

#[test]
fn rust() {
    let text = r##"//! Implements FR-12.
fn fr_3<'a>(x: &'a str) -> char { '{' }
#[cfg(test)]
mod tests {
    /// FR-1
    #[tokio::test(flavor = "multi_thread")]
    pub async fn adds() { let _ = r#"" } FR-3"#; }
    /* /* */ #[test] fn nfr_1() {} */
    fn helper() {}
    mod fr_002 { #[test] fn a() {} }
}"##;
    check(PRD, "src/cart.rs", text, &["tests::adds = FR-1", "tests::fr_002::a = FR-2", "7?", "8?"]);
    check(PRD, "tests/cart.rs", "//! FR-1\n#[test]\nfn a() {}\n#[test]\nfn b() {}", &["a = FR-1", "b = FR-1"]);
}

#[test]
fn go() {
    let text = "package shop\n\nfunc TestFR12Adds(t *testing.T) {}\nfunc TestMain(m *testing.M) {}\n\
                func TestB(t *testing.T) {\n\tt.Run(\"FR-1 adds a/b\", func(t *testing.T) { _ = `FR-3` })\n}\n\
                // TestC covers FR-2.\nfunc (s *Suite) TestC() {}\n";
    check(
        PRD,
        "a_test.go",
        text,
        &["TestFR12Adds = FR-12", "TestB::FR-1_adds_a::b = FR-1", "Test*::TestC = FR-2", "6?"],
    );
}

#[test]
fn java() {
    let text = r#"package com.shop;
import org.junit.jupiter.api.*;
class CartTest {
    Class<?> kind = Cart.class;
    @Test @DisplayName("FR-1: adds") void adds() throws Exception {}
    /** FR-2 */
    @Nested class Empty {
        @ParameterizedTest @ValueSource(strings = {"FR-3"}) void costs(String id) {}
    }
    void fr12Helper() {}
}
abstract class Base { @Test void nfr1() {} }
"#;
    check(
        PRD,
        "CartTest.java",
        text,
        &["com.shop.CartTest::adds = FR-1", "com.shop.CartTest::Empty::costs = FR-2", "8?", "12?"],
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_selector_selects_its_own_test(parts in prop::collection::vec(r"(a|#| |::|:| > |>|›|\[|\]|\*|\n|\$\{){0,5}", 1..4)) {
        for language in [Language::Script, Language::Go] {
            let parts = [vec!["#a.js".to_owned()], parts.clone()].concat();
            let text = selector(language, &parts);
            prop_assert!(!text.starts_with('#') && !text.contains('\n') && !name_parts(&text).contains(&""));
            let row: Vec<&str> = parts.iter().flat_map(|part| name_parts(part)).collect();
            let patterns = name_parts(&text[2..]);
            prop_assert_eq!(patterns.len(), row.len(), "{}", text);
            for (pattern, part) in patterns.iter().zip(row) {
                let pattern = regex::Regex::new(&format!("(?s)^{}$", regex::escape(pattern).replace(r"\*", ".*")));
                prop_assert!(pattern.unwrap().is_match(part), "{}", text);
            }
        }
    }

    #[test]
    fn no_source_panics(text in concat!(
        r#"(it|describe|def test_a|class|func TestA|t\.Run|fn a|mod a|#\[test\]|@Test|@|package|function a|const a =|pytestmark|=>"#,
        r#"|\.each|FR-1|AC|Story 1\.|3|é|\$\{|//|/\*|r#|[ \n(){}\[\]'"`\\,.:;/<#-]){0,40}"#,
    )) {
        for path in ["a.py", "a.ts", "a.rs", "a.go", "A.java"] {
            links(&format!("{PRD}\n{STORY}"), path, &text);
        }
    }
}
