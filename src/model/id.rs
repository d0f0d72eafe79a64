//! Requirement ids and their definitions.

use super::Statement;
use std::collections::HashMap;
use std::path::PathBuf;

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
}

impl Catalog {
    pub fn new(path: &str, definitions: Vec<Definition>) -> Self {
        let places =
            definitions.iter().enumerate().map(|(place, definition)| (id_key(&definition.id), place)).collect();
        Self { path: path.to_owned(), definitions, places, ..Self::default() }
    }

    pub fn find(&self, id: &str) -> Option<&Definition> {
        self.definitions.get(*self.places.get(&id_key(id))?)
    }

    pub fn id_of(&self, definition: &Definition) -> IdRef {
        IdRef { file: self.path.clone(), id: definition.id.clone() }
    }
}

/// An id in a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IdRef {
    /// Relative to the root.
    pub file: String,
    /// As its definition spells it.
    pub id: String,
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

/// The letters that an id starts with.
pub fn id_prefix(id: &str) -> &str {
    &id[..id.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(id.len())]
}
