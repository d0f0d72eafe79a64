//! Finds each spec's baseline, and the changes since then.

use super::base::{Base, subjects_in_history};
use super::checkout::Absent;
use crate::model::text::{names_or_count, quote};
use crate::model::{Change, Class, Result, Spec, id_key};
use crate::plan::{History, Snapshots, spec_of_checks};
use crate::policy::changes::compare;
use crate::policy::spec_form::{SpecForm, subject};
use crate::project::Project;
use crate::store::{Act, Approval, Entry, Goal};
use crate::tools::git::Git;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Default)]
pub struct Review {
    pub changes: Vec<Change>,
    /// The specs that see a change. One that several share is listed only once, under the first.
    pub affected: BTreeSet<String>,
    /// The specs that have an approval that counts.
    pub approved: BTreeSet<String>,
    /// The specs that have a baseline, and the signers that it names.
    pub signers: BTreeMap<String, Option<String>>,
    /// The baselines, in words.
    pub labels: BTreeSet<String>,
}

impl Review {
    pub fn notes(&self, paths: &BTreeSet<String>) -> Vec<String> {
        let without: Vec<&str> =
            paths.iter().filter(|path| !self.signers.contains_key(*path)).map(String::as_str).collect();
        let names = names_or_count(&without, "spec");
        let none = (!without.is_empty()).then(|| format!("No baseline for {names}, so a loosened criterion or test would go unseen: use `--base REF`, `approve` or `goal set`."));
        let some = (!self.labels.is_empty())
            .then(|| format!("Baseline: {}.", self.labels.iter().cloned().collect::<Vec<_>>().join("; ")));
        some.into_iter().chain(none).collect()
    }
}

/// The changes since a stored form. That the root's lists add to a spec's own is no change to the spec.
fn since_record(stored: &SpecForm, now: &SpecForm) -> Vec<Change> {
    let mut changes = compare(stored, now);
    changes.retain(|change| {
        change.class != Class::Tightened
            || now.own_list(&change.name).is_none_or(|(key, list)| stored.settings.get(key) != Some(list))
    });
    changes
}

pub struct Baselines<'a> {
    pub history: &'a History,
    pub base: Option<&'a Base>,
    now: Snapshots,
    absent: Absent,
    pin: Option<(&'a Entry, &'a Goal)>,
    /// The spec that the goal's own commands make.
    pub checks: Option<Arc<Spec>>,
}

impl<'a> Baselines<'a> {
    pub fn new(history: &'a History, base: Option<&'a Base>) -> Result<Self> {
        // A commit also has the files that a submodule tracks and yet ignores, which a walk of its folder passes over.
        let tracked = Git::at(&history.project.root).and_then(|git| git.files_in_submodules().ok()).unwrap_or_default();
        let now =
            Snapshots::new(&history.project, true).with_files(&[history.freshness.unignored()?, &tracked].concat());
        let pin = history.goal();
        let checks = pin
            .filter(|(_, goal)| !goal.checks.is_empty())
            .map(|(_, goal)| spec_of_checks(&history.project, &goal.objective, &goal.checks));
        Ok(Self { history, base, now, absent: Absent::from(&history.project, base)?, pin, checks })
    }

    /// For a goal that is about to take the open one's place.
    pub fn without_pin(self, checks: Option<Arc<Spec>>) -> Self {
        Self { pin: None, checks, ..self }
    }

    /// The command that shows a person the changes to these specs since the base, and approves them.
    pub fn approve_command<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> String {
        let paths = Vec::from_iter(paths.into_iter().map(quote).collect::<BTreeSet<_>>()).join(" ");
        let base = self.base.map(|base| format!(" --base {}", quote(&base.label))).unwrap_or_default();
        format!("specrun approve {paths}{base}")
    }

    fn pinned(&self) -> impl Iterator<Item = &'a SpecForm> + use<'a> {
        self.pin.into_iter().flat_map(|(_, goal)| &goal.forms)
    }

    pub fn form(&self, path: &str) -> SpecForm {
        self.checks
            .as_ref()
            .filter(|spec| spec.path == path)
            .map_or_else(|| self.now.at(path), |spec| self.now.of(spec))
    }

