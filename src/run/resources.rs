//! What an attempt is given to work with.

use super::options::Options;
use super::shell::Launcher;
use crate::sys::Environment;
use std::path::PathBuf;
use std::sync::Arc;

/// What all the tests of one run have in common.
pub struct Resources {
    pub started: std::time::SystemTime,
    pub options: Options,
    /// Where temporary folders are made.
    pub temporary: PathBuf,
    pub launcher: Arc<Launcher>,
    pub browsers: Arc<super::playwright::Browsers>,
    pub artifacts: super::artifacts::Keeper,
    /// What a reader should know, though it changes no result.
    pub notes: std::sync::Mutex<std::collections::BTreeSet<String>>,
}

/// The environment that a spec's criteria start from, and the bash that runs them.
#[derive(Debug)]
pub struct Prepared {
    pub environment: Environment,
    pub bash: PathBuf,
    pub is_real_bash: bool,
}
