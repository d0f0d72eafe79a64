//! Runs a `scan`.

use super::paths::path;
use super::planned::{Planned, faults_of, job, step_options, usage};
use crate::expect::{decode, regex_source, without_colour};
use crate::model::{Criterion, Doubt, DoubtCode, Fault, ScanCheck, Test};
use crate::project::tree;
use crate::run::context::AttemptContext;
use crate::run::doubts;
use crate::run::step::{Step, cannot};
use crate::sys::Capture;
use crate::sys::files::change_stamp;
use std::path::Path;

pub fn plan<'a>(check: &'a ScanCheck, test: &'a Test, context: &AttemptContext) -> Planned<'a> {
    let criterion = &*test.criterion;
    let before = old_report(check, criterion, context);
    Planned::in_shell(
        job(vec![(check.script.clone(), usage(criterion, check.from.is_none()))], criterion, context),
        move |running, context| {
            let result = running.run_next(step_options(criterion, 0, [check.from.is_none(), false]));
            if let Some((name, _)) =
                old_report(check, criterion, context).filter(|after| before.as_ref() == Some(after))
            {
                context.doubt(Doubt::new(
                    DoubtCode::OldReport,
                    criterion.line_of("from"),
                    format!("the command did not write {name}, so the number is that of an earlier run"),
                    "make the command write the file, or print the number and leave `from` out",
                ));
            }
            // A linter prints its findings, and stdout is where a scan looks for them.
            doubts::of_step(&check.script, &result, [false, true], 0, test, context);
            faults_of(&check.script, &result, || score(check, criterion, &result.output[0], context))
        },
    )
}

/// The name and the change stamp of the `from` file, if it is there and dates from before this run.
fn old_report(check: &ScanCheck, criterion: &Criterion, context: &AttemptContext) -> Option<(String, String)> {
    let name = path(check.from.as_ref()?, context).ok()?;
    let file = context.shell.folder.join(&name);
    let about = file.metadata().ok()?;
    // A copy is new, however old its content.
    let is_copy = criterion.options.copy.is_some() && file.starts_with(context.scratch.path());
    (is_copy || about.modified().ok()? < context.run_started).then(|| (name, change_stamp(&about)))
}

/// Finds the number in what a `scan` gave, and holds it against the bounds.
fn score(check: &ScanCheck, criterion: &Criterion, stdout: &Capture, context: &AttemptContext) -> Step<Vec<Fault>> {
    let (source, bytes) = match &check.from {
        Some(from) => {
            let name = path(from, context)?;
            let bytes =
                tree::searchable(&context.shell.folder.join(&name)).map_err(cannot("read", Path::new(&name)))?;
            (name, bytes)
        }
        None => ("stdout".to_owned(), stdout.bytes().to_vec()),
    };
    let text = decode(&bytes);
    let text = without_colour(&text);
    let found: Vec<String> = match check.score.as_deref() {
        None => vec![text.to_string()],
        Some(pointer) if crate::parse::is_json_pointer(pointer) => {
            let value = serde_json::from_str::<serde_json::Value>(&text)
                .ok()
                .and_then(|json| json.pointer(&context.fill(pointer)).cloned());
            value.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)).into_iter().collect()
        }
        Some(written) => {
            let regex = regex::RegexBuilder::new(&regex_source(written, &context.variables))
                .multi_line(true)
                .crlf(true)
                .build();
            let regex = regex.map_err(|cause| Fault::error(format!("`score` is no regular expression: {cause}")))?;
            regex
                .captures_iter(&text)
                .map(|groups| groups.get(1).map_or("", |group| group.as_str()).to_owned())
                .collect()
        }
    };
    let parse = |text: &String| {
        text.trim().trim_end_matches(['%', '.']).parse::<f64>().ok().filter(|number| number.is_finite())
    };
    let Some(scores) = found.iter().map(parse).collect::<Option<Vec<f64>>>().filter(|scores| !scores.is_empty()) else {
        let why = match found.iter().find(|text| parse(text).is_none()) {
            Some(_) if check.score.is_none() => "it is not just a number, so say where that is with `score`".to_owned(),
            // A part of it might be part of a secret, which is masked only as a whole.
            Some(text) if text.len() > 60 || text.trim().contains('\n') => "what `score` finds is no number".to_owned(),
            Some(text) => format!("`{}` is no number", text.trim()),
            None => format!("`{}` finds nothing", check.score.as_deref().unwrap_or_default()),
        };
        return Ok(vec![
            Fault::error(format!("no score in {source}: {why}"))
                .at(criterion.line_of("score"))
                .excerpt("stdout", stdout.excerpt()),
        ]);
    };
    // Where the pattern finds several, to pick one could pick the flattering one.
    let mut faults = Vec::new();
    for (key, bound, side, sign) in [("min", &check.min, "below", -1.0), ("max", &check.max, "above", 1.0)] {
        let bound = context.number(key, bound.as_ref(), true).map_err(|fault| fault.at(criterion.line_of(key)))?;
        let Some(bound) = bound else { continue };
        let beyond = scores.iter().find(|score| (**score - bound) * sign > 0.0);
        faults.extend(beyond.map(|score| {
            Fault::failed(format!("the score {score} is {side} the {key} of {bound}")).at(criterion.line_of(key))
        }));
    }
    Ok(faults)
}
