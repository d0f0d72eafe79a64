//! Checks the value of a key against its shape in the table of keys.

use super::yaml::{Data, Loss, Node};
use crate::model::keys::{self, Choices, Key, Shape};
use crate::model::number::{exact, from_json};
use crate::model::text::{is_variable, rounded_integer, suggest, variable_at};
use crate::model::{Code, Diagnostic, Keys, TerminalSize};
use serde_json::{Map, Value};
use std::path::{Component, Path};

pub type Read<T> = Result<T, Box<Diagnostic>>;

pub fn invalid(node: &Node, message: impl Into<String>, hint: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Code::InvalidValue, node.line, message).focus(node.text().unwrap_or("\n")).hint(hint))
}

/// The key of this name, or a diagnostic with the nearest one.
pub fn known(table: &'static [Key], name: &str, line: usize) -> Read<&'static Key> {
    keys::find(table, name).ok_or_else(|| {
        let hint = suggest(name, table.iter().map(|key| key.name));
        Box::new(Diagnostic::error(Code::UnknownKey, line, format!("unknown key `{name}`")).focus(name).hint(hint))
    })
}

/// Keeps what was read, and reports what was not.
pub fn keep<T>(read: Read<T>, problems: &mut Vec<Diagnostic>) -> Option<T> {
    read.map_err(|problem| problems.push(*problem)).ok()
}

/// The entries of `node`, which the key `name` wants to be a mapping.
pub fn mapping<'a>(name: &str, node: &'a Node) -> Read<impl Iterator<Item = (&'a str, &'a Node)> + use<'a>> {
    match &node.data {
        Data::Map(_) => Ok(node.entries()),
        Data::Scalar(text, _) if text.contains(['\u{a0}', '：']) => Err(invalid(
            node,
            format!("`{name}` takes a mapping, and this holds a non-breaking space or a full-width colon"),
            "write each key with a plain colon and a plain space: `key: value`",
        )),
        _ => Err(invalid(node, format!("`{name}` takes a mapping"), "write one `key: value` on each line")),
    }
}

/// Reads a mapping whose keys are all in `table`.
pub fn read_all(name: &str, table: &'static [Key], node: &Node, problems: &mut Vec<Diagnostic>) -> Keys {
    let mut keys = Keys::default();
    for (name, value) in keep(mapping(name, node), problems).into_iter().flatten() {
        let entry = known(table, name, value.line).and_then(|key| Ok((key.name, read(key, value)?)));
        keys.0.extend(keep(entry, problems));
    }
    keys
}

