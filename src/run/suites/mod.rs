//! Runs the project's own test suites, each once in a run, and reads what their tests came to.

mod junit;
mod runners;
