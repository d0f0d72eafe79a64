//! Holds named outputs against all that is expected of them.

use super::output::Output;
use super::parts::{check_parts, refuse_unfilled};
use super::stream::{Comparison, Whole, compare_wholes};
use super::{Variables, json};
use crate::model::text::substitute;
use crate::model::{Cause, Expectations, Fault, Mend, Status};

pub struct Observed<'a> {
    pub expected: &'a Expectations,
    pub output: &'a Output,
    /// How it differs from its golden file, which takes reading.
    pub golden: Option<Fault>,
}

/// The outputs of one criterion come together, since a `[..name]` holds across them. `line_of` finds a key.
pub fn check_outputs(
    outputs: &[Observed<'_>],
    variables: &Variables,
    line_of: &dyn Fn(&str) -> usize,
    wants_mends: bool,
) -> Result<Vec<Fault>, Box<Fault>> {
    let (mut faults, mut strings) = (Vec::new(), Vec::new());
    let mut report = |name: &'static str, fault: Fault| {
        faults.push(if fault.status == Status::Failed { Fault { cause: Cause::Output(name), ..fault } } else { fault });
    };
    for Observed { expected, output, .. } in outputs {
        if let Some(value) = &expected.json {
            let ((mismatches, named), line) =
                (json::compare(expected.output, value, output.text(), variables), line_of(&expected.key("json")));
            mismatches.into_iter().for_each(|fault| report(expected.output, fault.at(line)));
            let string = |json::NamedText { path, pattern, found }| {
                (expected.output, line, path, pattern, Output::new(found.as_bytes(), true))
            };
            strings.extend(named.into_iter().map(string));
        }
        for text in &expected.excludes {
            refuse_unfilled(text, variables).map_err(|fault| fault.at(line_of(&expected.key("excludes"))))?;
        }
    }
    let plain: Vec<_> = outputs
        .iter()
        .filter_map(|each| Some((each.expected.output, each.expected.whole.as_ref()?, each.output)))
        .collect();
    let all = plain.iter().copied().chain(strings.iter().map(|(name, _, _, pattern, found)| (*name, pattern, found)));
    let wholes: Vec<Whole<'_>> = all.map(|(label, expected, output)| Whole { label, expected, output }).collect();
    for (index, comparison) in compare_wholes(&wholes, variables, wants_mends).into_iter().enumerate() {
        let Comparison::Differs(fault, lines) = comparison else { continue };
        if let Some((name, ..)) = plain.get(index) {
            let mend = lines.map(|lines| Mend::Key((*name).to_owned(), lines));
            report(name, Fault { mend, ..fault.at(line_of(name)) });
        } else {
            let (name, line, path, pattern, found) = &strings[index - plain.len()];
            let filled = substitute(pattern, |name| variables.get(name).cloned());
            let [filled, found] = [&filled, found.raw()].map(|text| serde_json::Value::from(text).to_string());
            let mismatch = json::mismatch(name, path, &filled, &found);
            report(name, Fault { hint: fault.hint, ..mismatch.at(*line) });
        }
    }
    for Observed { expected, output, golden } in outputs {
        let parts = check_parts(expected, output, variables).into_iter();
        let parts = parts.map(|(suffix, fault)| fault.at(line_of(&expected.key(suffix))));
        parts.chain(golden.clone()).for_each(|fault| report(expected.output, fault));
    }
    Ok(faults)
}
