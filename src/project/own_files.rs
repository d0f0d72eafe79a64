//! The files that repeat a spec's words, so that a match in them says nothing about the product.

use super::is_markdown;
use crate::model::text::tidy;
use crate::model::{SETTINGS_FILE, Spec};
use regex::RegexSet;
use std::path::Path;
use std::sync::LazyLock;

/// A report may have any name, so each format is known by how it starts, or by a line that only specrun writes.
const REPORTS: [&str; 8] = [
    r#"\A\{\s*"version": ?1,\s*(?:"summary": ?\{\s*"requirements"|"criteria": ?\[)"#,
    r#"\A\{[^\[]*"runs": ?\[\s*\{\s*"tool": ?\{\s*"driver": ?\{\s*"name": ?"specrun""#,
    r#"\A<\?xml[^>]*>\s*<testsuites name="specrun""#,
    r"\A<!doctype html>\n(?:.*\n){1,10}<title>.* · specrun</title>",
    r"\A## specrun: ",
    r"(?m)^  rerun: specrun ",
    r"(?m)^::error .*%0Arerun: specrun ",
    r"\A.+\.md\n(?:  .*\n)? +[✓✗○] ",
];

/// Whether a file with this text is a spec, a source of `spec`, the settings, part of the ledger or a report.
pub fn is_specruns_own(file: &Path, text: &str, spec: &Spec) -> bool {
    static REPORT: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(REPORTS).unwrap_or_default());
    let file = tidy(file);
    let is_spec = || {
        let path = file.to_string_lossy();
        is_markdown(&file) && crate::parse::spec(&path, text.to_owned(), &spec.settings).declares_itself
    };
    file.ends_with(SETTINGS_FILE)
        || file.iter().any(|part| part == ".specrun")
        || spec.sources.iter().chain(&spec.cited).any(|source| source.location == file)
        || REPORT.is_match(text)
        || is_spec()
}
