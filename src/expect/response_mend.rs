//! What `--update` writes as the expected body of a response.

use super::Variables;
use super::json::{Mender, lay_out};
use super::mend::regex_for;
use super::output::Output;
use super::response::{BODY, Received, compare};
use super::stream::{Comparison, Whole, compare_wholes};
use crate::model::encoding::decode;
use crate::model::number::from_json;
use crate::model::text::wildcard_at;
use crate::model::{BodyFormat, ExpectedResponse, HttpBody, MendedLine};
use crate::parse::http::is_syntax;
use crate::parse::read_json_pattern;
use crate::parse::transcript::regex_on;

/// A body that is any longer is better checked by a few patterns.
const LONGEST: usize = 64 << 10;

pub struct MendedBody {
    pub lines: Vec<MendedLine>,
    /// What the later requests need in order to go on.
    pub captures: Variables,
}

/// None unless the body is all that differs. `reveals` says whether a text holds a credential.
pub fn mend_body(
    expected: &ExpectedResponse,
    actual: &Received<'_>,
    variables: &Variables,
    reveals: &dyn Fn(&str) -> bool,
) -> Option<Result<MendedBody, String>> {
    let (old, text) = (expected.body.as_ref()?, actual.text.as_ref().ok()?);
    compare(&ExpectedResponse { body: None, ..expected.clone() }, actual, variables).ok()?;
    Some(new_lines(old, text, variables, reveals).and_then(|(lines, format)| {
        let body = HttpBody { text: MendedLine::texts(&lines, &old.text).join("\n"), format, line: old.line };
        let captures = compare(&ExpectedResponse { body: Some(body), ..expected.clone() }, actual, variables)
            .map_err(|_| "the old patterns do not go together with this body")?;
        let mut names = old.text.match_indices("[..").filter_map(|(at, _)| wildcard_at(&old.text[at..]));
        match names.find(|name| !name.is_empty() && !captures.contains_key(*name)) {
            Some(lost) => Err(format!("the body has nothing for `[..{lost}]` to capture")),
            None => Ok(MendedBody { lines, captures }),
        }
    }))
}

fn new_lines(
    old: &HttpBody,
    text: &str,
    variables: &Variables,
    reveals: &dyn Fn(&str) -> bool,
) -> Result<(Vec<MendedLine>, BodyFormat), String> {
    if text.trim().is_empty() {
        return Err("the body is empty, and a response without an expected body would take any".to_owned());
    } else if text.len() > LONGEST {
        return Err("the body is larger than 64 KiB".to_owned());
    }
    let is_json = old.format == BodyFormat::Json;
    let actual = from_json(&decode(text.as_bytes()).text).ok();
    let (lines, format) = match actual.filter(|_| text.trim_start().starts_with(['{', '['])) {
        Some(actual) => {
            let pattern = read_json_pattern(&old.text).ok().filter(|_| is_json);
            let mended = Mender { variables, reveals }.value("$", pattern.as_ref(), &actual, false)?;
            let written = lay_out(&mended, 0, old.text.lines().next().is_some_and(|first| first.trim().len() == 1));
            let line = |new: &str| match old.text.lines().position(|line| line == new) {
                Some(place) => MendedLine::Kept(place),
                None => MendedLine::New(new.to_owned()),
            };
            (written.lines().map(line).collect(), BodyFormat::Json)
        }
        None => (as_text(if is_json { "" } else { &old.text }, text, variables)?, BodyFormat::Text),
    };
    // A line may be a regular expression, with backslashes in the middle of a credential.
    let shows =
        |line: &MendedLine| matches!(line, MendedLine::New(new) if reveals(new) || reveals(&new.replace('\\', "")));
    if lines.iter().any(shows) {
        return Err("the body holds a credential, so match that with `[..]`".to_owned());
    }
    Ok((lines, format))
}

fn as_text(old: &str, text: &str, variables: &Variables) -> Result<Vec<MendedLine>, String> {
    let whole = Whole { label: BODY, expected: old, output: &Output::new(text.as_bytes(), false) };
    let Some(Comparison::Differs(_, Some(mut lines))) = compare_wholes(&[whole], variables, true).pop() else {
        return Err("no pattern can be written for this body".to_owned());
    };
    for (place, line) in lines.iter_mut().enumerate() {
        if let MendedLine::New(new) = line
            && is_syntax(new, place == 0)
        {
            let regex =
                regex_on(new).map_or_else(|| new.chars().map(regex_for).collect(), |(regex, _)| regex.to_owned());
            *new = format!("({regex}) (re)");
        }
    }
    Ok(lines)
}
