//! Fills variables into the parts of a request, so that a value is never taken for syntax.

use crate::expect::Variables;
use crate::model::text::{substitute, variable_at};
use serde_json::Value;
use std::fmt::Write;

fn percent(text: &str, is_kept: impl Fn(u8) -> bool) -> String {
    text.bytes().fold(String::new(), |mut done, byte| {
        let _ = if is_kept(byte) { done.write_char(byte.into()) } else { write!(done, "%{byte:02X}") };
        done
    })
}

fn component(value: &str) -> String {
    percent(value, |byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
}

fn filled(text: &str, variables: &Variables, escape: impl Fn(&str) -> String) -> String {
    substitute(text, |name| variables.get(name).map(|value| escape(value)))
}

pub fn plain(text: &str, variables: &Variables) -> String {
    filled(text, variables, str::to_owned)
}

/// A variable at the very start is a whole URL or path, such as a captured `Location`.
pub fn url(text: &str, variables: &Variables) -> Result<String, String> {
    let (start, rest) = text.split_at(variable_at(text).map_or(0, |name| name.len() + 3));
    let host_end = rest
        .find("://")
        .filter(|_| start.is_empty() && !rest.starts_with('/'))
        .map_or(0, |scheme| rest[scheme + 3..].find(['/', '?', '#']).map_or(rest.len(), |length| scheme + 3 + length));
    let (authority, rest) = rest.split_at(host_end);
    let (user, host) = authority.split_at(authority.rfind('@').unwrap_or(0));
    let host = filled(host, variables, |value| percent(value, |byte| !b"/\\?#@".contains(&byte) && byte.is_ascii()));
    // No spelling of `..` survives in a path: a server reads `%2E%2E` as the folder above, too.
    let path = rest.split(['?', '#']).next().unwrap_or_default();
    for segment in path.split('/').filter(|segment| segment.contains("${")) {
        if let value @ ("." | "..") = &*plain(segment, variables) {
            return Err(format!("`{segment}` is `{value}`, which would lead to another path"));
        }
    }
    Ok([plain(start, variables), filled(user, variables, component), host, filled(rest, variables, component)].concat())
}

/// Each line after the first continues the one before it.
pub fn form(text: &str, variables: &Variables) -> String {
    let joined: String = text.lines().map(str::trim).collect();
    percent(&filled(&joined, variables, component), |byte| byte.is_ascii_graphic())
}

pub fn xml(text: &str, variables: &Variables) -> String {
    const ENTITIES: [(char, &str); 5] =
        [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
    filled(text, variables, |value| {
        ENTITIES.iter().fold(value.to_owned(), |done, (c, entity)| done.replace(*c, entity))
    })
}

/// In a header of a multipart body, as browsers escape a file's name.
pub fn part_header(text: &str, variables: &Variables) -> String {
    filled(text, variables, |value| value.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A"))
}

/// Outside a string, a value that is JSON stands as it is, and any other becomes a string.
pub fn json(text: &str, variables: &Variables) -> String {
    let (mut done, mut rest, mut is_in_string, mut is_escaped) = (String::new(), text, false, false);
    while let Some(c) = rest.chars().next() {
        if let Some((name, value)) = variable_at(rest).and_then(|name| variables.get_key_value(name)) {
            let quoted = Value::from(value.as_str()).to_string();
            done.push_str(match is_in_string {
                true => &quoted[1..quoted.len() - 1],
                false if serde_json::from_str::<serde::de::IgnoredAny>(value).is_ok() => value,
                false => &quoted,
            });
            rest = &rest[name.len() + 3..];
            continue;
        }
        is_in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        done.push(c);
        rest = &rest[c.len_utf8()..];
    }
    done
}
