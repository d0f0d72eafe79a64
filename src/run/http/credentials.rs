//! Finds the credentials in an exchange, so that they are masked wherever they turn up.

use super::message::{Headers, Request, Response};
use crate::model::{ExpectedResponse, names_credential};
use crate::run::secrets::Secrets;
use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use std::sync::LazyLock;

/// A response can hold any number of fields that look like credentials, and each costs a search.
const MOST_FIELDS: usize = 200;

pub fn learn_headers(headers: &Headers, secrets: &mut Secrets) {
    for (name, value) in headers.iter().filter(|(name, _)| names_credential(name)) {
        secrets.add_header(name, value);
        let login = value.strip_prefix("Basic ").and_then(|login| BASE64_STANDARD.decode(login).ok());
        if let Some((_, password)) =
            login.map(|login| crate::expect::decode(&login)).as_ref().and_then(|login| login.split_once(':'))
        {
            secrets.add_credential(password);
        }
    }
}

/// Learns the fields of JSON, a form, a query or a multipart body that have a name such as `user[password]`.
fn learn_fields(text: &str, secrets: &mut Secrets) {
    const FORMS: [&str; 4] = [
        r#"(?-u:"([\w-]+)"\s*:\s*(?:\{\s*"\w+"\s*:\s*)?)"((?:[^"\\]|\\.)*)""#,
        r#"(?-u:"([\w-]+)"\s*:\s*(\d+))"#,
        r#"(?-u:name="[\w.\[\]-]*?([\w-]+)\]?"\r\n)(?:[^\r\n]+\r\n)*\r\n([^\r\n]+)"#,
        r#"(?-u:([\w-]+)(?:\]|%5[dD])?)=([^&\s"'<>;]+)"#,
    ];
    static FIELD: LazyLock<Regex> = LazyLock::new(|| Regex::new(&FORMS.join("|")).expect("a valid expression"));
    let fields = FIELD.captures_iter(text).map(|found| found.extract().1);
    for [_, value] in fields.filter(|[name, _]| names_credential(name)).take(MOST_FIELDS) {
        secrets.add_credential(value);
        url::form_urlencoded::parse(value.as_bytes()).for_each(|(decoded, _)| secrets.add_credential(&decoded));
    }
}

pub fn learn_request(request: &Request, secrets: &mut Secrets) {
    learn_headers(&request.headers, secrets);
    let texts = request.url.query().map(str::to_owned).into_iter().chain(request.body.iter().map(|body| body.text()));
    // The search is not worth compiling for a text with no such name.
    for text in texts.filter(|text| text.split(['"', '=', ']', '%']).any(names_credential)) {
        learn_fields(&text, secrets);
    }
}

/// A response that differs captures nothing, and yet may hold what was to be captured for a credential. So this takes
/// whatever follows the word that stands before such a capture.
pub fn learn_response(response: &Response, expected: &ExpectedResponse, captures: &[String], secrets: &mut Secrets) {
    let headers = response.headers.iter().map(|(name, value)| format!("{name}: {value}\n"));
    let actual: String = headers.chain(response.text.clone()).collect();
    learn_fields(&actual, secrets);
    let expected = expected.to_string();
    for (at, _) in expected.match_indices("[..") {
        let name = expected[at + 3..].split(']').next().unwrap_or_default();
        if !names_credential(name) && !captures.iter().any(|capture| capture == name) {
            continue;
        }
        let (before, body) = (&expected[..at], response.text.as_deref().unwrap_or_default());
        if before.ends_with("\n\n") {
            secrets.add_credential(body.lines().next().unwrap_or_default());
        }
        let Some(word) = before.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()) else { continue };
        let Ok(after) = Regex::new(&format!(r#"(?i){word}[^[:alnum:]]{{1,40}}?([\w.~+%-][^\s"'<>&;,]*)"#)) else {
            continue;
        };
        after.captures_iter(&actual).take(MOST_FIELDS).for_each(|found| secrets.add_credential(&found[1]));
    }
}
