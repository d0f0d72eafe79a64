//! The doubts that what happened in the shell gives rise to.

use super::context::AttemptContext;
use super::shell::{LostFailure, StepResult};
use crate::expect::{Alarm, alarms, tells_of_closed_pipe};
use crate::model::text::clip;
use crate::model::{Doubt, DoubtCode, Script};
use crate::parse::shell::{Loss, Statement, line_at, statements};

/// More of one kind in one script would only hide the others.
const MOST_OF_A_KIND: usize = 3;

fn was_cut_off(result: &StepResult) -> bool {
    result.output.iter().flat_map(|output| output.pieces()).any(|(_, bytes)| tells_of_closed_pipe(&bytes))
}

fn shown(command: &str) -> String {
    let first = command.lines().next().unwrap_or_default();
    clip(first, 80) + if first.len() < command.len() { " …" } else { "" }
}

pub fn of_lost_failures(result: &StepResult, context: &AttemptContext) {
    let counts = |lost: &&LostFailure| lost.loss != Loss::Cut || !was_cut_off(result);
    for LostFailure { loss, command, line, status } in result.lost.iter().filter(counts).take(MOST_OF_A_KIND) {
        let (place, hint) = match loss {
            Loss::Statement => ("before the next command", "join the commands with `&&`, or give each its own line"),
            Loss::Inner => ("inside a function or a block", "add `|| exit 1` to it; `set -e` does not act here"),
            Loss::LoopEnd => {
                ("at the end of a loop's body", "add `|| exit 1` to it; for a condition, write `if …; then …; fi`")
            }
            Loss::Cut => {
                ("before `head` or `grep -q`", "keep its output first, as in `out=$(COMMAND)`, and search that")
            }
            Loss::Substitution => {
                ("in a substitution", "assign it on a line of its own, as in `value=$(COMMAND)`, and then use that")
            }
            Loss::Background => ("in the background", "follow it with `wait $!`, or make it a service"),
        };
        let message = format!("`{}` exited {status} {place}, and nothing took its status", shown(command));
        context.doubt(Doubt::new(DoubtCode::SwallowedFailure, *line, message, hint));
    }
}

/// Whether the statement that printed this line was waiting for it, or is meant to fail with it.
fn is_foreseen(alarm: &Alarm, statement: &Statement, script: &Script) -> bool {
    let takes_failure = !statement.negations.is_empty() || statement.calls.iter().any(|call| call.is_handled);
    match alarm.code {
        // `… || echo FAIL` prints its own verdict, while a program that is meant to fail may print one too.
        DoubtCode::PrintedFailure => {
            takes_failure
                && !alarm
                    .line
                    .split(|c: char| !c.is_alphabetic())
                    .find(|word| !word.is_empty())
                    .is_some_and(|word| script.text.contains(word))
        }
        _ => alarm.is_complaint && statement.has_loop && (statement.calls("sleep") || statement.calls("break")),
    }
}

/// `unasserted` says which of stdout and stderr nothing looks at, and `exit` is the code that was expected.
pub fn of_output(script: &Script, result: &StepResult, unasserted: [bool; 2], exit: i32, context: &AttemptContext) {
    let mut found: Vec<(usize, u64, Alarm)> = Vec::new();
    for stream in (0..2).filter(|stream| unasserted[*stream]) {
        for (start, bytes) in result.output[stream].pieces() {
            found.extend(alarms(&bytes).into_iter().map(|alarm| (stream, start + alarm.offset as u64, alarm)));
        }
    }
    found.retain(|(.., alarm)| match alarm.code {
        DoubtCode::PrintedFailure => exit == 0,
        _ if alarm.is_complaint => !matches!(exit, 126 | 127),
        _ => !was_cut_off(result),
    });
    if found.is_empty() {
        return;
    }
    let (statements, mut raised) = (statements(&script.text).unwrap_or_default(), Vec::new());
    for (stream, offset, alarm) in found {
        let statement = statements.get(result.printed.iter().position(|printed| offset < printed[stream]).unwrap_or(0));
        if raised.contains(&alarm.code) || statement.is_some_and(|statement| is_foreseen(&alarm, statement, script)) {
            continue;
        }
        let hint = match alarm.code {
            DoubtCode::PrintedFailure => {
                "only the exit code counts: exit 1 on a failure, use `assert`, or state the output that is expected"
            }
            _ => "mend the error; if it is meant, state it, as with `stderr-contains`",
        };
        let line = statement.map_or(script.line, |statement| line_at(script, statement.span.start));
        context.doubt(Doubt::new(
            alarm.code,
            line,
            format!("it printed `{}`, and nothing checks that", clip(&alarm.line, 400)),
            hint,
        ));
        raised.push(alarm.code);
    }
}
