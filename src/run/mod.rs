//! Runs tests. It reads no settings file and no ledger: a `Test` holds all that it needs.

mod artifacts;
mod attempt;
#[cfg_attr(not(feature = "http"), path = "no_browser.rs")]
mod browser;
mod chain;
mod checks;
mod context;
#[cfg_attr(not(feature = "http"), path = "no_cookies.rs")]
mod cookies;
mod doubts;
#[cfg_attr(not(feature = "http"), path = "no_http.rs")]
mod http;
mod interpreter;
mod nesting;
mod once;
mod options;
#[cfg_attr(not(feature = "http"), path = "no_playwright.rs")]
mod playwright;
mod prepare;
mod queue;
mod resources;
mod runner;
mod schedule;
mod secrets;
mod shell;
mod skip;
mod step;
mod suites;
mod supports;

pub use nesting::is_inside_suite;
pub use options::{Options, Prebuilt, ServerStandIn, StandIns};
pub use runner::Runner;
pub use schedule::run_all;
pub use secrets::Secrets;
pub use suites::{Index, Selector, selected, uses_suites};
