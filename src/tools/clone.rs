//! A repository that borrows the objects of another, which is only read.

use super::git::{Git, is_top};
use crate::model::{Error, Result};
use crate::sys::files::relative;
use std::path::Path;

/// Makes `folder` such a repository, standing at `commit`. With `with_files` it is checked out, submodules and all.
pub fn clone_into(git: &Git, folder: &Path, commit: &str, with_files: bool) -> Result<()> {
    let (copy, name) = (Git { root: folder.to_owned(), top: folder.to_owned() }, folder.to_string_lossy());
    if with_files {
        // A partial clone fetches what it lacks for this, and the copy could not.
        git.changed_since(commit)?;
    }
    // git works in this repository, so its owner is trusted. To be cloned, `.git` would need that trust once more.
    let reader = "--upload-pack=git -c 'safe.directory=*' upload-pack";
    git.ask(&["clone", "--quiet", "--shared", "--no-checkout", "--template=", reader, ".", &name], b"")?;
    let (own, tree) = (format!("--git-dir={name}/.git"), format!("--work-tree={name}"));
    // A criterion that pushes must not reach the real repository.
    copy.ask(&[&own, "config", "--remove-section", "remote.origin"], b"")?;
    if let Some(patterns) = git.sparse_patterns() {
        let place = folder.join(".git/info");
        std::fs::create_dir_all(&place)
            .and_then(|()| std::fs::copy(&patterns, place.join("sparse-checkout")))
            .map_err(|cause| Error::io("copy", &patterns, cause))?;
        copy.ask(&[&own, "config", "core.sparseCheckout", "true"], b"")?;
    }
    let (how, settings) = (if with_files { "--hard" } else { "--mixed" }, ["-c", "core.hooksPath=/dev/null"]);
    let reset = ["reset", "--quiet", "--no-recurse-submodules", how, commit];
    copy.ask(&[&[&*own, &tree], &settings[..], &reset].concat(), b"")?;
    let has_submodules = with_files && folder.join(".gitmodules").exists();
    let entries = if has_submodules { git.entries(Some(commit))? } else { Vec::new() };
    for entry in entries.into_iter().filter(|entry| entry.is_submodule() && is_top(&entry.location)) {
        let (place, submodule) = (relative(&entry.location, &git.top), Git { top: entry.location, ..git.clone() });
        if submodule.commit(&entry.object).is_none() {
            let (object, fetch) = (entry.object, format!("git -C {} fetch origin", crate::model::text::quote(&place)));
            return Err(Error::Usage(format!("the submodule {place} lacks its earlier state: run `{fetch} {object}`")));
        }
        clone_into(&submodule, &folder.join(place), &entry.object, true)?;
    }
    Ok(())
}
