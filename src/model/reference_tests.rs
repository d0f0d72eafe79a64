//! The tables of keys and codes in docs/ are those of `keys.rs` and `code.rs`.
//! `UPDATE_DOCS=1 cargo test --lib reference` rewrites them.

use super::keys::{self, Key};
use super::{Code, DoubtCode};
use regex::{Captures, Regex};
use std::path::{Path, PathBuf};

fn table(name: &str) -> &'static [Key] {
    match name {
        "criterion" => keys::CRITERION,
        "fixture" => keys::FIXTURE,
        "setup" => keys::SETUP,
        "service" => keys::SERVICE,
        "settings" => keys::SETTINGS,
        "suite" => keys::SUITE,
        "policy" => keys::POLICY,
        "waiver" => keys::WAIVER,
        _ => panic!("no table of keys is named `{name}`"),
    }
}

fn row(name: &str, doc: &str) -> String {
    format!("| `{name}` | {} |\n", doc.replace('|', "\\|"))
}

fn render_codes() -> String {
    let mut codes = Code::ALL;
    codes.sort_by_key(|code| code.name());
    let rows: String = codes.iter().map(|code| row(code.name(), code.doc())).collect();
    format!("<!-- codes -->\n| Code | What is wrong, and what to do |\n|---|---|\n{rows}<!-- /codes -->")
}

fn render_doubts() -> String {
    let rows: String = DoubtCode::ALL.iter().map(|code| row(code.name(), code.doc())).collect();
    format!("<!-- doubts -->\n| Code | Why the pass is doubted |\n|---|---|\n{rows}<!-- /doubts -->")
}

fn render_keys(name: &str) -> String {
    let rows: String = table(name).iter().map(|key| row(key.name, key.doc)).collect();
    format!("<!-- keys:{name} -->\n| Key | Meaning |\n|---|---|\n{rows}<!-- /keys -->")
}

/// The page with each of its tables made current.
fn refresh(page: &str) -> String {
    let marked = Regex::new(r"(?s)<!-- keys:(\S+) -->.*?<!-- /keys -->|<!-- codes -->.*?<!-- /codes -->").unwrap();
    let opened = page.matches("<!-- keys:").count() + page.matches("<!-- codes -->").count();
    assert_eq!(marked.find_iter(page).count(), opened, "a table lacks its closing marker");
    let render = |found: &Captures| found.get(1).map_or_else(render_codes, |name| render_keys(name.as_str()));
    let doubts = Regex::new(r"(?s)<!-- doubts -->.*?<!-- /doubts -->").unwrap();
    doubts.replace_all(&marked.replace_all(page, render), |_: &Captures| render_doubts()).into_owned()
}

/// The markdown files in a folder, at any depth.
fn pages(folder: &Path) -> Vec<PathBuf> {
    let files = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    files.map(|entry| entry.unwrap().into_path()).filter(|file| file.extension() == Some("md".as_ref())).collect()
}

#[test]
fn a_stale_table_is_rewritten_and_the_rest_is_kept() {
    let page = refresh("before\n<!-- keys:service -->\n| `gone` | Old. |\n<!-- /keys -->\nafter\n");
    assert!(page.starts_with("before\n<!-- keys:service -->\n") && page.ends_with("<!-- /keys -->\nafter\n"));
    assert!(page.contains("| `ready-port` |") && !page.contains("gone"));

    let page = refresh("<!-- codes -->\n| `retired` | Old. |\n<!-- /codes -->\nafter\n");
    assert!(
        page.contains("| `near-miss` |") && !page.contains("retired") && page.ends_with("<!-- /codes -->\nafter\n")
    );
}

#[test]
fn the_tables_in_the_docs_are_current() {
    let (mut stale, mut manual) = (Vec::new(), String::new());
    for file in pages(&Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")) {
        let page = std::fs::read_to_string(&file).unwrap();
        let current = refresh(&page);
        manual += &page;
        if current == page {
            continue;
        }
        match std::env::var("UPDATE_DOCS").is_ok_and(|value| value == "1") {
            true => std::fs::write(&file, current).unwrap(),
            false => stale.push(file),
        }
    }
    assert!(manual.contains("<!-- keys:") && manual.contains("<!-- codes -->"), "docs/ lacks the keys or the codes");
    assert!(stale.is_empty(), "stale tables in {stale:?}; run `UPDATE_DOCS=1 cargo test --lib reference`");
}
