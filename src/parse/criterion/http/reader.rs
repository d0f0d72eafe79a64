//! Splits a block into its requests and responses.

use super::bodies;
use super::definitions::Definitions;
use super::lines::{
    definition_on, first_line_of_request, has_only_a_reason, header_on, is_blank, is_comment, opens_json, problem,
    request_on, status_on, without_version, word_after_http,
};
use crate::model::{Diagnostic, ExpectedResponse, HttpExchange, HttpHeader, HttpRequest};
use crate::parse::values::{Read, keep};

const STATUS_FORM: &str = "write the status as `HTTP 200`, `HTTP/1.1 201 Created` or `HTTP 4xx`";

struct Reader<'a> {
    lines: Vec<&'a str>,
    /// The place of the next line.
    at: usize,
    first_line: usize,
    definitions: Definitions,
}

/// Reads a body whose first line is `first_line` of its file. It stops at the first problem.
pub fn parse(body: &str, first_line: usize, problems: &mut Vec<Diagnostic>) -> Vec<HttpExchange> {
    let mut reader = Reader { lines: body.lines().collect(), at: 0, first_line, definitions: Definitions::default() };
    std::iter::from_fn(|| keep(reader.exchange(), problems)?).collect()
}

impl<'a> Reader<'a> {
    fn peek(&self) -> Option<&'a str> {
        self.lines.get(self.at).copied()
    }

    fn line(&self) -> usize {
        self.first_line + self.at
    }

    fn exchange(&mut self) -> Read<Option<HttpExchange>> {
        while let Some(line) = self.peek() {
            if let Some((name, value)) = definition_on(line) {
                self.definitions.define(name, value, self.line())?;
            } else if !is_blank(line) && !is_comment(line) {
                return Ok(Some(HttpExchange { request: self.request(line)?, response: self.response()? }));
            }
            self.at += 1;
        }
        Ok(None)
    }

    /// Stops at the status line, or fails.
    fn request(&mut self, text: &str) -> Read<HttpRequest> {
        let line = self.line();
        let Some((method, target)) = first_line_of_request(text) else {
            let message = if status_on(text).is_some() { "this response has no request" } else { "this is no request" };
            return Err(problem(
                line,
                message,
                "write a method and a target that starts with `/` or `http`, as in `GET /notes`",
            ));
        };
        let mut target = target.to_owned();
        self.at += 1;
        while let Some(more) = self.peek().map(str::trim).filter(|more| more.starts_with(['?', '&', '/', '#'])) {
            target.push_str(if is_comment(more) { "" } else { without_version(more) });
            self.at += 1;
        }
        let target = self.definitions.in_head(&target, line)?;
        let mut headers = self.headers()?;
        for header in &mut headers {
            header.value = self.definitions.in_head(&header.value, header.line)?;
        }
        let body = self.body();
        if self.peek().is_none_or(|next| status_on(next).is_none()) {
            let mut since = (line..self.line()).map(|line| (line, self.lines[line - self.first_line]));
            return Err(match since.find_map(|(line, text)| Some((line, word_after_http(text)?))) {
                Some((line, "")) => problem(line, "this response has no status", STATUS_FORM),
                Some((line, word)) => problem(line, format!("`{word}` is no status"), STATUS_FORM),
                None => problem(line, "this request has no expected response", &format!("after it, {STATUS_FORM}")),
            });
        }
        let method = method.to_ascii_uppercase();
        let is_remark = |text: &str| method == "GET" && text.lines().all(|line| is_blank(line) || is_comment(line));
        let is_astray = |(text, _): &&(String, usize)| {
            let has_type = headers.iter().any(|header| header.name.eq_ignore_ascii_case("content-type"));
            ["GET", "HEAD", "DELETE"].contains(&&*method) && !has_type && header_on(text).is_some()
        };
        if let Some((_, line)) = body.as_ref().filter(is_astray).filter(|(text, _)| !is_remark(text)) {
            let hint = "remove the blank line above it, or state a `Content-Type` to send it as a body";
            return Err(problem(*line, "this header would be sent as a body", hint));
        }
        let body = match body.filter(|(text, _)| !is_remark(text)) {
            Some((text, line)) => Some(bodies::of_request(self.definitions.in_body(&text, line)?, line, &headers)?),
            None => None,
        };
        Ok(HttpRequest { line, method, target, headers, body })
    }

    fn response(&mut self) -> Read<ExpectedResponse> {
        let (line, status) = (self.line(), self.peek().and_then(status_on).unwrap_or_default());
        if !self.peek().is_none_or(has_only_a_reason) {
            let hint = "put headers and the body on lines of their own; for several codes, write `HTTP 4xx`";
            return Err(problem(line, "what follows the status on this line would not be checked", hint));
        }
        let status = if status.starts_with('$') { status.to_owned() } else { status.to_ascii_lowercase() };
        self.at += 1;
        let headers = self.headers()?;
        headers.iter().try_for_each(|header| bodies::check_pattern(&header.value, header.line))?;
        let body = self.body();
        if self.peek().and_then(status_on).is_some() {
            let hint = "start a request after a blank line, with a method and a target, as in `GET /notes`";
            return Err(problem(self.line(), "this response has no request", hint));
        }
        let body = body.map(|(text, line)| bodies::of_response(text, line, &headers)).transpose()?;
        Ok(ExpectedResponse { line, status, headers, body })
    }

    fn headers(&mut self) -> Read<Vec<HttpHeader>> {
        let mut headers = Vec::new();
        while let Some(text) = self.peek().filter(|text| !is_blank(text) && !text.starts_with("###")) {
            match header_on(text) {
                _ if is_comment(text) => {}
                Some((name, value)) => {
                    headers.push(HttpHeader { line: self.line(), name: name.to_owned(), value: value.to_owned() });
                }
                None if opens_json(text) || word_after_http(text).is_some() || request_on(text).is_some() => break,
                None => {
                    let hint = "write `Name: value`, or leave a blank line before the body";
                    return Err(problem(self.line(), "this is no header", hint));
                }
            }
            self.at += 1;
        }
        Ok(headers)
    }

    /// The text up to the next request or status line, with its first line. It leaves the reader at that line.
    ///
    /// An expected body may hold lines that start with `#`, and to drop one would weaken the check. So only those are
    /// comments that stand directly above the next part, or between a `###` and a request.
    fn body(&mut self) -> Option<(String, usize)> {
        while self.peek().is_some_and(is_blank) {
            self.at += 1;
        }
        let (start, is_json) = (self.at, self.peek().is_some_and(opens_json));
        // Where the comments began that may turn out to lead the next part, and the `###` among them.
        let (mut comments, mut separator, mut follows_gap) = (None, None, true);
        while let Some(text) = self.peek() {
            let may_start = follows_gap || is_json || comments.is_some() || separator.is_some();
            let starts_request = match separator {
                Some(_) => first_line_of_request(text).is_some() || definition_on(text).is_some(),
                None => may_start && (request_on(text).is_some() || (is_json && definition_on(text).is_some())),
            };
            if starts_request || status_on(text).is_some() {
                break;
            }
            if is_blank(text) {
                comments = None;
            } else if is_comment(text) {
                comments = comments.or(follows_gap.then_some(self.at));
                separator = separator.or(text.starts_with("###").then_some(self.at));
            } else {
                (comments, separator) = (None, None);
            }
            follows_gap = is_blank(text);
            self.at += 1;
        }
        let is_bare = |at: &usize| self.lines[*at].trim().trim_matches('#').is_empty();
        let end =
            if self.peek().is_some() { separator.into_iter().chain(comments).min() } else { separator.filter(is_bare) };
        let lines = &self.lines[start..end.unwrap_or(self.at)];
        let last = lines.iter().rposition(|line| !is_blank(line))?;
        Some((lines[..=last].join("\n"), self.first_line + start))
    }
}
