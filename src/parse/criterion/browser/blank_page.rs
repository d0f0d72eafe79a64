//! Finds the journeys that would pass if the product showed nothing.

use crate::model::text::wildcard_at;
use crate::model::{BrowserAction, BrowserCheck, Locator, PageTarget, Sight};

/// Whether no `see` of the journey asks for anything that a blank page lacks.
pub fn passes_on_blank_page(journey: &BrowserCheck) -> bool {
    // The address that the journey itself gave the browser. None once the product may have changed it.
    let mut opened = journey.options.route.as_deref();
    !journey.steps.iter().any(|step| match &step.action {
        BrowserAction::See(Sight::No(_)) => false,
        BrowserAction::See(Sight::Any(target) | Sight::Count(_, target)) => !is_in_every_page(target),
        BrowserAction::See(Sight::State(..)) => true,
        BrowserAction::See(Sight::Text(target, text)) => !is_in_every_page(target) || has_words(text),
        BrowserAction::See(Sight::Title(pattern)) => has_words(pattern),
        BrowserAction::See(Sight::Url(pattern)) => match &literal_parts(pattern)[..] {
            [whole] => opened != Some(whole),
            parts => !parts.concat().trim_matches('/').is_empty() && !opened.is_some_and(|opened| fits(parts, opened)),
        },
        BrowserAction::Open(path) => {
            opened = Some(path);
            false
        }
        BrowserAction::Reload | BrowserAction::Screenshot(_) | BrowserAction::Viewport { .. } => false,
        BrowserAction::AcceptDialog | BrowserAction::DismissDialog => false,
        _ => {
            opened = None;
            false
        }
    })
}

fn is_in_every_page(target: &PageTarget) -> bool {
    let is_frame = match &target.locator {
        Locator::Css(selector) => matches!(&*selector.trim().to_lowercase(), "html" | "body" | ":root" | "*"),
        Locator::Role { role, name } => *role == "document" && name.is_none(),
        Locator::Text(_) | Locator::TestId(_) => false,
    };
    is_frame && target.within.as_deref().is_none_or(is_in_every_page)
}

fn has_words(pattern: &str) -> bool {
    literal_parts(pattern).iter().any(|part| !part.trim().is_empty())
}

/// What stands before, between and after the wildcards.
fn literal_parts(pattern: &str) -> Vec<&str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, _) in pattern.match_indices("[..") {
        if let Some(name) = wildcard_at(&pattern[at..]) {
            parts.push(&pattern[start..at]);
            start = at + name.len() + "[..]".len();
        }
    }
    parts.push(&pattern[start..]);
    parts
}

fn fits(parts: &[&str], text: &str) -> bool {
    let [first, middle @ .., last] = parts else { return false };
    let inner = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.and_then(|inner| middle.iter().try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}
