//! The edits that `done` makes to a spec: `pending` goes, and the front matter says that it is done.

use super::rewrite::{Replacement, apply};
use crate::model::{Criterion, Spec};
use crate::parse::markdown::marker;
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern")
}

/// One word of a fence's info string, with the space before it.
static INFO_WORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\s*([^\s=]+)(=(?:"(?:\\"|[^"])*"|'[^']*'|“[^”]*”)?\S*)?"#));

/// What gives TOML and YAML's flow style their shape, and the strings and comments in which it means nothing.
static PUNCTUATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#""""(?s:\\.|[^\\])*?"{3,5}|'''(?s:.)*?'{3,5}|\B"(?s:\\.|[^"\\])*"|\B'[^']*'|\B#.*|[\[\]{},\n]"#)
});

/// The entries of TOML (`"\n"`, 0) or of a flow mapping (`","`, 1), without the space around them.
fn entries_of(text: &str, separator: &str, level: usize) -> Vec<Range<usize>> {
    let (mut found, mut depth, mut start) = (Vec::new(), 0usize, 0);
    for mark in PUNCTUATION.find_iter(text) {
        let (opens, closes) = (matches!(mark.as_str(), "[" | "{"), matches!(mark.as_str(), "]" | "}"));
        if depth == level && (mark.as_str() == separator || closes) {
            let entry = text[start..mark.start()].trim_end();
            let end = start + entry.len();
            found.push(end - entry.trim_start_matches([' ', '\t', '\r', '\n', '>']).len()..end);
            start = mark.end();
        } else if opens && depth + 1 == level {
            start = mark.end();
        }
        depth = (depth + usize::from(opens)).saturating_sub(usize::from(closes));
    }
    found.retain(|entry| !entry.is_empty());
    found
}

fn has_key(entry: &str, key: &str) -> bool {
    entry.split_once([':', '=']).is_some_and(|(name, _)| name.trim_end().trim_matches(['"', '\'']) == key)
}

/// Whether a line of YAML is more than space or a comment.
fn has_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

