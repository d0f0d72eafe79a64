//! Lines up a pattern with output that it does not match, for the diff.

use super::lines::Lines;
use super::pattern::{Bindings, Budget, Line};
use crate::model::{DiffLine, Side};
use std::ops::Range;

/// Beyond this many pairs of lines, the part that differs is shown as replaced whole.
const MOST_PAIRS: usize = 1_000_000;
/// More lines than this are neither shown nor recorded.
const MOST_ADDED: usize = 200_000;
const SHOWN_WHOLE: usize = 16;
const CONTEXT: usize = 3;
/// The longest run of removed or added lines that a diff keeps.
const LONGEST_RUN: usize = 40;
const GAP_COST: u32 = 100;

/// One step through the pattern and the output, by their places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Keep(usize, usize),
    /// A `...` or a `(re*)` takes this line of the output.
    Absorb(usize),
    /// A `...` ends, or another line that may match nothing.
    Ellipsis(usize),
    Remove(usize),
    Add(usize),
    /// So many more lines are added, which a diff only counts.
    AddMore(usize),
}

pub fn align(pattern: &[Line], output: &Lines<'_>, bindings: &Bindings<'_>) -> Vec<Edit> {
    let takes = |line: usize, text: usize| pattern[line].fits(output.at(text), bindings);
    let fits = |line: usize, text: usize| !pattern[line].is_optional() && takes(line, text);
    let shortest = pattern.len().min(output.len());
    let head = (0..shortest).take_while(|at| fits(*at, *at)).count();
    let tail = (1..=shortest - head).take_while(|back| fits(pattern.len() - back, output.len() - back)).count();
    let (lines, texts) = (head..pattern.len() - tail, head..output.len() - tail);

    let mut edits: Vec<Edit> = (0..head).map(|at| Edit::Keep(at, at)).collect();
    if lines.len().max(1).saturating_mul(texts.len()) > MOST_PAIRS {
        edits.extend(lines.clone().map(Edit::Remove).chain(texts.clone().take(MOST_ADDED).map(Edit::Add)));
        edits.extend((texts.len() > MOST_ADDED).then(|| Edit::AddMore(texts.len() - MOST_ADDED)));
    } else {
        edits.extend(cheapest(&pattern[..lines.end], output, texts.clone(), &takes));
    }
    edits.extend((0..tail).map(|at| Edit::Keep(lines.end + at, texts.end + at)));
    with_names_held(edits, pattern, output, bindings)
}

/// Replacing a line costs less than dropping it, and less the more alike the two are. So a line after `...` is
/// set against the output's nearest line, and does not just vanish.
fn cheapest(
    pattern: &[Line],
    output: &Lines<'_>,
    texts: Range<usize>,
    fits: &dyn Fn(usize, usize) -> bool,
) -> Vec<Edit> {
    let (start, width) = (texts.start, texts.len() + 1);
    let place = |line: usize, text: usize| (line - start) * width + text - start;
    let mut costs = vec![0u32; (pattern.len() - start + 1) * width];
    // The cheapest move from a place: its cost, and how far it goes in the pattern and in the output.
    let best = |costs: &[u32], line: usize, text: usize| {
        let (has_line, has_text) = (line < pattern.len(), text < texts.end);
        let gap = |is_free: bool| if is_free { 0 } else { GAP_COST };
        let is_repeated = has_line && pattern[line].is_repeated();
        let both = (has_line && has_text && !is_repeated).then(|| {
            let (written, actual) = (pattern[line].written.as_bytes(), output.at(text).as_bytes());
            let alike = written.iter().zip(actual).take(50).take_while(|(a, b)| a == b).count() as u32;
            (costs[place(line + 1, text + 1)] + if fits(line, text) { 0 } else { GAP_COST - 1 - alike }, 1, 1)
        });
        let drop_line = has_line.then(|| (costs[place(line + 1, text)] + gap(pattern[line].is_optional()), 1, 0));
        let drop_text = has_text.then(|| (costs[place(line, text + 1)] + gap(is_repeated && fits(line, text)), 0, 1));
        [both, drop_line, drop_text].into_iter().flatten().min_by_key(|(cost, ..)| *cost)
    };
    for line in (start..=pattern.len()).rev() {
        for text in (start..=texts.end).rev() {
            costs[place(line, text)] = best(&costs, line, text).map_or(0, |(cost, ..)| cost);
        }
    }
    let (mut edits, mut line, mut text) = (Vec::new(), start, start);
    while let Some((_, down, right)) = best(&costs, line, text) {
        let is_ellipsis = pattern.get(line).is_some_and(Line::is_optional);
        let absorbs = || pattern.get(line).is_some_and(Line::is_repeated) && fits(line, text);
        match (down, right) {
            (1, 1) if fits(line, text) => edits.push(Edit::Keep(line, text)),
            (1, 1) => edits.extend([Edit::Remove(line), Edit::Add(text)]),
            (1, _) => edits.push(if is_ellipsis { Edit::Ellipsis(line) } else { Edit::Remove(line) }),
            _ => edits.push(if absorbs() { Edit::Absorb(text) } else { Edit::Add(text) }),
        }
        (line, text) = (line + down, text + right);
    }
    edits
}

