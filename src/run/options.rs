//! How a front end wants its tests run.

use crate::sys::{Cancel, Environment};
use std::collections::BTreeSet;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Options {
    pub jobs: usize,
    pub fail_fast: bool,
    /// Keep the temporary folders of failures, and the traces of failed journeys.
    pub keep: bool,
    /// Show the browser.
    pub is_headed: bool,
    /// Work out what `--update` would write.
    pub wants_mends: bool,
    /// The mends take in exit codes.
    pub mends_exits: bool,
    /// The run is of a few criteria, so a suite need run only the files that their selectors name.
    pub narrows_suites: bool,
    pub environment: Environment,
    pub cancel: Cancel,
    pub prebuilt: Option<Prebuilt>,
    pub stand_ins: Option<StandIns>,
    pub server_stand_in: Option<ServerStandIn>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            jobs: std::thread::available_parallelism().map_or(1, usize::from),
            fail_fast: false,
            keep: false,
            is_headed: false,
            wants_mends: false,
            mends_exits: false,
            narrows_suites: false,
            environment: Environment::inherited(),
            cancel: Cancel::default(),
            prebuilt: None,
            stand_ins: None,
            server_stand_in: None,
        }
    }
}

/// What the test runner above the harness has done already.
#[derive(Clone, Debug)]
pub struct Prebuilt {
    pub package: PathBuf,
    /// The package's own binaries.
    pub binaries: Vec<PathBuf>,
    /// Under nextest: the run's id, and a folder in which its processes can meet.
    pub shared_run: Option<(String, PathBuf)>,
}

/// Programs that `prove` puts before the real ones.
#[derive(Clone, Debug)]
pub struct StandIns {
    pub folder: PathBuf,
    /// Whether anything that cargo builds is still needed.
    pub needs_build: bool,
}

/// The answer that `prove` gives to the requests of some criteria, which then reach no server.
#[derive(Clone, Debug)]
pub struct ServerStandIn {
    pub status: u16,
    /// The names of their tests, within the root.
    pub criteria: BTreeSet<String>,
}

/// How a criterion's `http` block is run. A setup's has the default.
#[derive(Clone, Copy, Default)]
#[cfg_attr(not(feature = "http"), expect(dead_code))]
pub struct HttpMode {
    pub wants_mends: bool,
    /// The status of the empty response that every request gets.
    pub stand_in: Option<u16>,
}

/// How a `browser` block is run.
#[derive(Clone, Copy, Default)]
#[cfg_attr(not(feature = "http"), expect(dead_code))]
pub struct BrowserMode {
    pub route_line: usize,
    /// Its `route` is only the spec's default, so a page that an earlier link left stays open.
    pub keeps_page: bool,
    /// It is a shared setup, whose login goes to other contexts.
    pub is_shared: bool,
    /// `prove` gives it a blank page in place of the server's.
    pub is_blank: bool,
}
