//! What the shell parser finds.

use std::ops::Range;

/// Pipelines joined by `&&` and `||`.
#[derive(Clone, Debug, Default)]
pub struct List {
    pub pipelines: Vec<Pipeline>,
    /// With a closing `&`.
    pub span: Range<usize>,
    pub is_background: bool,
    /// Another list follows it in the same block.
    pub has_next: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    pub follows_or: bool,
    /// Where its `!` is.
    pub negation: Option<usize>,
    pub stages: Vec<Command>,
    pub end: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Simple,
    /// `{ … }` or `( … )`.
    Group,
    /// `if`, `case` or a loop.
    Control,
    /// `[[ … ]]` or `(( … ))`.
    Test,
    Function,
}

#[derive(Clone, Debug, Default)]
pub struct Command {
    pub form: Form,
    pub span: Range<usize>,
    /// As written, without the assignments before them.
    pub words: Vec<Range<usize>>,
    pub is_redirected: bool,
    pub is_loop: bool,
    pub is_subshell: bool,
    pub substitutions: Vec<Substitution>,
    pub conditions: Vec<List>,
    pub body: Vec<List>,
}

#[derive(Clone, Debug)]
pub struct Substitution {
    /// The text between its marks.
    pub inner: Range<usize>,
    pub body: Vec<List>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: usize,
    pub problem: SyntaxProblem,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SyntaxProblem {
    Nul,
    EndsEarly,
    Unexpected(String),
    TooDeep,
    /// With its delimiter.
    OpenHereDocument(String),
    Unclosed(char),
}

impl std::fmt::Display for SyntaxProblem {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Nul => write!(out, "a NUL byte"),
            Self::EndsEarly => write!(out, "it ends too early"),
            Self::Unexpected(token) => write!(out, "unexpected `{token}`"),
            Self::TooDeep => write!(out, "it nests more than {} deep", crate::model::MAX_NESTING),
            Self::OpenHereDocument(delimiter) => write!(out, "the here-document never ends with `{delimiter}`"),
            Self::Unclosed(closing) => write!(out, "the closing {closing} is missing"),
        }
    }
}

impl Command {
    /// In `A=1 B=<(printenv A) cat`, the first command of the substitution uses up the earlier assignments.
    pub fn feeds_assignments_to(&self, substitution: &Substitution, text: &str) -> bool {
        let start = substitution.inner.start;
        text[..start].ends_with("=<(") && self.words.first().is_some_and(|name| start < name.start)
    }
}
