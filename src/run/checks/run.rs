//! Runs a `run`, a script or a program, and checks its exit code and output.

use super::exits;
use super::golden::Golden;
use super::planned::{Planned, faults_of, job, step_options, usage};
use crate::expect::{Observed, Output, check_outputs, stripped};
use crate::model::{Figure, Interpreter, RunCheck, Status, Test};
use crate::parse::shell::Usage;
use crate::policy;
use crate::run::context::AttemptContext;
use crate::run::doubts;
use crate::run::shell::StepOptions;
use crate::run::step::Step;
use crate::sys::Capture;

pub fn plan<'a>(
    check: &'a RunCheck,
    interpreter: Option<&'a Interpreter>,
    test: &'a Test,
    context: &AttemptContext,
) -> Step<Planned<'a>> {
    let (criterion, expected) = (&*test.criterion, &*check.outputs);
    let script = context.script_for(&check.script, interpreter)?;
    let is_read = expected.each_ref().map(policy::reads);
    let usage = Usage { expects_failure: check.expects_failure(), ..usage(criterion, is_read[0]) };
    let mut job = job(vec![(script.clone(), usage)], criterion, context);
    // They are read first, so that the command cannot write its own.
    let goldens = [Golden::read(test, &expected[0], context)?, Golden::read(test, &expected[1], context)?];
    if let Some(input) = &check.stdin {
        context.write_own("stdin", &context.fill(input))?;
        job.stdin = Some(context.own_file("stdin"));
    }
    Ok(Planned::in_shell(job, move |running, context| {
        let exit =
            context.number("exit", check.exit.as_ref(), false).map_err(|fault| fault.at(criterion.line_of("exit")))?;
        let exit = exit.unwrap_or(0.0) as i32;
        let asserted = expected.each_ref().map(|each| !each.is_empty());
        // A script or a program passes by its exit code alone, so only `run` can have another recorded.
        let records_exit = context.wants_mends
            && context.mends_exits
            && criterion.key_lines.contains_key("run")
            && criterion.options.uses.is_none()
            && matches!(check.exit, None | Some(Figure::Number(_)));
        let mut result = running.run_next(StepOptions { records_exit, ..step_options(criterion, exit, asserted) });
        if let Some(skip) = exits::skip(&result, &criterion.options) {
            return Ok(vec![skip]);
        }
        doubts::of_step(&script, &result, is_read.map(|is_read| !is_read), exit, test, context);
        let printed = result.output.each_mut().map(Capture::take_bytes);
        let mut faults = faults_of(&check.script, &result, || {
            let options = &criterion.options;
            let outputs = printed.map(|bytes| Output::from_bytes(stripped(bytes, &options.strips), options.is_exact));
            let observed = [0, 1].map(|at| Observed {
                expected: &expected[at],
                output: &outputs[at],
                golden: goldens[at].as_ref().and_then(|golden| golden.compare(&outputs[at], context)),
            });
            check_outputs(&observed, &context.variables, &|key| criterion.line_of(key), context.wants_mends)
        })?;
        faults.splice(0..0, exits::changed(&result, exit, None).map(|fault| fault.at(check.script.line)));
        if let (Some(first), Some(interpreter)) = (faults.first_mut(), interpreter) {
            let complaint = result.output[1].excerpt();
            if interpreter.language == "python" && complaint.starts_with("  File ") && !complaint.contains("Traceback")
            {
                (first.status, first.message) = (Status::Error, "this is not valid python".to_owned());
            }
            first.command = None;
        }
        Ok(faults)
    }))
}
