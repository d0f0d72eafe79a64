//! The contract: which files the work on a spec may change.

use crate::model::{Fix, Globs, SettingOptions, Spec, Test};
use crate::ops::baseline::since::Since;
use crate::plan::History;
use crate::store::Entry;
use std::collections::BTreeSet;
use std::sync::Arc;

fn globs(specs: &[&Arc<Spec>], of: fn(&SettingOptions) -> &[String]) -> Globs {
    Globs::checked(&specs.iter().flat_map(|spec| of(&spec.settings.options)).collect::<Vec<_>>())
}

pub fn check(
    specs: &[Arc<Spec>],
    history: &History,
    since: Option<&Since>,
    fixes: &mut Vec<Fix>,
    notes: &mut Vec<String>,
) {
    let open: Vec<&Arc<Spec>> = specs.iter().filter(|spec| history.completions(spec).next().is_none()).collect();
    let Some(since) = since else {
        let is_bound = open
            .iter()
            .any(|spec| spec.settings.options.scope.is_some() || !spec.settings.options.out_of_scope.is_empty());
        notes.extend(is_bound.then(|| {
            "The contract was not checked: it needs `--base REF` in a git repository, or a pinned goal.".to_owned()
        }));
        return;
    };
    for (path, setting) in breaches(&open, history, since) {
        fixes.push(Fix::mend(path, format!("{path} changed since {}, and {setting}: undo that", since.label)));
    }
    // The implementer can call `done`, so a contract that this very work ended must not go without a word.
    let is_new = |entry: &Entry| since.changed.contains(&entry.path());
    let just_done = |spec: &&Arc<Spec>| {
        !open.iter().any(|each| each.path == spec.path) && history.completions(spec).all(|(entry, _)| is_new(entry))
    };
    let unbound: Vec<&str> = breaches(&specs.iter().filter(just_done).collect::<Vec<_>>(), history, since)
        .into_iter()
        .map(|(path, _)| path)
        .collect();
    notes.extend((!unbound.is_empty()).then(|| {
        format!(
            "`done` has ended the contract since {}. It did not allow these changes: {}",
            since.label,
            unbound.join(", ")
        )
    }));
}

/// Each changed file that the specs do not allow, and why.
fn breaches<'a>(specs: &[&Arc<Spec>], history: &History, since: &'a Since) -> Vec<(&'a str, &'static str)> {
    let is_worked_on = |spec: &&Arc<Spec>| {
        since.changed.contains(&spec.path) || history.goal().is_some_and(|(_, goal)| goal.specs.contains(&spec.path))
    };
    let scoped = specs.iter().copied().filter(|spec| spec.settings.options.scope.is_some());
    let (worked_on, others): (Vec<&Arc<Spec>>, Vec<&Arc<Spec>>) = scoped.partition(is_worked_on);
    // Work on several specs at once may go wherever one of them allows. With no sign of which is meant, each holds.
    let groups: Vec<&[&Arc<Spec>]> = if worked_on.is_empty() { others.chunks(1).collect() } else { vec![&worked_on] };
    let scopes: Vec<Globs> = groups.into_iter().map(|specs| globs(specs, SettingOptions::scope)).collect();
    let (project, forbidden) = (&history.project, globs(specs, |options| &options.out_of_scope));
    let mut found = Vec::new();
    for path in &since.changed {
        let setting = match forbidden.matches(path) {
            true => "is `out-of-scope`",
            false if !scopes.iter().all(|scope| scope.matches(path)) => "is outside the `scope`",
            false => continue,
        };
        let file = project.location_of(path);
        let is_free = path.split('/').any(|part| part == crate::store::FOLDER) || project.is_spec(&file);
        found.extend((!is_free).then_some((path.as_str(), setting)));
    }
    found
}

/// A note on the changed files that a criterion's command names: editing a test script is a way to pass, too.
pub fn named_files(tests: &[Test], since: &Since) -> Option<String> {
    let mut words = BTreeSet::new();
    for criterion in tests.iter().map(|test| &test.criterion) {
        let scripts =
            criterion.check.scripts().into_iter().chain(criterion.supports.iter().map(|support| &support.body));
        let written = scripts
            .flat_map(|script| script.text.split(|c: char| c.is_whitespace() || "\"'`;|&<>()=:".contains(c)))
            .filter(|word| !word.is_empty());
        let folder = std::path::Path::new(criterion.options.cwd.as_deref().unwrap_or_default());
        let from_root = |word: &str| {
            crate::model::text::tidy(
                &folder.join(word.trim_start_matches("$SPECRUN_ROOT/").trim_start_matches("${SPECRUN_ROOT}/")),
            )
        };
        words.extend(written.map(|word| from_root(word).to_string_lossy().into_owned()));
    }
    let named: Vec<&str> = since.changed.intersection(&words).map(String::as_str).collect();
    (!named.is_empty()).then(|| format!("Changed since {}, and named by a command: {}", since.label, named.join(", ")))
}
