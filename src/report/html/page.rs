//! What every part of the page is made from.

use super::text::Sanitizer;
use crate::model::{Report, Spec};
use minijinja::{Environment, Error, Value, escape_formatter};
use serde_json::Value as Json;
use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Arc;

const TEMPLATES: [(&str, &str); 5] = [
    ("page.html", include_str!("page.html")),
    ("fence.html", include_str!("fence.html")),
    ("matrix.html", include_str!("matrix.html")),
    ("parts.html", include_str!("parts.html")),
    ("findings.html", include_str!("findings.html")),
];

pub struct Page<'a> {
    pub report: &'a Report,
    pub sanitizer: Arc<Sanitizer>,
    pub blocking: HashSet<&'a str>,
    /// How many bytes of artifacts it holds: of results that are not red, and of those that are.
    pub embedded: [Cell<usize>; 2],
    templates: Environment<'static>,
}

impl<'a> Page<'a> {
    pub fn new(report: &'a Report, specs: &[&Spec]) -> Result<Self, Error> {
        let sanitizer = Arc::new(Sanitizer::new(report, specs));
        let blocking = report.gate.iter().flat_map(|gate| &gate.blocking).map(String::as_str).collect();
        Ok(Self { report, templates: templates(&sanitizer)?, sanitizer, blocking, embedded: Default::default() })
    }

    pub fn fill(&self, template: &str, data: Json) -> Result<String, Error> {
        self.templates.get_template(template)?.render(value(data))
    }
}

/// Whatever a template prints is masked and escaped here, so that no field can be forgotten.
fn templates(sanitizer: &Arc<Sanitizer>) -> Result<Environment<'static>, Error> {
    let mut templates = Environment::new();
    for (name, source) in TEMPLATES {
        templates.add_template(name, source)?;
    }
    let (for_values, for_words) = (Arc::clone(sanitizer), Arc::clone(sanitizer));
    templates.set_formatter(move |out, state, value| match value.as_str().filter(|_| !value.is_safe()) {
        Some(text) => escape_formatter(out, state, &Value::from(for_values.clean(text))),
        None => escape_formatter(out, state, value),
    });
    templates.add_filter("words", move |words: String| Value::from_safe_string(for_words.with_code(&words)));
    Ok(templates)
}

fn value(data: Json) -> Value {
    match data {
        Json::Null => Value::UNDEFINED,
        Json::Bool(flag) => flag.into(),
        Json::Number(number) => number.as_u64().map_or_else(|| number.as_f64().into(), Value::from),
        Json::String(text) => text.into(),
        Json::Array(items) => items.into_iter().map(value).collect(),
        Json::Object(fields) => Value::from_pairs(fields.into_iter().map(|(name, field)| (name, value(field)))),
    }
}
