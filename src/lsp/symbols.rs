//! The places where ids are written, each with the definition that it means.

use super::buffers::{Snapshot, is_settings};
use super::document::Document;
use super::slot::{self, Slot};
use crate::model::text::tidy;
use crate::model::{Catalog, Definition, Result, SETTINGS_FILE, id_key};
use crate::parse::spelling;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// One id of one file.
#[derive(Clone)]
pub struct Symbol {
    pub catalog: Arc<Catalog>,
    pub definition: Definition,
}

impl Symbol {
    fn find(catalog: &Arc<Catalog>, id: &str) -> Option<Self> {
        Some(Self { catalog: Arc::clone(catalog), definition: catalog.find(id)?.clone() })
    }

    pub fn is(&self, file: &Path, id: &str) -> bool {
        self.catalog.location == file && id_key(&self.definition.id) == id_key(id)
    }

    /// Where the line of its definition spells it. A heading such as `Requirement 3` does not.
    pub fn spelled_in(&self, document: &Document) -> Option<Range<usize>> {
        let mut words = mentions(document, document.line(self.definition.line));
        words.find(|word| self.is(&document.file, &document.text[word.clone()]))
    }
}

pub fn is_id_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.' | '\u{2010}' | '\u{2011}' | '－')
}

fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn mentions(document: &Document, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    spelling::mentions(&document.text[within]).map(|id| range_in(&document.text, id))
}

/// The files whose ids can be named without a path in this one.
pub fn scope(snapshot: &Snapshot, file: &Path) -> Vec<Arc<Catalog>> {
    if !is_settings(file) {
        return snapshot.spec(file).iter().flat_map(|spec| spec.catalogs()).cloned().collect();
    }
    let specs = snapshot.specs_around(file).unwrap_or_default();
    let catalogs = specs.iter().flat_map(|spec| spec.catalogs()).map(|each| (&each.location, Arc::clone(each)));
    catalogs.collect::<BTreeMap<_, _>>().into_values().collect()
}

/// The files whose ids can be named at this offset: the one whose path stands before it, or those in scope.
pub fn scope_at(snapshot: &Snapshot, document: &Document, start: usize) -> Vec<Arc<Catalog>> {
    match document.before(start).strip_suffix("::") {
        Some(path) => catalog_named(snapshot, &document.file, path).into_iter().collect(),
        None => scope(snapshot, &document.file),
    }
}

/// The ids of the file whose path ends this text. A path may hold spaces, so the longest that exists counts.
pub fn catalog_named(snapshot: &Snapshot, from: &Path, text: &str) -> Option<Arc<Catalog>> {
    use crate::project::tree::Tree;
    let starts = text.match_indices([' ', ',', '=', '"', '\'', '`', '[', '(']).map(|(at, _)| at + 1);
    let mut files = [0].into_iter().chain(starts).filter_map(|at| Some(tidy(&from.parent()?.join(&text[at..]))));
    let file = files.find(|file| snapshot.buffers.is_file(file))?;
    Some(Arc::clone(&snapshot.workspace.project_of(from.parent()?).ok()?.spec(&file).own))
}

/// The ids that are written in a part of a document. Code and expected output hold none.
fn written(snapshot: &Snapshot, document: &Document, within: Range<usize>) -> Vec<(Range<usize>, Symbol)> {
    let (text, scope) = (&*document.text, scope(snapshot, &document.file));
    let resolve = |word: Range<usize>| {
        let id = &text[word.clone()];
        let symbol = match document.before(word.start).strip_suffix("::") {
            Some(path) => Symbol::find(&catalog_named(snapshot, &document.file, path)?, id)?,
            None => {
                let mut found = scope.iter().filter_map(|catalog| Symbol::find(catalog, id));
                found.next().filter(|first| first.catalog.location == document.file || found.next().is_none())?
            }
        };
        Some((word, symbol))
    };
    // A key takes an id in any spelling, as in `covers=req-1`; prose has it in capitals.
    let words = text[within.clone()].split(|c| !is_id_part(c)).filter(|word| !word.is_empty());
    let in_keys = words
        .filter_map(|word| resolve(range_in(text, word)))
        .filter(|(word, _)| matches!(slot::at(document, word.start), Slot::Value(key) if slot::takes_ids(key)));
    let in_prose = mentions(document, within).filter_map(resolve).filter(|(word, _)| {
        let lead = document.before(word.start).rsplit([' ', '|', ')', '>']).next().unwrap_or_default();
        let is_address = lead.contains("://") || lead.contains("](");
        match slot::at(document, word.start) {
            Slot::Prose => !is_address,
            Slot::Value(key) => key.name == "text",
            _ => false,
        }
    });
    let mut all: Vec<_> = in_keys.chain(in_prose).collect();
    all.sort_by_key(|(word, _)| word.start);
    all
}

/// The id under the cursor.
pub fn at(snapshot: &Snapshot, document: &Document, offset: usize) -> Option<(Range<usize>, Symbol)> {
    let line = document.line_at(offset);
    let mut on_line = written(snapshot, document, document.line(line)).into_iter();
    on_line.find(|(word, _)| (word.start..=word.end).contains(&offset)).or_else(|| {
        let own = &snapshot.spec(&document.file)?.own;
        let symbol = Symbol::find(own, &own.definitions.iter().find(|each| each.line == line)?.id)?;
        symbol.spelled_in(document).is_none().then(|| (document.line(line), symbol))
    })
}

/// Each place of an id in the specs, the sources and the settings around `from`.
pub fn places(snapshot: &Snapshot, from: &Path, symbol: &Symbol) -> Result<Vec<(Document, Vec<Range<usize>>)>> {
    let mut files = BTreeSet::from([from.to_owned(), symbol.catalog.location.clone()]);
    files.insert(snapshot.workspace.project_of(from.parent().unwrap_or(from))?.root.join(SETTINGS_FILE));
    for spec in snapshot.specs_around(from)? {
        files.extend(spec.catalogs().map(|catalog| catalog.location.clone()));
    }
    let in_file = |document: Document| {
        let all = written(snapshot, &document, 0..document.text.len()).into_iter();
        let own = all.filter(|(_, each)| symbol.is(&each.catalog.location, &each.definition.id));
        let words: Vec<_> = own.map(|(word, _)| word).collect();
        (!words.is_empty()).then_some((document, words))
    };
    Ok(files.iter().filter_map(|file| snapshot.document(file)).filter_map(in_file).collect())
}
