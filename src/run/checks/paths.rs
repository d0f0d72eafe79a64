//! The files that a check names.

use crate::model::text::substitute;
use crate::model::{Fault, Globs};
use crate::run::context::AttemptContext;
use crate::run::step::Step;
use crate::sys::Stop;
use crate::sys::files::relative;
use std::io::ErrorKind::PermissionDenied;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// A path with its variables filled in. One that is left would name a file that is surely absent.
pub fn path(written: &str, context: &AttemptContext) -> Step<String> {
    let bare = substitute(written, |name| context.variables.contains_key(name).then(String::new));
    let names_variable = bare.starts_with("~/")
        || bare
            .split('$')
            .skip(1)
            .any(|rest| rest.starts_with('{') || rest.starts_with(|c: char| c.is_ascii_uppercase()));
    let filled = context.fill(written.trim_end_matches('\n'));
    if filled.is_empty() || (names_variable && !context.shell.folder.join(&filled).exists()) {
        let hint =
            "write `${NAME}` for a variable from `env`, `cases`, a port or SPECRUN_*; for any other, use a `run`";
        return Err(Fault::error(format!("`{written}` holds a variable that specrun did not set")).hint(hint).into());
    }
    Ok(filled)
}

/// The files that a name stands for: itself, those below it, or those that it matches.
pub fn files_for(name: &str, folder: &Path) -> Step<Vec<PathBuf>> {
    let named = folder.join(name);
    if named.exists() && !named.is_dir() {
        return Ok(vec![named]);
    }
    let (base, pattern) = if named.exists() || !Globs::is_glob(name) { (name, "**") } else { Globs::split(name) };
    let (base, globs) = (folder.join(base), Globs::new(&[pattern]).map_err(Fault::error)?);
    let is_source = |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_foreign = matches!(&*name, ".git" | ".specrun" | "node_modules")
            || (name == "target" && entry.path().join("CACHEDIR.TAG").exists());
        entry.depth() == 0 || !is_foreign
    };
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(&base)
        .standard_filters(false)
        .filter_entry(is_source)
        .build()
        .filter(|_| base.is_dir())
    {
        let entry = entry.map_err(|cause| Fault::error(format!("cannot search {name}: {cause}")))?;
        // A file that may not be looked at is kept, so that reading it fails.
        let is_file = entry.path().metadata().map_or_else(|cause| cause.kind() == PermissionDenied, |it| it.is_file());
        if is_file && globs.matches(&relative(entry.path(), &base)) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

pub fn mind_the_time(context: &AttemptContext) -> Step<()> {
    match (context.shell.cancel.is_set(), Instant::now() > context.shell.deadline) {
        (true, _) => Err(context.shell.stopped(Stop::Cancelled).into()),
        (_, true) => Err(context.shell.stopped(Stop::TimedOut).into()),
        _ => Ok(()),
    }
}
