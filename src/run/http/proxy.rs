//! The proxy for a URL, from the variables that curl reads.

use crate::sys::Environment;
use std::net::IpAddr;
use url::{Host, Url};

pub fn is_local_name(host: &str) -> bool {
    host.trim_end_matches('.').rsplit('.').next() == Some("localhost")
}

fn is_loopback(url: &Url) -> bool {
    let is_own = |address: IpAddr| address.to_canonical().is_loopback() || address.is_unspecified();
    match url.host() {
        Some(Host::Ipv4(address)) => is_own(address.into()),
        Some(Host::Ipv6(address)) => is_own(address.into()),
        _ => url.domain().is_some_and(is_local_name),
    }
}

pub fn for_url<'a>(url: &Url, environment: &'a Environment) -> Option<&'a str> {
    let variable = |name: &str| {
        let value = environment.text(name).or_else(|| environment.text(&name.to_ascii_uppercase()));
        value.filter(|value| !value.is_empty())
    };
    let host = url.host_str().filter(|_| !is_loopback(url))?.trim_matches(['[', ']']);
    let is_exempt = |entry: &str| {
        let domain = entry.trim_start_matches(['*', '.']).to_ascii_lowercase();
        entry == "*" || host.strip_suffix(&domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    if variable("no_proxy").is_some_and(|list| list.split([',', ' ']).filter(|entry| !entry.is_empty()).any(is_exempt))
    {
        return None;
    }
    variable(&format!("{}_proxy", url.scheme())).or_else(|| variable("all_proxy"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loopback_and_exempt_hosts_have_no_proxy() {
        let mut environment = Environment::default();
        environment.set("HTTP_PROXY", "plain");
        environment.set("all_proxy", "any");
        environment.set("no_proxy", "other.test, .inner.test");
        let check = |url: &str, expected| assert_eq!(for_url(&url.parse().unwrap(), &environment), expected, "{url}");
        for url in ["127.0.0.2", "[::1]", "localhost:1", "app.localhost", "inner.test", "a.inner.test", "other.test"] {
            check(&format!("http://{url}"), None);
        }
        check("http://winner.test", Some("plain"));
        check("http://localhost.test", Some("plain"));
        check("https://shop.test", Some("any"));
    }
}
