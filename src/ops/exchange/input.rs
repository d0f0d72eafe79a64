//! A JSON file that is being imported, and the places in it.

use super::Object;
use crate::model::{Code, Diagnostic, Error, Result, locate};
use crate::project::tree::{Disk, read_text};
use serde_json::Value;
use std::path::{Path, PathBuf};

pub struct Input {
    pub name: String,
    location: PathBuf,
    pub text: String,
}

impl Input {
    pub fn read(location: &Path, current: &Path) -> Result<Self> {
        let name = crate::sys::files::relative(location, current);
        let input = Self { name, location: location.to_owned(), text: String::new() };
        match read_text(&Disk, location) {
            Ok(text) => Ok(Self { text, ..input }),
            Err(unreadable) => Err(Error::Invalid(vec![input.place(*unreadable.problem)])),
        }
    }

    pub fn json(&self) -> Result<Value> {
        serde_json::from_str(&self.text).map_err(|cause| {
            let message = format!("invalid JSON: {cause}");
            Error::Invalid(vec![self.place(Diagnostic::error(Code::InvalidJson, cause.line(), message))])
        })
    }

    /// The objects of the list `field`, each of which has an id.
    pub fn entries(&self, field: &str, list: &Value) -> Result<Vec<Object>> {
        let items = list.as_array().ok_or_else(|| self.refuse(field, format!("`{field}` must be a list")))?;
        let entry = |(number, item): (usize, &Value)| {
            let object = item.as_object().filter(|object| super::text_of(object, "id").is_some());
            object
                .cloned()
                .ok_or_else(|| self.refuse(field, format!("entry {number} of `{field}` has no text as its `id`")))
        };
        (1..).zip(items).map(entry).collect()
    }

    pub fn refuse(&self, about: &str, message: String) -> Error {
        Error::Invalid(vec![
            self.place(Diagnostic::error(Code::InvalidRubric, self.line_of(about), message).focus(about)),
        ])
    }

    pub fn warning(&self, code: Code, about: &str, message: String) -> Diagnostic {
        self.place(Diagnostic::warning(code, self.line_of(about), message).focus(about))
    }

    /// serde_json keeps no places, so this is where the word is an id, or else where it first stands.
    fn line_of(&self, word: &str) -> usize {
        let quoted = Value::from(word).to_string();
        let places = || self.text.match_indices(&quoted).map(|(at, _)| &self.text[..at]);
        let is_id = |before: &&str| before.trim_end().trim_end_matches(':').trim_end().ends_with("\"id\"");
        places().filter(is_id).last().or_else(|| places().next()).map_or(1, |before| before.matches('\n').count() + 1)
    }

    fn place(&self, problem: Diagnostic) -> Diagnostic {
        let mut problems = [problem];
        locate(&mut problems, &self.name, &self.location, &self.text);
        let [problem] = problems;
        problem
    }
}
