//! Differences that a reader of the diff would not see.

use super::output::{Output, normalize, normalized_copy, trim_line, without_colour};
use crate::model::text::visible;
use crate::model::{DiffLine, Side};
use std::collections::HashMap;

/// How people write the character with which a colour code starts.
const ESCAPES: [&str; 6] = ["\\x1b", "\\x1B", "\\x{1b}", "\\033", "\\u001b", "\\e["];

/// Where a removed and an added line would be shown alike, gives their control characters and their ends a sign.
pub fn told_apart(mut diff: Vec<DiffLine>) -> Vec<DiffLine> {
    let looks = |line: &DiffLine| trim_line(&visible(&line.text)).to_owned();
    let side = |side: Side| -> HashMap<String, String> {
        diff.iter().filter(|line| line.side == side).map(|line| (looks(line), line.text.clone())).collect()
    };
    let (mut twins, added) = (side(Side::Expected), side(Side::Actual));
    twins.retain(|looks, text| added.get(looks).is_some_and(|other| other != text));
    let picture = |c: char| char::from_u32(0x2400 + c as u32).filter(|_| c < ' ' && c != '\t').unwrap_or(c);
    for line in diff.iter_mut().filter(|line| matches!(line.side, Side::Expected | Side::Actual)) {
        if twins.contains_key(&looks(line)) {
            let end = line.text.ends_with([' ', '\t']).then_some('␊');
            line.text = line.text.chars().map(picture).chain(end).collect();
        }
    }
    diff
}

/// A hint where the output has what the expectation cannot show, or the other way round.
pub fn hint(written: &str, output: &Output) -> Option<String> {
    let (expected, normal) = (normalize(written), output.is_exact.then(|| normalized_copy(output.raw())).flatten());
    let actual = normal.as_deref().unwrap_or(output.text()).trim_end_matches('\n');
    let is_coloured = || output.raw().split('\n').any(|line| without_colour(line) != line);
    let spells_colour = ESCAPES.iter().any(|escape| written.contains(escape)) && is_coloured();
    let unbroken = |c: char| if c == '\u{a0}' { ' ' } else { c };
    let hint = if output.is_exact && expected == actual {
        "`exact` is set, and they differ only in colour, line ends or trailing space"
    } else if spells_colour && !output.is_exact {
        "colour codes are removed before the output is compared: leave them out, or set `exact` to compare them"
    } else if spells_colour && !written.contains(" (re)") {
        "the output has real escape characters, and `\\x1b` means one only in a regular expression, as in `\\x1b\\[31m (re)`"
    } else if expected != actual && expected.chars().map(unbroken).eq(actual.chars().map(unbroken)) {
        "they differ only in a non-breaking space"
    } else {
        return None;
    };
    Some(hint.to_owned())
}
