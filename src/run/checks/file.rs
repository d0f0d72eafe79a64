//! Runs a `file` check.

use super::paths::{mind_the_time, path};
use crate::model::text::count;
use crate::model::{Fault, FileCheck, Globs};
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

pub fn run(check: &FileCheck, context: &AttemptContext) -> Step<()> {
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
        (None, true) => return Ok(()),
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
