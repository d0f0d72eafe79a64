//! What a block leaves to the later links of its chain. Digests in the ledger are made of this.

use crate::model::json_pattern::{Expected, Operator, captured_names};
use crate::model::{BodyFormat, HttpBody, HttpCheck, HttpExchange};
use crate::parse::json_pattern::read_json_pattern;
use serde_json::{Value, json};

/// What it sends and what it captures, without what it only expects.
pub fn deeds(block: &HttpCheck) -> Vec<Value> {
    let of_exchange = |HttpExchange { request, response }: &HttpExchange| {
        let headers = response.headers.iter().map(|header| json!([header.name.to_ascii_lowercase(), header.value]));
        let parts = headers.chain(response.body.iter().map(of_body));
        json!([request.to_string(), parts.filter(has_capture).collect::<Vec<_>>()])
    };
    block.exchanges.iter().map(of_exchange).collect()
}

fn has_capture(expected: &Value) -> bool {
    !captured_names(expected).is_empty()
}

fn of_body(body: &HttpBody) -> Value {
    let pattern = (body.format == BodyFormat::Json).then(|| read_json_pattern(&body.text).ok()).flatten();
    pattern.map_or_else(|| body.text.as_str().into(), |pattern| captures_in(&pattern))
}

fn captures_in(expected: &Value) -> Value {
    // All of an operand stays, since `[contains]` chooses by it the item to capture from.
    let field = |(key, value): (&String, &Value)| {
        (key.clone(), if Operator::named(key).is_some() { value.clone() } else { captures_in(value) })
    };
    match Expected::of(expected) {
        _ if !has_capture(expected) => Value::Null,
        Expected::Array(items) => items.iter().map(captures_in).collect(),
        Expected::Object(fields) => fields.iter().filter(|(_, value)| has_capture(value)).map(field).collect(),
        _ => expected.clone(),
    }
}
