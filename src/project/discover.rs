//! Finds the markdown files below a folder that may be specs.

use super::tree::{Tree, is_markdown};
use super::unmatched;
use crate::model::text::count;
use crate::model::{Code, Diagnostic, Error, Globs, Result, SETTINGS_FILE, Settings, locate};
use crate::sys::files::{is_closed, relative};
use crate::tools::git::{self, Git};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};

pub struct Discovery {
    /// In order.
    pub files: Vec<PathBuf>,
    /// A warning for each place that may hold specs and could not be searched, or that a setting names and is not there.
    pub unsearched: Vec<Diagnostic>,
}

/// The markdown files below `folder`, less those that the settings of `root` exclude.
pub fn markdown_files(tree: &Arc<dyn Tree>, root: &Path, settings: &Settings, folder: &Path) -> Result<Discovery> {
    let (excluded, (note_closed, closed)) = (Globs::checked(&settings.options.exclude), mpsc::channel());
    let enter = {
        let (tree, root, excluded) = (Arc::clone(tree), root.to_owned(), excluded.clone());
        move |folder: &Path| {
            let is_built =
                folder.file_name().is_some_and(|name| name == "target" || name == "node_modules" || name == ".specrun");
            let is_own_project = tree.is_file(&folder.join(SETTINGS_FILE)) || git::is_top(folder);
            let is_wanted = !is_built && !is_own_project && !excluded.matches(&relative(folder, &root));
            is_wanted && (!is_closed(folder) || note_closed.send(folder.to_owned()).is_err())
        }
    };
    let mut files = tree.files(folder, Arc::new(enter)).map_err(|cause| Error::io("search", folder, cause))?;
    let is_candidate = |file: &PathBuf| is_markdown(file) && !excluded.matches(&relative(file, root));
    files.retain(is_candidate);
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    let (closed, git): (Vec<PathBuf>, _) = (closed.try_iter().collect(), Git::at(root));
    if let Some(git) = git.as_ref().filter(|_| !closed.is_empty()) {
        let is_out_of_reach = |file: &PathBuf| closed.iter().any(|folder| file.starts_with(folder));
        if let Some(file) = git.files().unwrap_or_default().into_iter().filter(is_out_of_reach).find(is_candidate) {
            return Err(Error::io("read", &file, "you may not open a folder on its way"));
        }
    }
    let warn_of_closed = |folder: &PathBuf| {
        let hint = "if it holds none, add it to .gitignore or to the setting `exclude`";
        warning(folder, root, "you may not open this folder, so no spec in it is run", hint)
    };
    let mut left_out = git.map(|git| git.left_out()).unwrap_or_default();
    left_out.retain(|file| file.starts_with(folder) && is_candidate(file));
    let of_sparse = left_out.first().map(|first| {
        let files = count(left_out.len(), "markdown file");
        let message = format!("this sparse checkout leaves out {files}, such as this one; no spec among them is run");
        warning(first, root, &message, "add their folders with `git sparse-checkout add`, or name the specs to run")
    });
    let of_settings = if folder == root { unmatched_settings(&**tree, root, settings, &files) } else { Vec::new() };
    Ok(Discovery { files, unsearched: closed.iter().map(warn_of_closed).chain(of_sparse).chain(of_settings).collect() })
}

fn unmatched_settings(tree: &dyn Tree, root: &Path, settings: &Settings, files: &[PathBuf]) -> Vec<Diagnostic> {
    let is_unmatched = |glob: &&String| {
        let globs = Globs::checked(&[glob]);
        !files.iter().any(|file| globs.matches(&relative(file, root)))
    };
    [("specs", &settings.options.specs), ("unmarked", &settings.options.unmarked)]
        .into_iter()
        .flat_map(|(key, globs)| globs.iter().filter(is_unmatched).map(move |glob| (key, glob)))
        .map(|(key, glob)| unmatched::warning(tree, root, SETTINGS_FILE, key, glob))
        .collect()
}

fn warning(place: &Path, root: &Path, message: &str, hint: &str) -> Diagnostic {
    let mut warning = [Diagnostic::warning(Code::Unreadable, 1, message).hint(hint)];
    locate(&mut warning, &relative(place, root), place, "");
    let [warning] = warning;
    warning
}
