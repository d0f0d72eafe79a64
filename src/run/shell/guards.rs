//! The rules that keep a statement from passing when it proved nothing.

use super::message::Ended;
use super::program::{Program, Unit};
use crate::model::{Cause, Fault};
use crate::parse::shell::{
    BashVersion, Call, FULLY_GUARDED, REDIRECTED, SEES_REDIRECTIONS, Statement, defines_function, unguarded,
};
use std::collections::BTreeMap;

const CUT_OFF: i32 = 141;

/// What was seen while one statement ran.
#[derive(Debug, Default)]
pub struct Observed {
    pub ended: Ended,
    /// Each program that was not found, with the functions that called it.
    pub missing: Vec<Vec<String>>,
    /// The statuses of inner commands that nothing handled.
    pub asides: Vec<i32>,
    /// A top-level `! CMD` whose command succeeded.
    pub is_refuted: bool,
    pub was_redirected: bool,
    /// The watched places at which a command failed, each with its status.
    pub lost: BTreeMap<usize, i32>,
}

fn is_unrunnable(status: &i32) -> bool {
    matches!(status, 126 | 127)
}

pub fn cannot_run(status: i32, name: Option<&str>) -> Fault {
    if status == 126 { Cause::NotExecutable } else { Cause::NotFound(name.map(str::to_owned)) }.into()
}

fn too_old((major, minor): BashVersion, what: &str) -> Fault {
    let hint =
        "install a newer bash, on macOS with `brew install bash`; if it is not found, name it in the setting `shell`";
    Fault::error(format!("bash {major}.{minor} is too old: it can hide a failure in {what}")).hint(hint)
}

/// A statement in which this bash would let a failure pass.
pub fn beyond_version(units: &[Unit], (unit, statement): (usize, usize), version: BashVersion) -> Option<Fault> {
    let has_functions = version < FULLY_GUARDED && units.iter().any(|unit| defines_function(&unit.script.text));
    unguarded(&units[unit].script.text, statement, version, has_functions).map(|what| too_old(version, what))
}

/// A block that has failed, perhaps in its redirection, at which a newer bash would have stopped.
pub fn lost_by_version(program: &Program, observed: &Observed, version: BashVersion) -> Option<Fault> {
    let went_on = version < SEES_REDIRECTIONS && observed.ended.is_strict && observed.ended.status == 0;
    (went_on && observed.lost.keys().any(|place| program.is_redirection(*place))).then(|| too_old(version, REDIRECTED))
}

/// A top-level `! CMD` proves absence only when CMD looked, and found nothing.
pub fn negation(stages: &[i32], never_ran: bool, statement: &Statement, observed: &Observed) -> Option<Fault> {
    let (last, before) = stages.split_last()?;
    if let Some(status) = stages.iter().copied().find(is_unrunnable) {
        return Some(cannot_run(status, observed.missing.last().and_then(|chain| chain.first()).map(String::as_str)));
    }
    let broken = before.iter().find(|status| **status != 0 && !(**status == CUT_OFF && statement.cuts_writer));
    let message = match (last, broken) {
        _ if never_ran => "the command under `!` never ran, since a redirection failed".to_owned(),
        (0, _) | (1, None) => return None,
        (1, Some(status)) => format!("a stage under `!` exited {status}, so the pipeline proves nothing"),
        (status, _) => format!("the command under `!` exited {status}, and only 1 proves that something is absent"),
    };
    Some(Fault::failed(message).hint("to expect another exit code, state it: `exit: N`, or `[exit N]` in a transcript"))
}

/// A 126 or 127 that the criterion neither expects nor handles.
pub fn unrunnable(units: &[Unit], place: (usize, usize), observed: &Observed, expected_exit: i32) -> Option<Fault> {
    let (unit, Ended { status, stages, is_strict }) = (&units[place.0], &observed.ended);
    let statement = &unit.statements[place.1];
    let texts = units[place.0..]
        .iter()
        .flat_map(|unit| unit.statements.iter().map(|each| &unit.script.text[each.span.clone()]));
    let reads_status =
        || texts.clone().skip(place.1).take(2).any(|text| text.contains("$?") || text.contains("PIPESTATUS"));
    if (is_unrunnable(status) && *status == expected_exit) || (!is_strict && reads_status()) {
        return None;
    }
    let in_reach: Vec<&Call> =
        if observed.missing.is_empty() { Vec::new() } else { calls_in_reach(units, place).collect() };
    let is_handled = |chain: &&Vec<String>| {
        let is_written = in_reach.iter().any(|call| Some(&call.name) == chain.first());
        // A name that is not in the text comes from a variable, `eval` or a sourced file, whose logic is unknown.
        let may_be_handled =
            || chain.len() > 1 || statement.calls.iter().any(|call| call.is_handled || call.name == "eval");
        in_reach.iter().any(|call| call.is_handled && chain.contains(&call.name)) || (!is_written && may_be_handled())
    };
    let unhandled = observed.missing.iter().find(|chain| !is_handled(chain));
    let name = unhandled.or(observed.missing.last()).and_then(|chain| chain.first()).map(String::as_str);
    // After `if` or a loop, PIPESTATUS may still be that of the condition.
    let own_stages = stages.iter().filter(|_| *status != 0 || !statement.calls.iter().any(|call| call.is_handled));
    let code = std::iter::once(status).chain(own_stages).chain(&observed.asides).copied().find(is_unrunnable);
    code.or(unhandled.map(|_| 127)).map(|code| cannot_run(code, name))
}

/// What to say of a statement that ended with a status that was not expected.
pub fn explain(statement: &Statement, observed: &Observed) -> Option<&'static str> {
    let Ended { status, stages, .. } = &observed.ended;
    if observed.is_refuted {
        Some("the command under `!` succeeded")
    } else if *status == CUT_OFF {
        Some("a reader stopped early and cut its writer off; write to a file first, or set `pipefail: false`")
    } else if statement.is_and_list
        && statement.calls.first().is_some_and(|call| matches!(call.name.as_str(), "[" | "test"))
    {
        Some("an `&&` list that ends non-zero stops the script; for a condition, write `if …; then …; fi`")
    } else if *status != 0 && stages.len() > 1 && stages.last() == Some(&0) {
        Some("an earlier stage of the pipeline failed, and pipefail is on")
    } else {
        None
    }
}

/// The commands that a statement may run: its own, and those of every function.
pub fn calls_in_reach(units: &[Unit], (unit, statement): (usize, usize)) -> impl Iterator<Item = &Call> {
    let all = units.iter().flat_map(|unit| &unit.statements).flat_map(|each| &each.calls);
    all.filter(|call| call.in_function).chain(&units[unit].statements[statement].calls)
}
