//! All that stands above the specs: the verdict, and what the command found.

use super::page::Page;
use super::progress;
use super::result;
use super::tone::{Badge, Tone};
use crate::model::text::{count, duration};
use crate::model::{Change, Class, Completion, Diagnostic, Fix, Gap, Hunk, LogLine, Severity, Spec, Verdict, Waiver};
use crate::report::gate::minute;
use crate::report::style::View;
use crate::report::{doubts, human, verified};
use serde_json::{Value as Json, json};
use similar::{ChangeTag, TextDiff};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

pub fn head(page: &Page, specs: &[&Spec]) -> Json {
    let report = page.report;
    let mut tally: BTreeMap<Badge, usize> = BTreeMap::new();
    (0..report.tests.len()).filter_map(|index| result::badge(page, index)).for_each(|badge| {
        *tally.entry(badge).or_default() += 1;
    });
    let (tone, title, meaning) = headline(page, &tally);
    let score = report.gate.as_ref().map(|gate| &gate.score);
    let layer =
        |(name, score): &(&str, f64)| json!({"name": name, "score": format!("{score:.3}"), "width": score * 100.0});
    let forced = report.gate.as_ref().and_then(|gate| match &gate.completion {
        Some(Completion::Forced { by, reason }) => Some(json!({"by": by, "reason": reason})),
        _ => None,
    });
    let mut facts = match specs {
        [] => Vec::new(),
        [only] => vec![only.path.clone()],
        _ => vec![count(specs.len(), "spec")],
    };
    facts.extend((!report.tests.is_empty()).then(|| count(report.tests.len(), "criterion")));
    facts.extend((report.duration.as_millis() > 0).then(|| duration(report.duration)));
    json!({
        "badge": tone.badge("").json(),
        "title": title,
        "meaning": meaning,
        "facts": facts,
        "meters": progress::meters(report),
        "is_complete": verified::is_complete(report),
        "tally": progress::shares(&Vec::from_iter(tally)),
        "score": score.and_then(|score| score.total).map(|total| format!("{total:.3}")),
        "layers": score.iter().flat_map(|score| &score.layers).map(layer).collect::<Json>(),
        "forced": forced,
        "failures": (0..report.tests.len()).filter(|index| result::fails(page, *index)).count(),
    })
}

/// The page's colour, its title and a sentence. It is green only when something was checked and nothing is amiss.
fn headline(page: &Page, tally: &BTreeMap<Badge, usize>) -> (Tone, String, &'static str) {
    let report = page.report;
    let errors = report.diagnostics.iter().filter(|each| each.is_error()).count();
    if report.signal.is_some() {
        return (Tone::Bad, "Interrupted".into(), "The run was stopped, so these results are not complete.");
    } else if errors > 0 {
        return (Tone::Bad, count(errors, "error"), "Not everything could be checked. Mend the errors first.");
    }
    if let Some(gate) = &report.gate {
        let (tone, word, meaning) = match gate.verdict {
            Verdict::Accept if !verified::is_complete(report) => {
                (Tone::Open, "Accept", "Nothing holds the gate shut, but not everything is verified.")
            }
            Verdict::Accept => (Tone::Good, "Accept", "The work meets its spec."),
            Verdict::Revise => (Tone::Bad, "Revise", "There is work left before the spec is met."),
            Verdict::Block if gate.is_stalled => (Tone::Open, "Block", "The attempts have run out."),
            Verdict::Block => (Tone::Open, "Block", "What is left takes a person or another machine."),
        };
        return match gate.completion {
            Some(Completion::Earned) => (tone, word.into(), "The work meets its spec, which is now marked done."),
            Some(Completion::Forced { .. }) => (tone.max(Tone::Open), format!("{word}, but forced to done"), meaning),
            None => (tone, word.into(), meaning),
        };
    }
    let tone = if report.exit_code() == 0 { Tone::Good } else { Tone::Bad };
    let number = |tone: Tone| tally.iter().filter(|(badge, _)| badge.tone == tone).map(|(_, n)| n).sum::<usize>();
    let (good, bad) = (number(Tone::Good), number(Tone::Bad));
    if !report.proofs.is_empty() {
        let title = format!("{good} of {} proven", report.proofs.len());
        let tone = if good < report.proofs.len() { tone.max(Tone::Open) } else { tone };
        (tone, title, "A criterion is proven once it has been seen to fail where it should.")
    } else if !report.outcomes.is_empty() {
        let title = human::counts(&report.outcomes, &View::default());
        let (least, meaning) = match (good, bad) {
            (_, 1..) => (Tone::Bad, "Each failure is shown at its place in the spec."),
            _ if report.outcomes.iter().any(|outcome| outcome.is_doubted()) => {
                (Tone::Open, "Nothing failed, but there is reason to distrust a pass.")
            }
            (0, _) => (Tone::Open, "Nothing was checked."),
            _ if good < report.outcomes.len() => (Tone::Open, "Nothing failed, but not everything was checked."),
            _ if !verified::is_complete(report) => (Tone::Open, "Nothing failed, but not everything is verified."),
            _ => (Tone::Good, "Every criterion that was selected holds."),
        };
        let recorded = "These are the last recorded results. Nothing was run for this report.";
        (tone.max(least), title, if report.is_retrospect { recorded } else { meaning })
    } else if let Some(changes) = &report.changes {
        let meaning = match changes.iter().any(Change::needs_person) {
            true => "A person must approve what was changed or loosened.",
            false => "No change waits for a person.",
        };
        // There is no change either where there is no baseline.
        let tone = if changes.is_empty() { Tone::Plain } else { tone };
        (tone, if changes.is_empty() { "No change".into() } else { count(changes.len(), "change") }, meaning)
    } else if let Some(gaps) = &report.gaps {
        let (tone, title) = match verified::reservation(report) {
            _ if !gaps.is_empty() => (tone, count(gaps.len(), "gap")),
            Some(why) => (tone.max(Tone::Open), format!("No gaps, but {why}")),
            None => (tone, "No gaps".into()),
        };
        (tone, title, "The specs were searched for what they leave unchecked. Nothing was run.")
    } else if let Some(log) = &report.log {
        (Tone::Plain, count(log.len(), "record"), "Nothing was run for this report.")
    } else if let Some(goal) = &report.goal {
        let title = goal.as_ref().map_or("No open goal", |goal| &goal.objective);
        (Tone::Plain, title.into(), "Nothing was run for this report.")
    } else {
        (Tone::Plain, count(report.tests.len(), "criterion"), "Nothing was run for this report.")
    }
}

