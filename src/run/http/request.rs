//! Makes a request out of what a block says.

use super::escape;
use super::message::{Body, Headers, Piece, Request, values};
use crate::expect::Variables;
use crate::model::{BodyFormat, Fault, HttpBody, HttpRequest, MAX_ASSERTED_BYTES, file_on};
use crate::run::step::{Step, cannot};
use base64::prelude::{BASE64_STANDARD, Engine};
use std::io::Read;
use std::path::Path;
use url::Url;

pub fn parse_url(text: &str) -> Step<Url> {
    let url = Url::parse(text).map_err(|cause| cause.to_string()).and_then(|url| match url.scheme() {
        "http" | "https" => Ok(url),
        _ => Err("it does not start with `http://` or `https://`".to_owned()),
    });
    url.map_err(|cause| Fault::error(format!("`{}` is no URL: {cause}", without_user(text))).into())
}

fn without_user(url: &str) -> &str {
    url.rsplit_once('@').map_or(url, |(_, host)| host)
}

/// `base` is asked only for a relative target.
pub fn resolve(written: &str, base: &Step<Url>, variables: &Variables) -> Step<Url> {
    let target = escape::url(written, variables).map_err(Fault::error)?;
    Ok(match target.starts_with('/') {
        // A captured path is the server's own, and so has the path of `url` in it already.
        true if !written.starts_with('/') => {
            parse_url(&(base.clone()?[..url::Position::BeforePath].to_owned() + &target))?
        }
        true => parse_url(&(base.clone()?[..url::Position::AfterPath].trim_end_matches('/').to_owned() + &target))?,
        false => parse_url(&target)?,
    })
}

/// Files are found from `folder`.
pub fn build(written: &HttpRequest, base: &Step<Url>, variables: &Variables, folder: &Path) -> Step<Request> {
    let mut url = resolve(&written.target, base, variables)?;
    url.set_fragment(None);
    let mut headers = Headers::new();
    for header in &written.headers {
        let value = escape::plain(&header.value, variables);
        if value.contains(|c: char| c.is_ascii_control() && c != '\t') {
            let message = format!("the value of `{}` holds a line break or another control character", header.name);
            return Err(Fault::error(message).at(header.line).into());
        }
        // A pasted length would not survive an edit of the body.
        if !header.name.eq_ignore_ascii_case("content-length") {
            let is_login = header.name.eq_ignore_ascii_case("authorization");
            headers.push((header.name.clone(), basic_login(&value).filter(|_| is_login).unwrap_or(value)));
        }
    }
    let mut add_default = |name: &str, value: String| {
        if values(&headers, name).next().is_none() {
            headers.push((name.to_owned(), value));
        }
    };
    take_login(&mut url).into_iter().for_each(|login| add_default("Authorization", login));
    written.body.iter().for_each(|body| add_default("Content-Type", content_type(body).to_owned()));
    let body = written.body.as_ref().map(|body| build_body(body, &headers, variables, folder)).transpose()?;
    Ok(Request { method: written.method.clone(), url, headers, body, has_left_origin: false })
}

/// A `.http` file may say `Basic user:password` or `Basic user password`.
fn basic_login(value: &str) -> Option<String> {
    let (user, password) = value.strip_prefix("Basic ")?.trim().split_once([':', ' '])?;
    Some(format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))))
}

/// Moves the user and the password of a URL into the value of a header.
pub fn take_login(url: &mut Url) -> Option<String> {
    if url.username().is_empty() && url.password().is_none() {
        return None;
    }
    let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
    let login: Vec<u8> = percent_encoding::percent_decode_str(&login).collect();
    let _ = (url.set_username(""), url.set_password(None));
    Some(format!("Basic {}", BASE64_STANDARD.encode(login)))
}

fn content_type(body: &HttpBody) -> &'static str {
    match body.format {
        BodyFormat::Json => "application/json",
        BodyFormat::File if body.text.ends_with(".json") => "application/json",
        BodyFormat::File => "application/octet-stream",
        BodyFormat::Form => "application/x-www-form-urlencoded",
        BodyFormat::Text | BodyFormat::Xml | BodyFormat::Multipart => "text/plain; charset=utf-8",
    }
}

fn build_body(written: &HttpBody, headers: &Headers, variables: &Variables, folder: &Path) -> Step<Body> {
    let mut body = Body::default();
    let add_file = |body: &mut Body, path: &str, line: usize| {
        push_file(body, &crate::model::text::tidy(&folder.join(escape::plain(path, variables))))
            .map_err(|fault| Box::new(fault.at(line)))
    };
    match written.format {
        BodyFormat::Json => body.push(&escape::json(&written.text, variables)),
        BodyFormat::Text => body.push(&escape::plain(&written.text, variables)),
        BodyFormat::Xml => body.push(&escape::xml(&written.text, variables)),
        BodyFormat::Form => body.push(&escape::form(&written.text, variables)),
        BodyFormat::File => add_file(&mut body, file_on(&written.text).unwrap_or_default(), written.line)?,
        BodyFormat::Multipart => {
            let (delimiter, mut is_in_head) = (format!("--{}", boundary(headers)), false);
            for (line, text) in (written.line..).zip(written.text.lines()) {
                let is_delimiter = text.starts_with(&delimiter);
                let before = body.bytes.len();
                match file_on(text) {
                    _ if is_delimiter || is_in_head => body.push(&escape::part_header(text.trim_end(), variables)),
                    Some(path) => add_file(&mut body, path, line)?,
                    None => body.push(&escape::plain(text, variables)),
                }
                let added = &body.bytes[before - usize::from(before > 0)..];
                if !is_delimiter && memchr::memmem::find(added, format!("\n{delimiter}").as_bytes()).is_some() {
                    let fault = Fault::error("this holds the boundary, and so would start another part");
                    return Err(fault.hint("choose a longer boundary").at(line).into());
                }
                is_in_head = is_delimiter || (is_in_head && !text.trim().is_empty());
                body.push("\r\n");
            }
        }
    }
    Ok(body)
}

fn boundary(headers: &Headers) -> &str {
    let parameters = values(headers, "content-type").flat_map(|value| value.split(';'));
    let mut pairs = parameters.filter_map(|parameter| parameter.trim().split_once('='));
    pairs.find(|(name, _)| name.eq_ignore_ascii_case("boundary")).map_or("", |(_, value)| value.trim_matches('"'))
}

fn push_file(body: &mut Body, file: &Path) -> Step<()> {
    // To open a named pipe would wait for ever.
    if !file.metadata().map_err(cannot("read", file))?.is_file() {
        return Err(Fault::error(format!("{} is no file", file.display())).into());
    }
    let room = (MAX_ASSERTED_BYTES + 1).saturating_sub(body.bytes.len()) as u64;
    std::fs::File::open(file)
        .and_then(|open| open.take(room).read_to_end(&mut body.bytes))
        .map_err(cannot("read", file))?;
    if body.bytes.len() > MAX_ASSERTED_BYTES {
        return Err(Fault::error("the request's body is larger than 64 MiB, the limit").into());
    }
    body.pieces.push(Piece::File(file.to_owned()));
    Ok(())
}
