//! `suggest`: a refinement of a criterion, which someone must decide on before the gate accepts.

use crate::model::{Error, Globs, Result, claimants};
use crate::ops::actor::{Actor, masked, substantial};
use crate::ops::baseline::base::project_at;
use crate::plan::{History, Snapshots};
use crate::policy::form::name_of_statement;
use crate::policy::form::{CriterionForm, digest_of};
use crate::policy::spec_form::{IdForm, duty_names};
use crate::project::{Project, Workspace};
use crate::store::{Act, Decision, Entry, Reach, Suggestion};
use crate::tools::git::Git;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A digest of what a spec asks, with the criteria elsewhere that cover its ids. No idle edit changes it, nor does `done`.
fn asked_by(project: &Arc<Project>, path: &str) -> String {
    let (mut form, spec) = (Snapshots::new(project, false).at(path), project.spec(&project.location_of(path)));
    let others = project.all_specs().unwrap_or_default().iter().filter(|other| other.path != path);
    let duties: BTreeSet<String> = duty_names(&spec).collect();
    let covering = others.flat_map(|other| &other.criteria).filter(|criterion| {
        criterion.shift.recorded(&criterion.covers).any(|id| spec.answers_for(id))
            || criterion.named_statements.iter().any(|each| duties.contains(&name_of_statement(each)))
    });
    let essence = |mut criterion: CriterionForm| {
        criterion.keys.retain(|key, _| !matches!(key.as_str(), "pending" | "tags"));
        criterion.subject()
    };
    let own = std::mem::take(&mut form.criteria).into_iter();
    let mut criteria: Vec<String> = own.chain(covering.map(|each| CriterionForm::of(each))).map(essence).collect();
    criteria.sort();
    let protected = Globs::checked(&form.list("protect"));
    form.files.retain(|file, _| !protected.matches(file));
    form.settings.retain(|key, _| spec.settings.own_lines.contains_key(key.split('.').next().unwrap_or(key)));
    // Older suggestions hold a digest without the ids in newer forms, and without statements that nothing asks for.
    let is_newer =
        |id: &IdForm| spec.catalogs().filter_map(|catalog| catalog.find(&id.id)).all(|each| each.is_newer_form);
    let is_cited = |id: &IdForm| spec.cited.iter().any(|catalog| catalog.find(&id.id).is_some());
    form.ids.retain(|_, id| !is_newer(id) || is_cited(id));
    criteria.extend(form.statements.iter().filter(|each| each.due || each.named).map(|each| each.text.clone()));
    digest_of(&(criteria, form.ids, form.files, form.settings))
}

fn decisions<'a>(history: &'a History, suggestion: &'a Entry) -> impl Iterator<Item = &'a Decision> {
    history.ledger.entries.iter().filter_map(|entry| match &entry.record.act {
        Act::Decision(decision) if decision.suggestion == suggestion.name => Some(decision),
        _ => None,
    })
}

/// Whether an open suggestion waits only for its edit.
pub fn is_accepted(history: &History, suggestion: &Entry) -> bool {
    decisions(history, suggestion).any(|decision| decision.accepted)
}

/// The suggestions that wait for a decision, or for the edit that was accepted, each with its number.
pub fn open(history: &History) -> Vec<(usize, &Entry, &Suggestion)> {
    let entries = &history.ledger.entries;
    let is_closed = |entry: &Entry, suggestion: &Suggestion| {
        decisions(history, entry).any(|decision| {
            decision.unedited.as_ref().is_none_or(|then| *then != asked_by(&history.project, &suggestion.spec))
        })
    };
    let all = entries.iter().filter_map(|entry| {
        if let Act::Suggestion(suggestion) = &entry.record.act { Some((entry, suggestion)) } else { None }
    });
    (1..)
        .zip(all)
        .filter(|(_, (entry, suggestion))| !is_closed(entry, suggestion))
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
        let name = claimants(spec.catalogs().map(Arc::as_ref), id).first().and_then(|catalog| {
            let statement = || catalog.find_statements(id).first().map(|place| &catalog.statements[*place].id);
            catalog.find(id).map(|definition| &definition.id).or_else(statement).cloned()
        })?;
        Some((name, project, spec))
    });
    let (id, project, spec) = match defined {
        Some(found) => found,
        None => super::attest::find_test(workspace, target)
            .and_then(|test| Ok((test.id, workspace.project_of(&test.root)?, test.spec)))?,
    };
    if text.trim().is_empty() {
        return Err(Error::Usage("the suggestion is empty".to_owned()));
    }
    let asked = Some(asked_by(&project, &spec.path));
    let suggestion = Suggestion { spec: spec.path.clone(), id, text: masked(text), asked };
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
    // An older suggestion holds no digest, so its commit has to tell.
    let at_commit = || {
        let (git, commit) = (Git::at(&history.project.root)?, entry.record.commit.as_deref()?);
        Some(asked_by(&project_at(&history.project, &git, commit, true).ok()?, &suggestion.spec))
    };
    let unedited = is_accepted.then(|| suggestion.asked.clone().or_else(at_commit)).flatten();
    actor.record(
        &history,
        &[],
        Act::Decision(Decision { suggestion: entry.name.clone(), about, accepted: is_accepted, reason, unedited }),
    )
}
