//! Which tests each baseline already had, and what they weighed there. Easy additions must not lift the score.

use crate::model::{Level, Test};
use crate::ops::baseline::review::Baselines;
use crate::policy::changes::compare;
use crate::policy::form::CriterionForm;
use crate::policy::score::row_weight;
use crate::policy::spec_form::SpecForm;
use crate::policy::verdict::Weights;
use std::collections::{BTreeMap, HashMap};

/// `tests` are those that are scored, each with its place.
pub fn of_baselines(baselines: &Baselines<'_>, tests: &[(usize, &Test)]) -> Vec<Weights> {
    let mut paths = baselines.known();
    paths.extend(tests.iter().map(|(_, test)| test.spec.path.clone()));
    let forms: Vec<SpecForm> = paths.iter().map(|path| baselines.form(path)).collect();
    let earlier: Vec<_> = forms.iter().map(|now| baselines.earlier_forms(now)).collect();
    let of_kind = |kind: usize| {
        let pairs = earlier.iter().zip(&forms).map(|(earlier, now)| (earlier[kind].as_ref(), now));
        weigh(tests, &originals(pairs))
    };
    vec![of_kind(0), of_kind(1)]
}

/// What each criterion was before, by its name now. One that moved to another spec is still itself.
fn originals<'a>(
    pairs: impl Iterator<Item = (Option<&'a SpecForm>, &'a SpecForm)>,
) -> HashMap<String, &'a CriterionForm> {
    let (mut originals, mut removed, mut added) = (HashMap::new(), HashMap::new(), Vec::new());
    for (then, now) in pairs {
        let none = SpecForm::gone(&now.path);
        let changes = compare(then.unwrap_or(&none), now);
        let before: HashMap<String, &CriterionForm> =
            then.iter().flat_map(|form| &form.criteria).map(|criterion| (criterion.subject(), criterion)).collect();
        let gone = changes.iter().filter(|change| change.subjects[1].is_none());
        removed.extend(gone.filter_map(|change| {
            let subject = change.subjects[0].clone()?;
            before.get(&subject).map(|original| (subject, *original))
        }));
        for criterion in &now.criteria {
            let (name, own) = (format!("{}::{}", now.path, criterion.id), criterion.subject());
            let change = changes.iter().find(|change| change.name == name && change.subjects[1].as_ref() == Some(&own));
            match change.map(|change| &change.subjects[0]) {
                Some(None) => added.push((name, own)),
                // With no change to tell by, it differs at most in how it is spelled.
                None => drop(originals.insert(name, criterion)),
                Some(Some(subject)) => originals.extend(before.get(subject).map(|original| (name, *original))),
            }
        }
    }
    originals.extend(added.into_iter().filter_map(|(name, subject)| Some((name, removed.remove(&subject)?))));
    originals
}

fn weigh(tests: &[(usize, &Test)], originals: &HashMap<String, &CriterionForm>) -> Weights {
    let mut weights = Weights::new();
    for rows in tests.chunk_by(|(_, a), (_, b)| std::sync::Arc::ptr_eq(&a.criterion, &b.criterion)) {
        let first = rows[0].1;
        let Some(original) = originals.get(&format!("{}::{}", first.spec.path, first.criterion.id)) else { continue };
        // A row counts as often as the baseline had it.
        let (mut unclaimed, mut places) = (original.cases.clone(), Vec::new());
        for (place, test) in rows {
            let row: Option<BTreeMap<_, _>> = test.case().map(|case| case.variables.iter().cloned().collect());
            let known = unclaimed.iter().position(|old| Some(old) == row.as_ref()).map(|at| unclaimed.swap_remove(at));
            places.extend((known.is_some() || original.cases.is_empty()).then_some(*place));
        }
        let level = match original.keys.get("level").and_then(|level| level.as_str()) {
            Some(name) => Level::named(name).unwrap_or(first.criterion.level()),
            None => Level::Must,
        };
        let weight = row_weight(level, original.keys.get("weight").and_then(|weight| weight.as_f64()), places.len());
        weights.extend(places.into_iter().map(|place| (place, weight)));
    }
    weights
}
