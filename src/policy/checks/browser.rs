//! The rules for a `browser` block.

use crate::model::{BrowserAction, BrowserCheck, BrowserOptions, Class, PageTarget, Sight};
use crate::parse;
use crate::policy::form::CriterionForm;
use crate::policy::order::{Edit, by_implication, reversed};
use serde_json::Value;

/// The steps in a canonical form, unless they read back as something else.
fn read(form: Option<&Value>) -> Option<Vec<BrowserAction>> {
    let text = form?.as_str()?;
    let block = BrowserCheck { steps: parse::browser::parse(text, 1, &mut Vec::new()), ..BrowserCheck::default() };
    (block.to_string() == text).then(|| block.steps.into_iter().map(|step| step.action).collect())
}

/// What it does, without what it expects. A journey that only looks is known by what it looks for.
pub fn actions_of(form: &CriterionForm) -> Vec<String> {
    let steps = read(form.keys.get("browser")).unwrap_or_default();
    let acts = steps.iter().any(|step| !step.only_looks());
    steps.iter().filter(|step| !acts || !step.only_looks()).map(ToString::to_string).collect()
}

/// None where the two mean the same. `old` is the criterion before.
pub fn compare(edit: Edit<'_>, old: &CriterionForm) -> Option<Class> {
    let Some((before, after)) = read(edit.old).zip(read(edit.new)) else { return Some(Class::Changed) };
    by_implication(&before, &after, |tight, loose| implies(tight, loose, old.has_ending()))
}

/// Above its default, `wait` is also how long `see no` and a count give late data to arrive.
pub fn compare_wait(edit: Edit<'_>, old: &CriterionForm) -> Option<Class> {
    let usual = BrowserOptions::DEFAULT_WAIT.as_millis() as f64;
    let counts = |step: &BrowserAction| matches!(step, BrowserAction::See(Sight::No(_) | Sight::Count(..)));
    let awaits_data = edit.old.and_then(Value::as_f64).is_some_and(|wait| wait > usual)
        && read(old.keys.get("browser")).is_none_or(|steps| steps.iter().any(counts));
    match reversed(edit.by_size(usual)) {
        Class::Tightened if awaits_data => Some(Class::Changed),
        class => Some(class),
    }
}

/// Whether a product that passes `tight` is sure to pass `loose`.
fn implies(tight: &[BrowserAction], loose: &[BrowserAction], has_ending: bool) -> bool {
    let written: String = loose.iter().map(ToString::to_string).collect();
    // A further capture may hide a variable that a later step, or a teardown, was to read.
    let hides = |name: &&str| {
        has_ending || [format!("${{{name}}}"), format!("[..{name}]")].iter().any(|use_| written.contains(use_))
    };
    let mut wanted = loose.iter().peekable();
    let is_harmless = |step: &BrowserAction| {
        if wanted.next_if_eq(&step).is_some() {
            return true;
        }
        if let BrowserAction::See(sight) = step {
            wanted.next_if(|next| matches!(next, BrowserAction::See(Sight::Any(target)) if shows(sight, target)));
        }
        (step.only_looks() || (wanted.peek().is_none() && !has_ending)) && !step.captures().iter().any(hides)
    };
    tight.iter().all(is_harmless) && wanted.peek().is_none()
}

/// Whether the sight proves that the target is on the page.
fn shows(sight: &Sight, wanted: &PageTarget) -> bool {
    match sight {
        Sight::Any(target) | Sight::Count(_, target) | Sight::Text(target, _) | Sight::State(target, _) => {
            target.locator == wanted.locator && (wanted.within.is_none() || wanted.within == target.within)
        }
        Sight::No(_) | Sight::Url(_) | Sight::Title(_) => false,
    }
}
