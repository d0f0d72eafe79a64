//! What can be told of a block's keys before it is read as a criterion.

use super::info::Info;
use super::language::{BodyKind, body_kind};
use crate::model::Role;
use crate::parse::yaml::{self, Node};

/// Whether its body is the keys of a criterion.
pub fn holds_keys(info: &Info) -> bool {
    info.role == Role::Criterion && (info.language.is_empty() || body_kind(&info.language) == Some(BodyKind::Yaml))
}

/// Whether a block's own key `cases` is `table`. The same words in a comment, a script or another key do not count.
pub fn takes_table(info: &Info, body: &str) -> bool {
    let is_stated = |keys: Node| keys.get("cases").and_then(Node::text) == Some("table");
    let is_half_written = || body.lines().any(|line| line.strip_prefix("cases:").map(str::trim) == Some("table"));
    info.keys.iter().any(|(key, value)| key == "cases" && value.as_deref() == Some("table"))
        || holds_keys(info)
            && body.contains("cases")
            && yaml::parse(body, 1, &mut Vec::new()).map_or_else(is_half_written, is_stated)
}
