//! Whole outputs in a form that a snapshot can hold.

use crate::child::Ran;
use regex::Regex;

/// Replaces what differs from one run, machine or release to the next.
pub fn redacted(text: &str) -> String {
    [
        (r"[^ ]+s a project", "[ROOT]"),
        // The page leaves out a time that rounds to nothing.
        (r#" <span class="time">[^<]*</span>"#, ""),
        (r"\d{4}-\d\d-\d\d(T[\d:.]+Z| \d\d:\d\d UTC)", "[TIME]"),
        (r"\d{8}T\d+Z-(\w+)-[0-9a-f]{12}", "[RECORD $1]"),
        // Only a slow criterion shows its time.
        (r"(?m)^( +[✓✗!?○] .*?)  [\d.]+s(  |$)", "$1$2"),
        (r#"(time=")[\d.]+"#, "${1}[DURATION]"),
        (r#"("duration_ms": ?)\d+"#, "${1}[DURATION]"),
        (r"\b(\d+m )?\d+(\.\d+)?m?s\b", "[DURATION]"),
        (&format!(r"\b{}\b", regex::escape(env!("CARGO_PKG_VERSION"))), "[VERSION]"),
    ]
    .iter()
    .fold(text.to_owned(), |text, (pattern, mark)| Regex::new(pattern).unwrap().replace_all(&text, *mark).into_owned())
}

/// Several calls in one text, each under a label and with its exit code.
pub fn transcript<Label: std::fmt::Display>(calls: impl IntoIterator<Item = (Label, Ran)>) -> String {
    let entry = |(label, ran): (Label, Ran)| format!("$ {label}\n{}\n? {}\n\n", ran.text.trim_end(), ran.code);
    redacted(&calls.into_iter().map(entry).collect::<String>())
}
