//! The goal that is open: where it is, what it holds, and its end.

use crate::model::{Error, Result};
use crate::ops::actor::Actor;
use crate::plan::{GOAL_SPEC, History};
use crate::project::{Chosen, Project};
use crate::store::{self, Act, Backups, Entry, Goal, GoalEnd, Ledger, Reach};
use crate::tools::git;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The work tree with an open goal that a user in `folder` means: the nearest above, else one below.
pub fn find(folder: &Path, looks_below: bool) -> Option<History> {
    let folder = folder.canonicalize().ok()?;
    let repository = git::top_of(&folder);
    let above =
        folder.ancestors().take_while(|above| repository.is_none_or(|top| above.starts_with(top))).map(Path::to_owned);
    let enters = |entry: &ignore::DirEntry| {
        entry.path().is_dir()
            && !["node_modules", "target"].iter().any(|name| entry.file_name() == *name)
            && (entry.depth() == 0 || !git::is_top(entry.path()))
    };
    let below = repository.iter().filter(|_| looks_below).flat_map(|top| {
        ignore::WalkBuilder::new(top).filter_entry(enters).build().flatten().map(ignore::DirEntry::into_path)
    });
    let backups = Backups::around(&folder);
    let roots = above.chain(below).filter(|root| {
        root.join(store::FOLDER).join("ledger").is_dir()
            || backups.as_ref().is_some_and(|all| all.folder_of(root).is_dir())
    });
    // Its settings may be broken just now, and the goal holds all the same.
    let history = roots
        .map(|root| History::open(&Arc::new(Project::bare(&root)), Reach::Goals))
        .find(|history| history.goal().is_some() || has_damaged_goal(history))?;
    if let Some((entry, _)) = history.goal() {
        Ledger::back_up_goal(&history.project.root, entry);
    }
    Some(history)
}

pub fn has_damaged_goal(history: &History) -> bool {
    history.ledger.damage.iter().any(|damage| damage.file.contains("-goal-"))
}

/// Whether the open goal is only a part of its specs.
pub fn is_slice(history: &History) -> bool {
    history.goal().is_some_and(|(_, goal)| !goal.covers.is_empty())
}

/// Ends the open goal, if `paths` are all that it is about.
pub fn close(history: &History, paths: &BTreeSet<String>, actor: &Actor) -> Result<()> {
    let is_met = |(_, goal): &(&Entry, &Goal)| {
        goal.specs.iter().all(|spec| paths.contains(spec)) && (goal.checks.is_empty() || paths.contains(GOAL_SPEC))
    };
    let end = history.goal().filter(is_met).map(|(entry, goal)| GoalEnd {
        goal: entry.name.clone(),
        objective: goal.objective.clone(),
        abandoned: None,
    });
    end.map_or(Ok(()), |end| actor.record(history, &[], Act::GoalEnd(end)).map(drop))
}

/// A new settings file beside a pinned spec would put it in a root whose ledger knows of no goal.
pub fn refuse_new_root(project: &Project, chosen: &[Chosen]) -> Result<()> {
    let Some(above) = find(&project.root, false).filter(|found| found.project.root != project.root) else {
        return Ok(());
    };
    let is_chosen = |path: &&String| chosen.iter().any(|each| each.spec.location == above.project.location_of(path));
    above.goal().and_then(|(_, goal)| goal.specs.iter().find(is_chosen)).map_or(Ok(()), |path| {
        Err(Error::Usage(format!(
            "{path} is pinned in {}, and {} has become a root of its own since: undo that",
            above.project.root.display(),
            project.root.display()
        )))
    })
}

/// The goal's own commands go with its specs: naming the specs is no way around them.
pub fn checks_beside(history: &History, paths: &BTreeSet<String>) -> Option<String> {
    let (_, goal) = history.goal()?;
    let names_all = !goal.specs.is_empty() && goal.specs.iter().all(|spec| paths.contains(spec));
    (names_all && !goal.checks.is_empty()).then(|| GOAL_SPEC.to_owned())
}

/// The root of the open goal, and the arguments that name its specs.
pub fn target(history: &History) -> (PathBuf, Vec<String>) {
    let specs = history.goal().into_iter().flat_map(|(_, goal)| {
        goal.specs.iter().map(String::as_str).chain((!goal.checks.is_empty()).then_some(GOAL_SPEC))
    });
    (
        history.project.root.to_path_buf(),
        specs.map(|path| history.project.location_of(path).display().to_string()).collect(),
    )
}
