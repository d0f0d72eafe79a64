//! Cuts source text into words, strings, signs and comments, and pairs its brackets. That is enough to find tests.

/// Stands in a string for what is known only at run time, such as `${name}`.
pub const HOLE: char = '\0';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    /// JavaScript and TypeScript.
    Script,
    Rust,
    Go,
    Java,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "py" => Some(Self::Python),
            "js" | "jsx" | "cjs" | "mjs" | "ts" | "tsx" | "cts" | "mts" => Some(Self::Script),
            "rs" => Some(Self::Rust),
            "go" => Some(Self::Go),
            "java" => Some(Self::Java),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Text,
    Sign,
}

#[derive(Debug)]
pub struct Token {
    pub kind: Kind,
    /// Of a string, its value.
    pub text: String,
    pub line: usize,
    pub end_line: usize,
    pub column: usize,
    /// The place after it; for an opening bracket, after the closing one.
    pub after: usize,
}

/// One block comment, or line comments that follow each other.
#[derive(Debug)]
pub struct Comment {
    /// With its marks.
    pub text: String,
    pub line: usize,
    pub end_line: usize,
    pub column: usize,
    /// The place of the next token.
    pub next: usize,
    /// Whether code stands before it on its line.
    pub is_trailing: bool,
}

#[derive(Default)]
pub struct Code {
    pub tokens: Vec<Token>,
    pub comments: Vec<Comment>,
}

impl Code {
    pub fn of(language: Language, text: &str) -> Self {
        let (mut code, mut open) = (Self::default(), Vec::new());
        let (mut at, mut line, mut line_start) = (0, 1, 0);
        while let Some(first) = text[at..].chars().next() {
            let (before, rest) = text.split_at(at);
            let (kind, length, value) = if first.is_whitespace() {
                (None, first.len_utf8(), None)
            } else if let Some(length) = comment(language, before, rest) {
                code.add_comment(&rest[..length], line, at - line_start);
                (None, length, None)
            } else if let Some((length, value)) = string(language, before, rest) {
                (Some(Kind::Text), length, Some(value))
            } else if is_word(first) {
                (Some(Kind::Word), rest.find(|c| !is_word(c)).unwrap_or(rest.len()), None)
            } else {
                let pattern = (language == Language::Script).then(|| pattern(code.tokens.last(), rest)).flatten();
                (Some(Kind::Sign), pattern.unwrap_or(first.len_utf8()), None)
            };
            let piece = &rest[..length];
            let end_line = line + piece.matches('\n').count();
            if let Some(kind) = kind {
                let (text, after) = (value.unwrap_or_else(|| piece.to_owned()), code.tokens.len() + 1);
                code.tokens.push(Token { kind, text, line, end_line, column: at - line_start, after });
                code.pair(&mut open);
            }
            line_start = piece.rfind('\n').map_or(line_start, |end| at + end + 1);
            (at, line) = (at + length, end_line);
        }
        code
    }

    fn add_comment(&mut self, text: &str, line: usize, column: usize) {
        let (next, end_line) = (self.tokens.len(), line + text.matches('\n').count());
        let is_trailing = self.tokens.last().is_some_and(|last| last.end_line == line);
        let goes_on = |last: &&mut Comment| {
            let is_alike = last.column == column && last.text.starts_with("//!") == text.starts_with("//!");
            last.next == next && last.end_line + 1 == line && !last.is_trailing && is_alike
        };
        match self.comments.last_mut().filter(goes_on) {
            Some(last) => {
                last.text.extend(["\n", text]);
                last.end_line = end_line;
            }
            None => self.comments.push(Comment { text: text.to_owned(), line, end_line, column, next, is_trailing }),
        }
    }

    /// A bracket with no partner, as in the text of JSX, is passed over.
    fn pair(&mut self, open: &mut Vec<usize>) {
        let last = self.tokens.len() - 1;
        let opening = match self.at(last) {
            "(" | "[" | "{" => return open.push(last),
            ")" => "(",
            "]" => "[",
            "}" => "{",
            _ => return,
        };
        let reach = if opening == "{" { 4 } else { 1 };
        if let Some(depth) = open.iter().rev().take(reach).position(|place| self.at(*place) == opening) {
            let partner = open.len() - 1 - depth;
            self.tokens[open[partner]].after = last + 1;
            open.truncate(partner);
        }
    }

    /// The word or sign at a place. It is empty for a string, and outside the code.
    pub fn at(&self, place: usize) -> &str {
        self.tokens.get(place).filter(|token| token.kind != Kind::Text).map_or("", |token| &token.text)
    }

    pub fn is(&self, place: usize, kind: Kind) -> bool {
        self.tokens.get(place).is_some_and(|token| token.kind == kind)
    }

    pub fn after(&self, place: usize) -> usize {
        self.tokens.get(place).map_or(place + 1, |token| token.after)
    }

    /// The places from `start` to `end` that are in no further bracket.
    pub fn level(&self, start: usize, end: usize) -> impl Iterator<Item = usize> {
        let end = end.min(self.tokens.len());
        std::iter::successors(Some(start), |place| Some(self.after(*place))).take_while(move |place| *place < end)
    }

    pub fn starts_line(&self, place: usize) -> bool {
        place == 0 || self.tokens.get(place).is_none_or(|token| self.tokens[place - 1].end_line < token.line)
    }

