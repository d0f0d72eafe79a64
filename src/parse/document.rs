//! One markdown file, read through each part of the parser in turn.

use super::criterion::{blocks, named};
use super::ids::reading;
use super::markdown::{front_matter, outline, stray, stray_markers, unmarked};
use super::{settings, statements};
use crate::model::{Catalog, Code, Diagnostic, Settings, Spec};
use std::sync::Arc;

/// Reads one markdown file. `covers` keys are left for the project to resolve, since they may reach other files.
pub fn spec(path: &str, text: String, root_settings: &Arc<Settings>) -> Spec {
    let mut problems = Vec::new();
    if text.contains('\r') && !text.contains('\n') {
        return old_line_ends(path, text, root_settings);
    }
    let front = front_matter::parse(&text, &mut problems);
    let mut settings = Arc::clone(root_settings);
    if let Some(own) = front.keys.get("specrun") {
        settings::apply_front_matter(Arc::make_mut(&mut settings), path, own, &mut problems);
    }
    let mut outline = outline::parse(&text, front.end, &mut problems);
    if settings.is_unmarked(path) {
        unmarked::adopt(&text, &mut outline, &mut problems);
    }
    let ids = reading::read(&outline, &front.keys, &mut problems);
    let statements = statements::read(&outline, &ids, &front.keys, &settings);
    let lost_criterion =
        stray::check(&text, &outline, &mut problems) | stray_markers::check(&text, &outline, &mut problems);

    let document = blocks::Document {
        path,
        outline: &outline,
        layout: &ids.layout,
        ids: &ids,
        statements: &statements,
        settings: &settings,
    };
    let is_named_spec = is_named_spec(path, &settings);
    let declares_itself = lost_criterion || front.addresses_specrun || document.holds_criterion();
    let (mut criteria, facts) = (Vec::new(), front_matter::facts(&front.keys, &mut problems));
    let named;
    if declares_itself || is_named_spec {
        criteria = document.criteria(&mut problems);
        problems.extend(front_matter::misplaced_settings(&front.keys));
        named = named::for_spec(&facts, &criteria, &settings, &mut problems);
        let unreadable =
            front.unreadable.map(|cause| Diagnostic::warning(Code::FrontMatter, cause.line, cause.message));
        problems.extend(unreadable.map(|warning| warning.hint("specrun reads no setting here, so it goes on")));
    } else {
        problems.retain(|problem| !problem.is_error());
        // The gate also takes a file that only defines ids, and its type still counts there.
        named = named::for_spec(&facts, &criteria, &settings, &mut Vec::new());
        problems.extend(document.doubts());
    }
    let mut own = Catalog::new(path, ids.definitions.all);
    own.statements = statements.all;
    own.is_high_risk = facts.is_high_risk;
    let (criteria, own) = (criteria.into_iter().map(Arc::new).collect(), Arc::new(own));
    let (front, named) = (facts, named.into_iter().map(Arc::new).collect());
    let declares_itself = declares_itself || is_named_spec;
    Spec {
        path: path.to_owned(),
        text,
        declares_itself,
        settings,
        front,
        criteria,
        named,
        own,
        diagnostics: problems,
        ..Spec::default()
    }
}

/// Whether its name alone makes a file a spec.
pub fn is_named_spec(path: &str, settings: &Settings) -> bool {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    stem.to_lowercase().ends_with(".spec") || crate::model::Globs::checked(&settings.options.specs).matches(path)
}

fn old_line_ends(path: &str, text: String, root_settings: &Arc<Settings>) -> Spec {
    let declares_itself = spec(path, text.replace('\r', "\n"), root_settings).declares_itself;
    let problem =
        Diagnostic::error(Code::LineEnds, 1, "the lines of this file end in a lone CR").hint("save it with LF or CRLF");
    let settings = Arc::clone(root_settings);
    Spec { path: path.to_owned(), text, declares_itself, settings, diagnostics: vec![problem], ..Spec::default() }
}

/// The frame of a markdown file, which a template can prescribe.
pub struct Skeleton {
    /// The keys of its front matter, or what is wrong with that.
    pub keys: Result<Vec<String>, String>,
    /// Each with its level.
    pub headings: Vec<(usize, String)>,
}

pub fn skeleton(text: &str) -> Skeleton {
    let outline = outline::parse(text, front_matter::parse(text, &mut Vec::new()).end, &mut Vec::new());
    let heading = |block: &outline::Block| match &block.content {
        outline::Content::Heading(level, line) => Some((*level, outline::unmarked(&line.marked))),
        _ => None,
    };
    Skeleton { keys: front_matter::valid_keys(text), headings: outline.blocks.iter().filter_map(heading).collect() }
}

/// The offset at which the markdown starts, after any BOM and front matter.
pub fn markdown_start(text: &str) -> usize {
    front_matter::parse(text, &mut Vec::new()).end
}

/// The opening lines of the `console` blocks that have no role.
pub fn console_blocks(text: &str) -> Vec<usize> {
    let outline = outline::parse(text, markdown_start(text), &mut Vec::new());
    outline.fences().filter(|fence| unmarked::is_candidate(fence)).map(|fence| fence.line).collect()
}
