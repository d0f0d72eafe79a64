//! Remembers which records of results are outdated, so that an editor need not read them to show the last results.

use super::cache;
use super::record::Act;
use crate::model::text::digest;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

const FILE: &str = "latest.json";

/// Whether this is the name of a record of results or of an attempt, which are many and large.
pub fn holds_results(name: &str) -> bool {
    name.contains("-results-") || name.contains("-attempt-")
}

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// The file name of the newest such record that it knows.
    through: String,
    /// A digest of the names up to that one. A merge may bring older records, and a checkout take some away.
    names: String,
    /// The records among them that hold the last result of some test, without `.json`.
    current: BTreeSet<String>,
}

fn digest_through<'a>(names: impl Iterator<Item = &'a str>, last: &str) -> String {
    digest(names.filter(|name| holds_results(name) && *name <= last).collect::<String>())
}

impl Index {
    /// One that no longer fits the ledger's `names` knows nothing.
    pub fn read<'a>(root: &Path, names: impl Iterator<Item = &'a str>) -> Self {
        let index = cache::read::<Self>(root, FILE);
        index.filter(|index| index.names == digest_through(names, &index.through)).unwrap_or_default()
    }

    pub fn is_outdated(&self, name: &str) -> bool {
        holds_results(name) && *name <= *self.through && !self.current.contains(name.trim_end_matches(".json"))
    }

    /// `read` are the records that were not outdated and could be read, oldest first.
    pub fn update<'a>(
        &self,
        root: &Path,
        names: impl DoubleEndedIterator<Item = &'a str> + Clone,
        read: impl Iterator<Item = (&'a str, &'a Act)> + Clone,
    ) {
        let Some(through) = names.clone().rfind(|name| holds_results(name)).filter(|last| *last != self.through) else {
            return;
        };
        let mut last: HashMap<&str, &str> = HashMap::new();
        for (name, act) in read.clone().filter(|(name, _)| holds_results(name)) {
            last.extend(act.results().iter().flat_map(|it| [(&*it.test, name), (&*it.binding.criterion, name)]));
        }
        // One that is damaged may be restored.
        let read: BTreeSet<&str> = read.map(|(name, _)| name).collect();
        let wanted = names.clone().filter(|name| holds_results(name) && !self.is_outdated(name));
        let damaged = wanted.map(|name| name.trim_end_matches(".json")).filter(|name| !read.contains(name));
        let current = last.into_values().chain(damaged).map(str::to_owned).collect();
        cache::write(root, FILE, &Self { through: through.to_owned(), names: digest_through(names, through), current });
    }
}

#[cfg(test)]
mod tests {
    use super::Index;
    use crate::store::record::{Act, Binding, Results, TestResult};

    /// Opens a ledger whose records each hold results of the tests after the dash, and gives those that had to be read.
    fn read_of(root: &std::path::Path, records: &[&str]) -> String {
        let names: Vec<String> = records.iter().map(|record| record.replace('-', "-results-") + ".json").collect();
        let all = || names.iter().map(String::as_str);
        let result = |test: char| TestResult {
            test: test.into(),
            status: "passed".to_owned(),
            message: String::new(),
            binding: Binding { criterion: test.into(), ..Binding::default() },
            attestation: None,
            doubts: Vec::new(),
        };
        let index = Index::read(root, all());
        let stems = all().filter(|name| !index.is_outdated(name)).map(|name| name.trim_end_matches(".json"));
        let act = |stem: &str| Act::Results(Results { results: stem[10..].chars().map(result).collect() });
        let read: Vec<(&str, Act)> = stems.map(|stem| (stem, act(stem))).collect();
        index.update(root, all(), read.iter().map(|(stem, act)| (*stem, act)));
        read.iter().map(|(stem, _)| &stem[..1]).collect()
    }

    #[test]
    fn only_the_records_with_a_last_result_are_read_again() {
        let root = tempfile::tempdir().unwrap();
        let read = |records: &[&str]| read_of(root.path(), records);
        assert_eq!([read(&["1-ab", "3-a", "4-a"]), read(&["1-ab", "3-a", "4-a"])], ["134", "14"]);
        assert_eq!([read(&["1-ab", "3-a", "4-a", "5-b"]), read(&["1-ab", "3-a", "4-a", "5-b"])], ["145", "45"]);
        // A merge brings an older record, and a checkout takes a newer one away.
        assert_eq!(read(&["1-ab", "2-c", "3-a", "4-a", "5-b"]), "12345");
        assert_eq!(read(&["1-ab", "2-c", "3-a", "4-a"]), "1234");
    }
}
