//! Text that is run.

/// Shell text, and the line of the spec on which it starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Script {
    pub text: String,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Interpreter {
    pub language: String,
    /// From the `interpreters` setting; none for one that is built in.
    pub command: Option<String>,
}
