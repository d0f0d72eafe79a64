//! The expectations about a part of an output: `-contains`, `-excludes`, `-regex` and `-unordered`.

use super::Variables;
use super::output::{Output, without_colour, without_middle};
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
    let is_in_plain = || {
        let plain = without_colour(output.raw());
        if plain.contains("\r\n") { plain.replace("\r\n", "\n").contains(shown) } else { plain.contains(shown) }
    };
    // What is excluded must not be there in any form.
    let is_there = output.raw().contains(text) || !output.is_exact && (output.text().contains(shown) || is_in_plain());
    match (is_wanted, is_there) {
        (true, false) => Some(
            Fault::failed(format!("{stream} does not contain `{shown}`"))
                .excerpt(stream, without_middle(output.text())),
        ),
        (false, true) => {
            let first = shown.lines().next().unwrap_or_default().trim_end();
            let hits: Vec<&str> = output.text().lines().filter(|line| line.contains(first)).take(10).collect();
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
        Ok(regex) if regex.is_match(output.text()) || (written.contains("\\n") && regex.is_match(output.raw())) => None,
        Ok(_) => Some(
            Fault::failed(format!("{stream} does not match `{written}`"))
                .excerpt(stream, without_middle(output.text())),
        ),
    }
}

fn check_unordered(stream: &str, expected: &str, output: &Output) -> Option<Fault> {
    let expected = Output::new(expected.as_bytes(), output.is_exact);
    let (wanted, printed) = (expected.lines(), output.lines());
    // A list cannot state the break that ends its last line, as a `|` block does.
    let ends_in_break = !expected.text().ends_with('\n') && output.text().ends_with('\n');
    let printed = || printed.from(0).take(printed.len() - usize::from(ends_in_break));
    let mut surplus: HashMap<&str, i64> = HashMap::new();
    wanted.from(0).for_each(|line| *surplus.entry(line).or_default() -= 1);
    printed().for_each(|line| surplus.get_mut(line).into_iter().for_each(|count| *count += 1));
    let mut unpaired = |side: Side, sign: i64, lines: &mut dyn Iterator<Item = &str>| -> Vec<DiffLine> {
        let is_unpaired = |line: &&str| {
            let take = |count: &mut i64| (count.signum() == sign).then(|| *count -= sign).is_some();
            surplus.get_mut(*line).is_none_or(take)
        };
        lines.filter(is_unpaired).take(100).map(|line| DiffLine { side, text: line.to_owned() }).collect()
    };
    let diff = [unpaired(Side::Expected, -1, &mut wanted.from(0)), unpaired(Side::Actual, 1, &mut printed())].concat();
    let diff = super::lookalikes::told_apart(diff);
    (!diff.is_empty())
        .then(|| Fault { diff, ..Fault::failed(format!("{stream} has other lines than expected, in any order")) })
}
