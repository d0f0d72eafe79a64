//! Roles, keys, values, ids, statements, suites, selectors and steps for the place of the cursor.

use super::buffers::Snapshot;
use super::document::Document;
use super::slot::{self, Slot};
use super::wire::Answer;
use super::{selectors, statements, steps, symbols};
use crate::model::keys::{self, Key, Shape};
use crate::model::{Builtin, Catalog, Suite, id_key};
use lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionTextEdit, TextEdit};
use serde_json::{Value, json};
use std::collections::{HashMap, HashSet};
use std::path::Path;

pub const ROLES: [(&str, &str); 5] = [
    ("criterion", "A check that must pass."),
    ("setup", "Runs before each criterion of its section."),
    ("teardown", "Runs after each criterion of its section."),
    ("service", "A process that stays up while a criterion runs."),
    ("fixture", "A file in the criterion's temporary folder, as in fixture=PATH."),
];

const LANGUAGES: [(&str, &str); 6] = [
    ("sh", "A shell script."),
    ("console", "Commands, each followed by its output."),
    ("yaml", "A check that is written as keys."),
    ("tests", "Selectors of the project's own tests."),
    ("http", "Requests, each followed by its response."),
    ("browser", "The steps of a journey through a web page."),
];

/// One offer: its label, what is typed after that, and what it means.
struct Offer(String, &'static str, String);

fn offer(label: &str, ending: &'static str, doc: &str) -> Offer {
    Offer(label.to_owned(), ending, doc.to_owned())
}

pub fn answer(snapshot: &Snapshot, params: &Value) -> Answer {
    let Some((document, offset)) = snapshot.cursor(params)? else { return Ok(Value::Null) };
    let slot = slot::at(&document, offset);
    if let Some(selectors) = selectors::complete(snapshot, &document, offset, slot) {
        return Ok(selectors);
    }
    let typed = document.word_at(offset, statements::is_name_part).start..offset;
    let role = |(name, doc): (&str, &str)| offer(name, if name == "fixture" { "=" } else { "" }, doc);
    let info_key = |key: &Key| offer(key.name, if key.shape.may_stand_bare() { "" } else { "=" }, key.doc);
    let (kind, offers): (Kind, Vec<Offer>) = match slot {
        Slot::Language => (Kind::KEYWORD, LANGUAGES.map(role).into()),
        Slot::Role => (Kind::KEYWORD, ROLES.map(role).into()),
        Slot::Step => (Kind::KEYWORD, steps::next_words(document.before(typed.start)).into_iter().map(role).collect()),
        Slot::InfoKey(table) => (Kind::PROPERTY, table.iter().map(info_key).collect()),
        Slot::YamlKey(table) => (Kind::PROPERTY, table.iter().map(|key| offer(key.name, ": ", key.doc)).collect()),
        Slot::Value(key) if slot::takes_ids(key) => (Kind::REFERENCE, ids(snapshot, &document, typed.start)),
        Slot::Value(key) if key.name == "use" => (Kind::FUNCTION, named_checks(snapshot, &document)),
        Slot::Value(key) if key.name == "suite" => (Kind::MODULE, suites(snapshot, &document)),
        Slot::Value(key) => (Kind::ENUM_MEMBER, values(key)),
        Slot::Prose | Slot::Code | Slot::Selector => return Ok(json!([])),
    };
    // YAML wants a space after a key's colon.
    let before = document.before(typed.start);
    let gap = if before.ends_with(':') && !before.ends_with("::") { " " } else { "" };
    let item = |Offer(label, ending, doc)| CompletionItem {
        text_edit: Some(CompletionTextEdit::Edit(TextEdit::new(
            document.range(&typed),
            format!("{gap}{label}{ending}"),
        ))),
        label,
        kind: Some(kind),
        detail: Some(doc),
        ..CompletionItem::default()
    };
    Ok(json!(offers.into_iter().map(item).collect::<Vec<_>>()))
}

fn values(key: &Key) -> Vec<Offer> {
    let (choices, ending): (keys::Choices, _) = match (key.shape, key.name) {
        (Shape::Choice(choices) | Shape::Choices(choices), _) => (choices, ""),
        (Shape::Counts(choices), _) => (choices, ": "),
        (Shape::Flag | Shape::Reason, _) | (_, "cargo") => (&[&["true"], &["false"]], ""),
        (Shape::Terminal, _) => (&[&["true"], &["false"], &["100x30"]], ""),
        (_, "ids") => (keys::KINDS, ""),
        (_, "cases") => (&[&["table"]], ""),
        (_, "types") => (&[&["standard"]], ""),
        _ => (&[], ""),
    };
    choices.iter().map(|spellings| offer(spellings[0], ending, key.doc)).collect()
}

fn suites(snapshot: &Snapshot, document: &Document) -> Vec<Offer> {
    let suites = selectors::suites(snapshot, &document.file).map(|(_, suites)| suites).unwrap_or_default();
    let what = |suite: &Suite| suite.run.clone().or(suite.runner.map(|runner| runner.name().to_owned()));
    suites.iter().map(|suite| offer(&suite.name, "", &what(suite).unwrap_or_default())).collect()
}

fn named_checks(snapshot: &Snapshot, document: &Document) -> Vec<Offer> {
    let spec = snapshot.spec(&document.file);
    let own = spec.iter().flat_map(|spec| &spec.settings.checks);
    let own =
        own.map(|(name, check)| offer(name, "", check.options.text.as_deref().unwrap_or("A check of this project")));
    own.chain(Builtin::ALL.map(|builtin| offer(builtin.name(), "", builtin.doc()))).collect()
}

/// The ids and the statements, each with its file's path where another file has the name too.
fn ids(snapshot: &Snapshot, document: &Document, start: usize) -> Vec<Offer> {
    fn names(catalog: &Catalog) -> Vec<(&String, &String, usize)> {
        let ids = catalog.definitions.iter().map(|each| (&each.id, &each.text, each.line));
        let mut all: Vec<_> =
            ids.chain(catalog.statements.iter().map(|each| (&each.id, &each.text, each.line))).collect();
        all.sort_by_key(|(.., line)| *line);
        all
    }
    let catalogs = symbols::scope_at(snapshot, document, start);
    let mut homes: HashMap<String, HashSet<&Path>> = HashMap::new();
    for catalog in &catalogs {
        for (name, ..) in names(catalog) {
            homes.entry(id_key(name)).or_default().insert(&catalog.location);
        }
    }
    let mut offers = Vec::new();
    for catalog in &catalogs {
        let path = crate::sys::files::relative(&catalog.location, document.file.parent().unwrap_or(&document.file));
        for (name, words, _) in names(catalog) {
            let is_plain = catalog.location == document.file || homes[&id_key(name)].len() == 1;
            offers.push(offer(&if is_plain { name.clone() } else { format!("{path}::{name}") }, "", words));
        }
    }
    offers
}
