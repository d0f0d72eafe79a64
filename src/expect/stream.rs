//! Whole outputs against their patterns.

use super::Variables;
use super::align::{Edit, align, diff};
use super::ending;
use super::lines::Lines;
use super::lookalikes;
use super::matcher::Matcher;
use super::mend::{TRANSCRIPT, mend};
use super::output::Output;
use super::pattern::{Bindings, Line, compile, literal};
use crate::model::text::variable_at;
use crate::model::{Fault, MendedLine};

/// An output, and the pattern for all of it.
#[derive(Clone, Copy)]
pub struct Whole<'a> {
    /// `stdout`, `stderr`, or one of those for a transcript, such as `TRANSCRIPT`.
    pub label: &'a str,
    pub expected: &'a str,
    pub output: &'a Output,
}

impl<'a> Whole<'a> {
    fn shows_ending(&self) -> bool {
        self.label == TRANSCRIPT && self.output.is_exact
    }

    fn pattern(&self, variables: &Variables) -> Result<Vec<Line>, String> {
        if self.shows_ending() {
            ending::pattern(self.expected, variables)
        } else {
            compile(self.expected, variables, self.output.is_exact)
        }
    }

    fn lines(&self) -> Lines<'a> {
        if self.shows_ending() { ending::lines(self.expected, self.output) } else { self.output.lines() }
    }
}

pub enum Comparison {
    Matches,
    /// With the lines that would match, where they were asked for.
    Differs(Box<Fault>, Option<Vec<MendedLine>>),
}

/// Compares all the whole outputs of one criterion, since a `[..name]` holds across them.
pub fn compare_wholes(wholes: &[Whole<'_>], variables: &Variables, wants_mends: bool) -> Vec<Comparison> {
    let mut comparisons = compare(wholes, variables, wants_mends);
    if wants_mends && !do_mends_hold(wholes, &comparisons, variables) {
        // The old patterns get in each other's way, so each output that differs is recorded as it is.
        for (whole, comparison) in wholes.iter().zip(&mut comparisons) {
            if let Comparison::Differs(_, Some(lines)) = comparison {
                let output = whole.lines();
                *lines =
                    mend(&(0..output.len()).map(Edit::Add).collect::<Vec<_>>(), &[], &output, whole.label, variables);
            }
        }
        if !do_mends_hold(wholes, &comparisons, variables) {
            return compare(wholes, variables, false);
        }
    }
    comparisons
}

/// What each `[..name]` matches in one output, or how that differs.
pub fn capture_whole(whole: Whole<'_>, variables: &Variables) -> Result<Variables, Box<Fault>> {
    let (pattern, lines) = (whole.pattern(variables).unwrap_or_default(), whole.lines());
    let mut matcher = Matcher::new([pattern.as_slice()]).capturing();
    if !pattern.is_empty() && matcher.take(&pattern, &lines) == Ok(true) {
        return Ok(matcher
            .earliest_bindings()
            .into_iter()
            .map(|(name, text)| (name.to_owned(), text.to_owned()))
            .collect());
    }
    match compare(&[whole], variables, false).pop() {
        Some(Comparison::Differs(fault, _)) => Err(fault),
        _ if pattern.is_empty() => Ok(Variables::new()),
        _ => Err(too_ambiguous().into()),
    }
}

fn too_ambiguous() -> Fault {
    Fault::error("the named wildcards can match this output in too many ways")
        .hint("put literal text on both sides of each `[..name]`")
}

fn do_mends_hold(wholes: &[Whole<'_>], comparisons: &[Comparison], variables: &Variables) -> bool {
    let mended = |(whole, comparison): (&Whole<'_>, &Comparison)| match comparison {
        Comparison::Differs(_, Some(lines)) => MendedLine::texts(lines, whole.expected).join("\n"),
        _ => whole.expected.to_owned(),
    };
    let texts: Vec<String> = wholes.iter().zip(comparisons).map(mended).collect();
    let mended: Vec<Whole<'_>> =
        wholes.iter().zip(&texts).map(|(whole, expected)| Whole { expected, ..*whole }).collect();
    compare(&mended, variables, false).iter().all(|comparison| matches!(comparison, Comparison::Matches))
}

fn compare(wholes: &[Whole<'_>], variables: &Variables, wants_mends: bool) -> Vec<Comparison> {
    let compiled: Vec<Result<Vec<Line>, String>> = wholes.iter().map(|whole| whole.pattern(variables)).collect();
    let mut matcher = Matcher::new(compiled.iter().flatten().map(Vec::as_slice));
    let mut comparisons = Vec::new();
    for (whole, pattern) in wholes.iter().zip(&compiled) {
        let error = |fault: Fault| Comparison::Differs(Box::new(fault), None);
        let (output, bindings) = (whole.lines(), matcher.bindings());
        comparisons.push(match pattern.as_ref().map(|pattern| (pattern, matcher.take(pattern, &output))) {
            Err(cause) => error(Fault::error(format!("a pattern is no regular expression: {cause}"))),
            Ok((_, Err(_))) => error(too_ambiguous()),
            Ok((_, Ok(true))) => Comparison::Matches,
            Ok((pattern, Ok(false))) => {
                let edits = align(pattern, &output, &bindings);
                let mut fault = Fault::failed(format!("{} is not as expected", whole.label));
                fault.diff = diff(&edits, pattern, &output);
                let used = pattern.iter().flat_map(Line::names).find_map(|name| Some((name, bindings.get(name)?)));
                fault.hint = used
                    .map(|(name, text)| format!("`[..{name}]` matched `{text}` before"))
                    .or_else(|| unfilled(whole, variables))
                    .or_else(|| lookalikes::hint(whole.expected, whole.output));
                let is_too_long = edits.iter().any(|edit| matches!(edit, Edit::AddMore(_)));
                Comparison::Differs(
                    Box::new(fault),
                    (wants_mends && !is_too_long).then(|| mend(&edits, pattern, &output, whole.label, variables)),
                )
            }
        });
    }
    comparisons
}

/// Compares with text in which nothing is a pattern.
pub fn compare_literally(whole: &Whole<'_>, message: String) -> Option<Fault> {
    let expected = Output::new(whole.expected.as_bytes(), whole.output.is_exact);
    (expected.text() != whole.output.text()).then(|| {
        let (pattern, output) = (literal(&Vec::from_iter(expected.lines().from(0))), whole.output.lines());
        Fault {
            diff: diff(&align(&pattern, &output, &Bindings::new()), &pattern, &output),
            hint: lookalikes::hint(whole.expected, whole.output),
            ..Fault::failed(message)
        }
    })
}

/// A hint where `${NAME}` was meant as a variable, since the output does not hold it as text.
fn unfilled(whole: &Whole<'_>, variables: &Variables) -> Option<String> {
    let mut names = whole.expected.match_indices("${").filter_map(|(at, _)| variable_at(&whole.expected[at..]));
    let name =
        names.find(|name| !variables.contains_key(*name) && !whole.output.text().contains(&format!("${{{name}}}")))?;
    Some(format!("`${{{name}}}` is plain text here: only `env`, `cases`, ports and SPECRUN_* are filled in"))
}
