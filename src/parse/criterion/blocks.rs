//! Turns the fences of a document into criteria, each with its name and its place.

use super::reader;
use super::supports;
use crate::model::text::slug;
use crate::model::{Code, Criterion, Diagnostic, Fence, IdRef, Lead, Role, Settings, Severity, StatementRef, id_key};
use crate::parse::ids::position::Layout;
use crate::parse::ids::reading::Ids;
use crate::parse::markdown::info::{Info, Reading};
use crate::parse::markdown::language::{is_like_language, kind_of, unknown_language};
use crate::parse::markdown::outline::{Content, Outline, RawFence, joined};
use crate::parse::statements::Statements;
use std::collections::{HashMap, HashSet};

const RESERVED: [&str; 2] = ["invalid", "gaps"];
/// How many blocks above a criterion may hold the words of its statement.
const LEAD_BLOCKS: usize = 8;

pub struct Document<'a> {
    pub path: &'a str,
    pub outline: &'a Outline,
    pub layout: &'a Layout,
    pub ids: &'a Ids,
    pub statements: &'a Statements,
    pub settings: &'a Settings,
}

impl Document<'_> {
    fn fences(&self) -> impl Iterator<Item = (usize, &RawFence, Reading)> {
        self.outline.blocks.iter().enumerate().filter_map(|(index, block)| match &block.content {
            Content::Fence(fence) => Some((index, fence, fence.reading())),
            _ => None,
        })
    }

    /// Whether a fence is a criterion, or so near one that it can be no other tool's.
    pub fn holds_criterion(&self) -> bool {
        self.fences().any(|(index, fence, reading)| match reading {
            Reading::Role(info) if info.role == Role::Criterion => {
                // Rust has a benchmark library of that name, whose examples stand under no id.
                info.language != "rust"
                    || fence.marker.is_some()
                    || kind_of(&info.language, self.settings).is_some()
                    || is_like_language(&info.language)
                    || !info.keys.is_empty()
                    || !self.ids.first_enclosing(index).is_empty()
            }
            Reading::NearMiss(miss) => miss.is_certain,
            _ => false,
        })
    }

    /// Warnings for a file that is no spec, about fences that may have been meant as criteria.
    pub fn doubts(&self) -> impl Iterator<Item = Diagnostic> {
        let doubts = self.fences().filter_map(|(_, fence, reading)| match reading {
            Reading::Role(info) if info.role == Role::Criterion => {
                Some(unknown_language(&info.language, &info.role, self.settings, fence.line))
            }
            Reading::NearMiss(miss) if miss.word.to_lowercase().starts_with("cr") => Some(miss.diagnostic(fence.line)),
            _ => None,
        });
        doubts.map(|doubt| Diagnostic { severity: Severity::Warning, ..doubt })
    }

    pub fn criteria(&self, problems: &mut Vec<Diagnostic>) -> Vec<Criterion> {
        let (mut criteria, mut supports, mut stems) = (Vec::new(), Vec::new(), Vec::new());
        for (index, raw, reading) in self.fences() {
            if !raw.is_closed {
                let closing = raw.mark.to_string().repeat(raw.length);
                let hint = format!(
                    "end it with a line that holds only {closing}, indented as its opening is and with no tab after it"
                );
                problems
                    .push(Diagnostic::error(Code::UnclosedFence, raw.line, "this fence is never closed").hint(hint));
                continue;
            }
            let fence = || Fence {
                line: raw.line,
                end_line: raw.end_line,
                body: raw.body.clone(),
                marker: raw.role_marker().map(|marker| marker.lines.clone()),
                is_unmarked: raw.is_unmarked,
            };
            let section = self.layout.positions[index].section;
            match reading {
                Reading::Prose => {}
                Reading::NearMiss(miss) => problems.push(miss.diagnostic(raw.line)),
                Reading::Role(info) if info.role == Role::Criterion => {
                    if let Some(criterion) = self.criterion(index, &info, fence(), problems) {
                        stems.push(self.ids.first_enclosing(index).first().map(|place| self.ids.id(*place)));
                        criteria.push((section, criterion));
                    }
                }
                Reading::Role(info) => {
                    supports.push((section, supports::parse(&info, fence(), self.settings, problems)))
                }
            }
        }
        supports::attach(&mut criteria, supports, self.layout, problems);
        let mut criteria: Vec<Criterion> = criteria.into_iter().map(|(_, criterion)| criterion).collect();
        name(&mut criteria, &stems, problems);
        super::chains::join(&mut criteria, &self.settings.defaults, problems);
        criteria
    }

    fn criterion(&self, block: usize, info: &Info, fence: Fence, problems: &mut Vec<Diagnostic>) -> Option<Criterion> {
        let Some(kind) = kind_of(&info.language, self.settings) else {
            problems.push(unknown_language(&info.language, &info.role, self.settings, fence.line));
            return None;
        };
        let rows = match self.outline.blocks[..block].last().map(|before| &before.content) {
            Some(Content::Table(rows)) => Some(rows.as_slice()),
            _ => None,
        };
        let mut criterion = reader::parse(info, kind, fence, rows, self.settings, problems);
        super::named::adopt(&mut criterion, self.settings, problems);
        let position = &self.layout.positions[block];
        self.place(&mut criterion, block);
        if !criterion.options.covers.is_empty() {
            criterion.lead = self.lead(block);
        }
        criterion.heading = self.layout.sections[position.section].title.clone();
        let stated = criterion.written.text("text").map(crate::model::text::squeeze);
        criterion.text = stated.or_else(|| self.paragraph_before(block)).unwrap_or_else(|| criterion.heading.clone());
        Some(criterion)
    }

    /// Gives a criterion the ids and the statement in which it stands.
    fn place(&self, criterion: &mut Criterion, block: usize) {
        let id_of = |place: &usize| IdRef { file: self.path.to_owned(), id: self.ids.id(*place).to_owned() };
        let (now, first) = (self.ids.covered_at(block), self.ids.first_enclosing(block));
        let is_named = |id: &IdRef| {
            let own = format!("{}::", self.path);
            criterion.options.covers.iter().any(|name| id_key(name.trim_start_matches(&own)) == id_key(&id.id))
        };
        let gained = now.iter().filter(|place| !first.contains(place));
        // Where the file has sources, the name may well stand for an id of theirs.
        let has_sources = !self.settings.options.sources.is_empty();
        let is_shadowed = |place: &usize| has_sources && self.ids.definitions.all[*place].is_newer_form;
        criterion.shift.gained =
            gained.filter(|place| is_shadowed(place) || !is_named(&id_of(place))).map(id_of).collect();
        let mut lost: Vec<IdRef> = first.iter().filter(|place| !now.contains(place)).map(id_of).collect();
        lost.dedup();
        criterion.shift.lost = lost;
        criterion.covers = now.iter().map(id_of).collect();
        criterion.enclosing_statement = (self.statements.around(block))
            .map(|statement| StatementRef { file: self.path.to_owned(), id: statement.id.clone() });
    }

    fn lead(&self, block: usize) -> Lead {
        let mut lead = Lead::default();
        for before in self.outline.blocks[..block].iter().rev().take(LEAD_BLOCKS) {
            match &before.content {
                Content::Heading(..) => break,
                Content::Paragraph(lines) => {
                    let last = lines.last().filter(|_| lead.paragraphs.is_empty());
                    lead.statement = lead.statement.or(last.and_then(|last| self.statements.ending_at(last.number)));
                    lead.paragraphs.push(joined(lines));
                }
                Content::Fence(fence) => {
                    if matches!(fence.reading(), Reading::Role(info) if info.role == Role::Criterion) {
                        lead.is_stacked = lead.paragraphs.is_empty();
                        break;
                    }
                }
                Content::Table(_) | Content::Other => {}
            }
        }
        lead
    }

    /// The paragraph just before a block, or before the table that is just before it.
    fn paragraph_before(&self, block: usize) -> Option<String> {
        let blocks = &self.outline.blocks;
        let before =
            blocks[..block].iter().rev().take(2).find(|before| !matches!(before.content, Content::Table(_)))?;
        let is_in_reach = before.item.is_none()
            || self.outline.items_around(blocks[block].item).any(|item| Some(item) == before.item);
        match &before.content {
            Content::Paragraph(lines) if is_in_reach => Some(joined(lines)),
            _ => None,
        }
    }
}

