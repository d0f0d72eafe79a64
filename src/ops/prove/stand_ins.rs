//! The trials in which the programs under test do nothing, or always fail.

use super::trials::{Trials, selects_tests};
use crate::model::{Level, Result, Status};
use crate::ops::project_copy::ProjectCopy;
use crate::run::StandIns;

pub fn try_each(trials: &mut Trials<'_>, programs: &[String], needs_build: bool) -> Result<()> {
    // A suite runs once for all its criteria, so nothing tells which of them called a stand-in.
    let chosen = trials.choose(|test| !programs.is_empty() && !selects_tests(test));
    if chosen.is_empty() {
        return Ok(());
    }
    let mut copy = ProjectCopy::of_work_tree(&trials.project.root)?;
    for (status, what) in [(0, "does nothing"), (1, "always fails")] {
        if trials.options.cancel.is_set() {
            break;
        } else if status > 0 {
            copy.reset()?;
        }
        let label = format!("when {} {what}", programs.join(" or "));
        let stand_ins = StandIns { folder: copy.stand_in(programs, status)?, needs_build };
        let outcomes = trials.run(&label, &copy, &chosen, Some(stand_ins)).outcomes;
        let callers = copy.callers();
        for (index, outcome) in outcomes {
            let (test, evidence) = (&trials.tests[index], trials.evidence.entry(index).or_default());
            let shares_call = test.criterion.supports.iter().any(|support| support.is_shared())
                && callers.contains(&format!("{}::shared", test.spec.path));
            // The earlier links of a chain count as setups.
            let was_called_before = || test.links().iter().any(|link| callers.contains(&link.name_in_root()));
            let has_called = shares_call || callers.contains(&test.name_in_root()) || was_called_before();
            // The stand-in that fails stops a criterion early, and may hide that the rest of it cannot run.
            evidence.has_run |= outcome.status == Status::Passed || (outcome.status == Status::Failed && status == 0);
            match outcome.status {
                _ if !has_called => {}
                Status::Skipped => {}
                Status::Passed if status == 0 && test.criterion.level() == Level::Pitfall => {}
                Status::Passed => evidence.passed.push(label.clone()),
                _ => evidence.failed.push(label.clone()),
            }
        }
    }
    Ok(())
}
