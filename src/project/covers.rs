//! Resolves the ids and statements that a spec names, in itself, its `sources` and other files.

use super::renumbered::{self, Cited};
use crate::model::text::{nearest, tidy};
use crate::model::{
    Catalog, Code, Diagnostic, Globs, IdRef, Spec, StatementRef, claimants, id_key, id_prefix, split_path,
};
use crate::sys::files::relative;
use std::path::{Path, PathBuf};
use std::sync::Arc;

type Found<T> = Result<T, Box<Diagnostic>>;

/// What a name in `covers` or `delivers` stands for.
#[derive(Clone)]
struct Named {
    /// For a statement, its parent.
    id: Option<IdRef>,
    statement: Option<StatementRef>,
}

/// The other files of a root, as far as ids need them.
pub trait Sources {
    fn root(&self) -> &Path;
    fn is_file(&self, path: &Path) -> bool;
    /// The markdown files below a folder that may be specs, in order.
    fn markdown_files(&self, folder: &Path) -> crate::model::Result<Vec<PathBuf>>;
    /// The ids that a file defines, or why it cannot be read.
    fn catalog(&self, location: &Path) -> Result<Arc<Catalog>, String>;
}

pub fn resolve(spec: &mut Spec, project: &dyn Sources) {
    let settings = Arc::clone(&spec.settings);
    let folder = spec.location.parent().unwrap_or(project.root()).to_owned();
    let base = if settings.own_lines.contains_key("sources") { &folder } else { project.root() };
    let line_of = |key: &str| settings.own_lines.get(key).copied().unwrap_or(1);
    for written in &settings.options.sources {
        let catalogs = source_files(project, base, written)
            .into_iter()
            .map(|file| catalog(project, &file, written, line_of("sources")));
        for catalog in catalogs {
            match catalog {
                Ok(catalog) if spec.catalogs().any(|known| known.path == catalog.path) => {}
                Ok(catalog) => {
                    if catalog.definitions.is_empty() && catalog.statements.is_empty() && !Globs::is_glob(written) {
                        let message = format!("{} defines no id, so it can show no gap", catalog.path);
                        let warning =
                            Diagnostic::warning(Code::EmptySource, line_of("sources"), message).focus(written);
                        spec.diagnostics.push(
                            warning.hint("start each of its requirements with an id, as in `- REQ-1: what it says`"),
                        );
                    }
                    spec.sources.push(catalog);
                }
                Err(problem) => spec.diagnostics.push(*problem),
            }
        }
    }
    if !spec.sources.is_empty() {
        spec.diagnostics.retain(|problem| !matches!(problem.code, Code::NoDefinitions | Code::UnreadId));
    }
    let cited_by = |names: &[String]| names.iter().filter_map(|name| cited(spec, project, &folder, name)).collect();
    let cited: Vec<Vec<Cited>> = spec.criteria.iter().map(|each| cited_by(&each.options.covers)).collect();
    let mut stale = renumbered::find(spec, &cited);
    for (index, cited) in cited.iter().enumerate() {
        let (mut names, line) = (spec.criteria[index].options.covers.clone(), spec.criteria[index].line_of("covers"));
        if let Some((name, problem)) = stale.remove(&index) {
            // A name that is gone needs no second error. Any other is resolved, so that its file is known to be in doubt.
            names.retain(|each| each != name || cited.iter().any(|old| old.name == name && old.place.is_some()));
            spec.diagnostics.push(problem);
        }
        let found = find_all(spec, project, &folder, &names, line);
        for Named { id, statement } in found {
            let criterion = Arc::make_mut(&mut spec.criteria[index]);
            criterion.shift.gained.retain(|gained| Some(gained) != id.as_ref());
            criterion.covers.extend(id.filter(|id| !criterion.covers.contains(id)));
            criterion.named_statements.extend(statement.filter(|each| !criterion.named_statements.contains(each)));
        }
    }
    if let Some(delivers) = &settings.options.delivers {
        if delivers.is_empty() {
            let warning = Diagnostic::warning(
                Code::DeliversNothing,
                line_of("delivers"),
                "`delivers` is empty, so no id can be a gap of this spec",
            );
            spec.diagnostics.push(warning.hint("name the ids that it answers for, or remove the key"));
        }
        let (statements, ids): (Vec<Named>, Vec<Named>) =
            find_all(spec, project, &folder, delivers, line_of("delivers"))
                .into_iter()
                .partition(|named| named.statement.is_some());
        spec.delivers = Some(ids.into_iter().filter_map(|named| named.id).collect());
        spec.delivered_statements = statements.into_iter().filter_map(|named| named.statement).collect();
    }
}

fn source_files(project: &dyn Sources, base: &Path, written: &str) -> Vec<PathBuf> {
    let named = tidy(&base.join(written));
    let (folder, pattern) = Globs::split(written);
    let folder = tidy(&base.join(folder));
    let mut files = Vec::new();
    if Globs::is_glob(written) && !project.is_file(&named) {
        files = project.markdown_files(&folder).unwrap_or_default();
        let globs = Globs::checked(&[pattern]);
        files.retain(|file| globs.matches(&relative(file, &folder)));
    }
    if files.is_empty() { vec![named] } else { files }
}

fn catalog(project: &dyn Sources, file: &Path, written: &str, line: usize) -> Found<Arc<Catalog>> {
    project.catalog(file).map_err(|cause| {
        let hint = "in a spec the path starts at that spec, like a link; in specrun.yaml it starts at the root";
        Diagnostic::error(Code::UnreadableSource, line, format!("{}: {cause}", relative(file, project.root())))
            .focus(written)
            .hint(hint)
            .into()
    })
}

