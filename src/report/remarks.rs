//! All that a report has to say about places in files, for the formats that are lists of such remarks.

use super::failure;
use super::style::View;
use crate::model::{Completion, Report, Severity};
use std::path::{Path, PathBuf};

pub struct Remark {
    pub severity: Severity,
    pub rule: &'static str,
    pub title: String,
    pub message: String,
    pub place: Option<(PathBuf, usize)>,
    /// It repeats the outcome of a test.
    pub is_of_test: bool,
}

/// A file's path from the top of its repository, which is how code hosts know it.
pub fn path_in_repository(location: &Path, view: &View) -> String {
    let top = crate::tools::git::top_of(location);
    crate::sys::files::relative(location, top.unwrap_or(&view.current))
}

pub fn all(report: &Report, view: &View) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut add = |severity, rule, title: &str, message: String, place: Option<(&Path, usize)>| {
        let place = place.map(|(file, line)| (file.to_owned(), line.max(1)));
        remarks.push(Remark {
            severity,
            rule,
            title: title.to_owned(),
            message,
            place,
            is_of_test: matches!(rule, "failed" | "error" | "flaky") && report.proofs.is_empty(),
        });
    };
    for (test, outcome) in report.results().filter(|(test, _)| test.id != "invalid") {
        let place = Some((
            test.spec.location.as_path(),
            outcome.faults.first().and_then(|fault| fault.line).unwrap_or(test.criterion.line()),
        ));
        if outcome.status.is_red() {
            let mut lines = failure::details(test, outcome, view);
            lines[0] = view.plain(&outcome.message);
            add(Severity::Error, outcome.status.name(), &test.name, lines.join("\n"), place);
        } else if outcome.is_flaky() {
            add(Severity::Warning, "flaky", &test.name, outcome.message.clone(), place);
        }
    }
    for each in &report.diagnostics {
        let hint = each.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
        add(
            each.severity,
            each.code.name(),
            each.code.name(),
            format!("{}{hint}", each.message),
            (!each.file.is_empty()).then_some((&each.location, each.line)),
        );
    }
    for gap in report.gaps.iter().flatten() {
        add(
            Severity::Error,
            gap.rule.name(),
            &format!("gap: {}", gap.of),
            gap.message.clone(),
            Some((&gap.location, gap.line)),
        );
    }
    for (test, proof) in report.tests.iter().zip(&report.proofs).filter(|(_, proof)| proof.result.is_red()) {
        add(
            Severity::Error,
            proof.result.name(),
            &test.name,
            format!("{}: {}", proof.result.name(), proof.why),
            Some((&test.spec.location, test.criterion.line())),
        );
    }
    let file = |path: &str| report.specs.iter().find(|spec| spec.path == path).map(|spec| spec.location.as_path());
    for change in report.changes.iter().flatten().filter(|change| change.needs_person() && report.gate.is_none()) {
        add(
            Severity::Error,
            change.class.name(),
            &change.name,
            format!("{}: {}", change.class.name(), change.message),
            file(&change.spec).zip(change.line.or(Some(1))),
        );
    }
    for waiver in &report.waivers {
        add(
            Severity::Note,
            "waiver",
            &format!("waived: {}", waiver.of),
            format!("{} is waived by {}: {}", waiver.of, waiver.by, waiver.reason),
            file(&waiver.file).zip(Some(waiver.line)),
        );
    }
    if let Some(gate) = &report.gate {
        let is_said = |fix: &&crate::model::Fix| {
            report.gaps.iter().flatten().any(|gap| gap.message == fix.message)
                || report.results().any(|(test, outcome)| test.name == fix.of && outcome.status.is_red())
        };
        for fix in gate.fixes.iter().filter(|fix| !is_said(fix)) {
            add(
                Severity::Error,
                "gate",
                &fix.of,
                fix.message.clone(),
                fix.place.as_ref().map(|(file, line)| (file.as_path(), *line)),
            );
        }
        if let Some(Completion::Forced { by, reason }) = &gate.completion {
            add(Severity::Warning, "forced", "forced", format!("done was forced by {by}: {reason}"), None);
        }
    }
    for note in report.gate.iter().flat_map(|gate| &gate.notes).chain(&report.notes) {
        add(Severity::Note, "note", "note", note.clone(), None);
    }
    let not_run = report.outcomes.iter().filter(|outcome| outcome.not_run).count();
    if not_run > 0 && !report.is_retrospect {
        add(
            Severity::Error,
            "not-run",
            "not run",
            format!("the run stopped with {} not run", crate::model::text::count(not_run, "criterion")),
            None,
        );
    }
    let is_explained = remarks.iter().any(|remark| remark.severity == Severity::Error);
    if report.signal.is_some() || (report.exit_code() != 0 && !is_explained) {
        let message = report.signal.map_or_else(
            || format!("specrun ended with exit code {}", report.exit_code()),
            |number| format!("signal {number} stopped the run"),
        );
        let title = "specrun".to_owned();
        remarks.push(Remark {
            severity: Severity::Error,
            rule: "exit",
            title,
            message,
            place: None,
            is_of_test: false,
        });
    }
    remarks
}

/// One line with no word of a user's in it.
pub fn summary(report: &Report, view: &View) -> String {
    let mut parts: Vec<String> = report.gate.iter().map(|gate| gate.verdict.name().to_uppercase()).collect();
    parts.extend(report.gate.iter().filter_map(|gate| gate.score.total).map(|score| format!("score {score:.3}")));
    parts.push(super::human::counts(&report.outcomes, view));
    parts.extend(report.gaps.iter().map(|gaps| crate::model::text::count(gaps.len(), "gap")));
    parts.retain(|part| !part.is_empty());
    let reads_red = match &report.gate {
        Some(gate) => gate.verdict.exit_code() != 0,
        None => {
            report.outcomes.iter().any(|outcome| outcome.status.is_red())
                || report.gaps.iter().any(|gaps| !gaps.is_empty())
        }
    };
    if report.exit_code() != 0 && !reads_red {
        parts.insert(0, "FAILED".to_owned());
    }
    if parts.is_empty() { "nothing is wrong".to_owned() } else { parts.join(", ") }
}
