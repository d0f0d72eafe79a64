//! Acceptance statements: the items under a requirement that have no id of their own.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statement {
    /// Such as `Requirement-1/2` or `card-payment/expired-card`.
    pub id: String,
    /// The part before the `/`.
    pub of: String,
    /// The place of that id among its file's definitions; none where no definition encloses it.
    pub parent: Option<usize>,
    /// Its other name, such as Kiro's `1.2`.
    pub alias: Option<String>,
    pub line: usize,
    /// The last line of its item or section, with what is nested in it.
    pub end_line: usize,
    pub text: String,
    pub is_ticked: bool,
}

/// A statement in a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StatementRef {
    /// Relative to the root.
    pub file: String,
    pub id: String,
}

named_enum! {
    /// How a requirement or a statement stands after a run.
    #[derive(Default)]
    pub enum Standing {
        /// It has the criteria that it needs, and all of them passed.
        Verified = "verified",
        Failing = "failing",
        #[default]
        Unchecked = "unchecked",
    }
}
