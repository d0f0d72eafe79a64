//! `--changes`: undoes each hunk of the product in turn, to see which tests would miss it.

use super::new_tests::{Fate, Fates};
use super::trials::{Trials, selects_tests};
use super::work::Work;
use crate::model::text::clip;
use crate::model::{Hunk, Report, Result, Status, SuiteTest};
use crate::ops::baseline::base::Base;
use crate::tools::differences::Undo;
use std::collections::BTreeSet;

/// Each costs a run of the criteria.
const MOST_HUNKS: usize = 200;

/// Each with its file. None if there are too many.
fn cut(work: &Work<'_>) -> Result<Option<Vec<(String, Undo)>>> {
    let (files, mut hunks) = (work.product.iter().filter(|file| file.is_below_root()), Vec::new());
    if files.clone().count() > MOST_HUNKS {
        return Ok(None);
    }
    for file in files {
        hunks.extend(work.differences.hunks(file, MOST_HUNKS + 1)?.into_iter().map(|hunk| (file.path.clone(), hunk)));
        if hunks.len() > MOST_HUNKS {
            return Ok(None);
        }
    }
    Ok(Some(hunks))
}

pub fn try_each(trials: &mut Trials<'_>, base: &Base, report: &mut Report) -> Result<()> {
    let Some(hunks) = cut(&Work::since(base, trials)?)? else {
        report.notes.push(format!(
            "No change was tried: there are more than {MOST_HUNKS} hunks since {}. Name a later commit with `--base`.",
            base.label
        ));
        return Ok(());
    };
    let today = trials.run_as_they_are(&trials.choose(|_| !hunks.is_empty()))?;
    let (fates, all) = (Fates::of(&today), today.suites.values().flatten().flatten());
    let passing: Vec<&SuiteTest> = all.filter(|test| fates.get(test) == Fate::Passed).collect();
    let has_a_say = |index: &usize| match selects_tests(&trials.tests[*index]) {
        true => !passing.is_empty(),
        false => today.outcomes[index].status == Status::Passed,
    };
    let chosen: Vec<usize> = today.outcomes.keys().copied().filter(has_a_say).collect();
    if chosen.is_empty() && !hunks.is_empty() {
        let note = "No change was tried: no test passes in a copy of the project, so none could miss one.";
        report.notes.extend((!trials.options.cancel.is_set()).then(|| note.to_owned()));
        return Ok(());
    }
    let (total, tried) = (hunks.len(), report.hunks.get_or_insert_default());
    for (number, (file, hunk)) in (1..).zip(hunks) {
        let label = format!("without {file}:{} ({number} of {total})", hunk.line);
        let without = trials.run_without(&label, [&hunk], &chosen)?;
        if trials.options.cancel.is_set() {
            break;
        }
        let fates = Fates::of(&without);
        let tests = passing.iter().filter(|test| fates.get(test) != Fate::Passed).map(|test| test.name());
        let failed = without.outcomes.iter().filter(|(_, outcome)| outcome.status != Status::Passed);
        let criteria = failed.map(|(index, _)| &trials.tests[*index]).filter(|test| !selects_tests(test));
        let missed_by: BTreeSet<String> = tests.chain(criteria.map(|test| test.name.clone())).collect();
        tried.push(Hunk {
            location: trials.project.location_of(&file),
            file,
            line: hunk.line,
            summary: clip(&hunk.summary, 80),
            missed_by: missed_by.into_iter().collect(),
        });
    }
    Ok(())
}