/// Lines were compared one by one, so a name that recurs may have matched different texts. The first one stands.
fn with_names_held<'a>(
    edits: Vec<Edit>,
    pattern: &'a [Line],
    output: &Lines<'a>,
    bindings: &Bindings<'a>,
) -> Vec<Edit> {
    let (mut bound, mut held, mut budget) = (bindings.clone(), Vec::with_capacity(edits.len()), Budget::default());
    for edit in edits {
        match edit {
            Edit::Keep(line, text) if pattern[line].names().next().is_some() => {
                match pattern[line]
                    .bind(output.at(text), &bound, &|_| true, &mut budget)
                    .unwrap_or_default()
                    .into_iter()
                    .next()
                {
                    Some(more) => {
                        bound = more;
                        held.push(edit);
                    }
                    None => held.extend([Edit::Remove(line), Edit::Add(text)]),
                }
            }
            _ => held.push(edit),
        }
    }
    held
}

pub fn diff(edits: &[Edit], pattern: &[Line], output: &Lines<'_>) -> Vec<DiffLine> {
    let side = |edit: &Edit| match edit {
        Edit::Remove(_) => Side::Expected,
        Edit::Add(_) | Edit::AddMore(_) => Side::Actual,
        _ => Side::Both,
    };
    let mut edits: Vec<Edit> = edits.iter().copied().filter(|edit| !matches!(edit, Edit::Ellipsis(_))).collect();
    for changes in edits.split_mut(|edit| side(edit) == Side::Both) {
        changes.sort_by_key(|edit| side(edit) == Side::Actual);
    }
    let show = |edit: &Edit| {
        let text = match *edit {
            Edit::Remove(line) | Edit::Ellipsis(line) => pattern[line].shown(),
            Edit::Keep(_, text) | Edit::Absorb(text) | Edit::Add(text) => output.at(text).to_owned(),
            Edit::AddMore(_) => String::new(),
        };
        DiffLine { side: side(edit), text }
    };
    let runs: Vec<&[Edit]> = edits.chunk_by(|a, b| side(a) == side(b)).collect();
    let mut lines = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let (head, tail) = match side(&run[0]) {
            Side::Both => (if index == 0 { 0 } else { CONTEXT }, if index + 1 == runs.len() { 0 } else { CONTEXT }),
            _ => (LONGEST_RUN, 0),
        };
        if run.len() <= head + tail + 1 || edits.len() <= SHOWN_WHOLE {
            lines.extend(run.iter().map(show));
        } else {
            let length: usize = run.iter().map(|edit| if let Edit::AddMore(count) = edit { *count } else { 1 }).sum();
            lines.extend(run[..head].iter().map(show));
            lines.push(DiffLine { side: Side::Elided, text: format!("⋮ {} more lines", length - head - tail) });
            lines.extend(run[run.len() - tail..].iter().map(show));
        }
    }
    super::lookalikes::told_apart(lines)
}
