//! The ledger: one file a record, named by its time and its content.
//!
//! So writers never meet, a record is there whole or not at all, two branches merge without a conflict, and a record
//! that was edited or cut no longer fits its name.

use super::record::{Record, VERSION};
use super::{FOLDER, cache};
use crate::model::text::digest;
use crate::model::{Code, Diagnostic, Error, Result, locate};
use crate::policy::form::canonical_json;
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Entry {
    /// The file's name without `.json`.
    pub name: String,
    pub record: Record,
    /// What was signed, and the signature.
    pub signed: Option<(String, String)>,
}

#[derive(Debug, Default)]
pub struct Ledger {
    /// Oldest first.
    pub entries: Vec<Entry>,
    /// One warning for each record that cannot be read.
    pub damage: Vec<Diagnostic>,
}

/// How much of the ledger to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    All,
    /// Without the results and attempts, which are many and large, and decide no test's status.
    Acts,
    /// For one who only writes.
    Nothing,
}

/// A record with its signature, ready to be written.
pub struct Sealed(pub Entry, String);

fn folder(root: &Path) -> PathBuf {
    root.join(FOLDER).join("ledger")
}

fn names(root: &Path) -> std::io::Result<Vec<String>> {
    let entries = match std::fs::read_dir(folder(root)) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut names = entries
        .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
        .collect::<std::io::Result<Vec<_>>>()?;
    // What an editor or a file manager leaves behind is no record.
    names.retain(|name| !name.starts_with('.') && !name.ends_with('~'));
    names.sort();
    Ok(names)
}

fn name_for(time: &str, kind: &str, content: &str) -> String {
    format!("{}-{kind}-{}", time.replace(['-', ':', '.'], ""), &digest(content)[..12])
}

impl Entry {
    /// Relative to the root.
    pub fn path(&self) -> String {
        format!("{FOLDER}/ledger/{}.json", self.name)
    }

    pub fn parse(file_name: &str, text: &str) -> std::result::Result<Self, (usize, String)> {
        let mut value: Value =
            serde_json::from_str(text).map_err(|cause| (cause.line().max(1), format!("it is damaged: {cause}")))?;
        if let Some(version) = value["version"].as_u64().filter(|version| *version > VERSION) {
            let line = text.lines().position(|line| line.contains("\"version\"")).unwrap_or(0) + 1;
            return Err((line, format!("it has format version {version}, which needs a newer specrun")));
        }
        let signature = value.as_object_mut().and_then(|fields| fields.remove("signature"));
        let content = canonical_json(&value);
        let record: Record = serde_json::from_value(value)
            .map_err(|cause| (1, format!("it is damaged, or from a newer specrun: {cause}")))?;
        let name = name_for(&record.time, record.act.kind(), &content);
        if file_name != format!("{name}.json") {
            return Err((1, "it is damaged: its content does not fit its name".to_owned()));
        }
        Ok(Self {
            name,
            record,
            signed: signature.and_then(|signature| Some((content, signature.as_str()?.to_owned()))),
        })
    }
}

impl Ledger {
    pub fn open(root: &Path, reach: Reach) -> Self {
        let mut ledger = Self::default();
        if reach == Reach::Nothing {
            return ledger;
        }
        let mut complain = |name: &str, text: &str, (line, cause): (usize, String)| {
            let hint = "restore it from git, or have a person remove it; until then no attestation counts, and the gate blocks";
            let mut warning =
                [Diagnostic::warning(Code::Ledger, line, format!("this record cannot be read: {cause}")).hint(hint)];
            locate(&mut warning, &format!("{FOLDER}/ledger/{name}"), &folder(root).join(name), text);
            ledger.damage.extend(warning);
        };
        let names = names(root).map_err(|cause| complain("", "", (1, cause.to_string()))).unwrap_or_default();
        let mut entries = Vec::new();
        for name in names
            .iter()
            .filter(|name| reach == Reach::All || !(name.contains("-results-") || name.contains("-attempt-")))
        {
            let bytes = crate::project::tree::searchable(&folder(root).join(name));
            let text = bytes.as_deref().map(String::from_utf8_lossy).unwrap_or_default();
            let entry = bytes.as_ref().map_err(|cause| (1, cause.to_string())).and_then(|_| Entry::parse(name, &text));
            entries.extend(entry.map_err(|problem| complain(name, &text, problem)));
        }
        Self { entries, ..ledger }
    }

    /// Now, or just after the newest record where a clock was ahead: the order of records must be that of events.
    pub fn next_time(root: &Path) -> String {
        let time = |name: &String| {
            let stamp = name.get(..22).filter(|stamp| stamp.is_ascii())?;
            format!("{}.{}", &stamp[..15], &stamp[15..]).parse::<jiff::Timestamp>().ok()
        };
        let newest = names(root).unwrap_or_default().iter().rev().find_map(time);
        let after = newest.and_then(|newest| newest.checked_add(jiff::SignedDuration::from_micros(1)).ok());
        after.map(|after| format!("{after:.6}")).unwrap_or_default().max(crate::sys::now())
    }

    pub fn seal(record: Record, sign: impl FnOnce(&str) -> Result<Option<String>>) -> Result<Sealed> {
        let content = canonical_json(&record);
        let (signature, mut value) = (sign(&content)?, serde_json::to_value(&record).unwrap_or_default());
        if let Some(signature) = &signature {
            value["signature"] = signature.as_str().into();
        }
        let name = name_for(&record.time, record.act.kind(), &content);
        Ok(Sealed(
            Entry { name, record, signed: signature.map(|signature| (content, signature)) },
            format!("{value:#}\n"),
        ))
    }

    pub fn append(root: &Path, Sealed(entry, text): Sealed) -> Result<Entry> {
        let file = root.join(entry.path());
        cache::write_atomically(root, &file, text.as_bytes(), true)
            .map_err(|cause| Error::io("write", &file, cause))?;
        Ok(entry)
    }
}

pub fn evidence_file(root: &Path, copy: &str) -> PathBuf {
    root.join(FOLDER).join("evidence").join(Path::new(copy).file_name().unwrap_or_default())
}

/// Stores a copy of an artifact under its digest, and returns the copy's name.
pub fn keep_evidence(root: &Path, name: &str, bytes: &[u8]) -> Result<String> {
    let extension = Path::new(name)
        .extension()
        .and_then(|extension| extension.to_str())
        .filter(|extension| extension.chars().all(char::is_alphanumeric));
    let copy = format!("{}.{}", crate::model::text::content_digest(bytes), extension.unwrap_or("bin").to_lowercase());
    let file = evidence_file(root, &copy);
    cache::write_atomically(root, &file, bytes, true).map_err(|cause| Error::io("write", &file, cause))?;
    Ok(copy)
}