fn is_flow(yaml: &str) -> bool {
    yaml.lines().find(|line| has_content(line)).is_some_and(|line| line.trim_start().starts_with('{'))
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// How many of the lines after a key's own belong to its value.
fn continuation(own: &str, after: &[&str]) -> usize {
    let is_inside = |line: &&&str| {
        !has_content(line) || indent_of(line).len() > indent_of(own).len() || line.trim_start().starts_with("- ")
    };
    let inside: Vec<&&str> = after.iter().take_while(is_inside).collect();
    // In a block scalar, a line that starts with `#` is text.
    let is_block = own.split_once(':').is_some_and(|(_, value)| value.trim_start().starts_with(['|', '>']));
    let is_text = |line: &str| is_block && !line.trim().is_empty() && indent_of(line).len() > indent_of(own).len();
    inside.iter().rposition(|line| has_content(line) || is_text(line)).map_or(0, |last| last + 1)
}

/// The spec's text without `pending` on these criteria.
pub fn without_pending(spec: &Spec, criteria: &[&Criterion]) -> String {
    let lines: Vec<&str> = spec.text.split_inclusive('\n').collect();
    let is_default = spec.settings.defaults.get("pending").is_some_and(|pending| pending != false);
    let edits = |criterion: &&Criterion| [unpend_info(&lines, criterion, is_default), unpend_body(&lines, criterion)];
    let replacements: Vec<Replacement> = criteria.iter().flat_map(edits).flatten().collect();
    apply(&spec.text, &mut replacements.iter().collect::<Vec<_>>())
}

fn unpend_info(lines: &[&str], criterion: &Criterion, is_default: bool) -> Option<Replacement> {
    let own_lines = criterion.fence.key_lines();
    let mut text = lines.get(own_lines.start - 1..own_lines.end - 1)?.concat();
    if criterion.fence.is_unmarked {
        // It has no place for a key, and the default that makes it pending is the project's to remove.
        return None;
    }
    let words = match criterion.fence.marker {
        Some(_) => marker_words_in(&text)?,
        None => 0..text.trim_end().len(),
    };
    let own = INFO_WORD.captures_iter(&text[words.clone()]).find(|word| &word[1] == "pending");
    let own = own.map(|word| words.start + word.get_match().start()..words.start + word.get_match().end());
    let end = words.end;
    // A default cannot be taken from one block, so the block says the opposite.
    text.replace_range(own.or(is_default.then_some(end..end))?, if is_default { " pending=false" } else { "" });
    Some(Replacement { lines: own_lines, text })
}

/// The bytes of the marker in these lines, without its end.
fn marker_words_in(lines: &str) -> Option<Range<usize>> {
    let mut comments = lines.rmatch_indices("<!--");
    let (start, length) = comments.find_map(|(at, _)| Some((at, marker::words_of(&lines[at..])?.1)))?;
    let inner = &lines[..start + length - "-->".len()];
    Some(start..inner.strip_suffix(" -").unwrap_or(inner).trim_end().len())
}

fn unpend_body(lines: &[&str], criterion: &Criterion) -> Option<Replacement> {
    let first = criterion.line() + 1;
    let line = *criterion.key_lines.get("pending").filter(|line| **line >= first)?;
    let body: Vec<&str> = criterion.fence.body.lines().collect();
    if !is_flow(&criterion.fence.body) {
        let more = continuation(body.get(line - first)?, &body[line - first + 1..]);
        return Some(Replacement { lines: line..line + more + 1, text: String::new() });
    }
    let mut text = lines.get(first - 1..first - 1 + body.len())?.concat();
    let entries = entries_of(&text, ",", 1);
    let at = entries.iter().position(|entry| has_key(&text[entry.clone()], "pending"))?;
    let with_comma = match entries.get(at + 1) {
        Some(next) => entries[at].start..next.start,
        None => entries[at.checked_sub(1)?].end..entries[at].end,
    };
    text.replace_range(with_comma, "");
    Some(Replacement { lines: first..first + body.len(), text })
}

/// Where the keys of the front matter stand, and whether they are TOML.
fn front_matter(text: &str) -> Option<(Range<usize>, bool)> {
    let front = crate::parse::markdown::front_matter::parse(text, &mut Vec::new());
    let block = &text[..front.end];
    let inner = block.find('\n')? + 1..block.trim_end().rfind('\n')? + 1;
    let is_toml = block.starts_with('+');
    // Text between two rules is no front matter, and must not get keys put into it.
    let is_prose = || {
        let yaml = &text[inner.clone()];
        let is_list = yaml.lines().find(|line| has_content(line)).is_some_and(|line| line.starts_with("- "));
        is_list || front.keys.entries().next().is_none() && !is_flow(yaml) && yaml.lines().any(has_content)
    };
    (is_toml || !is_prose()).then_some((inner, is_toml))
}

/// The text with these keys set in its front matter, which is made if there is none.
pub fn with_front_matter(text: &str, entries: &[(&str, &str)]) -> String {
    let ending =
        if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let Some((range, is_toml)) = front_matter(text) else {
        let keys = entries.iter().fold(String::new(), |keys, (key, value)| set_in_block(&keys, key, value, ending));
        return format!("---{ending}{keys}---{ending}{text}");
    };
    let keys = entries.iter().fold(text[range.clone()].to_owned(), |keys, (key, value)| match is_toml {
        true => set_in_toml(keys, key, value, ending),
        false if is_flow(&keys) => set_in_flow(keys, key, value),
        false => set_in_block(&keys, key, value, ending),
    });
    [&text[..range.start], &keys, &text[range.end..]].concat()
}

/// Whether `new` has these entries, and all else that the front matter of `old` held. What was no YAML cannot tell.
pub fn reads_back(old: &str, new: &str, entries: &[(&str, &str)]) -> bool {
    let read = |text: &str| {
        let (range, _) = front_matter(text).filter(|(_, is_toml)| !is_toml)?;
        serde_yaml::from_str::<serde_yaml::Mapping>(&text[range]).ok()
    };
    read(old).is_none_or(|mut expected| {
        expected.extend(entries.iter().map(|(key, value)| ((*key).into(), (*value).into())));
        read(new) == Some(expected)
    })
}

/// The `result` in the front matter, where `done` did not write it.
pub fn foreign_result(text: &str) -> Option<String> {
    let (range, _) = front_matter(text).filter(|(_, is_toml)| !is_toml)?;
    let result = serde_yaml::from_str::<serde_json::Value>(&text[range]).ok()?.get("result")?.clone();
    let is_own = |text: &str| text.is_empty() || text.starts_with("accepted") || text.starts_with("forced by ");
    (!result.is_null() && !result.as_str().is_some_and(is_own)).then(|| result.to_string())
}

fn quoted(value: &str) -> String {
    serde_json::Value::from(value).to_string()
}

/// A key's entry with another value. Its spelling, its spacing and a comment after it stay.
fn with_value(entry: &str, value: &str) -> String {
    let (name, old) = entry.split_at(entry.find([':', '=']).map_or(0, |at| at + 1));
    let comment = PUNCTUATION.find_iter(old).find(|mark| mark.as_str().starts_with('#') && mark.end() == old.len());
    let comment = comment.map_or("", |mark| &old[old[..mark.start()].trim_end().len()..]);
    let gap = Some(indent_of(old)).filter(|gap| !gap.is_empty()).unwrap_or(" ");
    format!("{name}{gap}{value}{comment}")
}

fn set_in_block(yaml: &str, key: &str, value: &str, ending: &str) -> String {
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || " .,-".contains(c));
    let value = if is_plain { value.to_owned() } else { quoted(value) };
    let lines: Vec<&str> = yaml.split_inclusive('\n').collect();
    let indent = lines.iter().find(|line| has_content(line)).map_or("", |line| indent_of(line));
    let Some(at) = lines.iter().position(|line| line.strip_prefix(indent).is_some_and(|own| has_key(own, key))) else {
        return format!("{yaml}{indent}{key}: {value}{ending}");
    };
    let rest = &lines[at + 1 + continuation(lines[at], &lines[at + 1..])..];
    format!("{}{}{ending}{}", lines[..at].concat(), with_value(lines[at].trim_end(), &value), rest.concat())
}

