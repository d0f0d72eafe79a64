//! Specs as strings, for the tests of the layers that read no file.

use crate::model::{Diagnostic, Spec};
use std::sync::Arc;

pub fn fence(info: &str, body: &str) -> String {
    format!("```{info}\n{body}\n```\n\n")
}

pub fn sh(body: &str) -> String {
    fence("sh criterion", body)
}

pub fn sh_with(keys: &str, body: &str) -> String {
    fence(&format!("sh criterion {keys}"), body)
}

pub fn console(body: &str) -> String {
    fence("console criterion", body)
}

pub fn yaml(body: &str) -> String {
    fence("yaml criterion", body)
}

/// Reads `a.spec.md` under this `specrun.yaml`.
#[track_caller]
pub fn read(settings: &str, text: &str) -> Spec {
    let mut problems = Vec::new();
    let settings = crate::parse::settings::parse_file(settings, &mut problems);
    assert_eq!(problems, []);
    crate::parse::spec("a.spec.md", text.to_owned(), &Arc::new(settings))
}

/// The same, for a test that would prove nothing with an invalid spec.
#[track_caller]
pub fn read_valid(settings: &str, text: &str) -> Arc<Spec> {
    let spec = read(settings, text);
    assert!(!spec.is_invalid(), "{text}\n{:#?}", spec.diagnostics);
    Arc::new(spec)
}

pub fn code(diagnostic: &Diagnostic) -> String {
    diagnostic.code.name().to_owned()
}
