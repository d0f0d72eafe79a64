//! `-json`: typed, a subset of each object, and arrays in full.

use super::Variables;
use crate::model::Fault;
use crate::model::encoding::decode;
use crate::model::text::{clip, rounded_integer, substitute, variable_at};
use serde_json::{Number, Value};

const MOST_MISMATCHES: usize = 10;

#[derive(Debug, Default)]
pub struct Compared {
    pub faults: Vec<Fault>,
    /// The strings, which are patterns: a path, what is expected, and what is there.
    pub strings: Vec<(String, String, String)>,
}

pub fn mismatch(stream: &str, path: &str, expected: &Value, actual: Option<&Value>) -> Fault {
    let show = |value: &Value| value.to_string();
    let actual = actual.map_or("nothing".to_owned(), show);
    Fault::failed(format!("{stream} differs at {path}: expected {}, got {actual}", clip(&show(expected), 200)))
}

pub fn compare(stream: &str, expected: &Value, text: &str, variables: &Variables) -> Compared {
    let mut compared = Compared::default();
    match serde_json::from_str(&decode(text.as_bytes()).text) {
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
            (Value::Object(fields), Some(Value::Object(found))) => {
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
    match (expected, actual) {
        // Above 2^53, several integers make the same float.
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            // The integers just below the least one are read as a float that equals it.
            let is_above_least = |float: &f64| *float > i64::MIN as f64;
            let whole = |number: &Number| {
                number.as_i128().or(number.as_f64().filter(is_above_least).map(|float| float as i128))
            };
            a.as_f64() == b.as_f64() && whole(a) == whole(b)
        }
        // A variable has no type of its own, so one that stands alone may be a number, a flag or null.
        (Value::String(text), Value::Number(_) | Value::Bool(_) | Value::Null) => {
            let value =
                variable_at(text).filter(|name| name.len() + 3 == text.len()).and_then(|name| variables.get(name));
            value
                .filter(|value| rounded_integer(value).is_none())
                .and_then(|value| serde_json::from_str::<Value>(value).ok())
                .is_some_and(|value| !value.is_string() && is_same(&value, actual, variables))
        }
        _ => expected == actual,
    }
}
