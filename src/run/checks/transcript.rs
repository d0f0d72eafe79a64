//! Runs a transcript, command by command.

use super::exits;
use super::planned::{Planned, job, usage};
use crate::expect::{Comparison, Output, TRANSCRIPT, Whole, compare_wholes, habit_hint, stripped};
use crate::model::{Cause, Fault, MAX_ASSERTED_BYTES, Mend, Status, Test, TranscriptStep};
use crate::parse::shell::Usage;
use crate::policy::takes_anything;
use crate::run::context::AttemptContext;
use crate::run::doubts;
use crate::run::shell::{Job, StepOptions, StepResult};
use crate::run::step::Step;
use crate::run::supports::running::RunningSupports;
use crate::sys::{Keep, Stop, Streams};

pub fn plan<'a>(steps: &'a [TranscriptStep], test: &'a Test, context: &AttemptContext) -> Planned<'a> {
    let criterion = &*test.criterion;
    let command = |step: &TranscriptStep| {
        let usage = usage(criterion, !takes_anything(&step.expected()));
        (step.command.clone(), Usage { stops_at_failure: false, expects_failure: step.exit != "0", ..usage })
    };
    let commands = steps.iter().map(command).collect();
    let streams = if criterion.options.stream.is_some() { Streams::Apart } else { Streams::Together };
    let job = Job { streams, ..job(commands, criterion, context) };
    Planned::in_shell(job, |running, context| run(steps, test, running, context))
}

/// A wrong output does not stop a transcript, so that one run shows every difference. A wrong exit code does: the
/// next command may count on the last.
fn run(
    steps: &[TranscriptStep],
    test: &Test,
    running: &mut RunningSupports,
    context: &AttemptContext,
) -> Step<Vec<Fault>> {
    let criterion = &*test.criterion;
    let (mut outputs, mut stopped, mut total) = (Vec::new(), None, 0);
    let (mut changed_exits, mut unread) = (Vec::new(), Vec::new());
    let stream = criterion.options.stream.unwrap_or(0);
    let other_name = ["stderr", "stdout"][stream];
    for (index, step) in steps.iter().enumerate() {
        let exit = context.fill(&step.exit);
        let exit =
            exit.parse::<u8>().map_err(|_| Fault::error(format!("`{exit}` is no exit code")).at(step.command.line))?;
        let result = running.run_next(StepOptions {
            exit: exit.into(),
            keep: [0, 1].map(|each| if each == stream { Keep::All } else { Keep::Ends }),
            allows_empty: criterion.options.allows_empty,
            records_exit: context.wants_mends && context.mends_exits && step.exit.parse::<u8>().is_ok(),
        });
        let skip = exits::skip(&result, &criterion.options);
        if skip.is_some() {
            stopped = skip;
            break;
        }
        let changed = exits::changed(&result, exit.into(), Some(index));
        changed_exits.extend(changed.map(|fault| fault.at(step.command.line).command(&step.command.text)));
        doubts::of_step(&step.command, &result, [takes_anything(&step.expected()), false], exit.into(), test, context);
        let StepResult { fault, is_complete, mut output, .. } = result;
        output.rotate_left(stream);
        let [output, other] = output;
        unread.push(other);
        total += output.bytes().len();
        stopped = fault.or((total > MAX_ASSERTED_BYTES).then(|| context.shell.stopped(Stop::Flooded)));
        let seen = Output::new(&stripped(output.bytes(), &criterion.options.strips), criterion.options.is_exact);
        if let Some(fault) = &mut stopped {
            let status = if let Cause::WrongExit { status, .. } = fault.cause { Some(status) } else { None };
            fault.hint = habit_hint(step, &seen, status).or(fault.hint.take());
        }
        if stopped.is_none() || is_complete {
            outputs.push(seen);
            // No diff will show why it failed.
            if takes_anything(&step.expected()) {
                stopped = stopped.map(|fault| fault.excerpt("output", output.excerpt()));
            }
        } else {
            stopped = stopped.map(|fault| fault.excerpt("output", output.excerpt()));
        }
        if stopped.is_some() {
            stopped = stopped.map(|fault| fault.excerpt(other_name, unread[index].excerpt()));
            break;
        }
    }
    let expected: Vec<String> = steps.iter().map(TranscriptStep::expected).collect();
    let wholes: Vec<Whole<'_>> =
        expected.iter().zip(&outputs).map(|(expected, output)| Whole { label: TRANSCRIPT, expected, output }).collect();
    let mut faults = changed_exits;
    for (index, comparison) in compare_wholes(&wholes, &context.variables, context.wants_mends).into_iter().enumerate()
    {
        let (Comparison::Differs(fault, lines), command) = (comparison, &steps[index].command) else {
            continue;
        };
        match &mut stopped {
            Some(stopped) if stopped.line == Some(command.line) => stopped.diff = fault.diff,
            _ => faults.push(Fault {
                mend: lines.map(|lines| Mend::Step(index, lines)),
                hint: habit_hint(&steps[index], &outputs[index], None).or(fault.hint.clone()),
                ..fault.at(command.line).command(&command.text).excerpt(other_name, unread[index].excerpt())
            }),
        }
    }
    faults.sort_by_key(|fault| fault.line);
    // What could not be checked outranks what differed before it.
    if let Some(stopped) = stopped {
        faults.insert(if stopped.status == Status::Error { 0 } else { faults.len() }, stopped);
    }
    Ok(faults)
}
