//! The doubts that what happened in the shell gives rise to.

mod lost;
mod output;
mod searches;

pub use lost::of_lost_failures;

use super::context::AttemptContext;
use super::shell::StepResult;
use crate::model::{Doubt, DoubtCode, Script, Test};
use crate::parse::shell::{line_at, statements};

/// Each runner's summary has one of these.
const SUMMARIES: [&str; 6] = ["pass", "PASS", "ok ", "ok\t", "OK", "test result"];

/// `unasserted` says which of stdout and stderr nothing looks at, and `exit` is the code that was expected.
pub fn of_step(
    script: &Script,
    result: &StepResult,
    unasserted: [bool; 2],
    exit: i32,
    test: &Test,
    context: &AttemptContext,
) {
    if result.fault.is_some() {
        return;
    }
    of_lost_failures(result, context);
    output::of_output(script, result, unasserted, exit, context);
    if exit == 0 {
        searches::of_searches(script, test, context);
        if !test.criterion.options.allows_empty {
            hidden_summary(script, result, test).into_iter().for_each(|doubt| context.doubt(doubt));
        }
    }
}

/// Without its summary, a runner that passed no test looks like one that passed them all.
fn hidden_summary(script: &Script, result: &StepResult, test: &Test) -> Option<Doubt> {
    if !["est", "mocha"].iter().any(|part| script.text.contains(part)) || result.mentions(&SUMMARIES) {
        return None;
    }
    let statements = statements(&script.text).ok()?;
    let mut calls = statements.iter().filter(|each| each.negations.is_empty()).flat_map(|each| &each.calls);
    let (runner, call) = calls.find_map(|call| Some((call.invocation(&script.text).test_runner()?, call)))?;
    // The criterion may look for the summary itself, in a file or a pipe.
    let later = test
        .criterion
        .check
        .scripts()
        .into_iter()
        .filter(|other| other.line > script.line)
        .map(|other| other.text.as_str());
    let mut texts = later.chain([&script.text[call.words.last()?.end..]]);
    let is_looked_for = texts.any(|text| text.contains("grep") || text.contains("passed") || text.contains("jq "));
    (!is_looked_for && !call.in_function).then(|| {
        Doubt::new(
            DoubtCode::CannotFail,
            line_at(script, call.words[0].start),
            format!("the summary of {runner} is hidden, so a run with no test would pass too"),
            "let it print its summary: leave out the redirection, or the flag that silences it",
        )
    })
}
