//! Every way to name the ids and statements of some documents.

use super::words::{key, words};
use crate::model::Catalog;
use crate::model::text::slug;
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// Starts the key of an id that is made of its title, as in OpenSpec.
pub const TITLED: char = '~';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its ids get blocks.
    Linked,
    /// Another feature's document, whose `FR-1` is another requirement.
    Rival,
    /// It may restate the linked ids, and only its others count.
    Neighbour,
}

#[derive(Clone, Copy)]
pub struct Document<'a> {
    pub catalog: &'a Catalog,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Place {
    Id(usize),
    Statement(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub document: usize,
    pub place: Place,
}

#[derive(Default)]
pub struct Names<'a> {
    pub(super) documents: Vec<Document<'a>>,
    targets: HashMap<String, Vec<Target>>,
    features: HashMap<String, Vec<usize>>,
    /// The words before an id's first number, such as `FR` and `REQ AUTH`.
    stems: HashSet<String>,
    /// The stems of ids with several numbers.
    deep_stems: HashSet<String>,
    /// The stems that a rival numbers too.
    contested: HashSet<String>,
    /// The ids that have acceptance criteria, by key.
    pub(super) parents: HashSet<String>,
    /// The key of each numbered list of acceptance criteria, with its document.
    pub(super) lists: HashSet<(usize, String)>,
}

impl<'a> Names<'a> {
    /// The linked documents come first.
    pub fn new(documents: Vec<Document<'a>>) -> Self {
        let mut names = Self { documents: documents.clone(), features: features(&documents), ..Self::default() };
        for (document, Document { catalog, .. }) in documents.into_iter().enumerate() {
            for (place, definition) in catalog.definitions.iter().enumerate() {
                let target = |place| Target { document, place: Place::Id(place) };
                let own = key_of(&definition.id);
                names.add_id(&own, target(place));
                // Where `AC1` repeats, the alias says whose it is, and the bare id has several meanings.
                for name in std::iter::once(&definition.id).chain(&definition.alias) {
                    if let Some((parent, id)) = name.rsplit_once('/') {
                        names.parents.insert(key_of(parent));
                        names.add_id(&key_of(name), target(place));
                        names.add_id(&key_of(id), target(place));
                    }
                }
                for child in &definition.children {
                    let id = key_of(&catalog.definitions[*child].id);
                    if id.starts_with("AC ") {
                        names.parents.insert(own.clone());
                        names.add(format!("{own}/{id}"), target(*child));
                    }
                }
            }
            for (place, statement) in catalog.statements.iter().enumerate() {
                let (target, parent) = (Target { document, place: Place::Statement(place) }, key_of(&statement.of));
                let name = statement.id.rsplit('/').next().unwrap_or_default();
                names.add_id(&key_of(&statement.id), target);
                if name.parse::<u32>().is_err() {
                    names.add(format!("{TITLED}/{name}"), target);
                    continue;
                }
                names.stems.insert(stem(&parent).to_owned());
                names.add(format!("{parent}/AC {name}"), target);
                // Kiro's `1.2`.
                if catalog.find(&format!("{}.{name}", statement.of)).is_none() {
                    names.add(format!("{parent}.{name}"), target);
                }
                if statement.alias.is_some() {
                    names.add(format!("{parent}_{name}"), target);
                }
                names.parents.insert(parent.clone());
                names.lists.insert((document, parent));
            }
        }
        names
    }

    fn add_id(&mut self, key: &str, target: Target) {
        self.add(key.to_owned(), target);
        if key.starts_with(TITLED) {
            return;
        }
        self.stems.insert(stem(key).to_owned());
        if key.contains(['.', '-']) {
            self.deep_stems.insert(stem(key).to_owned());
            // An identifier has only `_`, and a story's file name has `-` where its heading has `.`.
            let ties: &[&str] = if stem(key) == "STORY" { &["_", "-", "."] } else { &["_"] };
            ties.iter().for_each(|tie| self.add(key.replace(['.', '-'], tie), target));
        }
    }

    fn add(&mut self, key: String, target: Target) {
        let known = self.find(&key);
        let is_echo = |first: &Target| {
            let (own, is_elsewhere) = (self.text(target), first.document != target.document);
            match self.documents[target.document].role {
                Role::Linked => false,
                Role::Rival => is_elsewhere && !own.is_empty() && own == self.text(*first),
                Role::Neighbour => is_elsewhere,
            }
        };
        if !known.contains(&target) && !known.first().is_some_and(is_echo) {
            let role = |target: &Target| self.documents[target.document].role;
            if role(&target) == Role::Rival && known.first().map(role) == Some(Role::Linked) && !key.starts_with(TITLED)
            {
                self.contested.insert(stem(&key).to_owned());
            }
            self.targets.entry(key).or_default().push(target);
        }
    }

