//! A request as it is sent, and a response as it came.

use std::path::PathBuf;
use url::Url;

pub type Headers = Vec<(String, String)>;

#[derive(Clone)]
pub struct Request {
    pub method: String,
    pub url: Url,
    pub headers: Headers,
    pub body: Option<Body>,
    /// A redirect has led it away from the origin that it was written for.
    pub has_left_origin: bool,
}

#[derive(Clone, Default)]
pub struct Body {
    pub bytes: Vec<u8>,
    /// What the bytes were made of, for showing them.
    pub pieces: Vec<Piece>,
}

#[derive(Clone)]
pub enum Piece {
    Text(String),
    File(PathBuf),
}

pub struct Response {
    pub status: u16,
    pub headers: Headers,
    /// Unpacked and decoded, or why it cannot be.
    pub text: Result<String, String>,
}

pub fn values<'a>(headers: &'a Headers, name: &'a str) -> impl Iterator<Item = &'a str> {
    headers.iter().filter(move |(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

impl Body {
    pub fn push(&mut self, text: &str) {
        self.bytes.extend(text.as_bytes());
        match self.pieces.last_mut() {
            Some(Piece::Text(before)) => before.push_str(text),
            _ => self.pieces.push(Piece::Text(text.to_owned())),
        }
    }

    /// With each file as the line that names it.
    pub fn text(&self) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::File(file) => format!("< {}", file.display()),
        };
        self.pieces.iter().map(text).collect()
    }
}
