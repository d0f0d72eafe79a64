//! The spec that gets the blocks of `init` and `link`, and how it is written.

use super::draft;
use super::init::POLICY;
use crate::model::text::quote;
use crate::model::{Diagnostic, Error, Result, Spec};
use crate::ops::targets::refuse_invalid;
use crate::parse::{markdown_start, skeleton};
use crate::project::{Project, Workspace, tree};
use crate::sys::files::{self, relative};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file's new text. Nothing is written until each file has one.
pub struct Edit {
    pub file: PathBuf,
    /// None for a file that does not exist.
    pub old: Option<String>,
    pub new: String,
}

impl Edit {
    /// Fails if the file changed since it was read.
    pub fn write(self) -> Result<()> {
        match self.old {
            Some(old) => tree::replace_text(&self.file, &old, &self.new),
            None => files::replace(&self.file, None, self.new.as_bytes()),
        }
        .map_err(|cause| Error::io("write", &self.file, cause))
    }
}

pub struct Destination {
    pub project: Arc<Project>,
    /// With the PRDs among its `sources`.
    pub spec: Arc<Spec>,
    /// Its text on disk, if it exists.
    pub old: Option<String>,
}

impl Destination {
    /// The file that `--into` names.
    pub fn named(workspace: &Workspace, prds: &[&Spec], into: &str) -> Result<Self> {
        let file = workspace.locate(into);
        let is_prd = |prd: &&Spec| {
            file.canonicalize().is_ok_and(|file| prd.location.canonicalize().is_ok_and(|prd| prd == file))
        };
        if !tree::is_markdown(&file) || file.is_dir() {
            return Err(Error::Usage(format!(
                "`--into` takes a markdown file, such as specs/shop.spec.md, and not `{into}`"
            )));
        } else if prds.iter().any(is_prd) {
            return Err(Error::Usage(format!(
                "`--into` names the PRD itself; to add the blocks to {into}, leave it out"
            )));
        }
        let (project, mut spec) = workspace.load(&file)?;
        let old = file.symlink_metadata().is_ok().then(|| spec.text.clone());
        refuse_invalid(old.iter().map(|_| &spec))?;
        let is_source = |prd: &Spec| old.is_some() && spec.sources.iter().any(|source| source.location == prd.location);
        if !prds.iter().all(|prd| is_source(prd)) {
            let links: Vec<String> = prds.iter().map(|prd| link(&file, prd)).collect();
            let text = with_sources(old.as_deref(), &links).ok_or_else(|| {
                let missing: Vec<String> =
                    prds.iter().filter(|prd| !is_source(prd)).map(|prd| link(&file, prd)).collect();
                Error::Usage(format!(
                    "{into} was left as it is: add {} to its `sources`, and run this again",
                    missing.join(", ")
                ))
            })?;
            spec = draft::read(workspace, &file, &text)?;
        }
        Ok(Self { project, spec, old })
    }
}

pub fn no_ids(spec: &Spec) -> Error {
    Error::Usage(format!(
        "{} defines no id; start a heading or a list item with one, as in `REQ-1: what it says`, or list its criteria under a heading `Acceptance criteria`",
        spec.path
    ))
}

/// An edit of `spec` as the spec that it would be, if that is valid.
pub fn checked(
    workspace: &Workspace,
    spec: &Spec,
    text: std::result::Result<String, Vec<Diagnostic>>,
) -> Result<Arc<Spec>> {
    let refuse = |reasons: Vec<Diagnostic>| {
        let shown = relative(&spec.location, &workspace.current);
        let summary = Error::Usage(format!("{shown} was left as it is, since it would not be a valid spec"));
        Error::Invalid(reasons.into_iter().chain(summary.into_diagnostics()).collect())
    };
    let new = draft::read(workspace, &spec.location, &text.map_err(refuse)?)?;
    refuse_invalid([&new].into_iter()).map_err(|error| refuse(error.into_diagnostics()))?;
    Ok(new)
}

pub fn link(spec: &Path, prd: &Spec) -> String {
    relative(&prd.location, spec.parent().unwrap_or(spec))
}

/// A spec's text with these `sources`. None if its front matter has settings already, which are its author's to edit.
fn with_sources(old: Option<&str>, links: &[String]) -> Option<String> {
    let yaml = |link: &String| {
        if quote(link) == *link && !link.contains([',', '#', ':', '@', '%']) {
            link.clone()
        } else {
            serde_json::json!(link).to_string()
        }
    };
    let sources = format!("specrun:\n  sources: [{}]\n", links.iter().map(yaml).collect::<Vec<_>>().join(", "));
    let Some(old) = old.filter(|old| !old.is_empty()) else { return Some(format!("---\n{sources}{POLICY}---\n")) };
    let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
    if markdown_start(old) == 0 {
        return Some(format!("---\n{sources}---\n\n").replace('\n', ending) + old);
    }
    skeleton(old).keys.ok().filter(|keys| keys.iter().all(|key| key != "specrun"))?;
    let (opening, rest) = old.split_once('\n')?;
    Some(format!("{opening}\n{}{rest}", sources.replace('\n', ending)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_or_appeared_meanwhile_is_not_written() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("prd.md");
        std::fs::write(&file, "edited").unwrap();
        for old in [Some("as it was read".to_owned()), None] {
            assert!(Edit { file: file.clone(), old, new: "linked".to_owned() }.write().is_err());
            assert_eq!(std::fs::read_to_string(&file).unwrap(), "edited");
        }
    }
}
