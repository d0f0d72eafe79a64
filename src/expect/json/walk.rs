//! Holds an actual JSON value against an expected one.

use super::names::{Named, NamedText, bind};
use crate::expect::Variables;
use crate::expect::mend::is_plain;
use crate::expect::output::Output;
use crate::expect::stream::{Comparison, Whole, compare_wholes};
use crate::model::Fault;
use crate::model::json_pattern::{
    Expected, Operator, TYPES, asks_for_absence, asks_for_object, captured_names, lone_variable, spell, type_of,
};
use crate::model::number::{from_json, identity, order, to_json};
use crate::model::pairing::unpaired;
use crate::model::text::{clip, count, substitute};
use serde_json::{Map, Value};

const MOST_MISMATCHES: usize = 10;
/// How many choices of items are tried for the names in one `[contains]`.
const MOST_CHOICES: usize = 20_000;

pub fn mismatch(label: &str, path: &str, expected: &str, actual: &str) -> Fault {
    Fault::failed(format!("{label} differs at {path}: expected {}, got {}", clip(expected, 200), clip(actual, 400)))
}

pub struct Walk<'a> {
    label: &'a str,
    variables: &'a Variables,
    /// Whether a key such as `[length]` means the field of that name where the actual object has one.
    has_bracketed_fields: bool,
    /// A trial only wants to know whether the value matches.
    is_trial: bool,
    /// Each `[contains]` with names waits for the other names: its path, and for each item the ways to find it.
    choices: Vec<(String, Vec<Vec<Way>>)>,
    pub faults: Vec<Fault>,
    pub named: Vec<Named>,
}

/// The index of an actual item, and what the names would stand for there.
type Way = (usize, Vec<Named>);

impl<'a> Walk<'a> {
    pub fn new(label: &'a str, variables: &'a Variables) -> Self {
        let (choices, faults, named) = Default::default();
        Self { label, variables, has_bracketed_fields: false, is_trial: false, choices, faults, named }
    }

    pub fn with_bracketed_fields(self) -> Self {
        Self { has_bracketed_fields: true, ..self }
    }

    pub fn run(self, expected: &Value, actual: &Value) -> Self {
        self.run_at("$", expected, Some(actual))
    }

    /// A walk of its own for one part, which stops at the first difference.
    pub fn trial(&self, path: &str, expected: &Value, actual: Option<&Value>) -> Self {
        let fresh = Self::new(self.label, self.variables);
        Self { has_bracketed_fields: self.has_bracketed_fields, is_trial: true, ..fresh }.run_at(path, expected, actual)
    }

    fn run_at(mut self, path: &str, expected: &Value, actual: Option<&Value>) -> Self {
        self.value(path, expected, actual);
        let choices = std::mem::take(&mut self.choices);
        if self.faults.is_empty() && !choices.is_empty() && bind(&self.named, self.variables).is_ok() {
            for (path, ways) in choices {
                if !self.choose(&ways, &mut Vec::new(), &mut { MOST_CHOICES }) {
                    self.differs(&path, "items in which each `[..name]` has the value that it has elsewhere", "none");
                }
            }
        }
        self
    }

    fn differs(&mut self, path: &str, expected: &str, actual: &str) {
        self.faults.push(mismatch(self.label, path, expected, actual));
    }

    fn shown(&self, expected: &Value) -> String {
        substitute(&spell(expected), |name| {
            let quoted = Value::from(self.variables.get(name)?.as_str()).to_string();
            Some(quoted[1..quoted.len() - 1].to_owned())
        })
    }

    fn value(&mut self, path: &str, expected: &Value, actual: Option<&Value>) {
        if self.faults.len() >= if self.is_trial { 1 } else { MOST_MISMATCHES } {
            return;
        }
        let Some(actual) = actual else {
            if !asks_for_absence(expected) || expected.as_object().is_some_and(|fields| fields.len() > 1) {
                self.differs(path, &self.shown(expected), "nothing");
            }
            return;
        };
        let matches = match (Expected::of(expected), actual) {
            (Expected::Any(""), _) => true,
            (Expected::Any(name), _) => {
                let found = actual.as_str().map_or_else(|| to_json(actual), str::to_owned);
                return self.named.push(Named::Value { path: path.to_owned(), name: name.to_owned(), found });
            }
            (Expected::Variable, _) => is_equal(&self.filled(expected), actual),
            (Expected::Text(pattern), Value::String(found)) => return self.text(path, expected, pattern, found),
            // A variable has no type of its own, so one that stands alone may be a number, a flag or null.
            (Expected::Text(_), _) => {
                !matches!(type_of(actual), "array" | "object") && is_equal(&self.filled(expected), actual)
            }
            (Expected::Array(items), Value::Array(found)) if items.len() == found.len() => {
                for (index, (item, found)) in items.iter().zip(found).enumerate() {
                    self.value(&format!("{path}[{index}]"), item, Some(found));
                }
                true
            }
            (Expected::Object(fields), _) if type_of(actual) == "object" || !asks_for_object(fields) => {
                return self.object(path, fields, actual);
            }
            (Expected::Array(_) | Expected::Object(_), _) => false,
            (Expected::Scalar, _) => is_equal(expected, actual),
        };
        if !matches {
            self.differs(path, &self.shown(expected), &to_json(actual));
        }
    }

    /// The value of a variable that stands alone: JSON if it reads as JSON, and else a string.
    fn filled(&self, expected: &Value) -> Value {
        let text = lone_variable(expected).and_then(|name| self.variables.get(name));
        text.map_or_else(|| expected.clone(), |text| from_json(text).unwrap_or_else(|_| text.as_str().into()))
    }

