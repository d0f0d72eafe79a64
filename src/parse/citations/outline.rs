//! The tests of one file, the groups around them, and the words that belong to each.

use super::tokens::{Code, Kind};
use std::collections::HashSet;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// An identifier, such as `test_fr_012_adds`.
    Name,
    /// A title, or the text of a marker.
    Title,
    Comment,
}

#[derive(Clone, Debug)]
pub struct Note {
    pub form: Form,
    pub text: String,
    pub line: usize,
}

/// Why an id in a test's file is linked to no test.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Data,
    CommentedOut,
    Loose,
    Hedged,
    Unnamed,
    Numbers,
    Wording,
    Stories,
    Documents,
    Feature,
    Listed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Group,
    Test,
    /// A helper, a mixin or an abstract class. Its tests get their names where it is used.
    Shared,
}

#[derive(Debug, Default)]
pub struct Item {
    pub sort: Sort,
    /// What it adds to a test's name in the runner's report.
    pub parts: Vec<String>,
    pub parent: Option<usize>,
    /// Its tokens, from its first decorator on.
    pub span: Range<usize>,
    /// The place of the first token of its body.
    pub body: usize,
    pub notes: Vec<Note>,
}

/// The first item is the file.
pub struct Outline<'a> {
    pub code: &'a Code,
    pub items: Vec<Item>,
    /// The strings that are titles, docstrings or markers, and so no data.
    pub used: HashSet<usize>,
    pub strays: Vec<(Note, Reason)>,
}

impl<'a> Outline<'a> {
    pub fn new(code: &'a Code) -> Self {
        let file = Item { span: 0..code.tokens.len(), ..Item::default() };
        Self { code, items: vec![file], used: HashSet::new(), strays: Vec::new() }
    }

    /// An item, then those around it.
    pub fn chain(&self, item: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(item), |item| self.items[*item].parent)
    }

    /// The innermost item that holds a token.
    pub fn around(&self, place: usize) -> usize {
        let latest = self.items.partition_point(|item| item.span.start <= place).saturating_sub(1);
        self.chain(latest).find(|item| self.items[*item].span.contains(&place)).unwrap_or(0)
    }

    /// Items must come in the order of the file.
    pub fn add(&mut self, item: Item) {
        let parent = self.around(item.span.start);
        if self.chain(parent).count() <= crate::model::MAX_NESTING {
            self.items.push(Item { parent: Some(parent), ..item });
        }
    }

    /// Adds an item that is called after the word at `name`.
    pub fn add_named(&mut self, sort: Sort, name: usize, span: Range<usize>, body: usize, mut notes: Vec<Note>) {
        notes.push(self.note(Form::Name, name));
        self.add(Item { sort, parts: vec![self.code.at(name).to_owned()], parent: None, span, body, notes });
    }

    pub fn note(&mut self, form: Form, place: usize) -> Note {
        self.used.insert(place);
        let token = &self.code.tokens[place];
        Note { form, text: token.text.clone(), line: token.line }
    }

    /// A marker such as `story("1.2")`, read as the words `STORY 1.2`. `name` is the place of its name.
    pub fn marker(&mut self, name: usize) -> Vec<Note> {
        let code = self.code;
        let mut notes = vec![self.note(Form::Name, name)];
        let inside = if code.at(name + 1) == "(" { name + 2..code.after(name + 1) } else { 0..0 };
        let is_whole_number = |place: usize| {
            code.at(place).parse::<u32>().is_ok() && code.at(place - 1) != "=" && code.at(place - 1) != "."
        };
        let mut values = Vec::new();
        for place in inside.filter(|place| code.is(*place, Kind::Text) || is_whole_number(*place)) {
            let value = self.note(Form::Title, place).text;
            values.push(if code.at(place + 1) == "." { format!("{value}.{}", code.at(place + 2)) } else { value });
        }
        let text = format!("{} {}", code.at(name).to_uppercase(), values.join(", "));
        notes.extend((!values.is_empty()).then(|| Note { form: Form::Title, text, line: code.tokens[name].line }));
        notes
    }
}

/// Whether a decorator or an annotation of this name describes its test. Others may hold the test's data.
pub fn describes(name: &str) -> bool {
    const STARTS: [&str; 19] = [
        "acceptance",
        "cover",
        "description",
        "displayname",
        "feature",
        "implements",
        "issue",
        "link",
        "reqs",
        "requirement",
        "satisfies",
        "scenario",
        "spec",
        "story",
        "tag",
        "title",
        "trace",
        "validates",
        "verifies",
    ];
    let name = name.to_lowercase().replace('_', "");
    ["ac", "fr", "req", "userstory"].contains(&name.as_str()) || STARTS.iter().any(|start| name.starts_with(start))
}