    pub(super) fn find(&self, key: &str) -> &[Target] {
        self.targets.get(key).map(Vec::as_slice).unwrap_or_default()
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.targets.contains_key(key) || self.parents.contains(key)
    }

    pub(super) fn has_stem(&self, stem: &str) -> bool {
        self.stems.contains(stem)
    }

    /// Where features count alike, even a number that only one has reached may be from a feature that is gone.
    pub(super) fn is_contested(&self, key: &str) -> bool {
        self.contested.contains(stem(key))
    }

    /// Whether the linked documents are each that of one feature.
    pub(super) fn has_features(&self) -> bool {
        let mut linked = self.documents.iter().filter(|document| document.role == Role::Linked);
        linked.all(|document| is_in_feature_folder(Path::new(&document.catalog.path)))
    }

    pub(super) fn is_deep(&self, key: &str) -> bool {
        self.deep_stems.contains(stem(key))
    }

    /// The key that an id has as its document spells it.
    pub(super) fn own_key(&self, key: &str) -> String {
        match self.find(key).first() {
            Some(target @ Target { place: Place::Id(_), .. }) => key_of(self.name(*target)),
            Some(Target { document, place: Place::Statement(place) }) => {
                key_of(&self.documents[*document].catalog.statements[*place].of)
            }
            None => key.to_owned(),
        }
    }

    pub fn name(&self, target: Target) -> &'a str {
        let catalog = self.documents[target.document].catalog;
        match target.place {
            Place::Id(place) => &catalog.definitions[place].id,
            Place::Statement(place) => &catalog.statements[place].id,
        }
    }

    fn text(&self, target: Target) -> &'a str {
        let catalog = self.documents[target.document].catalog;
        match target.place {
            Place::Id(place) => &catalog.definitions[place].text,
            Place::Statement(place) => &catalog.statements[place].text,
        }
    }

    /// Whether `inner` is `outer`, one of its statements, or an id under its heading.
    pub(super) fn is_within(&self, inner: Target, outer: Target) -> bool {
        let catalog = self.documents[outer.document].catalog;
        inner.document == outer.document
            && match (inner.place, outer.place) {
                (inner, outer) if inner == outer => true,
                (Place::Statement(inner), Place::Id(outer)) => catalog.statements[inner].parent == Some(outer),
                (Place::Id(inner), Place::Id(outer)) => catalog.definitions[outer].children.contains(&inner),
                (_, Place::Statement(_)) => false,
            }
    }

    /// The documents that a feature's name stands for.
    pub(super) fn called(&self, name: &str) -> Vec<usize> {
        self.features.get(&slug(name)).cloned().unwrap_or_default()
    }
}

/// A feature is called after its folder where files share a name, and else after its file.
fn features(documents: &[Document<'_>]) -> HashMap<String, Vec<usize>> {
    let paths = || documents.iter().map(|document| Path::new(&document.catalog.path));
    let mut features: HashMap<String, Vec<usize>> = HashMap::new();
    for (place, path) in paths().enumerate() {
        let is_shared =
            is_in_feature_folder(path) || paths().any(|other| other != path && other.file_name() == path.file_name());
        let name = if is_shared { path.parent().and_then(Path::file_name) } else { path.file_stem() };
        let name = slug(&name.unwrap_or_default().to_string_lossy());
        // Spec Kit numbers its folders.
        let halves = name.split_once('-').filter(|(number, _)| is_shared && number.parse::<u32>().is_ok());
        for name in halves.into_iter().flat_map(<[&str; 2]>::from).chain([name.as_str()]).filter(|it| !it.is_empty()) {
            features.entry(name.to_owned()).or_default().push(place);
        }
    }
    features
}

/// `specs/cart/requirements.md`, as Kiro, Spec Kit and OpenSpec have it.
fn is_in_feature_folder(path: &Path) -> bool {
    let is_named = path.ends_with("requirements.md") || path.ends_with("spec.md");
    is_named && path.ancestors().nth(2).is_some_and(|above| above.ends_with("specs"))
}

fn key_of(id: &str) -> String {
    let words = words(id, false);
    let is_titled = !id.starts_with(char::is_uppercase) && !words.get(1).is_some_and(|second| second.is_number());
    if is_titled { format!("{TITLED}{id}") } else { key(&words) }
}

pub fn stem(key: &str) -> &str {
    key[..key.find(|c: char| c.is_ascii_digit() || c == '/').unwrap_or(key.len())].trim_end()
}
