//! The words for how much is verified, and for why no gap may mean little.

use super::style::{GREEN, RED, View, YELLOW};
use crate::model::text::count;
use crate::model::{Report, Standing, Tally};
use anstyle::Style;

/// A report that only looks at the specs would always say that nothing is verified.
pub fn has_results(report: &Report) -> bool {
    report.proofs.is_empty() && (!report.outcomes.is_empty() || report.gate.is_some() || report.is_retrospect)
}

/// The requirements and the statements, as far as the specs define any.
pub fn tallies(report: &Report) -> Vec<(&'static str, Tally)> {
    let summary = report.summary();
    let both = [("requirement", summary.requirements), ("statement", summary.statements)];
    both.into_iter().filter(|(_, tally)| tally.total > 0 && has_results(report)).collect()
}

pub fn is_complete(report: &Report) -> bool {
    tallies(report).iter().all(|(_, tally)| tally.verified == tally.total)
}

pub fn phrase(noun: &str, Tally { verified, total }: Tally) -> String {
    format!("{verified} of {} verified", count(total, noun))
}

/// Such as "3 of 39 requirements verified, 5 of 174 statements verified".
pub fn words(report: &Report) -> Option<String> {
    let phrases: Vec<String> = tallies(report).into_iter().map(|(noun, tally)| phrase(noun, tally)).collect();
    (!phrases.is_empty()).then(|| phrases.join(", "))
}

/// The same as a line for a terminal. Scripts read `--quiet`, whose verdict stays the first line of a good run.
pub fn line(report: &Report, view: &View) -> String {
    let style = if is_complete(report) { GREEN } else { YELLOW }.bold();
    let words = words(report).filter(|_| !view.is_quiet && !view.has_own_lead);
    words.map(|words| view.paint(style, &words) + "\n").unwrap_or_default()
}

/// Why "No gaps" means less than it seems to, in words that follow "but".
pub fn reservation(report: &Report) -> Option<String> {
    let is_any_due = report.ids.iter().any(|id| id.is_due) || report.statements.iter().any(|entry| entry.is_due);
    let criteria = || report.tests.iter().filter(|test| !test.is_synthetic());
    let (pending, total) = (criteria().filter(|test| test.criterion.pending().is_some()).count(), criteria().count());
    let waiting = match pending {
        0 if total == 0 && report.ids.iter().any(|id| !id.criteria.is_empty()) => {
            Some("the criteria are in other specs, where they may be pending".to_owned())
        }
        0 => None,
        _ if pending == total => Some("every criterion is pending".to_owned()),
        _ => Some(format!("{pending} of {total} criteria {} pending", if pending == 1 { "is" } else { "are" })),
    };
    let reasons: Vec<String> = (!is_any_due).then(|| "nothing is due".to_owned()).into_iter().chain(waiting).collect();
    (!reasons.is_empty()).then(|| reasons.join(" and "))
}

pub fn colour_of(standing: Standing) -> Style {
    match standing {
        Standing::Verified => GREEN,
        Standing::Failing => RED.bold(),
        Standing::Unchecked => YELLOW,
    }
}
