//! Gives an id another name in every file. The edits are tried on copies first, and refused if a meaning changes.

use super::buffers::{Buffers, Snapshot};
use super::document::Document;
use super::symbols::{self, Symbol};
use super::wire::{Answer, Refusal, field};
use crate::model::{IdRef, Spec, id_key};
use lsp_types::TextEdit;
use serde_json::{Map, Value, json};
use std::ops::Range;
use std::sync::Arc;

fn renamable(snapshot: &Snapshot, params: &Value) -> Answer<(Document, Range<usize>, Symbol)> {
    let no_id = || Refusal::because("no id is here");
    let (document, offset) = snapshot.cursor(params)?.ok_or_else(no_id)?;
    let (word, symbol) = symbols::at(snapshot, &document, offset).ok_or_else(no_id)?;
    let (id, path, line) = (&symbol.definition.id, &symbol.catalog.path, symbol.definition.line);
    match snapshot.document(&symbol.catalog.location).and_then(|home| symbol.spelled_in(&home)) {
        Some(_) => Ok((document, word, symbol)),
        None => Err(Refusal::because(format!("{path}:{line} defines {id} without spelling it; edit that line"))),
    }
}

pub fn prepare(snapshot: &Snapshot, params: &Value) -> Answer {
    renamable(snapshot, params).map(|(document, word, _)| json!(document.range(&word)))
}

pub fn answer(snapshot: &Snapshot, params: &Value) -> Answer {
    let name: String = field(params, "/newName")?;
    let (from, _, symbol) = renamable(snapshot, params)?;
    if crate::parse::spelling::id_at(&name) != Some(&name) {
        return Err(Refusal::because(format!("`{name}` is no id: write capitals and a number, as in REQ-7")));
    }
    let (mut changes, mut edited) = (Map::new(), Buffers::clone(&snapshot.buffers));
    for (document, words) in symbols::places(snapshot, &from.file, &symbol)? {
        for catalog in symbols::scope(snapshot, &document.file) {
            if let Some(other) = catalog.find(&name).filter(|other| !symbol.is(&catalog.location, &other.id)) {
                return Err(Refusal::because(format!("{} is taken: see {}:{}", other.id, catalog.path, other.line)));
            }
        }
        let (uri, mut text) = (snapshot.buffers.uri_of(&document.file), document.text.to_string());
        words.iter().rev().for_each(|word| text.replace_range(word.clone(), &name));
        edited.set(&uri, text, None);
        changes
            .insert(uri, words.iter().map(|word| json!(TextEdit::new(document.range(word), name.clone()))).collect());
    }
    let after = Snapshot::new(snapshot.workspace.current.clone(), Arc::new(edited));
    let ends = [&from.file, &symbol.catalog.location].into_iter().filter_map(|file| snapshot.spec(file));
    for old in snapshot.specs_around(&from.file)?.into_iter().chain(ends) {
        let (project, new) = after.workspace.load(&old.location)?;
        let renamed = |file: &str, id: &str| id_key(if symbol.is(&project.location_of(file), id) { &name } else { id });
        if meaning(&old, &renamed) != meaning(&new, &|_, id| id_key(id)) {
            let message = format!("{name} would change what {} defines or covers, so nothing was renamed", old.path);
            return Err(Refusal::because(message));
        }
    }
    Ok(json!({"changes": changes}))
}

/// What a rename must keep: the ids that a file defines, covers and delivers, and the number of its errors.
fn meaning(spec: &Spec, key_of: &dyn Fn(&str, &str) -> String) -> (Vec<Vec<String>>, usize) {
    let named = |id: &IdRef| format!("{}::{}", id.file, key_of(&id.file, &id.id));
    let defined = spec.own.definitions.iter().map(|each| named(&spec.own.id_of(each))).collect();
    let mut lists: Vec<Vec<String>> = vec![defined, spec.delivers.iter().flatten().map(named).collect()];
    lists.extend(spec.criteria.iter().map(|criterion| criterion.covers.iter().map(named).collect()));
    lists.iter_mut().for_each(|list| list.sort());
    (lists, spec.diagnostics.iter().filter(|each| each.is_error()).count())
}
