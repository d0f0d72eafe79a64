//! The contract: which files the work on a spec may change.

use crate::model::{Fix, Globs, SettingOptions, Spec, Test};
use crate::ops::baseline::{review::Baselines, since::Since};
use crate::plan::History;
use std::collections::BTreeSet;
use std::sync::Arc;

const FORBIDDEN: &str = "is `out-of-scope`";

fn globs(specs: &[&Arc<Spec>], of: fn(&SettingOptions) -> &[String]) -> Globs {
    Globs::checked(&specs.iter().flat_map(|spec| of(&spec.settings.options)).collect::<Vec<_>>())
}

pub fn check(
    specs: &[Arc<Spec>],
    baselines: &Baselines<'_>,
    since: Option<&Since>,
    fixes: &mut Vec<Fix>,
    notes: &mut Vec<String>,
) {
    let history = baselines.history;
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
    // The implementer can call `done`, so the contract ends only once that is merged.
    let is_bound =
        |spec: &&Arc<Spec>| history.completions(spec).all(|(entry, _)| since.changed.contains(&entry.path()));
    let bound: Vec<&Arc<Spec>> = specs.iter().filter(is_bound).collect();
    // The branch may go on to the work of another spec, but cannot write itself a permit.
    let is_others_work = |path: &str| {
        history.project.all_specs().unwrap_or_default().iter().filter(is_bound).any(|other| {
            globs(&[other], SettingOptions::scope).matches(path)
                && !globs(&[other], |options| &options.out_of_scope).matches(path)
                && is_agreed(&other.path, baselines, since)
        })
    };
    let (of_bound, of_open) = (Contract::of(&bound, history, since), Contract::of(&open, history, since));
    for path in since.changed.iter().filter(|path| !path.split('/').any(|part| part == crate::store::FOLDER)) {
        let breach = if since.is_new_spec(path) {
            breach_by_new_spec(path, &bound, history, since).filter(|_| !is_agreed(path, baselines, since))
        } else {
            let is_spec = || history.project.is_spec(&history.project.location_of(path));
            of_bound.breach(path).filter(|_| !is_spec() && (of_open.breach(path).is_some() || !is_others_work(path)))
        };
        fixes.extend(breach.map(|setting| {
            let remedy = match since.is_new_spec(path) {
                true => {
                    format!(
                        "it was no spec then, so undo that, or have a person run `{}`",
                        baselines.approve_command([path.as_str()])
                    )
                }
                false => "undo that".to_owned(),
            };
            Fix::mend(path, format!("{path} changed since {}, and {setting}: {remedy}", since.label))
        }));
    }
}

/// Whether a spec, as it stands, is more than the implementer's own word.
fn is_agreed(path: &str, baselines: &Baselines<'_>, since: &Since) -> bool {
    let Ok(review) = baselines.review(&BTreeSet::from([path.to_owned()])) else { return false };
    let is_old = !since.is_new_spec(path) && (review.signers.contains_key(path) || !since.changed.contains(path));
    (is_old || review.approved.contains(path)) && !review.changes.iter().any(|change| change.needs_person())
}

/// A criterion does not set a file free of what the root and the other specs say. Only a new file may be a spec outside
/// the `scope`, since that is where specs are written.
fn breach_by_new_spec(path: &str, specs: &[&Arc<Spec>], history: &History, since: &Since) -> Option<&'static str> {
    let others: Vec<&Arc<Spec>> = specs.iter().copied().filter(|spec| spec.path != path).collect();
    let breach = Contract::of(&others, history, since).breach(path);
    let is_forbidden =
        !specs.is_empty() && Globs::checked(&history.project.settings.options.out_of_scope).matches(path);
    is_forbidden.then_some(FORBIDDEN).or(breach.filter(|breach| *breach == FORBIDDEN || since.promoted.contains(path)))
}

/// What some specs allow together.
struct Contract {
    scopes: Vec<Globs>,
    forbidden: Globs,
}

impl Contract {
    fn of(specs: &[&Arc<Spec>], history: &History, since: &Since) -> Self {
        let is_worked_on = |spec: &&Arc<Spec>| {
            since.changed.contains(&spec.path)
                || history.goal().is_some_and(|(_, goal)| goal.specs.contains(&spec.path))
        };
        let scoped = specs.iter().copied().filter(|spec| spec.settings.options.scope.is_some());
        let (worked_on, others): (Vec<&Arc<Spec>>, Vec<&Arc<Spec>>) = scoped.partition(is_worked_on);
        // Work on several specs at once may go wherever one of them allows. With no sign of which is meant, each holds.
        let groups: Vec<&[&Arc<Spec>]> =
            if worked_on.is_empty() { others.chunks(1).collect() } else { vec![&worked_on] };
        Self {
            scopes: groups.into_iter().map(|specs| globs(specs, SettingOptions::scope)).collect(),
            forbidden: globs(specs, |options| &options.out_of_scope),
        }
    }

    /// Why a file may not change.
    fn breach(&self, path: &str) -> Option<&'static str> {
        let is_outside = || !self.scopes.iter().all(|scope| scope.matches(path));
        self.forbidden.matches(path).then_some(FORBIDDEN).or_else(|| is_outside().then_some("is outside the `scope`"))
    }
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
