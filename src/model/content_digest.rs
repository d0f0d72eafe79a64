//! The digest of a file's content, which a checkout with CRLF does not change.

use super::text::hex;
use sha2::{Digest, Sha256};
use std::io::{self, Write};

/// Takes the content piece by piece, so that a file of any size needs little memory.
#[derive(Default)]
pub struct ContentHasher {
    as_it_is: Sha256,
    /// Set from the first carriage return on, for as long as the content may be text.
    without_crlf: Option<Sha256>,
    is_binary: bool,
    /// The last piece ended in a carriage return, which the next may follow with a line feed.
    holds_return: bool,
}

pub fn content_digest(bytes: &[u8]) -> String {
    let mut hasher = ContentHasher::default();
    hasher.push(bytes);
    hasher.finish()
}

impl ContentHasher {
    fn push(&mut self, piece: &[u8]) {
        self.is_binary = self.is_binary || memchr::memchr(0, piece).is_some();
        if self.is_binary {
            self.without_crlf = None;
        } else if self.without_crlf.is_none() && memchr::memchr(b'\r', piece).is_some() {
            self.without_crlf = Some(self.as_it_is.clone());
        }
        if let Some(text) = &mut self.without_crlf {
            for part in piece.split_inclusive(|byte| *byte == b'\r') {
                if self.holds_return && part[0] != b'\n' {
                    text.update(b"\r");
                }
                self.holds_return = part.ends_with(b"\r");
                text.update(&part[..part.len() - usize::from(self.holds_return)]);
            }
        }
        self.as_it_is.update(piece);
    }

    /// The SHA-256 of the bytes as they are, line ends included.
    pub fn finish_exact(self) -> String {
        hex(&self.as_it_is.finalize())
    }

    pub fn finish(self) -> String {
        let last_return = if self.holds_return { "\r" } else { "" };
        let hasher = self.without_crlf.map_or(self.as_it_is, |text| text.chain_update(last_return));
        hex(&hasher.finalize()[..16])
    }
}

impl Write for ContentHasher {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.push(piece);
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::ContentHasher;
    use crate::model::text::digest;

    #[test]
    fn the_digest_is_the_same_wherever_the_content_is_cut() {
        for number in 0..4_usize.pow(6) {
            let text: String = (0..6).map(|place| ['a', '\r', '\n', '\0'][(number >> (2 * place)) % 4]).collect();
            let expected = digest(if text.contains('\0') { text.clone() } else { text.replace("\r\n", "\n") });
            let mut whole = ContentHasher::default();
            whole.push(text.as_bytes());
            assert_eq!(whole.finish_exact(), digest(&text));
            for size in [1, 2, 6] {
                let mut hasher = ContentHasher::default();
                text.as_bytes().chunks(size).for_each(|piece| hasher.push(piece));
                assert_eq!(hasher.finish(), expected[..32], "{text:?} in pieces of {size}");
            }
        }
    }
}