pub fn read(key: &Key, node: &Node) -> Read<Value> {
    let name = key.name;
    if node.is_blank() {
        let hint = match key.shape {
            Shape::Output => format!("write `{name}: ''` for no text; text that starts with `#` needs quotes"),
            _ => "give it one, or remove the key; text that starts with `#` needs quotes".to_owned(),
        };
        let problem = Diagnostic::error(Code::MissingValue, node.line, format!("`{name}` has no value"));
        return Err(Box::new(problem.focus(name).hint(hint)));
    }
    Ok(match key.shape {
        Shape::Text => filled(name, node, scalar(name, node)?)?.trim().into(),
        Shape::Verbatim => filled(name, node, verbatim(name, node)?)?.into(),
        Shape::Output => verbatim(name, node)?.into(),
        Shape::Texts => each(name, node, |item| filled(name, item, verbatim(name, item)?))?,
        Shape::Regexes => each(name, node, |item| regex(name, item))?,
        Shape::Regex => regex(name, node)?.into(),
        Shape::Lines if node.text().is_some() => verbatim(name, node)?.into(),
        Shape::Lines => {
            node.items().iter().map(|item| verbatim(name, item)).collect::<Read<Vec<_>>>()?.join("\n").into()
        }
        Shape::Json => {
            match node.text().filter(|text| text.starts_with(['{', '['])).and_then(|text| from_json(text).ok()) {
                Some(written_as_json) => unrounded(name, node).map(|()| written_as_json)?,
                None => json(name, node)?,
            }
        }
        Shape::Commands => {
            let command = |(language, value): (&str, &Node)| {
                Ok((language.to_owned(), filled(language, value, verbatim(language, value)?)?.trim().into()))
            };
            mapping(name, node)?.map(command).collect::<Read<Map<_, _>>>()?.into()
        }
        Shape::Count(_) | Shape::Number if !key.checks.is_empty() && node.text().and_then(variable_at).is_some() => {
            scalar(name, node)?.into()
        }
        Shape::Number => number(name, node)?.into(),
        Shape::Flag => flag(name, node)?.into(),
        Shape::Reason => match flag(name, node) {
            Ok(flag) => flag.into(),
            Err(_) => filled(name, node, scalar(name, node)?)?.trim().into(),
        },
        Shape::Count(most) => count(name, node, most)?.into(),
        Shape::Duration => milliseconds(name, node)?.into(),
        Shape::Terminal => terminal(name, node)?,
        Shape::Words => words(name, node)?.into(),
        Shape::Choice(choices) => choice(name, node, scalar(name, node)?, choices)?.into(),
        Shape::Choices(choices) => {
            let chosen = words(name, node)?.into_iter().map(|word| choice(name, node, word, choices));
            chosen.collect::<Read<Vec<_>>>()?.into()
        }
        Shape::Counts(choices) => {
            let entry = |(word, value): (&str, &Node)| {
                Ok((choice(name, value, word, choices)?.to_owned(), count(word, value, 10_000)?.into()))
            };
            mapping(name, node)?.map(entry).collect::<Read<Map<_, _>>>()?.into()
        }
        Shape::Variables => variables(name, node)?.into(),
        Shape::Special => Value::Null,
    })
}

pub fn scalar<'a>(name: &str, node: &'a Node) -> Read<&'a str> {
    node.text().ok_or_else(|| {
        let hint = match &node.data {
            Data::Map(entries) if entries.len() == 1 && entries[0].1.text().is_some_and(|text| !text.is_empty()) => {
                let (key, value) = (entries[0].0.text().unwrap_or_default(), entries[0].1.text().unwrap_or_default());
                format!("write it in quotes: {}", single_quoted(&format!("{key}: {value}")))
            }
            _ => "text that starts with `[` or `{`, or holds `: `, needs quotes; or use a `|` block".to_owned(),
        };
        invalid(node, format!("`{name}` takes text, and YAML reads this as a list or a mapping"), hint)
    })
}

fn single_quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

pub fn verbatim<'a>(name: &str, node: &'a Node) -> Read<&'a str> {
    let text = scalar(name, node)?;
    let (code, sign, what) = match node.loss {
        Some(Loss::Comment) => (Code::YamlComment, " #", "a comment"),
        Some(Loss::Anchor) => (Code::YamlAnchor, "&", "an anchor"),
        Some(Loss::LineBreaks) => {
            let problem =
                Diagnostic::error(Code::YamlFolded, node.line, format!("YAML joins the lines of `{name}` into one"));
            return Err(Box::new(problem.hint("write `|` after the colon to keep them apart, or `>` to join them")));
        }
        _ => return Ok(text),
    };
    let message = format!("YAML reads `{sign}` as the start of {what}, and drops it from `{name}`");
    Err(Box::new(Diagnostic::error(code, node.line, message).focus(sign).hint("write it in quotes")))
}

fn filled<'a>(name: &str, node: &Node, text: &'a str) -> Read<&'a str> {
    if text.trim().is_empty() {
        return Err(invalid(node, format!("`{name}` is empty"), "give it some text, or remove it"));
    }
    Ok(text)
}

fn each<'a>(name: &str, node: &'a Node, read: impl Fn(&'a Node) -> Read<&'a str>) -> Read<Value> {
    let is_setting = [keys::SETTINGS, keys::POLICY].iter().any(|table| keys::find(table, name).is_some());
    if node.items().is_empty() && !is_setting {
        return Err(invalid(node, format!("`{name}` is empty"), "list at least one text, or remove the key"));
    }
    Ok(node.items().iter().map(read).collect::<Read<Vec<_>>>()?.into())
}

