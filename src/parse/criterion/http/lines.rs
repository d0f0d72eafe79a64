//! What one line of an `http` block is.

use crate::model::text::variable_at;
use crate::model::{Code, Diagnostic};

const METHODS: [&str; 8] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"];

pub fn problem(line: usize, message: impl Into<String>, hint: &str) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Code::Http, line, message.into()).hint(hint))
}

pub fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#') || line.starts_with("//")
}

fn is_url(word: &str) -> bool {
    word.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].iter().any(|own| own.eq_ignore_ascii_case(scheme)))
}

/// Leaves out the `HTTP/1.1` that may end a request's line.
pub fn without_version(target: &str) -> &str {
    match target.rsplit_once([' ', '\t']) {
        Some((target, version)) if version.starts_with("HTTP/") => target.trim_end(),
        _ => target,
    }
}

/// The method and the target, on a line that can be nothing but a request.
pub fn request_on(line: &str) -> Option<(&str, &str)> {
    let (method, target) = line.trim().split_once([' ', '\t'])?;
    let is_method = method != "HTTP" && method.len() > 2 && method.bytes().all(|byte| byte.is_ascii_uppercase());
    let is_known = || METHODS.iter().any(|known| known.eq_ignore_ascii_case(method));
    let target = target.trim_start();
    let is_target = target.starts_with('/') || target.starts_with("${") || target.starts_with("{{") || is_url(target);
    (is_target && (is_method || is_known())).then(|| (method, without_version(target)))
}

/// The same where a request must stand. A `.http` file may leave out `GET`.
pub fn first_line_of_request(line: &str) -> Option<(&str, &str)> {
    let line = line.trim();
    request_on(line).or_else(|| (is_url(line) || line.starts_with("{{")).then(|| ("GET", without_version(line))))
}

/// The word after `HTTP` or `HTTP/1.1`, which may be no status.
pub fn word_after_http(line: &str) -> Option<&str> {
    let mut words = line.split_whitespace();
    let (name, version) = words.next()?.split_at_checked(4)?;
    let is_version = |rest: &str| rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    (name.eq_ignore_ascii_case("HTTP") && (version.is_empty() || version.strip_prefix('/').is_some_and(is_version)))
        .then(|| words.next().unwrap_or_default())
}

pub fn is_status(word: &str) -> bool {
    matches!(word.as_bytes(), [b'1'..=b'5', b'0'..=b'9', b'0'..=b'9'] | [b'1'..=b'5', b'x' | b'X', b'x' | b'X'])
}

pub fn status_on(line: &str) -> Option<&str> {
    word_after_http(line)
        .filter(|word| is_status(word) || variable_at(word).is_some_and(|name| name.len() + 3 == word.len()))
}

/// Whether the status on this line is followed by no more than words such as `Not Found`, and a comment.
pub fn has_only_a_reason(line: &str) -> bool {
    let is_word = |word: &str| word.chars().all(|c| c.is_alphabetic() || "-'()".contains(c));
    line.split_whitespace().skip(2).take_while(|word| !is_comment(word)).all(is_word)
}

pub fn header_on(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim_start().split_once(':')?;
    let is_token = |byte: u8| byte.is_ascii_alphanumeric() || b"!$%&'*+-.^_`|~".contains(&byte);
    (!name.is_empty() && name.bytes().all(is_token)).then(|| (name, value.trim()))
}

/// The name and the value on an `@name = value` line.
pub fn definition_on(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.trim().strip_prefix('@')?.split_once('=')?;
    Some((name.trim(), value.trim())).filter(|(name, _)| !name.is_empty() && !name.contains(' '))
}

/// Unlike a text that starts with a wildcard, or with a word in brackets such as `[INFO]`.
pub fn opens_json(line: &str) -> bool {
    let line = line.trim_start();
    let opens_array = |rest: &str| {
        ["true", "false", "null"].iter().any(|word| rest.starts_with(word))
            || !rest.starts_with(|c: char| c == '.' || c.is_alphabetic())
    };
    line.starts_with('{') || line.strip_prefix('[').is_some_and(opens_array)
}

/// Whether this line might not be taken for text in an expected body. `is_first` says that it starts the body.
pub fn is_syntax(line: &str, is_first: bool) -> bool {
    is_comment(line)
        || first_line_of_request(line).is_some()
        || word_after_http(line).is_some()
        || definition_on(line).is_some()
        || is_first && (is_blank(line) || opens_json(line))
}
