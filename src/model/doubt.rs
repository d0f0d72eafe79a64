//! Reasons to distrust a pass.

named_enum! {
    pub enum DoubtCode {
        PrintedFailure = "printed-failure": "Output that nothing asserts has a line that is a verdict, such as `FAIL` or `False`.",
        UncheckedError = "unchecked-error": "Output that nothing asserts has a traceback, a panic, or a complaint of bash or a standard tool.",
        SwallowedFailure = "swallowed-failure": "A command failed, and its exit code was lost.",
        CannotFail = "cannot-fail": "No statement can fail, or it defines tests that nothing calls, or it hides a test runner's summary.",
        SelfMatch = "self-match": "A search finds its pattern only in specs, the ledger or specrun's reports.",
        MissingFolder = "missing-folder": "`absent` holds because a folder on the way is missing.",
        OldReport = "old-report": "A report is older than the command or the sources that it speaks for.",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub code: DoubtCode,
    /// What was seen.
    pub message: String,
    /// How to write the check soundly.
    pub hint: String,
    /// The line of the spec.
    pub line: usize,
}

impl Doubt {
    pub fn new(code: DoubtCode, line: usize, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: message.into(), hint: hint.into(), line }
    }
}
