//! What a tool gives back: the JSON report, and the report for people as text.

use super::{artifacts, large, size};
use crate::model::{Diagnostic, Error, Report};
use crate::report::style::View;
use crate::report::{diagnostics, json, verified};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

/// A result of up to this size is given as the command would give it.
const SMALL: usize = 25_000;
/// With the lines that open the text, these keep a result under 60 kB.
const LONGEST_REPORT: usize = 40_000;
const LONGEST_TEXT: usize = 16_000;
/// Artifacts fill a result up to this.
const LARGEST: usize = 59_000;

pub struct Answer {
    pub report: Report,
    pub text: String,
    /// The text for a large result, where `text` does not start with what is wrong.
    pub brief: Option<String>,
    /// What was asked was not done. A criterion that fails is a result, and no refusal.
    pub is_refusal: bool,
}

impl Answer {
    pub fn new(report: Report, text: String) -> Self {
        Self { is_refusal: report.diagnostics.iter().any(Diagnostic::is_error), report, text, brief: None }
    }

    pub fn of_error(error: Error, view: &View) -> Self {
        let report = Report { diagnostics: error.into_diagnostics(), ..Report::default() };
        let text = diagnostics::render_all(&report.diagnostics, view);
        Self { report, text, brief: None, is_refusal: true }
    }

    pub fn cancelled() -> Self {
        Self::of_error(Error::Usage("the call was cancelled".to_owned()), &View::default())
    }

    /// `advice` says how to ask for what a large result leaves out.
    pub fn into_result(self, advice: &str) -> CallToolResult {
        let mut report = serde_json::to_value(json::document(&self.report)).unwrap_or_default();
        let mut text = self.text.trim().to_owned();
        if size::of(&report) + size::of_text(&text) > SMALL {
            let share = if artifacts::has_any(&self.report) { 2 } else { 1 };
            report = large::bounded(report, LONGEST_REPORT / share, advice);
            let body = size::without_middle(self.brief.as_deref().unwrap_or(&text).trim(), LONGEST_TEXT / share);
            text = format!("{}\n{body}", opening(&report, (body != text).then_some(advice)));
        }
        let lead = verified::words(&self.report).map(|words| words + ".\n\n").unwrap_or_default();
        let room = LARGEST.saturating_sub(size::of(&report) + size::of_text(&lead) + size::of_text(&text));
        let mut result = CallToolResult::success(vec![ContentBlock::text(lead + &text)]);
        result.content.extend(artifacts::parts(&self.report, room));
        result.structured_content = Some(report);
        result.is_error = Some(self.is_refusal);
        result
    }
}

/// The verdict, the counts and what is left out, for a host that shows the model only the text.
fn opening(report: &Value, advice_on_text: Option<&str>) -> String {
    let listed = |counts: &Value| {
        let counts = counts.as_object().into_iter().flatten();
        counts.map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
    };
    let (omitted, mut lines) = (listed(&report["omitted"]["entries"]), Vec::new());
    lines.extend(report["verdict"].as_str().map(|verdict| format!("Verdict: {verdict}.")));
    lines.push(format!("Counts: {}.", listed(&report["counts"])));
    lines.extend((!omitted.is_empty()).then(|| format!("Left out of the structured result: {omitted}.")));
    let advice = advice_on_text.or(report["omitted"]["advice"].as_str());
    lines.extend(advice.map(|advice| format!("This result is shortened. {advice}")));
    lines.join("\n") + "\n"
}
