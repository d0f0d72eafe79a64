//! Warnings for the globs of a setting that match no file, which is most often a slip of the pen.

use super::tree::{self, Tree};
use crate::model::{Code, Diagnostic, locate};
use std::path::Path;

/// `file` is the settings file or the spec that has the glob under `key`.
pub fn warning(tree: &dyn Tree, root: &Path, file: &str, key: &str, glob: &str) -> Diagnostic {
    let location = crate::model::text::tidy(&root.join(file));
    let text = tree::read_text(tree, &location).unwrap_or_default();
    let start = text.lines().position(|line| line.contains(&format!("{key}:"))).unwrap_or(0);
    let line = 1 + start + text.lines().skip(start).position(|line| line.contains(glob)).unwrap_or(0);
    let mut warning = [Diagnostic::warning(Code::UnmatchedGlob, line, format!("`{glob}` in `{key}` matches no file"))
        .focus(glob)
        .hint("globs start at the project root and heed letter case, and files that git ignores do not count")];
    locate(&mut warning, file, &location, &text);
    let [warning] = warning;
    warning
}
