//! Whether a criterion got tighter or looser.

use crate::model::keys::{self, CRITERION};
use crate::model::{CheckKey, Class};
use crate::parse::shell::without_idle_blanks;
use crate::policy::checks;
use crate::policy::form::CriterionForm;
use crate::policy::order::{Edit, Reasons, by_inclusion, describe, reversed, tighter_if, words};
use serde_json::Value;
use std::collections::BTreeSet;

/// What it runs or looks for, without what it expects.
pub fn command_of(form: &CriterionForm) -> String {
    let stated = ["run", "scan", "file", "grep", "tests"].iter().filter_map(|key| form.keys.get(*key)).map(words);
    format!(
        "{} {:?}",
        form.check,
        stated
            .chain(form.transcript.iter().map(|[command, ..]| command.clone()))
            .chain(checks::http::requests_of(form))
            .chain(checks::browser::actions_of(form))
            .collect::<Vec<_>>()
    )
}

/// The criterion as lines, for a diff of words.
pub fn in_words(form: &CriterionForm) -> String {
    let mut lines: Vec<String> = (form.check == "judge").then(|| form.text.clone()).into_iter().collect();
    let covered: Vec<&str> = form.covers.iter().map(|id| id.rsplit("::").next().unwrap_or(id)).collect();
    lines.extend((!covered.is_empty()).then(|| format!("covers: {}", covered.join(", "))));
    let value =
        |key: &str, value: &Value| if matches!(key, "timeout" | "wait") { format!("{value}ms") } else { words(value) };
    lines.extend(form.keys.iter().map(|(key, stated)| format!("{key}: {}", value(key, stated))));
    for [command, output, exit] in &form.transcript {
        lines.extend([
            format!("$ {command}"),
            output.clone(),
            if exit == "0" { String::new() } else { format!("[exit {exit}]") },
        ]);
    }
    lines.extend(form.cases.iter().map(|row| {
        format!("case: {}", row.iter().map(|(name, cell)| format!("{name}={cell}")).collect::<Vec<_>>().join(" "))
    }));
    for support in &form.supports {
        let keys =
            support["keys"].as_object().into_iter().flatten().map(|(key, value)| format!(" {key}={}", words(value)));
        let path = support["path"].as_str().map(|path| format!(" {path}")).unwrap_or_default();
        lines.push(format!(
            "{}{path}{}: {}",
            words(&support["role"]),
            keys.collect::<String>(),
            words(&support["body"]).trim_end()
        ));
    }
    lines.retain(|line| !line.is_empty());
    lines.join("\n")
}

/// Whether it is a pending block with no check.
pub fn is_empty(form: &CriterionForm) -> bool {
    form.check == "none" && form.keys.contains_key("pending")
}

/// Editors and formatters take the blanks off the ends of lines.
fn with_tidy_shell_text(form: &CriterionForm) -> CriterionForm {
    let mut form = form.clone();
    let is_shell = matches!(&*form.check, "run" | "scan");
    let checks = form.keys.iter_mut().filter(|(key, _)| is_shell && matches!(key.as_str(), "run" | "scan"));
    let supports = form.supports.iter_mut().filter(|it| it["path"].is_null() && it["language"].is_null());
    for text in checks.map(|(_, text)| text).chain(supports.map(|support| &mut support["body"])) {
        *text = text.as_str().map_or_else(|| text.clone(), |text| without_idle_blanks(text).into());
    }
    form.transcript.iter_mut().for_each(|[command, ..]| *command = without_idle_blanks(command));
    form
}

pub fn compare(old: &CriterionForm, new: &CriterionForm) -> Reasons {
    if old == new {
        return Reasons::new();
    }
    let (old, new) = (&with_tidy_shell_text(old), &with_tidy_shell_text(new));
    if !is_empty(old) || new.check == "none" {
        return compare_parts(old, new);
    }
    // The check may bring whatever it needs to run, as a new criterion may. What the block did say still binds it,
    // and so do the defaults that decide how much it counts.
    let mut filled = CriterionForm { check: new.check.clone(), text: new.text.clone(), ..old.clone() };
    filled.transcript.clone_from(&new.transcript);
    let is_free = |key: &str| {
        !old.keys.contains_key(key)
            && !matches!(key, "level" | "layer" | "journey" | "weight" | "os" | "skip-unless" | "allow")
    };
    filled.keys.extend(new.keys.clone().into_iter().filter(|(key, _)| is_free(key)));
    if old.supports.iter().all(|support| new.supports.contains(support)) {
        filled.supports.clone_from(&new.supports);
    }
    (filled.earlier, filled.defers_ending) = (new.earlier.clone(), new.defers_ending);
    if old.cases.is_empty() {
        filled.cases.clone_from(&new.cases);
    }
    let mut reasons = vec![(Class::Tightened, "it was given a check".to_owned())];
    reasons.extend(compare_parts(&filled, new));
    reasons
}

