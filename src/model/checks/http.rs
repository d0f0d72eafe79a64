//! An `http` block: requests, each with the response that it must get.

use crate::model::Keys;
use crate::model::text::digest;
use std::fmt;
use std::time::Duration;

/// In place of an expected header's value: the response must not have that header.
pub const ABSENT_HEADER: &str = "[absent]";

const SEAL: &str = "sha256-";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HttpCheck {
    pub exchanges: Vec<HttpExchange>,
    pub options: HttpOptions,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HttpOptions {
    pub url: Option<String>,
    pub ca_file: Option<String>,
    pub follows: bool,
    pub eventually: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HttpExchange {
    pub request: HttpRequest,
    pub response: ExpectedResponse,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HttpRequest {
    pub line: usize,
    pub method: String,
    /// With the lines that continue its query.
    pub target: String,
    pub headers: Vec<HttpHeader>,
    pub body: Option<HttpBody>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ExpectedResponse {
    pub line: usize,
    /// `200`, `4xx` or a `${NAME}`.
    pub status: String,
    pub headers: Vec<HttpHeader>,
    /// JSON or text.
    pub body: Option<HttpBody>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HttpHeader {
    pub line: usize,
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct HttpBody {
    /// Its first line.
    pub line: usize,
    /// Without its last line end.
    pub text: String,
    pub format: BodyFormat,
}

/// It decides how a variable's value is escaped, and how a response is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyFormat {
    Json,
    Text,
    Xml,
    Form,
    Multipart,
    /// `< FILE`
    File,
}

impl HttpOptions {
    pub const KEYS: [&str; 4] = ["url", "ca-file", "follow", "eventually"];

    pub fn read(keys: &Keys) -> Self {
        Self {
            url: keys.string("url"),
            ca_file: keys.string("ca-file"),
            follows: keys.is_set("follow"),
            eventually: keys.duration("eventually"),
        }
    }
}

/// The path on a `< FILE` line.
pub fn file_on(line: &str) -> Option<&str> {
    line.strip_prefix("< ").map(str::trim).filter(|path| !path.is_empty())
}

/// Whether a header, a field or a variable of this name holds a credential.
pub fn names_credential(name: &str) -> bool {
    const ENDINGS: [&str; 11] = [
        "authorization",
        "cookie",
        "token",
        "secret",
        "password",
        "passwd",
        "apikey",
        "api-key",
        "api_key",
        "jwt",
        "credential",
    ];
    let end = |length: usize| name.get(name.len().saturating_sub(length)..);
    ENDINGS.iter().any(|ending| end(ending.len()).is_some_and(|end| end.eq_ignore_ascii_case(ending)))
}

/// A header's value as reports show it, however short the credential in it is.
pub fn masked_header(name: &str, value: &str) -> String {
    let cookie = |pair: &str| pair.split_once('=').map_or("***".to_owned(), |(name, _)| format!("{name}=***"));
    match &*name.to_ascii_lowercase() {
        _ if value.is_empty() || !names_credential(name) => value.to_owned(),
        "cookie" => value.split(';').map(cookie).collect::<Vec<_>>().join(";"),
        "set-cookie" => cookie(value) + &value[value.find(';').unwrap_or(value.len())..],
        "authorization" if value.contains(' ') => format!("{} ***", value.split(' ').next().unwrap_or_default()),
        _ => "***".to_owned(),
    }
}

impl HttpCheck {
    pub fn requests(&self) -> impl Iterator<Item = &HttpRequest> {
        self.exchanges.iter().map(|exchange| &exchange.request)
    }

    /// The request headers that hold credentials.
    pub fn credentials(&self) -> impl Iterator<Item = &HttpHeader> {
        self.requests().flat_map(|request| &request.headers).filter(|header| names_credential(&header.name))
    }

    /// The files that it sends, as written.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let bodies = self.requests().filter_map(|request| request.body.as_ref());
        let with_files = bodies.filter(|body| matches!(body.format, BodyFormat::File | BodyFormat::Multipart));
        with_files.flat_map(|body| body.text.lines().filter_map(file_on))
    }
}

/// A credential as records hold it. An edit still shows, and reading it back changes nothing.
pub(super) fn sealed(credential: &str) -> String {
    let is_open = credential.is_empty() || credential.contains("${") || credential.starts_with(SEAL);
    if is_open { credential.to_owned() } else { format!("{SEAL}{}", &digest(credential)[..16]) }
}

/// The `ada:secret` of a target that is a whole URL.
pub fn login_in(target: &str) -> Option<&str> {
    Some(target.split_once("://")?.1.split(['/', '?', ' ']).next()?.rsplit_once('@')?.0)
}

pub(super) fn with_sealed_login(target: &str) -> String {
    let login = login_in(target).unwrap_or_default();
    target.replacen(&format!("//{login}@"), &format!("//{}@", sealed(login)), 1)
}

fn write_parts(f: &mut fmt::Formatter<'_>, headers: &[HttpHeader], body: Option<&HttpBody>) -> fmt::Result {
    headers.iter().try_for_each(|header| write!(f, "\n{}: {}", header.name.to_ascii_lowercase(), header.value))?;
    body.map_or(Ok(()), |body| write!(f, "\n\n{}", body.text))
}

// These spellings have no comments and no layout. Digests in the ledger are made of them.

impl fmt::Display for HttpRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.method, with_sealed_login(&self.target))?;
        let mut headers = self.headers.clone();
        for header in headers.iter_mut().filter(|header| names_credential(&header.name)) {
            header.value = sealed(&header.value);
        }
        write_parts(f, &headers, self.body.as_ref())
    }
}

impl fmt::Display for ExpectedResponse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HTTP {}", self.status)?;
        write_parts(f, &self.headers, self.body.as_ref())
    }
}

impl fmt::Display for HttpCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.exchanges.iter().enumerate().try_for_each(|(place, HttpExchange { request, response })| {
            write!(f, "{}{request}\n\n{response}", if place == 0 { "" } else { "\n\n" })
        })
    }
}
