//! The rules for a transcript.

use super::idle::{shell_can_fail, takes_anything};
use crate::model::{Class, CriterionOptions, TranscriptStep};
use crate::policy::form::CriterionForm;

pub fn can_fail(steps: &[TranscriptStep], options: &CriterionOptions) -> bool {
    steps.iter().any(|step| {
        let (command, expected) = (&step.command.text, step.expected());
        // That a command prints nothing says little once `|| true` has swallowed its status.
        let is_muted = expected.trim().is_empty() && command.contains("||");
        step.exit != "0" || shell_can_fail(command, false, !is_muted && !takes_anything(&expected), options)
    })
}

pub fn compare(old: &CriterionForm, new: &CriterionForm) -> Option<Class> {
    // What runs after the last command (a trap, a teardown) could be mended by a command that is added at the end.
    let ends_plainly = old.supports.iter().all(|support| support["role"] == "fixture")
        && !old.transcript.iter().any(|[command, ..]| command.contains("trap"));
    match (old.transcript.as_slice(), new.transcript.as_slice()) {
        (before, after) if before == after => None,
        ([], _) | (_, []) => Some(Class::Changed),
        (before, after) if after.starts_with(before) && ends_plainly => Some(Class::Tightened),
        (before, after) if before.starts_with(after) => Some(Class::Loosened),
        (before, after) => {
            let drops_output = |(old, new): (&[String; 3], &[String; 3])| {
                old == new || (old[0] == new[0] && old[2] == new[2] && new[1] == "...")
            };
            Some(if before.len() == after.len() && before.iter().zip(after).all(drops_output) {
                Class::Loosened
            } else {
                Class::Changed
            })
        }
    }
}
