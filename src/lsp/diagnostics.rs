//! What `lint` finds in the open specs, their sources and their settings, and the doubts about their last results.

use super::buffers::{Snapshot, is_settings};
use super::results::Results;
use super::wire;
use crate::model::{Diagnostic, Doubt, Gap, Result, Severity, Spec};
use crate::project::is_markdown;
use lsp_types::{DiagnosticSeverity, NumberOrString};
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The URIs that show a diagnostic now, since each must be told when it has none left.
#[derive(Default)]
pub struct Published(BTreeSet<String>);

impl Published {
    pub fn refresh(&mut self, snapshot: &Snapshot, results: &Results) {
        let open = || snapshot.buffers.0.keys().filter(|file| is_markdown(file) || is_settings(file));
        let mut by_file: BTreeMap<PathBuf, Vec<Diagnostic>> = open().map(|file| (file.clone(), Vec::new())).collect();
        for file in open() {
            for problem in problems(snapshot, file).unwrap_or_else(crate::model::Error::into_diagnostics) {
                let home = if problem.file.is_empty() { file } else { &problem.location };
                let known = by_file.entry(home.clone()).or_default();
                if !known.contains(&problem) {
                    known.push(problem);
                }
            }
        }
        let mut outdated = std::mem::take(&mut self.0);
        for (file, problems) in by_file {
            let uri = snapshot.buffers.uri_of(&file);
            let version = snapshot.buffers.0.get(&file).and_then(|buffer| buffer.version);
            let problems = [translate(snapshot, &file, &problems), doubts(snapshot, results, &file)].concat();
            let mut params = json!({"uri": uri, "diagnostics": problems});
            if let Some(version) = version {
                params["version"] = version.into();
            }
            wire::notify("textDocument/publishDiagnostics", params);
            outdated.remove(&uri);
            self.0.extend((!problems.is_empty()).then_some(uri));
        }
        for uri in outdated {
            wire::notify("textDocument/publishDiagnostics", json!({"uri": uri, "diagnostics": []}));
        }
    }
}

/// Those of a spec, wherever they lie, and those that other specs have in this file.
fn problems(snapshot: &Snapshot, file: &Path) -> Result<Vec<Diagnostic>> {
    snapshot.workspace.project_of(file.parent().unwrap_or(file))?;
    let own = snapshot.spec(file);
    let reads_it =
        |spec: &Spec| is_settings(file) || spec.sources.iter().chain(&spec.cited).any(|each| each.location == file);
    let readers = snapshot.specs_around(file).unwrap_or_default().into_iter().filter(|spec| reads_it(spec));
    let readers: Vec<PathBuf> = readers.map(|spec| spec.location.clone()).collect();
    let mut found = Vec::new();
    if !readers.is_empty() {
        found.extend(lint(snapshot, &readers)?.into_iter().filter(|problem| problem.location == file));
    }
    match own {
        Some(spec) if spec.declares_itself => found.extend(lint(snapshot, &[file.to_owned()])?),
        Some(source) if !readers.is_empty() => {
            found.extend(source.diagnostics.iter().filter(|problem| !problem.is_error()).cloned());
        }
        _ => {}
    }
    Ok(found)
}

fn lint(snapshot: &Snapshot, files: &[PathBuf]) -> Result<Vec<Diagnostic>> {
    let arguments: Vec<String> = files.iter().map(|file| file.to_string_lossy().into_owned()).collect();
    let report = crate::ops::lint(&snapshot.workspace, &arguments)?;
    let of_gap = |gap: Gap| Diagnostic {
        file: gap.file,
        location: gap.location,
        ..Diagnostic::warning(gap.rule, gap.line, gap.message).focus(&gap.of)
    };
    Ok(report.diagnostics.into_iter().chain(report.gaps.into_iter().flatten().map(of_gap)).collect())
}

fn doubts(snapshot: &Snapshot, results: &Results, file: &Path) -> Vec<lsp_types::Diagnostic> {
    let is_open_spec =
        snapshot.buffers.0.contains_key(file) && snapshot.spec(file).is_some_and(|it| it.declares_itself);
    let Some(document) = snapshot.document(file).filter(|_| is_open_spec) else { return Vec::new() };
    let one = |doubt: Doubt| lsp_types::Diagnostic {
        range: document.range(&document.line(doubt.line)),
        severity: Some(DiagnosticSeverity::WARNING),
        code: Some(NumberOrString::String(doubt.code.name().to_owned())),
        source: Some("specrun".to_owned()),
        message: format!("{}\n{}", doubt.message, doubt.hint),
        ..Default::default()
    };
    let own = results.of(snapshot, &[file]).into_iter().filter(|last| last.test.spec.location == file);
    let mut shown: Vec<_> = own.flat_map(|last| last.doubts).map(one).collect();
    // The rows of `cases` often share a doubt.
    shown.dedup();
    shown
}

fn translate(snapshot: &Snapshot, file: &Path, problems: &[Diagnostic]) -> Vec<lsp_types::Diagnostic> {
    let document = snapshot.document(file);
    let one = |problem: &Diagnostic| lsp_types::Diagnostic {
        range: document.as_ref().map_or_else(Default::default, |document| {
            let line = document.line(problem.line);
            let span = Diagnostic { source_line: document.text[line.clone()].to_owned(), ..problem.clone() }.span();
            document.range(&(line.start + span.start..line.start + span.end))
        }),
        severity: Some(match problem.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Note => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(problem.code.name().to_owned())),
        source: Some("specrun".to_owned()),
        message: problem.hint.iter().fold(problem.message.clone(), |message, hint| format!("{message}\n{hint}")),
        ..Default::default()
    };
    problems.iter().map(one).collect()
}
