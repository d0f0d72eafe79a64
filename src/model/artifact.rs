//! Files that are kept with a result.

use std::path::{Component, Path, PathBuf};

/// Below a root.
pub const ARTIFACTS_FOLDER: &str = ".specrun/artifacts";

#[derive(Clone, Debug, PartialEq)]
pub struct Artifact {
    pub name: String,
    /// The copy that specrun keeps.
    pub location: PathBuf,
}

impl Artifact {
    /// One that a report names. None unless the path is among the root's artifacts, so that a report cannot have any
    /// other file shown.
    pub fn reported(name: &str, path: &str, root: &Path) -> Option<Self> {
        let below = Path::new(path).strip_prefix(ARTIFACTS_FOLDER).ok()?;
        let is_inside = below.components().all(|part| matches!(part, Component::Normal(_)));
        is_inside.then(|| Self { name: name.to_owned(), location: root.join(path) })
    }

    pub fn path_from(&self, root: &Path) -> String {
        self.location.strip_prefix(root).unwrap_or(&self.location).to_string_lossy().into_owned()
    }
}
