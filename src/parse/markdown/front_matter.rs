//! The front matter of a markdown file. Most of it belongs to other tools, and is left alone.

use super::info::language_of;
use super::language::is_session;
use crate::model::{Code, Diagnostic};
use crate::parse::yaml::{self, Data, Node};

const OWN_KEYS: [&str; 2] = ["specrun", "done-criteria"];

#[derive(Debug, Default)]
pub struct FrontMatter {
    /// Where the markdown starts.
    pub end: usize,
    pub keys: Node,
    /// Whether it has a key of specrun's, or a near miss of one.
    pub addresses_specrun: bool,
    /// Why it could not be read, where that is not specrun's business.
    pub unreadable: Option<Diagnostic>,
}

/// The lines between the opening and the closing mark, and the offset after the closing one.
fn block(text: &str, start: usize) -> Option<(&str, Option<usize>)> {
    let mut lines = text[start..].split_inclusive('\n');
    let opening = lines.next()?;
    let mark = opening.trim_end();
    if !matches!(mark, "---" | "+++") {
        return None;
    }
    let (inner, mut at) = (start + opening.len(), start + opening.len());
    for line in lines {
        if line.trim_end() == mark || (mark == "---" && line.trim_end() == "...") {
            return Some((&text[inner..at], Some(at + line.len())));
        }
        // A document may open with a rule. What holds a criterion is markdown, and must not be swallowed.
        let opens_session = line.strip_prefix("```").is_some_and(|info| is_session(&language_of(info)));
        if super::stray::opening_in(line).is_some() || opens_session || super::marker::words_of(line).is_some() {
            break;
        }
        at += line.len();
    }
    Some((&text[inner..at], None))
}

/// The keys that start a line, with their line numbers and values, read without YAML.
fn plain_keys(text: &str, first_line: usize) -> impl Iterator<Item = (usize, &str, &str)> {
    text.lines().enumerate().filter_map(move |(index, line)| {
        let (key, value) = line.split_once([':', '：']).filter(|_| !line.starts_with([' ', '\t', '#']))?;
        let value = value.split(" #").next().unwrap_or(value);
        Some((first_line + index, key.trim().trim_matches(['"', '\'']), value.trim().trim_matches(['"', '\''])))
    })
}

fn own_key_like(key: &str) -> Option<&'static str> {
    let letters = |word: &str| word.to_lowercase().replace(['-', '_', ' '], "");
    let allowed = |own: &str| if own == "specrun" { 1 } else { 2 };
    let close = |own: &&str| strsim::damerau_levenshtein(&letters(key), &letters(own)) <= allowed(own);
    OWN_KEYS.into_iter().filter(|_| key.len() < 20).find(close)
}

