//! Copies an attempt's artifacts into the run's folder, within the limits.

use super::collector::{Collector, Source};
use super::inbox::Inboxes;
use crate::model::text::count;
use crate::model::{Artifact, Outcome, SuiteTest, Test};
use crate::run::once::Once;
use crate::run::options::Options;
use crate::run::secrets::Secrets;
use crate::store::artifacts::{RunFolder, new_run_name};
use crate::sys::files;
use std::cell::LazyCell;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const LARGEST_FILE: u64 = 32 << 20;
const MOST_FILES: usize = 100;

/// One for each run.
#[derive(Default)]
pub struct Keeper {
    inboxes: Inboxes,
    names: Once<(&'static str, Arc<Path>), String>,
    folders: Once<Arc<Path>, Result<Arc<RunFolder>, String>>,
}

impl Keeper {
    /// Gives a collector its inbox, and returns that folder.
    pub fn open(&self, collector: &mut Collector, temporary: &Path) -> io::Result<PathBuf> {
        Ok(collector.inbox.insert(self.inboxes.take(temporary)?).path().to_owned())
    }

    /// What cannot be kept is a note, and changes no status.
    pub fn keep(&self, collector: Collector, test: &Test, secrets: &Secrets, options: &Options, outcome: &mut Outcome) {
        let places: Vec<_>;
        (outcome.steps, places) = collector.take_steps().into_iter().unzip();
        let (found, _inbox) = collector.finish(&self.inboxes, &test.root, &outcome.tests);
        if found.is_empty() && outcome.steps.is_empty() {
            return;
        }
        let mut secrets = secrets.clone();
        secrets.add_all(&options.environment);
        outcome.steps.iter_mut().for_each(|step| secrets.mask(&mut step.text));
        // A trial of `prove` says nothing of the product, and a run that was stopped has no result.
        if found.is_empty() || options.stand_ins.is_some() || options.cancel.is_set() {
            return;
        }
        let (run, folder) = match self.folder_for(test, options) {
            Ok(opened) => opened,
            Err(cause) => return outcome.artifact_notes.push(format!("no artifact was kept: {cause}")),
        };
        let left_out = found.len().saturating_sub(MOST_FILES);
        for (place, (mut name, source)) in found.into_iter().take(MOST_FILES).enumerate() {
            secrets.mask(&mut name);
            let is_taken = |name: &String| outcome.artifacts.iter().any(|kept| kept.name == *name);
            let name = (1..).map(|number| numbered(&name, number)).find(|name| !is_taken(name)).unwrap_or_default();
            match content(source).and_then(|bytes| run.keep(&folder, &name, &masked(bytes, &secrets))) {
                Ok(artifact) => {
                    if let Some(step) = places.iter().position(|own| own.contains(&place)) {
                        outcome.steps[step].artifacts.push(artifact.name.clone());
                    }
                    outcome.artifacts.push(artifact);
                }
                Err(cause) => outcome.artifact_notes.push(format!("`{name}` was not kept: {}", reason(&cause))),
            }
        }
        if left_out > 0 {
            let more = count(left_out, "more file");
            outcome.artifact_notes.push(format!("{more} not kept: a criterion keeps at most {MOST_FILES}"));
        }
    }

    /// Under nextest the other processes read a suite's report when this one's `fleeting` folders are gone, so the
    /// attachments in those are copied to where they last.
    pub fn outlast_process(
        &self,
        tests: &mut [SuiteTest],
        fleeting: [&Path; 2],
        holder: &Test,
        secrets: &Secrets,
        options: &Options,
    ) {
        if options.prebuilt.as_ref().is_none_or(|prebuilt| prebuilt.shared_run.is_none()) {
            return;
        }
        let target = LazyCell::new(|| self.folder_for(holder, options));
        for (number, file) in tests.iter_mut().flat_map(|test| &mut test.attachments).enumerate() {
            let Some(folder) = fleeting.iter().find(|folder| file.starts_with(folder)) else { continue };
            let Ok((run, target)) = &*target else { return };
            let name = format!("{number}/{}", file.file_name().unwrap_or_default().to_string_lossy());
            let bytes = files::read_without_links(folder, file, LARGEST_FILE);
            if let Ok(copy) = bytes.and_then(|bytes| run.keep(target, &name, &masked(bytes, secrets))) {
                *file = copy.location;
            }
        }
    }

    fn folder_for(&self, test: &Test, options: &Options) -> Result<(Arc<RunFolder>, PathBuf), String> {
        let cannot = |cause: io::Error| format!("cannot write in {}: {cause}", crate::model::ARTIFACTS_FOLDER);
        let run = self.folders.in_process(Arc::clone(&test.root), || {
            let name = self.names.in_run(("artifacts", Arc::clone(&test.root)), options, new_run_name);
            RunFolder::open(&test.root, &name).map(Arc::new).map_err(cannot)
        })?;
        let folder = run.folder_for(&test.name_in_root()).map_err(cannot)?;
        Ok((run, folder))
    }

    pub fn close(&self) {
        self.inboxes.close();
    }
}

/// Gives an outcome the artifacts of the tries before it, which are all there is to see of a flaky failure.
pub fn inherit(outcome: &mut Outcome, failures: Vec<Outcome>) {
    for (failure, number) in failures.into_iter().zip(1..) {
        let renamed = |each: Artifact| Artifact { name: format!("try-{number}/{}", each.name), ..each };
        outcome.artifacts.extend(failure.artifacts.into_iter().map(renamed));
        outcome.artifact_notes.extend(failure.artifact_notes.iter().map(|note| format!("try {number}: {note}")));
    }
}

fn content(source: Source) -> io::Result<Vec<u8>> {
    match source {
        Source::Bytes(bytes) if bytes.len() as u64 > LARGEST_FILE => Err(io::ErrorKind::FileTooLarge.into()),
        Source::Bytes(bytes) => Ok(bytes),
        Source::File { folder, file } => files::read_without_links(&folder, &file, LARGEST_FILE),
    }
}

fn reason(cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::FileTooLarge => format!("it is larger than {} MiB", LARGEST_FILE >> 20),
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        _ => cause.to_string(),
    }
}

/// `shot.png`, then `shot-2.png`.
fn numbered(name: &str, number: usize) -> String {
    match name.rsplit_once('.').filter(|(_, ending)| !ending.contains('/')) {
        _ if number == 1 => name.to_owned(),
        Some((stem, ending)) => format!("{stem}-{number}.{ending}"),
        None => format!("{name}-{number}"),
    }
}

/// Text loses its secrets, also around a byte that is no UTF-8. To change a binary file would break it.
fn masked(bytes: Vec<u8>, secrets: &Secrets) -> Vec<u8> {
    if bytes.contains(&0) {
        return bytes;
    }
    let mut result = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        let mut text = chunk.valid().to_owned();
        secrets.mask(&mut text);
        result.extend_from_slice(text.as_bytes());
        result.extend_from_slice(chunk.invalid());
    }
    result
}
