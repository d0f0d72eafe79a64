//! Holds an HTTP response against the one that a block expects.

use super::output::Output;
use super::stream::{Whole, capture_whole};
use super::{Variables, json};
use crate::model::text::{clip, substitute};
use crate::model::{ABSENT_HEADER, BodyFormat, ExpectedResponse, Fault, HttpBody, HttpHeader, masked_header};
use crate::parse::http::is_status;
use crate::parse::read_json_pattern;

pub const BODY: &str = "the body";

pub struct Received<'a> {
    pub status: u16,
    pub headers: &'a [(String, String)],
    /// The body, or why it cannot be read.
    pub text: &'a Result<String, String>,
}

type Captured = Result<Variables, Box<Fault>>;

/// What each `[..name]` captured, or the first difference: in the status, then in a header, then in the body.
pub fn compare(expected: &ExpectedResponse, actual: &Received<'_>, variables: &Variables) -> Captured {
    compare_status(&expected.status, actual.status, variables).map_err(|fault| fault.at(expected.line))?;
    let headers = expected.headers.iter().map(|header| (header.line, compare_header(header, actual, variables)));
    let body = expected.body.iter().map(|body| (body.line, compare_body(body, actual, variables)));
    let mut captures = Variables::new();
    for (line, captured) in headers.chain(body) {
        for (name, value) in captured.map_err(|fault| fault.at(line))? {
            if *captures.entry(name.clone()).or_insert_with(|| value.clone()) != value {
                return Err(Fault::failed(format!("`[..{name}]` matches two different texts in this response"))
                    .at(line)
                    .into());
            }
        }
    }
    Ok(captures)
}

fn filled(text: &str, variables: &Variables) -> String {
    substitute(text, |name| variables.get(name).cloned())
}

fn compare_status(written: &str, actual: u16, variables: &Variables) -> Result<(), Box<Fault>> {
    let expected = filled(written, variables).trim().to_ascii_lowercase();
    if !is_status(&expected) {
        return Err(Fault::error(format!("`{written}` is `{}`, which is no status", clip(&expected, 40))).into());
    }
    if actual.to_string().starts_with(expected.trim_end_matches('x')) {
        return Ok(());
    }
    let is_redirect = matches!(actual, 301..=303 | 307 | 308) && !expected.starts_with('3');
    let hint = is_redirect.then(|| "a redirect is followed only with the key `follow`".to_owned());
    Err(Fault { hint, ..Fault::failed(format!("status {actual}, expected {expected}")) }.into())
}

/// A header that is repeated matches by any of its lines, or by all of them as one list.
fn compare_header(expected: &HttpHeader, actual: &Received<'_>, variables: &Variables) -> Captured {
    let HttpHeader { name, value: pattern, .. } = expected;
    let own = actual.headers.iter().filter(|(own, _)| own.eq_ignore_ascii_case(name));
    let values: Vec<&str> = own.map(|(_, value)| value.as_str()).collect();
    match (values.is_empty(), pattern == ABSENT_HEADER) {
        (true, true) => return Ok(Variables::new()),
        (true, false) => return Err(Fault::failed(format!("the response has no header `{name}`")).into()),
        (false, true) => return Err(Fault::failed(format!("the header `{name}` is there, and must be absent")).into()),
        (false, false) if pattern == "[..]" => return Ok(Variables::new()),
        (false, false) => {}
    }
    // Cookies are no list: RFC 9110, section 5.3.
    let list = (values.len() > 1 && !name.eq_ignore_ascii_case("set-cookie")).then(|| values.join(", "));
    for value in values.iter().copied().chain(list.as_deref()) {
        match capture_whole(
            Whole { label: name, expected: pattern, output: &Output::new(value.as_bytes(), true) },
            variables,
        ) {
            Err(fault) if fault.status == crate::model::Status::Failed => {}
            other => return other,
        }
    }
    let wanted = filled(pattern, variables);
    let shown: Vec<String> = values.iter().map(|value| format!("`{}`", masked_header(name, value))).collect();
    let has_parameters =
        values.iter().any(|value| value.strip_prefix(&wanted).is_some_and(|rest| rest.starts_with(';')));
    let hint = has_parameters.then(|| "a header matches as a whole; end it with `[..]` to allow more".to_owned());
    let wanted = if pattern.contains("[..") { pattern.clone() } else { masked_header(name, &wanted) };
    Err(Fault { hint, ..Fault::failed(format!("the header `{name}` is {}, expected `{wanted}`", shown.join(" and "))) }
        .into())
}

fn compare_body(expected: &HttpBody, actual: &Received<'_>, variables: &Variables) -> Captured {
    let text = actual.text.as_ref().map_err(|cause| Fault::error(cause.clone()))?;
    if expected.format != BodyFormat::Json {
        let output = &Output::new(text.as_bytes(), false);
        let has_remark =
            expected.text.lines().last().is_some_and(|last| last.starts_with('#') || last.starts_with("//"));
        let hint =
            || has_remark.then(|| "a comment stands directly above a request; any other line is body".to_owned());
        return capture_whole(Whole { label: BODY, expected: &expected.text, output }, variables)
            .map_err(|fault| Fault { hint: fault.hint.or_else(hint), ..*fault }.into());
    }
    if text.is_empty() {
        return Err(Fault::failed("the response has no body, and JSON is expected").into());
    }
    let pattern = read_json_pattern(&expected.text).map_err(|problem| Fault::error(problem.message))?;
    // The failure shows the body anyway.
    json::capture(BODY, &pattern, text, variables).map_err(|fault| Fault { excerpts: Vec::new(), ..*fault }.into())
}
