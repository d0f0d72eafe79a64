//! Passes cookies between the criterion's `http` blocks and its browser.

use crate::run::context::AttemptContext;
use crate::run::cookies::Cookie;
use serde_json::{Value, json};

/// The criterion's cookies in Playwright's form, unless the browser has them already.
pub fn for_browser(context: &AttemptContext) -> Option<Vec<Value>> {
    let spelled = |cookie: &Cookie| {
        json!({
            "name": cookie.name, "value": cookie.value, "domain": cookie.domain, "path": cookie.path,
            "expires": cookie.expires.unwrap_or(-1), "secure": cookie.is_secure, "httpOnly": cookie.is_http_only,
            "sameSite": cookie.same_site,
        })
    };
    let cookies = context.cookies.list();
    (cookies != context.browser.cookies).then(|| cookies.iter().map(spelled).collect())
}

/// Takes the browser's list, which lacks those that the page has removed.
pub fn take(listed: &Value, context: &mut AttemptContext) {
    let read = |cookie: &Value| {
        let text = |name: &str| cookie[name].as_str().map(str::to_owned);
        Some(Cookie {
            name: text("name")?,
            value: text("value")?,
            domain: text("domain")?,
            path: text("path")?,
            expires: cookie["expires"].as_f64().filter(|time| *time >= 0.0).map(|time| time as i64),
            is_secure: cookie["secure"] == true,
            is_http_only: cookie["httpOnly"] == true,
            same_site: text("sameSite"),
        })
    };
    let cookies: Vec<Cookie> = listed.as_array().into_iter().flatten().filter_map(read).collect();
    context.cookies.replace(&cookies);
    context.browser.cookies = context.cookies.list();
}
