//! The steps of a journey, each with what it left and what went wrong at it.

use super::tone::Tone;
use crate::model::text::duration;
use crate::model::{Outcome, StepOutcome, StepStatus};
use serde_json::{Value as Json, json};

/// Takes out of `faults` and `artifacts` those that belong to a step.
pub fn list(outcome: &Outcome, first_line: usize, faults: &mut Vec<Json>, artifacts: &mut Vec<Json>) -> Json {
    let step = |step: &StepOutcome| {
        let badge = match step.status {
            StepStatus::Passed => Tone::Good.badge("passed"),
            StepStatus::Failed => Tone::Bad.badge("failed"),
            StepStatus::NotReached => Tone::Plain.badge("not reached"),
        };
        let has_failed = step.status == StepStatus::Failed;
        let is_own = |artifact: &mut Json| step.artifacts.iter().any(|name| artifact["name"] == *name);
        let mut own: Json = faults.extract_if(.., |fault| has_failed && fault["line"] == step.line).collect();
        // The step itself says these.
        let start = format!("`{}`: ", step.text);
        for fault in own.as_array_mut().into_iter().flatten() {
            (fault["line"], fault["command"]) = (Json::Null, Json::Null);
            if let Some(reason) = fault["message"].as_str().and_then(|message| message.strip_prefix(&start)) {
                fault["message"] = reason.into();
            }
        }
        json!({
            "line": step.line,
            "text": step.text,
            "badge": badge.json(),
            "has_passed": step.status == StepStatus::Passed,
            "duration": (step.status != StepStatus::NotReached).then(|| duration(step.duration)),
            "faults": own,
            "artifacts": artifacts.extract_if(.., is_own).collect::<Json>(),
        })
    };
    let mut own: Vec<Json> = outcome.steps.iter().map(step).collect();
    // A setup that went well would be the same under every journey.
    let is_routine = |step: &&StepOutcome| step.status == StepStatus::Passed && step.artifacts.is_empty();
    let of_setups: Vec<&StepOutcome> = outcome.steps.iter().take_while(|step| step.line < first_line).collect();
    let folded = if of_setups.iter().all(is_routine) { of_setups.len() } else { 0 };
    let setup: Json = own.drain(..folded).collect();
    json!({"setup": setup, "own": own})
}
