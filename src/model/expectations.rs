//! What is expected of one named output, such as stdout.

use super::Keys;
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Expectations {
    /// The name of the output, which starts each of its keys.
    pub output: &'static str,
    /// A pattern for all of it.
    pub whole: Option<String>,
    pub contains: Vec<String>,
    pub excludes: Vec<String>,
    pub regexes: Vec<String>,
    pub unordered: Option<String>,
    pub json: Option<Value>,
    pub golden: Option<String>,
}

impl Expectations {
    pub fn read(output: &'static str, keys: &Keys) -> Self {
        let none = Self { output, ..Self::default() };
        if !keys.0.keys().any(|key| key.starts_with(output)) {
            return none;
        }
        Self {
            output,
            whole: keys.string(output),
            contains: keys.strings(&none.key("contains")),
            excludes: keys.strings(&none.key("excludes")),
            regexes: keys.strings(&none.key("regex")),
            unordered: keys.string(&none.key("unordered")),
            json: keys.get(&none.key("json")).cloned(),
            golden: keys.string(&none.key("file")),
        }
    }

    pub fn key(&self, suffix: &str) -> String {
        format!("{}-{suffix}", self.output)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self { output: self.output, ..Self::default() }
    }
}
