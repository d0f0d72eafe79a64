//! Chooses how a file is imported.

use super::transcripts::{self, ImportOptions};
use super::{Exchanged, rubric};
use crate::model::Result;
use crate::project::Workspace;

pub fn import(workspace: &Workspace, path: &str, options: &ImportOptions) -> Result<Exchanged> {
    transcripts::import(workspace, &workspace.locate(path), options)?
        .map_or_else(|| rubric::import(workspace, path), Ok)
}
