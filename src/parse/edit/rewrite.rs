//! Puts mended expectations into a spec's text, and changes no other byte.

use crate::model::{Check, Criterion, Mend, MendedLine};
use crate::parse::http::opens_json;
use crate::parse::markdown::stray;
use crate::parse::transcript::exit_on;
use std::ops::Range;

/// Lines of the file, counted from 1, and the whole lines that take their place.
#[derive(Debug)]
pub struct Replacement {
    pub lines: Range<usize>,
    pub text: String,
}

/// Applies replacements that do not overlap.
pub fn apply(text: &str, replacements: &mut [&Replacement]) -> String {
    replacements.sort_by_key(|replacement| (replacement.lines.start, replacement.lines.end));
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut result, mut next) = (String::with_capacity(text.len()), 1);
    for replacement in replacements {
        result.extend(lines.get(next - 1..replacement.lines.start - 1).unwrap_or_default().iter().copied());
        result.push_str(&replacement.text);
        next = replacement.lines.end;
    }
    result + &lines.get(next - 1..).unwrap_or_default().concat()
}

/// One criterion's block, as it stands in the file.
struct Block<'a> {
    lines: &'a [&'a str],
    criterion: &'a Criterion,
    body: Vec<&'a str>,
}

/// The replacements that make these mends. `lines` is the file, each line with its ending.
pub fn replacements(lines: &[&str], criterion: &Criterion, mends: &[&Mend]) -> Result<Vec<Replacement>, String> {
    let block = Block { lines, criterion, body: criterion.fence.body.lines().collect() };
    let mut replacements = Vec::new();
    // Where both are added at one place, the exit code goes after the output.
    let (exits, outputs): (Vec<&Mend>, Vec<&Mend>) = mends.iter().partition(|mend| matches!(mend, Mend::Exit(..)));
    for mend in outputs.into_iter().chain(exits) {
        match mend {
            Mend::Step(index, mended) => replacements.extend(block.step(*index, mended)),
            Mend::Key(key, mended) => replacements.push(block.key(key, mended)?),
            Mend::Body(index, mended) => replacements.extend(block.response_body(*index, mended)),
            Mend::Exit(Some(index), code) => replacements.extend(block.step_exit(*index, *code)),
            Mend::Exit(None, code) => replacements.push(block.exit_key(*code)?),
            Mend::Golden { .. } => {}
        }
    }
    replacements.extend(block.longer_fence(&replacements));
    Ok(replacements)
}