fn compare_parts(old: &CriterionForm, new: &CriterionForm) -> Reasons {
    let mut reasons = Reasons::new();
    let mut note = |class: Option<Class>, reason: &str| reasons.extend(class.map(|class| (class, reason.to_owned())));
    if old.check != new.check {
        match new.check.as_str() {
            "judge" => note(Some(Class::Loosened), "a check that ran became a judge"),
            "none" => note(Some(Class::Loosened), "its check was removed"),
            _ => note(Some(Class::Changed), "it has another check"),
        }
    }
    note(
        (old.check == "judge" && old.text != new.text).then_some(Class::Changed),
        "the words that the judge goes by changed",
    );
    // To claim one more id closes a gap, and checks nothing more.
    note(
        by_inclusion(&old.covers, &new.covers)
            .map(|class| if class == Class::Tightened { Class::Changed } else { class }),
        "it covers other ids",
    );
    note((old.supports != new.supports).then_some(Class::Changed), "a setup, teardown, service or fixture changed");
    note((old.earlier != new.earlier).then_some(Class::Changed), "what runs before it in its chain changed");
    // A failure of a teardown goes to the last link, which may be one that counts for less.
    note(
        (new.defers_ending && !old.defers_ending).then_some(Class::Changed),
        "another criterion now runs before its teardown or its trap",
    );
    note(checks::transcript::compare(old, new), "its transcript changed");
    let rows = if old.cases.is_empty() == new.cases.is_empty() {
        by_inclusion(&old.cases, &new.cases)
    } else {
        Some(Class::Changed)
    };
    note(rows, "its cases changed");
    for key in old.keys.keys().chain(new.keys.keys()).collect::<BTreeSet<_>>() {
        let (before, after) = (old.keys.get(key), new.keys.get(key));
        let edit = Edit { key, old: before, new: after };
        let owner = keys::find(CRITERION, key).and_then(|key| key.checks.first().copied());
        let class = match CheckKey::named(owner.unwrap_or(key)) {
            _ if before == after => None,
            _ if key == "http" => checks::http::compare(edit, old),
            _ if key == "browser" => checks::browser::compare(edit, old),
            _ if key == "wait" => checks::browser::compare_wait(edit, old),
            Some(check) => checks::compare(check, edit, old),
            None => compare_option(edit),
        };
        // With another check, its keys differ as a matter of course.
        let is_implied = old.check != new.check && owner.is_some();
        note(class.filter(|_| !is_implied), &describe(&format!("`{key}`"), before, after));
    }
    reasons
}

/// For the keys that go with every check.
fn compare_option(edit: Edit<'_>) -> Option<Class> {
    let Edit { key, old, new } = edit;
    Some(match key {
        "level" => {
            let [old, new] =
                edit.texts().map(|text| ["could", "should"].iter().position(|level| *level == text).unwrap_or(2));
            if old == new { Class::Changed } else { tighter_if(new > old) }
        }
        "pending" | "allow-empty" => tighter_if(new.is_none()),
        // One code more is looser, whichever others went.
        "allow" => tighter_if(edit.by_items()? == Class::Loosened),
        // With either, a criterion that expects a failure may pass where it failed.
        "exact" if new.is_none() => Class::Loosened,
        "pipefail" if new.is_some() => Class::Loosened,
        "strip" | "keep-options" | "skip-exit" | "skip-status" if new.is_some() => Class::Loosened,
        "stream" if old.is_none() => Class::Loosened,
        "skip-exit" | "skip-status" => Class::Tightened,
        "retries" | "eventually" => reversed(edit.by_size(0.0)),
        "timeout" => reversed(edit.by_size(120_000.0)),
        "os" | "skip-unless" if old.is_none() || new.is_none() => tighter_if(new.is_none()),
        "os" => edit.by_items()?,
        // A job may select its criteria by tag.
        "tags" => edit.by_items().filter(|class| *class != Class::Tightened).map(|_| Class::Changed)?,
        _ => Class::Changed,
    })
}
