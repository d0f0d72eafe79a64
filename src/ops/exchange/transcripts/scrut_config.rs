//! scrut's configuration of a document, and of one test.

use serde::Deserialize;
use serde_yaml::Value;
use std::collections::BTreeMap;
use std::time::Duration;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct DocumentConfig {
    pub prepend: Vec<String>,
    pub append: Vec<String>,
    pub shell: Option<String>,
    pub total_timeout: Option<String>,
    pub defaults: serde_yaml::Mapping,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Stream {
    #[default]
    Stdout,
    Stderr,
    Combined,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Wait {
    For(String),
    Until { timeout: String, path: Option<String> },
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct TestConfig {
    pub detached: bool,
    pub detached_kill_signal: Option<Value>,
    /// A chain stops at its first failure either way.
    #[serde(rename = "fail_fast")]
    _fail_fast: bool,
    pub environment: BTreeMap<String, Value>,
    pub keep_crlf: bool,
    pub output_stream: Stream,
    pub skip_document_code: Option<u8>,
    pub strip_ansi_escaping: bool,
    pub timeout: Option<String>,
    pub wait: Option<Wait>,
    pub interpolated: bool,
    pub mode: Option<String>,
    #[serde(flatten)]
    pub unknown: BTreeMap<String, Value>,
}

impl TestConfig {
    /// Each layer of YAML overrides those before it, and all override `defaults`.
    pub fn read(defaults: &serde_yaml::Mapping, layers: &[String]) -> Result<Self, serde_yaml::Error> {
        let mut all = defaults.clone();
        for layer in layers.iter().filter(|layer| !layer.trim().is_empty()) {
            for (key, value) in serde_yaml::from_str::<serde_yaml::Mapping>(layer)? {
                match (all.get_mut(&key), value) {
                    (Some(Value::Mapping(old)), Value::Mapping(new)) if key == "environment" => old.extend(new),
                    (_, value) => _ = all.insert(key, value),
                }
            }
        }
        all.retain(|_, value| !value.is_null());
        serde_yaml::from_value(Value::Mapping(all))
    }
}

/// Such as `500ms` or `1m 30s`.
pub fn duration(text: &str) -> Result<Duration, String> {
    let parsed = text.replace("msec", "ms").parse::<jiff::SignedDuration>().ok().and_then(|time| time.try_into().ok());
    parsed
        .or((text == "0").then_some(Duration::ZERO))
        .ok_or_else(|| format!("`{text}` is no time that specrun can read"))
}

/// The text of a variable's value.
pub fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}
