//! Finds the ids in a name, a title or a comment, with their lists and ranges.

use super::hedges::is_hedged;
use super::names::{Names, TITLED, stem};
use super::outline::{Form, Note, Reason};
use super::tokens::HOLE;
use super::words::{Word, key, words};
use crate::model::text::slug;
use crate::parse::spelling::is_known;
use regex::Regex;
use std::sync::LazyLock;

const LONGEST_RANGE: u32 = 200;
/// In words.
const LONGEST_ID: usize = 16;

static LIST_GAP: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\s*[,&+](?:\s*\n[\s#/*!]*|\s*#?)$").expect("the pattern is valid"));
static BY_TITLE: LazyLock<Regex> = LazyLock::new(|| {
    let text = r"(Scenario|Requirement|Validates|Covers)\**: *([^\n]+)|([\w-]+)/([\w-]+)";
    Regex::new(text).expect("the pattern is valid")
});

#[derive(Clone, Debug)]
pub struct Mention {
    pub key: String,
    /// For one of a list or a range, the whole of that.
    pub written: String,
    pub line: usize,
    pub doubt: Option<Reason>,
}

pub fn find(note: &Note, names: &Names<'_>) -> Vec<Mention> {
    let text = note.text.as_str();
    let scan = Scan { text, words: words(text, note.form == Form::Name), form: note.form, names };
    let (mut all, mut at, mut last_end) = (Vec::<Mention>::new(), 0, None);
    let (mut line, mut counted) = (note.line, 0);
    while at < scan.words.len() {
        let follows = last_end.is_some_and(|end| end == at || (end + 1 == at && scan.is(end, &["and", "or"])));
        let Some((keys, end, doubt)) = scan.list(at, follows) else {
            at += 1;
            continue;
        };
        let span = scan.words[at].start..scan.words[end - 1].end();
        line += text[std::mem::replace(&mut counted, span.start)..span.start].matches('\n').count();
        let is_quoted =
            ['"', '\''].iter().any(|mark| text[..span.start].ends_with(*mark) && text[span.end..].starts_with(*mark));
        let shares_hedge = follows && all.last().is_some_and(|it| it.doubt == Some(Reason::Hedged) && it.line == line);
        let is_hedged = shares_hedge || is_hedged(text, span.clone(), note.form == Form::Comment);
        let doubt = is_hedged.then_some(Reason::Hedged).or(is_quoted.then_some(Reason::Data)).or(doubt);
        let written = text[span].lines().next().unwrap_or_default().trim_end();
        for key in keys {
            all.push(Mention { key, written: written.to_owned(), line, doubt });
        }
        (at, last_end) = (end, Some(end));
    }
    all.extend(by_title(note, names));
    all
}

/// OpenSpec's `Scenario: Expired card`, `Requirement: Card payment` and `card-payment/expired-card`.
fn by_title(note: &Note, names: &Names<'_>) -> Vec<Mention> {
    let mention = |found: regex::Captures<'_>| {
        let whole = found.get(0)?;
        let (key, is_cited) = match (found.get(1), found.get(2)) {
            (Some(label), Some(title)) => {
                let (parent, title) =
                    title.as_str().trim_end_matches(['*', '/', ' ', '\r']).split_once('/').map_or_else(
                        || ((label.as_str() == "Scenario").then(String::new), slug(title.as_str())),
                        |(parent, title)| (Some(slug(parent)), slug(title)),
                    );
                let is_cited = parent.as_ref().is_some_and(|parent| names.has(&format!("{TITLED}{parent}")));
                (format!("{TITLED}{}{title}", parent.map(|parent| parent + "/").unwrap_or_default()), is_cited)
            }
            _ => (format!("{TITLED}{}", whole.as_str()), false),
        };
        (is_cited || names.has(&key)).then(|| Mention {
            key,
            written: whole.as_str().trim_end().to_owned(),
            line: note.line + note.text[..whole.start()].matches('\n').count(),
            doubt: is_hedged(&note.text, whole.range(), note.form == Form::Comment).then_some(Reason::Hedged),
        })
    };
    BY_TITLE.captures_iter(&note.text).filter_map(mention).collect()
}

struct Scan<'a> {
    text: &'a str,
    words: Vec<Word<'a>>,
    form: Form,
    names: &'a Names<'a>,
}

