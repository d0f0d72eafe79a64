//! The expected JSON that a body would match: the old patterns and operators where they hold, and the rest as it is.

use super::walk::Walk;
use crate::expect::Variables;
use crate::expect::output::Output;
use crate::expect::stream::{Comparison, Whole, compare_wholes};
use crate::model::json_pattern::{Expected, Operator, asks_for_absence, asks_for_object, bare, spell, type_of};
use crate::model::number::to_json;
use crate::model::text::substitute;
use crate::model::{MendedLine, names_credential};
use serde_json::{Map, Value};

const WIDTH: usize = 100;

pub struct Mender<'a> {
    pub variables: &'a Variables,
    /// Whether a text holds a credential that the run knows of.
    pub reveals: &'a dyn Fn(&str) -> bool,
}

/// Why nothing is recorded.
type Refusal = String;

/// Wider than what reports mask, since a spec is committed.
fn names_a_credential(key: &str) -> bool {
    let letters = key.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    names_credential(letters.trim_end_matches('s'))
        || matches!(letters.as_str(), "sid" | "session" | "sessionid" | "auth" | "csrf")
        || ["accesskey", "privatekey", "secretkey", "passwordhash"].iter().any(|word| letters.ends_with(word))
}

impl Mender<'_> {
    fn holds(&self, expected: &Value, actual: Option<&Value>) -> bool {
        Walk::new("", self.variables).trial("$", expected, actual).faults.is_empty()
    }

    /// `is_private` says that a field on the way is named like a credential.
    pub fn value(&self, path: &str, old: Option<&Value>, actual: &Value, is_private: bool) -> Result<Value, Refusal> {
        if let Some(old) = old {
            if self.holds(old, Some(actual)) {
                return Ok(old.clone());
            } else if asks_for_absence(old) {
                return Err(format!("{path} must be absent, and is there"));
            } else if let Some(counted) = self.recounted(old, actual) {
                return Ok(counted);
            }
        }
        match (actual, type_of(actual)) {
            (Value::Object(found), "object") => self.object(path, old, found, actual, is_private),
            (Value::Array(found), _) => self.array(path, old, found, is_private),
            (Value::Bool(_) | Value::Null, _) => Ok(actual.clone()),
            _ if is_private || (self.reveals)(&to_json(actual)) => match old {
                Some(_) => Err(format!("{path} may be a credential, so match it with `[..]`")),
                None => Ok(bare("[..]")),
            },
            (Value::String(found), _) => self.text(path, old.and_then(Value::as_str).unwrap_or_default(), found),
            _ => Ok(actual.clone()),
        }
    }

    /// Whoever only counted the items does not want them listed.
    fn recounted(&self, old: &Value, actual: &Value) -> Option<Value> {
        let mut counted = old.clone();
        *counted.get_mut(Operator::Length.key()).filter(|length| length.is_u64())? = actual.as_array()?.len().into();
        self.holds(&counted, Some(actual)).then_some(counted)
    }

    fn text(&self, path: &str, old: &str, found: &str) -> Result<Value, Refusal> {
        let whole = Whole { label: "the body", expected: old, output: &Output::new(found.as_bytes(), true) };
        match compare_wholes(&[whole], self.variables, true).pop() {
            Some(Comparison::Differs(_, Some(lines))) => Ok(MendedLine::texts(&lines, old).join("\n").into()),
            Some(Comparison::Matches) => Ok(old.into()),
            _ => Err(format!("no pattern can be written for {path}")),
        }
    }

    fn array(&self, path: &str, old: Option<&Value>, found: &[Value], is_private: bool) -> Result<Value, Refusal> {
        let mut unused: Vec<Option<&Value>> = old.and_then(Value::as_array).into_iter().flatten().map(Some).collect();
        let mut models = vec![None; found.len()];
        // Items may have moved, so each first looks for a pattern that it matches, and only then takes that of its place.
        for (index, item) in found.iter().enumerate() {
            let fits = |at: &usize| unused.get(*at).copied().flatten().is_some_and(|old| self.holds(old, Some(item)));
            models[index] = [index].into_iter().chain(0..unused.len()).find(fits).and_then(|at| unused[at].take());
        }
        let mut rest = unused.into_iter().flatten();
        let item = |(index, (item, model)): (usize, (&Value, Option<&Value>))| {
            self.value(&format!("{path}[{index}]"), model.or_else(|| rest.next()), item, is_private)
        };
        found.iter().zip(models).enumerate().map(item).collect()
    }

    fn object(
        &self,
        path: &str,
        old: Option<&Value>,
        found: &Map<String, Value>,
        actual: &Value,
        is_private: bool,
    ) -> Result<Value, Refusal> {
        let (mut fields, mut seen) = (Map::new(), Vec::new());
        let field = |name: &str, old, found| {
            self.value(&format!("{path}.{name}"), old, found, is_private || names_a_credential(name))
        };
        if let Some(Expected::Object(old)) = old.map(Expected::of) {
            for (key, expected) in old {
                let name = substitute(key, |name| self.variables.get(name).cloned());
                let alone = Value::Object(Map::from_iter([(key.clone(), expected.clone())]));
                if self.holds(&alone, Some(actual)) {
                    fields.insert(key.clone(), expected.clone());
                } else if let Some(found) = found.get(&name).filter(|_| Operator::named(key).is_none()) {
                    fields.insert(key.clone(), field(&name, Some(expected), found)?);
                }
                seen.push(name);
            }
        }
        // A key cannot be escaped, and an object may have fields that are left out.
        let can_be_written =
            |key: &str| !(key.trim().starts_with(['[', '\0']) || key.contains("${") || (self.reveals)(key));
        for (key, found) in found.iter().filter(|(key, _)| !seen.contains(key) && can_be_written(key)) {
            fields.insert(key.clone(), field(key, None, found)?);
        }
        if fields.is_empty() && !found.is_empty() {
            return Err(format!("no field of {path} can be written as a pattern"));
        }
        if !asks_for_object(&fields) {
            fields.insert(Operator::Type.key().to_owned(), "object".into());
        }
        Ok(fields.into())
    }
}

/// An expected value as lines. A part that fits on a line stays on one, unless `is_open`.
pub fn lay_out(expected: &Value, indent: usize, is_open: bool) -> String {
    let (open, close, members): (_, _, Vec<(String, &Value)>) = match Expected::of(expected) {
        Expected::Array(items) => ('[', ']', items.iter().map(|item| (String::new(), item)).collect()),
        Expected::Object(fields) => {
            ('{', '}', fields.iter().map(|(key, value)| (format!("{}: ", Value::from(key.as_str())), value)).collect())
        }
        _ => return spell(expected),
    };
    let members: Vec<String> =
        members.into_iter().map(|(key, value)| key + &lay_out(value, indent + 2, false)).collect();
    let line = format!("{open}{}{close}", members.join(", "));
    if members.is_empty() || !is_open && !line.contains('\n') && indent + line.chars().count() <= WIDTH {
        return line;
    }
    let (outer, inner) = (" ".repeat(indent), " ".repeat(indent + 2));
    format!("{open}\n{inner}{}\n{outer}{close}", members.join(&format!(",\n{inner}")))
}