fn set_in_flow(mut yaml: String, key: &str, value: &str) -> String {
    let (entries, new) = (entries_of(&yaml, ",", 1), format!("{}: {}", quoted(key), quoted(value)));
    match (entries.iter().find(|entry| has_key(&yaml[(*entry).clone()], key)), entries.last()) {
        (Some(own), _) => yaml.replace_range(own.clone(), &with_value(&yaml[own.clone()], &quoted(value))),
        (None, Some(last)) => yaml.insert_str(last.end, &format!(", {new}")),
        (None, None) => yaml = yaml.replacen('{', &format!("{{{new}"), 1),
    }
    yaml
}

fn set_in_toml(mut toml: String, key: &str, value: &str, ending: &str) -> String {
    let entries = entries_of(&toml, "\n", 0);
    // What follows a table's header belongs to that table.
    let end = entries.iter().map(|entry| entry.start).find(|at| toml[*at..].starts_with('[')).unwrap_or(toml.len());
    match entries.into_iter().find(|entry| entry.start < end && has_key(&toml[entry.clone()], key)) {
        Some(own) => toml.replace_range(own.clone(), &with_value(&toml[own], &quoted(value))),
        None => toml.insert_str(end, &format!("{key} = {}{ending}", quoted(value))),
    }
    toml
}
