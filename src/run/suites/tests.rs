//! JUnit and selectors, on strings.

use super::index::Index;
use super::junit;
use super::selector::Selector;
use crate::model::SuiteTest;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

#[track_caller]
fn check(xml: &str, expected: &[&str]) {
    let shown = |test: &SuiteTest| format!("{} {} {}", test.name(), test.status.name(), test.message).trim().to_owned();
    let found = junit::read(xml, "it").map_or_else(|cause| vec![cause], |tests| tests.iter().map(shown).collect());
    assert_eq!(found, expected);
}

#[test]
fn names_have_the_parts_that_each_runner_means() {
    let one = |suite: &str, case: &str, expected: &str| {
        check(
            &format!("<testsuites><testsuite name='{suite}'><testcase {case}/></testsuite></testsuites>"),
            &[expected],
        );
    };
    one("pytest", "classname='t.test_a.Cart' name='test_b[x::y]'", "t/test_a.py::Cart::test_b[x::y] passed");
    one("pytest", "classname='t.test_a.cart' name='b' file='t/test_a.py'", "t/test_a.py::cart::b passed");
    one("a.test.ts", "classname='a.test.ts' name='cart › adds'", "a.test.ts::cart::adds passed");
    one("cart", "classname='test' name='adds'", "cart::adds passed");
    one("cart", "classname='till adds' name='till adds'", "till adds passed");
    one("shop", "classname='shop' name='cart::adds' status='notrun'", "shop::cart::adds skipped");
}

#[test]
fn no_failure_is_lost() {
    let twice = "<testsuite name='pytest'><testcase name='a'/><testcase name='a'/></testsuite>";
    check(twice, &["pytest::a passed", "pytest::a flaky"]);
    let hook = "<testsuite name='a' failures='0'><testsuite name='b'><testcase name='c'/><error>no db</error></testsuite></testsuite>";
    check(hook, &["a::b::c failed no db"]);
    let case =
        |inner: &str| format!("<!DOCTYPE testsuite><testsuite><testcase name='a'>{inner}</testcase></testsuite>");
    check(&case("<skipped/><error>\x1b[31mred&#27;[0m</error>"), &["a failed red"]);
    check(&case("<skipped type='todo' message='later'/><failure/>"), &["a todo later"]);
    check(&case("<properties><property name='fail' value=''/></properties>"), &["a expected-failure"]);
}

#[test]
fn what_is_no_report_is_refused() {
    check(" \n", &["it is empty"]);
    check("<coverage/>", &["it is not JUnit XML, since it starts with <coverage>"]);
    check("<!DOCTYPE a [<!ENTITY b 'c'>]><testsuite/>", &["it declares entities, which specrun does not expand"]);
    check(&"<testsuite name='/>'>".repeat(50_000), &["its elements nest more than 100 deep"]);
}

#[test]
fn a_selector_takes_whole_parts_in_a_row() {
    let parts = ["tests/a.py", "com.shop.Cart", "1 > 0", "price[tea::big]"].map(str::to_owned).into();
    let test = SuiteTest { parts, file: Some("api/tests/a.py".to_owned()), ..SuiteTest::default() };
    let selects = |text: &str| Selector::new(text).selects(&test, Some("api"));
    for text in ["./tests/a.py", "api/tests/a.py::Cart", "1 > 0 > price", "price[tea::big]", "Cart::*::0", "*ce[t*]"] {
        assert!(selects(text), "{text}");
    }
    for text in ["a.py", "py", "cart", "Cart::price", "pric", "price[tea]", "price::*", "p*c*ce"] {
        assert!(!selects(text), "{text}");
    }
}

fn name(signs: &'static [&'static str]) -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(prop::collection::vec(select(signs), 1..4).prop_map(|signs| signs.concat()), 1..4)
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_index_agrees_with_a_look_at_each_test(
        names in prop::collection::vec(name(&["a", "b", "é", "[a]", ".A"]), 0..120),
        parts in name(&["a", "b", "é", "*", "*", "A"]),
    ) {
        let tests: Vec<SuiteTest> = names.into_iter().map(|parts| SuiteTest { parts, ..SuiteTest::default() }).collect();
        let text = parts.join("::");
        let selector = Selector::new(&text);
        let expected: Vec<usize> = (0..tests.len()).filter(|place| selector.selects(&tests[*place], None)).collect();
        prop_assert_eq!(Index::new(&tests, None).select(&selector, &tests, None), expected);
    }
}
