//! A fence's info string: `language role [key=value | key="a value" | flag]...`.

use crate::model::keys::{self, CRITERION};
use crate::model::{Code, Diagnostic, Role};
use crate::parse::yaml::Node;

/// What documentation sites read from a fence. `name` and `copy` are theirs too, but specrun has keys of those names.
#[rustfmt::skip]
const DISPLAY_WORDS: [&str; 22] = [
    "title", "caption", "filename", "frame", "icon", "wrap", "collapse", "expandable",
    "linenums", "linenos", "linenostart", "linenumbers", "line-numbers", "no-line-numbers", "showlinenumbers",
    "startlinenumber", "hl_lines", "highlight", "emphasize-lines", "mark", "ins", "del",
];

#[derive(Debug)]
pub struct Info {
    /// In lower case; empty where the role stands alone.
    pub language: String,
    pub role: Role,
    /// A flag has no value.
    pub keys: Vec<(String, Option<String>)>,
    /// The words that only say how a site shows the block.
    pub display: Vec<(String, Option<String>)>,
    pub has_open_quote: bool,
}

#[derive(Debug)]
pub enum Reading {
    Prose,
    Role(Info),
    NearMiss(NearMiss),
}

#[derive(Debug)]
pub struct NearMiss {
    pub word: String,
    pub meant: &'static str,
    /// It names specrun's keys, or a language and the role, so that it can be no other tool's.
    pub is_certain: bool,
}

impl Info {
    /// What a session with no role stands for, in a file that is read as it is.
    pub fn unmarked() -> Self {
        let keys = ["continues", "sandbox"].map(|flag| (flag.to_owned(), None)).into();
        Self { language: "console".to_owned(), role: Role::Criterion, keys, display: Vec::new(), has_open_quote: false }
    }

    /// The keys as YAML would give them.
    pub fn nodes(&self, line: usize) -> impl Iterator<Item = (&str, bool, Node)> {
        self.keys.iter().map(move |(key, value)| {
            (key.as_str(), value.is_none(), Node::from_text(line, value.as_deref().unwrap_or("true")))
        })
    }
}

impl Reading {
    /// Whether it is a criterion, or can be meant as nothing else.
    pub fn is_criterion(&self) -> bool {
        match self {
            Self::Prose => false,
            Self::Role(info) => info.role == Role::Criterion,
            Self::NearMiss(miss) => miss.is_certain,
        }
    }
}

impl NearMiss {
    pub fn diagnostic(&self, line: usize) -> Diagnostic {
        let Self { word, meant, .. } = self;
        let example = if *meant == "fixture" { "json fixture=PATH".to_owned() } else { format!("sh {meant}") };
        let hint = format!("write the language, a space and the role, as in `{example}`; for prose, remove `{word}`");
        let message = format!("this fence looks like a {meant} but is none, so it would never run");
        Diagnostic::error(Code::NearMiss, line, message).focus(word).hint(hint)
    }
}

/// Splits at spaces outside quotes. Inside double quotes, `\"` is a quote; any other backslash stays.
fn tokens(info: &str) -> (Vec<(String, Option<String>)>, bool) {
    let (mut tokens, mut chars, mut quote) = (Vec::new(), info.chars().peekable(), None);
    while chars.peek().is_some() {
        let (mut key, mut value) = (String::new(), None::<String>);
        while let Some(c) = chars.next() {
            match (c, quote, &mut value) {
                (c, None, _) if c.is_whitespace() => break,
                ('=', None, None) => value = Some(String::new()),
                (c, _, None) => key.push(c),
                ('"' | '\'' | '“', None, Some(text)) if text.is_empty() => {
                    quote = Some(if c == '“' { '”' } else { c })
                }
                (c, Some(closing), _) if c == closing => quote = None,
                ('\\', Some('"'), Some(text)) if chars.next_if_eq(&'"').is_some() => text.push('"'),
                (c, _, Some(text)) => text.push(c),
            }
        }
        if !key.is_empty() || value.is_some() {
            tokens.push((key, value));
        }
    }
    (tokens, quote.is_some())
}

fn role((key, value): &(String, Option<String>)) -> Option<Role> {
    match (key.to_lowercase().as_str(), value) {
        ("criterion", None) => Some(Role::Criterion),
        ("setup", None) => Some(Role::Setup),
        ("teardown", None) => Some(Role::Teardown),
        ("service", None) => Some(Role::Service),
        ("fixture", Some(path)) => Some(Role::Fixture(path.clone())),
        _ => None,
    }
}

