//! The report for a browser: one file with no script, which fetches nothing.

mod artifacts;
mod document;
mod evidence;
mod matrix;
mod page;
mod progress;
mod result;
mod steps;
mod suite_tests;
mod summary;
mod text;
mod tone;

use crate::model::{Report, Spec};
use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::{Error, HtmlEscape};
use page::Page;
use serde_json::json;
use sha2::{Digest, Sha256};
use std::collections::HashSet;
use std::sync::Arc;

const STYLE: &str = include_str!("style.css");
pub fn render(report: &Report) -> String {
    page(report).unwrap_or_else(|cause| {
        let cause = cause.to_string();
        format!("<!doctype html><title>specrun</title><p>specrun could not write this report: {}", HtmlEscape(&cause))
    })
}

fn page(report: &Report) -> Result<String, Error> {
    let mut seen = HashSet::new();
    let all_specs = report.specs.iter().chain(report.tests.iter().map(|test| &test.spec));
    let specs: Vec<&Spec> = all_specs.filter(|spec| seen.insert(&spec.location)).map(Arc::as_ref).collect();
    let page = Page::new(report, &specs)?;
    let data = json!({
        "style": STYLE,
        "style_digest": BASE64_STANDARD.encode(Sha256::digest(STYLE)),
        "version": env!("CARGO_PKG_VERSION"),
        "head": summary::head(&page, &specs),
        "findings": summary::findings(&page, &specs),
        "matrix": matrix::matrix(&page),
        "specs": document::all(&page, &specs)?,
    });
    page.fill("page.html", data)
}
