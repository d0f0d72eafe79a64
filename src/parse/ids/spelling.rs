//! Tells a line that defines an id from one that only mentions it.

use crate::model::{Kind, id_prefix};
use crate::parse::markdown::outline::{BOLD, BOLD_END, unmarked};

/// Prefixes of standards, formats and products whose names look like ids.
pub const STANDARDS: &[&str] = &[
    "AES", "AGPL", "ANSI", "ARM", "ASCII", "BASE", "BCP", "BIP", "BSD", "COVID", "CRC", "CSS", "CVE", "CWE", "ECMA",
    "EIP", "ERC", "FIPS", "GHSA", "GMT", "GPL", "GPT", "HMAC", "HTML", "HTTP", "IEC", "IEEE", "IPV", "ISO", "JSR",
    "LGPL", "MD", "NIST", "OAUTH", "PBKDF", "PCI", "PEP", "PKCS", "RFC", "RSA", "SHA", "SOC", "SSL", "TLS", "UCS",
    "USB", "UTC", "UTF", "WCAG",
];
/// Words after which an id is the subject of a sentence, or one of several.
pub const CONNECTIVES: &[&str] = &[
    "and", "or", "to", "through", "thru", "is", "are", "was", "were", "has", "have", "had", "depends", "covers",
    "covered", "requires", "from", "in", "via", "vs", "still", "now", "also", "will",
];
const HYPHENS: [char; 4] = ['-', '\u{2010}', '\u{2011}', '－'];
pub const DASHES: [char; 4] = ['-', '–', '—', '－'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Heading,
    Item,
    /// The first line of a paragraph.
    Paragraph,
    /// A later one.
    Continuation,
    Row,
    FrontMatter,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub id: String,
    pub text: String,
    /// It has neither a separator nor a capital after it, so any other definition of the id wins.
    pub is_weak: bool,
    pub is_ticked: bool,
}

/// The id at the start of `text`.
pub fn id_at(text: &str) -> Option<&str> {
    let mut parts: Vec<&str> = Vec::new();
    let (mut at, mut end) = (0, None);
    loop {
        let length = text[at..].find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len() - at);
        let part = &text[at..at + length];
        // `REQ-auth-1` is an id, and `US-east-1` a place.
        let may_be_lower = end.is_none() && parts.first().is_some_and(|first| is_known(first) && *first != "US");
        if !part.starts_with(|c: char| {
            c.is_ascii_uppercase() || c.is_ascii_digit() || may_be_lower && c.is_ascii_lowercase()
        }) {
            break;
        }
        parts.push(part);
        at += length;
        if is_number(part) {
            end = Some((at, parts.len()));
        }
        match text[at..].chars().next() {
            Some(c) if HYPHENS.contains(&c) || (c == '_' && is_known(parts[0])) => at += c.len_utf8(),
            _ => break,
        }
    }
    let (mut end, count) = end?;
    while let Some(rest) = text[end..].strip_prefix('.').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
        let length = rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len());
        end += 1 + length;
    }
    // `FR-1.a` and `FR-1-a`.
    if let [b'.' | b'-', b'a'..=b'z', rest @ ..] = &text.as_bytes()[end..]
        && rest.first().is_none_or(|next| !next.is_ascii_alphanumeric() && *next != b'-')
    {
        end += 2;
    }
    let (first, prefix) = (parts[0], id_prefix(parts[0]));
    let is_upper = !prefix.is_empty() && !prefix.contains(|c: char| c.is_ascii_lowercase());
    let is_range = parts[1..count].iter().any(|part| id_prefix(part) == prefix);
    let is_shaped = match count {
        1 => prefix.len() >= 2 || prefix == "R",
        // `US1-AC2` is an id; `FR1-5` and `Q1-2026` are not.
        _ if is_number(first) && first.ends_with(|c: char| c.is_ascii_digit()) => {
            prefix.len() >= 2 && !id_prefix(parts[1]).is_empty()
        }
        _ => true,
    };
    let goes_on = text[end..].starts_with(|c: char| c.is_ascii_alphanumeric())
        || text[end..]
            .strip_prefix(['-', '_', '.'])
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()));
    (is_upper && is_shaped && !is_range && !goes_on && !STANDARDS.contains(&prefix)).then(|| &text[..end])
}

pub fn is_known(prefix: &str) -> bool {
    Kind::of_prefix(prefix) != Kind::Other
}

/// The text with the id at its start in ASCII, where an input method or a word processor wrote it otherwise.
fn with_plain_id(text: &str) -> String {
    let (mut plain, mut is_in_id) = (String::with_capacity(text.len()), true);
    for c in text.chars().filter(|c| !matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')) {
        let c = match c {
            'Ａ'..='Ｚ' | '０'..='９' | '－' if is_in_id => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
            '–' | '−' | 'ー' if is_in_id && plain.chars().all(|c| c.is_ascii_uppercase()) => '-',
            _ => c,
        };
        is_in_id &= c.is_ascii_alphanumeric() || c == '-' || c == '.';
        plain.push(c);
    }
    plain
}

