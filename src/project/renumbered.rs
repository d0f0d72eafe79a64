//! Notices a block whose statement has got another number, so that its `covers` would verify a neighbour.
//!
//! The documents themselves tell which statement a block is for: the one in which it stands, or whose words are above it.

use crate::model::text::{clip, squeeze};
use crate::model::{Catalog, Code, Criterion, Diagnostic, Spec, Statement, id_key, split_path};
use std::collections::HashMap;
use std::sync::Arc;

/// A name in `covers` that stands for a statement, or that did.
pub struct Cited {
    pub name: String,
    pub catalog: Arc<Catalog>,
    /// None if no statement has the name now.
    pub place: Option<usize>,
}

/// The places of each file's statements by their words, indexed once they are needed.
#[derive(Default)]
struct Wordings(HashMap<String, HashMap<String, Vec<usize>>>);

impl Wordings {
    /// The statements that the nearest copied paragraph above a block may be.
    fn above(&mut self, catalog: &Catalog, criterion: &Criterion) -> &[usize] {
        let index = self.0.entry(catalog.path.clone()).or_insert_with(|| {
            let mut index: HashMap<String, Vec<usize>> = HashMap::new();
            for (place, statement) in catalog.statements.iter().enumerate() {
                index.entry(wording(&statement.text)).or_default().push(place);
            }
            index
        });
        let found = criterion.lead.paragraphs.iter().find_map(|words| index.get(&wording(words)));
        found.map(Vec::as_slice).unwrap_or_default()
    }
}

/// Less the quotation marks that `init` may put around a copy.
fn wording(words: &str) -> String {
    squeeze(&words.replace(['“', '”', '`'], ""))
}

/// The name after which a block is called. A further block of one statement ends in `#2`.
fn namesake<'a>(criterion: &Criterion, cited: &'a [Cited]) -> Option<&'a Cited> {
    let own = id_key(criterion.written.text("id")?.split('#').next()?);
    let is_own = |name: &str| id_key(name) == own;
    cited.iter().find(|each| {
        is_own(split_path(&each.name).1) || each.place.is_some_and(|place| is_own(&each.catalog.statements[place].id))
    })
}

/// `cited` has what each criterion names. Returns an error for each stale name, by its criterion's place.
pub fn find<'a>(spec: &Spec, cited: &'a [Vec<Cited>]) -> HashMap<usize, (&'a str, Diagnostic)> {
    let mut wordings = Wordings::default();
    let own = |index: usize| namesake(spec.criteria.get(index)?, &cited[index]);
    let is_stacked = |index: usize| spec.criteria.get(index).is_some_and(|each| each.lead.is_stacked);
    let has_twin_above = |index: usize| {
        is_stacked(index) && index > 0 && own(index).zip(own(index - 1)).is_some_and(|(a, b)| a.name == b.name)
    };
    let (mut moved, mut wordless) = (HashMap::<usize, (&Cited, usize)>::new(), Vec::new());
    for (index, criterion) in spec.criteria.iter().enumerate() {
        let Some(named) = own(index).or(cited[index].first()) else { continue };
        let place = if has_twin_above(index) {
            moved.get(&(index - 1)).map(|(_, place)| *place)
        } else if named.catalog.path == spec.path {
            // The blocks of several statements may follow the last of them in a row.
            let opens_row = is_stacked(index + 1) && own(index + 1).is_some() && !has_twin_above(index + 1);
            let home = spec.statement_around(criterion).or(criterion.lead.statement.filter(|_| !opens_row));
            home.filter(|home| own(index).is_some() && !is_in(named, *home))
        } else {
            let places = wordings.above(&named.catalog, criterion);
            let is_meant = |each: &Cited| {
                each.catalog.path == named.catalog.path && each.place.is_some_and(|place| places.contains(&place))
            };
            wordless.extend(own(index).filter(|_| places.is_empty()).map(|own| (index, own)));
            let is_right = own(index).map_or_else(|| cited[index].iter().any(is_meant), is_meant);
            likeliest(named, places).filter(|_| !is_right)
        };
        moved.extend(place.map(|place| (index, (named, place))));
    }
    let heirs: HashMap<(&str, usize), usize> =
        moved.iter().map(|(index, (named, place))| ((named.catalog.path.as_str(), *place), *index)).collect();
    let orphans = wordless.into_iter().filter(|(index, _)| !moved.contains_key(index)).filter_map(|(index, named)| {
        let heir = heirs.get(&(named.catalog.path.as_str(), named.place?))?;
        Some((index, (named.name.as_str(), orphaned(&spec.criteria[index], named, &spec.criteria[*heir]))))
    });
    let stale = moved.iter().map(|(index, (named, place))| {
        let statement = &named.catalog.statements[*place];
        (*index, (named.name.as_str(), stale(spec, &spec.criteria[*index], named, statement, own(*index).is_some())))
    });
    stale.chain(orphans).collect()
}

/// Whether the statement that a name stands for is this one, or lies within it.
fn is_in(named: &Cited, home: usize) -> bool {
    let (all, Statement { line, end_line, .. }) = (&named.catalog.statements, &named.catalog.statements[home]);
    named.place.is_some_and(|place| place == home || (*line..=*end_line).contains(&all[place].line))
}

/// Of statements with the same words, one of the requirement that the block names.
fn likeliest(named: &Cited, places: &[usize]) -> Option<usize> {
    let parent = split_path(&named.name).1.rsplit_once('/').map(|(parent, _)| id_key(parent));
    let is_sibling = |place: &&usize| Some(id_key(&named.catalog.statements[**place].of)) == parent;
    places.iter().find(is_sibling).or(places.first()).copied()
}

fn error(criterion: &Criterion, named: &Cited, message: String) -> Diagnostic {
    Diagnostic::error(Code::RenumberedStatement, criterion.line_of("covers"), message).focus(&named.name)
}

fn stale(spec: &Spec, criterion: &Criterion, named: &Cited, right: &Statement, is_namesake: bool) -> Diagnostic {
    let (place, otherwise) = match named.catalog.path == spec.path {
        true => ("it stands with", "give the block an `id` that is not that name"),
        false => ("the words above it are those of", "put that statement's words above the block"),
    };
    let message = format!("this block covers `{}`, but {place} `{}`: {}", named.name, right.id, clip(&right.text, 80));
    let path = named.name.strip_suffix(split_path(&named.name).1).unwrap_or_default();
    let suffix = criterion.id.find('#').map_or("", |at| &criterion.id[at..]);
    let id = if is_namesake { format!("`{}{suffix}` in `id` and ", right.id) } else { String::new() };
    let hint = format!("write {id}`{path}{}` in `covers`; if you do mean `{}`, {otherwise}", right.id, named.name);
    error(criterion, named, message).hint(hint)
}

fn orphaned(criterion: &Criterion, named: &Cited, heir: &Criterion) -> Diagnostic {
    let message = format!(
        "no statement has the words above this block, and `{}` is now the statement of the block on line {}",
        named.name,
        heir.line()
    );
    error(criterion, named, message).hint("if its statement was removed, remove the block; else write the new name")
}
