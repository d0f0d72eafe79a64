//! The trial of new criteria on the project as it was at the base.

use super::trials::{Trials, selects_tests};
use crate::model::{Class, Level, Result, Status, Test};
use crate::ops::baseline::base::Base;
use crate::ops::project_copy::ProjectCopy;
use crate::plan::Snapshots;
use crate::policy::changes::compare;
use crate::policy::form::CriterionForm;
use std::collections::BTreeSet;

/// What the specs have that they lacked at the base.
pub struct Additions {
    names: BTreeSet<String>,
    /// To rename a spec makes none of its criteria new.
    moved: BTreeSet<String>,
    /// The specs and their golden files, without which a criterion would fail on the base for the wrong reason.
    files: BTreeSet<String>,
}

fn subject_in_any_file(form: CriterionForm) -> String {
    let covers = form.covers.iter().filter_map(|id| id.rsplit("::").next()).map(str::to_owned).collect();
    CriterionForm { covers, ..form }.subject()
}

impl Additions {
    pub fn since(base: &Base, trials: &Trials<'_>) -> Self {
        let (now, mut names, mut files) = (Snapshots::new(trials.project, false), BTreeSet::new(), BTreeSet::new());
        let gone = base.snapshots.discovered().filter(|path| !trials.project.location_of(path).exists());
        let moved = gone.flat_map(|path| base.snapshots.at(path).criteria).map(subject_in_any_file).collect();
        for path in trials.tests.iter().map(|test| &test.spec.path).collect::<BTreeSet<_>>() {
            let form = now.at(path);
            let added = compare(&base.snapshots.at(path), &form)
                .into_iter()
                .filter(|change| change.class == Class::Added && change.line.is_some());
            names.extend(added.map(|change| change.name));
            files.extend(form.files.into_keys().chain([path.clone()]));
        }
        Self { names, moved, files }
    }

    pub fn has(&self, test: &Test) -> bool {
        self.names.contains(&test.criterion_name())
            && !self.moved.contains(&subject_in_any_file(CriterionForm::of(&test.criterion)))
    }
}

pub fn try_on(trials: &mut Trials<'_>, base: &Base) -> Result<()> {
    let new = Additions::since(base, trials);
    let chosen =
        trials.choose(|test| !selects_tests(test) && test.criterion.level() != Level::Pitfall && new.has(test));
    if chosen.is_empty() {
        return Ok(());
    }
    let (copy, label) = (ProjectCopy::of_commit(&trials.project.root, &base.commit)?, format!("on {}", base.label));
    copy.copy_in(new.files.into_iter())?;
    for (index, outcome) in trials.run(&label, &copy, &chosen, None).outcomes {
        let evidence = trials.evidence.entry(index).or_default();
        match outcome.status {
            Status::Passed => evidence.passed.push(format!("{label}, before the work")),
            Status::Skipped => evidence.unclear = Some(format!("it is skipped {label}: {}", outcome.message)),
            // A base that does not build says nothing about any one criterion.
            _ if outcome.faults.first().is_some_and(|fault| fault.shared && fault.line.is_none()) => {
                evidence.unclear = Some(format!("it cannot run {label}: {}", outcome.message));
            }
            _ => evidence.failed.push(label.clone()),
        }
    }
    Ok(())
}
