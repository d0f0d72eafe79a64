//! `suggest`: a refinement of a criterion, which someone must decide on before the gate accepts.

use crate::model::{Error, Result};
use crate::ops::actor::{Actor, masked, substantial};
use crate::plan::History;
use crate::project::Workspace;
use crate::store::{Act, Decision, Entry, Reach, Suggestion};

/// The suggestions that wait for a decision, each with its number.
pub fn open(history: &History) -> Vec<(usize, &Entry, &Suggestion)> {
    let entries = &history.ledger.entries;
    let is_decided = |entry: &Entry| {
        entries
            .iter()
            .any(|other| matches!(&other.record.act, Act::Decision(decision) if decision.suggestion == entry.name))
    };
    let all = entries.iter().filter_map(|entry| {
        if let Act::Suggestion(suggestion) = &entry.record.act { Some((entry, suggestion)) } else { None }
    });
    (1..)
        .zip(all)
        .filter(|(_, (entry, _))| !is_decided(entry))
        .map(|(number, (entry, suggestion))| (number, entry, suggestion))
        .collect()
}

pub fn waiting(workspace: &Workspace) -> Result<Vec<(usize, Entry)>> {
    let history = History::open(&workspace.project()?, Reach::Acts);
    Ok(open(&history).into_iter().map(|(number, entry, _)| (number, entry.clone())).collect())
}

/// Files one about a criterion or an id, and returns its number.
pub fn file(workspace: &Workspace, target: &str, text: &str, actor: &Actor) -> Result<(usize, Entry)> {
    let (path, id) = target
        .rsplit_once("::")
        .ok_or_else(|| Error::Usage(format!("name a criterion or an id as PATH::ID, not `{target}`")))?;
    let defined = workspace.load(&workspace.locate(path)).ok().and_then(|(project, spec)| {
        Some((spec.catalogs().find_map(|catalog| catalog.find(id))?.id.clone(), project, spec.clone()))
    });
    let (id, project, spec) = match defined {
        Some(found) => found,
        None => super::attest::find_test(workspace, target)
            .and_then(|test| Ok((test.id, workspace.project_of(&test.root)?, test.spec)))?,
    };
    if text.trim().is_empty() {
        return Err(Error::Usage("the suggestion is empty".to_owned()));
    }
    let suggestion = Suggestion { spec: spec.path.clone(), id, text: masked(text) };
    let entry = actor.record(&History::open(&project, Reach::Nothing), &[], Act::Suggestion(suggestion))?;
    let number = open(&History::open(&project, Reach::Acts))
        .iter()
        .find(|(_, own, _)| own.name == entry.name)
        .map_or(0, |(number, ..)| *number);
    Ok((number, entry))
}

pub fn decide(
    workspace: &Workspace,
    number: usize,
    is_accepted: bool,
    reason: Option<&str>,
    actor: &Actor,
) -> Result<Entry> {
    let history = History::open(&workspace.project()?, Reach::Acts);
    let (_, entry, suggestion) = open(&history).into_iter().find(|(own, ..)| *own == number).ok_or_else(|| {
        Error::Usage(format!("no open suggestion has the number {number}; `specrun suggest` lists them"))
    })?;
    let reason = reason.map(|reason| substantial("the reason", reason)).transpose()?;
    let about = format!("{}::{}", suggestion.spec, suggestion.id);
    actor.record(
        &history,
        &[],
        Act::Decision(Decision { suggestion: entry.name.clone(), about, accepted: is_accepted, reason }),
    )
}
