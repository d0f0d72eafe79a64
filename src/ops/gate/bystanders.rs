//! The criteria that `--changed` runs in the specs that the work left alone.

use crate::model::text::{count, names_or_count};
use crate::model::{Criterion, Globs, Result, Status, Test};
use crate::ops::baseline::since::Since;
use crate::plan::{self, History};
use crate::project::Chosen;
use std::collections::BTreeSet;

/// A spec may be part of the product as well, as a README is. It affects only the criteria that name it.
fn names(criterion: &Criterion, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let bodies = criterion.supports.iter().map(|support| &support.body.text);
    Globs::checked(&criterion.options.inputs).matches(path)
        || bodies
            .chain([&criterion.fence.body])
            .flat_map(|body| body.lines())
            .any(|line| line.contains(name) && !line.trim_start().starts_with("covers:"))
}

/// The tests of `others` that a changed file may affect. Whatever waits for work, a judge or another machine is its
/// own spec's business, though what is pending gets a note.
pub fn affected(others: &[Chosen], history: &History, since: &Since) -> Result<(Vec<Test>, Option<String>)> {
    let project = &history.project;
    let is_product = |path: &&String| since.promoted.contains(*path) || !project.is_spec(&project.location_of(path));
    let (changed, specs): (Vec<&String>, Vec<&String>) =
        since.changed.iter().filter(|path| !path.starts_with(".specrun/")).partition(is_product);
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
        let by_product = !changed.is_empty() && (inputs.is_empty() || inputs.iter().any(may_have_changed));
        let links = || test.spec.earlier_links(&test.criterion).chain([&test.criterion]);
        by_product || specs.iter().any(|path| links().any(|link| names(link, path)))
    });
    let note = pending_note(&tests);
    plan::settle_for_gate(&mut tests, history, Some(&since.changed));
    tests.retain(|test| {
        test.settled.as_ref().is_none_or(|outcome| matches!(outcome.status, Status::Failed | Status::Error))
    });
    Ok((tests, note))
}

/// Work that forgets to take `pending` off leaves its spec unchanged, and would be accepted without a word.
fn pending_note(tests: &[Test]) -> Option<String> {
    let is_pending = |test: &&Test| test.settled.as_ref().is_some_and(|outcome| outcome.status == Status::Pending);
    let pending: Vec<&Test> = tests.iter().filter(is_pending).collect();
    let specs = Vec::from_iter(pending.iter().map(|test| test.spec.path.as_str()).collect::<BTreeSet<_>>());
    let place = names_or_count(&specs, "spec");
    let number = count(pending.len(), "pending criterion");
    (!pending.is_empty()).then(|| {
        format!("Not run: {number} in {place}, which did not change. Take `pending` off what this work is to meet.")
    })
}
