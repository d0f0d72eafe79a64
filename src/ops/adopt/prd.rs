//! `init PRD`: a pending block for each statement, and for each requirement that has none.

use super::draft;
use super::init::POLICY;
use super::wanted::{self, Covered, Wanted};
use crate::model::text::{count, quote};
use crate::model::{Diagnostic, Error, Result, Spec};
use crate::ops::targets::refuse_invalid;
use crate::parse::scaffold::{NewBlock, with_blocks};
use crate::parse::{markdown_start, skeleton};
use crate::project::{Chosen, Workspace, tree};
use crate::sys::files::{self, relative};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

const PENDING: &str = "pending: no check yet";

/// A file's new text. Nothing is written until each file has one.
struct Edit {
    file: PathBuf,
    /// None for a file that does not exist.
    old: Option<String>,
    new: String,
}

/// Puts the blocks into the PRDs, or into the spec `into`. Returns what it did, in lines.
pub fn adopt(workspace: &Workspace, paths: &[String], into: Option<&str>) -> Result<Vec<String>> {
    let chosen = workspace.select(paths)?.chosen;
    refuse_invalid(chosen.iter().map(|each| &each.spec))?;
    let (mut covered, mut roots) = (Covered::default(), HashSet::new());
    for Chosen { project, spec, .. } in &chosen {
        if spec.own.definitions.is_empty() && spec.own.statements.is_empty() {
            return Err(Error::Usage(format!(
                "{} defines no id; start a heading or a list item with one, as in `REQ-1: what it says`, or list its criteria under a heading `Acceptance criteria`",
                spec.path
            )));
        }
        covered.add(project, spec);
        if roots.insert(&project.root) {
            project.all_specs().unwrap_or_default().iter().for_each(|spec| covered.add(project, spec));
        }
    }
    let (prds, mut done): (Vec<&Spec>, _) = (chosen.iter().map(|each| &*each.spec).collect(), Vec::new());
    let mut edits = Vec::new();
    if let Some(into) = into {
        edits.extend(adopt_into(workspace, &prds, into, covered, &mut done)?);
    } else {
        for prd in prds {
            let new = with_pending_blocks(workspace, prd, &[prd], &covered, &mut done)?;
            edits.extend(new.map(|new| Edit { file: prd.location.clone(), old: Some(prd.text.clone()), new }));
        }
    }
    for Edit { file, old, new } in edits {
        match old {
            Some(old) => tree::replace_text(&file, &old, &new),
            None => files::replace(&file, None, new.as_bytes()),
        }
        .map_err(|cause| Error::io("write", &file, cause))?;
    }
    Ok(done)
}

fn adopt_into(
    workspace: &Workspace,
    prds: &[&Spec],
    into: &str,
    mut covered: Covered,
    done: &mut Vec<String>,
) -> Result<Option<Edit>> {
    let file = workspace.locate(into);
    let is_prd =
        |prd: &&Spec| file.canonicalize().is_ok_and(|file| prd.location.canonicalize().is_ok_and(|prd| prd == file));
    if !tree::is_markdown(&file) || file.is_dir() {
        return Err(Error::Usage(format!(
            "`--into` takes a markdown file, such as specs/shop.spec.md, and not `{into}`"
        )));
    } else if prds.iter().any(is_prd) {
        return Err(Error::Usage(format!("`--into` names the PRD itself; to add the blocks to {into}, leave it out")));
    }
    let (project, mut spec) = workspace.load(&file)?;
    let old = file.symlink_metadata().is_ok().then(|| spec.text.clone());
    refuse_invalid(old.iter().map(|_| &spec))?;
    let is_source = |prd: &Spec| old.is_some() && spec.sources.iter().any(|source| source.location == prd.location);
    if !prds.iter().all(|prd| is_source(prd)) {
        let links: Vec<String> = prds.iter().map(|prd| link(&file, prd)).collect();
        let text = with_sources(old.as_deref(), &links).ok_or_else(|| {
            let missing: Vec<String> = prds.iter().filter(|prd| !is_source(prd)).map(|prd| link(&file, prd)).collect();
            Error::Usage(format!(
                "{into} was left as it is: add {} to its `sources`, and run this again",
                missing.join(", ")
            ))
        })?;
        spec = draft::read(workspace, &file, &text)?;
    }
    covered.add(&project, &spec);
    Ok(with_pending_blocks(workspace, &spec, prds, &covered, done)?.map(|new| Edit { file, old, new }))
}

fn link(spec: &Path, prd: &Spec) -> String {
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

/// None if nothing lacks a block.
fn with_pending_blocks(
    workspace: &Workspace,
    spec: &Spec,
    prds: &[&Spec],
    covered: &Covered,
    done: &mut Vec<String>,
) -> Result<Option<String>> {
    let shown = |spec: &Spec| relative(&spec.location, &workspace.current);
    let wanted: Vec<(&Spec, String, Wanted<'_>)> =
        prds.iter().map(|prd| (*prd, link(&spec.location, prd), wanted::of(prd, spec, covered))).collect();
    let mut blocks = Vec::new();
    for (document, link, wanted) in &wanted {
        let block = |subject| NewBlock { subject, document, link, language: "yaml", body: PENDING };
        blocks.extend(wanted.subjects.iter().copied().map(block));
    }
    if blocks.is_empty() {
        done.extend(prds.iter().map(|prd| format!("No requirement of {} lacks a criterion", shown(prd))));
        return Ok(None);
    }
    let refuse = |reasons: Vec<Diagnostic>| {
        let summary = Error::Usage(format!("{} was left as it is, since it would not be a valid spec", shown(spec)));
        Error::Invalid(reasons.into_iter().chain(summary.into_diagnostics()).collect())
    };
    let text = with_blocks(spec, &blocks).map_err(refuse)?;
    refuse_invalid([&draft::read(workspace, &spec.location, &text)?].into_iter())
        .map_err(|error| refuse(error.into_diagnostics()))?;
    done.push(format!("Added {} to {}", count(blocks.len(), "pending block"), shown(spec)));
    for Wanted { adopted, left, .. } in wanted.iter().map(|(.., wanted)| wanted) {
        let listed = |prefixes: &std::collections::BTreeSet<&str>| Vec::from_iter(prefixes.iter().copied()).join(", ");
        if !adopted.is_empty() {
            done.push(format!("Took these prefixes for requirements: {}", listed(adopted)));
        }
        done.extend(left.first().map(|first| {
            format!("Left out these prefixes: {}. To take one, set `ids: {{ {first}: requirement }}`", listed(left))
        }));
    }
    Ok(Some(text))
}
