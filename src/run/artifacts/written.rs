//! Tells which of the files that match a glob were written since a first look.

use crate::model::Globs;
use crate::sys::files::{change_stamp, has_link_below, relative};
use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Two writes within one tick of the kernel's clock leave a file the same stamp. A tick is at most half of this.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// A glob, and the folder from which its matches are named.
#[derive(Clone, PartialEq)]
pub struct Place {
    pub folder: PathBuf,
    pub glob: String,
}

pub struct Watch {
    pub place: Place,
    before: BTreeMap<PathBuf, String>,
}

impl Watch {
    pub fn start(place: Place) -> Self {
        let found = place.matches();
        let is_fresh =
            |about: &Metadata| about.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age < CLOCK_TICK));
        if found.values().any(is_fresh) {
            std::thread::sleep(CLOCK_TICK);
        }
        Self { place, before: found.into_iter().map(|(file, about)| (file, change_stamp(&about))).collect() }
    }

    pub fn written(&self) -> impl Iterator<Item = PathBuf> {
        let is_written = |(file, about): &(PathBuf, Metadata)| self.before.get(file) != Some(&change_stamp(about));
        self.place.matches().into_iter().filter(is_written).map(|(file, _)| file)
    }
}

impl Place {
    /// All that matches and is no folder. A link is listed, and never entered.
    pub fn matches(&self) -> BTreeMap<PathBuf, Metadata> {
        let (start, pattern) = Globs::split(&self.glob);
        let (base, globs) = (crate::model::text::tidy(&self.folder.join(start)), Globs::checked(&[pattern]));
        let mut found = BTreeMap::new();
        if has_link_below(&self.folder, &base) {
            return found;
        }
        let may_hold_matches = |folder: &Path, path: &str| {
            let is_foreign = |name: &&str| folder.ends_with(name) && !pattern.contains(name);
            let is_on_the_way = pattern.contains("**") || path.matches('/').count() < pattern.matches('/').count();
            (is_on_the_way || globs.matches(path)) && ![".git", ".specrun", "node_modules"].iter().any(is_foreign)
        };
        let mut folders = vec![base.clone()];
        while let Some(folder) = folders.pop() {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let (file, is_folder) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
                let path = relative(&file, &base);
                if is_folder && may_hold_matches(&file, &path) {
                    folders.push(file);
                } else if !is_folder && globs.matches(&path) {
                    found.extend(entry.metadata().ok().map(|about| (file, about)));
                }
            }
        }
        found
    }
}