fn regex<'a>(name: &str, node: &'a Node) -> Read<&'a str> {
    let text = filled(name, node, verbatim(name, node)?)?.trim_end_matches('\n');
    check_regex(text).map_err(|cause| {
        invalid(node, format!("`{name}` is no regular expression: {cause}"), "put `\\` before a sign that is text")
    })?;
    Ok(text)
}

/// Says what is wrong with a regular expression in which `${NAME}` may stand.
pub fn check_regex(pattern: &str) -> Result<(), String> {
    let pattern = crate::model::text::substitute(pattern, |_| Some("x".to_owned()));
    regex::Regex::new(&pattern).map(drop).map_err(|error| {
        let text = error.to_string();
        text.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
    })
}

pub fn flag(name: &str, node: &Node) -> Read<bool> {
    match scalar(name, node)?.to_lowercase().as_str() {
        "true" | "yes" => Ok(true),
        "false" | "no" => Ok(false),
        other => Err(invalid(node, format!("`{name}` is a flag, not `{other}`"), "write true or false")),
    }
}

/// False, or the size.
fn terminal(name: &str, node: &Node) -> Read<Value> {
    let text = scalar(name, node)?;
    match (flag(name, node), TerminalSize::parse(text)) {
        (Ok(false), _) => Ok(false.into()),
        (Ok(true), _) => Ok(TerminalSize::DEFAULT.to_string().into()),
        (_, Some(size)) => Ok(size.to_string().into()),
        (_, None) => {
            let (least, most) = TerminalSize::SIDES.into_inner();
            let hint = format!("write columns and rows, each from {least} to {most}, as in 100x30");
            Err(invalid(node, format!("`{text}` is no size of a terminal"), hint))
        }
    }
}

pub fn count(name: &str, node: &Node, most: u64) -> Read<u64> {
    let text = scalar(name, node)?;
    text.parse().ok().filter(|number| *number <= most).ok_or_else(|| {
        invalid(node, format!("`{name}` cannot be `{text}`"), format!("write a whole number from 0 to {most}"))
    })
}

pub fn milliseconds(name: &str, node: &Node) -> Read<u64> {
    const YEAR: f64 = 365.0 * 86_400_000.0;
    let text = scalar(name, node)?;
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale = [("ms", 1.0), ("s", 1e3), ("m", 6e4), ("h", 3.6e6)].iter().find(|(name, _)| *name == unit);
    let length = number.trim().parse::<f64>().ok().zip(scale).map(|(number, (_, scale))| (number * scale).round());
    length.filter(|length| (1.0..YEAR).contains(length)).map(|length| length as u64).ok_or_else(|| {
        invalid(node, format!("`{text}` is no length of time"), "write a number with a unit: 500ms, 30s or 5m")
    })
}

pub fn words<'a>(name: &str, node: &'a Node) -> Read<Vec<&'a str>> {
    let mut words = Vec::new();
    for item in node.items() {
        let text = filled(name, item, scalar(name, item)?)?;
        words.extend(text.split([',', '，', '、']).map(str::trim).filter(|word| !word.is_empty()));
    }
    Ok(words)
}

/// On a fence's opening line, a comma outside braces parts two globs.
pub fn globs_between_commas(node: &Node) -> Node {
    let mut depth = 0;
    let globs = node.text().unwrap_or_default().split(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    });
    Node::new(node.line, Data::List(globs.map(|glob| Node::from_text(node.line, glob.trim())).collect()))
}

