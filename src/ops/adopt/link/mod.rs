//! `link`: a `tests` block for each id and statement that the project's tests cite.

mod found;
mod others;
mod sources;
mod test_names;

use super::destination::{self, Destination, Edit, checked, no_ids};
use super::wanted::is_aside;
use crate::model::text::count;
use crate::model::{Check, Criterion, Error, Report, Result, Spec};
use crate::ops::targets::refuse_invalid;
use crate::parse::citations::{Document, Names, Place, Role, Target};
use crate::parse::scaffold::{NewBlock, Subject, is_for, with_blocks, with_lines};
use crate::project::suites::suites_of;
use crate::project::{Project, Workspace, is_markdown};
use crate::sys::files::relative;
use found::Found;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

/// The first line of each block that `link` writes. It adds to no other.
const MARK: &str = "# specrun link";

pub struct LinkRequest {
    pub spec: String,
    pub paths: Vec<String>,
    pub into: Option<String>,
    pub only_checks: bool,
}

pub struct Linked {
    pub report: Report,
    /// Or would have, if it only checked.
    pub changes_spec: bool,
}

/// The selectors that one id or statement lacks.
struct Addition<'a> {
    document: &'a Spec,
    subject: Subject<'a>,
    selectors: Vec<&'a str>,
}

pub fn link(workspace: &Workspace, request: &LinkRequest) -> Result<Linked> {
    let (documents, Destination { project, spec, old }) = open(workspace, request)?;
    let others = others::around(&project, &documents);
    let linked = documents.iter().map(|document| Document { catalog: &document.own, role: Role::Linked });
    let names =
        Names::new(linked.chain(others.iter().map(|(catalog, role)| Document { catalog, role: *role })).collect());
    let suites = suites_of(&spec.settings, &project.root);
    let files = sources::files(workspace, &project, &suites, &request.paths)?;
    let found = Found::read(&project, &files, &names);

    let existing = tests_criteria(&project, &spec);
    let (mut additions, mut cited) = (Vec::new(), 0);
    for (target, tests) in &found.cited {
        let document = &*documents[target.document];
        let Some(subject) = subject(&spec, document, *target) else { continue };
        let criteria = existing.get(&(document.location.clone(), subject.id().to_owned()));
        let selectors = found.unselected(tests, criteria.map(Vec::as_slice).unwrap_or_default());
        additions.extend((!selectors.is_empty()).then_some(Addition { document, subject, selectors }));
        cited += 1;
    }
    additions.sort_by_key(|addition| (&addition.document.path, addition.subject.line()));

    let shown = relative(&spec.location, &workspace.current);
    let mut notes = vec![format!("Read {} in {}", count(found.test_count(), "test"), count(found.file_count, "file"))];
    if additions.is_empty() {
        notes.push(match cited {
            0 => format!("No test cites an id of {}; cite one as in `test_fr_1_adds` or `FR-1: adds`", request.spec),
            _ => format!("{shown} is up to date"),
        });
    } else {
        let new = edited(workspace, &spec, &additions)?;
        if !request.only_checks {
            Edit { file: spec.location.clone(), old, new }.write()?;
        }
        notes
            .extend(additions.iter().map(|it| format!("  {}  {}", it.subject.id(), count(it.selectors.len(), "test"))));
        let links = count(additions.iter().map(|addition| addition.selectors.len()).sum(), "link");
        notes.push(match request.only_checks {
            true => format!("{shown} lacks {links}; run this without `--check` to write what is missing"),
            false => format!("Added {links} to {shown}"),
        });
    }
    if suites.is_empty() && cited > 0 {
        notes.push("No test runner was found at the root. To run these tests, set `suites` in specrun.yaml".to_owned());
    }
    let changes_spec = !additions.is_empty();
    Ok(Linked { report: Report { notes, diagnostics: found.problems, ..Report::default() }, changes_spec })
}

