//! What the ledger and the baselines leave for the gate.

use crate::model::text::quote;
use crate::model::{Fix, Spec};
use crate::ops::baseline::review::{Baselines, Review};
use crate::ops::baseline::since::Since;
use crate::ops::ledger::suggest;
use crate::plan::History;
use crate::policy::form::criteria_digest;
use std::sync::Arc;

pub fn check(specs: &[Arc<Spec>], history: &History, has_person: bool, fixes: &mut Vec<Fix>, notes: &mut Vec<String>) {
    fixes.extend(history.ledger.damage.iter().map(|damage| {
        Fix::wait(&damage.file, format!("{}: {}", damage.file, damage.message)).at(&damage.location, damage.line)
    }));
    for spec in specs {
        let signers = history.signers(spec);
        let is_vouched = || {
            history.completions(spec).any(|(entry, done)| {
                done.criteria.contains(&criteria_digest(spec)) && history.is_persons(entry, signers.as_deref())
            })
        };
        if let Some(file) = spec.risky_file().filter(|_| !has_person && !is_vouched()) {
            let message = format!(
                "{file} has `risk: high`, so a person must call {} done: `specrun done {} --as human`",
                if file == spec.path { "it" } else { &spec.path },
                quote(&spec.path)
            );
            fixes.push(Fix::wait(&spec.path, message));
        }
        match history.completions(spec).next() {
            Some((entry, done)) => notes.extend(
                done.forced
                    .iter()
                    .map(|reason| format!("{} was forced to done by {}: {reason}", spec.path, entry.record.by)),
            ),
            None if spec.says_done() => {
                notes.push(format!("{} says `status: done`, and the ledger has no record of that.", spec.path))
            }
            None => {}
        }
    }
}

pub fn check_changes(
    specs: &[Arc<Spec>],
    baselines: &Baselines<'_>,
    review: &Review,
    since: Option<&Since>,
    fixes: &mut Vec<Fix>,
) {
    let history = baselines.history;
    for change in review.changes.iter().filter(|change| change.needs_person()) {
        let what = format!("{} is {}: {}", change.name, change.class.name(), change.message);
        let fix = match history.goal().is_some_and(|(_, goal)| goal.forms.iter().any(|form| form.path == change.spec)) {
            true => Fix::mend(&change.name, format!("{what}; restore it (`specrun diff` shows how it was)")),
            false => Fix::wait(
                &change.name,
                format!(
                    "{what}; restore it, or have a person run `{}`",
                    baselines.approve_command([change.spec.as_str()])
                ),
            ),
        };
        fixes.push(Fix { place: change.line.map(|line| (history.project.location_of(&change.spec), line)), ..fix });
    }
    for spec in specs.iter().filter(|spec| spec.settings.policy.needs_approval && !review.approved.contains(&spec.path))
    {
        fixes.push(Fix::wait(
            &spec.path,
            format!("{} needs a person's approval: `specrun approve {}`", spec.path, quote(&spec.path)),
        ));
    }
    let is_lost_record = |path: &&String| {
        path.starts_with(".specrun/ledger/")
            && !path.contains("-results-")
            && !path.contains("-attempt-")
            && !history.project.location_of(path).exists()
    };
    for path in since.iter().flat_map(|since| &since.changed).filter(is_lost_record) {
        fixes.push(Fix::mend(path, format!("{path} was removed from the ledger: restore it")));
    }
    let is_concerned = |path: &str| specs.iter().any(|spec| spec.catalogs().any(|catalog| catalog.path == path));
    for (number, entry, suggestion) in
        suggest::open(history).into_iter().filter(|(_, _, suggestion)| is_concerned(&suggestion.spec))
    {
        let name = format!("{}::{}", suggestion.spec, suggestion.id);
        let how = match suggest::is_accepted(history, entry) {
            true => "it was accepted, and the spec asks the same as before, so make the edit".to_owned(),
            false => format!("decide it with `specrun suggest --accept {number}` or `--reject {number} --reason TEXT`"),
        };
        fixes.push(Fix::mend(&name, format!("suggestion {number} on {name} is open ({}): {how}", suggestion.text)));
    }
}