    /// The place after a name such as `pytest.mark.slow`.
    pub fn after_path(&self, mut place: usize) -> usize {
        while self.at(place + 1) == "." && self.is(place + 2, Kind::Word) {
            place += 2;
        }
        place + 1
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

fn comment(language: Language, before: &str, rest: &str) -> Option<usize> {
    // An address in the text of JSX is no comment.
    let is_address = before.ends_with("http:") || before.ends_with("https:");
    if rest.starts_with(if language == Language::Python { "#" } else { "//" }) && !is_address {
        return Some(rest.find('\n').unwrap_or(rest.len()));
    } else if language == Language::Python || !rest.starts_with("/*") {
        return None;
    }
    let (mut depth, mut at) = (1, 2);
    while depth > 0 && at < rest.len() {
        (depth, at) = match rest.as_bytes()[at..] {
            [b'*', b'/', ..] => (depth - 1, at + 2),
            [b'/', b'*', ..] if language == Language::Rust => (depth + 1, at + 2),
            _ => (depth, at + 1),
        };
    }
    Some(at)
}

/// The length of the regular expression that starts here.
fn pattern(previous: Option<&Token>, rest: &str) -> Option<usize> {
    let previous = previous.filter(|token| token.kind != Kind::Text && rest.starts_with('/'))?;
    ["(", ",", "=", ":", "[", "!", "&", "|", "?", "{", ";", ">", "return"].contains(&&*previous.text).then_some(())?;
    let (mut chars, mut is_class) = (rest.char_indices().skip(1).take(1000), false);
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            '[' | ']' => is_class = c == '[',
            '/' if !is_class => return Some(at + 1),
            '\n' => break,
            _ => {}
        }
    }
    None
}

/// The length and the value of the string that starts here.
fn string(language: Language, before: &str, rest: &str) -> Option<(usize, String)> {
    let letters = match language {
        Language::Python => "rbfutRBFUT",
        Language::Rust => "rbc",
        Language::Script | Language::Go | Language::Java => "",
    };
    let (prefix, quoted) = rest.split_at(rest.chars().take(2).take_while(|c| letters.contains(*c)).count());
    let raw = |opening: usize, closing: &str| {
        let length = rest[opening..].find(closing)?;
        Some((opening + length + closing.len(), rest[opening..opening + length].to_owned()))
    };
    if language == Language::Rust && prefix.contains('r') {
        let hashes = &quoted[..quoted.len() - quoted.trim_start_matches('#').len()];
        quoted[hashes.len()..].strip_prefix('"')?;
        return raw(prefix.len() + hashes.len() + 1, &format!("\"{hashes}"));
    }
    let quotes: &[&str] = match language {
        Language::Python => &["\"\"\"", "'''", "\"", "'"],
        Language::Java => &["\"\"\"", "\"", "'"],
        Language::Script | Language::Go => &["`", "\"", "'"],
        Language::Rust => &["\"", "'"],
    };
    let quote = *quotes.iter().find(|quote| quoted.starts_with(**quote))?;
    let body = &quoted[quote.len()..];
    match (language, quote) {
        (Language::Go, "`") => return raw(1, "`"),
        // A lifetime, and an apostrophe in the text of JSX.
        (Language::Rust, "'") if !body.starts_with('\\') && body.chars().nth(1) != Some('\'') => return None,
        (Language::Script, "'") if before.ends_with(char::is_alphanumeric) => return None,
        _ => {}
    }
    let (length, value) = contents(body, quote, quote.len() == 3 || quote == "`" || language == Language::Rust)?;
    Some((prefix.len() + quote.len() + length, value))
}

fn contents(body: &str, quote: &str, spans_lines: bool) -> Option<(usize, String)> {
    // In a template, the braces and the templates that are open within a `${`.
    let (mut value, mut at, mut open) = (String::new(), 0, Vec::new());
    while let Some(c) = body[at..].chars().next() {
        let rest = &body[at..];
        at += c.len_utf8();
        match (c, open.last().copied()) {
            ('\\', inside) => {
                let (length, escaped) = escape(&body[at..]);
                value.extend(escaped.filter(|_| inside.is_none()));
                at += length;
            }
            (_, None) if rest.starts_with(quote) => return Some((at - 1 + quote.len(), value)),
            ('$', None | Some('`')) if quote == "`" && rest.starts_with("${") => {
                value.extend(open.is_empty().then_some(HOLE));
                open.push('{');
                at += 1;
            }
            ('\n', None) if !spans_lines => return None,
            (_, None) => value.push(c),
            ('{' | '`' | '"' | '\'', Some('{')) => open.push(c),
            ('}', Some('{')) | ('\n', Some('"' | '\'')) => drop(open.pop()),
            (_, Some(inside)) if c == inside => drop(open.pop()),
            _ => {}
        }
    }
    spans_lines.then_some((at, value))
}

/// The length of what follows a backslash, and the character that it stands for.
fn escape(rest: &str) -> (usize, Option<char>) {
    let coded = |start: usize, end: usize, length: usize| {
        let number = u32::from_str_radix(rest.get(start..end)?, 16).ok()?;
        Some((length, Some(char::from_u32(number).unwrap_or(HOLE))))
    };
    let known = match rest.as_bytes() {
        [b'u', b'{', ..] => rest.bytes().take(10).position(|c| c == b'}').and_then(|end| coded(2, end, end + 1)),
        [b'u', ..] => coded(1, 5, 5),
        [b'x', ..] => coded(1, 3, 3),
        [b'\r', b'\n', ..] => Some((2, None)),
        [b'\n', ..] | [] => Some((rest.len().min(1), None)),
        // A line end here would put the lines that follow out of step with the file.
        [b'n' | b'r' | b't' | b'b' | b'f' | b'v' | b'0', ..] => Some((1, Some('\t'))),
        _ => None,
    };
    known.or_else(|| rest.chars().next().map(|c| (c.len_utf8(), Some(c)))).unwrap_or_default()
}
