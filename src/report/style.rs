//! How text looks at a terminal.

use crate::model::Status;
use crate::model::text::{clip, visible};
use anstyle::{AnsiColor, Style};
use std::path::{Path, PathBuf};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// In place of the tick of a pass that may no longer hold.
pub const STALE_SIGN: &str = "○";

const LONGEST_LINE: usize = 400;

/// Who reads a report, and from where.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub has_colour: bool,
    /// Paths are shown from here, so that they can be clicked and pasted.
    pub current: PathBuf,
    pub is_quiet: bool,
    pub is_verbose: bool,
    /// The reader is told what is verified before this text, which need not say it again.
    pub has_own_lead: bool,
}

impl View {
    /// One line of text in a style. It may be a user's, so it can hold no escape of its own.
    pub fn paint(&self, style: Style, text: &str) -> String {
        let text = visible(&clip(text, if self.is_verbose { usize::MAX } else { LONGEST_LINE }));
        if self.has_colour && !text.is_empty() { format!("{style}{text}{style:#}") } else { text }
    }

    pub fn plain(&self, text: &str) -> String {
        self.paint(Style::new(), text)
    }

    pub fn path(&self, location: &Path) -> String {
        let relative = crate::sys::files::relative(location, &self.current);
        if relative.starts_with("../../../") { location.display().to_string() } else { relative }
    }

    pub fn place(&self, location: &Path, line: usize) -> String {
        format!("{}:{line}", self.path(location))
    }

    pub fn mark(&self, status: Status) -> String {
        self.paint(colour_of(status), sign_of(status))
    }
}

pub fn sign_of(status: Status) -> &'static str {
    match status {
        Status::Passed => "✓",
        Status::Failed => "✗",
        Status::Error => "!",
        Status::Pending => "○",
        Status::Skipped => "-",
        Status::Manual => "?",
    }
}

pub fn colour_of(status: Status) -> Style {
    match status {
        Status::Passed => GREEN,
        Status::Failed | Status::Error => RED.bold(),
        Status::Pending | Status::Manual => YELLOW,
        Status::Skipped => DIM,
    }
}
