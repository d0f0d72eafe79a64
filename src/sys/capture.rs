//! Output, kept whole or only at its ends.

use crate::expect::ends_joined;
use crate::model::MAX_ASSERTED_BYTES;
use std::borrow::Cow;

/// How much of each end is kept of output that nothing asserts on.
const END_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    #[default]
    Ends,
    /// All, up to the limit on asserted output.
    All,
}

#[derive(Clone, Debug, Default)]
pub struct Capture {
    keep: Keep,
    head: Vec<u8>,
    tail: Vec<u8>,
    total: u64,
}

impl Capture {
    pub fn new(keep: Keep) -> Self {
        Self { keep, ..Self::default() }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let limit = if self.keep == Keep::All { MAX_ASSERTED_BYTES } else { END_BYTES };
        let (head, tail) = bytes.split_at(bytes.len().min(limit - self.head.len()));
        self.head.extend(head);
        self.tail.extend(&tail[tail.len().saturating_sub(END_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(END_BYTES));
    }

    pub fn is_over_limit(&self) -> bool {
        self.keep == Keep::All && !self.tail.is_empty()
    }

    /// All of it, if it was kept with `Keep::All` and is not over the limit.
    pub fn bytes(&self) -> &[u8] {
        &self.head
    }

    /// As `bytes`, with no copy. From then on it has only the ends, as if nothing asserted on it.
    pub fn take_bytes(&mut self) -> Vec<u8> {
        if self.keep == Keep::Ends || self.is_over_limit() {
            return self.head.clone();
        }
        let bytes = std::mem::take(self).head;
        self.push(&bytes);
        bytes
    }

    pub fn total(&self) -> u64 {
        self.total
    }

    /// What is kept of it, in one piece or two, each with its offset. Where it is cut, it is cut between lines.
    pub fn pieces(&self) -> Vec<(u64, Cow<'_, [u8]>)> {
        if self.tail.is_empty() {
            return vec![(0, self.head.as_slice().into())];
        } else if (self.head.len() + self.tail.len()) as u64 == self.total {
            return vec![(0, [&self.head[..], &self.tail].concat().into())];
        }
        let head = &self.head[..memchr::memrchr(b'\n', &self.head).unwrap_or(0)];
        let tail = &self.tail[memchr::memchr(b'\n', &self.tail).unwrap_or(self.tail.len())..];
        vec![(0, head.into()), (self.total - tail.len() as u64, tail.into())]
    }

    /// Its start and its end, for a person to read.
    pub fn excerpt(&self) -> String {
        let head = &self.head[..self.head.len().min(END_BYTES)];
        let rest = if self.tail.is_empty() { &self.head[head.len()..] } else { &self.tail[..] };
        let tail = &rest[rest.len().saturating_sub(END_BYTES)..];
        ends_joined(head, tail, self.total)
    }
}
