//! Files that are kept with a result.

#[derive(Clone, Debug, PartialEq)]
pub struct Artifact {
    pub name: String,
    pub location: std::path::PathBuf,
}
