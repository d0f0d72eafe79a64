//! A text, with its byte offsets, specrun's line numbers and the editor's UTF-16 positions.

use crate::parse::frame::{self, Frame};
use lsp_types::Position;
use std::cell::OnceCell;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

pub struct Document {
    pub file: PathBuf,
    pub text: Arc<str>,
    line_starts: Vec<usize>,
    /// To an editor a lone CR ends a line too.
    row_starts: Vec<usize>,
    /// The columns that the editor counts before the text starts.
    hidden: usize,
    frame: OnceCell<Frame>,
}

impl Document {
    pub fn new(file: PathBuf, text: Arc<str>) -> Self {
        let ends = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        let row_starts = std::iter::once(0).chain(ends.map(|(at, _)| at + 1)).collect();
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { file, text, line_starts, row_starts, hidden: 0, frame: OnceCell::new() }
    }

    /// Some editors send a file's BOM, and count it in their positions.
    pub fn of_buffer(file: PathBuf, sent: &str) -> Self {
        let text = crate::model::encoding::decode(sent.as_bytes()).text;
        Self { hidden: sent[..sent.len() - text.len()].encode_utf16().count(), ..Self::new(file, text.into()) }
    }

    pub fn frame(&self) -> &Frame {
        self.frame.get_or_init(|| frame::of(&self.text))
    }

    /// A line, counted from 1, without its line end.
    pub fn line(&self, number: usize) -> Range<usize> {
        let start = self.line_starts[number.clamp(1, self.line_starts.len()) - 1];
        start..start + self.text[start..].lines().next().unwrap_or_default().len()
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset).max(1)
    }

    /// The part of its line that stands before an offset.
    pub fn before(&self, offset: usize) -> &str {
        &self.text[self.line_starts[self.line_at(offset) - 1].min(offset)..offset]
    }

    /// The run of such characters around an offset, which may be empty.
    pub fn word_at(&self, offset: usize, is_part: impl Fn(char) -> bool + Copy) -> Range<usize> {
        let (before, after) = self.text.split_at(offset);
        before.trim_end_matches(is_part).len()..self.text.len() - after.trim_start_matches(is_part).len()
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.row_starts.get(position.line as usize) else { return self.text.len() };
        let mut units = if start == 0 { self.hidden } else { 0 };
        let is_beyond = |c: char| {
            units += c.len_utf16();
            units > position.character as usize || matches!(c, '\r' | '\n')
        };
        self.text[start..].find(is_beyond).map_or(self.text.len(), |length| start + length)
    }

    fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let row = self.row_starts.partition_point(|start| *start <= offset) - 1;
        let units = self.text[self.row_starts[row]..offset].encode_utf16().count();
        Position::new(row as u32, (units + if row == 0 { self.hidden } else { 0 }) as u32)
    }

    pub fn range(&self, bytes: &Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }
}