pub fn choice(name: &str, node: &Node, word: &str, choices: Choices) -> Read<&'static str> {
    let found = choices.iter().find(|spellings| spellings.iter().any(|each| each.eq_ignore_ascii_case(word)));
    found.map(|spellings| spellings[0]).ok_or_else(|| {
        let hint = suggest(word, choices.iter().map(|spellings| spellings[0]));
        let problem = Diagnostic::error(Code::UnknownValue, node.line, format!("unknown {name} `{word}`"));
        Box::new(problem.focus(word).hint(hint))
    })
}

fn variables(name: &str, node: &Node) -> Read<Map<String, Value>> {
    let pairs: Vec<(&str, Option<&str>)> = match &node.data {
        Data::Map(_) => {
            let pair = |(variable, value): (_, &'_ Node)| -> Read<()> {
                if value.is_blank() {
                    return Err(invalid(
                        value,
                        format!("`{variable}` has no value"),
                        "write '' for an empty one, or null to unset it",
                    ));
                }
                verbatim(variable, value).map(drop)
            };
            node.entries().try_for_each(pair)?;
            let is_set = |value: &&Node| !matches!(value.data, Data::Scalar(_, Value::Null));
            node.entries()
                .map(|(variable, value)| (variable, Some(value).filter(is_set).and_then(Node::text)))
                .collect()
        }
        _ => {
            let wrong = || invalid(node, format!("`{name}` takes variables"), "write `env: {NAME: value}`");
            let pairs = words(name, node)?.into_iter().map(|word| word.split_once('=').ok_or_else(wrong));
            pairs.map(|pair| pair.map(|(variable, value)| (variable, Some(value)))).collect::<Read<_>>()?
        }
    };
    match pairs.iter().find(|(variable, value)| !is_variable(variable) || value.is_some_and(|it| it.contains('\0'))) {
        Some((variable, _)) => Err(invalid(
            node,
            format!("`{variable}` cannot be a variable"),
            "a name has letters, digits and `_`, and a value has no NUL",
        )),
        None => Ok(pairs.into_iter().map(|(variable, value)| (variable.to_owned(), value.into())).collect()),
    }
}

pub fn number(name: &str, node: &Node) -> Read<f64> {
    let text = scalar(name, node)?;
    let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
    number.ok_or_else(|| invalid(node, format!("`{name}` cannot be `{text}`"), "write a number, such as 80 or 0.5"))
}

fn json(name: &str, node: &Node) -> Read<Value> {
    match &node.data {
        _ if node.is_blank() => Err(invalid(node, format!("`{name}` has no value"), "write `null` if that is meant")),
        Data::Scalar(_, Value::String(_)) => Ok(verbatim(name, node)?.into()),
        Data::Scalar(text, typed) => unrounded(name, node).map(|()| exact(text, typed.clone())),
        Data::List(items) => items.iter().map(|item| json(name, item)).collect(),
        Data::Map(_) => node.entries().map(|(name, value)| Ok((name, json(name, value)?))).collect(),
    }
}

/// Refuses a node whose JSON text has an integer that its neighbours could pass for.
fn unrounded(name: &str, node: &Node) -> Read<()> {
    rounded_integer(node.text().unwrap_or_default()).map_or(Ok(()), |integer| {
        let message = format!("`{name}` cannot compare {integer} exactly, since it takes more than 64 bits");
        Err(invalid(node, message, format!("look for it as text, with `{}`", name.replace("-json", "-regex"))))
    })
}

/// Whether a relative path stays inside the folder that it starts from.
pub fn stays_inside(path: &str) -> bool {
    let step = |depth: usize, part| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        _ => None,
    };
    !path.starts_with('~') && Path::new(path).components().try_fold(0, step).is_some()
}

/// Whether a `score` is a JSON pointer. A regular expression needs a group.
pub fn is_json_pointer(score: &str) -> bool {
    score.starts_with('/') && !score.contains('(')
}

/// A length of time as a spec would state it.
pub fn duration(text: &str) -> Result<std::time::Duration, String> {
    let milliseconds = milliseconds("time", &Node::from_text(0, text));
    milliseconds.map(std::time::Duration::from_millis).map_err(|problem| problem.hint.unwrap_or_default())
}
