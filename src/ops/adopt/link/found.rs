//! The tests in the sources, each with a selector, and what they cite.

use super::sources::TestFile;
use super::test_names::{first_parts, is_product};
use crate::model::{Check, Code, Criterion, Diagnostic, Severity, SuiteTest, locate};
use crate::parse::citations::{self, Citation, Names, Source, Target};
use crate::project::{Project, tree};
use crate::run::{Index, Selector};
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

struct Entry<'a> {
    file: &'a TestFile,
    selector: String,
    /// Its file's place, and that of the outermost test that holds it.
    family: (usize, usize),
    citations: Vec<Citation>,
}

pub struct Found<'a> {
    entries: Vec<Entry<'a>>,
    /// The same tests as a runner would report them, so that selectors are tried as in a run.
    reported: Vec<SuiteTest>,
    index: Index,
    /// The places of the tests that cite each.
    pub cited: BTreeMap<Target, Vec<usize>>,
    pub file_count: usize,
    pub problems: Vec<Diagnostic>,
}

impl<'a> Found<'a> {
    pub fn read(project: &Project, files: &'a [TestFile], names: &Names<'_>) -> Self {
        let (mut entries, mut reported, mut problems, mut file_count) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (place, file) in files.iter().enumerate() {
            let (language, path) = (file.language, file.path.as_str());
            let text = match tree::read_text(&*project.tree, &file.location) {
                Ok(text) => text,
                Err(tree::Unreadable { problem, .. }) => {
                    let message = format!("{path} was left out: {}", problem.message);
                    problems.push(Diagnostic { severity: Severity::Warning, message, ..*problem });
                    continue;
                }
            };
            let source = Source { language, path, text: &text, is_product: is_product(file), is_named: file.is_named };
            let mut reading = citations::read(&source, names);
            locate(&mut reading.problems, path, &file.location, &text);
            problems.extend(reading.problems);
            if reading.tests.is_empty() {
                continue;
            }
            let first = first_parts(file);
            for test in reading.tests {
                let parts = [&first[..], &test.parts].concat();
                let selector = citations::selector(language, &parts);
                entries.push(Entry { file, selector, family: (place, test.family), citations: test.citations });
                reported.push(SuiteTest { parts, file: Some(path.to_owned()), ..SuiteTest::default() });
            }
            file_count += 1;
        }
        let index = Index::new(&reported, None);
        let mut found = Self { entries, reported, index, cited: BTreeMap::new(), file_count, problems };
        found.gather(project);
        found
    }

    pub fn test_count(&self) -> usize {
        self.entries.iter().map(|entry| entry.family).collect::<HashSet<_>>().len()
    }

    fn select(&self, selector: &str) -> Vec<usize> {
        self.index.select(&Selector::new(selector), &self.reported, None)
    }

    /// A selector that takes in a test about something else would still pass once the citing test is gone.
    fn gather(&mut self, project: &Project) {
        for (place, entry) in self.entries.iter().enumerate().filter(|(_, entry)| !entry.citations.is_empty()) {
            let selected = self.select(&entry.selector);
            let is_subtest = |other: &usize| *other >= place && self.entries[*other].family == entry.family;
            let others = || selected.iter().filter(|other| !is_subtest(other)).map(|other| &self.entries[*other]);
            for Citation { target, written, line } in &entry.citations {
                let Some(other) = others().find(|other| other.citations.iter().all(|it| it.target != *target)) else {
                    self.cited.entry(*target).or_default().push(place);
                    continue;
                };
                let message = format!("`{written}` was not linked: its test's name also fits `{}`", other.selector);
                let problem = Diagnostic::warning(Code::UnclearCitation, *line, message).focus(written);
                let mut problem = [problem.hint("give the test a title with words of its own")];
                let text = tree::read_text(&*project.tree, &entry.file.location).unwrap_or_default();
                locate(&mut problem, &entry.file.path, &entry.file.location, &text);
                self.problems.extend(problem);
            }
        }
        self.problems.dedup();
    }

    /// A selector for each of these tests that none of the criteria selects.
    pub fn unselected(&self, tests: &[usize], criteria: &[Arc<Criterion>]) -> Vec<&str> {
        let mut selected = HashSet::new();
        for criterion in criteria {
            if let Check::Tests(check) = &criterion.check {
                selected.extend(check.selectors.iter().flat_map(|selector| self.select(&selector.text)));
            }
        }
        let mut selectors = Vec::new();
        for test in tests {
            if !selected.contains(test) {
                selectors.push(self.entries[*test].selector.as_str());
                selected.extend(self.select(&self.entries[*test].selector));
            }
        }
        selectors
    }
}
