//! The expectations about a part of an output: `-contains`, `-excludes`, `-regex` and `-unordered`.

use super::Variables;
use super::output::{Output, without_colour};
use crate::model::text::{clip, substitute, variable_at};
use crate::model::{DiffLine, Expectations, Fault, Side};
use regex::RegexBuilder;
use std::collections::HashMap;

/// Each fault comes with the suffix of its key.
pub fn check_parts(expected: &Expectations, output: &Output, variables: &Variables) -> Vec<(&'static str, Fault)> {
    let (name, fill) = (expected.output, |written: &str| substitute(written, |name| variables.get(name).cloned()));
    let contains = expected.contains.iter().map(|text| ("contains", check_text(name, &fill(text), output, true)));
    let excludes = expected.excludes.iter().map(|text| ("excludes", check_text(name, &fill(text), output, false)));
    let regexes = expected.regexes.iter().map(|regex| ("regex", check_regex(name, regex, output, variables)));
    let unordered = expected.unordered.iter().map(|lines| ("unordered", check_unordered(name, &fill(lines), output)));
    contains.chain(excludes).chain(regexes).chain(unordered).filter_map(|(key, fault)| Some((key, fault?))).collect()
}

/// A `${NAME}` that specrun did not set stays as it is, and to look for that text in vain would prove nothing.
pub fn refuse_unfilled(text: &str, variables: &Variables) -> Result<(), Box<Fault>> {
    let mut names = text.match_indices("${").filter_map(|(at, _)| variable_at(&text[at..]));
    names.find(|name| !variables.contains_key(*name)).map_or(Ok(()), |name| {
        let hint = format!("only `env`, `cases`, ports and SPECRUN_* are filled in; check it in the command: `! grep -F \"${name}\" FILE`");
        Err(Fault::error(format!("`${{{name}}}` is no variable that specrun set")).hint(hint).into())
    })
}

fn check_text(stream: &str, text: &str, output: &Output, is_wanted: bool) -> Option<Fault> {
    if text.trim().is_empty() {
        return Some(Fault::error(format!(
            "the text to look for in {stream} is empty once its variables are filled in"
        )));
    }
    // A `|` block's last line break is not part of its text.
    let shown = text.trim_end_matches('\n');
    // What is excluded must not be there in any form.
    let is_there = output.raw.contains(text)
        || !output.is_exact
            && (output.text.contains(shown) || without_colour(&output.raw).replace("\r\n", "\n").contains(shown));
    match (is_wanted, is_there) {
        (true, false) => {
            Some(Fault::failed(format!("{stream} does not contain `{shown}`")).excerpt(stream, &output.text))
        }
        (false, true) => {
            let first = shown.lines().next().unwrap_or_default().trim_end();
            let hits: Vec<&str> = output.text.lines().filter(|line| line.contains(first)).take(10).collect();
            Some(Fault::failed(format!("{stream} contains `{shown}`")).excerpt(stream, hits.join("\n")))
        }
        _ => None,
    }
}

/// A regular expression in which each `${NAME}` is literal text.
pub fn regex_source(written: &str, variables: &Variables) -> String {
    substitute(written, |name| variables.get(name).map(|value| format!("(?:{})", regex::escape(value))))
}

fn check_regex(stream: &str, written: &str, output: &Output, variables: &Variables) -> Option<Fault> {
    if substitute(written, |name| variables.get(name).cloned()).is_empty() {
        return Some(Fault::error(format!("the pattern for {stream} is empty once its variables are filled in")));
    }
    match RegexBuilder::new(&regex_source(written, variables)).multi_line(true).build() {
        Err(cause) => Some(Fault::error(format!("`{}` is no regular expression: {cause}", clip(written, 80)))),
        Ok(regex) if regex.is_match(&output.text) || (written.contains("\\n") && regex.is_match(&output.raw)) => None,
        Ok(_) => Some(Fault::failed(format!("{stream} does not match `{written}`")).excerpt(stream, &output.text)),
    }
}

fn check_unordered(stream: &str, expected: &str, output: &Output) -> Option<Fault> {
    let expected = Output::new(expected.as_bytes(), output.is_exact);
    let mut surplus: HashMap<&str, i64> = HashMap::new();
    let mut printed = output.lines();
    // A list cannot state the break that ends its last line, as a `|` block does.
    if !expected.text.ends_with('\n') {
        printed.pop_if(|last| last.is_empty());
    }
    let sides = [(Side::Expected, expected.lines(), -1), (Side::Actual, printed, 1)];
    for (_, lines, sign) in &sides {
        lines.iter().for_each(|line| *surplus.entry(line).or_default() += sign);
    }
    let mut diff = Vec::new();
    for (side, lines, sign) in &sides {
        let is_unpaired = |line: &&str| {
            surplus.get_mut(*line).filter(|count| count.signum() == *sign).map(|count| *count -= sign).is_some()
        };
        let unpaired = lines.iter().copied().filter(is_unpaired).take(100);
        diff.extend(unpaired.map(|line| DiffLine { side: *side, text: line.to_owned() }));
    }
    let diff = super::lookalikes::told_apart(diff);
    (!diff.is_empty())
        .then(|| Fault { diff, ..Fault::failed(format!("{stream} has other lines than expected, in any order")) })
}
