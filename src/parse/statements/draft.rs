//! A statement while it is read, before it has a name.

use super::clause::{Clause, Keyword, has_outcome};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Item,
    Paragraph,
    /// A heading of this level, with all that is under it.
    Section(usize),
    /// An item that is no statement, but has a place in its list.
    Skipped,
}

#[derive(Debug)]
pub struct Draft {
    pub form: Form,
    /// The innermost id around it.
    pub parent: Option<usize>,
    pub is_labelled: bool,
    pub number: Option<u64>,
    /// A scenario's name.
    pub title: Option<String>,
    pub line: usize,
    pub end_line: usize,
    pub text: String,
    pub is_ticked: bool,
    /// The list item that is being read.
    pub item: Option<usize>,
    /// The blocks of the fences that stand in it.
    pub fences: Vec<usize>,
    pub keyword: Option<Keyword>,
    /// Its first clause was a whole sentence.
    pub is_whole: bool,
    pub has_outcome: bool,
    /// Prose may open with "Given" too, so it counts only once it has an outcome.
    pub needs_outcome: bool,
}

impl Draft {
    pub fn new(form: Form, clause: Clause, line: usize, parent: Option<usize>, is_labelled: bool) -> Self {
        let is_whole = clause.keyword.is_some() && has_outcome(&clause.text);
        Self {
            form,
            parent,
            is_labelled,
            number: clause.number,
            title: None,
            line,
            end_line: line,
            is_ticked: clause.tick == Some(true),
            item: None,
            fences: Vec::new(),
            keyword: clause.keyword,
            is_whole,
            has_outcome: is_whole,
            needs_outcome: false,
            text: clause.text,
        }
    }

    pub fn add(&mut self, text: &str, end_line: usize) {
        if self.title.as_ref().is_some_and(|title| *title == self.text && !title.is_empty()) {
            self.text.push(':');
        }
        self.text.push_str(if self.text.is_empty() { "" } else { " " });
        self.text.push_str(text);
        self.has_outcome = self.has_outcome || has_outcome(text);
        self.end_line = self.end_line.max(end_line);
    }

    /// Whether a clause that is not nested in it goes on with it. `WHEN … THEN …` on its own is a new statement.
    pub fn goes_on_with(&self, clause: &Clause) -> bool {
        match (self.keyword, clause.keyword) {
            (None, _) | (_, None | Some(Keyword::Given)) => false,
            (_, Some(Keyword::Then | Keyword::And)) => true,
            (Some(first), Some(Keyword::When)) => {
                first == Keyword::Given && !self.is_whole && !(self.has_outcome && has_outcome(&clause.text))
            }
        }
    }

    pub fn is_statement(&self) -> bool {
        self.form != Form::Skipped && (self.has_outcome || !self.needs_outcome)
    }
}
