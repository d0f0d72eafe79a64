//! The places in shell text at which a failure would be lost, and those at which exit 1 is an answer.
//!
//! A place is only watched. Whether a command there did fail shows when the text runs.

use super::invocation::Invocation;
use super::strength::{Strength, strength};
use super::syntax;
use super::tree::{Command, Form, List, Pipeline};
use crate::model::Script;
use std::ops::Range;

/// These fail in the normal course of things.
const ROUTINE: [&str; 11] =
    ["kill", "pkill", "wait", "read", "let", "shift", "rm", "rmdir", "unalias", "deactivate", "getopts"];
/// These do not fail, or would print something else in a further subshell.
const SHELLS_OWN: [&str; 9] = ["jobs", "trap", "history", "alias", "declare", "type", "compgen", "yes", "ps"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// A top-level statement that the text goes on after.
    Statement,
    /// The same in a function, a group or a loop.
    Inner,
    LoopEnd,
    /// A stage before `head` or `grep -q`.
    Cut,
    Substitution,
    Background,
    /// A redirected loop or block inside another. Only an old bash goes on when the redirection fails.
    Redirection,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Watch {
    pub loss: Loss,
    pub span: Range<usize>,
    /// Exit 1 says that nothing was found, and someone reads that from the output.
    pub may_answer: bool,
}

/// How a script is used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// A failing top-level statement ends it.
    pub stops_at_failure: bool,
    pub is_output_read: bool,
    pub expects_failure: bool,
    pub no_pipefail: bool,
    pub observed: Observed,
}

/// What any text of one shell looks at. A watch must leave that as it is, in all the other texts too.
#[derive(Clone, Copy, Debug, Default)]
pub struct Observed {
    /// Something prints or exports functions, so they must stay as they are written.
    pub functions: bool,
    /// Whoever knows a job's process id can signal it or wait for it, and must get the program's own.
    pub jobs: bool,
}

impl Observed {
    pub fn by<'a>(scripts: impl IntoIterator<Item = &'a Script>) -> Self {
        const FUNCTIONS: [&str; 8] =
            ["export -f", "declare -f", "declare -xf", "typeset -f", "type ", "command -V", "set -a", "allexport"];
        const JOBS: [&str; 10] = ["$!", "${!", "jobs", "wait -n", "%1", "%2", "%%", "%+", "kill %", "wait %"];
        scripts.into_iter().fold(Self::default(), |so_far, Script { text, .. }| Self {
            functions: so_far.functions || FUNCTIONS.iter().any(|sign| text.contains(sign)),
            jobs: so_far.jobs || JOBS.iter().any(|sign| text.contains(sign)),
        })
    }
}

#[derive(Debug, Default)]
pub struct Watches {
    pub places: Vec<Watch>,
    /// The searches whose matches are counted, so that finding none is no failure.
    pub counted: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Default)]
struct Around {
    is_top: bool,
    in_loop: bool,
    /// Something takes the status: a condition, `||`, `!`, or an expected exit code.
    is_handled: bool,
    is_output_read: bool,
    /// Its complaints are read, so its failure is looked for.
    are_errors_read: bool,
}

struct Finder<'a> {
    text: &'a str,
    usage: Usage,
    found: Watches,
}

pub fn watches(text: &str, usage: Usage) -> Watches {
    let mut finder = Finder { text, usage, found: Watches::default() };
    let around = Around {
        is_top: true,
        is_handled: usage.expects_failure,
        is_output_read: usage.is_output_read,
        ..Around::default()
    };
    finder.lists(&syntax::parse(text).unwrap_or_default(), around);
    let is_traced = |line: &str| {
        line.split_once("set -")
            .is_some_and(|(_, flags)| flags.split(' ').next().is_some_and(|flags| flags.contains('x')))
    };
    // A trace would show what watches.
    if text.contains("xtrace") || text.lines().any(is_traced) {
        finder.found.places.retain(|place| place.loss == Loss::Statement);
    }
    finder.found
}

fn reads_status(text: &str) -> bool {
    ["$?", "${?", "PIPESTATUS"].iter().any(|sign| text.contains(sign)) || matches!(text.trim(), "exit" | "return")
}

