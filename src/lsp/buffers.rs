//! The editor's buffers, laid over the disk.

use super::document::Document;
use super::wire::{Answer, field};
use crate::model::encoding::decode;
use crate::model::text::tidy;
use crate::model::{SETTINGS_FILE, Spec};
use crate::project::tree::{self, Disk, Enter, Tree};
use crate::project::{Workspace, is_markdown};
use lsp_types::TextDocumentContentChangeEvent;
use serde_json::Value;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use url::Url;

#[derive(Clone)]
pub struct Buffer {
    /// As the editor spells it, which may be through a link.
    uri: String,
    text: Arc<str>,
    pub version: Option<i64>,
}

#[derive(Clone, Default)]
pub struct Buffers(pub BTreeMap<PathBuf, Buffer>);

/// The file that a URI names, with the links in its folders followed, as `Workspace::locate` has them.
pub fn path_of(uri: &str) -> Option<PathBuf> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?;
    let path = tidy(&url.to_file_path().ok()?);
    let resolved = |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?));
    path.ancestors().skip(1).find_map(resolved)
}

pub fn is_settings(file: &Path) -> bool {
    file.ends_with(SETTINGS_FILE)
}

impl Buffers {
    pub fn set(&mut self, uri: &str, text: String, version: Option<i64>) {
        self.0.extend(path_of(uri).map(|file| (file, Buffer { uri: uri.to_owned(), text: text.into(), version })));
    }

    pub fn change(&mut self, uri: &str, changes: Vec<TextDocumentContentChangeEvent>, version: Option<i64>) {
        let Some(buffer) = path_of(uri).and_then(|file| self.0.get_mut(&file)) else { return };
        for change in changes {
            // Whole texts are asked for, but a part taken for the whole would make a later rename cut the file.
            buffer.text = match change.range {
                Some(range) => {
                    let old = Document::new(PathBuf::new(), Arc::clone(&buffer.text));
                    let (start, end) = (old.offset(range.start), old.offset(range.end));
                    [&old.text[..start], &change.text, &old.text[end.max(start)..]].concat().into()
                }
                None => change.text.into(),
            };
        }
        buffer.version = version;
    }

    pub fn close(&mut self, uri: &str) {
        self.0.retain(|_, buffer| buffer.uri != uri);
    }

    pub fn uri_of(&self, file: &Path) -> String {
        match self.0.get(file) {
            Some(buffer) => buffer.uri.clone(),
            None => {
                // `Url` leaves these signs as they are, and the protocol's stricter URIs refuse them.
                let url = Url::from_file_path(file).map(String::from).unwrap_or_default();
                "[]^|".chars().fold(url, |url, sign| url.replace(sign, &format!("%{:02X}", sign as u8)))
            }
        }
    }

    /// Editors hide a BOM, and may change line ends or add the last one.
    pub fn is_unsaved(&self, file: &Path) -> bool {
        self.0.get(file).is_some_and(|buffer| {
            let is_same = |saved: String| saved.lines().eq(decode(buffer.text.as_bytes()).text.lines());
            !tree::read_text(&Disk, file).is_ok_and(is_same)
        })
    }
}

impl Tree for Buffers {
    fn read(&self, file: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.0.get(file) {
            Some(buffer) => Ok(buffer.text.as_bytes()[..buffer.text.len().min(limit as usize)].to_vec()),
            None => Disk.read(file, limit),
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.contains_key(path) || Disk.is_file(path)
    }

    fn is_folder(&self, path: &Path) -> bool {
        Disk.is_folder(path)
    }

    fn files(&self, folder: &Path, enter: Enter) -> io::Result<Vec<PathBuf>> {
        let mut files = Disk.files(folder, Arc::clone(&enter))?;
        let is_reached = |file: &Path| file.ancestors().skip(1).take_while(|above| *above != folder).all(&*enter);
        files.extend(
            self.0.keys().filter(|file| file.starts_with(folder) && !file.exists() && is_reached(file)).cloned(),
        );
        Ok(files)
    }
}

/// The projects as the editor sees them at one moment.
pub struct Snapshot {
    pub workspace: Workspace,
    pub buffers: Arc<Buffers>,
}

impl Snapshot {
    pub fn new(folder: PathBuf, buffers: Arc<Buffers>) -> Self {
        Self { workspace: Workspace::new(folder, buffers.clone()), buffers }
    }

    /// An editor that opens a file drops its BOM, so positions in a closed file do not count one.
    pub fn document(&self, file: &Path) -> Option<Document> {
        Some(match self.buffers.0.get(file) {
            Some(buffer) => Document::of_buffer(file.to_owned(), &buffer.text),
            None => Document::new(file.to_owned(), tree::read_text(&Disk, file).ok()?.into()),
        })
    }

    /// None for a file that is neither markdown nor settings.
    pub fn requested(&self, params: &Value) -> Answer<Option<Document>> {
        let file = path_of(&field::<String>(params, "/textDocument/uri")?);
        Ok(file.filter(|file| is_markdown(file) || is_settings(file)).and_then(|file| self.document(&file)))
    }

    /// The document and the offset that a request is about.
    pub fn cursor(&self, params: &Value) -> Answer<Option<(Document, usize)>> {
        let position = field(params, "/position")?;
        Ok(self.requested(params)?.map(|document| {
            let offset = document.offset(position);
            (document, offset)
        }))
    }

    pub fn spec(&self, file: &Path) -> Option<Arc<Spec>> {
        is_markdown(file).then(|| self.workspace.load(file).ok()).flatten().map(|(_, spec)| spec)
    }

    /// Every spec of the root that a file is in.
    pub fn specs_around(&self, file: &Path) -> crate::model::Result<Vec<Arc<Spec>>> {
        Ok(self.workspace.project_of(file.parent().unwrap_or(file))?.all_specs()?.to_vec())
    }
}