/// None for an id, and for a name that tells no one file.
fn cited(spec: &Spec, project: &dyn Sources, folder: &Path, name: &str) -> Option<Cited> {
    let (path, id) = split_path(name);
    let named = path.map(|path| project.catalog(&tidy(&folder.join(path)))).transpose().ok()?;
    let places: Vec<&Arc<Catalog>> = named.as_ref().map_or_else(|| spec.catalogs().collect(), |named| vec![named]);
    if places.iter().all(|place| place.statements.is_empty()) {
        return None;
    }
    let claiming = |name| claimants(places.iter().map(|place| place.as_ref()), name);
    let mut files = claiming(id);
    if files.is_empty() {
        // The last name of a list is gone once an earlier statement is removed.
        files = claiming(id.rsplit_once('/')?.0);
    }
    if files.is_empty() {
        files = places.iter().map(|place| place.as_ref()).filter(|place| !place.statements.is_empty()).collect();
    }
    let file =
        files.first().filter(|first| (files.len() == 1 || first.path == spec.path) && first.find(id).is_none())?;
    let catalog = Arc::clone(places.iter().find(|place| place.path == file.path)?);
    Some(Cited { name: name.to_owned(), place: catalog.find_statements(id).first().copied(), catalog })
}

fn find_all(spec: &mut Spec, project: &dyn Sources, folder: &Path, names: &[String], line: usize) -> Vec<Named> {
    let mut all = Vec::new();
    for name in names {
        match find(spec, project, folder, name, line) {
            Ok(named) => {
                spec.cited_prefixes.extend(named.id.as_ref().map(|id| id_prefix(&id.id).to_owned()));
                all.push(named);
            }
            Err(problem) => spec.diagnostics.push(*problem),
        }
    }
    all
}

fn find(spec: &mut Spec, project: &dyn Sources, folder: &Path, name: &str, line: usize) -> Found<Named> {
    let (path, id) = split_path(name);
    let places: Vec<Arc<Catalog>> = match path {
        Some(path) => {
            let named = catalog(project, &tidy(&folder.join(path)), path, line)?;
            if !spec.catalogs().chain(&spec.cited).any(|known| known.path == named.path) {
                spec.cited.push(Arc::clone(&named));
            }
            vec![named]
        }
        None => spec.catalogs().cloned().collect(),
    };
    let mut files = claimants(places.iter().map(Arc::as_ref), id);
    if files.first().is_some_and(|first| first.path == spec.path) {
        files.truncate(1);
    }
    let found: Vec<Match<'_>> = files.into_iter().flat_map(|file| matches_in(file, id)).collect();
    let (code, message, hint) = match found.as_slice() {
        [(_, _, only)] => return Ok(only.clone()),
        [] => (Code::UnknownId, format!("`{name}` is not defined"), hint_for_unknown(&places, id)),
        [(first, ..), .., (last, ..)] if first.path == last.path => (
            Code::AmbiguousId,
            format!("{} statements of {} are named `{id}`", found.len(), first.path),
            "give each its own number or title".to_owned(),
        ),
        several => {
            let names: Vec<String> =
                several.iter().map(|(place, id, _)| format!("{}::{id}", relative(&place.location, folder))).collect();
            (
                Code::AmbiguousId,
                format!("`{name}` is defined in {} sources", names.len()),
                format!("name one: {}", names.join(" or ")),
            )
        }
    };
    Err(Diagnostic::error(code, line, message).focus(name).hint(hint).into())
}

/// A file that knows a name, how it spells the name, and what that stands for.
type Match<'a> = (&'a Catalog, &'a str, Named);

fn matches_in<'a>(file: &'a Catalog, name: &str) -> Vec<Match<'a>> {
    if let Some(definition) = file.find(name) {
        return vec![(file, &definition.id, Named { id: Some(file.id_of(definition)), statement: None })];
    }
    // An alias that is unique may still stand for a name that is not.
    let places = match file.find_statements(name) {
        [only] => file.find_statements(&file.statements[*only].id),
        others => others,
    };
    let as_match = |place: &usize| {
        let statement = &file.statements[*place];
        let id = file.parent_of(statement).map(|parent| file.id_of(parent));
        (file, statement.id.as_str(), Named { id, statement: Some(file.name_of(statement)) })
    };
    places.iter().map(as_match).collect()
}

fn hint_for_unknown(places: &[Arc<Catalog>], name: &str) -> String {
    let statements = || places.iter().flat_map(|place| &place.statements);
    let ids = || places.iter().flat_map(|place| &place.definitions).map(|each| each.id.as_str());
    let parent = name.rsplit_once('/').map_or(name, |(parent, _)| parent);
    let key = id_key(parent);
    let siblings: Vec<&str> =
        statements().filter(|each| id_key(&each.of) == key).map(|each| each.id.as_str()).collect();
    if let Some((first, last)) = siblings.first().zip(siblings.last()) {
        // Every number is one edit from every other, and the last is the nearest to one that is too high.
        let close = nearest(name, siblings.iter().rev().copied()).unwrap_or(last);
        return match siblings.len() {
            1 => format!("did you mean `{close}`? It is the only statement of {parent}"),
            _ => format!("did you mean `{close}`? The statements of {parent} go from `{first}` to `{last}`"),
        };
    }
    if parent != name && places.iter().any(|place| place.find(parent).is_some()) {
        return format!("did you mean `{parent}`? It has no statements");
    }
    let names = statements().flat_map(|each| std::iter::once(&each.id).chain(&each.alias)).map(String::as_str);
    match nearest(name, ids().chain(names)) {
        Some(close) => format!("did you mean `{close}`?"),
        None if parent != name => {
            "`specrun list` shows the statements of a file; add that file to `sources`".to_owned()
        }
        None => format!("define it, as in `- {name}: what it says`, or add its file to `sources`"),
    }
}
