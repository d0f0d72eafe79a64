//! Vitest, Jest, `node:test` and Playwright.

use crate::parse::citations::outline::{Form, Item, Note, Outline, Sort};
use crate::parse::citations::tokens::{Code, HOLE, Kind};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

const MODIFIERS: [&str; 13] = [
    "only",
    "skip",
    "todo",
    "concurrent",
    "sequential",
    "serial",
    "parallel",
    "shuffle",
    "fail",
    "fails",
    "failing",
    "fixme",
    "describe",
];
/// Modifiers that take arguments of their own, before those of the test.
const CALLED: [&str; 5] = ["each", "for", "prop", "skipIf", "runIf"];

static TEST: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:[xf]?it|x?test|specify|[a-z]+Test)$").expect("the pattern is valid"));
static GROUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[xf]?describe(?:[A-Z]\w*)?|[a-z]+Describe|suite|context)$").expect("the pattern is valid")
});
/// What `each` fills into a title.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%[psdifjoOc#$%]|\$[\w#]+(?:\.\w+)*").expect("the pattern is valid"));

pub fn read(outline: &mut Outline<'_>) {
    let code = outline.code;
    for place in (0..code.tokens.len()).filter(|place| code.is(*place, Kind::Word)) {
        if let Some(item) = call(outline, place).or_else(|| helper(outline, place)) {
            outline.add(item);
        }
    }
}

fn call(outline: &mut Outline<'_>, start: usize) -> Option<Item> {
    let code = outline.code;
    let previous = code.at(start.wrapping_sub(1));
    // Node's subtests are `t.test(…)`.
    let is_subtest = code.at(start + 1) == "."
        && code.at(start + 2) == "test"
        && outline.items[outline.around(start)].sort == Sort::Test;
    let head = if is_subtest { start + 2 } else { start };
    let is_group = GROUP.is_match(code.at(head));
    if matches!(previous, "." | "function") || !(is_group || TEST.is_match(code.at(head))) {
        return None;
    }
    let (mut open, mut modifiers) = (head + 1, Vec::new());
    while code.at(open) == "." {
        let modifier = code.at(open + 1);
        open = match CALLED.contains(&modifier) {
            true => code.after(after_types(code, open + 2)),
            false => MODIFIERS.contains(&modifier).then_some(open + 2)?,
        };
        modifiers.push(modifier);
    }
    // `describeIf(condition)("title", …)`.
    open = if is_group && code.at(open) == "(" && code.at(code.after(open)) == "(" { code.after(open) } else { open };
    let end = (code.at(open) == "(").then(|| code.after(open))?;
    let arguments = arguments(code, open);
    let (first, others) = arguments.split_first()?;
    let sort = if is_group || modifiers.contains(&"describe") { Sort::Group } else { Sort::Test };
    let body = arguments.iter().find_map(|argument| Some((argument.start, function_body(code, argument)?)));
    let is_plain = !is_subtest && !code.at(head).ends_with("Test");
    let is_titled = match body {
        Some((function, _)) => function != first.start,
        None => is_plain && code.is(first.start, Kind::Text),
    };
    if !is_titled && (sort == Sort::Test || body.is_none()) {
        return None;
    }
    let (mut parts, mut notes) = (Vec::new(), Vec::new());
    if is_titled {
        let mut text = title(outline, first);
        if modifiers.iter().any(|modifier| matches!(*modifier, "each" | "for")) {
            text = PLACEHOLDER.replace_all(&text, HOLE.to_string()).into_owned();
        }
        // fast-check puts its seed after the title.
        parts.push(text.chars().chain(modifiers.contains(&"prop").then_some(HOLE)).collect());
        notes.push(Note { form: Form::Title, text, line: code.tokens[first.start].line });
    }
    for options in others.iter().filter(|argument| code.at(argument.start) == "{") {
        notes.extend(tags(outline, options.start));
    }
    let start = start - usize::from(matches!(previous, "await" | "void"));
    Some(Item { sort, parts, parent: None, span: start..end, body: body.map_or(end - 1, |(_, body)| body), notes })
}

/// A function with a name of its own, outside any test.
fn helper(outline: &Outline<'_>, start: usize) -> Option<Item> {
    let code = outline.code;
    let mut open = match (code.at(start), code.at(start + 2)) {
        ("function", "(" | "<") => start + 2,
        ("const" | "let", "=") => start + 3 + usize::from(code.at(start + 3) == "async"),
        _ => return None,
    };
    open = after_types(code, open + usize::from(code.at(open) == "function"));
    let is_callback = matches!(code.at(start.wrapping_sub(1)), "," | "(");
    let is_function = code.at(open) == "(" && matches!(code.at(code.after(open)), "{" | ":" | "=") && !is_callback;
    let brace = code.level(open, usize::MAX).take(8).find(|place| matches!(code.at(*place), "{" | ";"))?;
    let is_body = code.at(brace) == "{" && (code.at(start) == "function" || code.at(brace - 1) == ">");
    let item = Item { sort: Sort::Shared, span: start..code.after(brace), body: brace + 1, ..Item::default() };
    (is_function && is_body && outline.items[outline.around(start)].sort != Sort::Test).then_some(item)
}

/// Passes over `<Row>` in `each<Row>(…)`.
fn after_types(code: &Code, place: usize) -> usize {
    let is_end = |place: &usize| code.at(*place) == "(" && code.at(place - 1) == ">";
    if code.at(place) == "<" { code.level(place, usize::MAX).take(64).find(is_end).unwrap_or(place) } else { place }
}

fn arguments(code: &Code, open: usize) -> Vec<Range<usize>> {
    let close = code.after(open) - 1;
    let ends = code.level(open + 1, close).filter(|place| code.at(*place) == ",").chain([close]);
    let ranges = ends.scan(open + 1, |start, end| Some(std::mem::replace(start, end + 1)..end));
    ranges.filter(|range| !range.is_empty()).collect()
}

/// The place of the first token in the body of a function that is written as this argument.
fn function_body(code: &Code, argument: &Range<usize>) -> Option<usize> {
    let mut places = code.level(argument.start, argument.end);
    let sign = places.find(|at| code.at(*at) == "function" || (code.at(*at) == "=" && code.at(at + 1) == ">"))?;
    Some(places.find(|place| code.at(*place) == "{").map_or(sign + 2, |brace| brace + 1))
}

/// The strings that `+` joins, with a hole for all else.
fn title(outline: &mut Outline<'_>, argument: &Range<usize>) -> String {
    let code = outline.code;
    let places: Vec<usize> = code.level(argument.start, argument.end).collect();
    if places.iter().any(|place| matches!(code.at(*place), "?" | "|" | "&")) {
        return HOLE.to_string();
    }
    let term = |term: &[usize]| match term {
        [only] if code.is(*only, Kind::Text) => outline.note(Form::Title, *only).text,
        _ => HOLE.to_string(),
    };
    places.split(|place| code.at(*place) == "+").map(term).collect()
}

/// The strings under `tag`, `tags`, `annotation` and `meta` in a test's options.
fn tags(outline: &mut Outline<'_>, brace: usize) -> Vec<Note> {
    let code = outline.code;
    let is_wanted = |entry: &Range<usize>| matches!(code.at(entry.start), "tag" | "tags" | "annotation" | "meta");
    let strings = arguments(code, brace).into_iter().filter(is_wanted).flatten().filter(|at| code.is(*at, Kind::Text));
    strings.map(|place| outline.note(Form::Title, place)).collect()
}
