//! A markdown file as the flat list of its headings, paragraphs, tables and fences.

use super::info::{self, Info, Reading};
use super::marker::{self, Marker};
use crate::model::{Code, Diagnostic, MAX_NESTING};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::borrow::Cow;
use std::ops::Range;

/// Marks in a `Line`: where bold starts and ends, and where a link or struck text starts.
pub const BOLD: char = '\u{2}';
pub const BOLD_END: char = '\u{3}';
pub const OPAQUE: char = '\u{4}';
/// HTML that only dresses text.
const FORMATTING: [&str; 16] =
    ["a", "span", "em", "i", "u", "sub", "sup", "code", "kbd", "font", "small", "mark", "ins", "p", "div", "img"];
/// Fills the further bytes of a space that was made a plain one, so that offsets hold.
const FILLER: char = '\u{1}';

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub blocks: Vec<Block>,
    pub items: Vec<Item>,
    pub comments: Vec<Range<usize>>,
    pub inline_code: Vec<Range<usize>>,
    /// The lines of raw HTML, comments aside.
    pub html: Vec<Line>,
    /// Each with its block and its line.
    pub markup: Vec<(usize, usize, Markup)>,
    line_starts: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Item {
    /// The item that holds it.
    pub parent: Option<usize>,
    /// As it is rendered, in a numbered list.
    pub number: Option<u64>,
    pub end_line: usize,
}

/// What a `Line` does not show.
#[derive(Clone, Debug)]
pub enum Markup {
    Struck(String),
    Link(String),
}

#[derive(Clone, Debug)]
pub struct Block {
    pub content: Content,
    /// The list item that holds it.
    pub item: Option<usize>,
    pub opens_item: bool,
}

#[derive(Clone, Debug)]
pub enum Content {
    Heading(usize, Line),
    Paragraph(Vec<Line>),
    /// The header, then the rows.
    Table(Vec<Row>),
    Fence(RawFence),
    /// A rule or an indented code block.
    Other,
}

#[derive(Clone, Debug, Default)]
pub struct Line {
    pub number: usize,
    /// Text without markup, but for backticks and the marks above.
    pub marked: String,
}

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<Line>,
    /// Each cell as data: as it was typed, less backticks and escapes.
    pub values: Vec<String>,
    /// Markdown drops the cells that the header has no column for, and makes up missing ones.
    pub written_cells: usize,
}

#[derive(Clone, Debug, Default)]
pub struct RawFence {
    /// As written: CommonMark would unescape it.
    pub info: String,
    pub mark: char,
    pub length: usize,
    pub line: usize,
    pub end_line: usize,
    pub is_closed: bool,
    pub body: String,
    /// The comment for specrun that stands before it.
    pub marker: Option<Marker>,
    /// It runs though it has no role, since its file is read as it is.
    pub is_unmarked: bool,
}

impl RawFence {
    /// What it is to specrun, wherever that is said.
    pub fn reading(&self) -> Reading {
        match &self.marker {
            _ if self.is_unmarked => Reading::Role(Info::unmarked()),
            // A fence that says it is a criterion stays one, so that its file is a spec and the conflict is reported.
            Some(marker) if marker.skips() && !info::read(&self.info).is_criterion() => Reading::Prose,
            Some(marker) => marker.role(&self.info).map_or_else(|| info::read(&self.info), Reading::Role),
            None => info::read(&self.info),
        }
    }

    /// The marker, if that is what gives it its role.
    pub fn role_marker(&self) -> Option<&Marker> {
        self.marker.as_ref().filter(|marker| marker.role(&self.info).is_some())
    }
}

pub fn unmarked(text: &str) -> String {
    crate::model::text::squeeze(&text.replace([BOLD, BOLD_END, OPAQUE], ""))
}

pub fn joined(lines: &[Line]) -> String {
    unmarked(&lines.iter().map(|line| line.marked.as_str()).collect::<Vec<_>>().join(" "))
}

