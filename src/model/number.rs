//! JSON numbers, with the digits that a float would round away.

use super::text::bare_words;
use serde_json::{Value, json};
use std::cmp::Ordering;

/// A number that no float holds stands as an object with this one field, whose value is the number as written.
const EXACT: &str = "exact number";

/// One spelling for all those of a decimal number, such as `1.50`, `15e-1` and `+.15E1`.
fn canonical(written: &str) -> String {
    let (mantissa, exponent) = written.split_once(['e', 'E']).unwrap_or((written, "0"));
    let unsigned = mantissa.trim_start_matches(['-', '+']);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let all = [whole, fraction].concat();
    let digits = all.trim_start_matches('0');
    let Ok(exponent) = exponent.parse::<i64>() else { return written.to_owned() };
    if digits.is_empty() {
        return "0".to_owned();
    }
    let magnitude = i128::from(exponent) + digits.len() as i128 - fraction.len() as i128;
    format!("{}0.{}e{magnitude}", if mantissa.starts_with('-') { "-" } else { "" }, digits.trim_end_matches('0'))
}

/// The value of a scalar that was written as `written`, and that a parser took for `read`.
pub fn exact(written: &str, read: Value) -> Value {
    if read.is_f64() && canonical(written) != canonical(&read.to_string()) { json!({EXACT: written}) } else { read }
}

/// Reads JSON without rounding its numbers.
pub fn from_json(text: &str) -> serde_json::Result<Value> {
    let rounded = serde_json::from_str(text)?;
    let (mut rewritten, mut done) = (String::new(), 0);
    // A float holds any 15 digits, unless an exponent takes them out of its range.
    for word in bare_words(text).filter(|word| word.len() > 15 || word.contains(['e', 'E'])) {
        let value = exact(word, serde_json::from_str(word)?);
        if value.is_object() {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            rewritten.extend([&text[done..start], &value.to_string()]);
            done = start + word.len();
        }
    }
    if done == 0 { Ok(rounded) } else { serde_json::from_str(&(rewritten + &text[done..])) }
}

fn exact_text(value: &Value) -> Option<&str> {
    value.as_object().filter(|fields| fields.len() == 1)?.get(EXACT)?.as_str()
}

/// For a number, a text that only equal numbers share.
pub fn identity(value: &Value) -> Option<String> {
    value.as_number().map(|number| canonical(&number.to_string())).or_else(|| exact_text(value).map(canonical))
}

/// How two numbers compare, by all their digits. None if either is no number.
pub fn order(one: &Value, other: &Value) -> Option<Ordering> {
    let parts = |value| {
        let identity = identity(value)?;
        let Some((digits, magnitude)) = identity.split_once('e') else { return Some((0, 0, String::new())) };
        let sign = if digits.starts_with('-') { -1 } else { 1 };
        Some((sign, magnitude.parse::<i128>().ok()?, digits.to_owned()))
    };
    let (one, other) = (parts(one)?, parts(other)?);
    Some(if one.0 < 0 && other.0 < 0 { other.cmp(&one) } else { one.cmp(&other) })
}

/// Compact JSON, with each number in full.
pub fn to_json(value: &Value) -> String {
    let field = |(name, value): (&String, &Value)| format!("{}:{}", json!(name), to_json(value));
    match (value, exact_text(value)) {
        (_, Some(written)) => written.to_owned(),
        (Value::Array(items), _) => format!("[{}]", items.iter().map(to_json).collect::<Vec<_>>().join(",")),
        (Value::Object(fields), _) => format!("{{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(",")),
        _ => value.to_string(),
    }
}
