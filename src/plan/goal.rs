//! The goal that is open in a work tree.

use super::history::History;
use crate::model::text::digest;
use crate::model::{Settings, Spec};
use crate::project::Project;
use crate::store::{Act, Entry, Goal, WorkTree};
use crate::sys::files::identity;
use std::path::Path;
use std::sync::Arc;

/// The path of the spec that a goal's own commands make. No file is there.
pub const GOAL_SPEC: &str = ".specrun/goal";

pub fn work_tree(root: &Path) -> WorkTree {
    let folder =
        root.metadata().ok().and_then(|about| Some(format!("{} {:?}", identity(&about), about.created().ok()?)));
    let short = |text: &[u8]| digest(text)[..16].to_owned();
    WorkTree { path: short(root.as_os_str().as_encoded_bytes()), folder: folder.map(|folder| short(folder.as_bytes())) }
}

impl History {
    /// The ledger travels with git, and a goal must not: it holds in the folder where it was pinned, moved or not.
    pub fn goal(&self) -> Option<(&Entry, &Goal)> {
        let here = work_tree(&self.project.root);
        let is_here = |goal: &Goal| {
            goal.work_tree.path == here.path || (here.folder.is_some() && goal.work_tree.folder == here.folder)
        };
        let mut open: Option<(&Entry, &Goal)> = None;
        for entry in &self.ledger.entries {
            let may_end = || open.is_none_or(|(_, goal)| self.is_persons(entry, goal.signers()));
            let is_open = |name: &String| open.is_some_and(|(own, _)| own.name == *name);
            match &entry.record.act {
                Act::Goal(goal) if is_here(goal) && may_end() => open = Some((entry, goal)),
                Act::GoalEnd(end) if is_open(&end.goal) && (end.abandoned.is_none() || may_end()) => open = None,
                _ => {}
            }
        }
        open
    }

    /// Who pinned the goal that the work is for, and at which commit.
    pub fn pinned_by(&self) -> (Option<String>, Option<String>) {
        self.goal().map_or((None, None), |(entry, _)| (Some(entry.record.by.clone()), entry.record.commit.clone()))
    }
}

/// A spec with one criterion for each of a goal's commands.
pub fn spec_of_checks(project: &Project, objective: &str, commands: &[String]) -> Arc<Spec> {
    let block = |(number, command): (usize, &String)| {
        format!(
            "````````yaml criterion\n{}\n````````\n\n",
            serde_json::json!({"id": format!("check-{number}"), "text": objective, "run": command})
        )
    };
    // They run as the project's criteria do, and are held to none of its rules for specs.
    let mut settings = Settings { cargo: project.settings.cargo.clone(), ..Settings::default() };
    settings.written = project.settings.written.clone();
    settings.written.0.retain(|key, _| !matches!(*key, "sources" | "delivers" | "strict" | "specs"));
    settings.defaults = project.settings.defaults.only(&["timeout", "env"]);
    settings.stated_policy = project.settings.stated_policy.only(&["max-iterations", "agent-force"]);
    settings.read_keys();
    let mut spec = crate::parse::spec(GOAL_SPEC, (1..).zip(commands).map(block).collect(), &Arc::new(settings));
    spec.location = project.location_of(GOAL_SPEC);
    Arc::new(spec)
}
