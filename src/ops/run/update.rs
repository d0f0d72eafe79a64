//! `--update`: records what failing criteria printed as what they expect.

use crate::model::{Check, Criterion, Fault, Mend, MendedLine, NOT_UPDATED, Outcome, Report, Spec, Status, Test};
use crate::parse::transcript::without_break_after_ending;
use crate::parse::{self, rewrite};
use crate::project::tree;
use crate::sys::files;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Writes the mends in the report's outcomes, and turns those outcomes into passes.
pub fn apply(report: &mut Report) {
    let mut by_spec: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    let mut verdicts: Vec<(usize, Result<(), String>)> = Vec::new();
    for (index, (test, outcome)) in report.results().enumerate().filter(|(_, (_, outcome))| outcome.status.is_red()) {
        if !outcome.faults.is_empty() && outcome.faults.iter().all(|fault| fault.mend.is_some()) {
            by_spec.entry(test.spec.location.clone()).or_default().push(index);
        } else if outcome.faults.iter().any(|fault| !fault.diff.is_empty() || fault.mend.is_some())
            && !outcome.faults.iter().filter_map(|fault| fault.hint.as_ref()).any(|hint| hint.starts_with(NOT_UPDATED))
        {
            let why = if test.case.is_some() {
                "one row of `cases` cannot speak for the others"
            } else {
                "more than output is wrong, or the output cannot be recorded"
            };
            verdicts.push((index, Err(why.to_owned())));
        }
    }
    for indexes in by_spec.into_values() {
        verdicts.extend(update_spec(report, indexes));
    }
    for (index, verdict) in verdicts {
        let outcome = &mut report.outcomes[index];
        match verdict {
            Ok(()) => {
                *outcome =
                    Outcome { is_updated: true, duration: outcome.duration, ..Outcome::new(Status::Passed, "updated") }
            }
            Err(why) => outcome
                .faults
                .iter_mut()
                .rev()
                .take(1)
                .for_each(|fault: &mut Fault| fault.hint = Some(format!("{NOT_UPDATED}{why}"))),
        }
    }
}

fn mends(outcome: &Outcome) -> Vec<&Mend> {
    outcome.faults.iter().filter_map(|fault| fault.mend.as_ref()).collect()
}

fn update_spec(report: &Report, indexes: Vec<usize>) -> Vec<(usize, Result<(), String>)> {
    let spec = &report.tests[indexes[0]].spec;
    let lines: Vec<&str> = spec.text.split_inclusive('\n').collect();
    let (mut verdicts, mut planned) = (Vec::new(), Vec::new());
    for index in indexes {
        let (test, mends) = (&report.tests[index], mends(&report.outcomes[index]));
        match check_goldens(report, index).and_then(|()| rewrite::replacements(&lines, &test.criterion, &mends)) {
            Ok(replacements) => planned.push((index, replacements)),
            Err(why) => verdicts.push((index, Err(why))),
        }
    }
    let rewritten = |planned: &[(usize, Vec<rewrite::Replacement>)]| {
        let text = rewrite::apply(
            &spec.text,
            &mut planned.iter().flat_map(|(_, replacements)| replacements).collect::<Vec<_>>(),
        );
        let changed = planned.iter().map(|(index, _)| (&report.tests[*index], mends(&report.outcomes[*index])));
        reads_as_meant(spec, &text, changed.collect()).then_some(text)
    };
    let text = rewritten(&planned).or_else(|| {
        let unsound = planned.extract_if(.., |one| rewritten(std::slice::from_ref(one)).is_none());
        verdicts
            .extend(unsound.map(|(index, _)| (index, Err("the block would not read back as it should".to_owned()))));
        rewritten(&planned)
    });
    let written = match text {
        Some(text) if text == spec.text => Ok(()),
        Some(text) => {
            tree::replace_text(&spec.location, &spec.text, &text).map_err(|cause| format!("{}: {cause}", spec.path))
        }
        None => Err("the spec would not read back as it should".to_owned()),
    };
    verdicts.extend(
        planned
            .iter()
            .map(|(index, _)| (*index, written.clone().and_then(|()| write_goldens(&report.outcomes[*index])))),
    );
    verdicts
}