impl Outline {
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset) + 1
    }

    /// The item and those that hold it, innermost first.
    pub fn items_around(&self, item: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(item, |item| self.items[*item].parent)
    }

    /// The first link or struck text of a block.
    pub fn first_markup(&self, block: usize) -> Option<&Markup> {
        let (owner, _, markup) = self.markup.get(self.markup.partition_point(|(owner, ..)| *owner < block))?;
        (*owner == block).then_some(markup)
    }

    pub fn fences(&self) -> impl Iterator<Item = &RawFence> {
        self.blocks.iter().filter_map(|block| match &block.content {
            Content::Fence(fence) => Some(fence),
            _ => None,
        })
    }
}

/// Reads the markdown that starts at `start`, after any BOM and front matter.
pub fn parse(text: &str, start: usize, problems: &mut Vec<Diagnostic>) -> Outline {
    let outline =
        Outline { line_starts: text.match_indices('\n').map(|(at, _)| at + 1).collect(), ..Outline::default() };
    let mut builder = Builder { text, outline, ..Builder::default() };
    let masked = with_plain_spaces(&text[start..]);
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut depth = 0;
    for (event, range) in Parser::new_ext(&masked, options).into_offset_iter() {
        let is_verbatim = matches!(&event, Event::Text(piece) if masked.get(range.clone()) == Some(piece));
        let range = range.start + start..range.end + start;
        match event {
            Event::Start(Tag::Item | Tag::BlockQuote(_)) => depth += 1,
            Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => depth -= 1,
            _ => {}
        }
        if depth == MAX_NESTING + 1 && !problems.iter().any(|problem| problem.code == Code::TooDeep) {
            let message = format!("lists and quotes nest more than {MAX_NESTING} deep here");
            let line = builder.outline.line_at(range.start);
            problems.push(Diagnostic::error(Code::TooDeep, line, message).hint("flatten them"));
        }
        builder.take(event, range, is_verbatim);
    }
    builder.end_paragraph();
    builder.outline
}

/// Word processors and input methods put other spaces after `#` or a bullet, where CommonMark wants a plain one.
fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    const SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{3000}'];
    if !SPACES.iter().any(|space| text.contains(*space)) {
        return Cow::Borrowed(text);
    }
    let is_marker = |head: &str| {
        let last = head.trim_start_matches([' ', '>', '\t']);
        let is_number = last.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u32>().is_ok());
        matches!(last, "-" | "*" | "+") || is_number || (!last.is_empty() && last.bytes().all(|byte| byte == b'#'))
    };
    let mended = text.split_inclusive('\n').map(|line| match line.split_once(SPACES) {
        Some((head, rest)) if is_marker(head) => {
            let filler = FILLER.to_string().repeat(line.len() - head.len() - rest.len() - 1);
            Cow::Owned(format!("{head} {filler}{rest}"))
        }
        _ => Cow::Borrowed(line),
    });
    Cow::Owned(mended.collect())
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    outline: Outline,
    item: Option<usize>,
    item_is_empty: bool,
    /// The next number of each open list.
    numbers: Vec<Option<u64>>,
    lines: Vec<Line>,
    at_line_start: bool,
    table: Option<Vec<Row>>,
    fence: Option<RawFence>,
    in_indented_code: bool,
    struck_until: usize,
}

