//! The ledger: one file a record, named by its time and its content.
//!
//! So writers never meet, a record is there whole or not at all, two branches merge without a conflict, and a record
//! that was edited or cut no longer fits its name.

use super::latest::{self, holds_results};
use super::record::{Act, Record, VERSION};
use super::{FOLDER, backup, cache};
use crate::model::text::digest;
use crate::model::{Code, Diagnostic, Error, Result, locate};
use crate::policy::form::canonical_json;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
    /// The name and the folder of every record, read or not, oldest first.
    files: Vec<(String, Arc<Path>)>,
}

/// How much of the ledger to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    All,
    /// Without the results and attempts, which are many and large, and decide no test's status.
    Acts,
    /// The acts, and only those results and attempts that hold the last result of some test.
    Latest,
    /// Only the goals and their ends.
    Goals,
    /// For one who only writes.
    Nothing,
}

/// A record with its signature, ready to be written.
pub struct Sealed(pub Entry, String);

fn folder(root: &Path) -> PathBuf {
    root.join(FOLDER).join("ledger")
}

fn names(folder: &Path) -> std::io::Result<Vec<String>> {
    let entries = match std::fs::read_dir(folder) {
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

/// The name of each copy in the backup, with its file.
fn copies(root: &Path) -> BTreeMap<String, PathBuf> {
    let Some(folder) = backup::folder(root) else { return BTreeMap::new() };
    names(&folder).unwrap_or_default().into_iter().map(|name| (name.clone(), folder.join(name))).collect()
}

/// Keeps every goal and its end, so that tidying brings back none that is over, and the attempts at the open one.
fn back_up(root: &Path, entry: &Entry) -> std::io::Result<()> {
    let Some(folder) = backup::folder(root) else { return Ok(()) };
    let (names, file) = (names(&folder)?, root.join(entry.path()));
    let is_goal_open =
        names.iter().rfind(|name| name.contains("-goal-")).is_some_and(|name| !name.contains("-goal-end-"));
    match entry.record.act {
        Act::Goal(_) | Act::GoalEnd(_) => {
            backup::copy(&file, &folder)?;
            let mut attempts = names.iter().filter(|name| name.contains("-attempt-"));
            attempts.try_for_each(|name| std::fs::remove_file(folder.join(name)))
        }
        Act::Attempt(_) if is_goal_open => backup::copy(&file, &folder),
        _ => Ok(()),
    }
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

fn damage(root: &Path, file: &Path, text: &str, (line, cause): (usize, String)) -> Diagnostic {
    let hint = "restore it from git, or have a person remove it; until then no attestation counts, and the gate blocks";
    let mut warning =
        [Diagnostic::warning(Code::Ledger, line, format!("this record cannot be read: {cause}")).hint(hint)];
    locate(&mut warning, &file.strip_prefix(root).unwrap_or(file).to_string_lossy(), file, text);
    let [warning] = warning;
    warning
}

fn read(root: &Path, name: &str, folder: &Path) -> std::result::Result<Entry, Box<Diagnostic>> {
    let file = folder.join(name);
    let bytes = crate::project::tree::searchable(&file);
    let text = bytes.as_deref().map(String::from_utf8_lossy).unwrap_or_default();
    let entry = bytes.as_ref().map_err(|cause| (1, cause.to_string())).and_then(|_| Entry::parse(name, &text));
    entry.map_err(|problem| damage(root, &file, &text, problem).into())
}

impl Ledger {
    pub fn open(root: &Path, reach: Reach) -> Self {
        let mut ledger = Self::default();
        if reach == Reach::Nothing {
            return ledger;
        }
        let own = folder(root);
        let listed = names(&own).map_err(|cause| ledger.damage.push(damage(root, &own, "", (1, cause.to_string()))));
        let backup = backup::folder(root).map(|folder| (names(&folder).unwrap_or_default(), folder));
        for (names, folder) in [(listed.unwrap_or_default(), own)].into_iter().chain(backup) {
            let folder: Arc<Path> = folder.into();
            ledger.files.extend(names.into_iter().map(|name| (name, Arc::clone(&folder))));
        }
        // A copy counts only where the record is gone.
        ledger.files.sort_by(|a, b| a.0.cmp(&b.0));
        ledger.files.dedup_by(|copy, record| copy.0 == record.0);
        let all = || ledger.files.iter().map(|(name, _)| name.as_str());
        let index = (reach == Reach::Latest).then(|| latest::Index::read(root, all()));
        let is_read = |name: &str| match reach {
            Reach::Acts => !holds_results(name),
            Reach::Goals => name.contains("-goal-"),
            _ => !index.as_ref().is_some_and(|index| index.is_outdated(name)),
        };
        for (name, folder) in ledger.files.iter().filter(|(name, _)| is_read(name)) {
            match read(root, name, folder) {
                Ok(entry) => ledger.entries.push(entry),
                Err(damage) => ledger.damage.push(*damage),
            }
        }
        if let Some(index) = index {
            index.update(root, all(), ledger.entries.iter().map(|entry| (&*entry.name, &entry.record.act)));
        }
        ledger
    }

    /// The attempts after a record, newest first. Each is read when it is asked for, whatever the reach.
    pub fn attempts_after<'a>(&'a self, root: &'a Path, start: &'a Entry) -> impl Iterator<Item = Entry> + 'a {
        let later = self.files.iter().rev().take_while(|(name, _)| *name > start.name);
        later.filter(|(name, _)| name.contains("-attempt-")).filter_map(|(name, folder)| read(root, name, folder).ok())
    }

    /// Now, or just after the newest record where a clock was ahead: the order of records must be that of events.
    pub fn next_time(root: &Path) -> String {
        let time = |name: &String| {
            let stamp = name.get(..22).filter(|stamp| stamp.is_ascii())?;
            format!("{}.{}", &stamp[..15], &stamp[15..]).parse::<jiff::Timestamp>().ok()
        };
        let names = names(&folder(root)).unwrap_or_default();
        let newest = names.iter().rev().find_map(time).max(copies(root).keys().rev().find_map(time));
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
        // A sandbox may close the git directory to writers, and the record stands all the same.
        let _ = back_up(root, &entry);
        Ok(entry)
    }

    /// Backs up the open goal and its attempts, where whoever pinned it did not or could not.
    pub fn back_up_goal(root: &Path, goal: &Entry) {
        if backup::folder(root).is_some_and(|folder| !folder.join(format!("{}.json", goal.name)).exists()) {
            let ledger = Self::open(root, Reach::Goals);
            let mut attempts = ledger.attempts_after(root, goal);
            let _ = back_up(root, goal).and_then(|()| attempts.try_for_each(|entry| back_up(root, &entry)));
        }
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
    let copy = format!("{}.{}", crate::model::content_digest(bytes), extension.unwrap_or("bin").to_lowercase());
    let file = evidence_file(root, &copy);
    cache::write_atomically(root, &file, bytes, true).map_err(|cause| Error::io("write", &file, cause))?;
    Ok(copy)
}
