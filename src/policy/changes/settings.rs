//! Whether a setting got tighter or looser.

use crate::model::Class;
use crate::policy::order::{by_inclusion, items, reversed, tighter_if};
use serde_json::Value;

/// Whether it says what is asked, and not how criteria run.
pub fn is_rule(name: &str) -> bool {
    ["policy.", "waiver of ", "check-inputs."].iter().any(|start| name.starts_with(start))
        || matches!(name, "strict" | "signers" | "protect" | "scope" | "out-of-scope")
}

pub fn classify(name: &str, old: Option<&Value>, new: Option<&Value>) -> Option<Class> {
    let number = |value: Option<&Value>| value.and_then(Value::as_f64).unwrap_or(0.0);
    let is_quota =
        name == "policy.min-score" || name.starts_with("policy.layers.") || name.starts_with("policy.journeys.");
    Some(match name {
        _ if is_quota && number(new) == number(old) => return None,
        _ if is_quota => tighter_if(number(new) > number(old)),
        _ if name.starts_with("waiver of ") => reversed(by_inclusion(items(old), items(new))?),
        _ if name.starts_with("suites.") => old.zip(new).map_or(Class::Changed, |(old, new)| of_suite(old, new)),
        "policy.agent-force" => tighter_if(new.is_none()),
        "protect" | "out-of-scope" | "policy.documents" => by_inclusion(items(old), items(new))?,
        // A narrower scope also narrows the files that make an attestation stale.
        "scope" if new.is_none() || (old.is_some() && by_inclusion(items(old), items(new))? == Class::Tightened) => {
            Class::Loosened
        }
        "strict" | "risk" | "discovery" | "signers" | "policy.judged" | "policy.approval" | "policy.proven"
        | "policy.pages" | "policy.doubts" | "policy.statements"
            if old.is_none() || new.is_none() =>
        {
            tighter_if(old.is_none())
        }
        _ => Class::Changed,
    })
}

/// More `files` are more that the base's tests judge. Any other edit may change which tests run, and how.
fn of_suite(old: &Value, new: &Value) -> Class {
    let mut with_old_files = new.clone();
    match (old.get("files"), new.get("files")) {
        (Some(before), Some(after)) => {
            with_old_files["files"] = before.clone();
            let class = by_inclusion(items(Some(before)), items(Some(after)));
            class.filter(|_| with_old_files == *old).unwrap_or(Class::Changed)
        }
        _ => Class::Changed,
    }
}
