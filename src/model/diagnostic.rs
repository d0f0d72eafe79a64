//! Problems in a user's files, and errors that end a command.

use super::Code;
use std::fmt;
use std::path::{Path, PathBuf};

named_enum! {
    pub enum Severity {
        Error = "error",
        Warning = "warning",
        Note = "note",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    pub hint: Option<String>,
    /// Relative to the root.
    pub file: String,
    /// Where the file is on disk; empty for a problem that is in no file.
    pub location: PathBuf,
    /// Counted from 1.
    pub line: usize,
    /// The text of that line, so that showing it needs no IO.
    pub source_line: String,
    /// The text in that line to underline; the whole line if it is not there.
    pub focus: Option<String>,
}

impl Diagnostic {
    pub fn error(code: Code, line: usize, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            hint: None,
            file: String::new(),
            location: PathBuf::new(),
            line,
            source_line: String::new(),
            focus: None,
        }
    }

    pub fn warning(code: Code, line: usize, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, line, message) }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn focus(self, text: &str) -> Self {
        Self { focus: Some(text.to_owned()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The bytes of `source_line` that the problem is about.
    pub fn span(&self) -> std::ops::Range<usize> {
        let line = &self.source_line;
        let found = self.focus.as_ref().and_then(|focus| Some((line.find(focus.as_str())?, focus.len())));
        let (start, length) = found.unwrap_or((line.len() - line.trim_start().len(), line.trim().len()));
        start..start + length
    }
}

/// Ties diagnostics to the file that they were found in, and puts them in its order.
pub fn locate(diagnostics: &mut [Diagnostic], file: &str, location: &Path, text: &str) {
    if diagnostics.is_empty() {
        return;
    }
    let lines: Vec<&str> = text.lines().collect();
    for diagnostic in diagnostics.iter_mut().filter(|diagnostic| diagnostic.file.is_empty()) {
        diagnostic.file = file.to_owned();
        diagnostic.location = location.to_owned();
        diagnostic.line = diagnostic.line.clamp(1, lines.len().max(1));
        diagnostic.source_line = super::text::clip(lines.get(diagnostic.line - 1).unwrap_or(&""), 400);
    }
    diagnostics.sort_by_key(|diagnostic| diagnostic.line);
}

/// Why a command could not do its job. A failed criterion is an `Outcome`, never this.
#[derive(Debug)]
pub enum Error {
    /// A wrong call, or nothing selected.
    Usage(String),
    /// Settings or specs that cannot be used.
    Invalid(Vec<Diagnostic>),
    /// specrun's own IO failed.
    Io(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn io(doing: &str, path: &Path, cause: impl fmt::Display) -> Self {
        Self::Io(format!("cannot {doing} {}: {cause}", path.display()))
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Usage(_) | Self::Invalid(_) => 2,
            Self::Io(_) => 4,
        }
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        match self {
            Self::Invalid(diagnostics) => diagnostics,
            Self::Usage(message) => vec![Diagnostic::error(Code::Usage, 0, message)],
            Self::Io(message) => vec![Diagnostic::error(Code::Io, 0, message)],
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) | Self::Io(message) => out.write_str(message),
            Self::Invalid(diagnostics) => {
                let lines: Vec<String> =
                    diagnostics.iter().map(|each| format!("{}:{}: {}", each.file, each.line, each.message)).collect();
                out.write_str(&lines.join("\n"))
            }
        }
    }
}
