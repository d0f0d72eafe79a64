//! `approve` and `diff`.

use super::base::{Base, signers_on_main, subjects_in_history};
use super::review::{Baselines, Review};
use super::{earlier::Earlier, suite_files};
use crate::model::{Change, Diagnostic, Report, Result, Severity};
use crate::ops::actor::Actor;
use crate::ops::run::{report_of, tests_if_any};
use crate::ops::targets::{Group, groups, refuse_invalid};
use crate::plan::{Filter, History};
use crate::project::{Selection, Workspace};
use crate::store::{Act, Approval, Entry, Reach};
use crate::tools::git::Git;
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub struct DiffRequest {
    pub arguments: Vec<String>,
    pub base: Option<String>,
}

/// Calls `visit` for each root, with the paths of the specs that the request is about, gone ones too.
fn reviewing(
    workspace: &Workspace,
    request: &DiffRequest,
    mut visit: impl FnMut(&Group, &Baselines<'_>, &BTreeSet<String>, Review) -> Result<()>,
) -> Result<()> {
    for mut group in groups(workspace, &request.arguments, request.base.as_deref())? {
        refuse_invalid(group.chosen.iter().map(|chosen| &chosen.spec))?;
        let history = History::open(&group.project, Reach::Acts);
        let base = request.base.as_deref().map(|reference| Base::open(&group.project, reference)).transpose()?;
        let baselines = Baselines::new(&history, base.as_ref())?;
        let paths = group.paths(baselines.known())?;
        visit(&group, &baselines, &paths, baselines.review(&paths)?)?;
    }
    Ok(())
}

pub fn diff(workspace: &Workspace, request: &DiffRequest) -> Result<Report> {
    let (mut selection, mut changes, mut notes, mut damage) =
        (Selection::default(), Vec::new(), Vec::new(), Vec::new());
    reviewing(workspace, request, |group, baselines, paths, review| {
        selection.chosen.extend(group.chosen.iter().cloned());
        notes.extend(review.notes(paths));
        changes.extend(review.changes);
        let specs = suite_files::specs_with_tests(group.chosen.iter().map(|each| &*each.spec));
        if !specs.is_empty() {
            for earlier in Earlier::all(baselines.history, baselines.base, baselines.history.goal())? {
                let edited = suite_files::edited(&group.project, &earlier, &specs)?;
                notes.extend((!edited.is_empty()).then(|| {
                    let files = suite_files::listed(&edited);
                    format!("Files of tests changed: {files}. The gate also runs them as they were {}.", earlier.label)
                }));
            }
        }
        // The damaged record may be the approval that the spec is to be held against.
        let damaged = baselines.history.ledger.damage.iter();
        damage.extend(damaged.map(|each| Diagnostic { severity: Severity::Error, ..each.clone() }));
        Ok(())
    })?;
    let mut report =
        report_of(&selection, tests_if_any(&selection, &Filter { skips_gaps: true, ..Filter::default() }, workspace)?);
    report.diagnostics = damage;
    Ok(Report { changes: Some(changes), notes, ..report })
}

/// What a person is about to approve.
pub struct Proposal {
    approvals: Vec<(History, Approval, Option<String>)>,
    /// The suites' files that have changed.
    edited: BTreeSet<String>,
    pub changes: Vec<Change>,
}

/// What an approval of tests may be held against later. With no baseline named, that is likely the main branch.
fn earlier_states(baselines: &Baselines<'_>) -> Result<Vec<std::sync::Arc<Earlier>>> {
    let (history, project) = (baselines.history, &baselines.history.project);
    let mut all = Earlier::all(history, baselines.base, history.goal())?;
    let fork = Git::at(&project.root).filter(|_| all.is_empty()).and_then(|git| git.latest_fork_point());
    let on_main = fork.and_then(|commit| Earlier::at_commit(project, "the main branch", &commit).ok());
    all.extend(on_main.filter(|earlier| earlier.project().is_ok()));
    Ok(all)
}

/// An approval also covers what differs from the main branch, which a review with no base does not list.
fn unlisted_changes(baselines: &Baselines<'_>, paths: &BTreeSet<String>, listed: &[Change]) -> Option<Vec<Change>> {
    let project = &baselines.history.project;
    let git = Git::at(&project.root).filter(|_| baselines.base.is_none())?;
    let base = Base::open(project, &git.latest_fork_point().or_else(|| git.head())?).ok()?;
    let mut changes = Baselines::new(baselines.history, Some(&base)).ok()?.review(paths).ok()?.changes;
    let is_listed =
        |change: &Change| listed.iter().any(|each| (&each.name, &each.subjects) == (&change.name, &change.subjects));
    changes.retain(|change| change.needs_person() && !is_listed(change));
    Some(changes)
}

pub fn propose(workspace: &Workspace, request: &DiffRequest) -> Result<Proposal> {
    let (mut approvals, mut edited, mut changes) = (Vec::new(), BTreeSet::new(), Vec::new());
    reviewing(workspace, request, |group, baselines, paths, review| {
        let specs = suite_files::specs_with_tests(group.chosen.iter().map(|each| &*each.spec));
        let states = if specs.is_empty() { Vec::new() } else { earlier_states(baselines)? };
        for earlier in &states {
            edited.extend(suite_files::edited(&group.project, earlier, &specs)?);
        }
        let digests = suite_files::digests(baselines.history, &states, &specs)?;
        for form in paths.iter().map(|path| baselines.form(path)) {
            let mut supersedes = subjects_in_history(&group.project, &form, "HEAD");
            supersedes.extend(review.changes.iter().filter_map(|change| change.subjects[0].clone()));
            // A list of signers that only this branch has cannot vouch for itself.
            let mut agreed: Vec<String> = review.signers.get(&form.path).cloned().flatten().into_iter().collect();
            agreed.extend(signers_on_main(&group.project, &form.path));
            let signers = Some(agreed.join("\n")).filter(|_| !agreed.is_empty()).or(form.signers.clone());
            let own: BTreeSet<String> = form.subjects().collect();
            supersedes.retain(|subject| !own.contains(subject));
            let has_tests = specs.iter().any(|spec| spec.path == form.path);
            let suites = if has_tests { digests.clone() } else { BTreeSet::new() };
            let approval = Approval { form, supersedes, suites };
            approvals.push((History::open(&group.project, Reach::Nothing), approval, signers));
        }
        let unlisted = unlisted_changes(baselines, paths, &review.changes).unwrap_or_default();
        changes.extend(review.changes.into_iter().chain(unlisted));
        Ok(())
    })?;
    Ok(Proposal { approvals, edited, changes })
}

impl Proposal {
    pub fn names(&self) -> String {
        let name = |(_, approval, _): &(History, Approval, _)| {
            if approval.form.exists {
                approval.form.path.clone()
            } else {
                format!("the removal of {}", approval.form.path)
            }
        };
        let names = self.approvals.iter().map(name).collect::<Vec<_>>().join(", ");
        match self.edited.is_empty() {
            true => names,
            false => format!("{names}, with the changes to {}", suite_files::listed(&self.edited)),
        }
    }

    pub fn approve(self, actor: &Actor) -> Result<Vec<Entry>> {
        actor.must_be_person("approving")?;
        self.approvals
            .into_iter()
            .map(|(history, approval, signers)| {
                actor.record(&history, signers.as_slice(), Act::Approval(Box::new(approval)))
            })
            .collect()
    }
}
