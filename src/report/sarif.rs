//! SARIF 2.1.0, for code scanning.

use super::remarks::{self, Remark};
use super::style::View;
use crate::model::Report;
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn uri(path: &str) -> String {
    let byte = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    path.bytes().map(byte).collect()
}

pub fn render(report: &Report, view: &View) -> String {
    let remarks = remarks::all(report, view);
    // GitHub rejects a result with no location, so what is about the whole run stands at the top of its first file.
    let mut files =
        report.specs.iter().map(|spec| &spec.location).chain(report.tests.iter().map(|it| &it.spec.location));
    let whole = (files.next().cloned().unwrap_or_else(|| view.current.join(crate::model::SETTINGS_FILE)), 1);
    let rules: BTreeSet<&str> = remarks.iter().map(|remark| remark.rule).collect();
    let result = |remark: &Remark| {
        let place = |(file, line): &(std::path::PathBuf, usize)| json!({"physicalLocation": {"artifactLocation": {"uri": uri(&remarks::path_in_repository(file, view))}, "region": {"startLine": line}}});
        // Braces are placeholders in a message, and brackets a link.
        let text = remark.message.replace('{', "{{").replace('}', "}}").replace("](", "\\](");
        json!({"ruleId": remark.rule, "level": remark.severity.name(), "message": {"text": text}, "locations": [place(remark.place.as_ref().unwrap_or(&whole))]})
    };
    let rules: Value =
        rules.iter().map(|rule| json!({"id": rule, "shortDescription": {"text": rule.replace('-', " ")}})).collect();
    let mut run = json!({
        "tool": {"driver": {"name": "specrun", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
        "invocations": [{"executionSuccessful": !report.diagnostics.iter().any(|each| each.is_error() && each.file.is_empty())}],
        "results": remarks.iter().map(result).collect::<Value>(),
    });
    if super::verified::words(report).is_some() {
        run["properties"] = json!({"summary": super::json::summary(report.summary())});
    }
    format!(
        "{:#}\n",
        json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})
    )
}
