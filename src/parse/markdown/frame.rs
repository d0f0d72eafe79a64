//! Where the front matter and the fences of a markdown file stand, even while they are half written.

use super::fence_keys::{holds_keys, takes_table};
use super::info::Reading;
use super::language::{BodyKind, body_kind};
use super::outline::{self, Content};
use crate::model::Role;
use std::ops::Range;

pub struct Frame {
    /// The offset at which the markdown starts.
    pub front_end: usize,
    pub fences: Vec<Fenced>,
    /// The lines of the tables that give a criterion its cases.
    pub case_rows: Vec<usize>,
}

pub struct Fenced {
    /// The opening line.
    pub line: usize,
    pub body: Range<usize>,
    /// The lines of the comment that gives it its role.
    pub marker: Option<Range<usize>>,
    pub role: Option<Role>,
    /// Its body is the keys of a criterion.
    pub holds_keys: bool,
    pub holds_selectors: bool,
    pub holds_steps: bool,
}

impl Fenced {
    pub fn is_marked_on(&self, line: usize) -> bool {
        self.marker.as_ref().is_some_and(|lines| lines.contains(&line))
    }
}

pub fn of(text: &str) -> Frame {
    let front_end = super::front_matter::parse(text, &mut Vec::new()).end;
    let outline = outline::parse(text, front_end, &mut Vec::new());
    let mut frame = Frame { front_end, fences: Vec::new(), case_rows: Vec::new() };
    for (index, block) in outline.blocks.iter().enumerate() {
        let Content::Fence(fence) = &block.content else { continue };
        // The line after an open fence's last is where its author types next.
        let body = fence.line + 1..if fence.is_closed { fence.end_line } else { fence.end_line + 2 };
        let marker = fence.marker.as_ref().map(|marker| marker.lines.clone());
        let Reading::Role(info) = fence.reading() else {
            frame.fences.push(Fenced {
                line: fence.line,
                body,
                marker,
                role: None,
                holds_keys: false,
                holds_selectors: false,
                holds_steps: false,
            });
            continue;
        };
        let (holds_keys, has_cases) = (holds_keys(&info), takes_table(&info, &fence.body));
        if has_cases && let Some(Content::Table(rows)) = outline.blocks[..index].last().map(|before| &before.content) {
            frame.case_rows.extend(rows.iter().map(|row| row.line));
        }
        let holds_selectors = body_kind(&info.language) == Some(BodyKind::Tests);
        let holds_steps =
            body_kind(&info.language) == Some(BodyKind::Browser) && matches!(info.role, Role::Criterion | Role::Setup);
        frame.fences.push(Fenced {
            line: fence.line,
            body,
            marker,
            role: Some(info.role),
            holds_keys,
            holds_selectors,
            holds_steps,
        });
    }
    frame
}
