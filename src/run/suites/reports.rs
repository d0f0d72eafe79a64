//! Finds and reads the JUnit reports of a suite that has no `runner`.

use super::junit;
use crate::model::text::tidy;
use crate::model::{Globs, Suite, SuiteTest, encoding};
use crate::sys::files::{change_stamp, relative};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const MOST_BYTES: u64 = 64 << 20;

/// The files that could be a report, each with a mark that any write changes.
pub type Stamps = BTreeMap<PathBuf, String>;

/// `own` is the file that `$SPECRUN_JUNIT` names.
pub fn find(suite: &Suite, folder: &Path, own: &Path) -> Stamps {
    let mut files = vec![own.to_owned()];
    match suite.report.as_deref() {
        None => {}
        Some(name) if !Globs::is_glob(name) => files.push(tidy(&folder.join(name))),
        Some(glob) => {
            let (base, pattern) = Globs::split(glob);
            let (base, globs) = (tidy(&folder.join(base)), Globs::checked(&[pattern]));
            let depth = (!pattern.contains("**")).then(|| pattern.split('/').count());
            let is_entered = |entry: &ignore::DirEntry| {
                entry.depth() == 0 || !matches!(entry.file_name().to_str(), Some(".git" | ".specrun" | "node_modules"))
            };
            let mut walk = ignore::WalkBuilder::new(&base);
            let walk = walk.standard_filters(false).max_depth(depth).filter_entry(is_entered).build();
            let found = walk.flatten().map(ignore::DirEntry::into_path);
            files.extend(found.filter(|file| globs.matches_itself(&relative(file, &base))));
        }
    }
    let stamp = |file: &Path| file.metadata().ok().filter(|about| about.is_file()).map(|about| change_stamp(&about));
    files.into_iter().filter_map(|file| stamp(&file).map(|stamp| (file, stamp))).collect()
}

/// The tests in the reports that were written since `before` was taken.
pub fn read(suite: &Suite, root: &Path, folder: &Path, own: &Path, before: &Stamps) -> Result<Vec<SuiteTest>, String> {
    let mut files = find(suite, folder, own);
    let any_old = files.keys().next().map(|file| relative(file, root));
    files.retain(|file, stamp| before.get(file) != Some(stamp));
    if files.is_empty() {
        return Err(match (any_old, &suite.report) {
            (Some(old), _) => format!("{old} is older than this run"),
            (None, Some(glob)) => format!("no file matches `{glob}`"),
            (None, None) => "it did not write the file $SPECRUN_JUNIT".to_owned(),
        });
    }
    if files.keys().filter_map(|file| file.metadata().ok()).map(|about| about.len()).sum::<u64>() > MOST_BYTES {
        return Err(format!("it is over the limit of {} MiB", MOST_BYTES >> 20));
    }
    let mut all = Vec::new();
    for file in files.keys() {
        let named = |cause: String| if file == own { cause } else { format!("{}: {cause}", relative(file, root)) };
        let bytes = std::fs::read(file).map_err(|cause| named(cause.to_string()))?;
        let mut tests = junit::read(&encoding::decode(&bytes).text, &suite.name).map_err(named)?;
        for test in &mut tests {
            // In the root, a relative name is right as it is.
            if let Some(name) = test.file.as_mut().filter(|name| folder != root || name.starts_with(['/', '.'])) {
                *name = relative(&tidy(&folder.join(&name)), root);
            }
            for attachment in &mut test.attachments {
                let beside = file.with_file_name("").join(&attachment);
                *attachment = tidy(&if beside.exists() { beside } else { folder.join(&attachment) });
            }
        }
        if all.is_empty() { all = tests } else { all.append(&mut tests) }
    }
    Ok(all)
}
