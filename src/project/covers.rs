//! Resolves the ids that a spec names, in itself, its `sources` and other files.

use crate::model::text::{nearest, tidy};
use crate::model::{Catalog, Code, Diagnostic, Globs, IdRef, Spec, id_prefix};
use crate::sys::files::relative;
use std::path::{Path, PathBuf};
use std::sync::Arc;

type Found<T> = Result<T, Box<Diagnostic>>;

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
                    if catalog.definitions.is_empty() && !Globs::is_glob(written) {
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
    for index in 0..spec.criteria.len() {
        let criterion = Arc::clone(&spec.criteria[index]);
        let ids = find_all(spec, project, &folder, &criterion.options.covers, criterion.line_of("covers"));
        drop(criterion);
        for id in ids {
            if !spec.criteria[index].covers.contains(&id) {
                Arc::make_mut(&mut spec.criteria[index]).covers.push(id);
            }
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
        spec.delivers = Some(find_all(spec, project, &folder, delivers, line_of("delivers")).into_iter().collect());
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

fn find_all(spec: &mut Spec, project: &dyn Sources, folder: &Path, names: &[String], line: usize) -> Vec<IdRef> {
    let mut ids = Vec::new();
    for name in names {
        match find(spec, project, folder, name, line) {
            Ok(id) => {
                spec.cited_prefixes.insert(id_prefix(&id.id).to_owned());
                ids.push(id);
            }
            Err(problem) => spec.diagnostics.push(*problem),
        }
    }
    ids
}

fn find(spec: &mut Spec, project: &dyn Sources, folder: &Path, name: &str, line: usize) -> Found<IdRef> {
    let (places, id): (Vec<Arc<Catalog>>, &str) = match name.rsplit_once("::") {
        Some((path, id)) => {
            let named = catalog(project, &tidy(&folder.join(path)), path, line)?;
            if !spec.catalogs().chain(&spec.cited).any(|known| known.path == named.path) {
                spec.cited.push(Arc::clone(&named));
            }
            (vec![named], id)
        }
        None if spec.own.find(name).is_some() => (vec![Arc::clone(&spec.own)], name),
        None => (spec.catalogs().cloned().collect(), name),
    };
    let found: Vec<(&Arc<Catalog>, IdRef)> =
        places.iter().filter_map(|place| Some((place, place.id_of(place.find(id)?)))).collect();
    let (code, message, hint) = match found.as_slice() {
        [(_, only)] => return Ok(only.clone()),
        [] => {
            let known = places.iter().flat_map(|place| &place.definitions).map(|each| each.id.as_str());
            let hint = match nearest(id, known) {
                Some(close) => format!("did you mean `{close}`?"),
                None => format!("define it, as in `- {id}: what it says`, or add its file to `sources`"),
            };
            (Code::UnknownId, format!("`{name}` is not defined"), hint)
        }
        several => {
            let names: Vec<String> = several
                .iter()
                .map(|(place, found)| format!("{}::{}", relative(&place.location, folder), found.id))
                .collect();
            (
                Code::AmbiguousId,
                format!("`{name}` is defined in {} sources", names.len()),
                format!("name one: {}", names.join(" or ")),
            )
        }
    };
    Err(Diagnostic::error(code, line, message).focus(name).hint(hint).into())
}
