//! The terminal that `tty` asks for.

use std::fmt;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TerminalSize {
    pub columns: u16,
    pub rows: u16,
}

impl TerminalSize {
    pub const DEFAULT: Self = Self { columns: 80, rows: 24 };
    pub const SIDES: RangeInclusive<u16> = 2..=1000;

    /// From `COLUMNSxROWS`.
    pub fn parse(text: &str) -> Option<Self> {
        let (columns, rows) = text.split_once(['x', 'X', '×'])?;
        let side = |text: &str| text.trim().parse().ok().filter(|side| Self::SIDES.contains(side));
        Some(Self { columns: side(columns)?, rows: side(rows)? })
    }
}

impl fmt::Display for TerminalSize {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.columns, self.rows)
    }
}

/// The text of a `< ` line. An editor may have trimmed an empty one.
pub fn typed_on(line: &str) -> Option<&str> {
    line.strip_prefix('<').map(str::trim_end).and_then(|rest| rest.strip_prefix(' ').or(rest.is_empty().then_some("")))
}
