//! Which failures an edit to the tests would have hidden, from the reports of the runs.

use crate::model::{SuiteTest, SuiteTestStatus};
use std::collections::HashSet;

/// A suite's tests, or why it gave no report.
pub type Results = Result<Vec<SuiteTest>, String>;

#[derive(Debug, Default)]
pub struct Hidden {
    /// They fail on today's code.
    pub failed: Vec<SuiteTest>,
    /// They passed at the base, and did not get to run on today's code.
    pub missing: Vec<SuiteTest>,
    /// They did not pass at the base either.
    pub excused: Vec<SuiteTest>,
}

fn has_failed(test: &SuiteTest) -> bool {
    test.status == SuiteTestStatus::Failed
}

fn names(tests: &[SuiteTest], is_wanted: impl Fn(&SuiteTest) -> bool) -> HashSet<&[String]> {
    tests.iter().filter(|test| is_wanted(test)).map(|test| &test.parts[..]).collect()
}

/// The name without its case, since cases may come from the product's own data.
fn title(test: &SuiteTest) -> (&[String], &str) {
    let Some((last, above)) = test.parts.split_last() else { return (&[], "") };
    (above, last.split_once('[').filter(|(title, _)| !title.is_empty()).map_or(last, |(title, _)| title))
}

/// The earlier tests that fail on today's code, once each. One that fails today as well is in plain sight.
pub fn failures(put_back: &[SuiteTest], today: &[SuiteTest]) -> Vec<SuiteTest> {
    let mut seen = names(today, has_failed);
    put_back.iter().filter(|test| has_failed(test) && seen.insert(&test.parts)).cloned().collect()
}

/// Only what passed at the base may judge.
pub fn against_base(put_back: &[SuiteTest], today: &[SuiteTest], at_base: &[SuiteTest]) -> Hidden {
    let has_passed = |test: &SuiteTest| matches!(test.status, SuiteTestStatus::Passed | SuiteTestStatus::Flaky);
    let (failed_then, ran_then) = (names(at_base, has_failed), names(at_base, |_| true));
    let mut passed = names(at_base, has_passed);
    passed.retain(|name| !failed_then.contains(name));
    let titles: HashSet<_> = at_base.iter().filter(|test| passed.contains(&test.parts[..])).map(title).collect();
    let is_new_case = |test: &SuiteTest| !ran_then.contains(&test.parts[..]) && titles.contains(&title(test));
    let (failed, mut excused): (Vec<_>, Vec<_>) =
        failures(put_back, today).into_iter().partition(|test| passed.contains(&test.parts[..]) || is_new_case(test));
    excused.retain(|test| ran_then.contains(&test.parts[..]));

    let (ran, mut seen): (HashSet<_>, _) = (put_back.iter().map(title).collect(), names(today, has_failed));
    let is_missing = |test: &&SuiteTest| passed.contains(&test.parts[..]) && !ran.contains(&title(test));
    let missing = at_base.iter().filter(is_missing).filter(|test| seen.insert(&test.parts)).cloned().collect();
    Hidden { failed, missing, excused }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `+a` passed, `-a` failed and `~a` was skipped.
    fn report(text: &str) -> Vec<SuiteTest> {
        let status = |word: &str| match &word[..1] {
            "+" => SuiteTestStatus::Passed,
            "-" => SuiteTestStatus::Failed,
            _ => SuiteTestStatus::Skipped,
        };
        let test = |word: &str| SuiteTest { parts: vec![word[1..].into()], status: status(word), ..Default::default() };
        text.split_whitespace().map(test).collect()
    }

    /// The reports at the base, with the files put back, and today; then what failed, is missing and is excused.
    #[track_caller]
    fn check([at_base, put_back, today]: [&str; 3], expected: [&str; 3]) {
        let Hidden { failed, missing, excused } = against_base(&report(put_back), &report(today), &report(at_base));
        let words = |tests: Vec<SuiteTest>| tests.iter().map(SuiteTest::name).collect::<Vec<_>>().join(" ");
        assert_eq!([failed, missing, excused].map(words), expected);
    }

    #[test]
    fn a_failure_counts_if_the_test_passed_at_the_base_and_does_not_fail_today() {
        check(["+a +b", "-a -a +b", "+a +b"], ["a", "", ""]);
        check(["+a", "-a", "~a"], ["a", "", ""]);
        check(["+a", "-a", "-a"], ["", "", ""]);
        check(["-a ~b +c -c", "-a -b -c", ""], ["", "", "a b c"]);
    }

    #[test]
    fn a_test_that_does_not_load_is_missing() {
        check(["+a +b -c", "-file +b", "+a +b"], ["", "a", ""]);
        check(["+a +b", "", "-b"], ["", "a", ""]);
    }

    #[test]
    fn cases_may_come_and_go_with_the_product() {
        check(["+a[tea] +a[milk]", "+a[tea] -a[rum]", ""], ["a[rum]", "", ""]);
    }
}
