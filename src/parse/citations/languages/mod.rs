//! Finds the tests and groups of each language, named as its runner reports them.

mod go;
mod java;
mod python;
mod rust;
mod script;

use super::outline::Outline;
use super::tokens::{Code, Language};

pub fn outline(language: Language, code: &Code) -> Outline<'_> {
    let mut outline = Outline::new(code);
    match language {
        Language::Python => python::read(&mut outline),
        Language::Script => script::read(&mut outline),
        Language::Rust => rust::read(&mut outline),
        Language::Go => go::read(&mut outline),
        Language::Java => java::read(&mut outline),
    }
    outline
}
