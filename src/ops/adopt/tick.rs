//! `gate --tick`: the checkboxes of the documents follow the results.

use crate::model::text::count;
use crate::model::{Catalog, Diagnostic, Error, Kind, Report, Result, Standing};
use crate::parse::scaffold::Subject;
use crate::parse::tick::with_ticks;
use crate::project::{Workspace, tree};
use crate::sys::files::relative;
use std::collections::BTreeMap;
use std::path::Path;

#[derive(Default)]
pub struct Ticks {
    /// A line for each file that was written.
    pub notes: Vec<String>,
    /// Why a file was not.
    pub failures: Vec<Diagnostic>,
}

/// Runs the gate, then ticks what it verified and clears what failed.
pub fn after(
    workspace: &Workspace,
    arguments: &[String],
    gate: impl FnOnce() -> Result<Report>,
) -> Result<(Report, Ticks)> {
    // The workspace keeps what it has read, so an edit of a source during the run shows when that is written.
    for chosen in workspace.select(arguments).map(|selection| selection.chosen).unwrap_or_default() {
        chosen.spec.sources.iter().chain(&chosen.spec.cited).for_each(|source| _ = workspace.load(&source.location));
    }
    let report = gate()?;
    let ids = report.ids.iter().filter(|id| id.kind == Kind::Requirement);
    let ids = ids.map(|id| (&id.catalog, Subject::Id(id.definition()), id.standing));
    let statements =
        report.statements.iter().map(|each| (&each.catalog, Subject::Statement(each.statement()), each.standing));
    let mut by_file: BTreeMap<&Path, (&Catalog, Vec<_>)> = BTreeMap::new();
    for (catalog, subject, standing) in ids.chain(statements).filter(|_| report.signal.is_none()) {
        if standing != Standing::Unchecked {
            let (_, wanted) = by_file.entry(&catalog.location).or_insert((catalog, Vec::new()));
            wanted.push((subject, standing == Standing::Verified));
        }
    }
    let (mut notes, mut failures) = (Vec::new(), Vec::new());
    for (catalog, wanted) in by_file.into_values() {
        match tick(workspace, catalog, &wanted) {
            Ok(note) => notes.extend(note),
            Err(error) => failures.extend(error.into_diagnostics()),
        }
    }
    Ok((report, Ticks { notes, failures }))
}

fn tick(workspace: &Workspace, judged: &Catalog, wanted: &[(Subject<'_>, bool)]) -> Result<Option<String>> {
    let (file, (_, document)) = (&judged.location, workspace.load(&judged.location)?);
    let words = |catalog: &Catalog| -> Vec<(usize, String)> {
        let ids = catalog.definitions.iter().map(|each| (each.line, each.text.clone()));
        ids.chain(catalog.statements.iter().map(|each| (each.line, each.text.clone()))).collect()
    };
    if words(judged) != words(&document.own) {
        return Err(Error::io("write", file, "it changed meanwhile"));
    }
    let new = with_ticks(&document.text, wanted);
    if new.text == document.text {
        return Ok(None);
    }
    tree::replace_text(file, &document.text, &new.text).map_err(|cause| Error::io("write", file, cause))?;
    let (ticked, shown) = (count(new.ticked, "item"), relative(file, &workspace.current));
    Ok(Some(format!("Ticked {ticked} and cleared {} in {shown}.", new.cleared)))
}
