//! Runs a `file` check.

use super::paths::{mind_the_time, path};
use crate::model::text::count;
use crate::model::{Criterion, Doubt, DoubtCode, Fault, FileCheck, Globs};
use crate::run::context::AttemptContext;
use crate::run::step::{Step, cannot};
use crate::sys::files::relative;
use std::path::{Path, PathBuf};

/// All that a glob matches: folders, dangling links and what `grep` passes over too, or `absent` would overlook them.
fn entries_for(glob: &str, context: &AttemptContext) -> Step<Vec<PathBuf>> {
    let (base, pattern) = Globs::split(glob);
    let (base, globs) = (context.shell.folder.join(base), Globs::new(&[pattern]).map_err(Fault::error)?);
    let depth = (!pattern.contains("**")).then(|| pattern.split('/').count());
    let mut walk = ignore::WalkBuilder::new(&base);
    walk.standard_filters(false).max_depth(depth).sort_by_file_name(Ord::cmp);
    let mut entries = Vec::new();
    for entry in walk.build().take_while(|_| base.is_dir()).skip(1) {
        mind_the_time(context)?;
        let entry = entry.map_err(|cause| Fault::error(format!("cannot search {glob}: {cause}")))?;
        if globs.matches_itself(&relative(entry.path(), &base)) {
            entries.push(entry.into_path());
        }
    }
    Ok(entries)
}

/// The folder that a name leads through, if it is not there. Folders after a wildcard come and go.
fn missing_folder<'a>(name: &'a str, context: &AttemptContext) -> Option<&'a str> {
    let plain = name.trim_end_matches('/').split(['*', '?', '[']).next()?;
    let (folder, _) = plain.rsplit_once('/')?;
    let has_no_choice = || entries_for(folder, context).is_ok_and(|found| !found.iter().any(|entry| entry.is_dir()));
    (!context.shell.folder.join(folder).is_dir() && (!folder.contains('{') || has_no_choice())).then_some(folder)
}

pub fn run(check: &FileCheck, criterion: &Criterion, context: &AttemptContext) -> Step<()> {
    let (name, folder) = (path(&check.path, context)?, &context.shell.folder);
    let found = match folder.join(&name).symlink_metadata() {
        Ok(_) => vec![folder.join(&name)],
        Err(cause) if cause.kind() == std::io::ErrorKind::PermissionDenied => {
            return Err(cannot("look for", Path::new(&name))(cause));
        }
        Err(_) if Globs::is_glob(&name) => {
            let mut found = entries_for(&name, context)?;
            // Only a file has a size.
            if check.min_bytes.is_some() && found.iter().any(|entry| !entry.is_dir()) {
                found.retain(|entry| !entry.is_dir());
            }
            found
        }
        Err(_) => Vec::new(),
    };
    let fail = |message: String| Err(Fault::failed(message).into());
    match (found.first(), check.is_absent) {
        (None, true) => {
            if let Some(missing) = missing_folder(&name, context) {
                context.doubt(Doubt::new(
                    DoubtCode::MissingFolder,
                    criterion.line_of("file"),
                    format!("{name} is absent because there is no folder {missing}"),
                    "check the spelling; if the whole folder must be gone, name the folder itself",
                ));
            }
            return Ok(());
        }
        (None, false) => return fail(format!("{name} does not exist")),
        (Some(first), true) => return fail(format!("{} exists", relative(first, folder))),
        (Some(_), false) => {}
    }
    let least = context.number("min-bytes", check.min_bytes.as_ref(), false)?;
    for (file, shown) in found.iter().map(|file| (file, relative(file, folder))) {
        match (file.metadata(), least) {
            (Err(_), _) => return fail(format!("{shown} is a link to nothing")),
            (Ok(about), Some(_)) if about.is_dir() => return fail(format!("{shown} is a folder, and has no size")),
            (Ok(about), Some(least)) if (about.len() as f64) < least => {
                return fail(format!(
                    "{shown} has {}, and needs at least {least}",
                    count(about.len() as usize, "byte")
                ));
            }
            _ => {}
        }
    }
    Ok(())
}
