//! A spec as HTML, with each result at its fence.

use super::page::Page;
use super::result;
use super::tone::Tone;
use crate::model::text::slug;
use crate::model::{Spec, Test};
use minijinja::{Error, HtmlEscape};
use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, TextMergeWithOffset};
use serde_json::{Value as Json, json};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

pub fn all(page: &Page, specs: &[&Spec]) -> Result<Vec<Json>, Error> {
    let mut tests: HashMap<&Path, Vec<usize>> = HashMap::new();
    for (index, test) in page.report.tests.iter().enumerate() {
        tests.entry(&test.spec.location).or_default().push(index);
    }
    let one = |(number, spec): (usize, &&Spec)| {
        document(page, number, spec, &tests.remove(spec.location.as_path()).unwrap_or_default())
    };
    specs.iter().enumerate().map(one).collect()
}

fn document(page: &Page, number: usize, spec: &Spec, tests: &[usize]) -> Result<Json, Error> {
    let fences = spec.criteria.iter().map(|criterion| (criterion.line(), Vec::new())).collect();
    let mut writer = Writer { page, number, fences, anchors: HashMap::new(), events: Vec::new(), ends: Vec::new() };
    for index in tests.iter().filter(|index| stands_in(&page.report.tests[**index], spec)) {
        writer.fences.entry(page.report.tests[*index].criterion.line()).or_default().push(*index);
    }
    let mut placed: HashSet<usize> = writer.fences.values().flatten().copied().collect();
    let html = writer.write(&spec.text)?;
    // A result whose fence was not found must still be shown.
    writer.fences.values().flatten().for_each(|index| _ = placed.remove(index));
    let further: Vec<Json> =
        tests.iter().filter(|index| !placed.contains(index)).map(|index| result::result(page, *index)).collect();
    let has_gaps = page.report.gaps.iter().flatten().any(|gap| gap.spec == spec.path);
    let badge = result::worst(page, tests).max(has_gaps.then(|| Tone::Open.badge("gaps"))).map(|badge| badge.json());
    let fails = tests.iter().any(|index| result::fails(page, *index));
    Ok(json!({"number": number, "path": spec.path, "html": html, "further": further, "badge": badge, "fails": fails}))
}

fn stands_in(test: &Test, spec: &Spec) -> bool {
    !test.is_synthetic()
        && !test.spec.named.iter().any(|check| Arc::ptr_eq(check, &test.criterion))
        && (std::ptr::eq(&*test.spec, spec) || test.spec.text == spec.text)
}

struct Writer<'a> {
    page: &'a Page<'a>,
    number: usize,
    /// The tests of each criterion that is not written yet, by its line.
    fences: HashMap<usize, Vec<usize>>,
    /// How often each heading has been seen.
    anchors: HashMap<String, usize>,
    events: Vec<Event<'static>>,
    /// What closes each open link or image.
    ends: Vec<&'static str>,
}

