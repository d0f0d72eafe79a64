//! The trials in which a server answers every request with an empty 200, or with 500, and in which a page is blank.

use super::trials::Trials;
use crate::model::{Check, Level, Result, Status};
use crate::run::{Options, ServerStandIn};
use std::collections::BTreeMap;

pub fn try_each(trials: &mut Trials<'_>) -> Result<()> {
    let answers = [(200, "when the server answers with an empty 200"), (500, "when the server answers with 500")];
    try_answers(trials, |check| matches!(check, Check::Http(_)), &answers)?;
    try_answers(trials, |check| matches!(check, Check::Browser(_)), &[(200, "on a blank page")])
}

/// Each answer is a status, with the words for its trial.
fn try_answers(trials: &mut Trials<'_>, is_wanted: fn(&Check) -> bool, answers: &[(u16, &str)]) -> Result<()> {
    // The earlier links of a chain count as setups, and get real answers. So one run tries at most one link of a chain.
    let mut rounds: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for index in trials.choose(|test| is_wanted(&test.criterion.check)) {
        let test = &trials.tests[index];
        rounds.entry(test.spec.earlier_links(&test.criterion).count()).or_default().push(index);
    }
    for &(status, label) in answers {
        let label = label.to_owned();
        for (earlier, chosen) in &rounds {
            if trials.options.cancel.is_set() {
                return Ok(());
            }
            let copy = trials.fresh_copy()?;
            let criteria = chosen.iter().map(|index| trials.tests[*index].name_in_root()).collect();
            let options =
                Options { server_stand_in: Some(ServerStandIn { status, criteria }), ..trials.options.clone() };
            let title =
                if *earlier == 0 { label.clone() } else { format!("{label}, at link {} of a chain", earlier + 1) };
            let outcomes = trials.run_with(&title, &copy, chosen, options).outcomes;
            trials.copy = Some(copy);
            for (index, outcome) in outcomes {
                let evidence = trials.evidence.entry(index).or_default();
                // A failure stops a block early, and may hide that the rest of it cannot run.
                evidence.has_run |= outcome.status == Status::Passed;
                match outcome.status {
                    Status::Skipped => {}
                    Status::Passed if status == 200 && trials.tests[index].criterion.level() == Level::Pitfall => {}
                    Status::Passed => evidence.passed.push(label.clone()),
                    Status::Failed => evidence.failed.push(label.clone()),
                    _ => evidence.unclear = Some(format!("it cannot run {label}: {}", outcome.message)),
                }
            }
        }
    }
    Ok(())
}
