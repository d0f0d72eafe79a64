//! Which of two expected JSON values asks for more.

use crate::model::Class;
use crate::model::json_pattern::{Expected, Operator, asks_for_absence, asks_for_object, captured_names, type_of};
use crate::model::number::order;
use crate::model::pairing::unpaired;
use crate::parse::transcript::regex_on;
use serde_json::{Map, Value};

/// None where the two mean the same.
pub fn compare(old: &Value, new: &Value) -> Option<Class> {
    match (implies(new, old), implies(old, new)) {
        (true, true) => None,
        (true, false) => Some(Class::Tightened),
        (false, true) => Some(Class::Loosened),
        (false, false) => Some(Class::Changed),
    }
}

/// Whether all that matches `tight` is sure to match `loose`. Where that is hard to tell, it is not.
pub fn implies(tight: &Value, loose: &Value) -> bool {
    match (Expected::of(tight), Expected::of(loose)) {
        _ if tight == loose => true,
        _ if asks_for_absence(tight) => false,
        (_, Expected::Any("")) => true,
        (Expected::Text(text), Expected::Text("[..]")) => is_literal(text),
        (Expected::Scalar, Expected::Scalar) => order(tight, loose).is_some_and(|order| order.is_eq()),
        (Expected::Array(tight), Expected::Array(loose)) => {
            tight.len() == loose.len() && tight.iter().zip(loose).all(|(tight, loose)| implies(tight, loose))
        }
        (_, Expected::Object(fields)) => {
            (!asks_for_object(fields) || sure_type(tight) == Some("object"))
                && fields.iter().all(|(key, operand)| {
                    let own = fields_of(tight).and_then(|own| own.get(key));
                    match Operator::named(key) {
                        Some(operator) => own == Some(operand) || meets(tight, own, operator, operand),
                        None => own.is_some_and(|own| implies(own, operand)),
                    }
                })
        }
        _ => false,
    }
}

/// Whether `tight` makes sure of an operator. `own` is the operand that it has for the same one.
fn meets(tight: &Value, own: Option<&Value>, operator: Operator, operand: &Value) -> bool {
    match operator {
        _ if !operator.takes(operand) => false,
        Operator::Type => sure_type(tight).is_some_and(|name| operand == name),
        Operator::Min => order(own.unwrap_or(tight), operand).is_some_and(|order| order.is_ge()),
        Operator::Max => order(own.unwrap_or(tight), operand).is_some_and(|order| order.is_le()),
        Operator::Length => {
            let listed = tight.as_array().map(|items| Value::from(items.len()));
            own.or(listed.as_ref()).is_some_and(|length| implies(length, operand))
        }
        // With a name in it, a further demand could make it capture from another item.
        Operator::Contains if !captured_names(operand).is_empty() => false,
        Operator::Contains => own.unwrap_or(tight).as_array().zip(operand.as_array()).is_some_and(|(have, wanted)| {
            let places = |item| (0..have.len()).filter(|at| implies(&have[*at], item)).collect();
            unpaired(&wanted.iter().map(places).collect::<Vec<_>>()).is_none()
        }),
        Operator::Absent => false,
    }
}

fn fields_of(expected: &Value) -> Option<&Map<String, Value>> {
    if let Expected::Object(fields) = Expected::of(expected) { Some(fields) } else { None }
}

/// The type of all that matches, if they have one.
fn sure_type(expected: &Value) -> Option<&str> {
    match Expected::of(expected) {
        Expected::Any(_) | Expected::Variable => None,
        Expected::Text(text) => (!text.contains("${")).then_some("string"),
        Expected::Object(fields) if !asks_for_object(fields) => {
            fields.iter().find_map(|(key, operand)| match Operator::named(key)? {
                Operator::Type => operand.as_str(),
                Operator::Min | Operator::Max => Some("number"),
                Operator::Contains => Some("array"),
                Operator::Length | Operator::Absent => None,
            })
        }
        Expected::Object(_) | Expected::Array(_) | Expected::Scalar => Some(type_of(expected)),
    }
}

/// Whether a pattern matches one line, and only itself.
fn is_literal(text: &str) -> bool {
    text != "..." && regex_on(text).is_none() && !["\n", "${", "[.."].iter().any(|sign| text.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse::read_json_pattern;

    fn class(old: &str, new: &str) -> Option<Class> {
        compare(&read_json_pattern(old).unwrap(), &read_json_pattern(new).unwrap())
    }

    #[test]
    fn asking_for_more_is_tighter_and_the_way_back_is_looser() {
        for (old, new) in [
            (r#"{"a": 1}"#, r#"{"b": [..], "a": 1}"#),
            (r#"[{}]"#, r#"[{"a": {"[absent]": true}}]"#),
            (r#"{"a": [..]}"#, r#"{"a": [..id]}"#),
            (r#"["[..]"]"#, r#"["tea"]"#),
            (r#"{"[min]": 1}"#, r#"{"[min]": 1.5, "[max]": 9}"#),
            (r#"{"[max]": -1}"#, "-10"),
            (r#"{"[type]": "number"}"#, r#"{"[min]": 0}"#),
            (r#"{"[length]": {"[min]": 1}}"#, r#"{"[length]": 2}"#),
            (r#"{"[contains]": [{}, {"a": 1}]}"#, r#"{"[contains]": [{"a": 1}, {"b": 2}]}"#),
            (r#"{"[contains]": [2], "[length]": 2}"#, "[1, 2]"),
        ] {
            assert_eq!((class(old, new), class(new, old)), (Some(Class::Tightened), Some(Class::Loosened)), "{new}");
        }
    }

    #[test]
    fn what_lets_anything_new_pass_is_changed() {
        for (old, new) in [
            (r#"{"a": 1}"#, r#"{"a": 2, "b": 1}"#),
            (r#"{"a": [..]}"#, r#"{"a": {"[absent]": true}}"#),
            ("{}", r#"{"[length]": 2}"#),
            ("[1]", "[1, 2]"),
            (r#"["[..]"]"#, r#"["..."]"#),
            (r#"{"[type]": "string"}"#, r#""${N}""#),
            (r#"{"[min]": 1}"#, r#"{"[min]": ${N}}"#),
            (r#"{"[contains]": [1, 1]}"#, r#"{"[contains]": [1, 2]}"#),
            ("[[..a], [..a]]", "[[..a], [..b]]"),
        ] {
            assert_eq!(class(old, new), Some(Class::Changed), "{new}");
        }
        assert_eq!(class(r#"{"a": 1.0, "b": 2}"#, r#"{"b": 2, "a": 1}"#), None);
    }
}
