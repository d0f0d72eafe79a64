//! Bytes to text, and an edited text back to the bytes of its file.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use std::borrow::Cow;

pub struct Decoded<'a> {
    /// With no BOM, and with its line ends as they were.
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    /// Whether U+FFFD stands in `text` for bytes that made no character.
    pub is_malformed: bool,
}

/// UTF-8, unless a BOM says UTF-16.
pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    // A tool that adds a BOM without looking leaves two.
    let text = if text.starts_with('\u{feff}') { text.trim_start_matches('\u{feff}').to_owned().into() } else { text };
    Decoded { text, encoding, is_malformed }
}

/// The body of a response, by its BOM or else its `charset`. None if it is not valid in that encoding.
#[cfg(feature = "http")]
pub fn decode_as(bytes: &[u8], charset: Option<&str>) -> Option<String> {
    let encoding = charset.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes())).unwrap_or(UTF_8);
    let (text, _, is_malformed) = encoding.decode(bytes);
    (!is_malformed).then(|| text.into_owned())
}

/// `new` with the encoding and the BOM of `file`. None unless `file` reads as `old`.
pub fn encode_like(file: &[u8], old: &str, new: &str) -> Option<Vec<u8>> {
    let read = decode(file);
    // encoding_rs does not write UTF-16.
    let encode = |text: &str| match read.encoding {
        encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.as_bytes().to_vec(),
    };
    let bom = file.strip_suffix(&*encode(old)).filter(|_| read.text == old)?;
    Some([bom, &encode(new)].concat())
}
