//! Warnings for globs that guard nothing, which is most often a slip of the pen.

use crate::model::{Code, Diagnostic, Globs, Result, SETTINGS_FILE, Spec, locate};
use crate::ops::baseline::since::Since;
use crate::plan::History;
use crate::project::tree;
use std::collections::BTreeSet;
use std::sync::Arc;

pub fn unmatched(specs: &[Arc<Spec>], history: &History, since: Option<&Since>) -> Result<Vec<Diagnostic>> {
    let project = &history.project;
    let mut paths: Vec<String> = history.freshness.unignored()?.iter().map(|file| project.path_of(file)).collect();
    paths.extend(since.iter().flat_map(|since| &since.changed).cloned());
    let (mut warnings, mut seen) = (Vec::new(), BTreeSet::new());
    for (spec, key) in specs.iter().flat_map(|spec| ["protect", "scope", "out-of-scope"].map(|key| (spec, key))) {
        // The contract of a spec that is done has ended, and its files may have moved since.
        if key != "protect" && history.completions(spec).next().is_some() {
            continue;
        }
        for glob in spec.settings.written.strings(key) {
            let is_roots = project.settings.written.strings(key).contains(&glob);
            let (file, globs) = (if is_roots { SETTINGS_FILE } else { &spec.path }, Globs::checked(&[&glob]));
            // Files beside the root are not listed.
            let is_beside = key != "protect" && glob.starts_with("../");
            if is_beside || !seen.insert((file, key, glob.clone())) || paths.iter().any(|path| globs.matches(path)) {
                continue;
            }
            let location = project.location_of(file);
            let text = tree::read_text(&*project.tree, &location).unwrap_or_default();
            let start = text.lines().position(|line| line.contains(&format!("{key}:"))).unwrap_or(0);
            let line = 1 + start + text.lines().skip(start).position(|line| line.contains(&glob)).unwrap_or(0);
            let mut warning =
                [Diagnostic::warning(Code::UnmatchedGlob, line, format!("`{glob}` in `{key}` matches no file"))
                    .focus(&glob)
                    .hint("globs start at the project root, and files that git ignores do not count")];
            locate(&mut warning, file, &location, &text);
            warnings.extend(warning);
        }
    }
    Ok(warnings)
}
