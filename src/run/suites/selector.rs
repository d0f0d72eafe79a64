//! Whether a selector selects a test.

use crate::model::text::substitute;
use crate::model::{Check, SuiteTest, Test, name_parts};

/// Parts that a test's name must have in a row.
#[derive(Debug)]
pub struct Selector<'a> {
    pub parts: Vec<&'a str>,
}

impl<'a> Selector<'a> {
    pub fn new(text: &'a str) -> Self {
        let text = text.strip_prefix("./").unwrap_or(text);
        Self { parts: name_parts(text) }
    }

    /// `cwd` is that of the test's suite.
    pub fn selects(&self, test: &SuiteTest, cwd: Option<&str>) -> bool {
        let fits = |(pattern, part): (&&str, &&str)| spellings(part, test, cwd).any(|text| matches(pattern, text));
        row(test).windows(self.parts.len()).any(|window| self.parts.iter().zip(window).all(fits))
    }

    /// Whether it may select tests of a file of which only the text is known. `entry` stands for the file.
    pub fn may_select_in(&self, entry: &SuiteTest, text: &str, cwd: Option<&str>) -> bool {
        let is_file = |pattern: &str| spellings(&entry.parts[0], entry, cwd).any(|name| matches(pattern, name));
        let is_written =
            |pattern: &&str| pattern.split('[').take(1).flat_map(|it| it.split('*')).all(|it| text.contains(it));
        is_file(self.parts[0]) || self.parts.iter().all(is_written)
    }
}

/// A title may hold a separator itself, and a selector cannot tell that from two parts.
pub fn row(test: &SuiteTest) -> Vec<&str> {
    test.parts.iter().flat_map(|part| name_parts(part)).collect()
}

/// The part itself, and what else stands for it.
pub fn spellings<'a>(part: &'a str, test: &'a SuiteTest, cwd: Option<&str>) -> impl Iterator<Item = &'a str> {
    // `test_price[tea]` of pytest and `price(String)[1]` of JUnit are cases of a title.
    let title = part.ends_with([']', ')']).then(|| part.split(['[', '(']).next()).flatten();
    let title = title.filter(|title| !title.is_empty() && !title.contains(' '));
    let class = part.rsplit_once('.').map(|(_, class)| class);
    let class = class.filter(|class| class.starts_with(char::is_uppercase) && !part.contains([' ', '/', '[']));
    let is_its_file = |file: &&str| file.strip_suffix(part).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    let from_root = test.file.as_deref().filter(is_its_file);
    let from_cwd = from_root.zip(cwd).and_then(|(file, cwd)| file.strip_prefix(cwd)?.strip_prefix('/'));
    [Some(part), title, class, from_root, from_cwd].into_iter().flatten()
}

/// `*` stands for any text, and every other sign for itself.
pub fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

/// Fills in the variables that are known before a criterion runs: those of its case and its `env`.
pub fn filled(text: &str, test: &Test) -> String {
    substitute(text, |name| {
        let row = test.case().into_iter().flat_map(|case| &case.variables);
        row.chain(&test.criterion.options.env).find(|(known, _)| known == name).map(|(_, value)| value.clone())
    })
}

/// Those of `all` that a criterion stands on: what its selectors select, or every test for `tests-pass`.
pub fn selected<'a>(test: &Test, all: &'a [SuiteTest]) -> Vec<&'a SuiteTest> {
    let Check::Tests(check) = &test.criterion.check else {
        let wants_all = test.criterion.check.builtin() == Some(crate::model::Builtin::TestsPass);
        return if wants_all { all.iter().collect() } else { Vec::new() };
    };
    let texts: Vec<String> = check.selectors.iter().map(|selector| filled(&selector.text, test)).collect();
    let selectors: Vec<Selector<'_>> = texts.iter().map(|text| Selector::new(text)).collect();
    let suite = check.suite.as_ref().map(|name| filled(name, test));
    let is_selected = |entry: &&SuiteTest| {
        let own = test.spec.settings.suites.iter().find(|suite| suite.name == entry.suite);
        suite.as_ref().is_none_or(|name| *name == entry.suite)
            && selectors.iter().any(|selector| selector.selects(entry, own.and_then(|own| own.cwd.as_deref())))
    };
    all.iter().filter(is_selected).collect()
}
