//! `swallowed-failure`: a command failed, and nothing took its status.

use crate::model::text::clip;
use crate::model::{Doubt, DoubtCode};
use crate::parse::shell::Loss;
use crate::run::context::AttemptContext;
use crate::run::shell::{LostFailure, StepResult};

/// More of one kind in one script would only hide the others.
const MOST_OF_A_KIND: usize = 3;

fn shown(command: &str) -> String {
    let first = command.lines().next().unwrap_or_default();
    clip(first, 80) + if first.len() < command.len() { " …" } else { "" }
}

pub fn of_lost_failures(result: &StepResult, context: &AttemptContext) {
    let counts = |lost: &&LostFailure| lost.loss != Loss::Cut || !result.was_cut_off();
    for LostFailure { loss, command, line, status } in result.lost.iter().filter(counts).take(MOST_OF_A_KIND) {
        let (place, hint) = match loss {
            Loss::Statement => ("before the next command", "join the commands with `&&`, or give each its own line"),
            Loss::Inner | Loss::Redirection => {
                ("inside a function or a block", "add `|| exit 1` to it; `set -e` does not act here")
            }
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