pub fn parse(text: &str, problems: &mut Vec<Diagnostic>) -> FrontMatter {
    let mut front = FrontMatter::default();
    let opening = text.len() - text.trim_start().len();
    let Some((inner, end)) = block(text, opening) else { return front };
    let first_line = text[..opening].matches('\n').count() + 2;
    let is_toml = text[opening..].starts_with('+');
    let own_line = plain_keys(inner, first_line).find(|(_, key, _)| own_key_like(key).is_some() && !is_toml);
    front.addresses_specrun = own_line.is_some();

    let Some(end) = end.filter(|_| opening == 0) else {
        if let Some((line, key, _)) = own_line {
            let problem = Diagnostic::error(Code::FrontMatter, line, format!("`{key}` is not inside front matter"));
            problems
                .push(problem.hint("front matter opens with `---` on the file's first line, and closes with `---`"));
        }
        return front;
    };
    front.end = end;
    if is_toml {
        for (line, text) in (first_line..).zip(inner.lines()) {
            let key = text.trim_start_matches([' ', '[']).split(['=', ']', '.']).next().unwrap_or_default();
            if let Some(own) = OWN_KEYS.into_iter().find(|own| key.trim().trim_matches('"').replace('_', "-") == *own) {
                front.addresses_specrun = true;
                let problem = Diagnostic::error(Code::FrontMatter, line, format!("`{own}` is not read in TOML"));
                problems.push(problem.hint("write the front matter as YAML, between `---` lines"));
            }
        }
        // TOML is another tool's, but a high risk must not be lost for being stated there.
        let risk = (first_line..)
            .zip(inner.lines())
            .filter_map(|(line, text)| Some((line, text.split_once('=').filter(|(key, _)| key.trim() == "risk")?.1)));
        let entry = |(line, value): (usize, &str)| {
            (Node::from_text(line, "risk"), Node::from_text(line, value.split('#').next().unwrap_or(value)))
        };
        front.keys = Node::new(first_line, Data::Map(risk.map(entry).collect()));
        return front;
    }
    let mut found = Vec::new();
    match yaml::parse(inner, first_line, &mut found).filter(|node| matches!(node.data, Data::Map(_))) {
        Some(keys) => front.keys = keys,
        None => {
            // `risk: high` must not be lost because a title lacks its quotes.
            let entry = |(line, key, value)| (Node::from_text(line, key), Node::from_text(line, value));
            let entries = plain_keys(inner, first_line).filter(|(_, key, _)| !OWN_KEYS.contains(key)).map(entry);
            front.keys = Node::new(first_line, Data::Map(entries.collect()));
            if let (Some((line, ..)), true) = (own_line, found.is_empty()) {
                let problem = Diagnostic::error(Code::FrontMatter, line, "this front matter is no YAML mapping");
                found.push(problem.hint("write each key with a plain colon and a plain space: `key: value`"));
            }
            front.unreadable = found.first().filter(|_| own_line.is_none()).cloned();
        }
    }
    for (key, value) in front.keys.entries() {
        let Some(own) = own_key_like(key) else { continue };
        front.addresses_specrun = true;
        if own != key {
            let problem = Diagnostic::error(Code::NearMiss, value.line, format!("`{key}` is not read"));
            found.push(problem.focus(key).hint(format!("did you mean `{own}`?")));
        }
    }
    if front.addresses_specrun {
        let owner = |line: usize| front.keys.entries().take_while(|(_, value)| value.line <= line).last();
        let is_ours = |problem: &Diagnostic| {
            problem.code == Code::InvalidYaml
                || problem.code == Code::FrontMatter
                || owner(problem.line).is_none_or(|(key, _)| own_key_like(key).is_some())
        };
        problems.extend(found.into_iter().filter(is_ours));
    }
    front
}

/// The keys that specrun shares with other tools.
pub fn facts(keys: &Node, problems: &mut Vec<Diagnostic>) -> crate::model::FrontMatter {
    let text = |key: &str| keys.get(key).and_then(Node::text).map(|text| text.trim().to_owned());
    let names = keys
        .get("done-criteria")
        .and_then(|node| crate::parse::values::keep(crate::parse::values::words("done-criteria", node), problems));
    let risks = keys
        .entries()
        .filter(|(key, _)| key.eq_ignore_ascii_case("risk"))
        .map(|(_, value)| value.get("level").unwrap_or(value))
        .flat_map(Node::items);
    let risk = risks.filter_map(Node::text).collect::<Vec<_>>().join(" ").to_lowercase();
    crate::model::FrontMatter {
        status: text("status"),
        kind: text("type"),
        is_high_risk: risk.split(|c: char| !c.is_alphabetic()).any(|word| matches!(word, "high" | "critical")),
        done_criteria: names.map(|names| names.into_iter().map(str::to_owned).collect()),
        checks_line: keys.get("done-criteria").or(keys.get("type")).map_or(1, |node| node.line),
    }
}

/// The keys of a file's front matter, or what is wrong with it.
pub fn valid_keys(text: &str) -> Result<Vec<String>, String> {
    let Some((inner, Some(_))) = block(text, 0).filter(|_| text.starts_with('-')) else {
        return Err("it has no YAML front matter".to_owned());
    };
    let mut problems = Vec::new();
    let keys: Vec<String> =
        yaml::parse(inner, 2, &mut problems).iter().flat_map(Node::entries).map(|(key, _)| key.to_owned()).collect();
    match problems.iter().find(|problem| problem.code != Code::YamlTag) {
        Some(problem) => Err(format!("line {}: {}", problem.line, problem.message)),
        None if keys.is_empty() => Err("its front matter has no key".to_owned()),
        None => Ok(keys),
    }
}

/// Warnings for settings that stand beside `specrun:` and not under it. Other tools give these names a plain word.
pub fn misplaced_settings(keys: &Node) -> impl Iterator<Item = Diagnostic> {
    const NAMES: [&str; 6] = ["scope", "out-of-scope", "protect", "policy", "waivers", "delivers"];
    keys.entries().filter(|(key, value)| NAMES.contains(key) && value.text().is_none()).map(|(key, value)| {
        Diagnostic::warning(Code::MisplacedSetting, value.line, format!("specrun does not read `{key}` here"))
            .focus(key)
            .hint("if it is meant for specrun, move it under `specrun:`")
    })
}
