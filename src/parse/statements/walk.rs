//! Finds the statements of a file in one pass over its blocks.

use super::clause::{Clause, Keyword, has_obligation, has_outcome};
use super::draft::{Draft, Form};
use super::joining::{self, Sort};
use super::titles::{self, Title};
use crate::model::{Kind, MAX_NESTING, Settings, id_prefix};
use crate::parse::ids::newer::checkbox;
use crate::parse::ids::reading::Ids;
use crate::parse::ids::spelling::{Place, skip_lead};
use crate::parse::markdown::outline::{BOLD, BOLD_END, Content, Line, Markup, OPAQUE, Outline, joined, unmarked};

/// What a line says about the blocks after it, up to the next heading.
#[derive(Clone, Copy)]
struct Caption {
    title: Title,
    /// The item that holds it, and with which it ends.
    item: Option<usize>,
    /// How many drafts came before it.
    drafts: usize,
    /// Its list has sub-titles.
    is_grouped: bool,
    /// Other prose has followed its list.
    is_interrupted: bool,
}

struct Walk<'a> {
    outline: &'a Outline,
    ids: &'a Ids,
    settings: &'a Settings,
    /// The level of each heading above, and what holds under it.
    headings: Vec<(usize, Title)>,
    caption: Option<Caption>,
    open: Option<Draft>,
    /// That of the last item that opened a draft.
    sort: Option<Sort>,
    drafts: Vec<Draft>,
}

pub fn drafts(outline: &Outline, ids: &Ids, settings: &Settings) -> Vec<Draft> {
    let (headings, drafts) = (Vec::new(), Vec::new());
    let mut walk = Walk { outline, ids, settings, headings, caption: None, open: None, sort: None, drafts };
    for (index, block) in outline.blocks.iter().enumerate() {
        if let Content::Heading(level, line) = &block.content {
            walk.heading(index, *level, line);
        } else if walk.section() != Title::Work && !walk.nest(index) {
            walk.caption = walk.caption.filter(|caption| caption.item.is_none() || walk.is_in(index, caption.item));
            match (&block.content, block.item) {
                (Content::Paragraph(lines), Some(item)) if block.opens_item => walk.item(index, item, lines),
                (Content::Paragraph(lines), _) => walk.paragraph(index, lines),
                _ => {}
            }
        }
    }
    walk.close();
    walk.drafts
}

/// Whether a line is set as a title: it opens in bold, or ends in a colon.
fn is_caption(marked: &str) -> bool {
    let (lead, text) = skip_lead(marked);
    lead.is_bold || text.trim_end_matches([' ', BOLD_END]).ends_with([':', '：'])
}

fn caption_of(line: &Line) -> Title {
    let is_bare = line.marked.split(' ').nth(2).is_none();
    if is_bare || is_caption(&line.marked) { titles::classify(&line.marked) } else { Title::Other }
}