/// Whether a command's stderr goes anywhere but to the terminal or to /dev/null.
fn keeps_errors(written: &str) -> bool {
    let first = ["2>", "&>"].iter().filter_map(|sign| written.find(sign)).min();
    first.is_some_and(|at| match written.find("/dev/null") {
        Some(null) if written[at..].starts_with("2>&1") => at < null,
        _ => !written[at + 2..].trim_start().starts_with("/dev/null"),
    })
}

impl Finder<'_> {
    fn written(&self, span: &Range<usize>) -> &str {
        &self.text[span.clone()]
    }

    fn can_fail(&self, span: &Range<usize>) -> bool {
        strength(self.written(span), true, true) == Strength::CanFail
    }

    fn watch(&mut self, loss: Loss, span: Range<usize>, may_answer: bool) {
        if self.can_fail(&span) {
            self.found.places.push(Watch { loss, span, may_answer });
        }
    }

    fn any_stage(&self, list: &List, test: impl Fn(&Command, &Invocation) -> bool) -> bool {
        list.pipelines
            .iter()
            .flat_map(|pipeline| &pipeline.stages)
            .any(|stage| test(stage, &Invocation::of(self.text, stage)))
    }

    fn is_question(&self, pipeline: &Pipeline) -> bool {
        pipeline.stages.last().is_some_and(|stage| {
            let call = Invocation::of(self.text, stage);
            stage.form == Form::Test || matches!(call.name(), "test" | "[") || call.is_search() || call.answers()
        })
    }

    /// Whether a command leaves, or notes something for later, as what follows a condition does.
    fn reacts(&self, command: &Command) -> bool {
        let (call, written) = (Invocation::of(self.text, command), self.written(&command.span));
        matches!(call.name(), "break" | "continue" | "exit" | "return" | "false" | "fail" | "die")
            || (command.form == Form::Simple && command.words.is_empty())
            || (written.starts_with("((") && ["++", "--", "+=", "-="].iter().any(|sign| written.contains(sign)))
            || command
                .body
                .iter()
                .flat_map(|list| &list.pipelines)
                .flat_map(|each| &each.stages)
                .any(|inner| self.reacts(inner))
    }

    /// Whether a status other than 0 is what its author foresees. At a loop's end, `test … && echo` is taken for a check.
    fn is_foreseen(&self, list: &List, ends_loop: bool) -> bool {
        let (Some(first), Some(last)) =
            (list.pipelines.first(), list.pipelines.last().and_then(|last| last.stages.last()))
        else {
            return true;
        };
        let is_conditional = list.pipelines.len() > 1 && (self.reacts(last) || (!ends_loop && self.is_question(first)));
        let is_routine = |stage: &Command, call: &Invocation| {
            ROUTINE.contains(&call.name())
                || keeps_errors(self.written(&stage.span))
                || (stage.form == Form::Test && self.reacts(stage))
        };
        is_conditional
            || last.is_loop
            || self.any_stage(list, is_routine)
            || last.body.iter().any(|inner| !inner.has_next && self.is_foreseen(inner, ends_loop))
    }

    fn lists(&mut self, lists: &[List], around: Around) {
        for (index, list) in lists.iter().enumerate() {
            let next = lists.get(index + 1).filter(|_| list.has_next);
            let is_read = next.is_some_and(|next| reads_status(self.written(&next.span)));
            let may_answer =
                around.is_output_read && self.any_stage(list, |stage, call| call.answers() && !stage.is_redirected);
            let loss = match (list.has_next, around.is_top) {
                _ if list.is_background => (!self.usage.observed.jobs).then_some(Loss::Background),
                (true, true) => {
                    (!self.usage.stops_at_failure || self.text.contains("set +")).then_some(Loss::Statement)
                }
                (true, false) => Some(Loss::Inner),
                (false, _) => around.in_loop.then_some(Loss::LoopEnd),
            };
            if let Some(loss) = loss.filter(|_| !is_read && !around.are_errors_read)
                && (list.is_background || !self.is_foreseen(list, loss == Loss::LoopEnd))
            {
                let end = list.pipelines.last().map_or(list.span.end, |last| last.end);
                self.watch(loss, list.span.start..end, may_answer);
            }
            if let Some(last @ Pipeline { negation: None, .. }) = list.pipelines.last()
                && matches!(&last.stages[..], [only] if only.is_redirected && !only.body.is_empty() && !only.is_subshell)
                && !(around.is_top || around.is_handled || list.is_background)
            {
                self.found.places.push(Watch {
                    loss: Loss::Redirection,
                    span: list.span.start..last.end,
                    may_answer: false,
                });
            }
            for (place, pipeline) in list.pipelines.iter().enumerate() {
                let is_taken = is_read
                    || place + 1 < list.pipelines.len() && list.pipelines[place..].iter().any(|each| each.follows_or);
                self.pipeline(
                    pipeline,
                    Around { is_handled: around.is_handled || is_taken || pipeline.negation.is_some(), ..around },
                );
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, around: Around) {
        let calls: Vec<Invocation> = pipeline.stages.iter().map(|stage| Invocation::of(self.text, stage)).collect();
        let ends_in_reader = pipeline.stages.last().is_some_and(|last| !last.is_redirected) && around.is_output_read;
        for (index, (stage, call)) in pipeline.stages.iter().zip(&calls).enumerate() {
            let (later, written) = (&calls[index + 1..], self.written(&stage.span));
            let is_piped_too = self.text[stage.span.end..].trim_start().starts_with("|&");
            let are_errors_read = around.are_errors_read || is_piped_too || keeps_errors(written);
            let counter = calls[index..].iter().position(Invocation::counts).map(|at| index + at);
            // A count that goes nowhere checks nothing, so there the search's status still decides.
            let is_count_used = counter.is_some_and(|at| {
                let is_stored = |last: &Command| last.is_redirected && !self.written(&last.span).contains("/dev/null");
                ends_in_reader
                    || calls[at + 1..].iter().any(Invocation::is_search)
                    || pipeline.stages.last().is_some_and(is_stored) && at > index
            });
            // A redirection that fails gives exit 1 too.
            let is_plain = !written.replace("<<", "").contains('<') || !stage.is_redirected;
            let is_counted = call.is_search() && !call.is_quiet_search() && is_count_used && is_plain;
            let is_guarded = around.is_top && pipeline.negation.is_some();
            if is_counted && !around.is_handled {
                self.found.counted.push(stage.span.clone());
            } else if later.iter().any(Invocation::stops_reading)
                && !(are_errors_read
                    || is_guarded
                    || self.usage.no_pipefail
                    || reads_status(written)
                    || SHELLS_OWN.contains(&call.name()))
                && !self.text.contains("PIPESTATUS")
            {
                let is_tested = calls.last().is_some_and(Invocation::is_search);
                self.watch(Loss::Cut, stage.span.clone(), call.answers() && (ends_in_reader || is_tested));
            }
            let is_output_read = !later.is_empty() || ends_in_reader;
            self.parts(stage, Around { is_top: false, in_loop: false, is_output_read, are_errors_read, ..around });
        }
    }

    fn parts(&mut self, command: &Command, around: Around) {
        // Only a bare assignment passes a substitution's status on, and only that of its last.
        let is_assignment = command.form == Form::Simple && command.words.is_empty();
        for (index, substitution) in command.substitutions.iter().enumerate() {
            let is_passed_on = is_assignment && index + 1 == command.substitutions.len();
            let inner = self.written(&substitution.inner);
            if let Some(last) = substitution.body.last()
                && !(is_passed_on
                    || reads_status(inner)
                    || command.feeds_assignments_to(substitution, self.text)
                    || inner.trim_start().starts_with('<')
                    || self.is_foreseen(last, false))
            {
                let may_answer = substitution.body.iter().any(|list| self.any_stage(list, |_, call| call.answers()));
                self.watch(Loss::Substitution, substitution.inner.clone(), may_answer);
            }
            self.lists(
                &substitution.body,
                Around { is_handled: around.is_handled && is_passed_on, is_output_read: true, ..Around::default() },
            );
        }
        self.lists(&command.conditions, Around { is_handled: true, is_output_read: false, ..around });
        match command.form {
            Form::Function if self.usage.observed.functions => {}
            Form::Function => self.lists(&command.body, Around::default()),
            _ => self.lists(&command.body, Around { in_loop: command.is_loop, ..around }),
        }
    }
}
