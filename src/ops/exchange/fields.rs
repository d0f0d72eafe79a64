//! A criterion as the fields of an item or a journey.

use super::{CATEGORIES, LEVELS, Object, listed, theirs};
use crate::model::text::quote;
use crate::model::{BrowserAction, BrowserCheck, Check, Criterion, IdRef, Judge, Kind, Level, Spec};
use crate::parse::spelling::mentions;
use serde_json::Value;

/// Keys that are no part of a check, so that a bare command or pattern means the same without them.
const ABOUT: [&str; 14] = [
    "id",
    "text",
    "covers",
    "level",
    "layer",
    "journey",
    "route",
    "weight",
    "tags",
    "pending",
    "inputs",
    "lock",
    "meta",
    "artifacts",
];

pub struct Fields {
    pub object: Object,
    /// What the format has no place for.
    pub losses: Vec<String>,
}

/// `name_of` gives an id as the rubric spells it.
pub fn of(criterion: &Criterion, spec: &Spec, name_of: &dyn Fn(&str) -> String) -> Fields {
    let mut fields = Fields { object: Object::new(), losses: Vec::new() };
    let (keys, level) = (&criterion.written, criterion.level());
    let meta = keys.get("meta").and_then(Value::as_object).cloned().unwrap_or_default();
    let first = |kinds: &[Kind]| {
        let is_one = |id: &&IdRef| spec.definition(id).is_some_and(|found| kinds.contains(&spec.kind_of(found)));
        criterion.covers.iter().find(is_one).map(|id| name_of(&id.id))
    };
    let mut lost = vec!["tags", "inputs", "lock", "os", "artifacts"];
    fields.set("id", Some(&*criterion.id));
    if let Some(journey) = &criterion.options.journey {
        fields.set("category", theirs(CATEGORIES, journey));
        fields.set("mapsTo", first(&[Kind::Requirement]));
        fields.set("blocking", Some(matches!(level, Level::Must | Level::Pitfall)));
        fields.set("route", criterion.options.route.as_deref());
        fields.set("description", criterion.options.text.as_deref());
        fields.journey_check(criterion, spec);
        lost.extend(
            ["layer", "weight"].into_iter().chain(matches!(level, Level::Could | Level::Pitfall).then_some("level")),
        );
    } else {
        fields.set("requirement", first(&[Kind::Requirement]));
        fields.set("layer", criterion.layer());
        fields.set("level", theirs(LEVELS, level.name()));
        fields.set("weight", keys.get("weight").map(whole));
        fields.item_check(criterion, spec);
        if criterion.check.judge().is_some() {
            fields.set("anchor", first(&[Kind::Reference, Kind::Risk, Kind::AntiPattern]));
        }
        fields.set("description", Some(criterion.options.text.as_deref().unwrap_or(&criterion.text)));
        lost.extend(["route", "steps", "expect"]);
    }
    if criterion.check.judge().is_some() {
        lost.extend(
            ["independent", "cases"]
                .into_iter()
                .chain((criterion.check.judge() != Some(Judge::Agent)).then_some("judge")),
        );
    }
    lost.extend((criterion.check != Check::Missing).then_some("pending"));
    lost.extend(keys.get("meta").filter(|meta| !meta.is_object()).map(|_| "meta"));
    lost.retain(|key| keys.has(key) || (*key == "cases" && !criterion.cases.is_empty()));
    fields.losses.extend(lost.into_iter().map(|key| format!("its `{key}` is left out")));

    for (field, imported) in meta {
        // A key that was edited since the import wins over the field as it was.
        let agrees = |own: &Value| {
            imported.as_str().is_some_and(|text| *own == text.trim())
                || imported.as_array().is_some_and(|all| all.contains(own))
        };
        if fields.object.get(&field).is_none_or(agrees) {
            fields.object.insert(field, imported);
        }
    }
    for id in &criterion.covers {
        let (name, object) = (Value::from(name_of(&id.id)), &fields.object);
        let is_linked =
            ["requirement", "mapsTo", "anchor"].iter().any(|field| listed(object.get(*field)).contains(&name));
        if !(is_linked || level == Level::Pitfall && mentions(&criterion.text).any(|named| named == id.id)) {
            fields.losses.push(format!("that it covers {} is left out", id.id));
        }
    }
    fields
        .losses
        .extend(criterion.named_statements.iter().map(|each| format!("that it covers {} is left out", each.id)));
    fields
}

