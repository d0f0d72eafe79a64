//! Exit codes that are more than wrong: those that skip a criterion, and those that `--update` records.

use crate::model::{Cause, CriterionOptions, Fault, Mend, Status};
use crate::run::shell::StepResult;

/// The fault that makes the criterion `skipped`, if the step ended as `skip-exit` or `skip-status` says.
pub fn skip(result: &StepResult, options: &CriterionOptions) -> Option<Fault> {
    let fault = result.fault.as_ref();
    let status = match fault.map(|fault| &fault.cause) {
        Some(Cause::WrongExit { status, .. }) => *status,
        _ => result.changed_exit?,
    };
    let code = u64::try_from(status).ok();
    let skips = code.is_some() && (code == options.skip_status || (code == options.skip_exit && result.ended_shell));
    skips.then(|| Fault {
        status: Status::Skipped,
        line: fault.and_then(|fault| fault.line),
        ..Fault::failed(format!("it asked to be skipped, by exit code {status}"))
    })
}

/// The fault whose mend records the exit code. `step` is the command's place in a transcript.
pub fn changed(result: &StepResult, expected: i32, step: Option<usize>) -> Option<Fault> {
    let status = result.changed_exit?;
    Some(Fault { mend: Some(Mend::Exit(step, status)), ..Cause::WrongExit { status, expected }.into() })
}