    fn approvals(&self) -> impl Iterator<Item = (&'a Entry, &'a Approval)> + use<'a> {
        self.history.ledger.entries.iter().filter_map(|entry| match &entry.record.act {
            Act::Approval(approval) => Some((entry, &**approval)),
            _ => None,
        })
    }

    /// The specs that some baseline knows, whether or not they are still there.
    pub fn known(&self) -> BTreeSet<String> {
        let at_base = self
            .base
            .iter()
            .flat_map(|base| base.snapshots.discovered().filter(|path| !self.was_ignored(base, path)))
            .cloned();
        let approved = self.approvals().filter(|(entry, _)| !self.base.is_some_and(|base| base.holds(entry)));
        at_base
            .chain(approved.map(|(_, approval)| approval.form.path.clone()))
            .chain(self.pinned().map(|form| form.path.clone()))
            .collect()
    }

    /// Whether some baseline of a spec has a criterion for one of these ids.
    pub fn has_covered(&self, path: &str, ids: &BTreeSet<String>) -> bool {
        let covers = |form: &SpecForm| {
            let mut stood_in = form.statements.iter().filter(|each| !each.holds.is_empty());
            form.path == path
                && (form.criteria.iter().flat_map(|criterion| &criterion.covers).any(|id| ids.contains(id))
                    || stood_in.any(|each| ids.contains(&format!("{}::{}", each.file, id_key(&each.id)))))
        };
        self.approvals().any(|(_, approval)| covers(&approval.form))
            || self.pinned().any(covers)
            || self.base.is_some_and(|base| covers(&base.snapshots.at(path)))
    }

    /// A file that git tracks and yet ignores was not in the run at the base either.
    fn was_ignored(&self, base: &Base, path: &str) -> bool {
        let (now, then) = (&self.history.project, &base.snapshots.project);
        let file = now.location_of(path);
        let rules = |project: &Project| {
            file.ancestors()
                .skip(1)
                .map(|above| project.tree.read(&above.join(".gitignore"), 1 << 20).ok())
                .take(path.split('/').count())
                .collect::<Vec<_>>()
        };
        let is_ignored = || {
            let answer = base
                .git
                .ask(&["check-ignore", "-v", "--no-index", "--", &file.to_string_lossy()], b"")
                .unwrap_or_default();
            String::from_utf8_lossy(&answer).split(':').next().is_some_and(|source| source.ends_with(".gitignore"))
        };
        !self.now.discovered().any(|found| found == path) && rules(now) == rules(then) && is_ignored()
    }

    /// The last approval that counts. Each is judged by the signers of the base, else by those that the approval before
    /// it agreed to, so that a new list of signers cannot vouch for itself.
    fn approval(&self, path: &str, at_base: Option<&SpecForm>, now: &SpecForm) -> Option<(&'a Entry, &'a Approval)> {
        let mut last: Option<(&Entry, &Approval)> = None;
        for (entry, approval) in self.approvals().filter(|(_, approval)| approval.form.path == path) {
            let is_merged = self.base.is_some_and(|base| base.holds(entry));
            let agreed = at_base
                .filter(|_| !is_merged)
                .and_then(|form| form.signers.as_ref())
                .or(last.and_then(|(_, before)| before.form.signers.as_ref()));
            let signers = agreed
                .or(approval.form.signers.as_ref())
                .or(now.signers.as_ref().filter(|_| last.is_none() && entry.signed.is_some()));
            if self.history.is_persons(entry, signers.map(String::as_str)) {
                last = Some((entry, approval));
            }
        }
        last
    }

    pub fn review(&self, paths: &BTreeSet<String>) -> Result<Review> {
        let (mut review, project) = (Review::default(), &self.history.project);
        for path in paths {
            let (now, at_base) = (self.form(path), self.base.map(|base| base.snapshots.at(path)));
            let approval = self.approval(path, at_base.as_ref(), &now);
            // An approval from before there were signers is a baseline still, but proves nobody's consent.
            let is_vouched = |(entry, approval): &(&Entry, &Approval)| {
                approval.form.signers.is_some() || self.history.is_persons(entry, now.signers.as_deref())
            };
            review.approved.extend(approval.filter(is_vouched).map(|_| path.clone()));
            let mut changes = Vec::new();
            if let Some((base, then)) = self.base.zip(at_base.as_ref()) {
                changes = self.since_base(base, then, approval.filter(|(entry, _)| !base.holds(entry)), &now);
                review.labels.insert(base.label.clone());
            } else if let Some((entry, approval)) = approval {
                changes = since_record(&approval.form, &now);
                review.labels.insert(format!("the approval by {}", entry.record.by));
            }
            // What was added between an approval and the pin is held too. A later approval frees it of the pin.
            let is_freed = self.frees_of_pin(approval);
            let pinned = self.pinned().find(|form| form.path == *path);
            if let Some(form) = pinned.filter(|_| !is_freed) {
                let since_pin = since_record(form, &now).into_iter();
                for change in since_pin.filter(|change| change.needs_person() || changes.is_empty()).collect::<Vec<_>>()
                {
                    changes.retain(|known| known.name != change.name || known.subjects[1] != change.subjects[1]);
                    changes.push(change);
                }
                review.labels.insert("the pinned goal".to_owned());
            }
            let baseline =
                at_base.as_ref().or(pinned.filter(|_| !is_freed)).or(approval.map(|(_, approval)| &approval.form));
            baseline.iter().try_for_each(|form| self.absent.refuse_for(form, project))?;
            review.signers.extend(baseline.map(|form| (path.clone(), form.signers.clone())));
            review.affected.extend(changes.first().map(|_| path.clone()));
            for change in changes {
                // A requirement in a shared source, or a protected file, is one change however many specs see it.
                match review.changes.iter_mut().find(|known| {
                    known.name == change.name && known.subjects == change.subjects && known.spec != change.spec
                }) {
                    Some(known) if change.needs_person() && !known.needs_person() => *known = change,
                    Some(_) => {}
                    None => review.changes.push(change),
                }
            }
        }
        self.drop_moves(&mut review.changes);
        self.now.confirm_all_read()?;
        self.base.iter().try_for_each(|base| base.snapshots.confirm_all_read())?;
        Ok(review)
    }

    /// A criterion that went unchanged to another spec, with the same ids and under the same settings, still runs.
    fn drop_moves(&self, changes: &mut Vec<Change>) {
        let is_move = |gone: &Change, come: &Change| {
            let is_alike = || {
                let (from, to) = (self.form(&gone.spec), self.form(&come.spec));
                let is_anchored =
                    to.criteria.iter().any(|each| Some(each.line) == come.line && !each.covers.is_empty());
                from.exists && from.settings == to.settings && from.files == to.files && is_anchored
            };
            come.class == Class::Added
                && gone.spec != come.spec
                && gone.subjects == [come.subjects[1].clone(), None]
                && is_alike()
        };
        for index in (0..changes.len()).rev() {
            if let Some(other) = changes.iter().position(|come| is_move(&changes[index], come)) {
                // It is taken out below; until then no second removal may claim it.
                (changes[index].subjects, changes[other].subjects) = ([None, None], [None, None]);
            }
        }
        changes.retain(|change| change.subjects != [None, None]);
    }

    fn frees_of_pin(&self, approval: Option<(&Entry, &Approval)>) -> bool {
        approval.zip(self.pin).is_some_and(|((entry, _), (pin, goal))| {
            entry.name > pin.name && self.history.is_persons(entry, goal.signers())
        })
    }

    /// Who has approved a spec together with a suite's files of this digest, since the pin or else since the base.
    pub fn approver_of_suite(&self, path: &str, digest: &str, since_pin: bool) -> Option<String> {
        let at_base = self.base.map(|base| base.snapshots.at(path));
        let (entry, approval) = self.approval(path, at_base.as_ref(), &self.form(path))?;
        let is_later = match since_pin {
            true => self.frees_of_pin(Some((entry, approval))),
            false => !self.base.is_some_and(|base| base.holds(entry)),
        };
        (is_later && approval.suites.contains(digest)).then(|| entry.record.by.clone())
    }

    /// A spec as it was last agreed, by an approval or at the base, and as the goal holds it.
    pub fn earlier_forms(&self, now: &SpecForm) -> [Option<SpecForm>; 2] {
        let at_base = self.base.map(|base| base.snapshots.at(&now.path));
        let approval = self.approval(&now.path, at_base.as_ref(), now);
        let unmerged = approval.filter(|(entry, _)| !self.base.is_some_and(|base| base.holds(entry)));
        let pinned = self.pinned().find(|form| form.path == now.path);
        let freed = approval.filter(|_| pinned.is_some() && self.frees_of_pin(approval));
        [
            unmerged.map(|(_, approval)| approval.form.clone()).or(at_base),
            freed.map(|(_, approval)| &approval.form).or(pinned).cloned(),
        ]
    }

    /// The changes since the base. An approval on the branch covers those whose old state it knew, so it outlasts a
    /// squash or a rebase, and yet does not cover the loss of what a colleague has added meanwhile.
    fn since_base(
        &self,
        base: &Base,
        then: &SpecForm,
        approval: Option<(&Entry, &Approval)>,
        now: &SpecForm,
    ) -> Vec<Change> {
        let mut changes = compare(then, now);
        let Some((entry, approval)) = approval else { return changes };
        let at_base: BTreeSet<String> = then.subjects().collect();
        let base_history =
            std::cell::LazyCell::new(|| subjects_in_history(&self.history.project, &approval.form, &base.commit));
        let came_with_base = |change: &Change| match &change.subjects {
            [_, Some(after)] => at_base.contains(after),
            [Some(before), None] => {
                !at_base.contains(before)
                    && base_history.contains(before)
                    && !changes.iter().any(|own| own.name == change.name && own.subjects[1].is_none())
            }
            [None, None] => false,
        };
        let later: Vec<Change> = compare(&approval.form, now)
            .into_iter()
            .filter(|change| change.needs_person() && !came_with_base(change))
            .collect();
        changes
            .retain(|change| !later.iter().any(|own| own.name == change.name && own.subjects[1] == change.subjects[1]));
        for change in changes.iter_mut().filter(|change| change.class >= Class::Changed) {
            let was_known = change.subjects[0].as_ref().is_none_or(|before| approval.supersedes.contains(before))
                || then.own_list(&change.name).is_some_and(|list| approval.supersedes.contains(&subject(&list)));
            change.approved_by = was_known.then(|| entry.record.by.clone());
        }
        changes.extend(later);
        changes
    }
}