/// The parser reads `75` as a fraction.
fn whole(value: &Value) -> Value {
    value
        .as_f64()
        .filter(|number| number.fract() == 0.0 && number.abs() < 1e15)
        .map_or(value.clone(), |number| (number as i64).into())
}

/// Whether these keys say all that there is to its check.
fn is_only(criterion: &Criterion, keys: &[&str]) -> bool {
    criterion.supports.is_empty()
        && criterion.cases.is_empty()
        && criterion.written.0.keys().all(|key| ABOUT.contains(key) || keys.contains(key))
}

impl Fields {
    pub fn leans_on_guards(&self) -> bool {
        let statements = super::text_of(&self.object, "command")
            .and_then(|text| crate::parse::shell::statements(text).ok())
            .unwrap_or_default();
        statements.len() > 1 || statements.iter().any(|each| each.most_stages > 1 || !each.negations.is_empty())
    }

    fn set(&mut self, field: &str, value: Option<impl Into<Value>>) {
        self.object.extend(value.map(|value| (field.to_owned(), value.into())));
    }

    /// A command without its expected output or its setup would pass more than the criterion does.
    fn command(&mut self, criterion: &Criterion, spec: &Spec) {
        let command = match &criterion.check {
            Check::Run(check) if is_only(criterion, &["run"]) => check.script.text.clone(),
            _ => {
                self.losses.push("its check is more than the format can say, so its command calls specrun".to_owned());
                format!("specrun run --pending {}", quote(&format!("{}::{}", spec.path, criterion.id)))
            }
        };
        self.set("command", Some(command));
    }

    fn journey_check(&mut self, criterion: &Criterion, spec: &Spec) {
        match criterion.check {
            Check::Judge(_) => {
                ["steps", "expect"].into_iter().for_each(|key| self.set(key, criterion.written.get(key).cloned()))
            }
            Check::Browser(ref journey) => self.browser_steps(journey, criterion),
            Check::Missing => self.losses.push("it has no check".to_owned()),
            _ => self.command(criterion, spec),
        }
    }

    /// The format has two lists, so an expectation that is not for the end says when it holds.
    fn browser_steps(&mut self, journey: &BrowserCheck, criterion: &Criterion) {
        let (mut steps, mut sights) = (Vec::new(), Vec::new());
        for step in &journey.steps {
            match step.action {
                BrowserAction::See(_) => sights.push((&step.text, steps.len())),
                BrowserAction::Screenshot(_) => {}
                _ => steps.push(step.text.as_str()),
            }
        }
        let expectation = |(text, after): (&String, usize)| match after {
            _ if after == steps.len() => text.clone(),
            0 => format!("{text} (at the start)"),
            _ => format!("{text} (after step {after})"),
        };
        self.set("steps", Some(steps.clone()));
        self.set("expect", Some(sights.into_iter().map(expectation).collect::<Vec<_>>()));
        if !is_only(criterion, &["wait"]) {
            self.losses.push("its steps are written without its services, setups, cases and other keys".to_owned());
        }
    }

    fn item_check(&mut self, criterion: &Criterion, spec: &Spec) {
        let keys = &criterion.written;
        match &criterion.check {
            Check::Judge(_) => self.set("kind", Some("judge")),
            Check::Missing => {
                self.set("minScore", keys.get("min").map(whole));
                if keys.get("meta").is_none_or(|meta| meta.get("kind").is_none()) {
                    self.losses.push("it has no check, so its item has no `kind`".to_owned());
                }
            }
            Check::Grep(check) if !check.places.is_empty() && is_only(criterion, &["grep", "in", "absent"]) => {
                self.set("kind", Some("grep"));
                self.set(
                    "path",
                    Some(if let [only] = &check.places[..] {
                        Value::from(&**only)
                    } else {
                        check.places.clone().into()
                    }),
                );
                self.set("pattern", Some(&*check.pattern));
                self.set("expect", Some(if check.is_absent { "absent" } else { "present" }));
            }
            Check::Scan(check) if is_only(criterion, &["scan", "min", "max"]) => {
                self.set("kind", Some("scan"));
                self.set("command", Some(&*check.script.text));
                self.set("minScore", keys.get("min").map(whole));
                self.set("maxScore", keys.get("max").map(whole));
            }
            _ => {
                self.set("kind", Some("command"));
                self.command(criterion, spec);
            }
        }
    }
}
