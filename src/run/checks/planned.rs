//! A check that is ready to run, and what the kinds that use the shell have in common.

use crate::model::text::names_in;
use crate::model::{Cause, Criterion, Fault, Role, Script};
use crate::parse::shell::Usage;
use crate::run::context::AttemptContext;
use crate::run::secrets::Secrets;
use crate::run::shell::{Job, StepOptions, StepResult};
use crate::run::step::Step;
use crate::run::supports::running::RunningSupports;
use crate::sys::{Keep, Streams};

type Checking<'a> = dyn FnOnce(&mut RunningSupports, &mut AttemptContext) -> Step<Vec<Fault>> + 'a;

pub struct Planned<'a> {
    /// The shell needs its text before the setups run.
    pub job: Option<Job>,
    /// Called once the supports are ready.
    pub check: Box<Checking<'a>>,
}

impl<'a> Planned<'a> {
    pub fn in_shell(
        job: Job,
        check: impl FnOnce(&mut RunningSupports, &AttemptContext) -> Step<Vec<Fault>> + 'a,
    ) -> Self {
        Self { job: Some(job), check: Box::new(|running, context| check(running, context)) }
    }

    /// Its fault is placed on `line`.
    pub fn without_shell(line: usize, check: impl FnOnce(&AttemptContext) -> Step<()> + 'a) -> Self {
        Self {
            job: None,
            check: Box::new(move |_, context| {
                Ok(check(context).map(|()| Vec::new()).map_err(|fault| fault.at(line))?)
            }),
        }
    }
}

/// How a script is used that stops at its first failure, and must pass.
pub fn usage(criterion: &Criterion, is_output_read: bool) -> Usage {
    Usage { stops_at_failure: true, is_output_read, no_pipefail: criterion.options.no_pipefail, ..Usage::default() }
}

pub fn job(scripts: Vec<(Script, Usage)>, criterion: &Criterion, context: &AttemptContext) -> Job {
    let may_set_secret = scripts.iter().flat_map(|(script, _)| names_in(&script.text)).any(Secrets::is_secret_name);
    Job {
        scripts,
        streams: criterion.options.terminal.map_or(Streams::Apart, Streams::Terminal),
        stdin: None,
        exports: may_set_secret.then(|| context.own_file("own-exports")),
        keeps_options: criterion.options.keeps_options,
        stands_alone: criterion.supports.iter().all(|support| matches!(support.role, Role::Fixture(_))),
    }
}

/// `asserted` says which of stdout and stderr are needed whole.
pub fn step_options(criterion: &Criterion, exit: i32, asserted: [bool; 2]) -> StepOptions {
    let keep = asserted.map(|is_asserted| if is_asserted { Keep::All } else { Keep::Ends });
    StepOptions { exit, keep, allows_empty: criterion.options.allows_empty, records_exit: false }
}

/// The faults of a script: its own, else those that `check` finds in its output.
pub fn faults_of(script: &Script, result: &StepResult, check: impl FnOnce() -> Step<Vec<Fault>>) -> Step<Vec<Fault>> {
    let mut faults = match result.fault.clone() {
        Some(fault) => vec![fault.excerpt("stdout", result.output[0].excerpt())],
        None => check()?,
    };
    // What a command complains of often explains what it printed.
    if !faults.iter().any(|fault| fault.cause == Cause::Output("stderr")) {
        let last = faults.pop().map(|last| last.excerpt("stderr", result.output[1].excerpt()));
        faults.extend(last);
    }
    if let Some(first) = faults.first_mut() {
        first.command.get_or_insert_with(|| script.text.trim_end().to_owned());
    }
    Ok(faults)
}