/// Whether the new text has the same criteria as the old, but for the mended expectations.
fn reads_as_meant(old: &Spec, text: &str, changed: Vec<(&Test, Vec<&Mend>)>) -> bool {
    let new = parse::spec(&old.path, text.to_owned(), &old.settings);
    let by_id: BTreeMap<&str, Vec<&Mend>> =
        changed.into_iter().map(|(test, mends)| (test.id.as_str(), mends)).collect();
    let essence = |criterion: &Criterion, mends: &[&Mend]| {
        let tidy = |text: &str| {
            if criterion.options.is_exact {
                without_break_after_ending(text).to_owned()
            } else {
                crate::expect::normalize(text)
            }
        };
        let mended = |old: &str, lines: Option<&Vec<MendedLine>>| {
            tidy(&lines.map_or(old.to_owned(), |lines| MendedLine::texts(lines, old).join("\n")))
        };
        let exit = |place: Option<usize>| {
            mends
                .iter()
                .find_map(|mend| if let Mend::Exit(own, code) = mend { (*own == place).then_some(*code) } else { None })
        };
        let mut keys = criterion.written.clone();
        keys.0.extend(exit(None).map(|code| ("exit", code.into())));
        for (key, value) in keys.0.iter_mut().filter(|(key, _)| matches!(**key, "stdout" | "stderr")) {
            let lines = mends
                .iter()
                .find_map(|mend| if let Mend::Key(own, lines) = mend { (own == key).then_some(lines) } else { None });
            *value = mended(value.as_str().unwrap_or_default(), lines).into();
        }
        let steps = if let Check::Transcript(steps) = &criterion.check { steps.as_slice() } else { &[] };
        let step = |(index, step): (usize, &crate::model::TranscriptStep)| {
            let lines = mends.iter().find_map(|mend| {
                if let Mend::Step(own, lines) = mend { (*own == index).then_some(lines) } else { None }
            });
            (
                step.command.text.clone(),
                exit(Some(index)).map_or(step.exit.clone(), |code| code.to_string()),
                mended(&step.expected(), lines),
            )
        };
        (
            criterion.id.clone(),
            keys,
            steps.iter().enumerate().map(step).collect::<Vec<_>>(),
            exchanges(criterion, mends),
        )
    };
    let meant = old
        .criteria
        .iter()
        .map(|criterion| essence(criterion, by_id.get(criterion.id.as_str()).map_or(&[], Vec::as_slice)));
    !new.is_invalid() && meant.eq(new.criteria.iter().map(|criterion| essence(criterion, &[])))
}

/// The requests and the responses of an `http` block, with these mends made.
fn exchanges(criterion: &Criterion, mends: &[&Mend]) -> Vec<[String; 2]> {
    let Check::Http(block) = &criterion.check else { return Vec::new() };
    let mut exchanges = block.exchanges.clone();
    for mend in mends {
        if let Mend::Body(index, lines) = mend
            && let Some(body) = exchanges.get_mut(*index).and_then(|exchange| exchange.response.body.as_mut())
        {
            body.text = MendedLine::texts(lines, &body.text).join("\n").trim_end().to_owned();
        }
    }
    exchanges.iter().map(|each| [each.request.to_string(), each.response.to_string().trim_end().to_owned()]).collect()
}

/// A golden file that two criteria read can take only an output that both printed.
fn check_goldens(report: &Report, index: usize) -> Result<(), String> {
    for mend in mends(&report.outcomes[index]) {
        let Mend::Golden { file, text, .. } = mend else { continue };
        for (test, outcome) in report.results().filter(|(test, _)| test.settled.is_none()) {
            let names = test.criterion.check.golden_files().into_iter();
            let folder = test.root.join(test.criterion.options.cwd.as_deref().unwrap_or_default());
            let readers = names
                .filter(|name| {
                    [folder.join(name), test.root.join(name)].iter().any(|path| crate::model::text::tidy(path) == *file)
                })
                .count();
            let agrees = |other: &&&Mend| matches!(other, Mend::Golden { file: own, text: printed, .. } if own == file && printed == text);
            if mends(outcome).iter().filter(agrees).count() < readers {
                return Err(format!("{} reads the same golden file, and printed something else", test.name));
            }
        }
    }
    Ok(())
}

fn write_goldens(outcome: &Outcome) -> Result<(), String> {
    for mend in mends(outcome) {
        if let Mend::Golden { file, before, text } = mend
            && std::fs::read(file).ok().as_deref() != Some(text.as_bytes())
        {
            files::replace(file, before.as_deref(), text.as_bytes())
                .map_err(|cause| format!("{}: {cause}", file.display()))?;
        }
    }
    Ok(())
}
