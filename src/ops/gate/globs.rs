//! Finds the globs that guard nothing.

use crate::model::{Diagnostic, Globs, Result, SETTINGS_FILE, Spec};
use crate::ops::baseline::since::Since;
use crate::plan::History;
use crate::project::unmatched;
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
            warnings.push(unmatched::warning(&*project.tree, &project.root, file, key, &glob));
        }
    }
    Ok(warnings)
}
