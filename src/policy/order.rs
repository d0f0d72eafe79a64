//! Which of two values asks for more.

use crate::model::Class;
use serde_json::Value;
use std::collections::BTreeSet;

/// What is different about one thing, each with its class.
pub type Reasons = Vec<(Class, String)>;

/// One key of a criterion, before and after an edit.
#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub key: &'a str,
    pub old: Option<&'a Value>,
    pub new: Option<&'a Value>,
}

impl Edit<'_> {
    /// For a number that asks for more when it is greater. The size of a `${NAME}` is not known here.
    pub fn by_size(self, default: f64) -> Class {
        let number = |value: Option<&Value>| value.map_or(Some(default), Value::as_f64);
        number(self.old).zip(number(self.new)).map_or(Class::Changed, |(old, new)| tighter_if(new > old))
    }

    /// For a list that asks for more when it is longer.
    pub fn by_items(self) -> Option<Class> {
        by_inclusion(items(self.old), items(self.new))
    }

    pub fn texts(self) -> [String; 2] {
        [self.old, self.new].map(|value| value.map(words).unwrap_or_default())
    }
}

/// More is tighter.
pub fn by_inclusion<T: Ord>(old: impl IntoIterator<Item = T>, new: impl IntoIterator<Item = T>) -> Option<Class> {
    let (old, new): (BTreeSet<T>, BTreeSet<T>) = (old.into_iter().collect(), new.into_iter().collect());
    match (old.is_subset(&new), new.is_subset(&old)) {
        (true, true) => None,
        (true, false) => Some(Class::Tightened),
        (false, true) => Some(Class::Loosened),
        (false, false) => Some(Class::Changed),
    }
}

/// For two versions of a check. `implies` says whether all that passes the first passes the second.
pub fn by_implication<T>(old: &T, new: &T, implies: impl Fn(&T, &T) -> bool) -> Option<Class> {
    match (implies(new, old), implies(old, new)) {
        (true, true) => None,
        (true, false) => Some(Class::Tightened),
        (false, true) => Some(Class::Loosened),
        (false, false) => Some(Class::Changed),
    }
}

pub fn tighter_if(is_tighter: bool) -> Class {
    if is_tighter { Class::Tightened } else { Class::Loosened }
}

pub fn reversed(class: Class) -> Class {
    match class {
        Class::Tightened => Class::Loosened,
        Class::Loosened => Class::Tightened,
        other => other,
    }
}

pub fn items(value: Option<&Value>) -> Vec<String> {
    value.and_then(Value::as_array).into_iter().flatten().map(Value::to_string).collect()
}

pub fn words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(words).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

pub fn describe(name: &str, old: Option<&Value>, new: Option<&Value>) -> String {
    format!(
        "{name} {}",
        if old.is_none() {
            "was added"
        } else if new.is_none() {
            "was removed"
        } else {
            "changed"
        }
    )
}

/// Without the one mark after its last word, which markdownlint takes off a heading.
pub fn unstopped(text: &str) -> &str {
    let before = text.strip_suffix(['.', ',', ';', ':', '!', '。', '，', '；', '：', '！']);
    before.filter(|words| words.ends_with(char::is_alphabetic)).unwrap_or(text)
}
