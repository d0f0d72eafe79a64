//! A block to be written for an id or a statement, and its text.

use super::page::Page;
use super::rewrite::Replacement;
use crate::model::{Criterion, Definition, Spec, Statement};
use crate::parse::markdown::info::{Reading, language_of};
use crate::parse::markdown::marker::words_of;
use crate::parse::yaml::{self, Node};

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Id(&'a Definition),
    Statement(&'a Statement),
}

impl<'a> Subject<'a> {
    pub fn id(self) -> &'a str {
        match self {
            Self::Id(definition) => &definition.id,
            Self::Statement(statement) => &statement.id,
        }
    }

    pub fn line(self) -> usize {
        match self {
            Self::Id(definition) => definition.line,
            Self::Statement(statement) => statement.line,
        }
    }
}

#[derive(Clone, Copy)]
pub struct NewBlock<'a> {
    pub subject: Subject<'a>,
    /// The file that has the subject. It may be the spec that gets the block.
    pub document: &'a Spec,
    /// The path from the folder of that spec to `document`.
    pub link: &'a str,
    pub language: &'a str,
    pub body: &'a str,
}

/// A new block with the keys that tie it to its subject.
pub struct Keyed<'a> {
    pub block: NewBlock<'a>,
    pub id: String,
    pub covers: String,
    pub is_pitfall: bool,
    /// Its role goes in a comment, as those of its neighbours do.
    pub has_marker: bool,
}

impl Keyed<'_> {
    /// For a block that stands right under its subject.
    pub fn compact(&self) -> String {
        self.text(&key("covers", &self.covers), "")
    }

    /// For any other. A rendered page hides the opening line, so the body says what it covers if it can.
    pub fn labelled(&self) -> String {
        if self.block.language != "yaml" || self.block.body.trim_start().starts_with('{') {
            return self.compact();
        }
        let is_plain = self.covers.chars().all(|c| c.is_alphanumeric() || "-_./:".contains(c));
        let value = if is_plain { self.covers.clone() } else { serde_json::json!([self.covers]).to_string() };
        self.text("", &format!("covers: {value}\n"))
    }

    fn text(&self, covers: &str, first_lines: &str) -> String {
        let level = if self.is_pitfall { " level=pitfall" } else { "" };
        let keys = format!("{}{covers}{level}", key("id", &self.id));
        let (language, body) = (self.block.language, format!("{first_lines}{}", self.block.body));
        match marker(&keys).filter(|_| self.has_marker) {
            Some(marker) => marker + &fence(language, &body),
            None => fence(&format!("{language} criterion{keys}"), &body),
        }
    }
}

fn key(name: &str, value: &str) -> String {
    match value.is_empty() || value.contains(|c: char| c.is_whitespace() || "\"'“".contains(c)) {
        true => format!(" {name}=\"{}\"", value.replace('"', "\\\"")),
        false => format!(" {name}={value}"),
    }
}

/// None where a key would end the comment.
fn marker(keys: &str) -> Option<String> {
    (!keys.contains("-->")).then(|| format!("<!-- specrun: criterion{keys} -->\n"))
}

fn fence(info: &str, body: &str) -> String {
    // The opening line of a fence of backticks cannot hold one.
    let mark = if info.contains('`') { '~' } else { '`' };
    let longest = body.lines().map(|line| line.trim_start().chars().take_while(|c| *c == mark).count()).max();
    let marks = mark.to_string().repeat(longest.unwrap_or(0).max(2) + 1);
    let body: String = body.lines().flat_map(|line| [line, "\n"]).collect();
    format!("{marks}{info}\n{body}{marks}\n")
}

pub fn indented(text: &str, indent: &str) -> String {
    text.lines().flat_map(|line| [if line.is_empty() { indent.trim_end() } else { indent }, line, "\n"]).collect()
}

/// An empty pending block, with the new block's language and body. It keeps its keys but for `pending`.
/// None if one of them cannot be written on the opening line.
pub fn filled(page: &Page<'_>, empty: &Criterion, block: &NewBlock<'_>) -> Option<Replacement> {
    let raw = page.outline.fences().find(|fence| fence.line == empty.line())?;
    let Reading::Role(info) = raw.reading() else { return None };
    let mut keys = String::new();
    for (name, value) in info.keys.iter().chain(&info.display).filter(|(name, _)| name != "pending") {
        keys += &value.as_ref().map_or_else(|| format!(" {name}"), |value| key(name, value));
    }
    let body = yaml::parse(&raw.body, raw.line + 1, &mut Vec::new());
    for (name, node) in body.iter().flat_map(Node::entries).filter(|(name, _)| *name != "pending") {
        let values: Vec<&str> = node.items().iter().map(Node::text).collect::<Option<_>>()?;
        keys += &key(name, Some(values.join(",")).filter(|value| !value.contains('\n'))?.as_str());
    }
    let margin = |line: usize| page.line(line).split(raw.mark).next().unwrap_or_default();
    let (mut first, mut lead, mut info) = (raw.line, String::new(), format!("{} criterion{keys}", block.language));
    if let Some(lines) = raw.role_marker().map(|marker| &marker.lines) {
        // What shares the marker's lines, or stands between it and the fence, stays.
        let old: String = lines.clone().map(|line| page.line(line)).collect();
        let mut comments = old.rmatch_indices("<!--");
        let (start, length) = comments.find_map(|(at, _)| Some((at, words_of(&old[at..])?.1)))?;
        let between: String = (lines.end..raw.line).map(|line| page.line(line)).collect();
        lead = [&old[..start], marker(&keys)?.trim_end(), &old[start + length..], &between].concat().replace('\r', "");
        let shown = raw.info.strip_prefix(&language_of(&raw.info)).unwrap_or_default().trim_start();
        (first, info) = (lines.start, format!("{} {shown}", block.language).trim_end().to_owned());
    }
    let text = fence(&info, block.body);
    let (opening, rest) = text.split_once('\n')?;
    let text = format!("{lead}{}{opening}\n{}", margin(raw.line), indented(rest, margin(raw.end_line)));
    Some(Replacement { lines: first..raw.end_line + 1, text: text.replace('\n', page.ending_at(raw.line)) })
}
