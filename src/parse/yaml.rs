//! YAML as a tree that keeps each scalar as typed, with its place in the text.
//!
//! serde_yaml gives the tree's shape, its types and its syntax errors, but neither places nor the text of a number.
//! Those come from libyaml's events. It is the grammar that serde_yaml has, so the two readings agree.

use crate::model::{Code, Diagnostic, MAX_NESTING};
use libyaml_safer::{Event, EventData, Parser, ScalarStyle};
use regex::{Captures, Regex};
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::io::Cursor;
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Clone, Debug, Default)]
pub struct Node {
    /// The line in the file.
    pub line: usize,
    pub data: Data,
    /// Something that YAML drops from this value without a word.
    pub loss: Option<Loss>,
    /// The bytes of a scalar, with its tag and its anchor.
    span: Range<usize>,
    /// None for an alias.
    style: Option<ScalarStyle>,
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
    let shape = Shape { depth: 0 }.deserialize(serde_yaml::Deserializer::from_str(text));
    let mut node = shape.map_err(|error| problems.push(syntax_error(text, first_line, &error))).ok()?;
    fill(&mut node, &mut events(text), &mut HashMap::new());
    let starts = text.match_indices('\n').map(|(at, _)| at + 1).collect();
    Placer { text, first_line, starts, problems }.place(&mut node, first_line, None);
    Some(node)
}

/// The events inside the document.
fn events(text: &str) -> impl Iterator<Item = Event> {
    // The parser panics at a block with no last line end, and at a tag that touches a comma, as in `[!, a]`.
    static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"!(<[^\s>]*>|[^\s<,]*),").expect("a valid pattern"));
    let as_word = |tag: &Captures| tag[0].replace('!', "_");
    let input = if text.contains('!') { TAG.replace_all(text, as_word) } else { text.into() };
    let mut parser = Parser::new();
    parser.set_input(Cursor::new(format!("{input}\n")));
    parser.map_while(Result::ok).skip(2)
}

/// Gives each scalar of a tree its span, and its text if it is no string.
fn fill(node: &mut Node, events: &mut impl Iterator<Item = Event>, anchored: &mut HashMap<String, Node>) {
    let Some(event) = events.next() else { return };
    let anchor = match (event.data, &mut node.data) {
        (EventData::Alias { anchor }, _) => {
            *node = Node { style: None, ..anchored.get(&anchor).cloned().unwrap_or_default() };
            None
        }
        (EventData::Scalar { anchor, value, style, .. }, Data::Scalar(text, typed)) => {
            if typed != text.as_str() {
                *text = value;
            }
            node.style = Some(style);
            node.span = event.start_mark.index as usize..event.end_mark.index as usize;
            anchor
        }
        (EventData::SequenceStart { anchor, .. }, Data::List(items)) => {
            items.iter_mut().for_each(|item| fill(item, events, anchored));
            events.next().and(anchor)
        }
        (EventData::MappingStart { anchor, .. }, Data::Map(entries)) => {
            entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(|part| fill(part, events, anchored));
            events.next().and(anchor)
        }
        _ => None,
    };
    anchored.extend(anchor.map(|name| (name, node.clone())));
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
    /// The line of a scalar that stands in the text as it reads.
    fn line_of(&self, node: &Node) -> Option<usize> {
        let value = node.text().filter(|value| !value.is_empty())?;
        let at = node.span.start + self.text.get(node.span.clone())?.rfind(value)?;
        let is_block = matches!(node.style, Some(ScalarStyle::Literal | ScalarStyle::Folded));
        (!is_block).then(|| self.first_line + self.starts.partition_point(|start| *start <= at))
    }

    /// Gives `node` its line and its loss. `line` is that of its key, or else of its parent.
    fn place(&mut self, node: &mut Node, line: usize, key: Option<&Node>) {
        node.line = self.line_of(node).filter(|_| key.is_none()).unwrap_or(line);
        node.loss = node.loss.or_else(|| self.loss(node, key));
        if node.loss == Some(Loss::Tag) {
            let quoted = self.text.lines().nth(node.line - self.first_line).and_then(quoted_line);
            let hint = format!("write it in quotes{}", quoted.map(|line| format!(": {line}")).unwrap_or_default());
            let message = "YAML reads `!` as a tag and drops it";
            self.problems.push(Diagnostic::error(Code::YamlTag, node.line, message).focus("!").hint(hint));
        }
        match &mut node.data {
            Data::Scalar(..) => {}
            Data::List(items) => items.iter_mut().for_each(|item| self.place(item, node.line, None)),
            Data::Map(entries) => {
                self.place_entries(entries, node.line);
                if let (None, Some((first, _))) = (key, entries.first()) {
                    node.line = first.line;
                }
            }
        }
    }

    fn place_entries(&mut self, entries: &mut [(Node, Node)], line: usize) {
        let mut seen = HashSet::new();
        for (key, value) in entries {
            key.line = self.line_of(key).unwrap_or(line);
            let name = key.text().unwrap_or_default();
            if !seen.insert(name.to_owned()) {
                let problem = Diagnostic::error(Code::DuplicateKey, key.line, format!("`{name}` is given twice"));
                self.problems.push(problem.focus(name).hint("keep one; where a key takes several values, list them"));
            }
            self.place(value, key.line, Some(key));
        }
    }

    fn loss(&self, node: &Node, key: Option<&Node>) -> Option<Loss> {
        let (written, after) = self.text.split_at_checked(node.span.end.min(self.text.len()))?;
        let (written, value) = (written.get(node.span.start..)?, node.text()?);
        let is_plain =
            node.style? == ScalarStyle::Plain && !value.is_empty() && (key.is_some() || written.ends_with(value));
        let starts_below =
            |key: &Node| self.text.get(key.span.end..node.span.start).is_some_and(|gap| gap.contains('\n'));
        let is_own_line = |line: &str| line.trim_start().starts_with(|c: char| !"-|&".contains(c));
        match written.chars().next()? {
            '!' if is_plain || key.is_some() => Some(Loss::Tag),
            '&' if is_plain || key.is_some() => Some(Loss::Anchor),
            _ if !is_plain => None,
            _ if after.trim_start_matches([' ', '\t']).starts_with('#') => Some(Loss::Comment),
            _ => {
                (key.is_some_and(starts_below) && written.lines().skip(1).any(is_own_line)).then_some(Loss::LineBreaks)
            }
        }
    }
}

/// Reads the tree, and the type of each scalar.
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
        Ok(Node::from_text(0, value))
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
