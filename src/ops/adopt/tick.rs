//! `gate --tick`: the checkboxes of the documents follow the results.

use crate::model::text::count;
use crate::model::{Catalog, Diagnostic, Error, Kind, Report, Result, Standing, id_key};
use crate::ops::gate::subjects;
use crate::parse::scaffold::Subject;
use crate::parse::tick::with_ticks;
use crate::project::{Workspace, tree};
use crate::sys::files::relative;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Ticks {
    /// What was written to each file, and what was held back.
    pub notes: Vec<String>,
    /// Why a file was not.
    pub failures: Vec<Diagnostic>,
}

/// What is to become of the boxes of one file.
#[derive(Default)]
struct Boxes<'a> {
    /// The file under each of its names.
    judged: BTreeMap<&'a Path, &'a Catalog>,
    wanted: Vec<(Subject<'a>, bool)>,
    /// Verified, but by words or criteria that no person has agreed to.
    held: Vec<(Subject<'a>, bool)>,
    /// The line and the name of what is not to be ticked, however it stands under another name of the file.
    open: HashSet<(usize, &'a str)>,
}

/// What the changes that wait for a person bear on. None if that may be anything.
struct Waiting<'a>(Option<HashSet<&'a str>>);

impl<'a> Waiting<'a> {
    fn of(report: &'a Report) -> Self {
        let changes = report.changes.iter().flatten().filter(|change| change.needs_person());
        let concerns: Option<Vec<_>> = changes.map(|change| change.concerns.as_ref()).collect();
        Self(concerns.map(|all| all.into_iter().flatten().map(String::as_str).collect()))
    }

    fn bears_on(&self, catalog: &Catalog, subject: Subject<'_>) -> bool {
        let Some(names) = &self.0 else { return true };
        let waits = |id: &str| names.contains(format!("{}::{}", catalog.path, id_key(id)).as_str());
        match subject {
            Subject::Id(definition) => subjects::below(catalog, definition).iter().any(|part| waits(&part.id)),
            Subject::Statement(statement) => waits(&statement.id),
        }
    }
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
    let waiting = Waiting::of(&report);
    let ids = report.ids.iter().filter(|id| id.kind == Kind::Requirement);
    let ids = ids.map(|id| (&id.catalog, Subject::Id(id.definition()), id.standing, &id.criteria));
    let statements = report.statements.iter();
    let statements =
        statements.map(|each| (&each.catalog, Subject::Statement(each.statement()), each.standing, &each.criteria));
    let (mut by_file, mut real) = (BTreeMap::<PathBuf, Boxes<'_>>::new(), HashMap::new());
    for (catalog, subject, standing, criteria) in ids.chain(statements).filter(|_| report.signal.is_none()) {
        // Through a symbolic link, one file may have been judged under two names.
        let location = &catalog.location;
        let file = real.entry(location).or_insert_with(|| location.canonicalize().unwrap_or_else(|_| location.clone()));
        let boxes = by_file.entry(file.clone()).or_default();
        boxes.judged.insert(location, catalog);
        match standing {
            Standing::Verified if waiting.bears_on(catalog, subject) => boxes.held.push((subject, true)),
            Standing::Verified => boxes.wanted.push((subject, true)),
            Standing::Failing => boxes.wanted.push((subject, false)),
            Standing::Unchecked => boxes.open.extend((!criteria.is_empty()).then(|| (subject.line(), subject.id()))),
        }
    }
    let mut ticks = Ticks::default();
    for mut boxes in by_file.into_values() {
        boxes.open.extend(boxes.held.iter().map(|(subject, _)| (subject.line(), subject.id())));
        boxes.wanted.retain(|(subject, tick)| !tick || !boxes.open.contains(&(subject.line(), subject.id())));
        if let Err(error) = tick(workspace, &boxes, &mut ticks.notes) {
            ticks.failures.extend(error.into_diagnostics());
        }
    }
    Ok((report, ticks))
}

fn tick(workspace: &Workspace, boxes: &Boxes<'_>, notes: &mut Vec<String>) -> Result<()> {
    let Some(file) = boxes.judged.keys().next().filter(|_| !boxes.wanted.is_empty() || !boxes.held.is_empty()) else {
        return Ok(());
    };
    let (_, document) = workspace.load(file)?;
    let words = |catalog: &Catalog| -> Vec<(usize, String)> {
        let ids = catalog.definitions.iter().map(|each| (each.line, each.text.clone()));
        ids.chain(catalog.statements.iter().map(|each| (each.line, each.text.clone()))).collect()
    };
    if boxes.judged.values().any(|judged| words(judged) != words(&document.own)) {
        return Err(Error::io("write", file, "it changed meanwhile"));
    }
    let (new, shown) = (with_ticks(&document.text, &boxes.wanted), relative(file, &workspace.current));
    if new.text != document.text {
        tree::replace_text(file, &document.text, &new.text).map_err(|cause| Error::io("write", file, cause))?;
        notes.push(format!("Ticked {} and cleared {} in {shown}.", count(new.ticked, "item"), new.cleared));
    }
    let held = if boxes.held.is_empty() { 0 } else { with_ticks(&new.text, &boxes.held).ticked };
    notes.extend(
        (held > 0)
            .then(|| format!("Left {} unticked in {shown}, since a change waits for a person.", count(held, "item"))),
    );
    Ok(())
}
