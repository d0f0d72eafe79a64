//! `printed-failure` and `unchecked-error`: what is in the output that nothing asserts.

use crate::expect::{Alarm, alarms};
use crate::model::text::clip;
use crate::model::{Doubt, DoubtCode, Script};
use crate::parse::shell::{Statement, line_at, statements};
use crate::run::context::AttemptContext;
use crate::run::shell::StepResult;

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
        _ => !result.was_cut_off(),
    });
    // Tests that pass may well log the errors that they provoke.
    if found.is_empty()
        || (exit == 0
            && result.mentions(&[" passed in ", "test result: ok", "\nOK\n", " passing ("])
            && !result.mentions(&[" failed in ", " failed, ", "FAILED"]))
    {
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
            DoubtCode::CannotFail => "write `assert CONDITION, MESSAGE`, with no parentheses around the two",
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
