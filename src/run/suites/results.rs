//! What one run of a suite came to.

use super::index::Index;
use super::selector::Selector;
use crate::model::{Cause, Fault, SuiteTest, SuiteTestStatus};
use crate::project::tree;
use crate::run::once::locked;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

/// Under nextest it is handed from one process to the others. Its secrets are masked.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SuiteRun {
    pub name: String,
    pub cwd: Option<String>,
    pub tests: Vec<SuiteTest>,
    /// Why its tests tell nothing, in words that follow "the suite NAME".
    pub problem: Option<String>,
    pub hint: Option<String>,
    pub is_interrupted: bool,
    /// The start and the end of what it printed, if it did not end well.
    pub output: String,
    #[serde(skip)]
    index: OnceLock<Index>,
    #[serde(skip)]
    unloaded: OnceLock<Vec<(usize, String)>>,
    /// The places of the failures that a criterion has reported.
    #[serde(skip)]
    reported: Mutex<BTreeSet<usize>>,
}

impl SuiteRun {
    pub fn new(suite: &crate::model::Suite) -> Self {
        Self { name: suite.name.clone(), cwd: suite.cwd.clone(), ..Self::default() }
    }

    pub fn fault(&self) -> Option<Fault> {
        if self.is_interrupted {
            return Some(Cause::Interrupted.into());
        }
        let fault = Fault::error(format!("the suite `{}` {}", self.name, self.problem.as_ref()?));
        Some(Fault { shared: true, hint: self.hint.clone(), ..fault }.excerpt("output", &self.output))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.tests, self.cwd.as_deref()))
    }

    /// The places of the tests that it selects.
    pub fn select(&self, selector: &Selector<'_>) -> Vec<usize> {
        self.index().select(selector, &self.tests, self.cwd.as_deref())
    }

    pub fn nearest(&self, selector: &Selector<'_>) -> Vec<(f64, String)> {
        self.index().nearest(selector, &self.tests)
    }

    /// The files that could not be loaded, each with its text. A runner reports one failure in place of their tests.
    pub fn unloaded(&self, root: &Path) -> impl Iterator<Item = (usize, &SuiteTest, &str)> {
        let source = |(place, test): (usize, &SuiteTest)| {
            let [name] = test.parts.as_slice() else { return None };
            let is_whole = self.has_failed(place) && test.file.as_ref().is_none_or(|file| file.ends_with(name));
            // A package of Go has no text.
            let text = || tree::read_text(&tree::Disk, &root.join(test.file.as_ref()?)).ok();
            is_whole.then(|| (place, text().unwrap_or_default()))
        };
        let found = self.unloaded.get_or_init(|| self.tests.iter().enumerate().filter_map(source).collect());
        found.iter().map(|(place, text)| (*place, &self.tests[*place], text.as_str()))
    }

    /// Hands a criterion the tests that it stands on.
    pub fn take(&self, places: impl Iterator<Item = usize> + Clone) -> Vec<SuiteTest> {
        locked(&self.reported).extend(places.clone().filter(|place| self.has_failed(*place)));
        places.map(|place| self.tests[place].clone()).collect()
    }

    fn has_failed(&self, place: usize) -> bool {
        self.tests[place].status == SuiteTestStatus::Failed
    }

    /// The names of the failing tests that no criterion took.
    pub fn stray_failures(&self) -> BTreeSet<String> {
        let reported = locked(&self.reported);
        let places = (0..self.tests.len()).filter(|place| self.has_failed(*place) && !reported.contains(place));
        places.map(|place| self.tests[place].name()).collect()
    }
}