impl Writer<'_> {
    fn write(&mut self, text: &str) -> Result<String, Error> {
        let (front, body) = text.split_at(crate::parse::markdown_start(text));
        let body = self.page.sanitizer.mask_markdown(body);
        let breaks: Vec<usize> = body.match_indices('\n').map(|(at, _)| at).collect();
        let first_line = front.matches('\n').count() + 1;
        let parser = Parser::new_ext(&body, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
        let (mut events, mut depth, mut heading) =
            (TextMergeWithOffset::new(parser.into_offset_iter()).peekable(), 0, 0);
        let mut marker = String::new();
        self.markup("<section class=\"part\">");
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(tag @ (Tag::CodeBlock(_) | Tag::HtmlBlock)) => {
                    let mut code = String::new();
                    while let Some((Event::Text(piece) | Event::Html(piece), _)) = events.next() {
                        code.push_str(&piece);
                    }
                    // A marker is shown as if its words stood on the fence.
                    if let (Tag::HtmlBlock, Some((Event::Start(Tag::CodeBlock(_)), _))) = (&tag, events.peek())
                        && let Some((words, _)) = crate::parse::marker_words(code.trim_start())
                    {
                        marker = words;
                        continue;
                    }
                    let info = if let Tag::CodeBlock(CodeBlockKind::Fenced(info)) = &tag { info } else { "" };
                    let info = format!("{info} {}", std::mem::take(&mut marker));
                    self.fence(first_line + breaks.partition_point(|at| *at < range.start), info.trim(), &code)?;
                }
                Event::Start(Tag::Heading { .. }) => {
                    // The filter hides whole parts, so a failure keeps the words above it.
                    if depth == 0 {
                        self.markup("</section><section class=\"part\">");
                    }
                    heading = self.events.len();
                }
                Event::End(TagEnd::Heading(level)) => self.heading(heading, level),
                Event::Start(Tag::Item | Tag::BlockQuote(_)) => {
                    depth += 1;
                    self.inline(event);
                }
                Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => {
                    depth -= 1;
                    self.inline(event);
                }
                _ => self.inline(event),
            }
        }
        self.markup("</section>");
        let mut html = String::new();
        pulldown_cmark::html::push_html(&mut html, self.events.drain(..));
        // The page's policy allows no `style` attribute.
        Ok(html
            .replace("<th style=\"text-align: ", "<th class=\"")
            .replace("<td style=\"text-align: ", "<td class=\"")
            .replace("<table>", "<div class=\"scroll\" tabindex=\"0\"><table>")
            .replace("</table>", "</table></div>"))
    }

    fn markup(&mut self, html: impl Into<String>) {
        self.events.push(Event::Html(html.into().into()));
    }

    fn inline(&mut self, event: Event) {
        let sanitizer = &self.page.sanitizer;
        match event {
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.events.push(Event::Text(sanitizer.clean(&text).into()));
            }
            Event::Code(text) => self.events.push(Event::Code(sanitizer.clean(&text).into())),
            Event::Start(Tag::Link { link_type, dest_url, .. }) => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                let target = self.target(&format!("{scheme}{dest_url}"));
                self.ends.push(if target.is_some() { "</a>" } else { "" });
                if let Some(target) = target {
                    self.markup(format!("<a href=\"{}\" rel=\"noreferrer\">", HtmlEscape(&target)));
                }
            }
            Event::Start(Tag::Image { .. }) => {
                self.ends.push("</span>");
                self.markup("<span class=\"picture\">Image: ");
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                let end = self.ends.pop().unwrap_or_default();
                self.markup(end);
            }
            other => self.events.push(other.into_static()),
        }
    }

    /// Where a link may lead: to a heading of its spec, or to the web.
    fn target(&self, url: &str) -> Option<String> {
        if let Some(heading) = url.strip_prefix('#') {
            return Some(format!("#s{}-{}", self.number, slug(&self.page.sanitizer.mask(heading))));
        }
        let is_web = ["https://", "http://", "mailto:"].iter().any(|start| url.to_ascii_lowercase().starts_with(start));
        is_web.then(|| self.page.sanitizer.clean(url))
    }

    /// Makes a heading of the events from `start` on. It is one level down, below the page's own title.
    fn heading(&mut self, start: usize, level: HeadingLevel) {
        let words = self.events[start..].iter().map(|event| match event {
            Event::Text(text) | Event::Code(text) => text,
            _ => "",
        });
        let (mut anchor, level) = (slug(&words.collect::<String>()), (level as usize + 1).min(6));
        let repeats = self.anchors.entry(anchor.clone()).and_modify(|seen| *seen += 1).or_default();
        anchor.extend((*repeats > 0).then(|| format!("-{repeats}")));
        self.events.insert(start, Event::Html(format!("<h{level} id=\"s{}-{anchor}\">", self.number).into()));
        self.markup(format!("</h{level}>\n"));
    }

    fn fence(&mut self, line: usize, info: &str, code: &str) -> Result<(), Error> {
        let tests = self.fences.remove(&line);
        let indices = tests.as_deref().unwrap_or_default();
        let outcomes = indices.iter().filter_map(|index| self.page.report.outcomes.get(*index));
        // A setup's steps alone do not stand for the block.
        let own_lines = line..=line + code.lines().count();
        let has_steps = outcomes
            .clone()
            .flat_map(|each| &each.steps)
            .any(|step| step.line > line && own_lines.contains(&step.line));
        let faulty: HashSet<usize> = outcomes.flat_map(|each| &each.faults).filter_map(|fault| fault.line).collect();
        let source = |(number, text): (usize, &str)| {
            let is_command = (info.starts_with("console") || info.contains("session")) && text.starts_with("$ ");
            json!({"text": text, "is_command": is_command, "is_faulty": faulty.contains(&number)})
        };
        let data = json!({
            "is_criterion": tests.is_some(),
            "has_steps": has_steps,
            "info": info,
            "line": line,
            "lines": (line + 1..).zip(code.lines()).map(source).collect::<Json>(),
            "tone": result::worst(self.page, indices).map(|badge| badge.tone.name()),
            "fails": indices.iter().any(|index| result::fails(self.page, *index)),
            "results": indices.iter().map(|index| result::result(self.page, *index)).collect::<Json>(),
        });
        let html = self.page.fill("fence.html", data)?;
        self.markup(html);
        Ok(())
    }
}