/// Gives each criterion an id of its own. Stated ids are taken first, so that a derived one never displaces them.
/// A derived one starts with its stem: the innermost id around it.
fn name(criteria: &mut [Criterion], stems: &[Option<&str>], problems: &mut Vec<Diagnostic>) {
    let mut taken: HashSet<String> = RESERVED.map(str::to_owned).into();
    for criterion in criteria.iter_mut() {
        let Some(id) = criterion.written.text("id").map(str::to_owned) else { continue };
        let problem = |code, message: String, hint: &str| {
            Diagnostic::error(code, criterion.line_of("id"), message).focus(&id).hint(hint)
        };
        if RESERVED.contains(&id.as_str()) {
            problems.push(problem(Code::ReservedId, format!("the id `{id}` is specrun's own"), "choose another"));
        } else if id.contains("::") || id.contains(|c: char| c.is_control() || "*[]".contains(c)) {
            problems.push(problem(
                Code::InvalidValue,
                format!("`{id}` cannot name a test"),
                "leave out `::`, `*`, `[`, `]` and line breaks",
            ));
        } else if !taken.insert(id.clone()) {
            problems.push(problem(Code::DuplicateId, format!("two criteria have the id `{id}`"), "give each its own"));
        }
        criterion.id = id;
    }
    let mut repeats: HashMap<String, usize> = HashMap::new();
    let mut unnamed: Vec<_> = criteria.iter_mut().zip(stems).filter(|(criterion, _)| criterion.id.is_empty()).collect();
    // To read a file's unmarked blocks too renames none of its criteria.
    unnamed.sort_by_key(|(criterion, _)| criterion.fence.is_unmarked);
    for (criterion, stem) in unnamed {
        let base = stem.map_or_else(|| slug(&criterion.heading), str::to_owned);
        let base = if base.is_empty() { "criterion".to_owned() } else { base };
        let repeat = repeats.entry(base.clone()).or_default();
        while criterion.id.is_empty() {
            *repeat += 1;
            let id = if *repeat == 1 { base.clone() } else { format!("{base}#{repeat}") };
            if taken.insert(id.clone()) {
                criterion.id = id;
            }
        }
    }
}
