//! The trials in which a server answers every request with an empty 200, or with 500.

use super::trials::Trials;
use crate::model::{Check, Level, Result, Status};
use crate::run::{Options, ServerStandIn};
use std::collections::BTreeMap;

pub fn try_each(trials: &mut Trials<'_>) -> Result<()> {
    // The earlier links of a chain count as setups, and get real answers. So one run tries at most one link of a chain.
    let mut rounds: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for index in trials.choose(|test| matches!(test.criterion.check, Check::Http(_))) {
        let test = &trials.tests[index];
        rounds.entry(test.spec.earlier_links(&test.criterion).count()).or_default().push(index);
    }
    for (status, what) in [(200, "an empty 200"), (500, "500")] {
        let label = format!("when the server answers with {what}");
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