/// The documents whose ids are linked, and the spec that gets the blocks.
fn open(workspace: &Workspace, request: &LinkRequest) -> Result<(Vec<Arc<Spec>>, Destination)> {
    let file = workspace.locate(&request.spec);
    if !file.is_file() || !is_markdown(&file) {
        let message = format!("`{}` is no markdown file; name the spec first, as in `link prd.md tests`", request.spec);
        return Err(Error::Usage(message));
    }
    let (project, spec) = workspace.load(&file)?;
    refuse_invalid([&spec].into_iter())?;
    let catalogs = spec.duty_catalogs().filter(|it| !it.definitions.is_empty() || !it.statements.is_empty());
    let documents: Vec<Arc<Spec>> = catalogs.map(|catalog| project.spec(&catalog.location)).collect();
    let destination = match &request.into {
        _ if documents.is_empty() => return Err(no_ids(&spec)),
        Some(into) => Destination::named(workspace, &Vec::from_iter(documents.iter().map(Arc::as_ref)), into)?,
        None => Destination { old: Some(spec.text.clone()), project, spec },
    };
    Ok((documents, destination))
}

/// None for what the spec does not answer for.
fn subject<'a>(spec: &Spec, document: &'a Spec, target: Target) -> Option<Subject<'a>> {
    let catalog = &document.own;
    match target.place {
        Place::Id(place) => {
            let definition = &catalog.definitions[place];
            let is_delivered = spec.delivers.is_none() || spec.answers_for(&catalog.id_of(definition));
            (is_delivered && !is_aside(document, spec, definition)).then_some(Subject::Id(definition))
        }
        Place::Statement(place) => {
            let statement = &catalog.statements[place];
            spec.answers_for_statement(catalog, statement).then_some(Subject::Statement(statement))
        }
    }
}

/// The `tests` criteria of the project, by the file and the name of each id and statement that they cover.
fn tests_criteria(project: &Project, spec: &Arc<Spec>) -> HashMap<(PathBuf, String), Vec<Arc<Criterion>>> {
    let others = project.all_specs().unwrap_or_default().iter().filter(|it| it.location != spec.location);
    let criteria = others.chain([spec]).filter(|spec| !spec.is_invalid()).flat_map(|spec| &spec.criteria);
    let mut all: HashMap<_, Vec<_>> = HashMap::new();
    for criterion in criteria.filter(|criterion| matches!(criterion.check, Check::Tests(_))) {
        let statements = criterion.named_statements.iter().chain(&criterion.enclosing_statement);
        let ids = criterion.covers.iter().map(|id| (&id.file, &id.id));
        for (file, id) in ids.chain(statements.map(|statement| (&statement.file, &statement.id))) {
            all.entry((project.location_of(file), id.clone())).or_default().push(Arc::clone(criterion));
        }
    }
    all
}

fn edited(workspace: &Workspace, spec: &Spec, additions: &[Addition<'_>]) -> Result<String> {
    let is_own = |criterion: &&Arc<Criterion>| {
        let is_plain = matches!(&criterion.check, Check::Tests(check) if check.suite.is_none());
        is_plain && criterion.fence.body.lines().next().is_some_and(|first| first.trim() == MARK)
    };
    let own: Vec<&Arc<Criterion>> = spec.criteria.iter().filter(is_own).collect();
    let (mut longer, mut new) = (Vec::new(), Vec::new());
    for addition in additions {
        let lines = addition.selectors.join("\n");
        match own.iter().find(|criterion| is_for(criterion, addition.document, addition.subject)) {
            Some(criterion) => longer.push((&criterion.id, lines)),
            None => {
                new.push((addition, destination::link(&spec.location, addition.document), format!("{MARK}\n{lines}")));
            }
        }
    }
    let blocks = new.iter().map(|(it, link, body)| NewBlock {
        subject: it.subject,
        document: it.document,
        link,
        language: "tests",
        body,
    });
    let draft = checked(workspace, spec, with_blocks(spec, &blocks.collect::<Vec<_>>()))?;
    let criteria: HashMap<&String, &Criterion> = draft.criteria.iter().map(|each| (&each.id, &**each)).collect();
    let longer: Vec<_> = longer.into_iter().filter_map(|(id, lines)| Some((*criteria.get(id)?, lines))).collect();
    Ok(checked(workspace, spec, Ok(with_lines(&draft, &longer)))?.text.clone())
}
