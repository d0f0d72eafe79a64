//! Notices a test runner that ends well after passing no test at all, as a filter that matches nothing makes it.

use super::output::without_colour;
use super::summaries::Summaries;
use memchr::{memchr, memrchr};
use regex::bytes::Regex;
use std::sync::LazyLock;

/// Longer lines are no runner's summary.
const LONGEST_LINE: usize = 1024;
/// Each line that tells of tests holds one of these, so that no other line needs a look.
static SIGNS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"est|pass|skip|deselected|ok |xfailed|flaky|%\]|1\.\.0|--- |coverage: ").expect("a valid expression")
});

/// Reads output as it streams by.
#[derive(Debug, Default)]
pub struct TestTally {
    partial: Vec<u8>,
    summaries: Summaries,
}

impl TestTally {
    pub fn feed(&mut self, bytes: &[u8]) {
        let (lines, rest) = bytes.split_at(memrchr(b'\n', bytes).map_or(0, |at| at + 1));
        if let Some(first_end) = memchr(b'\n', lines) {
            self.keep(&lines[..first_end]);
            self.end_line();
            self.read_lines(&lines[first_end + 1..]);
        }
        self.keep(rest);
    }

    fn keep(&mut self, bytes: &[u8]) {
        let room = (LONGEST_LINE + 1).saturating_sub(self.partial.len());
        self.partial.extend(&bytes[..bytes.len().min(room)]);
    }

    fn end_line(&mut self) {
        let mut line = std::mem::take(&mut self.partial);
        line.push(b'\n');
        self.read_lines(&line);
    }

    /// Each of the lines ends in a line break.
    fn read_lines(&mut self, lines: &[u8]) {
        let mut from = 0;
        loop {
            let next_sign = || SIGNS.find_at(lines, from).map_or(lines.len(), |sign| sign.start());
            let at = if self.summaries.awaits_line() { from } else { next_sign() };
            let Some(end) = memchr(b'\n', &lines[at..]).map(|length| at + length) else { return };
            let line = &lines[memrchr(b'\n', &lines[..at]).map_or(0, |before| before + 1)..end];
            let text = Some(line).filter(|line| line.len() <= LONGEST_LINE).and_then(|line| str::from_utf8(line).ok());
            self.summaries.read(&without_colour(text.unwrap_or("…")));
            from = end + 1;
        }
    }

    /// The runner that passed no test in all of these streams together. They start afresh.
    pub fn take_empty<'a>(tallies: impl IntoIterator<Item = &'a mut Self>) -> Option<&'static str> {
        let (mut runner, mut has_passes) = (None, false);
        for tally in tallies {
            if !tally.partial.is_empty() {
                tally.end_line();
            }
            let seen = std::mem::take(tally).summaries;
            (runner, has_passes) = (runner.or(seen.empty_runner), has_passes || seen.passes > 0);
        }
        runner.filter(|_| !has_passes)
    }
}
