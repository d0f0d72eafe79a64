//! The documents near the linked ones, whose ids a test may mean instead.

use crate::model::{Catalog, Spec};
use crate::parse::citations::Role;
use crate::project::{Project, is_markdown};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Words in the names of documents that restate the ids of a PRD.
const DERIVED: [&str; 12] = [
    "architecture",
    "checklist",
    "coverage",
    "design",
    "epic",
    "matrix",
    "plan",
    "report",
    "review",
    "task",
    "test",
    "trace",
];

/// Kiro, Spec Kit and OpenSpec give each feature a folder with files of the same names, and each counts from 1 again.
/// In one folder, names with a word in common are of one kind, as `1.2.story.md` and `1.3.story.md`.
pub fn around(project: &Project, linked: &[Arc<Spec>]) -> Vec<(Arc<Catalog>, Role)> {
    let mut files = BTreeMap::new();
    for own in linked.iter().map(|document| &document.location) {
        let Some((folder, name)) = own.parent().zip(own.file_name()) else { continue };
        let above = folder.parent().filter(|above| above.starts_with(&project.root));
        files.extend(above.into_iter().flat_map(entries).map(|sibling| (sibling.join(name), Role::Rival)));
        for file in entries(folder).into_iter().filter(|file| is_markdown(file)) {
            let role = files.entry(file.clone()).or_insert(Role::Neighbour);
            let (shared, rest): (Vec<_>, Vec<_>) = words(&file).into_iter().partition(|word| words(own).contains(word));
            let is_derived = |word: &String| DERIVED.contains(&word.trim_end_matches('s').trim_end_matches("ability"));
            if !shared.is_empty() && !rest.iter().any(is_derived) {
                *role = Role::Rival;
            }
        }
    }
    files.retain(|file, _| file.is_file() && linked.iter().all(|document| document.location != *file));
    let mut others: Vec<_> = files.iter().map(|(file, role)| (Arc::clone(&project.spec(file).own), *role)).collect();
    others.retain(|(catalog, _)| !catalog.definitions.is_empty() || !catalog.statements.is_empty());
    others.sort_by_key(|(_, role)| *role == Role::Neighbour);
    others
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// All numbers count as one word.
fn words(file: &Path) -> Vec<String> {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word.trim_matches(|c: char| c.is_ascii_digit()).to_owned()).collect()
}
