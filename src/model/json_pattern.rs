//! What an expected JSON value can hold besides JSON: operators, and wildcards and variables outside strings.

use super::number::{identity, to_json};
use super::text::{variable_at, wildcard_at};
use serde_json::{Map, Value, json};

pub const TYPES: [&str; 6] = ["string", "number", "boolean", "null", "array", "object"];

/// A word outside strings stands as an object with this one field, whose value is the word as written.
const BARE: &str = "\0bare";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Type,
    Length,
    Contains,
    Min,
    Max,
    Absent,
}

impl Operator {
    pub const ALL: [Self; 6] = [Self::Type, Self::Length, Self::Contains, Self::Min, Self::Max, Self::Absent];

    pub fn key(self) -> &'static str {
        match self {
            Self::Type => "[type]",
            Self::Length => "[length]",
            Self::Contains => "[contains]",
            Self::Min => "[min]",
            Self::Max => "[max]",
            Self::Absent => "[absent]",
        }
    }

    pub fn named(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|operator| operator.key() == key)
    }

    /// What it takes, in words.
    pub fn operand(self) -> &'static str {
        match self {
            Self::Type => r#"one of "string", "number", "boolean", "null", "array" and "object""#,
            Self::Length => r#"a whole number, or bounds such as {"[min]": 1}"#,
            Self::Contains => "a list of one or more items",
            Self::Min | Self::Max => "a number",
            Self::Absent => "only `true`",
        }
    }

    /// Whether this operand is of its kind, and leaves it something to check.
    pub fn takes(self, operand: &Value) -> bool {
        let is_variable = lone_variable(operand).is_some();
        match (self, Expected::of(operand)) {
            (Self::Type, _) => is_variable || operand.as_str().is_some_and(|name| TYPES.contains(&name)),
            (Self::Length, Expected::Any(name)) => !name.is_empty(),
            (Self::Length, Expected::Object(bounds)) => {
                let is_bound = |(key, bound): (&String, &Value)| {
                    matches!(Self::named(key), Some(Self::Min | Self::Max))
                        && (bound.is_u64() || lone_variable(bound).is_some())
                };
                bounds.iter().all(is_bound) && bounds.iter().any(|(key, bound)| key != Self::Min.key() || *bound != 0)
            }
            (Self::Length, _) => is_variable || operand.is_u64(),
            (Self::Contains, _) => operand.as_array().is_some_and(|items| !items.is_empty()),
            (Self::Min | Self::Max, _) => is_variable || identity(operand).is_some(),
            (Self::Absent, _) => *operand == true,
        }
    }
}

/// One node of an expected value.
#[derive(Clone, Copy)]
pub enum Expected<'a> {
    /// A bare `[..name]`. The name is empty for `[..]`.
    Any(&'a str),
    /// A bare `${NAME}`.
    Variable,
    /// A pattern for a string.
    Text(&'a str),
    Array(&'a [Value]),
    /// Fields, operators, or both.
    Object(&'a Map<String, Value>),
    /// A number, a boolean or null.
    Scalar,
}

impl<'a> Expected<'a> {
    pub fn of(value: &'a Value) -> Self {
        match (value, bare_word(value)) {
            (_, Some(word)) => wildcard_at(word).map_or(Self::Variable, Self::Any),
            (Value::String(text), _) => Self::Text(text),
            (Value::Array(items), _) => Self::Array(items),
            (Value::Object(fields), _) if identity(value).is_none() => Self::Object(fields),
            _ => Self::Scalar,
        }
    }
}

/// The value that stands for a `[..]`, `[..name]` or `${NAME}` outside strings.
pub fn bare(word: &str) -> Value {
    json!({BARE: word})
}

fn bare_word(value: &Value) -> Option<&str> {
    value.as_object().filter(|fields| fields.len() == 1)?.get(BARE)?.as_str()
}

/// The name of a variable that is the whole value, with or without quotes.
pub fn lone_variable(value: &Value) -> Option<&str> {
    let text = bare_word(value).or(value.as_str())?;
    variable_at(text).filter(|name| name.len() + 3 == text.len())
}

/// An object of operators alone may stand for a value of any type.
pub fn asks_for_object(fields: &Map<String, Value>) -> bool {
    fields.is_empty() || fields.keys().any(|key| Operator::named(key).is_none())
}

pub fn asks_for_absence(expected: &Value) -> bool {
    expected.get(Operator::Absent.key()).is_some_and(|operand| *operand == true)
}

pub fn type_of(actual: &Value) -> &'static str {
    match actual {
        Value::String(_) => "string",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
        Value::Array(_) => "array",
        Value::Object(_) if identity(actual).is_none() => "object",
        _ => "number",
    }
}

/// Calls `visit` with each key, string and bare word.
fn each_text<'a>(expected: &'a Value, with_keys: bool, visit: &mut dyn FnMut(&'a str)) {
    match expected {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter().for_each(|item| each_text(item, with_keys, visit)),
        Value::Object(fields) => fields.iter().for_each(|(key, value)| {
            if with_keys {
                visit(key);
            }
            each_text(value, with_keys, visit);
        }),
        _ => {}
    }
}

/// The name of each `[..name]`, as often as it is written.
pub fn captured_names(expected: &Value) -> Vec<&str> {
    let mut names = Vec::new();
    each_text(expected, false, &mut |text| {
        names.extend(text.match_indices("[..").filter_map(|(at, _)| wildcard_at(&text[at..])));
    });
    names.retain(|name| !name.is_empty());
    names
}

/// The name of each `${NAME}`.
pub fn used_variables(expected: &Value) -> Vec<&str> {
    let mut names = Vec::new();
    each_text(expected, true, &mut |text| {
        names.extend(text.match_indices("${").filter_map(|(at, _)| variable_at(&text[at..])));
    });
    names
}

/// An expected value on one line, as it would be written.
pub fn spell(expected: &Value) -> String {
    let field = |(name, value): (&String, &Value)| format!("{}:{}", json!(name), spell(value));
    match Expected::of(expected) {
        Expected::Any(_) | Expected::Variable => bare_word(expected).unwrap_or_default().to_owned(),
        Expected::Array(items) => format!("[{}]", items.iter().map(spell).collect::<Vec<_>>().join(",")),
        Expected::Object(fields) => format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(",")),
        Expected::Text(_) | Expected::Scalar => to_json(expected),
    }
}
