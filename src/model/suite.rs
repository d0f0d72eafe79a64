//! The project's own test suites, and what their tests came to.

use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::Duration;

named_enum! {
    /// A test runner that specrun knows how to start and to read.
    pub enum TestRunner {
        Pytest = "pytest",
        Vitest = "vitest",
        Jest = "jest",
        Node = "node",
        Playwright = "playwright",
        Cargo = "cargo",
        Go = "go",
        Maven = "maven",
    }
}

/// One entry of the `suites` setting, or a toolchain found at the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Suite {
    pub name: String,
    /// None for a command that writes JUnit XML.
    pub runner: Option<TestRunner>,
    pub run: Option<String>,
    /// Relative to the root.
    pub cwd: Option<String>,
    pub report: Option<String>,
    pub env: Vec<(String, String)>,
    /// The variables that `env` takes away.
    pub unset: Vec<String>,
    pub timeout: Option<Duration>,
    pub locks: Vec<String>,
    /// Globs of its tests' sources and configuration, as stated.
    pub files: Vec<String>,
}

named_enum! {
    #[derive(Default)]
    pub enum SuiteTestStatus {
        Passed = "passed",
        /// It passed after a retry.
        Flaky = "flaky",
        #[default]
        Failed = "failed",
        Skipped = "skipped",
        Todo = "todo",
        ExpectedFailure = "expected-failure",
    }
}

/// One entry of a suite's report. A test that was retried may have several.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SuiteTest {
    /// The name of its suite.
    pub suite: String,
    /// Its file or class, its groups and its title.
    pub parts: Vec<String>,
    pub status: SuiteTestStatus,
    /// Its own words on why it failed or was skipped.
    pub message: String,
    /// Relative to the root.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub attachments: Vec<PathBuf>,
}

impl SuiteTest {
    pub fn name(&self) -> String {
        self.parts.join("::")
    }
}

/// Cuts a test's name or a selector at each `::`, ` > ` and ` › ` that is outside the brackets of a case.
pub fn name_parts(name: &str) -> Vec<&str> {
    let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
    let (bytes, last_bracket) = (name.as_bytes(), name.rfind(']'));
    while at < bytes.len() {
        let rest = &bytes[at..];
        let length = match rest {
            [b'[', ..] if last_bracket.is_some_and(|last| last > at) => {
                at += memchr::memchr(b']', rest).unwrap_or(0);
                0
            }
            [b':', b':', ..] => 2,
            [b' ', b'>', b' ', ..] => 3,
            [b' ', 0xe2, 0x80, 0xba, b' ', ..] => 5,
            _ => 0,
        };
        if length > 0 {
            parts.push(name[start..at].trim());
            start = at + length;
        }
        at += length.max(1);
    }
    parts.push(name[start..].trim());
    parts
}
