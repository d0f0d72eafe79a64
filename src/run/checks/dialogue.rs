//! A command of a transcript that has `<` lines: its output is compared turn by turn.

use crate::expect::{Comparison, Output, decode};
use crate::model::{Cause, DiffLine, Fault, MendedLine, Side, Status, Turn};
use crate::run::context::AttemptContext;
use crate::run::shell::{Prompt, StepResult, Typist};
use crate::run::step::Step;
use crate::sys::LONGEST_TYPED_LINE;

/// None if there is nothing to type.
pub fn typist(turns: &[Turn<'_>], context: &AttemptContext) -> Step<Option<Typist>> {
    let mut prompts = Vec::new();
    for turn in turns {
        let Some(typed) = turn.typed else { break };
        let answer = context.fill(typed);
        if answer.len() > LONGEST_TYPED_LINE {
            let message = format!("a terminal takes no line of more than {LONGEST_TYPED_LINE} bytes");
            return Err(Fault::error(message).at(turn.typed_line).hint("give the text in a file or a pipe").into());
        }
        prompts.push(Prompt { expected: turn.expected(), answer });
    }
    let (variables, time_limit) = (&context.variables, context.shell.time_limit);
    Ok((!prompts.is_empty()).then(|| Typist::new(prompts, variables.clone(), time_limit, context.wants_mends)))
}

/// The output of each turn that was reached.
pub fn outputs(whole: Vec<u8>, typist: Option<&Typist>, is_exact: bool) -> Vec<Output> {
    let Some(typist) = typist else { return vec![Output::from_bytes(whole, is_exact)] };
    let last = typist.news_in(&decode(&whole));
    typist.shown.iter().chain([&last]).map(|text| Output::new(text.as_bytes(), is_exact)).collect()
}

/// What to say if a line was not typed, or not read. It takes the place of the command's own fault.
pub fn unfinished(turns: &[Turn<'_>], result: &StepResult) -> Option<Fault> {
    let typist = result.typist.as_ref()?;
    let name = |turn: &Turn<'_>| Some(format!("`{}` on line {}", shown(turn.typed?), turn.typed_line));
    let fault = match (name(&turns[typist.shown.len()]), result.fault.as_ref().map(|fault| (fault, &fault.cause))) {
        (Some(line), _) if typist.has_given_up => {
            Fault::failed(format!("the command waits for input, but the output before {line} has not appeared"))
        }
        (Some(line), Some((fault, Cause::TimedOut(_)))) => {
            Fault { message: format!("{}, before {line} could be typed", fault.message), hint: None, ..fault.clone() }
        }
        (Some(line), Some((_, Cause::WrongExit { status, .. }))) => {
            Fault::failed(format!("the command ended with exit code {status} before {line} could be typed"))
        }
        (Some(line), None) => Fault::failed(format!("the command ended before {line} could be typed")),
        (None, None) if typist.was_ignored => {
            Fault::failed(format!("the command ended without reading {}", name(&turns[typist.shown.len() - 1])?))
        }
        _ => return None,
    };
    Some(fault.excerpt("screen", result.output[0].excerpt()))
}

fn shown(typed: &str) -> String {
    format!("< {typed}").trim_end().to_owned()
}

/// One comparison for the whole command, from those of its turns. Its mend keeps the typed lines.
pub fn joined(turns: &[Turn<'_>], mut comparisons: Vec<Comparison>) -> Comparison {
    if turns.len() == 1 {
        return comparisons.pop().unwrap_or(Comparison::Matches);
    }
    let (mut first, mut diff) = (None::<Box<Fault>>, Vec::new());
    let mut mended = (comparisons.len() == turns.len()).then(Vec::new);
    let context = |text: String| DiffLine { side: Side::Both, text };
    for (turn, comparison) in turns.iter().zip(comparisons) {
        let lines = match comparison {
            Comparison::Matches => {
                // The blank lines that end a command's output are no part of its mend.
                let is_kept = |line: &String| turn.typed.is_some() || !line.trim().is_empty();
                let kept = &turn.output[..turn.output.iter().rposition(is_kept).map_or(0, |last| last + 1)];
                diff.extend(kept.last().cloned().map(context));
                Some((0..kept.len()).map(MendedLine::Kept).collect())
            }
            Comparison::Differs(mut fault, lines) => {
                diff.append(&mut fault.diff);
                if first.is_none() || fault.status == Status::Error {
                    first = Some(fault);
                }
                lines
            }
        };
        diff.extend(turn.typed.map(shown).map(context));
        mended = mended.zip(lines).map(|(mut all, lines)| {
            let typed = turn.typed.map(|_| MendedLine::Kept(turn.output.len()));
            all.extend(lines.into_iter().chain(typed).map(|line| match line {
                MendedLine::Kept(index) => MendedLine::Kept(turn.start + index),
                new => new,
            }));
            all
        });
    }
    first.map_or(Comparison::Matches, |fault| Comparison::Differs(Box::new(Fault { diff, ..*fault }), mended))
}