impl Scan<'_> {
    fn is(&self, at: usize, choices: &[&str]) -> bool {
        self.words.get(at).is_some_and(|word| choices.iter().any(|choice| word.text.eq_ignore_ascii_case(choice)))
    }

    fn number(&self, at: usize) -> Option<&Word<'_>> {
        self.words.get(at).filter(|word| word.is_number())
    }

    /// The keys of the id, the list or the range that starts here, and the place after it.
    /// `follows` says that only signs, or `and`, stand between it and the id before.
    fn list(&self, start: usize, follows: bool) -> Option<(Vec<String>, usize, Option<Reason>)> {
        let (stem, mut at) = self.stem(start, follows)?;
        let (mut keys, mut doubt) = (Vec::new(), None);
        loop {
            let (own, mut end) = self.id(&stem, at);
            // A template may go on with further digits.
            if self.text[self.words[end - 1].end()..].trim_start_matches('.').starts_with(HOLE) {
                return None;
            }
            if self.form == Form::Name {
                return self.in_name(start, own, end, follows);
            }
            if let Some(from) = self.range_end(&stem, at, end) {
                let last;
                (last, end) = self.id(&stem, from);
                let between = self.between(&own, &last);
                doubt = doubt.or(between.is_none().then_some(Reason::Numbers));
                keys.extend(between.unwrap_or_else(|| vec![own.clone()]));
            } else if self.number(end).is_some_and(|next| next.tie().is_some()) {
                // `FR-3-01` is not `FR-3`.
                keys.push(format!("{stem} {}", key(&self.words[at..=end])));
                end += 1;
            } else {
                keys.push(own.clone());
            }
            match self.next_in_list(&stem, &own, end) {
                Some(next) => at = next,
                None => return Some((keys, end, doubt)),
            }
        }
    }

    /// The key of the words before an id's number, and the place of that number.
    fn stem(&self, start: usize, follows: bool) -> Option<(String, usize)> {
        let (first, is_name) = (self.words[start], self.form == Form::Name);
        // The end of a longer word or id, as in `TC-FR-1`.
        let is_tail = start > 0 && !follows && matches!(first.tie(), Some("" | "-"));
        if first.is_number() || (is_tail && !is_name) {
            return None;
        }
        let length = self.words[start..].iter().take(5).position(Word::is_number)?;
        let (letters, number) = (&self.words[start..start + length], self.words[start + length]);
        let written = key(letters);
        let (choices, is_word): (&[&str], _) = match written.as_str() {
            "REQ" | "REQS" => (&["REQ", "REQUIREMENT"], true),
            "REQUIREMENT" | "REQUIREMENTS" => (&["REQUIREMENT", "REQ"], true),
            "VALIDATES" | "COVERS" if number.gap.contains(':') && self.names.has_stem("REQUIREMENT") => {
                (&["REQUIREMENT"], true)
            }
            "STORY" | "STORIES" => (&["STORY", "US"], true),
            "USER STORY" | "USERSTORY" | "USER STORIES" => (&["US", "STORY"], true),
            "AC" | "ACS" | "ACCEPTANCE CRITERION" | "ACCEPTANCE CRITERIA" | "ACCEPTANCE SCENARIO" => (&["AC"], true),
            _ => (&[], false),
        };
        let is_dotted = self.number(start + length + 1).is_some_and(|next| next.gap == ".");
        let is_tied = matches!(number.tie(), Some("" | "-" | "_"));
        let is_spaced = (1..=5).contains(&number.gap.len()) && number.gap.chars().all(|c| " :#*".contains(c));
        let is_spelled = match (is_word, first.text.len()) {
            _ if is_name => true,
            (true, _) => is_tied || (is_spaced && (is_dotted || first.text.starts_with(char::is_uppercase))),
            (false, 1) => is_tied && first.is_upper(),
            (false, _) => is_tied || (is_spaced && first.is_upper() && !number.gap.contains(':')),
        };
        let is_whole = is_word || letters[1..].iter().all(|word| word.tie().is_some());
        let is_plain_id = !is_name && number.tie() == Some("-") && letters.iter().all(Word::is_upper);
        let mut choices = choices.iter().copied().filter(|stem| self.names.has_stem(stem) || *stem == "AC");
        let stem = match choices.next() {
            Some(stem) => stem.to_owned(),
            None if self.names.has_stem(&written) || (is_plain_id && is_known(first.text)) => written,
            // An unknown story still says whose `AC #2` is meant.
            None if written == "STORY" && is_dotted => written,
            None => return None,
        };
        (is_spelled && is_whole).then_some((stem, start + length))
    }

    /// The longest known id whose number starts here, unless more of an id is written.
    fn id(&self, stem: &str, at: usize) -> (String, usize) {
        let key_to = |end: usize| format!("{stem} {}", key(&self.words[at..end]));
        let run = |goes_on: &dyn Fn(&Word<'_>) -> bool| {
            at + 1 + self.words[at + 1..].iter().take(LONGEST_ID).take_while(|word| goes_on(word)).count()
        };
        let is_suffix = |word: &Word<'_>| match self.form {
            Form::Name => word.gap.is_empty() && word.text.len() == 1 && !word.is_upper(),
            Form::Title | Form::Comment => word.gap.is_empty() && !word.text.eq_ignore_ascii_case("AC"),
        };
        let written = run(&|word| is_suffix(word) || (word.gap == "." && (word.is_number() || word.text.len() == 1)));
        let longest = (written..=run(&|word| word.tie().is_some())).rev().find(|end| self.names.has(&key_to(*end)));
        let end = longest.unwrap_or(written);
        (key_to(end), end)
    }

    /// An identifier has no lists or ranges, and its numbers and short words may be anything.
    fn in_name(
        &self,
        start: usize,
        mut own: String,
        mut end: usize,
        follows: bool,
    ) -> Option<(Vec<String>, usize, Option<Reason>)> {
        let number = self.words[start..].iter().find(|word| word.is_number())?;
        let is_first = follows || (0..start).all(|at| self.is(at, &["test", "tests", "fuzz", "it", "should"]));
        let is_padded = number.text.starts_with('0');
        if self.words[start].text.len() == 1 && !is_first && !is_padded {
            return None;
        }
        let mut doubt = None;
        if let Some(next) = self.number(end) {
            let (digits, stem) = (key(&[*next]), stem(&own));
            let is_another = self.names.has(&format!("{own}.{digits}"))
                || (next.text.len() == number.text.len() && self.names.has(&format!("{stem} {digits}")));
            if self.names.is_deep(&own) || stem == "REQUIREMENT" || !self.names.has(&own) {
                (own, end) = (format!("{own}_{digits}"), end + 1);
            } else if is_another {
                (doubt, end) = (Some(Reason::Numbers), end + 1);
            }
        }
        // `fr` in `test_formats_fr_2_decimals` is a language.
        let is_marked = is_padded || number.gap.is_empty() || self.words[start].is_upper() || own.contains('_');
        let is_sure = is_first || is_marked || end == self.words.len();
        Some((vec![own], end, doubt.or((!is_sure).then_some(Reason::Wording))))
    }

    /// The place of the number that ends a range. The first id's number is at `first`, and that id ends at `end`.
    fn range_end(&self, stem: &str, first: usize, end: usize) -> Option<usize> {
        let is_worded = self.is(end, &["to", "through", "thru"]) && self.words[end].gap == " ";
        let at = end + usize::from(is_worded);
        let next = self.words.get(at)?;
        let gap = next.gap.trim_end_matches('#');
        let is_dash = |gap: &str| ["-", "–", "\u{2011}", "..", "...", "…", "~"].contains(&gap);
        if !next.is_number() {
            let again = self.stem(at, true).filter(|(own, _)| own == stem).map(|(_, number)| number);
            return again.filter(|_| if is_worded { gap == " " } else { is_dash(gap.trim()) });
        }
        let is_dotted = self.number(at + 1).is_some_and(|next| next.gap == ".");
        let is_padded_alike = !next.text.starts_with('0') || next.text.len() == self.words[first].text.len();
        let is_apart = is_dotted && end > first + 1 && (is_worded || is_dash(gap.trim()));
        ((is_dash(gap) && !is_worded && is_padded_alike) || is_apart).then_some(at)
    }

    /// The ids of a range. None unless both ends are known, and differ only in a last number that rises.
    fn between(&self, first: &str, last: &str) -> Option<Vec<String>> {
        let split = |key: &str| {
            let head = key.trim_end_matches(|c: char| c.is_ascii_digit());
            Some((head.to_owned(), key[head.len()..].parse::<u32>().ok()?))
        };
        let ((head, from), (last_head, to)) = (split(first)?, split(last)?);
        // `1.1-3` ends at `1.3`.
        let is_short = !last.contains(['.', '/']) && stem(first) == stem(last);
        let is_known = |number: u32| head == "AC " || self.names.has(&format!("{head}{number}"));
        let is_range = (head == last_head || is_short) && from < to && to - from <= LONGEST_RANGE;
        let keys = || (from..=to).filter(|number| is_known(*number)).map(|number| format!("{head}{number}")).collect();
        (is_range && is_known(from) && is_known(to)).then(keys)
    }

    /// The place of a bare number that goes on with a list, as in `Requirements 1.2, 1.3 and 2.1`.
    fn next_in_list(&self, stem: &str, last: &str, mut at: usize) -> Option<usize> {
        let mut gap = self.words.get(at)?.gap;
        if gap == " (" {
            at += 1 + self.words[at + 1..].iter().take(40).position(|word| word.gap.contains([')', '\n']))?;
            gap = self.words[at].gap.strip_prefix(')')?;
        }
        let is_worded = self.is(at, &["and"]) && matches!(gap, " " | ", ");
        at += usize::from(is_worded);
        let number = self.number(at)?;
        let is_listed = if is_worded { matches!(number.gap, " " | " #") } else { LIST_GAP.is_match(gap) };
        let (own, end) = self.id(stem, at);
        // `FR-1, 2 items` is no list.
        let is_alone = self.words.get(end).is_none_or(|next| next.gap != " " || self.is(end, &["and"]));
        let is_marked = own.contains('.') || number.gap.ends_with('#') || number.text.starts_with('0');
        let is_alike = own.contains('.') == last.contains('.') || stem == "REQUIREMENT";
        (is_listed && is_alike && !last.contains('/') && (is_alone || is_marked)).then_some(at)
    }
}
