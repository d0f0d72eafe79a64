//! Words around an id that say that the test is not about it.

use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

const UNTESTED: &str = concat!(
    r"(?:not|n't) (?:yet |be |been )?(?:covered|tested|implemented|verified here|checked here|in scope)|untested|uncovered",
    r"|out of scope|no tests?\b|(?:covered|tested|verified|checked) (?:elsewhere|separately|manually|by hand)",
);
/// How far the words are read on each side.
const REACH: usize = 400;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

static EARLIER: LazyLock<Regex> = LazyLock::new(|| {
    let verbs = r"(?:not|n't) (?:yet )?(?:test|cover|verify|validate)\b";
    pattern(&format!(r"^\W*(?:TODO|FIXME)\b|(?i:\btodo:|@todo|{UNTESTED}|{verbs}|\bdeferred:)"))
});
static BEFORE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(?:see|see also|cf|unlike|not|except|excluding|instead of|formerly|was|replaces|superseded by",
        r"|related|related to|similar to|same as|depends on|requires|assumes|blocked by|deferred to)[\s.:*`\[(]*$",
    ))
});
static AFTER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\W*(?:(?:is|are|was|will be) )?(?:(?:covered|tested|verified|checked) (?:in|by)\b|deferred\W*$|todo\W*$)",
    )
});
static LATER: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i:{UNTESTED})|\(TODO\)")));

/// `span` is that of the id. A title describes the product, so only the words right beside the id count there.
pub fn is_hedged(text: &str, span: Range<usize>, is_comment: bool) -> bool {
    let before = &text[text.ceil_char_boundary(span.start.saturating_sub(REACH))..span.start];
    let after = &text[span.end..text.floor_char_boundary(span.end + REACH)];
    let mut lines = before.rsplit('\n');
    let line = lines.next().unwrap_or_default();
    let earlier = line.rsplit(". ").next().and_then(|sentence| sentence.rsplit(';').next()).unwrap_or_default();
    let later = after.split(['\n', ';']).next().and_then(|line| line.split(". ").next()).unwrap_or_default();
    // A list under a line such as `Not covered:`.
    let mut above = lines.take_while(|line| line.contains(char::is_alphanumeric));
    let heading = above.find(|line| line.trim_end_matches(['*', ' ', '\r']).ends_with(':'));
    let is_wide = || EARLIER.is_match(earlier) || LATER.is_match(later);
    let is_listed = || heading.is_some_and(|line| EARLIER.is_match(line) || BEFORE.is_match(line));
    BEFORE.is_match(line) || AFTER.is_match(later) || (is_comment && (is_wide() || is_listed()))
}
