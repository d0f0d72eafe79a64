//! YAML as a tree that keeps each scalar as typed, with its place in the text.
//!
//! serde_yaml gives either a scalar's type or its text, so the text is read twice: once for the tree's shape and
//! types, then again, guided by that shape, for the words. Its values carry no spans, but a scalar that stands
//! verbatim in the input is borrowed from it, and the address gives its offset.

use crate::model::{Code, Diagnostic, MAX_NESTING};
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::Value;
use std::collections::HashSet;
use std::fmt;

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The line in the file.
    pub line: usize,
    pub data: Data,
    /// Something that YAML drops from this value without a word.
    pub loss: Option<Loss>,
    offset: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Data {
    /// The text as typed, and what YAML takes it for.
    Scalar(String, Value),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Default for Data {
    fn default() -> Self {
        Self::Scalar(String::new(), Value::Null)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    Tag,
    Anchor,
    Comment,
    /// Those between lines that stand under their key, as in a block that lacks its `|`.
    LineBreaks,
}

impl Node {
    pub fn new(line: usize, data: Data) -> Self {
        Self { line, data, ..Self::default() }
    }

    pub fn from_text(line: usize, text: &str) -> Self {
        Self::new(line, Data::Scalar(text.to_owned(), text.into()))
    }

    pub fn text(&self) -> Option<&str> {
        match &self.data {
            Data::Scalar(text, _) => Some(text),
            _ => None,
        }
    }

    /// Whether nothing at all was written, as in `stdout:`.
    pub fn is_blank(&self) -> bool {
        matches!(&self.data, Data::Scalar(text, Value::Null) if text.is_empty())
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Node)> {
        let entries = match &self.data {
            Data::Map(entries) => entries.as_slice(),
            _ => &[],
        };
        entries.iter().map(|(key, value)| (key.text().unwrap_or_default(), value))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// The items of a list; anything else is a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.data {
            Data::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }
}

/// Reads YAML that starts on `first_line` of its file. Duplicate keys and tags go to `problems`.
pub fn parse(text: &str, first_line: usize, problems: &mut Vec<Diagnostic>) -> Option<Node> {
    // The YAML scanner takes quadratic time to get through brackets that never close.
    let open_brackets = text.bytes().scan(0usize, |open, byte| {
        *open = open.saturating_add_signed(isize::from(b"[{".contains(&byte)) - isize::from(b"]}".contains(&byte)));
        Some(*open)
    });
    if open_brackets.max() > Some(32 * MAX_NESTING) {
        problems.push(
            Diagnostic::error(Code::InvalidYaml, first_line, format!("this YAML nests more than {MAX_NESTING} deep"))
                .hint("flatten it"),
        );
        return None;
    }
    let read = Shape { depth: 0 }.deserialize(serde_yaml::Deserializer::from_str(text)).and_then(|mut node| {
        if text.lines().any(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')) {
            Words { node: &mut node, source: text }.deserialize(serde_yaml::Deserializer::from_str(text))?;
        }
        Ok(node)
    });
    match read {
        Ok(mut node) => {
            let starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
            Placer { text, first_line, starts, problems }.place(&mut node, first_line, None, text.len());
            Some(node)
        }
        Err(error) => {
            problems.push(syntax_error(text, first_line, &error));
            None
        }
    }
}

/// Quotes the value on a `key: value` or `- value` line.
pub fn quoted_line(line: &str) -> Option<String> {
    let line = line.trim();
    let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let (head, value) = match line.strip_prefix("- ") {
        Some(value) => ("-".to_owned(), value),
        None => line.split_once(": ").filter(|(key, _)| is_key(key)).map(|(key, value)| (format!("{key}:"), value))?,
    };
    Some(format!("{head} '{}'", value.trim().replace('\'', "''")))
}

fn syntax_error(text: &str, first_line: usize, error: &serde_yaml::Error) -> Diagnostic {
    let lines: Vec<&str> = text.lines().collect();
    let reported = error.location().map_or(0, |place| place.line().saturating_sub(1));
    let reported = reported.min(lines.len().saturating_sub(1));
    let is_valid = |yaml: &str| serde_yaml::from_str::<de::IgnoredAny>(yaml).is_ok();
    // An open quote or bracket is noticed only lines later, so look back for a line that quotes would mend.
    let mended = (0..=reported).rev().take(20).find_map(|index| {
        let line = lines.get(index)?;
        let quoted = quoted_line(line).filter(|_| !is_valid(line.trim()))?;
        Some((index, format!("write it in quotes: {quoted}")))
    });
    let (index, hint) = mended.unwrap_or_else(|| {
        let hint = match lines.get(reported) {
            Some(line) if line.contains('\u{a0}') => "this line holds a non-breaking space; type a plain one",
            Some(line) if line.contains('\t') => "indent with spaces, not tabs",
            _ => "check the indentation, and put text that holds `: ` or starts with a sign in quotes",
        };
        (reported, hint.to_owned())
    });
    let cause = error.to_string();
    let cause = cause.split(" at line ").next().unwrap_or(&cause);
    Diagnostic::error(Code::InvalidYaml, first_line + index, format!("invalid YAML: {cause}")).hint(hint)
}

struct Placer<'a> {
    text: &'a str,
    first_line: usize,
    starts: Vec<usize>,
    problems: &'a mut Vec<Diagnostic>,
}

impl Placer<'_> {
    fn line_at(&self, offset: usize) -> usize {
        self.first_line + self.starts.partition_point(|start| *start <= offset)
    }

    /// Gives `node` its line and its loss. `key_end` is where its key ends, and `end` where the next key starts.
    fn place(&mut self, node: &mut Node, line: usize, key_end: Option<usize>, end: usize) {
        node.line = if key_end.is_some() { line } else { node.offset.map_or(line, |at| self.line_at(at)) };
        if let (None, Data::Scalar(value, _)) = (node.loss, &node.data) {
            let after_key = key_end.and_then(|at| self.text.get(at..end));
            node.loss = match (after_key, node.offset) {
                (Some(rest), offset) => self.loss_after_key(rest, value, offset),
                (None, Some(at)) => self.loss_around(at, value),
                (None, None) => None,
            };
        }
        if node.loss == Some(Loss::Tag) {
            let quoted = self.text.lines().nth(node.line - self.first_line).and_then(quoted_line);
            let hint = format!("write it in quotes{}", quoted.map(|line| format!(": {line}")).unwrap_or_default());
            let message = "YAML reads `!` as a tag and drops it";
            self.problems.push(Diagnostic::error(Code::YamlTag, node.line, message).focus("!").hint(hint));
        }
        match &mut node.data {
            Data::Scalar(..) => {}
            Data::List(items) => items.iter_mut().for_each(|item| self.place(item, node.line, None, end)),
            Data::Map(entries) => {
                self.place_entries(entries, node.line, end);
                if let (None, Some((first, _))) = (key_end, entries.first()) {
                    node.line = first.line;
                }
            }
        }
    }

    fn place_entries(&mut self, entries: &mut [(Node, Node)], line: usize, end: usize) {
        let ends: Vec<usize> = entries.iter().skip(1).map(|(key, _)| key.offset.unwrap_or(end)).chain([end]).collect();
        let mut seen = HashSet::new();
        for ((key, value), end) in entries.iter_mut().zip(ends) {
            key.line = key.offset.map_or(line, |at| self.line_at(at));
            let name = key.text().unwrap_or_default();
            if !seen.insert(name.to_owned()) {
                let problem = Diagnostic::error(Code::DuplicateKey, key.line, format!("`{name}` is given twice"));
                self.problems.push(problem.focus(name).hint("keep one; where a key takes several values, list them"));
            }
            self.place(value, key.line, key.offset.map(|at| at + name.len()), end);
        }
    }

    fn loss_after_key(&self, rest: &str, value: &str, offset: Option<usize>) -> Option<Loss> {
        let written = rest.trim_start_matches(['"', '\'']).trim_start().strip_prefix(':')?.trim_start();
        match (written.chars().next()?, offset) {
            ('!', _) => Some(Loss::Tag),
            ('&', _) => Some(Loss::Anchor),
            ('"' | '\'' | '|' | '>' | '*', _) => None,
            (_, Some(at)) => self.loss_around(at, value),
            // A plain scalar over several lines: a comment can only follow its last word.
            (_, None) => {
                let last = value.split_whitespace().last()?;
                let cut = |line: &str| line.split_once(" #").is_some_and(|(kept, _)| kept.trim_end().ends_with(last));
                let starts_below = rest[..rest.len() - written.len()].contains('\n');
                let is_own_line = |line: &str| line.trim_start().starts_with(|c: char| !"-|&#".contains(c));
                let is_block = starts_below
                    && written.lines().skip(1).any(|line| is_own_line(line) && value.contains(line.trim()));
                written.lines().any(cut).then_some(Loss::Comment).or(is_block.then_some(Loss::LineBreaks))
            }
        }
    }

    fn loss_around(&self, at: usize, value: &str) -> Option<Loss> {
        let before = self.text[..at].trim_end_matches([' ', '\t']);
        let word_before = before.rsplit([' ', '\n', '[', ',']).take(1).next().unwrap_or_default();
        let after = &self.text[at + value.len()..];
        if before.len() < at && word_before.starts_with('!') {
            Some(Loss::Tag)
        } else if before.len() < at && word_before.starts_with('&') {
            Some(Loss::Anchor)
        } else {
            let is_cut = after.starts_with([' ', '\t']) && after.trim_start_matches([' ', '\t']).starts_with('#');
            is_cut.then_some(Loss::Comment)
        }
    }
}