pub fn findings(page: &Page, specs: &[&Spec]) -> Json {
    let report = page.report;
    let tests: HashMap<&str, usize> = report.tests.iter().map(|test| test.name.as_str()).zip(0..).collect();
    let fix = |fix: &Fix| {
        let place = fix.place.as_ref().and_then(|(location, line)| {
            let file = specs.iter().flat_map(|spec| spec.catalogs()).find(|file| file.location == *location)?;
            Some(format!("{}:{line}", file.path))
        });
        let anchor = tests.get(fix.of.as_str()).map(|index| format!("t{index}"));
        json!({"message": fix.message, "place": place, "anchor": anchor})
    };
    let left = report.goal.iter().flatten().flat_map(|goal| &goal.left);
    // The gate makes a fix of each gap, and gaps have a list of their own.
    let gaps: HashSet<&String> = report.gaps.iter().flatten().map(|gap| &gap.message).collect();
    let fixes = report.gate.iter().flat_map(|gate| &gate.fixes).filter(|fix| !gaps.contains(&fix.message));
    let fixes: Vec<&Fix> = fixes.chain(left).collect();
    let notes = doubts::other_notes(report).chain(&report.notes);
    let fixes_for = |needs_person: bool| -> Json {
        fixes.iter().filter(|each| each.needs_person == needs_person).map(|each| fix(each)).collect()
    };
    let doubts = report.results().enumerate().flat_map(|(index, (test, outcome))| {
        outcome.doubts.iter().map(move |doubt| {
            let place = format!("{}:{}", test.spec.path, doubt.line);
            json!({"index": index, "name": test.name, "message": doubt.message, "place": place})
        })
    });
    json!({
        "doubts": doubts.collect::<Json>(),
        "diagnostics": report.diagnostics.iter().map(diagnostic).collect::<Json>(),
        "fixes": fixes_for(false),
        "waits": fixes_for(true),
        "changes": report.changes.iter().flatten().map(|each| change(page, each)).collect::<Json>(),
        "gaps": report.gaps.iter().flatten().map(gap).collect::<Json>(),
        "waivers": report.waivers.iter().map(waiver).collect::<Json>(),
        "hunks": report.hunks.iter().flatten().map(hunk).collect::<Json>(),
        "notes": notes.collect::<Vec<_>>(),
        "records": report.log.iter().flatten().map(record).collect::<Json>(),
    })
}

fn hunk(Hunk { file, line, summary, missed_by, .. }: &Hunk) -> Json {
    let badge = if missed_by.is_empty() { Tone::Open.badge("untested") } else { Tone::Good.badge("tested") };
    json!({"badge": badge.json(), "summary": summary, "place": format!("{file}:{line}"), "tests": missed_by.join(", ")})
}

fn diagnostic(diagnostic: &Diagnostic) -> Json {
    let Diagnostic { severity, message, hint, file, line, source_line, .. } = diagnostic;
    let tone = match severity {
        Severity::Error => Tone::Bad,
        Severity::Warning => Tone::Open,
        Severity::Note => Tone::Plain,
    };
    let (badge, place) = (tone.badge(severity.name()).json(), (!file.is_empty()).then(|| format!("{file}:{line}")));
    json!({"badge": badge, "message": message, "hint": hint, "place": place, "source": source_line.trim()})
}

fn change(page: &Page, change: &Change) -> Json {
    let tone = match change.class {
        Class::Added | Class::Tightened => Tone::Good,
        _ if !change.needs_person() => Tone::Plain,
        Class::Changed => Tone::Open,
        Class::Loosened => Tone::Bad,
    };
    // A secret with a space in it would be cut into words.
    let (before, after) = (page.sanitizer.mask(&change.before), page.sanitizer.mask(&change.after));
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_words(&before, &after);
    let mut runs: Vec<(&str, String)> = Vec::new();
    for word in diff.iter_all_changes().filter(|_| change.class != Class::Added) {
        let element = match word.tag() {
            ChangeTag::Equal => "span",
            ChangeTag::Delete => "del",
            ChangeTag::Insert => "ins",
        };
        match runs.last_mut().filter(|(last, _)| *last == element) {
            Some((_, text)) => text.push_str(word.value()),
            None => runs.push((element, word.value().to_owned())),
        }
    }
    let (badge, Change { name, message, approved_by, .. }) = (tone.badge(change.class.name()).json(), change);
    json!({"badge": badge, "name": name, "message": message, "approved_by": approved_by, "runs": runs})
}

fn gap(Gap { message, file, line, spec, block, .. }: &Gap) -> Json {
    json!({"message": message, "place": format!("{file}:{line}"), "spec": spec, "block": block})
}

fn waiver(Waiver { of, reason, by, until, .. }: &Waiver) -> Json {
    json!({"of": of, "reason": reason, "by": by, "until": until})
}

fn record(LogLine { time, kind, by, summary, .. }: &LogLine) -> Json {
    json!({"time": minute(time), "kind": kind, "by": by, "summary": summary})
}
