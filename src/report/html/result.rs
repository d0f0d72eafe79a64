//! What became of one test.

use super::suite_tests::MOST_FAULTS;
use super::text::shortened;
use super::tone::{Badge, Tone};
use super::{artifacts, evidence, page::Page, steps, suite_tests};
use crate::expect::without_colour;
use crate::model::text::{clip, duration};
use crate::model::{DiffLine, Excerpt, Fault, Level, Outcome, Provability, Side, Status};
use crate::parse::without_box;
use crate::report::failure::rerun_command;
use crate::report::style::{View, sign_of};
use serde_json::{Value as Json, json};

const MOST_DIFF_LINES: usize = 1000;
const EXCERPT_END: usize = 200;

pub fn badge(page: &Page, index: usize) -> Option<Badge> {
    if let Some(proof) = page.report.proofs.get(index) {
        let tone = match proof.result {
            Provability::Proven => Tone::Good,
            Provability::Untried => Tone::Plain,
            Provability::Vacuous | Provability::Broken => Tone::Bad,
        };
        return Some(tone.badge(proof.result.name()));
    }
    let outcome = page.report.outcomes.get(index)?;
    let tone = match outcome.status {
        _ if outcome.not_run => return Some(Tone::Plain.badge("not run")),
        Status::Passed if outcome.is_stale() => return Some(Tone::Open.badge("stale")),
        Status::Passed if outcome.is_doubted() => return Some(Badge { tone: Tone::Open, sign: "?", word: "doubted" }),
        Status::Skipped => return Some(Tone::Plain.badge("skipped")),
        Status::Passed => Tone::Good,
        Status::Failed | Status::Error => Tone::Bad,
        Status::Pending | Status::Manual => Tone::Open,
    };
    Some(Badge { tone, sign: sign_of(outcome.status), word: outcome.status.name() })
}

pub fn worst(page: &Page, tests: &[usize]) -> Option<Badge> {
    tests.iter().filter_map(|index| badge(page, *index)).max()
}

/// Whether the filter for failures keeps it: it is red, or it holds the gate shut.
pub fn fails(page: &Page, index: usize) -> bool {
    badge(page, index).is_some_and(|badge| badge.tone == Tone::Bad)
        || page.blocking.contains(page.report.tests[index].name.as_str())
}

pub fn result(page: &Page, index: usize) -> Json {
    let (test, outcome) = (&page.report.tests[index], page.report.outcomes.get(index));
    let criterion = &test.criterion;
    let has = |is: fn(&Outcome) -> bool| outcome.is_some_and(is);
    let level = Some(criterion.level()).filter(|level| *level != Level::Must).map(Level::name);
    let marks = [
        (page.blocking.contains(test.name.as_str()), "blocks the gate"),
        (has(Outcome::is_flaky), "flaky"),
        (has(|outcome| outcome.is_updated), "updated"),
        (has(|outcome| outcome.is_partial), "met in part"),
        (has(|outcome| outcome.is_blocked), "blocked"),
        (outcome.is_none() && criterion.pending().is_some(), "pending"),
    ];
    let tags = level.into_iter().chain(criterion.options.layer.as_deref()).chain(criterion.options.journey.as_deref());
    let tags: Vec<&str> = tags.chain(marks.iter().filter(|(applies, _)| *applies).map(|(_, mark)| *mark)).collect();
    let faults = outcome.map_or(&[][..], |outcome| &outcome.faults);
    let message =
        outcome.map(|outcome| &outcome.message).filter(|own| faults.iter().all(|fault| fault.message != **own));
    let is_unplaced = test.is_synthetic() || criterion.fence.body.is_empty();
    let view = View { current: test.root.to_path_buf(), ..View::default() };
    let variable = |(name, value): &(String, String)| json!({"name": name, "value": value});
    let mut shown_faults: Vec<Json> = faults.iter().take(MOST_FAULTS).map(|each| fault(page, each)).collect();
    let mut artifacts = outcome.map(|outcome| artifacts::all(page, test, outcome)).unwrap_or_default();
    let steps = outcome.map(|outcome| steps::list(outcome, criterion.line(), &mut shown_faults, &mut artifacts));
    json!({
        "index": index,
        "id": test.id,
        "badge": badge(page, index).map(Badge::json),
        "fails": fails(page, index),
        "tags": tags,
        "text": (criterion.text != test.id && (is_unplaced || criterion.options.text.is_some())).then_some(without_box(&criterion.text)),
        "case": test.case().iter().flat_map(|case| &case.variables).map(variable).collect::<Json>(),
        "duration": outcome.filter(|each| each.duration.as_millis() > 0).map(|each| duration(each.duration)),
        "message": page.report.proofs.get(index).map(|proof| &proof.why).or(message),
        "steps": steps,
        "faults": shown_faults,
        "more_faults": faults.len().saturating_sub(MOST_FAULTS),
        "doubts": outcome.iter().flat_map(|outcome| &outcome.doubts).map(crate::report::json::doubt).collect::<Json>(),
        "tests": outcome.and_then(|outcome| suite_tests::list(page, outcome)),
        "artifacts": artifacts,
        "artifact_notes": outcome.map(|outcome| &outcome.artifact_notes),
        "kept": outcome.and_then(|outcome| outcome.kept.as_ref()).map(|folder| folder.to_string_lossy()),
        "rerun": has(|outcome| outcome.status.is_red()).then(|| rerun_command(test, &view)),
        "evidence": outcome.and_then(|each| each.provenance.as_ref()).map(|each| evidence::evidence(page, each)),
    })
}

/// Text is masked before it is cut, so that no half of a secret is left.
fn fault(page: &Page, fault: &Fault) -> Json {
    let diff_line = |line: &DiffLine| {
        let side = match line.side {
            Side::Expected => "expected",
            Side::Actual => "actual",
            Side::Both | Side::Elided => "same",
        };
        json!({"side": side, "sign": line.side.sign(), "text": clip(&page.sanitizer.mask(&line.text), 2000)})
    };
    let excerpt = |Excerpt { label, text }: &Excerpt| {
        let text = page.sanitizer.mask(&without_colour(text));
        json!({"label": label, "text": shortened(&text, EXCERPT_END)})
    };
    json!({
        "message": fault.message,
        "line": fault.line,
        "command": fault.command,
        "hint": fault.hint,
        "diff": fault.diff.iter().take(MOST_DIFF_LINES).map(diff_line).collect::<Json>(),
        "more_diff": fault.diff.len().saturating_sub(MOST_DIFF_LINES),
        "output": fault.excerpts.iter().map(excerpt).collect::<Json>(),
    })
}