/// A title, line numbers, or the lines to highlight, as in `{1,3-5}`.
fn is_display((key, value): &(String, Option<String>)) -> bool {
    let is_range = |c: char| c.is_ascii_digit() || "{},-".contains(c);
    let name = key.trim_start_matches(['{', ':']);
    DISPLAY_WORDS.iter().any(|word| word.eq_ignore_ascii_case(name))
        || value.is_none() && key.contains(['{', '}']) && key.chars().all(is_range)
}

/// The language of a fence with no role, in lower case. Some sites write it as `{.sh}`, `sh{1,2}` or `sh:title`.
pub fn language_of(info: &str) -> String {
    let first = info.trim_start_matches(['{', ' ']).trim_start_matches('.');
    let first = first.split(|c: char| c.is_whitespace() || "{}:".contains(c)).next().unwrap_or_default();
    if first.contains('=') { String::new() } else { first.to_lowercase() }
}

pub fn role_like(word: &str) -> Option<&'static str> {
    let word = word.to_lowercase();
    if word == "criterion" {
        return Some("criterion");
    }
    // Each letter that only one of the two has takes an edit, which spares most words the slow comparison.
    let lacking = |of: &str, other: &str| of.chars().filter(|letter| !other.contains(*letter)).count();
    let within = |role: &str, distance| {
        word.len() < 16
            && word.chars().count() + distance >= role.len()
            && lacking(&word, role) <= distance
            && lacking(role, &word) <= distance
            && (word == role || strsim::damerau_levenshtein(&word, role) <= distance)
    };
    if within("criterion", 2) || within("criteria", 1) {
        return Some("criterion");
    }
    ["setup", "teardown", "service", "fixture"].into_iter().find(|role| within(role, 1))
}

pub fn read(info: &str) -> Reading {
    let (mut tokens, has_open_quote) = tokens(info);
    // The first word is the language, whatever it looks like.
    let display = tokens.extract_if(tokens.len().min(1).., |token| is_display(token)).collect();
    let is_language = |(key, value): &(String, Option<String>)| value.is_none() && role_like(key).is_none();
    let place = usize::from(tokens.first().is_some_and(is_language));
    // `criterion sh` has its words the wrong way round.
    let is_swapped = place == 0 && tokens.get(1).is_some_and(|(key, _)| super::language::body_kind(key).is_some());
    if let Some(role) = tokens.get(place).and_then(role).filter(|_| !is_swapped) {
        let keys = tokens.split_off(place + 1);
        let language = if place == 1 { tokens[0].0.to_lowercase() } else { String::new() };
        return Reading::Role(Info { language, role, keys, display, has_open_quote });
    }
    let is_separator = |c: char| !c.is_alphanumeric();
    let words: Vec<&str> = tokens
        .iter()
        .flat_map(|(key, _)| key.split(is_separator).chain([key.as_str()]))
        .filter(|w| !w.is_empty())
        .collect();
    // A title such as `rust:src/setup.rs` names a file, not a role.
    let names_file = |word: &str| {
        tokens.iter().any(|(key, _)| key.contains(&format!("{word}.")) || key.contains('/') && key.contains(word))
    };
    let meant = words.iter().filter(|word| !names_file(word)).filter_map(|word| Some((*word, role_like(word)?)));
    let as_value = tokens.iter().filter(|(key, _)| matches!(key.as_str(), "role" | "type" | "kind"));
    let as_value = as_value.filter_map(|(_, value)| value.as_deref()).filter_map(|word| Some((word, role_like(word)?)));
    if let Some((word, meant)) = meant.chain(as_value).min_by_key(|(_, meant)| *meant != "criterion") {
        let has_language =
            words.iter().any(|word| !matches!(*word, "http" | "browser") && super::language::body_kind(word).is_some());
        let is_certain = meant == "criterion" && (has_language || tokens.iter().any(|(key, _)| key == "covers"));
        return Reading::NearMiss(NearMiss { word: word.to_owned(), meant, is_certain });
    }
    // Other tools give fences keys too, and these few are common among them.
    let is_ours = |key: &str| {
        keys::find(CRITERION, key).is_some()
            && !matches!(key, "file" | "text" | "run" | "copy" | "tests" | "suite" | "artifacts" | "wait")
            && !crate::model::HttpOptions::KEYS.contains(&key)
    };
    match tokens.iter().skip(place).filter(|(key, _)| is_ours(key)).min_by_key(|(key, _)| key != "covers") {
        Some((key, _)) => {
            Reading::NearMiss(NearMiss { word: key.clone(), meant: "criterion", is_certain: key == "covers" })
        }
        None => Reading::Prose,
    }
}
