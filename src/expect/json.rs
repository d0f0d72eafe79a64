//! `-json`: typed, a subset of each object, and arrays in full.

use super::Variables;
use crate::model::Fault;
use crate::model::encoding::decode;
use crate::model::number::{from_json, identity, to_json};
use crate::model::text::{clip, substitute, variable_at};
use serde_json::Value;

const MOST_MISMATCHES: usize = 10;

#[derive(Debug, Default)]
pub struct Compared {
    pub faults: Vec<Fault>,
    /// The strings, which are patterns: a path, what is expected, and what is there.
    pub strings: Vec<(String, String, String)>,
}

pub fn mismatch(stream: &str, path: &str, expected: &Value, actual: Option<&Value>) -> Fault {
    let actual = actual.map_or("nothing".to_owned(), to_json);
    Fault::failed(format!("{stream} differs at {path}: expected {}, got {actual}", clip(&to_json(expected), 200)))
}

pub fn compare(stream: &str, expected: &Value, text: &str, variables: &Variables) -> Compared {
    let mut compared = Compared::default();
    match from_json(&decode(text.as_bytes()).text) {
        Ok(actual) => compared.walk(stream, "$".to_owned(), expected, Some(&actual), variables),
        Err(cause) => {
            compared.faults.push(Fault::failed(format!("{stream} is not JSON: {cause}")).excerpt(stream, text))
        }
    }
    compared
}

impl Compared {
    fn walk(&mut self, stream: &str, path: String, expected: &Value, actual: Option<&Value>, variables: &Variables) {
        match (expected, actual) {
            _ if self.faults.len() >= MOST_MISMATCHES => {}
            (Value::Object(fields), Some(object @ Value::Object(found)))
                if identity(expected).or(identity(object)).is_none() =>
            {
                for (name, value) in fields {
                    let name = substitute(name, |variable| variables.get(variable).cloned());
                    self.walk(stream, format!("{path}.{name}"), value, found.get(&name), variables);
                }
            }
            (Value::Array(items), Some(Value::Array(found))) if items.len() == found.len() => {
                for (index, (item, found)) in items.iter().zip(found).enumerate() {
                    self.walk(stream, format!("{path}[{index}]"), item, Some(found), variables);
                }
            }
            // An empty string has no line for the wildcard to stand in.
            (Value::String(pattern), Some(Value::String(found))) if pattern == "[..]" && found.is_empty() => {}
            (Value::String(pattern), Some(Value::String(found))) => {
                self.strings.push((path, pattern.clone(), found.clone()))
            }
            (_, Some(found)) if is_same(expected, found, variables) => {}
            _ => self.faults.push(mismatch(stream, &path, expected, actual)),
        }
    }
}

fn is_same(expected: &Value, actual: &Value, variables: &Variables) -> bool {
    match (expected, identity(actual)) {
        // A variable has no type of its own, so one that stands alone may be a number, a flag or null.
        (Value::String(text), number) if number.is_some() || actual.is_boolean() || actual.is_null() => {
            let value =
                variable_at(text).filter(|name| name.len() + 3 == text.len()).and_then(|name| variables.get(name));
            value
                .and_then(|value| from_json(value).ok())
                .is_some_and(|value| !value.is_string() && is_same(&value, actual, variables))
        }
        (_, Some(number)) => identity(expected) == Some(number),
        _ => expected == actual,
    }
}
