//! Where a suite ran, which turns a runner's paths into names and into paths from the root.

use crate::expect::without_colour;
use crate::model::text::tidy;
use crate::model::{Suite, SuiteTest, SuiteTestStatus, encoding};
use crate::sys::files::relative;
use std::path::{Path, PathBuf};

const MOST_REPORT_BYTES: u64 = 256 << 20;
const MOST_MESSAGE_LINES: usize = 400;

pub struct Place<'a> {
    pub suite: &'a str,
    /// Both are without links, as runners give their paths.
    root: PathBuf,
    pub cwd: PathBuf,
}

impl<'a> Place<'a> {
    pub fn new(suite: &'a Suite, root: &Path) -> Self {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| tidy(path));
        Self { suite: &suite.name, root: real(root), cwd: real(&root.join(suite.cwd.as_deref().unwrap_or_default())) }
    }

    /// A file as the first part of a name, which is how the runner itself would be given it.
    pub fn part(&self, file: impl AsRef<Path>) -> String {
        relative(&tidy(&self.cwd.join(file)), &self.cwd)
    }

    pub fn file(&self, file: impl AsRef<Path>) -> String {
        relative(&tidy(&self.cwd.join(file)), &self.root)
    }

    pub fn test(&self, parts: Vec<String>, status: SuiteTestStatus, message: &str) -> SuiteTest {
        SuiteTest { suite: self.suite.to_owned(), parts, status, message: plain(message), ..SuiteTest::default() }
    }

    /// A suite in `/shop/api`.
    #[cfg(test)]
    pub fn example() -> Self {
        Self { suite: "api", root: "/shop".into(), cwd: "/shop/api".into() }
    }
}

/// A runner's words without colour. They are cut between lines, since half a secret would not be masked.
pub fn plain(message: &str) -> String {
    let message = without_colour(message);
    message.trim_start_matches('\n').trim_end().lines().take(MOST_MESSAGE_LINES).collect::<Vec<_>>().join("\n")
}

pub fn text_of(file: &Path) -> Result<String, String> {
    let unreadable = |cause| format!("{} cannot be read: {cause}", file.display());
    if file.metadata().map_err(unreadable)?.len() > MOST_REPORT_BYTES {
        return Err(format!("it is larger than {} MiB, the limit for a report", MOST_REPORT_BYTES >> 20));
    }
    Ok(encoding::decode(&std::fs::read(file).map_err(unreadable)?).text.into_owned())
}

/// Each test as `name status`, or the error.
#[cfg(test)]
pub fn listed(tests: Result<Vec<SuiteTest>, String>) -> Vec<String> {
    let line = |test: &SuiteTest| format!("{} {}", test.name(), test.status.name());
    tests.map_or_else(|error| vec![error], |tests| tests.iter().map(line).collect())
}
