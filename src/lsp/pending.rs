//! The code action that gives an id or a statement a pending block, where `init` would put it.

use super::buffers::Snapshot;
use super::wire::{Answer, field};
use crate::model::{IdEntry, Kind, Spec};
use crate::ops::{self, Request};
use crate::parse::scaffold::{self, NewBlock, Subject};
use lsp_types::TextEdit;
use serde_json::{Value, json};
use std::sync::Arc;

const KIND: &str = "quickfix";

/// One action for each spec that could take the block.
pub fn actions(snapshot: &Snapshot, params: &Value) -> Answer<Vec<Value>> {
    let start = field(params, "/range/start")?;
    let is_wanted = params["context"]["only"].as_array().is_none_or(|kinds| kinds.contains(&json!(KIND)));
    let Some(document) = snapshot.requested(params)?.filter(|_| is_wanted) else { return Ok(Vec::new()) };
    let Some(prd) = snapshot.spec(&document.file) else { return Ok(Vec::new()) };
    let Some(subject) = subject_at(&prd, document.line_at(document.offset(start))) else { return Ok(Vec::new()) };
    let targets = targets(snapshot, &prd);
    if !lacks_criterion(snapshot, &targets, &prd, subject) {
        return Ok(Vec::new());
    }
    Ok(targets.iter().filter_map(|target| action(snapshot, target, &prd, subject)).collect())
}

fn subject_at(prd: &Spec, line: usize) -> Option<Subject<'_>> {
    let id = prd.own.definitions.iter().find(|each| each.line == line).map(Subject::Id);
    let statement = prd.own.statements.iter().find(|each| (each.line..=each.end_line).contains(&line));
    id.or(statement.map(Subject::Statement))
}

/// A PRD that is only a source of other specs stays free of blocks.
fn targets(snapshot: &Snapshot, prd: &Arc<Spec>) -> Vec<Arc<Spec>> {
    let mut specs = snapshot.specs_around(&prd.location).unwrap_or_default();
    specs.retain(|spec| spec.sources.iter().any(|source| source.location == prd.location));
    if prd.declares_itself || specs.is_empty() {
        specs.insert(0, Arc::clone(prd));
    }
    specs
}

fn lacks_criterion(snapshot: &Snapshot, targets: &[Arc<Spec>], prd: &Spec, subject: Subject<'_>) -> bool {
    let arguments = targets.iter().map(|spec| spec.location.to_string_lossy().into_owned()).collect();
    let report = ops::list(&snapshot.workspace, &Request { arguments, ..Request::default() }).unwrap_or_default();
    match subject {
        Subject::Id(own) => {
            let is_it = |id: &&IdEntry| id.catalog.location == prd.location && id.definition().line == own.line;
            report.ids.iter().filter(is_it).any(|id| id.kind != Kind::Other && !id.covered)
        }
        Subject::Statement(own) => {
            let mut open = report.statements.iter().filter(|entry| entry.criteria.is_empty());
            open.any(|entry| entry.catalog.location == prd.location && entry.statement().line == own.line)
        }
    }
}

fn action(snapshot: &Snapshot, target: &Spec, prd: &Spec, subject: Subject<'_>) -> Option<Value> {
    let link = crate::sys::files::relative(&prd.location, target.location.parent()?);
    let block = NewBlock { subject, document: prd, link: &link, language: "yaml", body: "pending: no check yet" };
    let new = scaffold::with_blocks(target, &[block]).ok()?;
    let document = snapshot.document(&target.location).filter(|document| *document.text == target.text)?;
    // Only the lines that differ are sent, so that the cursor and the marks stay where they are.
    let (old, lines) = (&*document.text, |text| str::split_inclusive(text, '\n'));
    let same = |(a, b): (&str, &str)| (a == b).then_some(a.len());
    let start: usize = lines(old).zip(lines(&new)).map_while(same).sum();
    let end: usize = lines(&old[start..]).rev().zip(lines(&new[start..]).rev()).map_while(same).sum();
    let edit = TextEdit::new(document.range(&(start..old.len() - end)), new[start..new.len() - end].to_owned());
    let place = if target.location == prd.location { String::new() } else { format!(" to {}", target.path) };
    Some(json!({
        "title": format!("Add a pending criterion for {}{place}", subject.id()),
        "kind": KIND,
        "edit": {"changes": {snapshot.buffers.uri_of(&target.location): [edit]}},
    }))
}
