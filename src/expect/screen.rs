//! What a terminal shows for the bytes that a program writes to it.

use super::output::decode;
use crate::model::TerminalSize;
use std::fmt::Write;
use std::num::NonZeroU16;
use vt100::capture::{BasicFormattedCaptureRange, BasicFormattedCaptureState, RowContents};

/// vt100 drops the replacement character, which often is the very sign of a bug, so a private one takes its cell.
const REPLACEMENT: [&str; 2] = ["\u{fffd}", "\u{10fffd}"];

/// Its text has colour codes and no other escapes. A line that the terminal wrapped is one line.
pub struct Screen {
    parser: vt100::Parser<Events>,
    /// The start of a character whose rest is still to come.
    partial: Vec<u8>,
}

#[derive(Default)]
struct Events {
    scrolled: String,
    state: BasicFormattedCaptureState,
    replies: String,
}

impl vt100::Callbacks for Events {
    fn on_scroll(&mut self, row: RowContents<'_>, is_alternate: bool) {
        if !is_alternate {
            let _ = row.write_formatted_basic(&mut self.scrolled, &mut self.state);
        }
    }

    /// Line editors ask where the cursor is, and what the terminal is, and wait for the reply.
    fn unhandled_csi(&mut self, screen: &mut vt100::Screen, mark: Option<u8>, _: Option<u8>, of: &[&[u16]], c: char) {
        let (row, column) = screen.cursor_position();
        let _ = match (mark, of, c) {
            (None, [[6]], 'n') => write!(self.replies, "\x1b[{};{}R", row + 1, column + 1),
            (None, [[5]], 'n') => write!(self.replies, "\x1b[0n"),
            (None, [] | [[0]], 'c') => write!(self.replies, "\x1b[?1;2c"),
            _ => Ok(()),
        };
    }
}

impl Screen {
    pub fn new(size: TerminalSize) -> Option<Self> {
        Some(Self::blank((NonZeroU16::new(size.rows)?, NonZeroU16::new(size.columns)?)))
    }

    fn blank((rows, columns): (NonZeroU16, NonZeroU16)) -> Self {
        Self { parser: vt100::Parser::new_with_callbacks(rows, columns, 0, Events::default()), partial: Vec::new() }
    }

    /// Gives the text that scrolled off the top, and what the terminal says in reply.
    pub fn feed(&mut self, bytes: &[u8]) -> (String, String) {
        self.partial.extend(bytes);
        let last = self.partial.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let is_unfinished = str::from_utf8(last).is_err_and(|error| error.error_len().is_none());
        let rest = self.partial.split_off(self.partial.len() - if is_unfinished { last.len() } else { 0 });
        let whole = std::mem::replace(&mut self.partial, rest);
        self.parser.process(decode(&whole).replace(REPLACEMENT[0], REPLACEMENT[1]).as_bytes());
        let events = self.parser.callbacks_mut();
        (restored(&std::mem::take(&mut events.scrolled)), std::mem::take(&mut events.replies))
    }

    /// Whether a full-screen program, such as a pager, has put a page of its own over the usual one.
    pub fn is_alternate(&self) -> bool {
        self.parser.screen().alternate_screen()
    }

    /// The rows down to the cursor or the last text. Unless the screen is alternate, they go on from what scrolled off.
    pub fn visible(&self) -> String {
        let (screen, mut text) = (self.parser.screen(), String::new());
        let mut state = if self.is_alternate() { Default::default() } else { self.parser.callbacks().state.clone() };
        let _ = screen.write_contents_formatted_basic(&mut text, BasicFormattedCaptureRange::Full(&mut state));
        let below_cursor = usize::from(screen.size().0.get() - 1 - screen.cursor_position().0);
        restored(&text[..text.trim_end_matches('\n').len().max(text.len().saturating_sub(below_cursor))])
    }

    /// All that `feed` has not given, with an alternate screen after the usual one. It leaves the screen blank.
    pub fn take(&mut self) -> String {
        self.parser.process(decode(&self.partial).as_bytes());
        let alternate = self.is_alternate().then(|| self.visible());
        // The first byte ends an escape that was left open.
        self.parser.process(b"\x18\x1b[?47l");
        let mut text = restored(&self.parser.callbacks().scrolled) + &self.visible();
        if let Some(alternate) = alternate {
            text.extend([if text.is_empty() || text.ends_with('\n') { "" } else { "\n" }, &alternate]);
        }
        *self = Self::blank(self.parser.screen().size());
        text
    }
}

fn restored(text: &str) -> String {
    text.replace(REPLACEMENT[1], REPLACEMENT[0])
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn shown(bytes: &[u8], piece: usize) -> String {
        let mut screen = Screen::new(TerminalSize { columns: 10, rows: 3 }).unwrap();
        let scrolled: String = bytes.chunks(piece).map(|bytes| screen.feed(bytes).0).collect();
        scrolled + &screen.take()
    }

    #[track_caller]
    fn check(bytes: &[u8], expected: &str) {
        assert_eq!([shown(bytes, 1), shown(bytes, 4096)], [expected; 2]);
    }

    #[test]
    fn text_is_read_as_it_stands_on_the_screen() {
        check(b"", "");
        check(b"a\r\n\r\n", "a\n\n");
        check(b"10%\r100%\rok", "ok0%");
        check(b"1\r\n2\r\n\x1b[2Ax", "x\n2");
        check(b"a\tb", "a       b");
        check(b"\x1b[31mred\x1b[0m.", "\x1b[31mred\x1b[m.");
        check(b"old\x1b[H\x1b[2Jnew", "new");
    }

    #[test]
    fn what_scrolls_off_or_wraps_is_kept() {
        check(b"1\r\n2\r\n\r\n4\r\n5\r\n\r\n\r\n\r\n", "1\n2\n\n4\n5\n\n\n\n");
        let long = "a line of 茶 that is longer than the whole screen";
        check(long.as_bytes(), long);
    }

    #[test]
    fn bytes_that_are_no_text_show() {
        check(b"\xff\xc3", "\\xff\\xc3");
        check("é\u{fffd}".as_bytes(), "é\u{fffd}");
    }

    #[test]
    fn an_alternate_screen_counts_only_while_it_is_up() {
        check(b"a\r\n\x1b[?1049h1\r\n2\r\n3\r\n4\x1b[?1049lb", "a\nb");
        check(b"a\r\n\x1b[?1049hpage", "a\npage");
    }

    proptest! {
        #[test]
        fn no_output_panics(text in "(\x1b\\[\\??[0-9;]{0,5}[@-Za-z]|\x1b[78McD]|[a茶\u{301}\u{fe0f}❤\r\n\t\x08]){0,80}") {
            prop_assert_eq!(shown(text.as_bytes(), 1), shown(text.as_bytes(), 4096));
        }
    }
}
