//! Keeps a criterion that starts specrun, or its own suite, from starting itself for ever.

use crate::model::{Cause, Fault, Test};
use crate::sys::Environment;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const VARIABLE: &str = "SPECRUN_STACK";
/// A chain of generated specs repeats no name, and would never end either.
const DEEPEST: usize = 16;

/// A criterion that is running, somewhere above this process.
#[derive(Debug, Deserialize, Serialize)]
struct Frame {
    root: String,
    name: String,
    /// Made by whoever finds the cycle, since the criterion may ignore an exit code.
    alarm: PathBuf,
    locks: Vec<String>,
}

fn frames(environment: &Environment) -> Vec<Frame> {
    environment.text(VARIABLE).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
}

/// Whether a criterion of this root started this process.
pub fn is_inside_suite(root: &Path, environment: &Environment) -> bool {
    frames(environment).iter().any(|frame| Path::new(&frame.root) == root)
}

/// Notes in the environment that `name` is running, unless it already is.
pub fn enter(test: &Test, name: &str, alarm: &Path, environment: &mut Environment) -> Result<(), Box<Fault>> {
    let (mut frames, root) = (frames(environment), test.root.to_string_lossy().into_owned());
    let repeated = frames.iter().position(|frame| frame.root == root && frame.name == name);
    if let Some(first) = repeated.or((frames.len() >= DEEPEST).then_some(0)) {
        for frame in &frames[first..] {
            let _ = std::fs::File::create_new(&frame.alarm);
        }
        return Err(Cause::Cycle.into());
    }
    frames.push(Frame {
        root,
        name: name.to_owned(),
        alarm: alarm.to_owned(),
        locks: test.criterion.options.locks.clone(),
    });
    environment.set(VARIABLE, serde_json::to_string(&frames).unwrap_or_default());
    Ok(())
}

/// Names the criterion above this process that holds the lock. Those below it take turns among themselves.
pub fn holder_of(lock: &str, environment: &Environment) -> String {
    let holder = frames(environment).into_iter().rfind(|frame| frame.locks.iter().any(|held| held == lock));
    holder.map(|frame| frame.alarm.display().to_string()).unwrap_or_default()
}
