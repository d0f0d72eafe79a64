//! The format of a body, and what is wrong with it.

use super::lines::{is_blank, is_comment, opens_json, problem};
use crate::model::text::substitute;
use crate::model::{BodyFormat, HttpBody, HttpHeader, file_on};
use crate::parse::json_pattern::read_json_pattern;
use crate::parse::transcript::regex_on;
use crate::parse::values::{Read, check_regex};

fn content_type(headers: &[HttpHeader]) -> Option<String> {
    let header = headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-type"))?;
    Some(header.value.to_ascii_lowercase())
}

/// Comments may follow JSON, of which no line can look like one.
fn without_comments(text: &str) -> &str {
    let mut text = text;
    while let Some((before, _)) = text.rsplit_once('\n').filter(|(_, last)| is_blank(last) || is_comment(last)) {
        text = before;
    }
    text.trim_end()
}

fn not_json(first_line: usize, cause: &serde_json::Error, hint: &str) -> Box<crate::model::Diagnostic> {
    let words = cause.to_string();
    let words = words.split(" at line ").next().unwrap_or_default();
    problem(first_line + cause.line().saturating_sub(1), format!("this body is not JSON: {words}"), hint)
}

fn is_form(text: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.[]%".contains(c));
    text.split_once('=').is_some_and(|(name, _)| is_name(name))
        && text.lines().skip(1).all(|line| line.trim_start().starts_with('&'))
}

pub fn of_request(text: String, line: usize, headers: &[HttpHeader]) -> Read<HttpBody> {
    let stated = content_type(headers);
    let is_stated = |word: &str| stated.as_ref().is_some_and(|stated| stated.contains(word));
    let body = |text: &str, format| Ok(HttpBody { line, text: text.to_owned(), format });
    let bare = without_comments(&text);
    if text.starts_with("<@") {
        return Err(problem(line, "variables cannot be filled into a file", "write `< FILE`, or put the body here"));
    }
    if file_on(bare).is_some() && !bare.contains('\n') {
        return body(bare, BodyFormat::File);
    }
    if is_stated("multipart/") {
        if !is_stated("boundary=") {
            let hint = "write `Content-Type: multipart/form-data; boundary=B`, and start each part with `--B`";
            return Err(problem(line, "this multipart body has no boundary", hint));
        }
        return body(&text, BodyFormat::Multipart);
    }
    if opens_json(&text) {
        match serde_json::from_str::<serde::de::IgnoredAny>(&substitute(bare, |_| Some("1".to_owned()))) {
            Ok(_) => return body(bare, BodyFormat::Json),
            Err(cause) if stated.is_none() => {
                return Err(not_json(line, &cause, "to send it as it is, give the request a `Content-Type`"));
            }
            Err(_) => {}
        }
    }
    match stated {
        _ if is_stated("json") => body(&text, BodyFormat::Json),
        _ if is_stated("x-www-form-urlencoded") => body(bare, BodyFormat::Form),
        _ if is_stated("xml") => body(&text, BodyFormat::Xml),
        None if is_form(bare) => body(bare, BodyFormat::Form),
        _ => body(&text, BodyFormat::Text),
    }
}

pub fn of_response(text: String, line: usize, headers: &[HttpHeader]) -> Read<HttpBody> {
    if opens_json(&text) {
        let bare = without_comments(&text);
        match read_json_pattern(bare) {
            Ok(_) => return Ok(HttpBody { line, text: bare.to_owned(), format: BodyFormat::Json }),
            Err(found) if found.is_syntax && content_type(headers).is_some_and(|stated| !is_one_document(&stated)) => {}
            Err(found) => return Err(problem(line + found.line, found.message, &found.hint)),
        }
    }
    (line..).zip(text.lines()).try_for_each(|(line, text)| check_pattern(text, line))?;
    Ok(HttpBody { line, text, format: BodyFormat::Text })
}

fn is_one_document(content_type: &str) -> bool {
    (content_type.contains("/json") || content_type.contains("+json")) && !content_type.contains("/jsonl")
}

pub fn check_pattern(text: &str, line: usize) -> Read<()> {
    let Some(Err(cause)) = regex_on(text.trim_end()).map(|(regex, _)| check_regex(regex)) else { return Ok(()) };
    Err(problem(line, format!("this is no regular expression: {cause}"), "put `\\` before a sign that is text"))
}
