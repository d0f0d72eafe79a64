//! Whether a report is older than the sources that it speaks for.

use crate::model::text::tidy;
use crate::model::{Doubt, DoubtCode, Globs, Test};
use crate::project::tree::{Disk, Tree};
use crate::sys::files::relative;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// A checkout or an archive writes its files in any order, and some file systems keep whole seconds.
const SLACK: Duration = Duration::from_secs(1);
const CODE: &str = "c cc cjs clj cpp cs cxx dart erl ex exs go h hpp hs java js jsx kt lua m mjs ml php pl py rb rs \
                    scala sh sql svelte swift tf ts tsx vue zig";

/// The files that a report names.
pub enum Named {
    /// All that it measured.
    All(Vec<String>),
    /// Those with a finding. It speaks for the others of their languages too.
    Some(Vec<String>),
}

pub fn doubt(name: &str, named: Named, test: &Test) -> Option<Doubt> {
    let report = test.root.join(name);
    let modified = |file: &Path| file.metadata().ok()?.modified().ok();
    let written = modified(&report)?;
    let (Named::All(names) | Named::Some(names)) = &named;
    let mut sources: BTreeSet<PathBuf> = names.iter().filter_map(|name| locate(name, &report, &test.root)).collect();
    if sources.is_empty() || matches!(named, Named::Some(_)) {
        sources.extend(code_like(&sources, test));
    }
    let (changed, newest) = sources.iter().filter_map(|file| Some((modified(file)?, file))).max()?;
    changed.duration_since(written).ok().filter(|lead| *lead > SLACK)?;
    Some(Doubt::new(
        DoubtCode::OldReport,
        test.criterion.line_of("use"),
        format!("{name} is older than {}, which it speaks for", relative(newest, &test.root)),
        "write the report anew before each run, for example in the setting `prepare`",
    ))
}

/// A tool names files from where it ran, which is the report's folder or one above it.
fn locate(name: &str, report: &Path, root: &Path) -> Option<PathBuf> {
    let folders = report.ancestors().skip(1).take_while(|folder| folder.starts_with(root)).chain([root]);
    folders.map(|folder| tidy(&folder.join(name))).find(|file| file.starts_with(root) && file.is_file())
}

/// The code in the criterion's `inputs`, else in `scope`, else anywhere; in the languages of `known`, if it has any.
fn code_like(known: &BTreeSet<PathBuf>, test: &Test) -> Vec<PathBuf> {
    let mut extensions: BTreeSet<&str> = known.iter().filter_map(|file| file.extension()?.to_str()).collect();
    if extensions.is_empty() {
        extensions.extend(CODE.split(' '));
    }
    let stated = [&test.criterion.options.inputs[..], test.spec.settings.options.scope()];
    let globs = stated.into_iter().find(|globs| !globs.is_empty()).map(Globs::checked);
    let is_source = |folder: &Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.')
            && !["node_modules", "coverage", "htmlcov"].contains(&&*name)
            && !["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|mark| folder.join(mark).exists())
    };
    let mut files = Disk.files(&test.root, Arc::new(is_source)).unwrap_or_default();
    files.retain(|file| {
        file.extension().and_then(|it| it.to_str()).is_some_and(|extension| extensions.contains(extension))
            && globs.as_ref().is_none_or(|globs| globs.matches(&relative(file, &test.root)))
    });
    files
}
