//! The tables of keys in docs/ are those of `keys.rs`. `UPDATE_DOCS=1 cargo test --lib reference` rewrites them.

use super::keys::{self, Key};
use regex::{Captures, Regex};
use std::path::{Path, PathBuf};

fn table(name: &str) -> &'static [Key] {
    match name {
        "criterion" => keys::CRITERION,
        "fixture" => keys::FIXTURE,
        "setup" => keys::SETUP,
        "service" => keys::SERVICE,
        "settings" => keys::SETTINGS,
        "policy" => keys::POLICY,
        "waiver" => keys::WAIVER,
        _ => panic!("no table of keys is named `{name}`"),
    }
}

fn render(name: &str) -> String {
    let row = |key: &Key| format!("| `{}` | {} |\n", key.name, key.doc.replace('|', "\\|"));
    let rows: String = table(name).iter().map(row).collect();
    format!("<!-- keys:{name} -->\n| Key | Meaning |\n|---|---|\n{rows}<!-- /keys -->")
}

/// The page with each of its tables made current, and how many it has.
fn refresh(page: &str) -> (String, usize) {
    let marked = Regex::new(r"(?s)<!-- keys:(\S+) -->.*?<!-- /keys -->").unwrap();
    let count = marked.find_iter(page).count();
    assert_eq!(count, page.matches("<!-- keys:").count(), "a table of keys lacks its `<!-- /keys -->`");
    (marked.replace_all(page, |found: &Captures| render(&found[1])).into_owned(), count)
}

/// The markdown files in a folder, at any depth.
fn pages(folder: &Path) -> Vec<PathBuf> {
    let files = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    files.map(|entry| entry.unwrap().into_path()).filter(|file| file.extension() == Some("md".as_ref())).collect()
}

#[test]
fn a_stale_table_is_rewritten_and_the_rest_is_kept() {
    let (page, _) = refresh("before\n<!-- keys:service -->\n| `gone` | Old. |\n<!-- /keys -->\nafter\n");
    assert!(page.starts_with("before\n<!-- keys:service -->\n") && page.ends_with("<!-- /keys -->\nafter\n"));
    assert!(page.contains("| `ready-port` |") && !page.contains("gone"));
}

#[test]
fn the_tables_in_the_docs_are_current() {
    let (mut stale, mut tables) = (Vec::new(), 0);
    for file in pages(&Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")) {
        let page = std::fs::read_to_string(&file).unwrap();
        let (current, count) = refresh(&page);
        tables += count;
        if current == page {
            continue;
        }
        match std::env::var("UPDATE_DOCS").is_ok_and(|value| value == "1") {
            true => std::fs::write(&file, current).unwrap(),
            false => stale.push(file),
        }
    }
    assert!(tables > 0, "docs/ has no table of keys");
    assert!(stale.is_empty(), "stale tables in {stale:?}; run `UPDATE_DOCS=1 cargo test --lib reference`");
}