/// `12`, `008a` or `S1`.
fn is_number(part: &str) -> bool {
    let digits = part.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let suffix = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    suffix.len() < digits.len() && suffix.len() <= 1
}

/// Every id in a text, wherever it stands.
pub fn mentions(text: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    text.char_indices().filter_map(move |(at, c)| {
        let before = std::mem::replace(&mut previous, c);
        let starts_word = c.is_ascii_uppercase() && !before.is_ascii_alphanumeric() && !HYPHENS.contains(&before);
        starts_word.then(|| id_at(&text[at..])).flatten()
    })
}

/// What stands before an id without changing its meaning.
#[derive(Default)]
pub struct Lead {
    pub is_bold: bool,
    pub has_bullet: bool,
    pub is_ticked: bool,
}

/// Skips checkboxes, bullet signs, emphasis and section numbers.
pub fn skip_lead(marked: &str) -> (Lead, &str) {
    let (mut lead, mut rest) = (Lead::default(), marked);
    loop {
        rest = rest.trim_start();
        let Some(c) = rest.chars().next() else { return (lead, rest) };
        let number = rest.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(0);
        let skipped = if let Some(length) = tag_before_id(rest) {
            length
        } else if rest.starts_with("[[") {
            // A wikilink is a link.
            return (lead, rest);
        } else if let Some(mark) =
            ["[ ]", "[x]", "[X]", "[-]", "[~]", "[]"].iter().find(|mark| rest.starts_with(**mark))
        {
            lead.is_ticked |= mark.eq_ignore_ascii_case("[x]");
            mark.len()
        } else if c.is_ascii_digit()
            && rest[number..].starts_with([' ', '\u{a0}', ')', '、', '）', '．', BOLD, BOLD_END])
        {
            number + rest[number..].chars().next().filter(|c| *c != BOLD).map_or(0, char::len_utf8)
        } else if matches!(c, BOLD | BOLD_END) {
            lead.is_bold = c == BOLD;
            1
        } else if matches!(c, '[' | '【' | '*' | '_' | '#' | '§') {
            lead.is_bold |= rest.starts_with("**");
            c.len_utf8()
        } else if !c.is_ascii() && !c.is_alphanumeric() && !"（“「『‘«→←".contains(c) || matches!(c, '-' | '+')
        {
            lead.has_bullet = true;
            lead.is_ticked |= matches!(c, '☑' | '✅' | '✔' | '✓');
            c.len_utf8()
        } else {
            return (lead, rest);
        };
        rest = &rest[skipped..];
    }
}

/// The length of a number or a priority, such as `(1)`, `a)` or `[P1]`, that an id follows.
fn tag_before_id(text: &str) -> Option<usize> {
    let (at, close) = text.char_indices().take(9).find(|(_, c)| matches!(c, ')' | '）' | ']' | '】'))?;
    let (tag, end) = (text[..at].trim_start_matches(['(', '（', '[', '【']).to_lowercase(), at + close.len_utf8());
    let is_tag = tag.trim_start_matches('p').parse::<u8>().is_ok()
        || matches!(tag.as_str(), "must" | "should" | "could" | "mvp" | "new")
        || (matches!(tag.as_bytes(), [b'a'..=b'z']) && close == ')');
    (is_tag && id_at(text[end..].trim_start_matches([' ', '\u{a0}', BOLD, BOLD_END])).is_some()).then_some(end)
}

/// Whether what follows an id makes it the first of a list or a range.
fn starts_series(id: &str, rest: &str) -> bool {
    let is_joint = |c: char| ",/&~～、，.…+和与至".contains(c) || DASHES.contains(&c);
    let after_sign = rest.trim_start().trim_start_matches(is_joint);
    let word = after_sign.split_whitespace().next().filter(|word| CONNECTIVES[..5].contains(word));
    let next = after_sign.trim_start()[word.map_or(0, str::len)..].trim_start();
    let is_spaced_dash = rest.starts_with(' ') && rest.trim_start().starts_with(DASHES);
    let is_tight = after_sign.len() < rest.len() && !rest.starts_with([' ', '—']) && !after_sign.starts_with(' ');
    match id_at(next) {
        Some(other) if is_spaced_dash => id_prefix(other) == id_prefix(id),
        Some(_) => next.len() < rest.trim_start().len(),
        None => rest.starts_with([',', '，', '、']) || (is_tight && next.starts_with(|c: char| c.is_ascii_digit())),
    }
}

/// Whether anything but ids and signs is in the text.
pub fn has_words(text: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
    letters(text) > mentions(text).map(letters).sum()
}

