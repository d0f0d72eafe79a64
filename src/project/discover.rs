//! Finds the markdown files below a folder that may be specs.

use super::tree::{Tree, is_markdown};
use crate::model::{Error, Globs, Result, SETTINGS_FILE, Settings};
use crate::sys::files::relative;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The markdown files below `folder`, in order, less those that the settings of `root` exclude.
pub fn markdown_files(tree: &Arc<dyn Tree>, root: &Path, settings: &Settings, folder: &Path) -> Result<Vec<PathBuf>> {
    let excluded = Globs::checked(&settings.options.exclude);
    let enter = {
        let (tree, root, excluded) = (Arc::clone(tree), root.to_owned(), excluded.clone());
        move |folder: &Path| {
            let is_built =
                folder.file_name().is_some_and(|name| name == "target" || name == "node_modules" || name == ".specrun");
            let is_own_project = tree.is_file(&folder.join(SETTINGS_FILE)) || crate::tools::git::is_top(folder);
            !is_built && !is_own_project && !excluded.matches(&relative(folder, &root))
        }
    };
    let mut files = tree.files(folder, Arc::new(enter)).map_err(|cause| Error::io("search", folder, cause))?;
    files.retain(|file| is_markdown(file) && !excluded.matches(&relative(file, root)));
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(files)
}
