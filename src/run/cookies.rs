//! The cookies of one criterion or chain, which all its blocks share.

use cookie_store::{CookieDomain, CookieExpiration, CookieStore, RawCookie};
use std::collections::HashMap;
use url::{Origin, Url};

#[derive(Default)]
pub struct Cookies {
    store: CookieStore,
    /// Who set each cookie, by its domain, path and name. RFC 6265 itself does not tell ports apart.
    origins: HashMap<[String; 3], Origin>,
}

/// A cookie as a browser holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// It starts with a dot if the cookie goes to subdomains too.
    pub domain: String,
    pub path: String,
    /// In seconds since 1970.
    pub expires: Option<i64>,
    pub is_secure: bool,
    pub is_http_only: bool,
    pub same_site: Option<String>,
}

fn key(cookie: &cookie_store::Cookie<'_>) -> [String; 3] {
    [String::from(&cookie.domain), String::from(&cookie.path), cookie.name().to_owned()]
}

impl Cookies {
    /// Takes a `Set-Cookie` header. As a browser does, it ignores one that is malformed or for another domain.
    pub fn receive(&mut self, header: &str, url: &Url) {
        if let Ok(cookie) = cookie_store::Cookie::parse(header.to_owned(), url) {
            self.origins.insert(key(&cookie), url.origin());
            let _ = self.store.insert(cookie, url);
        }
    }

    /// The names and values for a request, those with longer paths first. After a redirect to another origin, a cookie
    /// goes along only if that origin set it, or if it names its domain.
    pub fn for_request(&self, url: &Url, has_left_origin: bool) -> Vec<(&str, &str)> {
        let mut cookies = self.store.matches(url);
        cookies.retain(|cookie| {
            !has_left_origin
                || matches!(cookie.domain, CookieDomain::Suffix(_))
                || self.origins.get(&key(cookie)) == Some(&url.origin())
        });
        cookies.sort_by_key(|cookie| std::cmp::Reverse(cookie.path.len()));
        cookies.into_iter().map(|cookie| cookie.name_value()).collect()
    }

    /// Those that have not expired.
    pub fn list(&self) -> Vec<Cookie> {
        let listed = |cookie: &cookie_store::Cookie<'_>| {
            let [domain, path, name] = key(cookie);
            Cookie {
                name,
                value: cookie.value().to_owned(),
                domain: if matches!(cookie.domain, CookieDomain::Suffix(_)) { format!(".{domain}") } else { domain },
                path,
                expires: match cookie.expires {
                    CookieExpiration::AtUtc(time) => Some(time.unix_timestamp()),
                    CookieExpiration::SessionEnd => None,
                },
                is_secure: cookie.secure() == Some(true),
                is_http_only: cookie.http_only() == Some(true),
                same_site: cookie.same_site().map(|policy| policy.to_string()),
            }
        };
        self.store.iter_unexpired().map(listed).collect()
    }

    /// Replaces a cookie of the same name, domain and path.
    pub fn add(&mut self, cookie: &Cookie) {
        let Ok(url) = Url::parse(&format!("https://{}/", cookie.domain.trim_start_matches('.'))) else { return };
        let attributes = [
            Some(format!("Path={}", cookie.path)),
            cookie.domain.starts_with('.').then(|| format!("Domain={}", cookie.domain)),
            cookie.expires.map(|time| format!("Max-Age={}", time - jiff::Timestamp::now().as_second())),
            cookie.is_secure.then(|| "Secure".to_owned()),
            cookie.is_http_only.then(|| "HttpOnly".to_owned()),
            cookie.same_site.as_ref().map(|policy| format!("SameSite={policy}")),
        ];
        let attributes: Vec<String> = attributes.into_iter().flatten().collect();
        if let Ok(raw) = RawCookie::parse(format!("{}={}; {}", cookie.name, cookie.value, attributes.join("; "))) {
            let _ = self.store.insert_raw(&raw, &url);
        }
    }

    /// Takes what a browser holds now in place of all that it held.
    pub fn replace(&mut self, cookies: &[Cookie]) {
        self.store.clear();
        cookies.iter().for_each(|cookie| self.add(cookie));
    }

    pub fn add_all(&mut self, other: &Self) {
        other.list().iter().for_each(|cookie| self.add(cookie));
        self.origins.extend(other.origins.clone());
    }
}