    fn text(&mut self, path: &str, expected: &Value, pattern: &str, found: &str) {
        // An empty string has no line for the wildcard to stand in.
        if pattern == "[..]" && found.is_empty() || pattern == found && !found.contains('\n') && is_plain(found) {
            return;
        }
        let whole = Whole { label: self.label, expected: pattern, output: &Output::new(found.as_bytes(), true) };
        if let Some(Comparison::Differs(fault, _)) = compare_wholes(&[whole], self.variables, false).pop() {
            let differs = mismatch(self.label, path, &self.shown(expected), &Value::from(found).to_string());
            self.faults.push(Fault { hint: fault.hint, ..differs });
        } else if !captured_names(expected).is_empty() {
            let [path, pattern, found] = [path, pattern, found].map(str::to_owned);
            self.named.push(Named::Text(NamedText { path, pattern, found }));
        }
    }

    fn object(&mut self, path: &str, fields: &Map<String, Value>, actual: &Value) {
        for (key, value) in fields {
            match Operator::named(key).filter(|_| !self.has_bracketed_fields || actual.get(key).is_none()) {
                Some(operator) => self.operator(path, operator, value, actual),
                None => {
                    let key = substitute(key, |name| self.variables.get(name).cloned());
                    self.value(&format!("{path}.{key}"), value, actual.get(&key));
                }
            }
        }
    }

    fn operator(&mut self, path: &str, operator: Operator, written: &Value, actual: &Value) {
        let operand = match lone_variable(written).and_then(|name| self.variables.get(name)) {
            Some(text) if TYPES.contains(&text.as_str()) => text.as_str().into(),
            _ => self.filled(written),
        };
        let is_filled_in = lone_variable(written).is_some();
        let is_text = is_filled_in && (lone_variable(&operand).is_some() || type_of(&operand) == "object");
        if !operator.takes(written) || !operator.takes(&operand) || is_text {
            let message = format!("`{}` at {path} cannot be {}", operator.key(), clip(&self.shown(written), 80));
            return self.faults.push(Fault::error(message).hint(format!("it takes {}", operator.operand())));
        }
        let wanted = match operator {
            Operator::Type if operand == type_of(actual) => return,
            Operator::Type => format!("a value of type {}", operand.as_str().unwrap_or_default()),
            Operator::Min if order(actual, &operand).is_some_and(|order| order.is_ge()) => return,
            Operator::Min => format!("a number of at least {}", to_json(&operand)),
            Operator::Max if order(actual, &operand).is_some_and(|order| order.is_le()) => return,
            Operator::Max => format!("a number of at most {}", to_json(&operand)),
            // What must be absent is often a secret, so it is not repeated.
            Operator::Absent => {
                return self.differs(path, "no such field", &format!("a value of type {}", type_of(actual)));
            }
            Operator::Length => match length_of(actual) {
                Some(length) => return self.value(&format!("the length of {path}"), &operand, Some(&length.into())),
                None => "an array, an object or a string, for `[length]`".to_owned(),
            },
            Operator::Contains => match operand.as_array().zip(actual.as_array()) {
                Some((items, found)) => return self.contains(path, items, found),
                None => "an array, for `[contains]`".to_owned(),
            },
        };
        self.differs(path, &wanted, &to_json(actual));
    }

    /// Each expected item needs an actual item of its own.
    fn contains(&mut self, path: &str, items: &[Value], found: &[Value]) {
        let mut ways: Vec<Vec<Way>> = Vec::new();
        for item in items {
            let mut own = Vec::new();
            for (index, found) in found.iter().enumerate() {
                let trial = self.trial(&format!("{path}[{index}]"), item, Some(found));
                match trial.faults.into_iter().next() {
                    None => own.push((index, trial.named)),
                    Some(fault) if fault.status == crate::model::Status::Error => return self.faults.push(fault),
                    Some(_) => {}
                }
            }
            ways.push(own);
        }
        let places: Vec<Vec<usize>> = ways.iter().map(|own| own.iter().map(|(index, _)| *index).collect()).collect();
        if let Some(lacking) = unpaired(&places) {
            let which = if places[lacking].is_empty() { "an" } else { "a further" };
            let wanted = format!("{which} item that matches {}", self.shown(&items[lacking]));
            self.differs(path, &wanted, &format!("none in {}", count(found.len(), "item")));
        } else if ways.iter().flatten().any(|(_, named)| !named.is_empty()) {
            self.choices.push((path.to_owned(), ways));
        }
    }

    /// Takes for each item the first way that agrees with the names so far.
    fn choose(&mut self, ways: &[Vec<Way>], taken: &mut Vec<usize>, budget: &mut usize) -> bool {
        let Some((own, rest)) = ways.split_first() else { return true };
        for (index, named) in own {
            if taken.contains(index) || *budget == 0 {
                continue;
            }
            *budget -= 1;
            let before = self.named.len();
            self.named.extend_from_slice(named);
            taken.push(*index);
            if bind(&self.named, self.variables).is_ok() && self.choose(rest, taken, budget) {
                return true;
            }
            taken.pop();
            self.named.truncate(before);
        }
        false
    }
}

fn length_of(actual: &Value) -> Option<usize> {
    match actual {
        Value::Array(items) => Some(items.len()),
        Value::String(text) => Some(text.chars().count()),
        Value::Object(fields) if type_of(actual) == "object" => Some(fields.len()),
        _ => None,
    }
}

/// Equality in which nothing is a pattern, and a number may have any spelling.
fn is_equal(one: &Value, other: &Value) -> bool {
    match (one, other) {
        _ if one == other => true,
        _ if identity(one).is_some() => identity(one) == identity(other),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_equal(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            one.len() == other.len()
                && one.iter().all(|(key, one)| other.get(key).is_some_and(|other| is_equal(one, other)))
        }
        _ => false,
    }
}
