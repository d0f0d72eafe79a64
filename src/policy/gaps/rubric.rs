//! The gaps that `policy` asks for: layers, judges, journeys, pages and documents.

use super::survey::Survey;
use crate::model::text::count;
use crate::model::{Code, Criterion, Kind, LAYER_NAMES, Level};
use crate::policy::coverage::Cover;

pub fn check(survey: &Survey<'_>, concerned: &[Cover]) {
    let (spec, policy) = (survey.spec, &survey.spec.settings.policy);
    let number = |is_one: &dyn Fn(&Criterion) -> bool| {
        concerned.iter().filter(|cover| cover.can_fail && is_one(&cover.criterion)).count()
    };
    for layer in LAYER_NAMES {
        for &(ref level, least) in policy.layers.iter().flatten() {
            let found = number(&|criterion| criterion.layer() == Some(layer) && criterion.level().name() == level);
            if found < least {
                let message =
                    format!("{layer} has {}, and needs {least}", count(found, &format!("`{level}` criterion")));
                survey.at_spec(Code::Layer, layer, 1, message, Some(&format!("layer: {layer}\nlevel: {level}\n")));
            }
        }
    }
    for (journey, least) in policy.journeys.iter().map(|(journey, least)| (journey.as_str(), *least)) {
        let is_one = |criterion: &Criterion| criterion.options.journey.as_deref() == Some(journey);
        let needs_must = least > 0 && matches!(journey, "core" | "negative");
        let message = match number(&is_one) {
            found if found < least => format!(
                "there {} {}, and {least} needed",
                if found == 1 { "is" } else { "are" },
                count(found, &format!("`{journey}` journey"))
            ),
            _ if needs_must && number(&|criterion| is_one(criterion) && criterion.level() == Level::Must) == 0 => {
                format!("no `{journey}` journey is a `must`")
            }
            _ => continue,
        };
        survey.at_spec(Code::Journey, journey, 1, message, Some(&format!("journey: {journey}\n")));
    }
    for criterion in &spec.criteria {
        let is_anchor = |id| {
            spec.definition(id)
                .is_some_and(|found| matches!(spec.kind_of(found), Kind::Reference | Kind::Risk | Kind::AntiPattern))
        };
        let needs_anchor = policy.is_judged
            && criterion.check.judge().is_some()
            && criterion.options.journey.is_none()
            && criterion.is_anchored();
        if needs_anchor && !criterion.covers.iter().any(is_anchor) {
            survey.at_criterion(
                Code::UnanchoredJudge,
                criterion,
                "has no anchor: add a reference, a risk or an anti-pattern to its `covers`",
            );
        }
        if let (Some("ui-journey"), Some(Ok(routes))) =
            (criterion.options.journey.as_deref(), &survey.surroundings.routes)
        {
            let pages = policy.pages.as_deref().unwrap_or_default();
            match &criterion.options.route {
                Some(route) if routes.iter().any(|known| known == route) => {}
                Some(route) => survey.at_criterion(
                    Code::UnknownRoute,
                    criterion,
                    &format!("starts on `{route}`, which is not in {pages}"),
                ),
                None => survey.at_criterion(
                    Code::UnknownRoute,
                    criterion,
                    &format!("has no `route`: give it one from {pages}"),
                ),
            }
        }
    }
    if let Some(Err(cause)) = &survey.surroundings.routes {
        survey.at_spec(Code::MissingDocument, policy.pages.as_deref().unwrap_or_default(), 1, cause.clone(), None);
    }
    for name in &survey.surroundings.missing_documents {
        survey.at_spec(Code::MissingDocument, name, 1, format!("{name} is missing beside the spec"), None);
    }
}
