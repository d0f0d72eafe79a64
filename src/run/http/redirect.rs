//! The request that a redirect asks for, by RFC 9110, section 15.4.

use super::message::{Request, Response, values};
use super::request::{parse_url, take_login};
use crate::model::{Fault, names_credential};
use crate::run::secrets::Secrets;
use crate::run::step::Step;

/// None if the response is no redirect.
pub fn next(request: &Request, response: &Response, secrets: &Secrets) -> Step<Option<Request>> {
    let location = values(&response.headers, "location").next();
    let (301..=303 | 307 | 308, Some(location)) = (response.status, location) else { return Ok(None) };
    let mut url = parse_url(request.url.join(location).as_ref().map_or(location, url::Url::as_str))?;
    url.set_fragment(None);
    take_login(&mut url);
    let mut next = Request { url, ..request.clone() };
    if matches!((response.status, &*request.method), (301 | 302, "POST") | (303, _)) && request.method != "HEAD" {
        (next.method, next.body) = ("GET".to_owned(), None);
        next.headers.retain(|(name, _)| !name.to_ascii_lowercase().starts_with("content-"));
    }
    if next.url.origin() != request.url.origin() {
        next.has_left_origin = true;
        next.headers.retain(|(name, value)| {
            !names_credential(name) && !name.eq_ignore_ascii_case("host") && !secrets.are_in(value)
        });
        if next.body.as_ref().is_some_and(|body| secrets.are_in(&body.text())) {
            let origin = next.url.origin().ascii_serialization();
            let fault = Fault::error(format!("the redirect would take a credential in the body to {origin}"));
            return Err(fault.hint("if that is meant, write the second request yourself").into());
        }
    }
    Ok(Some(next))
}
