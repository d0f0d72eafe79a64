//! JUnit XML: a suite for each spec. What makes the exit code red without being a test is a failing case too, so that
//! a reader of this file alone never sees green for it.

use super::statements::Statements;
use super::style::View;
use super::{doubts, failure, remarks, verified};
use crate::model::text::visible;
use crate::model::{Artifact, Outcome, Report, Severity, Status, Test};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestRerun, TestSuite};

/// XML has no way to write most control characters, nor these two.
fn xml(text: &str) -> String {
    text.lines().map(visible).collect::<Vec<_>>().join("\n").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn case(test: &Test, outcome: &Outcome, view: &View) -> TestCase {
    let mut status = match outcome.status {
        Status::Passed if outcome.is_stale() => TestCaseStatus::skipped(),
        Status::Passed => TestCaseStatus::success(),
        Status::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Status::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::Pending | Status::Skipped | Status::Manual => TestCaseStatus::skipped(),
    };
    if outcome.status.is_red() {
        status
            .set_message(xml(&outcome.message))
            .set_description(xml(&failure::details(test, outcome, view).join("\n")));
    } else if let Some(why) = remarks::staleness(outcome) {
        status.set_message(format!("stale: {why}"));
    } else if outcome.is_flaky() {
        let mut rerun = TestRerun::new(NonSuccessKind::Failure);
        rerun.set_type("failed");
        status.add_reruns(std::iter::repeat_n(rerun, outcome.retries as usize));
    } else {
        status.set_message(xml(format!("{}: {}", outcome.status.name(), outcome.message).trim_end_matches([':', ' '])));
    }
    let mut case = TestCase::new(xml(&test.name), status);
    case.set_classname(xml(&test.spec.path)).set_time(outcome.duration);
    case.add_properties(test.criterion.covers.iter().map(|id| ("covers".to_owned(), xml(&id.id))));
    let mut output = Vec::new();
    if outcome.is_doubted() {
        case.add_properties(outcome.doubts.iter().map(|doubt| ("doubt", doubt.code.name())));
        output = doubts::details(test, outcome, view);
    }
    // Jenkins and GitLab find an attachment by such a line, from the top of the checkout.
    let attachment = |each: &Artifact| format!("[[ATTACHMENT|{}]]", remarks::path_in_repository(&each.location, view));
    output.extend(outcome.artifacts.iter().map(attachment).chain(outcome.artifact_notes.iter().cloned()));
    if !output.is_empty() {
        case.set_system_out(xml(&output.join("\n")));
    }
    case.extra.insert("file".into(), xml(&remarks::path_in_repository(&test.spec.location, view)).into());
    case.extra.insert("line".into(), test.criterion.line().to_string().into());
    case
}

fn waiver_property(waiver: &crate::model::Waiver) -> (String, String) {
    (xml(&format!("waiver of {}", waiver.of)), xml(&format!("{} (by {})", waiver.reason, waiver.by)))
}

/// The figures of the whole run. JUnit has properties only on a suite.
fn summary_properties(report: &Report) -> Vec<(String, String)> {
    let figures = verified::tallies(report).into_iter().flat_map(|(noun, tally)| {
        [(format!("{noun}s.verified"), tally.verified.to_string()), (format!("{noun}s.total"), tally.total.to_string())]
    });
    verified::words(report).map(|words| ("summary".to_owned(), words)).into_iter().chain(figures).collect()
}

/// A case for each result, which names the statements that it covers.
fn cases(report: &Report, view: &View) -> Vec<TestCase> {
    let mut cases: Vec<TestCase> = report.results().map(|(test, outcome)| case(test, outcome, view)).collect();
    let statements = Statements::new(report);
    let mut covered: Vec<_> = statements.all().collect();
    covered.sort_by_key(|each| (&each.entry.catalog.location, each.entry.index));
    for (entry, index) in covered.iter().flat_map(|each| each.tests.iter().map(|index| (each.entry, *index))) {
        if let Some(case) = cases.get_mut(index) {
            case.add_property(("statement".to_owned(), xml(&entry.statement().id)));
        }
    }
    cases
}

pub fn render(report: &Report, view: &View) -> String {
    document(report, view).to_string().unwrap_or_default()
}

/// Without what the schema of Jenkins's xUnit plug-in forbids: a case's place and properties, and the total of skips.
pub fn render_for_xunit(report: &Report, view: &View) -> String {
    let mut document = document(report, view);
    for case in document.test_suites.iter_mut().flat_map(|suite| &mut suite.test_cases) {
        case.extra.clear();
        case.properties.clear();
    }
    // The first is the root's, and the writer has no way to leave it out.
    let total = format!(" skipped=\"{}\"", document.skipped);
    document.to_string().unwrap_or_default().replacen(&total, "", 1)
}

fn document(report: &Report, view: &View) -> quick_junit::Report {
    let mut document = quick_junit::Report::new("specrun");
    let results: Vec<_> = report.results().collect();
    let (mut cases, mut summary) = (cases(report, view).into_iter(), summary_properties(report));
    for own in results.chunk_by(|(a, _), (b, _)| a.spec.location == b.spec.location) {
        let (mut suite, spec) = (TestSuite::new(xml(&own[0].0.spec.path)), &own[0].0.spec);
        suite.add_test_cases(cases.by_ref().take(own.len())).add_properties(std::mem::take(&mut summary));
        let waivers = report.waivers.iter().filter(|waiver| spec.settings.waivers.contains(waiver));
        suite.add_properties(waivers.map(waiver_property));
        suite.set_time(own.iter().map(|(_, outcome)| outcome.duration).sum());
        document.add_test_suite(suite);
    }
    let is_in_test = |remark: &remarks::Remark| {
        remark.is_of_test
            || results.iter().any(|(test, outcome)| {
                test.id == "invalid"
                    && outcome.status.is_red()
                    && remark.place.as_ref().is_some_and(|(file, _)| *file == test.spec.location)
            })
    };
    let further = remarks::all(report, view)
        .into_iter()
        .filter(|remark| remark.severity == Severity::Error && !is_in_test(remark));
    let mut suite = TestSuite::new("specrun");
    for remark in further {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(xml(&remark.message)).set_type(remark.rule);
        suite.add_test_case(TestCase::new(xml(&remark.title), status));
    }
    // With no test, no spec has a suite to hold its waivers and the summary.
    suite.add_properties(summary);
    suite.add_properties(report.waivers.iter().filter(|_| results.is_empty()).map(waiver_property));
    document.add_test_suites((!suite.test_cases.is_empty() || !suite.properties.is_empty()).then_some(suite));
    document.set_time(report.duration);
    document
}
