//! Completes the selectors of a `tests` check from the names that the suites had when they last ran.

use super::buffers::Snapshot;
use super::document::Document;
use super::slot::{self, Slot};
use crate::model::{Suite, name_parts};
use crate::project::suites::suites_of;
use crate::store::test_names;
use lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionTextEdit, TextEdit};
use regex::Regex;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, LazyLock};

/// The editor asks again as more is typed.
const MOST_OFFERS: usize = 200;

/// All that stands on a line before its selector: a quote's marks, and in YAML the key, a dash or earlier entries.
static LEAD_IN_YAML: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^[\s>]*(?:.*?\btests:\s+)?(?:-\s+|\[(?:[^,]*,)*\s*)?["']?"#).expect("the pattern is valid")
});
static SUITE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)(?:\ssuite=|^[\s>]*suite: +)(?:"([^"]*)"|'([^']*)'|(\S+))"#).expect("the pattern is valid")
});

/// The root of a file, and the suites that its criteria can use.
pub fn suites(snapshot: &Snapshot, file: &Path) -> Option<(Arc<Path>, Vec<Suite>)> {
    let (project, spec) = (snapshot.workspace.project_of(file.parent()?).ok()?, snapshot.spec(file));
    let settings = spec.as_ref().map_or(&*project.settings, |spec| &spec.settings);
    Some((Arc::clone(&project.root), suites_of(settings, &project.root)))
}

/// None unless the cursor is in a selector.
pub fn complete(snapshot: &Snapshot, document: &Document, offset: usize, slot: Slot) -> Option<Value> {
    let before = document.before(offset);
    let (typed, is_yaml) = match slot {
        Slot::Selector => (before.trim_start_matches(|c: char| c.is_whitespace() || c == '>'), false),
        Slot::Value(key) if key.name == "tests" => (&before[LEAD_IN_YAML.find(before)?.end()..], true),
        _ => return None,
    };
    let line = document.line_at(offset);
    let fence = slot::fence_at(document, line);
    if typed.starts_with('#')
        || typed.ends_with("tests:") && is_yaml
        || fence.is_some_and(|fence| !fence.body.contains(&line))
    {
        return Some(json!([]));
    }
    let keys = fence.map_or("", |fence| {
        let last = if fence.holds_keys { fence.body.end - 1 } else { fence.line };
        let first = fence.marker.as_ref().map_or(fence.line, |lines| lines.start);
        &document.text[document.line(first).start..document.line(last).end]
    });
    let only = SUITE_KEY.captures(keys).and_then(|found| found.iter().skip(1).flatten().next());
    let (root, mut suites) = suites(snapshot, &document.file).unwrap_or((Path::new("").into(), Vec::new()));
    suites.retain(|suite| only.is_none_or(|name| name.as_str() == suite.name));

    let (start, found) = (offset - typed.len(), offers(&root, &suites, typed));
    let lead = &before[..before.len() - typed.len()];
    let item = |(place, Offer { selector, suite, is_test }): (usize, &Offer)| {
        let text = if is_yaml { in_yaml(selector, lead) } else { selector.clone() };
        CompletionItem {
            label: selector.clone(),
            kind: Some(if *is_test { Kind::METHOD } else { Kind::MODULE }),
            detail: Some(format!("{} of the suite {suite}", if *is_test { "A test" } else { "Tests" })),
            // An editor would drop a name that does not start with what is typed.
            filter_text: Some(typed.to_owned()).filter(|typed| !typed.is_empty()),
            sort_text: Some(format!("{place:03}")),
            text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(document.range(&(start..offset)), text))),
            ..CompletionItem::default()
        }
    };
    Some(json!({"isIncomplete": true, "items": found.iter().enumerate().map(item).collect::<Vec<_>>()}))
}

struct Offer {
    selector: String,
    suite: String,
    is_test: bool,
}

/// The files, groups and tests whose names hold the typed parts in their order, in any letter case.
fn offers(root: &Path, suites: &[Suite], typed: &str) -> Vec<Offer> {
    let typed = typed.to_lowercase();
    let words: Vec<&str> =
        name_parts(typed.trim_end_matches([':', '>', ' '])).iter().flat_map(|part| part.split('*')).collect();
    let fits = |name: &str| words.iter().try_fold(name, |rest, word| Some(rest.split_once(word)?.1)).is_some();
    let (mut offers, mut seen) = (Vec::new(), HashSet::new());
    for suite in suites {
        for (first, names) in test_names::read(root, &suite.name) {
            for rest in names {
                let mut selector = String::new();
                for (depth, part) in std::iter::once(&first).chain(&rest).enumerate() {
                    selector = if depth == 0 { part.clone() } else { format!("{selector}::{part}") };
                    if fits(&selector.to_lowercase()) && seen.insert(selector.clone()) {
                        let (suite, is_test) = (suite.name.clone(), depth == rest.len());
                        offers.push(Offer { selector: writable(&selector), suite, is_test });
                    }
                }
                if offers.len() >= MOST_OFFERS {
                    return offers;
                }
            }
        }
    }
    offers
}

/// A wildcard stands for what would end the line, start a comment or name a variable.
fn writable(selector: &str) -> String {
    let selector = selector.replace(char::is_control, "*").replace("${", "*{");
    selector.strip_prefix('#').map_or_else(|| selector.clone(), |rest| format!("*{rest}"))
}

/// The selector as YAML that can follow `lead`. A line with neither a key nor a dash is part of a block of text.
fn in_yaml(selector: &str, lead: &str) -> String {
    let quoted = Value::from(selector).to_string();
    let is_plain = selector.chars().all(|c| c.is_alphanumeric() || "_-./:".contains(c)) && !selector.ends_with(':');
    match lead.chars().next_back() {
        Some('"') => quoted[1..quoted.len() - 1].to_owned(),
        Some('\'') => selector.replace('\'', "''"),
        _ if is_plain || !lead.contains([':', '-', '[']) => selector.to_owned(),
        _ => quoted,
    }
}
