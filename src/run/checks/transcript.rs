//! Runs a transcript, command by command.

use super::planned::{Planned, job, usage};
use super::{dialogue, exits};
use crate::expect::{Comparison, NEXT_SCREEN, Output, SCREEN, TRANSCRIPT, Whole, compare_wholes, habit_hint, stripped};
use crate::model::{Cause, Fault, MAX_ASSERTED_BYTES, Mend, Status, Test, TranscriptStep, Turn};
use crate::parse::{shell::Usage, transcript::NOT_IMPORTED};
use crate::policy::takes_anything;
use crate::run::context::AttemptContext;
use crate::run::doubts;
use crate::run::shell::{Job, StepOptions, StepResult};
use crate::run::step::Step;
use crate::run::supports::running::RunningSupports;
use crate::sys::{Capture, Keep, Stop, Streams};

pub fn plan<'a>(steps: &'a [TranscriptStep], test: &'a Test, context: &AttemptContext) -> Planned<'a> {
    let criterion = &*test.criterion;
    let command = |step: &TranscriptStep| {
        let usage = usage(criterion, !is_unasserted(&step.turns(criterion.options.terminal.is_some())));
        (step.command.clone(), Usage { stops_at_failure: false, expects_failure: step.exit != "0", ..usage })
    };
    let commands = steps.iter().map(command).collect();
    let streams = if criterion.options.stream.is_some() { Streams::Apart } else { Streams::Together };
    let streams = criterion.options.terminal.map_or(streams, Streams::Terminal);
    let job = Job { streams, ..job(commands, criterion, context) };
    Planned::in_shell(job, |running, context| run(steps, test, running, context))
}

/// A variable's value cannot be recorded, and a check that was lost in an import has to go on failing.
fn has_own_exit(step: &TranscriptStep) -> bool {
    step.exit.parse::<u8>().is_ok() && !step.command.text.starts_with(NOT_IMPORTED)
}

fn is_unasserted(turns: &[Turn<'_>]) -> bool {
    turns.iter().all(|turn| takes_anything(&turn.expected()))
}

/// What one command printed.
struct Printed {
    /// The stream that is compared, turn by turn.
    turns: Vec<Output>,
    other: Capture,
}

/// A wrong output does not stop a transcript, so that one run shows every difference. A wrong exit code does: the
/// next command may count on the last.
fn run(
    steps: &[TranscriptStep],
    test: &Test,
    running: &mut RunningSupports,
    context: &AttemptContext,
) -> Step<Vec<Fault>> {
    let options = &test.criterion.options;
    let (mut printed, mut faults, mut stopped, mut total) = (Vec::new(), Vec::new(), None, 0);
    let stream = options.stream.unwrap_or(0);
    let other_name = ["stderr", "stdout"][stream];
    let turns: Vec<Vec<Turn<'_>>> = steps.iter().map(|step| step.turns(options.terminal.is_some())).collect();
    for (index, (step, turns)) in steps.iter().zip(&turns).enumerate() {
        let placed = |fault: Fault| fault.at(step.command.line).command(&step.command.text);
        let exit = context.fill(&step.exit);
        let exit =
            exit.parse::<u8>().map_err(|_| Fault::error(format!("`{exit}` is no exit code")).at(step.command.line))?;
        running.type_next(dialogue::typist(turns, context)?);
        let result = running.run_next(StepOptions {
            exit: exit.into(),
            keep: [0, 1].map(|each| if each == stream { Keep::All } else { Keep::Ends }),
            allows_empty: options.allows_empty,
            records_exit: context.wants_mends && context.mends_exits && has_own_exit(step),
        });
        stopped = exits::skip(&result, options);
        if stopped.is_some() {
            break;
        }
        faults.extend(exits::changed(&result, exit.into(), Some(index)).map(placed));
        doubts::of_step(&step.command, &result, [is_unasserted(turns), false], exit.into(), test, context);
        let unfinished = dialogue::unfinished(turns, &result).map(placed);
        let is_complete = result.is_complete || unfinished.is_some();
        let StepResult { fault, mut output, typist, .. } = result;
        output.rotate_left(stream);
        let [mut output, other] = output;
        total += output.bytes().len();
        stopped = unfinished.or(fault).or((total > MAX_ASSERTED_BYTES).then(|| context.shell.stopped(Stop::Flooded)));
        let seen = dialogue::outputs(stripped(output.take_bytes(), &options.strips), typist.as_ref(), options.is_exact);
        let is_compared = stopped.is_none() || is_complete;
        stopped = stopped.map(|mut fault| {
            let status = if let Cause::WrongExit { status, .. } = fault.cause { Some(status) } else { None };
            fault.hint = habit_hint(step, &seen[0], status).or(fault.hint.take());
            // No diff will show why it failed.
            if !is_compared || is_unasserted(turns) {
                fault = fault.excerpt("output", output.excerpt());
            }
            fault.excerpt(other_name, other.excerpt())
        });
        if is_compared {
            printed.push(Printed { turns: seen, other });
        }
        if stopped.is_some() {
            break;
        }
    }
    let comparisons = compare(&turns, &printed, options.terminal.is_some(), context);
    for (index, (comparison, printed)) in comparisons.into_iter().zip(&printed).enumerate() {
        let (Comparison::Differs(fault, lines), command) = (comparison, &steps[index].command) else {
            continue;
        };
        match &mut stopped {
            Some(stopped) if stopped.line == Some(command.line) => stopped.diff = fault.diff,
            _ => faults.push(Fault {
                mend: lines.map(|lines| Mend::Step(index, lines)),
                hint: habit_hint(&steps[index], &printed.turns[0], None).or(fault.hint.clone()),
                ..fault.at(command.line).command(&command.text).excerpt(other_name, printed.other.excerpt())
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

/// One comparison for each command that ran. They are made together, since a named wildcard spans them.
fn compare(
    turns: &[Vec<Turn<'_>>],
    printed: &[Printed],
    has_terminal: bool,
    context: &AttemptContext,
) -> Vec<Comparison> {
    let reached = || turns.iter().zip(printed).flat_map(|(turns, printed)| turns.iter().zip(&printed.turns));
    let expected: Vec<String> = reached().map(|(turn, _)| turn.expected()).collect();
    let label = |turn: &Turn<'_>| match turn.start {
        0 if has_terminal => SCREEN,
        0 => TRANSCRIPT,
        _ => NEXT_SCREEN,
    };
    let wholes: Vec<Whole<'_>> = reached()
        .zip(&expected)
        .map(|((turn, output), expected)| Whole { label: label(turn), expected, output })
        .collect();
    let mut comparisons = compare_wholes(&wholes, &context.variables, context.wants_mends).into_iter();
    (turns.iter().zip(printed))
        .map(|(turns, printed)| dialogue::joined(turns, comparisons.by_ref().take(printed.turns.len()).collect()))
        .collect()
}
