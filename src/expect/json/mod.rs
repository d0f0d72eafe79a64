//! Expected JSON: typed, a subset of each object, and arrays in full, unless an operator says otherwise.

#[cfg(feature = "http")]
mod mend;
mod names;
#[cfg(test)]
mod tests;
mod walk;

#[cfg(feature = "http")]
pub use mend::{Mender, lay_out};
pub use names::NamedText;
pub use walk::mismatch;

use super::Variables;
use super::output::without_middle;
use crate::model::Fault;
use crate::model::encoding::decode;
use crate::model::json_pattern::used_variables;
use crate::model::number::from_json;
use names::Named;
use serde_json::Value;
use walk::Walk;

fn read(label: &str, text: &str) -> Result<Value, Box<Fault>> {
    from_json(&decode(text.as_bytes()).text).map_err(|cause| {
        Box::new(Fault::failed(format!("{label} is not JSON: {cause}")).excerpt(label, without_middle(text)))
    })
}

/// For `stdout-json`. The names are left to the caller, since they hold across all outputs of a criterion.
pub fn compare(stream: &str, expected: &Value, text: &str, variables: &Variables) -> (Vec<Fault>, Vec<NamedText>) {
    let actual = match read(stream, text) {
        Ok(actual) => actual,
        Err(fault) => return (vec![*fault], Vec::new()),
    };
    let walk = Walk::new(stream, variables).with_bracketed_fields().run(expected, &actual);
    let texts = walk.named.into_iter().filter_map(|named| match named {
        Named::Text(text) => Some(text),
        Named::Value { .. } => None,
    });
    (walk.faults, texts.collect())
}

/// For the body of a response: what each `[..name]` captured, or the first difference. An unknown variable is an error.
pub fn capture(label: &str, expected: &Value, text: &str, variables: &Variables) -> Result<Variables, Box<Fault>> {
    if let Some(name) = used_variables(expected).into_iter().find(|name| !variables.contains_key(*name)) {
        let hint = format!("capture it with `[..{name}]` in an earlier response, or export it in a setup");
        return Err(Box::new(Fault::error(format!("the variable `{name}` is not set")).hint(hint)));
    }
    let walk = Walk::new(label, variables).run(expected, &read(label, text)?);
    match walk.faults.into_iter().next() {
        Some(fault) => Err(Box::new(fault)),
        None => names::bind(&walk.named, variables).map_err(|conflict| Box::new(conflict.fault(label))),
    }
}