impl Walk<'_> {
    fn close(&mut self) {
        self.drafts.extend(self.open.take());
    }

    fn start(&mut self, form: Form, clause: Clause, block: usize, line: usize, is_labelled: bool) -> &mut Draft {
        self.close();
        let parent = self.parent(block);
        self.open.insert(Draft::new(form, clause, line, parent, is_labelled))
    }

    fn section(&self) -> Title {
        self.headings.last().map_or(Title::Other, |(_, title)| *title)
    }

    /// What holds here, by the last caption or else by the headings.
    fn scope(&self) -> Title {
        self.caption.map_or(self.section(), |caption| caption.title)
    }

    fn is_in(&self, block: usize, item: Option<usize>) -> bool {
        let mut around = self.outline.items_around(self.outline.blocks[block].item).take(MAX_NESTING);
        item.is_some_and(|item| around.any(|each| each == item))
    }

    fn defined(&self, block: usize) -> Option<&[(Place, usize)]> {
        self.ids.definitions.by_block.get(&block).map(Vec::as_slice)
    }

    /// The innermost id around a block, other than the one that opens it.
    fn parent(&self, block: usize) -> Option<usize> {
        let is_own = |place: &usize| self.defined(block).is_some_and(|own| own.iter().any(|(_, own)| own == place));
        self.ids.layout.positions[block].enclosing.iter().copied().find(|place| !is_own(place))
    }

    fn kind_of(&self, place: usize) -> Kind {
        let definition = &self.ids.definitions.all[place];
        self.settings.ids.get(id_prefix(&definition.id)).copied().unwrap_or(definition.kind)
    }

    /// Whether a block is part of an acceptance criterion that has an id of its own.
    fn is_in_criterion(&self, block: usize) -> bool {
        let is_criterion = |place| self.ids.id(place).rsplit('/').next().is_some_and(|id| id_prefix(id) == "AC");
        self.parent(block).is_some_and(is_criterion)
    }

    /// Whether the text of a block is struck out. A remark may follow, but a new wording may not.
    fn is_struck(&self, block: usize, text: &str) -> bool {
        let Some(Markup::Struck(words)) = self.outline.first_markup(block) else { return false };
        let Some((before, struck)) = text.split_once(OPAQUE) else { return false };
        let is_heading = matches!(self.outline.blocks[block].content, Content::Heading(..));
        let opens = !Clause::read(before).text.contains(char::is_alphabetic);
        let letters = words.chars().filter(|c| c.is_alphanumeric()).count();
        let last = struck.char_indices().filter(|(_, c)| c.is_alphanumeric()).nth(letters.saturating_sub(1));
        let rest = last.map_or("", |(at, c)| &struck[at + c.len_utf8()..]);
        let gap = &rest[..rest.find(char::is_alphanumeric).unwrap_or(rest.len())];
        let is_all = gap.len() == rest.len() || gap.contains(['(', '[', '—', '–', '-']);
        if is_heading { opens || (is_all && self.defined(block).is_some()) } else { opens && is_all }
    }

    fn heading(&mut self, block: usize, level: usize, line: &Line) {
        let is_inside = |open: &Draft| matches!(open.form, Form::Section(above) if above < level);
        let scenario = titles::scenario(&line.marked);
        if self.open.as_ref().is_some_and(is_inside) && self.defined(block).is_none() && scenario.is_none() {
            return;
        }
        self.close();
        // A bold label may have its criteria under headings.
        let caption = self.caption.take().filter(|caption| caption.drafts == self.drafts.len());
        let is_deeper = self.headings.last().is_none_or(|(above, _)| *above < level);
        self.headings.retain(|(above, _)| *above < level);
        if let Some((_, title)) = self.headings.last_mut()
            && is_deeper
            && caption.is_some_and(|caption| caption.title == Title::Label)
        {
            *title = Title::Label;
        }
        let above = self.section();
        let title = if above == Title::Work || self.is_struck(block, &line.marked) {
            Title::Work
        } else if self.defined(block).is_some() {
            if above == Title::Label { above } else { Title::Other }
        } else if is_removed(&line.marked) {
            Title::Work
        } else if scenario.is_some() {
            above
        } else {
            Some(titles::classify(&line.marked)).filter(|title| *title != Title::Other).unwrap_or(above)
        };
        self.headings.push((level, title));
        if title == Title::Work || self.defined(block).is_some() || self.is_in_criterion(block) {
            return;
        }
        if let Some(name) = scenario.filter(|_| title == Title::Label || self.parent(block).is_some()) {
            let clause = Clause { text: name.clone(), tick: None, number: None, keyword: None };
            self.start(Form::Section(level), clause, block, line.number, true).title = Some(name);
        } else if title == Title::Label && opens_with_ac(&line.marked) {
            let clause = Clause::read(&line.marked);
            if clause.number.is_some() {
                self.start(Form::Section(level), clause, block, line.number, true);
            }
        }
    }

    /// Takes a block that stands in the open statement's item or section. Further prose there is not part of its words.
    fn nest(&mut self, index: usize) -> bool {
        let Some(open) = &self.open else { return false };
        if !matches!(open.form, Form::Section(_)) && !self.is_in(index, open.item) {
            return false;
        }
        let block = &self.outline.blocks[index];
        // An item with an id may have a label and statements of its own.
        if let (Form::Skipped, Content::Paragraph(lines)) = (open.form, &block.content)
            && lines.iter().any(|line| caption_of(line) == Title::Label)
            && self.parent(index) != open.parent
        {
            return false;
        }
        let Some(open) = &mut self.open else { return false };
        let item_end = block.item.map_or(0, |item| self.outline.items[item].end_line);
        match &block.content {
            Content::Paragraph(lines) => {
                let (clause, end) = (Clause::read(&joined(lines)), lines.last().map_or(0, |line| line.number));
                if block.opens_item || clause.keyword.is_some() {
                    open.add(&clause.text, end);
                }
                open.end_line = open.end_line.max(end).max(item_end);
            }
            Content::Fence(fence) => {
                open.fences.push(index);
                open.end_line = open.end_line.max(fence.end_line);
            }
            Content::Table(rows) => open.end_line = open.end_line.max(rows.last().map_or(0, |row| row.line)),
            Content::Heading(..) | Content::Other => {}
        }
        true
    }

    fn set_caption(&mut self, title: Title, block: usize) {
        self.close();
        let (item, drafts) = (self.outline.blocks[block].item, self.drafts.len());
        self.caption = Some(Caption { title, item, drafts, is_grouped: false, is_interrupted: false });
    }

    fn item(&mut self, block: usize, item: usize, lines: &[Line]) {
        let Some(first) = lines.first() else { return };
        let (scope, shape) = (self.scope(), &self.outline.items[item]);
        let has_id = self.defined(block).is_some_and(|own| own.first().is_none_or(|(place, _)| *place == Place::Item));
        let label_at = |from: usize| lines[from..].iter().any(|line| caption_of(line) == Title::Label);
        if has_id && scope != Title::Work && label_at(1) {
            return self.set_caption(Title::Label, block);
        }
        if has_id && scope != Title::Label {
            return self.close();
        }
        let has_list = self.outline.items.get(item + 1).is_some_and(|next| next.parent == Some(item));
        let title = if has_list && !has_id { caption_of(first) } else { Title::Other };
        if title == Title::Work || (title != Title::Other && !matches!(scope, Title::Label | Title::Work)) {
            return self.set_caption(title, block);
        }
        if matches!(scope, Title::Work | Title::Aside) || (self.is_in_criterion(block) && self.caption.is_none()) {
            return;
        }
        let clause = Clause::read(&joined(lines));
        if !has_id && self.continue_with_item(block, item, &clause, lines) {
            return;
        }
        let is_counted_on = shape.number.is_some_and(|number| number > 1);
        let is_interrupted = self.caption.is_some_and(|caption| caption.is_interrupted);
        let is_labelled = scope == Title::Label
            && (!is_interrupted || is_counted_on || clause.keyword == Some(Keyword::Given))
            && !self.is_in_criterion(block);
        let is_step = matches!(clause.keyword, Some(Keyword::Given | Keyword::When));
        let is_plain = !is_labelled && self.is_demand(block, &clause);
        if !(is_labelled || is_plain || (is_step && self.takes_unlabelled(block))) {
            return self.close();
        }
        let is_skipped = has_id || clause.text.is_empty() && !has_list || self.is_struck(block, &first.marked);
        let form = if is_skipped { Form::Skipped } else { Form::Item };
        self.sort = Some(Sort::of(shape, &clause));
        let draft = self.start(form, clause, block, first.number, is_labelled);
        (draft.item, draft.end_line, draft.number) = (Some(item), shape.end_line, draft.number.or(shape.number));
        draft.needs_outcome = !is_labelled && !is_plain;
    }

    /// Takes an item that is a further clause of the open statement, or in a list that its paragraph leads into.
    fn continue_with_item(&mut self, block: usize, item: usize, clause: &Clause, lines: &[Line]) -> bool {
        let follows = block > 0 && matches!(self.outline.blocks[block - 1].content, Content::Paragraph(_));
        let Some(open) = &mut self.open else { return false };
        let is_detail = open.form == Form::Paragraph
            && clause.keyword != Some(Keyword::Given)
            && (follows || open.item.is_some())
            && (clause.tick.is_none() || open.item.is_some() || open.text.ends_with([':', '：']));
        if !is_detail && !open.goes_on_with(clause) {
            return false;
        }
        // Markdown reads a paragraph that follows a list without a blank line as part of its last item.
        let opens_next = |line: &Line| is_detail && Clause::read(&line.marked).keyword == Some(Keyword::Given);
        match lines.iter().position(opens_next) {
            Some(next) if next > 0 => {
                open.add(&Clause::read(&joined(&lines[..next])).text, lines[next - 1].number);
                self.paragraph(block, &lines[next..]);
            }
            _ => {
                open.add(&clause.text, self.outline.items[item].end_line);
                open.item = Some(item);
            }
        }
        true
    }

    fn takes_unlabelled(&self, block: usize) -> bool {
        let may_ask = |place| matches!(self.kind_of(place), Kind::Requirement | Kind::Other);
        self.parent(block).is_some_and(may_ask) && !self.is_in_criterion(block)
    }

    /// Whether an item with no label is a SHALL sentence, or a checkbox straight under a requirement.
    fn is_demand(&self, block: usize, clause: &Clause) -> bool {
        let Some(parent) = self.parent(block).filter(|_| self.takes_unlabelled(block)) else { return false };
        let is_box = clause.tick.is_some() && self.kind_of(parent) == Kind::Requirement;
        (is_box && !self.ids.layout.has_heading_within(block, parent)) || has_obligation(&clause.text)
    }

    /// Whether a paragraph only leads from a label's list into a second one.
    fn joins_lists(&self, block: usize, lines: &[Line]) -> Option<bool> {
        let open =
            self.open.as_ref().filter(|open| open.is_labelled && matches!(open.form, Form::Item | Form::Skipped))?;
        let next = self.outline.blocks.get(block + 1).filter(|next| next.opens_item)?;
        let Content::Paragraph(words) = &next.content else { return None };
        let (own, first) = (Clause::read(&joined(lines)), Clause::read(&joined(words)));
        let is_step = own.keyword == Some(Keyword::Given)
            || (own.keyword.is_some() && has_outcome(&own.text))
            || open.goes_on_with(&own)
            || first.keyword == Some(Keyword::Then);
        let is_prose =
            own.number.is_none() && own.tick.is_none() && lines.iter().all(|line| caption_of(line) == Title::Other);
        let marked = lines.iter().map(|line| line.marked.as_str()).collect::<Vec<_>>().join(" ");
        Some(
            is_prose
                && !is_step
                && joining::joins(self.sort?, &marked, Sort::of(&self.outline.items[next.item?], &first)),
        )
    }

    fn paragraph(&mut self, block: usize, lines: &[Line]) {
        let has_id = self.defined(block).is_some();
        if !has_id && self.joins_lists(block, lines) == Some(true) {
            return self.close();
        }
        if has_id {
            self.close();
            // A label's list ends where the next requirement starts.
            let is_criterion = |(_, place): &(Place, usize)| id_prefix(self.ids.id(*place)) == "AC";
            let keeps_label = self.defined(block).is_some_and(|own| own.iter().all(is_criterion));
            self.caption = self.caption.filter(|_| keeps_label);
        }
        let mut is_in_statement = false;
        for line in lines {
            let title = caption_of(line);
            if title != Title::Other {
                self.set_caption(title, block);
                is_in_statement = false;
            } else if !has_id && matches!(self.scope(), Title::Label | Title::Other) && !self.is_in_criterion(block) {
                is_in_statement = self.line(block, line, is_in_statement);
            }
        }
    }

    /// Reads one line of a paragraph, and says whether it is part of a statement.
    fn line(&mut self, block: usize, line: &Line, follows_statement: bool) -> bool {
        let is_labelled = self.scope() == Title::Label;
        if !is_labelled && !self.takes_unlabelled(block) {
            return false;
        }
        let clause = Clause::read(&line.marked);
        let is_bold = line.marked.starts_with(BOLD);
        let is_listed = is_labelled && (clause.number.is_some() || checkbox(&unmarked(&line.marked)).is_some());
        if let Some(open) = self.open.as_mut().filter(|_| !is_listed) {
            let is_wrapped = follows_statement && !is_bold && clause.keyword != Some(Keyword::Given);
            // `AC 1: Title` may have its steps on the lines after it.
            let is_titled = open.form == Form::Paragraph && open.number.is_some() && clause.keyword.is_some();
            if is_wrapped || is_titled || open.goes_on_with(&clause) {
                open.add(&clause.text, line.number);
                open.item = None;
                return true;
            }
        }
        if is_listed || clause.keyword == Some(Keyword::Given) || (clause.keyword == Some(Keyword::When) && is_labelled)
        {
            let needs_outcome = !(is_listed || is_labelled && is_bold);
            self.start(Form::Paragraph, clause, block, line.number, is_labelled).needs_outcome = needs_outcome;
            return true;
        }
        self.close();
        if let Some(caption) = self.caption.as_mut().filter(|caption| caption.title == Title::Label) {
            let is_title = is_caption(&line.marked);
            match self.drafts.len() == caption.drafts {
                true => caption.is_grouped |= is_title,
                false => caption.is_interrupted |= !(caption.is_grouped && is_title),
            }
        }
        false
    }
}

/// `AC 2`, and not `ACCEPTANCE`.
fn opens_with_ac(marked: &str) -> bool {
    skip_lead(marked).1.strip_prefix("AC").is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
}

/// OpenSpec lists what a change takes away under `REMOVED`.
fn is_removed(marked: &str) -> bool {
    let title = marked.trim_start_matches(BOLD);
    title.starts_with("REMOVED")
        || title.get(..19).is_some_and(|start| start.eq_ignore_ascii_case("removed requirement"))
}
