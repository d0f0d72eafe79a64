//! An exchange as a failure shows it. Text is masked before it is cut or quoted, which would hide a secret's shape.

use super::message::{Headers, Piece, Request, Response};
use crate::model::number::from_json;
use crate::model::text::{clip, quote};
use crate::model::{Fault, masked_header};
use crate::run::secrets::Secrets;
use std::path::Path;

const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 1000;
/// A larger body is shown as it came.
const LARGEST_LAID_OUT: usize = 1 << 20;

pub struct Shown<'a> {
    pub secrets: &'a Secrets,
    pub ca_file: Option<&'a Path>,
}

impl Shown<'_> {
    fn masked(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.secrets.mask(&mut text);
        text
    }

    fn excerpt(&self, text: &str) -> String {
        let text = self.masked(text);
        let lines: Vec<String> = text.lines().take(MOST_LINES).map(|line| clip(line, LONGEST_LINE)).collect();
        let left_out = text.lines().count() - lines.len();
        lines.join("\n") + &if left_out > 0 { format!("\n⋮ {left_out} more lines") } else { String::new() }
    }

    /// One word for bash, on one line.
    fn word(&self, text: &str) -> String {
        let text = self.masked(text);
        if !text.contains(char::is_control) {
            return quote(&text);
        }
        let escaped = |c: char| match c {
            '\n' | '\r' | '\t' | '\\' | '\'' => c.escape_default().to_string(),
            _ if c.is_ascii_control() => format!("\\x{:02x}", c as u32),
            _ => c.to_string(),
        };
        format!("$'{}'", text.chars().map(escaped).collect::<String>())
    }

    fn curl(&self, request: &Request) -> String {
        let mut words = vec![match (&*request.method, &request.body) {
            ("GET", None) | ("POST", Some(_)) => "curl -i".to_owned(),
            ("HEAD", _) => "curl -I".to_owned(),
            (method, _) => format!("curl -i -X {method}"),
        }];
        words.extend(request.url.as_str().contains(['[', '{']).then(|| "-g".to_owned()));
        words.push(self.word(request.url.as_str()));
        words.extend(self.ca_file.map(|file| format!("--cacert {}", self.word(&file.to_string_lossy()))));
        // To curl, `Name:` means that the header is left out.
        let lines = header_lines(&request.headers)
            .map(|line| line.strip_suffix(": ").map_or(line.clone(), |name| format!("{name};")));
        words.extend(lines.map(|line| format!("-H {}", self.word(&line))));
        let command = |piece: &Piece| match piece {
            Piece::Text(text) => format!("printf %s {}", self.word(text)),
            Piece::File(file) => format!("cat {}", self.word(&file.to_string_lossy())),
        };
        words.extend(request.body.as_ref().map(|body| match &body.pieces[..] {
            [Piece::Text(text)] => format!("--data-raw {}", self.word(text)),
            [Piece::File(file)] => format!("--data-binary {}", self.word(&format!("@{}", file.display()))),
            pieces => format!("--data-binary @<({})", pieces.iter().map(command).collect::<Vec<_>>().join("; ")),
        }));
        words.join(" ")
    }

    /// Adds the last request of an exchange and its response. `hops` are the redirects that led to it.
    pub fn add_to(&self, fault: Fault, hops: &[String], request: &Request, response: Option<&Response>) -> Fault {
        let head =
            |first: String, headers| std::iter::once(first).chain(header_lines(headers)).collect::<Vec<_>>().join("\n");
        let body = request.body.as_ref().map(|body| format!("\n\n{}", body.text())).unwrap_or_default();
        let sent = head(format!("{} {}", request.method, request.url), &request.headers) + &body;
        let mut fault =
            fault.excerpt("redirects", self.excerpt(&hops.join("\n"))).excerpt("request", self.excerpt(&sent));
        if let Some(response) = response {
            let reason =
                ureq::http::StatusCode::from_u16(response.status).ok().and_then(|code| code.canonical_reason());
            let status = format!("HTTP {} {}", response.status, reason.unwrap_or_default());
            fault = fault.excerpt("response", self.excerpt(&head(status, &response.headers)));
            // A diff shows the body already.
            if let (Ok(text), true) = (&response.text, fault.diff.is_empty()) {
                fault = fault.excerpt("body", self.excerpt(laid_out(text).as_deref().unwrap_or(text)));
            }
        }
        fault.command(&clip(&self.curl(request), 64 << 10))
    }
}

fn header_lines(headers: &Headers) -> impl Iterator<Item = String> {
    headers.iter().map(|(name, value)| format!("{name}: {}", masked_header(name, value)))
}

/// JSON that is too long for one line, with a line for each field.
fn laid_out(text: &str) -> Option<String> {
    let fits = (100..LARGEST_LAID_OUT).contains(&text.len());
    let value: serde_json::Value = fits.then(|| serde_json::from_str(text).ok())??;
    // It must not show a number other than the one that came.
    (from_json(text).ok()? == value).then(|| format!("{value:#}"))
}
