//! The acceptance statement under the cursor: in the value of a key, or on its own first line.

use super::buffers::Snapshot;
use super::document::Document;
use super::slot::{self, Slot};
use super::symbols;
use crate::model::{Catalog, Statement};
use std::ops::Range;
use std::sync::Arc;

pub struct Found {
    pub catalog: Arc<Catalog>,
    pub place: usize,
    /// Where it is named or written.
    pub word: Range<usize>,
}

impl Found {
    pub fn statement(&self) -> &Statement {
        &self.catalog.statements[self.place]
    }
}

pub fn is_name_part(c: char) -> bool {
    symbols::is_id_part(c) || c == '/'
}

/// The statement that a key such as `covers` names here.
pub fn named(snapshot: &Snapshot, document: &Document, offset: usize) -> Option<Found> {
    let word = document.word_at(offset, is_name_part);
    if !matches!(slot::at(document, word.start), Slot::Value(key) if slot::takes_ids(key)) {
        return None;
    }
    let name = &document.text[word.clone()];
    let mut all = symbols::scope_at(snapshot, document, word.start).into_iter().filter_map(|catalog| {
        let place = *catalog.find_statements(name).first()?;
        Some(Found { catalog, place, word: word.clone() })
    });
    all.next().filter(|first| first.catalog.location == document.file || all.next().is_none())
}

/// The statement that starts on this line.
pub fn written(snapshot: &Snapshot, document: &Document, offset: usize) -> Option<Found> {
    let (catalog, line) = (Arc::clone(&snapshot.spec(&document.file)?.own), document.line_at(offset));
    let place = catalog.statements.iter().position(|each| each.line == line)?;
    Some(Found { catalog, place, word: document.line(line) })
}
