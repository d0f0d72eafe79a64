//! Requirement ids and their definitions.

use super::{Statement, StatementRef};
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::OnceLock;

named_enum! {
    #[derive(Default)]
    pub enum Kind {
        Requirement = "requirement",
        Reference = "reference",
        Risk = "risk",
        AntiPattern = "anti-pattern",
        #[default]
        Other = "other",
    }
}

impl Kind {
    pub fn of_prefix(prefix: &str) -> Self {
        match prefix {
            "REQ" | "FR" | "NFR" | "AC" | "SC" | "US" | "UC" | "SR" | "RF" | "RNF" => Self::Requirement,
            "REF" | "DI" => Self::Reference,
            "RL" | "RISK" | "RSK" => Self::Risk,
            "ANTI" => Self::AntiPattern,
            _ => Self::Other,
        }
    }
}

/// The place where an id is given its meaning.
#[derive(Clone, Debug, Default)]
pub struct Definition {
    /// As written.
    pub id: String,
    pub kind: Kind,
    pub line: usize,
    pub text: String,
    /// The rest of its words: the prose under its heading or in its item, or the other cells of its row.
    pub details: Vec<String>,
    /// What its words lose as plain text: which of them are struck out, and where each link leads.
    pub struck: Vec<String>,
    pub links: Vec<String>,
    /// Its priority column says Should or Could.
    pub is_optional: bool,
    pub is_ticked: bool,
    /// The places in the catalog of the ids that are defined directly under its heading.
    pub children: Vec<usize>,
    /// The places of the ids that are nested directly in its list item. They close no gap of it, and enter no digest.
    pub nested: Vec<usize>,
    /// Such as `Story-1.1/AC1`, where other requirements use its id again.
    pub alias: Option<String>,
    /// The first release read no id here, so `covers` must prefer any other definition of the id.
    pub is_newer_form: bool,
}

impl Definition {
    /// All but its first words that says what it asks.
    pub fn further_words(&self) -> Vec<String> {
        [&self.details[..], &self.struck].concat()
    }
}

/// The ids that one file defines.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// Relative to the root.
    pub path: String,
    pub location: PathBuf,
    pub definitions: Vec<Definition>,
    pub statements: Vec<Statement>,
    /// The file's front matter has `risk: high`.
    pub is_high_risk: bool,
    places: HashMap<String, usize>,
    statement_places: OnceLock<HashMap<String, Vec<usize>>>,
    /// The places of each definition's statements, by its id.
    statements_by_parent: OnceLock<HashMap<String, Vec<usize>>>,
}

impl Catalog {
    pub fn new(path: &str, definitions: Vec<Definition>) -> Self {
        let names = definitions.iter().enumerate().flat_map(|(place, definition)| {
            std::iter::once(&definition.id).chain(&definition.alias).map(move |name| (id_key(name), place))
        });
        let places = names.collect();
        Self { path: path.to_owned(), definitions, places, ..Self::default() }
    }

    pub fn find(&self, id: &str) -> Option<&Definition> {
        self.definitions.get(*self.places.get(&id_key(id))?)
    }

    pub fn id_of(&self, definition: &Definition) -> IdRef {
        IdRef { file: self.path.clone(), id: definition.id.clone() }
    }

    /// The places of the statements that have this name or alias.
    pub fn find_statements(&self, name: &str) -> &[usize] {
        let places = self.statement_places.get_or_init(|| {
            let mut places: HashMap<String, Vec<usize>> = HashMap::new();
            for (place, statement) in self.statements.iter().enumerate() {
                for name in std::iter::once(&statement.id).chain(&statement.alias) {
                    places.entry(id_key(name)).or_default().push(place);
                }
            }
            places
        });
        places.get(&id_key(name)).map(Vec::as_slice).unwrap_or_default()
    }

    /// The places of the statements of an id.
    pub fn places_below(&self, definition: &Definition) -> &[usize] {
        let by_parent = self.statements_by_parent.get_or_init(|| {
            let mut by_parent: HashMap<String, Vec<usize>> = HashMap::new();
            for (place, statement) in self.statements.iter().enumerate() {
                if let Some(parent) = self.parent_of(statement) {
                    by_parent.entry(parent.id.clone()).or_default().push(place);
                }
            }
            by_parent
        });
        by_parent.get(&definition.id).map(Vec::as_slice).unwrap_or_default()
    }

    /// How the file knows a name, if it does.
    pub fn claim(&self, name: &str) -> Option<Claim> {
        match self.find(name) {
            Some(definition) if definition.is_newer_form => Some(Claim::NewerId),
            Some(_) => Some(Claim::Id),
            None => self.find_statements(name).first().map(|_| Claim::Statement),
        }
    }

    pub fn name_of(&self, statement: &Statement) -> StatementRef {
        StatementRef { file: self.path.clone(), id: statement.id.clone() }
    }

    pub fn parent_of(&self, statement: &Statement) -> Option<&Definition> {
        self.definitions.get(statement.parent?)
    }
}

/// Of the files that know a name, it stands for those with the earliest of these, so that old specs keep their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    Id,
    NewerId,
    Statement,
}

/// The files that a name without a path may stand for.
pub fn claimants<'a>(catalogs: impl Iterator<Item = &'a Catalog>, name: &str) -> Vec<&'a Catalog> {
    let claims: Vec<_> = catalogs.filter_map(|catalog| Some((catalog.claim(name)?, catalog))).collect();
    let first = claims.iter().map(|(claim, _)| *claim).min();
    claims.into_iter().filter(|(claim, _)| Some(*claim) == first).map(|(_, catalog)| catalog).collect()
}

/// An id in a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IdRef {
    /// Relative to the root.
    pub file: String,
    /// As its definition spells it.
    pub id: String,
}

/// How the ids around a criterion differ from those that the first release read there. Records bind to those.
#[derive(Clone, Debug, Default)]
pub struct CoverShift {
    /// Ids that it covers only because newer forms are read, and that its `covers` key does not name.
    pub gained: Vec<IdRef>,
    /// Ids that it no longer covers, such as another story's `AC1`.
    pub lost: Vec<IdRef>,
}

impl CoverShift {
    /// The ids that enter a criterion's digests, given all that it covers.
    pub fn recorded<'a>(&'a self, covers: &'a [IdRef]) -> impl Iterator<Item = &'a IdRef> {
        let kept = covers.iter().filter(|id| !self.gained.contains(id));
        kept.chain(self.lost.iter().filter(|id| !covers.contains(id)))
    }
}

/// The spelling under which ids compare equal: letter case, the kind of hyphen and leading zeros do not matter.
pub fn id_key(id: &str) -> String {
    let mut key = String::with_capacity(id.len());
    let mut chars = id.chars().peekable();
    while let Some(c) = chars.next() {
        let leading = !key.ends_with(|before: char| before.is_ascii_digit());
        match c {
            '0' if leading && chars.peek().is_some_and(char::is_ascii_digit) => {}
            '\u{2010}' | '\u{2011}' | '－' => key.push('-'),
            _ => key.extend(c.to_uppercase()),
        }
    }
    key
}

/// The file and the id in `PATH::ID`, or in `PATH#ID` as a link spells it.
pub fn split_path(name: &str) -> (Option<&str>, &str) {
    let as_link = || name.rsplit_once('#').filter(|(path, _)| path.ends_with(".md") || path.ends_with(".markdown"));
    name.rsplit_once("::").or_else(as_link).map_or((None, name), |(path, id)| (Some(path), id))
}

/// The letters that an id starts with.
pub fn id_prefix(id: &str) -> &str {
    &id[..id.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(id.len())]
}
