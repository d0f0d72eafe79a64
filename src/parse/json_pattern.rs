//! Reads the JSON that a response is expected to have.

use crate::model::json_pattern::{Expected, Operator, bare, spell};
use crate::model::number::{from_json, order};
use crate::model::text::{clip, is_variable, suggest, variable_at, wildcard_at};
use serde_json::{Map, Value};
use std::collections::HashSet;

#[derive(Debug)]
pub struct JsonProblem {
    /// Counted from 0, within the text.
    pub line: usize,
    pub message: String,
    pub hint: String,
    /// The text is no JSON at all, so it may be meant as text.
    pub is_syntax: bool,
}

/// JSON in which `[..]`, `[..name]` and `${NAME}` may stand for values. Its operators are checked too.
pub fn read_json_pattern(text: &str) -> Result<Value, JsonProblem> {
    let scan = Scan::of(text);
    let value = from_json(&scan.json).map_err(|error| {
        let cause = error.to_string();
        JsonProblem {
            line: error.line().saturating_sub(1),
            message: format!("the expected body is not JSON: {}", cause.split(" at line ").next().unwrap_or(&cause)),
            hint: r#"write JSON such as {"id": [..id], "name": "A[..]", "tags": {"[length]": 2}}"#.to_owned(),
            is_syntax: true,
        }
    })?;
    let refusal = scan.refusal.map_or_else(|| Checker { keys: &scan.keys, next: 0 }.value(&value, false), Err);
    refusal.map(|()| value).map_err(|(at, message, hint)| JsonProblem {
        line: text[..at].matches('\n').count(),
        message,
        hint,
        is_syntax: false,
    })
}

/// An offset in the text, a message and a hint.
type Refusal = (usize, String, String);

#[derive(Default)]
struct Scan {
    /// The text with real JSON for each bare word, on the same lines.
    json: String,
    /// Where each key starts.
    keys: Vec<usize>,
    refusal: Option<Refusal>,
}

impl Scan {
    fn of(text: &str) -> Self {
        let (mut scan, mut at) = (Self::default(), 0);
        let mut open: Vec<HashSet<String>> = Vec::new();
        while let Some(c) = text[at..].chars().next() {
            let rest = &text[at..];
            let name = wildcard_at(rest);
            if let Some(length) = name.map(|name| name.len() + 4).or(variable_at(rest).map(|name| name.len() + 3)) {
                if let Some(name) = name.filter(|name| !name.is_empty() && !is_variable(name)) {
                    let hint = "use ASCII letters, digits and `_`, and start with a letter".to_owned();
                    scan.refusal.get_or_insert((at, format!("`{name}` cannot be the name of a variable"), hint));
                }
                scan.json += &bare(&rest[..length]).to_string();
                at += length;
                continue;
            }
            let token = &rest[..if c == '"' { string_length(rest) } else { c.len_utf8() }];
            match c {
                '{' => open.push(HashSet::new()),
                '}' => drop(open.pop()),
                '"' if rest[token.len()..].trim_start().starts_with(':') => {
                    scan.keys.push(at);
                    let key = serde_json::from_str(token).unwrap_or_default();
                    if open.last_mut().is_some_and(|keys| !keys.insert(key)) {
                        let hint = "only the last one would be checked, so write it once".to_owned();
                        scan.refusal.get_or_insert((at, format!("the key {} is repeated", clip(token, 80)), hint));
                    }
                }
                _ => {}
            }
            scan.json += token;
            at += token.len();
        }
        scan
    }
}

/// The length of the string at the start of `text`, with its quotes.
fn string_length(text: &str) -> usize {
    let mut is_escaped = false;
    let end = text.bytes().skip(1).position(|byte| {
        let ends = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        ends
    });
    end.map_or(text.len(), |end| end + 2)
}

/// Visits the keys in the order of the text, so that each has its place.
struct Checker<'a> {
    keys: &'a [usize],
    next: usize,
}

impl Checker<'_> {
    fn value(&mut self, value: &Value, is_field: bool) -> Result<(), Refusal> {
        match Expected::of(value) {
            Expected::Array(items) => items.iter().try_for_each(|item| self.value(item, false)),
            Expected::Object(fields) => fields.iter().try_for_each(|(key, value)| {
                let at = self.keys.get(self.next).copied().unwrap_or_default();
                self.next += 1;
                match misuse(key, fields, is_field) {
                    Some((message, hint)) => Err((at, message, hint)),
                    None => self.value(value, Operator::named(key).is_none()),
                }
            }),
            _ => Ok(()),
        }
    }
}

fn misuse(key: &str, fields: &Map<String, Value>, is_field: bool) -> Option<(String, String)> {
    let Some(operator) = Operator::named(key) else {
        let is_bracketed = key.trim().starts_with('[') && key.trim().ends_with(']');
        return is_bracketed
            .then(|| (format!("`{}` is no operator", clip(key, 80)), suggest(key, Operator::ALL.map(Operator::key))));
    };
    let operand = &fields[key];
    let exceeds = |most| order(operand, most).is_some_and(std::cmp::Ordering::is_gt);
    let (message, hint) = match operator {
        _ if !operator.takes(operand) => {
            (format!("`{key}` cannot be {}", clip(&spell(operand), 80)), format!("it takes {}", operator.operand()))
        }
        Operator::Absent if !is_field || fields.len() > 1 => (
            "`[absent]` must be the whole value of a field".to_owned(),
            r#"write it as in {"password": {"[absent]": true}}"#.to_owned(),
        ),
        Operator::Min if fields.get(Operator::Max.key()).is_some_and(exceeds) => {
            ("`[min]` is greater than `[max]`".to_owned(), "no number lies between them, so swap them".to_owned())
        }
        _ => return None,
    };
    Some((message, hint))
}
