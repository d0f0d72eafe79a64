//! Gives each comment to the test, the group or the file that it is about.

use super::outline::{Form, Note, Outline, Reason, Sort};
use super::tokens::{Code, Comment, Kind};
use regex::Regex;
use std::sync::LazyLock;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// The start of a test or a group in any of the languages.
static TEST_CODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r#"(?m)^[\s#/*]*(?:(?:async )?def test\w*\(|class Test\w*[(:]|@pytest\.mark\.|func Test\w*\(|t\.Run\(|#\[[\w:]*test"#,
        r#"|(?:async )?fn \w+\(|@\w*Test\b|(?:public )?void \w+\(|(?:await )?(?:t\.)?[xf]?(?:it|test|describe|suite)[.\w]*\()"#,
    ))
});
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?im)^[\W_]*(?:validates|verifies|covers|satisfies|traces to|requirements?[*_]*:)[\W_]")
});
static RULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"[-=─━═~]{3}|#{4}|\*{4}|/{4}|MARK:"));

/// In a file of the product, only what is in or at a test or its module counts.
pub fn attach(outline: &mut Outline<'_>, is_product: bool) {
    let (code, imports) = (outline.code, imports_end(outline.code));
    for (index, comment) in code.comments.iter().enumerate() {
        let note = Note { form: Form::Comment, text: comment.text.clone(), line: comment.line };
        let is_last = code.comments.get(index + 1).is_none_or(|next| next.next != comment.next);
        match owner(outline, comment, is_last, imports) {
            Some(0) if is_product => {}
            None if is_product && outline.around(comment.next) == 0 => {}
            _ if TEST_CODE.is_match(&comment.text) => outline.strays.push((note, Reason::CommentedOut)),
            Some(owner) if outline.items[owner].sort != Sort::Shared => outline.items[owner].notes.push(note),
            _ => outline.strays.push((note, Reason::Loose)),
        }
    }
    for (place, token) in code.tokens.iter().enumerate().filter(|(_, token)| token.kind == Kind::Text) {
        if !outline.used.contains(&place) && (!is_product || outline.around(place) != 0) {
            outline.strays.push((Note { form: Form::Title, text: token.text.clone(), line: token.line }, Reason::Data));
        }
    }
}

/// `is_last` says that no other comment stands between it and the next token.
fn owner(outline: &Outline<'_>, comment: &Comment, is_last: bool, imports: usize) -> Option<usize> {
    let (tokens, next) = (&outline.code.tokens, comment.next);
    let is_labelled = LABEL.is_match(&comment.text);
    let inner = next.checked_sub(1).map_or(0, |previous| outline.around(previous));
    let is_test = |item: usize| outline.items[item].sort == Sort::Test;
    if comment.is_trailing {
        let item = &outline.items[inner];
        let ended = outline.around(next.saturating_sub(2));
        let is_one_line = is_test(ended) && tokens[outline.items[ended].span.start].line == comment.line;
        let is_about = inner != 0 && (next <= item.body || (is_test(inner) && is_labelled));
        return is_one_line.then_some(ended).or(is_about.then_some(inner));
    }
    // In Python nothing but its indentation says that a comment is the last line of a test.
    if outline.items[inner].span.end == next && tokens.get(next).is_none_or(|token| token.column < comment.column) {
        return (is_test(inner) && is_labelled && comment.column > 0).then_some(inner);
    }
    let around = outline.chain(inner).find(|item| outline.items[*item].span.contains(&next)).unwrap_or(0);
    let opens_body = next <= outline.items[around].body;
    let is_inner_doc = comment.text.starts_with("//!") || comment.text.starts_with("/*!");
    let touches_next = !is_inner_doc && tokens.get(next).is_some_and(|token| token.line <= comment.end_line + 1);
    let is_banner = RULE.is_match(&comment.text) && next > 0;
    let is_doc = comment.text.starts_with("/**") || comment.text.starts_with("///");
    let following = Some(outline.around(next)).filter(|item| *item != 0 && outline.items[*item].span.start == next);
    match following {
        Some(item) if touches_next => Some(item),
        _ if opens_body && around == 0 => Some(0).filter(|_| !touches_next || imports > 0 || is_labelled),
        _ if opens_body && is_test(around) => Some(around),
        _ if opens_body && !is_banner && (is_labelled || !touches_next) => Some(around),
        Some(item) if is_last && (is_banner || is_labelled || is_doc) => Some(item),
        _ if is_test(around) && is_labelled => Some(around),
        _ if around == 0 && !touches_next && (next < imports || (next == imports && (is_labelled || is_doc))) => {
            Some(0)
        }
        _ => None,
    }
}

/// The place after the docstring, the package and the imports that open a file.
fn imports_end(code: &Code) -> usize {
    let is_import = |place: usize| {
        let requires = || (place..).take(24).take_while(|at| code.at(*at) != ";").any(|at| code.at(at) == "require");
        matches!(code.at(place), "import" | "from" | "package" | "use" | "#" if code.at(place + 1) != "[")
            || code.is(place, Kind::Text)
            || (code.at(place) == "const" && requires())
    };
    code.level(0, usize::MAX).find(|place| code.starts_line(*place) && !is_import(*place)).unwrap_or(code.tokens.len())
}