/// The definition that this line starts with. With `has_more`, its text may begin on a later line.
pub fn definition_in(marked: &str, place: Place, has_more: bool) -> Option<Found> {
    let (lead, rest) = skip_lead(marked);
    if !rest.starts_with(|c: char| c.is_ascii_uppercase() || ('Ａ'..='Ｚ').contains(&c)) {
        return None;
    }
    let rest = with_plain_id(rest);
    let id = id_at(&rest)?;
    let after = rest[id.len()..].replace([BOLD, BOLD_END], "").replace('\u{a0}', " ");
    let is_bracketed = after.starts_with([']', '】']);
    let after = after.trim_start_matches([']', '】', '*', '_']);
    if starts_series(id, after) || after.starts_with(['\'', '’', ')', '）', '=']) && !after.starts_with(") ") {
        return None;
    }
    // Pasted from a table, or typed in Japanese.
    let is_set_off = after.starts_with(['\t', '\u{3000}']);
    let after = after.trim_start();
    // A qualifier may stand before the separator: `FR-1 (P1): …`.
    let qualified = after.strip_prefix(['(', '[', '（']).and_then(|inner| inner.split_once([')', ']', '）']));
    let is_separator = |c: char| {
        matches!(c, ':' | '：' | '|' | '·')
            || DASHES.contains(&c)
            || (matches!(c, '.' | ')' | '．') && place != Place::Continuation)
    };
    let has_separator = qualified.map_or(after, |(_, rest)| rest.trim_start()).starts_with(is_separator);
    let text = unmarked(after.trim_start_matches(is_separator).trim_start_matches(['*', '_']));
    let is_marked = has_separator || lead.is_bold || is_bracketed || is_set_off;
    let is_listed = matches!(place, Place::Heading | Place::Item | Place::Row) || lead.has_bullet;
    // `AC-1 ← FR-1: words` says where it comes from, and then what it is.
    let is_derived = after.starts_with('←') && after.split_once([':', '：']).is_some_and(|(_, words)| has_words(words));
    let is_arrow = !is_derived && ["→", "←", "⇒", "↔", "->", "=>"].iter().any(|arrow| after.starts_with(arrow));
    let has_text = has_words(&text)
        || place == Place::Heading
        || (text.is_empty() && has_more && (is_marked || place == Place::Row));
    let first_word = text.split(' ').next().filter(|_| !has_separator).unwrap_or_default();
    let opens_clause = matches!(first_word, "in" | "to" | "from" | "via") && (lead.is_bold || place == Place::Heading);
    let is_subject = CONNECTIVES.contains(&first_word) && !opens_clause;
    let is_weak = is_derived || opens_clause || !is_marked && text.starts_with(char::is_lowercase);
    ((is_marked || is_listed) && has_text && !is_arrow && !is_subject).then(|| Found {
        id: id.to_owned(),
        text,
        is_weak,
        is_ticked: lead.is_ticked,
    })
}

/// Whether a column or a field has a name such as `ID`.
pub fn names_id(label: &str) -> bool {
    let label = label.to_lowercase();
    let mut words = label.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.find(|word| !matches!(*word, "requirement" | "req")).unwrap_or_default();
    let names =
        ["id", "identifier", "identificador", "código", "идентификатор", "编号", "需求编号", "需求id", "要件id"];
    names.contains(&name) && words.next().is_none()
}

/// The id of a form that has it as a field, `ID: FR-1`. Its words are elsewhere.
pub fn in_field(label: &str, value: &str, text: &str) -> Option<Found> {
    id_at(value.trim_start_matches(['*', ' ']))
        .filter(|id| value.ends_with(id) && is_known(id_prefix(id)) && names_id(label))
        .map(|id| Found { id: id.to_owned(), text: text.to_owned(), is_weak: true, is_ticked: false })
}

/// The definition in a heading such as `Requirement 3`, `Requirement: Some name` or `User Story 1`.
pub fn named_heading(marked: &str) -> Option<Found> {
    const REQUIREMENT: [&str; 10] = [
        "requirement",
        "requisito",
        "requerimiento",
        "exigence",
        "anforderung",
        "требование",
        "需求",
        "要件",
        "要求",
        "요구사항",
    ];
    const STORY: [&str; 6] =
        ["user story", "historia de usuario", "história de usuário", "用户故事", "ユーザーストーリー", "사용자 스토리"];
    let title = unmarked(skip_lead(marked).1);
    let after = |words: &[&str]| {
        words.iter().find_map(|word| {
            title.get(..word.len()).filter(|start| start.to_lowercase() == *word).map(|_| &title[word.len()..])
        })
    };
    let (prefix, rest) =
        after(&REQUIREMENT).map(|rest| ("Requirement", rest)).or(after(&STORY).map(|rest| ("US", rest)))?;
    let found = |id: String, text: &str| Found { id, text: text.trim().to_owned(), is_weak: false, is_ticked: false };
    if let Some(name) = rest
        .trim_start()
        .strip_prefix([':', '：'])
        .filter(|_| title.is_char_boundary(11) && title[..11].eq_ignore_ascii_case("requirement"))
    {
        let slug = Some(crate::model::text::slug(name)).filter(|slug| !slug.is_empty());
        return definition_in(name, Place::Heading, true).or(slug.map(|slug| found(slug, name)));
    }
    let rest = rest.trim_start_matches([' ', '#', '-']);
    let number =
        rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(rest.len())].trim_end_matches('.');
    let text = rest[number.len()..].trim_start_matches(|c: char| " :：.".contains(c) || DASHES.contains(&c));
    match number.starts_with(|c: char| c.is_ascii_digit()) {
        true => Some(found(format!("{prefix}-{number}"), text)),
        false => definition_in(rest, Place::Heading, true),
    }
}
