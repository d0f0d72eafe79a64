//! The rules for an `http` block.

use super::json;
use crate::model::text::captures_in;
use crate::model::{BodyFormat, Class, ExpectedResponse, HttpBody, HttpCheck, HttpExchange};
use crate::parse::{self, read_json_pattern};
use crate::policy::form::CriterionForm;
use crate::policy::order::{Edit, by_implication};
use serde_json::Value;
use std::collections::BTreeSet;

/// The block in a canonical form, unless it reads back as something else.
fn read(form: Option<&Value>) -> Option<HttpCheck> {
    let text = form?.as_str()?;
    let block = HttpCheck { exchanges: parse::http::parse(text, 1, &mut Vec::new()), ..HttpCheck::default() };
    (block.to_string() == text).then_some(block)
}

/// What it sends, without what it expects.
pub fn requests_of(form: &CriterionForm) -> Vec<String> {
    read(form.keys.get("http")).iter().flat_map(HttpCheck::requests).map(ToString::to_string).collect()
}

/// None where the two mean the same. `old` is the criterion before.
pub fn compare(edit: Edit<'_>, old: &CriterionForm) -> Option<Class> {
    let Some((before, after)) = read(edit.old).zip(read(edit.new)) else { return Some(Class::Changed) };
    by_implication(&before, &after, |tight, loose| implies(&tight.exchanges, &loose.exchanges, old.has_ending()))
}

/// Whether a server that passes `tight` is sure to pass `loose`.
fn implies(tight: &[HttpExchange], loose: &[HttpExchange], has_ending: bool) -> bool {
    let mut new_names = BTreeSet::new();
    let keeps = |(tight, loose): (&HttpExchange, &HttpExchange)| {
        let (request, response, before) =
            (tight.request.to_string(), tight.response.to_string(), loose.response.to_string());
        // A further capture may hide a variable that a later request was to read.
        let is_hidden = |name: &String| [&request, &response].iter().any(|text| text.contains(&format!("${{{name}}}")));
        let reads_same = !new_names.iter().any(is_hidden);
        new_names.extend(captures_in(&response).difference(&captures_in(&before)).map(|name| (*name).to_owned()));
        reads_same && request == loose.request.to_string() && response_implies(&tight.response, &loose.response)
    };
    tight.len() >= loose.len()
        && tight.iter().zip(loose).all(keeps)
        && !(has_ending && (tight.len() > loose.len() || !new_names.is_empty()))
}

fn response_implies(tight: &ExpectedResponse, loose: &ExpectedResponse) -> bool {
    let is_in_class = |class: &str| tight.status.starts_with(class);
    (tight.status == loose.status || loose.status.strip_suffix("xx").is_some_and(is_in_class))
        && loose.headers.iter().all(|wanted| {
            tight.headers.iter().any(|own| own.name.eq_ignore_ascii_case(&wanted.name) && own.value == wanted.value)
        })
        && loose.body.as_ref().is_none_or(|loose| tight.body.as_ref().is_some_and(|tight| body_implies(tight, loose)))
}

fn body_implies(tight: &HttpBody, loose: &HttpBody) -> bool {
    let as_json = |body: &HttpBody| read_json_pattern(&body.text).ok().filter(|_| body.format == BodyFormat::Json);
    match as_json(tight).zip(as_json(loose)) {
        Some((tight, loose)) => json::implies(&tight, &loose),
        None => (tight.format, &tight.text) == (loose.format, &loose.text),
    }
}