/// The first reading: the tree, and the type of each scalar.
#[derive(Clone, Copy)]
struct Shape {
    depth: usize,
}

impl Shape {
    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth >= MAX_NESTING {
            return Err(E::custom(format!("it nests more than {MAX_NESTING} deep")));
        }
        Ok(Self { depth: self.depth + 1 })
    }
}

fn typed<E>(value: impl Into<Value>) -> Result<Node, E> {
    Ok(Node::new(0, Data::Scalar(String::new(), value.into())))
}

impl<'de> DeserializeSeed<'de> for Shape {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Node, D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Shape {
    type Value = Node;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("any YAML")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        typed(value)
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        typed(value)
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        typed(value)
    }

    fn visit_i128<E>(self, value: i128) -> Result<Node, E> {
        typed(value as f64)
    }

    fn visit_u128<E>(self, value: u128) -> Result<Node, E> {
        typed(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        if value.is_finite() { typed(value) } else { typed(value.to_string()) }
    }

    fn visit_str<E>(self, value: &str) -> Result<Node, E> {
        typed(value)
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        typed(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        typed(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Node, A::Error> {
        let (inner, mut items) = (self.deeper()?, Vec::new());
        while let Some(item) = input.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Node::new(0, Data::List(items)))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Node, A::Error> {
        let (inner, mut entries) = (self.deeper()?, Vec::new());
        while let Some(entry) = input.next_entry_seed(inner, inner)? {
            entries.push(entry);
        }
        Ok(Node::new(0, Data::Map(entries)))
    }

    fn visit_enum<A: EnumAccess<'de>>(self, input: A) -> Result<Node, A::Error> {
        let (_, content) = input.variant::<String>()?;
        Ok(Node { loss: Some(Loss::Tag), ..content.newtype_variant_seed(self)? })
    }
}

/// The second reading: the text and offset of each scalar in a tree that is already known.
struct Words<'a> {
    node: &'a mut Node,
    source: &'a str,
}

impl<'de> DeserializeSeed<'de> for Words<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        match self.node.data {
            Data::Scalar(..) => input.deserialize_str(self),
            Data::List(_) => input.deserialize_seq(self),
            Data::Map(_) => input.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Words<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the same YAML as before")
    }

    fn visit_borrowed_str<E: de::Error>(self, value: &'de str) -> Result<(), E> {
        let offset = (value.as_ptr() as usize).wrapping_sub(self.source.as_ptr() as usize);
        let is_there = self.source.get(offset..).is_some_and(|rest| rest.starts_with(value));
        self.node.offset = (is_there && !value.is_empty()).then_some(offset);
        self.visit_str(value)
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        if let Data::Scalar(text, _) = &mut self.node.data {
            value.clone_into(text);
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<(), A::Error> {
        if let Data::List(items) = &mut self.node.data {
            for node in items {
                input.next_element_seed(Words { node, source: self.source })?;
            }
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<(), A::Error> {
        if let Data::Map(entries) = &mut self.node.data {
            let source = self.source;
            for (key, value) in entries {
                input.next_entry_seed(Words { node: key, source }, Words { node: value, source })?;
            }
        }
        Ok(())
    }
}
