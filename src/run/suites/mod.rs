//! Runs the project's own test suites, each once in a run, and reads what their tests came to.

mod index;
mod junit;
mod launch;
mod needs;
mod registry;
mod reports;
mod results;
mod runners;
mod selector;
#[cfg(test)]
mod tests;

pub use index::Index;
pub use needs::uses_suites;
pub use registry::{Place, SuiteAccess, Suites};
pub use results::SuiteRun;
pub use runners::rerun;
pub use selector::{Selector, selected};
