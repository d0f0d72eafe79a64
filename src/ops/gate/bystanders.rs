//! The criteria that `--changed` runs in the specs that the work left alone.

use crate::model::{Globs, Result, Status, Test};
use crate::ops::baseline::since::Since;
use crate::plan::{self, History};
use crate::project::Chosen;

/// The tests of `others` that a changed file may affect. Whatever waits for work, a judge or another machine is its
/// own spec's business.
pub fn affected(others: &[Chosen], history: &History, since: &Since) -> Result<Vec<Test>> {
    let project = &history.project;
    let is_product = |path: &&String| {
        !path.starts_with(".specrun/")
            && (since.promoted.contains(*path) || !project.is_spec(&project.location_of(path)))
    };
    let changed: Vec<&String> = since.changed.iter().filter(is_product).collect();
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    let tracked: Vec<String> = history.freshness.unignored()?.iter().map(|file| project.path_of(file)).collect();
    let may_have_changed = |input: &String| {
        let glob = Globs::checked(&[input]);
        // Of a build's output, or of a name with a variable in it, git cannot tell.
        changed.iter().any(|path| glob.matches(path)) || !tracked.iter().any(|path| glob.matches(path))
    };
    let mut tests: Vec<Test> = others.iter().flat_map(|each| plan::tests_of(project, &each.spec, false)).collect();
    // `scope` says where the work may go, and not what a criterion reads.
    tests.retain(|test| {
        let inputs = &test.criterion.options.inputs;
        inputs.is_empty() || inputs.iter().any(may_have_changed)
    });
    plan::settle_for_gate(&mut tests, history, Some(&since.changed));
    tests.retain(|test| {
        test.settled.as_ref().is_none_or(|outcome| matches!(outcome.status, Status::Failed | Status::Error))
    });
    Ok(tests)
}
