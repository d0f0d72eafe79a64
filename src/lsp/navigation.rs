//! From an id to its definition, and to what names or covers it.

use super::buffers::Snapshot;
use super::document::Document;
use super::wire::Answer;
use super::{statements, symbols};
use serde_json::{Value, json};
use std::ops::Range;

fn location(snapshot: &Snapshot, document: &Document, bytes: &Range<usize>) -> Value {
    json!({"uri": snapshot.buffers.uri_of(&document.file), "range": document.range(bytes)})
}

pub fn definition(snapshot: &Snapshot, params: &Value) -> Answer {
    let found = snapshot.cursor(params)?.and_then(|(document, offset)| {
        if let Some(found) = statements::named(snapshot, &document, offset) {
            let home = snapshot.document(&found.catalog.location)?;
            return Some(location(snapshot, &home, &home.line(found.statement().line)));
        }
        let (_, symbol) = symbols::at(snapshot, &document, offset)?;
        let home = snapshot.document(&symbol.catalog.location)?;
        Some(location(snapshot, &home, &symbol.spelled_in(&home).unwrap_or(home.line(symbol.definition.line))))
    });
    Ok(found.into())
}

pub fn references(snapshot: &Snapshot, params: &Value) -> Answer {
    let Some((document, offset)) = snapshot.cursor(params)? else { return Ok(Value::Null) };
    let Some((_, symbol)) = symbols::at(snapshot, &document, offset) else { return Ok(Value::Null) };
    let mut found = Vec::new();
    for (document, words) in symbols::places(snapshot, &document.file, &symbol)? {
        let left_out = symbol.spelled_in(&document).filter(|_| params["context"]["includeDeclaration"] != true);
        let words = words.iter().filter(|word| Some(*word) != left_out.as_ref());
        found.extend(words.map(|word| location(snapshot, &document, word)));
    }
    // A criterion under the id's heading covers it without naming it.
    if let Some((home, spec)) = snapshot.document(&symbol.catalog.location).zip(snapshot.spec(&symbol.catalog.location))
    {
        let is_it = |id: &str| symbol.is(&spec.location, id);
        let enclosed = spec.criteria.iter().filter(|criterion| {
            criterion.covers.iter().any(|id| id.file == spec.path && is_it(&id.id))
                && !criterion.options.covers.iter().any(|id| is_it(id))
        });
        found.extend(enclosed.map(|criterion| location(snapshot, &home, &home.line(criterion.line()))));
    }
    Ok(found.into())
}