impl Block<'_> {
    fn source(&self, line: usize) -> &str {
        self.lines.get(line - 1).copied().unwrap_or_default()
    }

    fn body_line(&self, line: usize) -> &str {
        self.body.get(line.wrapping_sub(self.criterion.line() + 1)).copied().unwrap_or_default()
    }

    /// A new line of the body, with the list and quote prefix and the line end of the one at `model`.
    fn like(&self, model: usize, text: &str) -> String {
        let source = self.source(model);
        let (content, ending) = source.split_at(source.trim_end_matches(['\r', '\n']).len());
        let prefix = content.strip_suffix(self.body_line(model)).unwrap_or_default();
        // Straight after `>`, a first space would be taken for part of the quote.
        let gap = if prefix.ends_with('>') { " " } else { "" };
        if text.is_empty() { format!("{}{ending}", prefix.trim_end()) } else { format!("{prefix}{gap}{text}{ending}") }
    }

    /// Mended lines for an expectation whose old lines start at `first`.
    fn mended(&self, mended: &[MendedLine], first: usize, model: usize, indent: &str) -> String {
        let line = |line: &MendedLine| match line {
            MendedLine::Kept(index) => self.source(first + index).to_owned(),
            MendedLine::New(text) if text.is_empty() => self.like(model, ""),
            MendedLine::New(text) => self.like(model, &format!("{indent}{text}")),
        };
        mended.iter().map(line).collect()
    }

    fn step(&self, index: usize, mut mended: &[MendedLine]) -> Option<Replacement> {
        let Check::Transcript(steps) = &self.criterion.check else { return None };
        let step = steps.get(index)?;
        let mut old = step.output.len();
        if self.criterion.options.is_exact {
            // The empty line that stands for the last line break is not written.
            if MendedLine::texts(mended, &step.expected()).last().is_some_and(|last| last.is_empty()) {
                mended = &mended[..mended.len() - 1];
            }
        } else {
            // Blank lines that set the next command apart stay.
            old = step.output.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1);
        }
        let text = self.mended(mended, step.output_line, step.command.line, "");
        Some(Replacement { lines: step.output_line..step.output_line + old, text })
    }

    fn response_body(&self, index: usize, mended: &[MendedLine]) -> Option<Replacement> {
        let Check::Http(block) = &self.criterion.check else { return None };
        let response = &block.exchanges.get(index)?.response;
        let body = response.body.as_ref()?;
        // Only JSON may follow the headers without a blank line.
        let is_text = !opens_json(MendedLine::texts(mended, &body.text).first()?);
        let needs_gap = is_text && !self.body_line(body.line - 1).trim().is_empty();
        let gap = if needs_gap { self.like(response.line, "") } else { String::new() };
        let text = gap + &self.mended(mended, body.line, response.line, "");
        Some(Replacement { lines: body.line..body.line + body.text.lines().count(), text })
    }

    fn step_exit(&self, index: usize, code: i32) -> Option<Replacement> {
        let Check::Transcript(steps) = &self.criterion.check else { return None };
        let step = steps.get(index)?;
        let end = step.output_line + step.output.len();
        let lines = if end < self.criterion.fence.end_line && exit_on(self.body_line(end)).is_some() {
            end..end + 1
        } else {
            let is_output = |line: &String| self.criterion.options.is_exact || !line.trim().is_empty();
            let after = step.output_line + step.output.iter().rposition(is_output).map_or(0, |last| last + 1);
            after..after
        };
        let text = if code == 0 { String::new() } else { self.like(step.command.line, &format!("[exit {code}]")) };
        Some(Replacement { lines, text })
    }

    fn exit_key(&self, code: i32) -> Result<Replacement, String> {
        let stated = self.criterion.key_lines.get("exit").copied();
        let line = stated.unwrap_or(self.criterion.line_of("run"));
        let written = self.body_line(line);
        let key = if stated.is_some() { "exit" } else { "run" };
        let (head, value) = written
            .split_once(':')
            .filter(|(name, _)| name.trim().trim_matches(['"', '\'']) == key)
            .ok_or_else(|| format!("`{key}` does not start a line of the block's body"))?;
        if stated.is_some() {
            let comment = value.find(" #").map_or("", |at| &value[at..]);
            return Ok(Replacement {
                lines: line..line + 1,
                text: self.like(line, &format!("{head}: {code}{comment}")),
            });
        }
        let (indent, end) = (&head[..head.len() - head.trim_start().len()], self.criterion.fence.end_line);
        Ok(Replacement { lines: end..end, text: self.like(line, &format!("{indent}exit: {code}")) })
    }

    fn key(&self, key: &str, mended: &[MendedLine]) -> Result<Replacement, String> {
        let line = self.criterion.line_of(key);
        let written = self.body_line(line);
        let (head, value) = written
            .split_once(':')
            .filter(|(name, _)| name.trim().trim_matches(['"', '\'']) == key)
            .ok_or_else(|| format!("`{key}` does not start a line of the block's body"))?;
        let depth = |text: &str| text.len() - text.trim_start_matches(' ').len();
        let (value, is_block) = (value.trim(), value.trim_start().starts_with(['|', '>']));
        let is_inside =
            |line: &usize| self.body_line(*line).trim().is_empty() || depth(self.body_line(*line)) > depth(written);
        let is_content = |line: &usize| {
            !self.body_line(*line).trim().is_empty()
                && (is_block || !self.body_line(*line).trim_start().starts_with('#'))
        };
        let inner: Vec<usize> =
            (line + 1..self.criterion.fence.end_line).take_while(is_inside).filter(is_content).collect();
        let lines = line..inner.last().unwrap_or(&line) + 1;

        let old = self.criterion.written.text(key).unwrap_or_default();
        let texts = MendedLine::texts(mended, old);
        let comment = value
            .rsplit_once(" #")
            .filter(|(before, _)| (is_block || before.trim_end().ends_with(['"', '\''])) && !old.contains(" #"));
        let comment = comment.map_or("", |(before, _)| &value[before.trim_end().len()..]);
        let header = |value: &str| self.like(line, &format!("{head}: {value}{comment}"));
        let starts_with_space =
            texts.iter().find(|text| !text.is_empty()).is_some_and(|text| text.starts_with([' ', '\t']));
        let text = match texts.as_slice() {
            _ if self.criterion.options.is_exact => header(&serde_json::Value::from(texts.join("\n")).to_string()),
            [] => header("''"),
            [only] if !is_block && value.starts_with('"') => header(&serde_json::Value::from(*only).to_string()),
            [only] if !is_block && !value.starts_with('\'') && is_plain(only) => header(only),
            [only] if !is_block => header(&format!("'{}'", only.replace('\'', "''"))),
            _ if matches!(value.split(' ').next(), Some("|" | "|-")) && !starts_with_space && !inner.is_empty() => {
                self.source(line).to_owned()
                    + &self.mended(mended, line + 1, line, &" ".repeat(depth(self.body_line(inner[0]))))
            }
            _ => {
                let all: Vec<MendedLine> = texts.iter().map(|text| MendedLine::New((*text).to_owned())).collect();
                header(if starts_with_space { "|2" } else { "|" })
                    + &self.mended(&all, line + 1, line, &" ".repeat(depth(written) + 2))
            }
        };
        Ok(Replacement { lines, text })
    }

    /// New opening and closing lines, where a new line would end the block or pass for a block of its own.
    fn longer_fence(&self, replacements: &[Replacement]) -> Vec<Replacement> {
        let fence = &self.criterion.fence;
        let mark = self.source(fence.line).chars().find(|c| matches!(c, '`' | '~')).unwrap_or('`');
        let run = |line: &str| {
            let start = line.find(mark).unwrap_or(0);
            start..line.len() - line[start..].trim_start_matches(mark).len()
        };
        let rival = |line: &str| {
            let closing = if line.trim_start_matches([' ', '\t', '>']).starts_with(mark) { run(line).len() } else { 0 };
            closing.max(stray::opening_in(line).map_or(0, |opening| opening.length))
        };
        let needed =
            replacements.iter().flat_map(|replacement| replacement.text.lines()).map(rival).max().unwrap_or(0) + 1;
        let lengthen = |line: usize| {
            let mut text = self.source(line).to_owned();
            let marks = run(&text);
            (marks.len() < needed).then(|| {
                text.replace_range(marks, &mark.to_string().repeat(needed));
                Replacement { lines: line..line + 1, text }
            })
        };
        [fence.line, fence.end_line].into_iter().filter_map(lengthen).collect()
    }
}

/// Whether YAML reads this text as it is, without quotes.
fn is_plain(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && !text.ends_with([':', ' '])
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains('\t')
}