impl Builder<'_> {
    fn push(&mut self, content: Content) {
        let opens_item = std::mem::take(&mut self.item_is_empty);
        self.outline.blocks.push(Block { content, item: self.item, opens_item });
    }

    /// A tight list has no paragraph events, so any other block ends one.
    fn end_paragraph(&mut self) {
        let lines = std::mem::take(&mut self.lines);
        if !lines.is_empty() {
            self.push(Content::Paragraph(lines));
        }
    }

    fn write(&mut self, piece: &str, offset: usize) {
        if std::mem::take(&mut self.at_line_start) || self.lines.is_empty() {
            self.lines.push(Line { number: self.outline.line_at(offset), marked: String::new() });
        }
        if let Some(line) = self.lines.last_mut() {
            line.marked.extend(piece.chars().filter(|c| *c != FILLER));
        }
    }

    fn write_opaque(&mut self, markup: Markup, offset: usize) {
        self.write(&OPAQUE.to_string(), offset);
        self.outline.markup.push((self.outline.blocks.len(), self.outline.line_at(offset), markup));
    }

    fn is_in_comment(&self, offset: usize) -> bool {
        self.outline.comments.last().is_some_and(|comment| comment.contains(&offset))
    }

    fn one_line(&mut self, offset: usize) -> Line {
        let parts: Vec<String> = self.lines.drain(..).map(|line| line.marked).collect();
        Line { number: self.outline.line_at(offset), marked: parts.join(" ") }
    }

    fn take(&mut self, event: Event<'_>, range: Range<usize>, is_verbatim: bool) {
        let at = range.start;
        match event {
            Event::Text(piece) => match &mut self.fence {
                Some(fence) if is_verbatim => fence.body.push_str(self.text.get(range).unwrap_or(&piece)),
                Some(fence) => fence.body.push_str(&piece),
                None if self.in_indented_code => {}
                None => self.write(&piece, at),
            },
            Event::Code(code) => {
                self.write(&format!("`{code}`"), at);
                self.outline.inline_code.push(range);
            }
            Event::Html(html) if !html.contains("<!--") && !self.is_in_comment(at) => {
                self.outline.html.push(Line { number: self.outline.line_at(at), marked: html.into_string() });
            }
            Event::SoftBreak | Event::HardBreak => self.at_line_start = true,
            Event::InlineHtml(html) if html.starts_with("<!--") => self.outline.comments.push(range),
            Event::InlineHtml(html) => match html.to_lowercase().trim_matches(['<', '>', ' ']) {
                "br" | "br/" | "br /" => self.at_line_start = true,
                "b" | "strong" => self.write(&BOLD.to_string(), at),
                "/b" | "/strong" => self.write(&BOLD_END.to_string(), at),
                tag if FORMATTING.contains(&tag.trim_start_matches('/').split([' ', '/']).next().unwrap_or(tag)) => {}
                // `Vec<u8>` and `<name>` are words to their author.
                _ => self.write(&html, at),
            },
            Event::Start(Tag::Strong) => self.write(&BOLD.to_string(), at),
            Event::End(TagEnd::Strong) => self.write(&BOLD_END.to_string(), range.end - 1),
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                self.write_opaque(Markup::Link(dest_url.into_string()), at);
            }
            // What is struck out within struck text is noted with that.
            Event::Start(Tag::Strikethrough) if at < self.struck_until => self.write(&OPAQUE.to_string(), at),
            Event::Start(Tag::Strikethrough) => {
                self.struck_until = range.end;
                let words = self.text.get(range).unwrap_or_default().split_whitespace().filter(|word| *word != ">");
                self.write_opaque(Markup::Struck(words.collect::<Vec<_>>().join(" ")), at);
            }
            Event::Start(Tag::Emphasis) => {}
            Event::End(TagEnd::Emphasis | TagEnd::Link | TagEnd::Image | TagEnd::Strikethrough) => {}
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag, range),
            Event::Rule => {
                self.end_paragraph();
                self.push(Content::Other);
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) {
        self.end_paragraph();
        match tag {
            Tag::List(first) => self.numbers.push(first),
            Tag::Item => {
                let number = self.numbers.last_mut().and_then(|next| next.replace((*next)? + 1));
                let length = self.text.get(range.clone()).unwrap_or_default().trim_end().len();
                let end_line = self.outline.line_at(range.start + length.saturating_sub(1));
                self.outline.items.push(Item { parent: self.item, number, end_line });
                self.item = Some(self.outline.items.len() - 1);
                self.item_is_empty = true;
            }
            Tag::Table(_) => self.table = Some(Vec::new()),
            Tag::TableHead | Tag::TableRow => {
                let source = self.text.get(range.clone()).unwrap_or_default().replace("\\|", "..");
                let source = source.trim().strip_prefix('|').unwrap_or(source.trim());
                let written_cells = source.strip_suffix('|').unwrap_or(source).split('|').count();
                let line = self.outline.line_at(range.start);
                self.table.iter_mut().for_each(|rows| rows.push(Row { line, written_cells, ..Row::default() }));
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => self.in_indented_code = true,
            Tag::CodeBlock(CodeBlockKind::Fenced(_)) => {
                let source = self.text.get(range.clone()).unwrap_or_default();
                let opening = source.trim_start().split(['\n', '\r']).next().unwrap_or_default();
                let mark = opening.chars().next().unwrap_or('`');
                let info = opening.trim_start_matches(mark);
                let (length, line) = (opening.len() - info.len(), self.outline.line_at(range.start));
                let marker = marker::before(self.text, &self.outline.comments, range.start).map(|(bytes, words)| {
                    let lines = self.outline.line_at(bytes.start)..self.outline.line_at(bytes.end) + 1;
                    Marker { start: bytes.start, lines, words }
                });
                let info = info.trim().to_owned();
                self.fence = Some(RawFence { info, mark, length, line, marker, ..RawFence::default() });
            }
            Tag::HtmlBlock => {
                let mut at = range.start;
                while let Some(open) = self.text.get(at..range.end).and_then(|rest| rest.find("<!--")) {
                    let open = at + open;
                    // A comment that never closes hides the rest by accident, so it switches nothing off.
                    let Some(close) = self.text[open..].find("-->") else { break };
                    at = (open + close).min(range.end);
                    self.outline.comments.push(open..at);
                }
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::Heading(level) => {
                let line = self.one_line(range.start);
                self.push(Content::Heading(level as usize, line));
            }
            TagEnd::TableCell => {
                let cell = self.one_line(range.start);
                let value = cell_value(self.text.get(range).unwrap_or_default());
                if let Some(row) = self.table.as_mut().and_then(|rows| rows.last_mut()) {
                    row.cells.push(cell);
                    row.values.push(value);
                }
            }
            TagEnd::Table => {
                let rows = self.table.take().unwrap_or_default();
                self.push(Content::Table(rows));
            }
            TagEnd::CodeBlock => match self.fence.take() {
                Some(mut fence) => {
                    fence.body = fence.body.replace("\r\n", "\n");
                    fence.end_line = self.outline.line_at(range.end.saturating_sub(1).max(range.start));
                    let last = self.text.get(range).and_then(|source| source.lines().last()).unwrap_or_default();
                    fence.is_closed = fence.end_line > fence.line + fence.body.lines().count()
                        && last.trim_end().ends_with(&fence.mark.to_string().repeat(fence.length));
                    self.push(Content::Fence(fence));
                }
                None => {
                    self.in_indented_code = false;
                    self.push(Content::Other);
                }
            },
            TagEnd::Item => {
                self.end_paragraph();
                self.item = self.item.and_then(|item| self.outline.items[item].parent);
                self.item_is_empty = false;
            }
            TagEnd::List(_) => drop(self.numbers.pop()),
            _ => self.end_paragraph(),
        }
    }
}

/// A cell is data, so `*` and `<b>` in it stay. Only code marks and backslash escapes go.
fn cell_value(source: &str) -> String {
    let (source, mut value) = (source.trim_matches([' ', '\t']).replace("\\|", "|"), String::new());
    let mut rest = source.as_str();
    while let Some(c) = rest.chars().next() {
        let marks = &rest[..rest.len() - rest.trim_start_matches('`').len()];
        if let Some((code, after)) = rest[marks.len()..].split_once(marks).filter(|_| c == '`') {
            value += code
                .strip_prefix(' ')
                .and_then(|code| code.strip_suffix(' '))
                .filter(|code| !code.trim().is_empty())
                .unwrap_or(code);
            rest = after;
        } else if rest.starts_with("``") {
            rest = &rest[2..];
        } else {
            let escaped =
                rest.strip_prefix('\\').and_then(|after| after.chars().next()).filter(char::is_ascii_punctuation);
            value.push(escaped.unwrap_or(c));
            rest = &rest[c.len_utf8() + usize::from(escaped.is_some())..];
        }
    }
    value
}
