//! What one attempt has to keep.

use super::inbox::{Inbox, Inboxes};
use super::written::{Place, Watch};
use crate::model::text::tidy;
use crate::model::{StepOutcome, SuiteTest};
use crate::run::once::locked;
use crate::sys::files::relative;
use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

pub enum Source {
    Bytes(Vec<u8>),
    /// No link is followed on the way from `folder` to it.
    File {
        folder: PathBuf,
        file: PathBuf,
    },
}

#[derive(Default)]
pub struct Collector {
    pub(super) inbox: Option<Inbox>,
    watches: Vec<Watch>,
    /// What the inbox held when the last link of a chain ended.
    handed_over: Option<Watch>,
    added: Mutex<Vec<(String, Source)>>,
    /// Each with the places of its files in `added`.
    steps: Mutex<Vec<(StepOutcome, Range<usize>)>>,
}

impl Collector {
    pub fn add_step(&self, step: StepOutcome, files: Vec<(String, Vec<u8>)>) {
        let mut added = locked(&self.added);
        let first = added.len();
        added.extend(files.into_iter().map(|(name, bytes)| (name, Source::Bytes(bytes))));
        locked(&self.steps).push((step, first..added.len()));
    }

    /// Each step, with the places of its files in what `finish` gives.
    pub(super) fn take_steps(&self) -> Vec<(StepOutcome, Range<usize>)> {
        std::mem::take(&mut locked(&self.steps))
    }

    /// From now on, what is written to a match of `glob` is an artifact. A relative glob starts at the first of
    /// `folders`, and one that starts with any of them is read from there, since their paths may hold wildcards.
    pub fn watch(&mut self, glob: &str, folders: [&Path; 3]) {
        let below = |folder: &&Path| Some((folder.to_path_buf(), Path::new(glob).strip_prefix(folder).ok()?.to_str()?));
        let (folder, glob) = folders.iter().find_map(below).unwrap_or((folders[0].to_owned(), glob));
        let place = Place { folder, glob: glob.to_owned() };
        if self.watches.iter().all(|watch| watch.place != place) {
            self.watches.push(Watch::start(place));
        }
    }

    /// What one link of a chain has to keep. The inbox stays, since the chain's shell and services know its name.
    pub fn hand_over(&mut self) -> Self {
        let mut added = std::mem::take(&mut *locked(&self.added));
        if let Some(inbox) = self.inbox.as_ref().filter(|inbox| !inbox.is_untouched() && !inbox.path().is_symlink()) {
            let all = Place { folder: inbox.path().to_owned(), glob: "**".to_owned() };
            let written: Vec<PathBuf> = self
                .handed_over
                .as_ref()
                .map_or_else(|| all.matches().into_keys().collect(), |it| it.written().collect());
            if !written.is_empty() {
                let source =
                    |file: PathBuf| (relative(&file, &all.folder), Source::File { folder: all.folder.clone(), file });
                added.extend(written.into_iter().map(source));
                self.handed_over = Some(Watch::start(all));
            }
        }
        let steps = Mutex::new(self.take_steps());
        Self { watches: std::mem::take(&mut self.watches), added: Mutex::new(added), steps, ..Self::default() }
    }

    /// Gives each artifact with its name, the most wanted first, and the inbox, which must last until they are read.
    pub(super) fn finish(
        self,
        inboxes: &Inboxes,
        root: &Path,
        tests: &[SuiteTest],
    ) -> (Vec<(String, Source)>, Option<Inbox>) {
        let (mut found, mut seen) = (std::mem::take(&mut *locked(&self.added)), HashSet::new());
        let mut add = |name: Option<String>, folder: &Path, file: PathBuf| {
            let own_name = || match file.starts_with(folder) {
                true => relative(&file, folder),
                false => file_name(&file),
            };
            if seen.insert(file.clone()) {
                found.push((name.unwrap_or_else(own_name), Source::File { folder: folder.to_owned(), file }));
            }
        };
        let used = self.inbox.and_then(|inbox| inboxes.give_back(inbox));
        for folder in used.iter().map(Inbox::path).filter(|folder| !folder.is_symlink()) {
            let all = Place { folder: folder.to_owned(), glob: "**".to_owned() };
            all.matches().into_keys().for_each(|file| add(None, folder, file));
        }
        let mut attaching: Vec<&SuiteTest> = tests.iter().filter(|test| !test.attachments.is_empty()).collect();
        attaching.sort_by_key(|test| test.status != crate::model::SuiteTestStatus::Failed);
        for test in attaching {
            let title = test.parts.last().map_or("test", String::as_str).replace('/', " ");
            for file in test.attachments.iter().map(|file| tidy(&root.join(file))) {
                // A runner may well keep its files outside the project, below a link of the system's.
                let folder = if file.starts_with(root) { root } else { file.parent().unwrap_or(root) }.to_owned();
                add(Some(format!("{title}/{}", file_name(&file))), &folder, file);
            }
        }
        for watch in &self.watches {
            watch.written().for_each(|file| add(None, &watch.place.folder, file));
        }
        (found, used)
    }
}

fn file_name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
