//! The names of each suite's tests when it last ran, from which an editor completes selectors.

use super::cache;
use crate::model::SuiteTest;
use crate::model::text::digest;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// By the first part of a name, which is its file or class, the parts after that.
pub type TestNames = BTreeMap<String, BTreeSet<Vec<String>>>;

fn file(suite: &str) -> String {
    format!("tests-{}.json", &digest(suite)[..16])
}

pub fn read(root: &Path, suite: &str) -> TestNames {
    cache::read(root, &file(suite)).unwrap_or_default()
}

/// After a run of only some files, the names in the others stay.
pub fn remember(root: &Path, suite: &str, tests: &[SuiteTest], is_whole: bool) {
    // A suite that broke says nothing about which tests there are.
    if tests.is_empty() {
        return;
    }
    let mut own: BTreeMap<&str, Vec<&[String]>> = BTreeMap::new();
    for (first, rest) in tests.iter().filter_map(|test| test.parts.split_first()) {
        own.entry(first).or_default().push(rest);
    }
    let earlier = if is_whole { TestNames::new() } else { read(root, suite) };
    for (first, names) in &earlier {
        own.entry(first).or_insert_with(|| names.iter().map(Vec::as_slice).collect());
    }
    cache::write(root, &file(suite), &own);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_replaces_the_names_of_the_files_that_it_ran() {
        let root = tempfile::tempdir().unwrap();
        let check = |names: &[&str], is_whole: bool, expected: &str| {
            let test =
                |name: &&str| SuiteTest { parts: name.split(':').map(Into::into).collect(), ..Default::default() };
            remember(root.path(), "api", &names.iter().map(test).collect::<Vec<_>>(), is_whole);
            assert_eq!(serde_json::to_string(&read(root.path(), "api")).unwrap(), expected);
        };
        check(&["a:1", "b:2", "b:2"], true, r#"{"a":[["1"]],"b":[["2"]]}"#);
        check(&["b:3"], false, r#"{"a":[["1"]],"b":[["3"]]}"#);
        check(&[], true, r#"{"a":[["1"]],"b":[["3"]]}"#);
        check(&["c"], true, r#"{"c":[[]]}"#);
    }
}
