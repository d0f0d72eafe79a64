//! All that a report has to say about places in files, for the formats that are lists of such remarks.

use super::style::View;
use super::{failure, verified};
use crate::model::Severity::{self, Error, Note, Warning};
use crate::model::text::{count, squeeze};
use crate::model::{Completion, Doubt, Outcome, Report, Test, Waiver};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub struct Remark {
    pub severity: Severity,
    pub rule: &'static str,
    pub title: String,
    pub message: String,
    pub place: Option<(PathBuf, usize)>,
    /// It repeats the outcome of a test.
    pub is_of_test: bool,
    /// Its second line is the hint, which no format may leave out.
    pub is_doubt: bool,
}

/// A file's path from the top of its repository, which is how code hosts know it.
pub fn path_in_repository(location: &Path, view: &View) -> String {
    let top = crate::tools::git::top_of(location);
    crate::sys::files::relative(location, top.unwrap_or(&view.current))
}

/// Why a recorded pass no longer counts.
pub fn staleness(outcome: &Outcome) -> Option<String> {
    let change = outcome.provenance.as_ref()?.stale.filter(|_| outcome.is_stale_pass())?;
    Some(format!("its last pass no longer counts, since {change}"))
}

fn of_doubt(test: &Test, doubt: &Doubt) -> Remark {
    let (name, code) = (&test.name, doubt.code.name());
    Remark {
        severity: Warning,
        rule: code,
        title: format!("doubt: {name}"),
        message: format!("{name} is doubted ({code}): {}\nhint: {}", squeeze(&doubt.message), doubt.hint),
        place: Some((test.spec.location.clone(), doubt.line.max(1))),
        is_of_test: true,
        is_doubt: true,
    }
}

pub fn all(report: &Report, view: &View) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut add = |severity, rule, title: &str, message: String, place: Option<(&Path, usize)>| {
        let place = place.map(|(file, line)| (file.to_owned(), line.max(1)));
        let is_of_test = matches!(rule, "failed" | "error" | "flaky") && report.proofs.is_empty();
        remarks.push(Remark { severity, rule, title: title.to_owned(), message, place, is_of_test, is_doubt: false });
    };
    for (test, outcome) in report.results().filter(|(test, _)| test.id != "invalid") {
        let place = Some((
            test.spec.location.as_path(),
            outcome.faults.first().and_then(|fault| fault.line).unwrap_or(test.criterion.line()),
        ));
        if outcome.status.is_red() {
            let mut lines = failure::details(test, outcome, view);
            lines[0] = view.plain(&outcome.message);
            add(Error, outcome.status.name(), &test.name, lines.join("\n"), place);
        } else if let Some(why) = staleness(outcome) {
            add(Warning, "stale", &test.name, format!("{} is stale: {why}", test.name), place);
        } else if outcome.is_flaky() {
            add(Warning, "flaky", &test.name, outcome.message.clone(), place);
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
    let to_mend: Option<HashSet<&String>> =
        report.gate.as_ref().map(|gate| gate.fixes.iter().map(|fix| &fix.message).collect());
    for gap in report.gaps.iter().flatten() {
        // `--no-new-gaps` lets some stand.
        let severity = if to_mend.as_ref().is_none_or(|fixes| fixes.contains(&gap.message)) { Error } else { Note };
        add(
            severity,
            gap.rule.name(),
            &format!("gap: {}", gap.of),
            gap.message.clone(),
            Some((&gap.location, gap.line)),
        );
    }
    for (test, proof) in report.tests.iter().zip(&report.proofs).filter(|(_, proof)| proof.result.is_red()) {
        let (rule, place) = (proof.result.name(), Some((test.spec.location.as_path(), test.criterion.line())));
        add(Error, rule, &test.name, format!("{rule}: {}", proof.why), place);
    }
    for hunk in report.hunks.iter().flatten().filter(|hunk| hunk.missed_by.is_empty()) {
        let message = format!("no test fails without this change: {}", hunk.summary);
        add(Note, "untested-change", "untested change", message, Some((&hunk.location, hunk.line)));
    }
    let file = |path: &str| report.specs.iter().find(|spec| spec.path == path).map(|spec| spec.location.as_path());
    for change in report.changes.iter().flatten().filter(|change| change.needs_person() && report.gate.is_none()) {
        let (rule, place) = (change.class.name(), file(&change.spec).zip(change.line.or(Some(1))));
        add(Error, rule, &change.name, format!("{rule}: {}", change.message), place);
    }
    for Waiver { of, by, reason, file: path, line, .. } in &report.waivers {
        let message = format!("{of} is waived by {by}: {reason}");
        add(Note, "waiver", &format!("waived: {of}"), message, file(path).zip(Some(*line)));
    }
    if let Some(gate) = &report.gate {
        let is_said = |fix: &&crate::model::Fix| {
            report.gaps.iter().flatten().any(|gap| gap.message == fix.message)
                || report.results().any(|(test, outcome)| test.name == fix.of && outcome.status.is_red())
        };
        for fix in gate.fixes.iter().filter(|fix| !is_said(fix)) {
            let place = fix.place.as_ref().map(|(file, line)| (file.as_path(), *line));
            add(Error, "gate", &fix.of, fix.message.clone(), place);
        }
        if let Some(Completion::Forced { by, reason }) = &gate.completion {
            add(Warning, "forced", "forced", format!("done was forced by {by}: {reason}"), None);
        }
    }
    for note in report.gate.iter().flat_map(|gate| &gate.notes).chain(&report.notes) {
        add(Note, "note", "note", note.clone(), None);
    }
    let not_run = report.outcomes.iter().filter(|outcome| outcome.not_run).count();
    if not_run > 0 && !report.is_retrospect {
        add(Error, "not-run", "not run", format!("the run stopped with {} not run", count(not_run, "criterion")), None);
    }
    remarks.extend(report.results().flat_map(|(test, outcome)| outcome.doubts.iter().map(|each| of_doubt(test, each))));
    let is_explained = remarks.iter().any(|remark| remark.severity == Error);
    if report.signal.is_some() || (report.exit_code() != 0 && !is_explained) {
        let message = report.signal.map_or_else(
            || format!("specrun ended with exit code {}", report.exit_code()),
            |number| format!("signal {number} stopped the run"),
        );
        let title = "specrun".to_owned();
        remarks.push(Remark {
            severity: Error,
            rule: "exit",
            title,
            message,
            place: None,
            is_of_test: false,
            is_doubt: false,
        });
    }
    remarks
}

/// One line with no word of a user's in it.
pub fn summary(report: &Report, view: &View) -> String {
    let mut parts: Vec<String> = report.gate.iter().map(|gate| gate.verdict.name().to_uppercase()).collect();
    parts.extend(report.gate.iter().filter_map(|gate| gate.score.total).map(|score| format!("score {score:.3}")));
    parts.push(super::human::counts(&report.outcomes, view));
    parts.extend(report.gaps.iter().map(|gaps| count(gaps.len(), "gap")));
    let is_gapless = report.gate.is_none() && report.exit_code() == 0 && report.gaps.is_some();
    parts.extend(verified::reservation(report).filter(|_| is_gapless).map(|why| format!("but {why}")));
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
