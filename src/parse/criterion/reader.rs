//! One fence with the role `criterion`: its keys and its check.

use super::cases;
use super::rules;
use super::selectors;
use super::transcript;
use crate::model::keys::{self, CRITERION, Key, Shape};
use crate::model::{
    BrowserCheck, BrowserOptions, BrowserStep, Check, CheckKey, Code, Criterion, CriterionOptions, Diagnostic, Fence,
    FileCheck, GrepCheck, HttpCheck, HttpExchange, HttpOptions, Interpreter, JudgeCheck, RunCheck, ScanCheck, Script,
    Settings, TestsCheck, TranscriptStep,
};
use crate::parse::markdown::info::Info;
use crate::parse::markdown::language::BodyKind;
use crate::parse::markdown::outline::Row;
use crate::parse::shell;
use crate::parse::values::{self, check_regex, keep, known, mapping};
use crate::parse::yaml::{self, Node};
use std::collections::BTreeMap;

/// A check that is the body of its block, and not a key.
pub enum Body {
    Script(Script),
    Program(Interpreter, Script),
    Transcript(Vec<TranscriptStep>),
    Tests(Script),
    Http(Vec<HttpExchange>),
    Browser(Vec<BrowserStep>),
}

impl Body {
    /// The check whose keys it takes.
    fn name(&self) -> &'static str {
        match self {
            Self::Script(_) | Self::Program(..) => "run",
            Self::Transcript(_) => "transcript",
            Self::Tests(_) => "tests",
            Self::Http(_) => "http",
            Self::Browser(_) => "browser",
        }
    }
}

/// Collects the keys of one block, from its info string and its body.
pub struct Reader<'a> {
    table: &'static [Key],
    pub criterion: Criterion,
    pub problems: &'a mut Vec<Diagnostic>,
    /// The line on which each key's text starts.
    text_lines: BTreeMap<&'static str, usize>,
    /// The line of each entry of a list of `tests`.
    entry_lines: Vec<usize>,
    /// The table just before the fence.
    rows: Option<&'a [Row]>,
}

impl<'a> Reader<'a> {
    pub fn new(table: &'static [Key], fence: Fence, problems: &'a mut Vec<Diagnostic>) -> Self {
        Self {
            table,
            criterion: Criterion { fence, ..Criterion::default() },
            problems,
            text_lines: BTreeMap::new(),
            entry_lines: Vec::new(),
            rows: None,
        }
    }

    fn error(&mut self, code: Code, line: usize, message: String, hint: &str) {
        self.problems.push(Diagnostic::error(code, line, message).hint(hint));
    }

    pub fn read_info(&mut self, info: &Info) {
        let line = self.criterion.fence.key_lines().start;
        if info.has_open_quote {
            self.error(Code::InvalidValue, line, "a quote is never closed".to_owned(), "write key=\"a value\"");
        }
        for (name, is_bare, node) in info.nodes(line) {
            let takes_value = keys::find(self.table, name).is_some_and(|key| !key.shape.may_stand_bare());
            if is_bare && takes_value {
                let hint = format!("write {name}=VALUE, with no space around `=`");
                self.error(Code::MissingValue, line, format!("`{name}` has no value"), &hint);
            } else if matches!(name, "inputs" | "artifacts" | "in") {
                self.set(name, &values::globs_between_commas(&node), "give it once");
            } else {
                self.set(name, &node, "give it once");
            }
        }
    }

    fn set(&mut self, name: &str, node: &Node, hint_if_twice: &str) {
        let Some(key) = keep(known(self.table, name, node.line), self.problems) else { return };
        if let Some(first) = self.criterion.key_lines.insert(key.name, node.line) {
            // The YAML reader has reported a key that its own text repeats.
            if first == self.criterion.fence.key_lines().start {
                self.error(Code::DuplicateKey, node.line, format!("`{name}` is given twice"), hint_if_twice);
            }
        } else if let Some(value) = keep(values::read(key, node), self.problems) {
            match key.name {
                "cases" => self.criterion.cases = keep(cases::read(node, self.rows), self.problems).unwrap_or_default(),
                _ => drop(self.criterion.written.0.insert(key.name, value)),
            }
        }
    }

    pub fn read_mapping(&mut self, node: &Node) {
        for (name, value) in keep(mapping("a criterion", node), self.problems).into_iter().flatten() {
            self.set(name, value, "keep it in the opening line or in the body, not in both");
            if name == "tests" && value.text().is_none() {
                self.entry_lines = value.items().iter().map(|item| item.line).collect();
            }
            let offset = value.line.saturating_sub(self.criterion.line() + 1);
            let written = self.criterion.fence.body.lines().nth(offset).unwrap_or_default();
            let is_block = written.split_once(':').is_some_and(|(_, rest)| rest.trim_start().starts_with(['|', '>']));
            self.text_lines
                .extend(keys::find(self.table, name).map(|key| (key.name, value.line + usize::from(is_block))));
        }
    }

    fn script(&self, key: &str) -> Script {
        let text = self.criterion.written.text(key).unwrap_or_default().to_owned();
        Script { text, line: self.text_lines.get(key).copied().unwrap_or(self.criterion.line_of(key)) }
    }

    fn selectors(&self) -> Vec<Script> {
        let first = self.script("tests").line;
        let entries = self.criterion.written.strings("tests").into_iter().enumerate();
        entries.map(|(at, text)| Script { text, line: self.entry_lines.get(at).copied().unwrap_or(first) }).collect()
    }

    fn empty_body(&mut self) {
        let hint = "write its check; until there is one, use a `yaml criterion` with `pending: the reason`";
        self.error(
            Code::EmptyBody,
            self.criterion.line(),
            "this criterion is empty, or only comments".to_owned(),
            hint,
        );
    }

    /// Settles the check from the keys that were stated, and lays the defaults under them.
    pub fn finish(mut self, body: Option<Body>, settings: &Settings) -> Criterion {
        let line = self.criterion.line();
        let stated = CheckKey::ALL.into_iter().filter(|key| self.criterion.key_lines.contains_key(key.name()));
        let checks: Vec<&str> = body.iter().map(Body::name).chain(stated.map(CheckKey::name)).collect();
        let name = checks.first().copied().unwrap_or_default();
        if let Some(second) = checks.get(1) {
            let message = format!("this criterion has two checks: `{name}` and `{second}`");
            self.error(Code::TwoChecks, self.criterion.line_of(second), message, "give each its own block");
        }
        let goes_with_check = |key: &str| {
            keys::find(CRITERION, key).is_some_and(|key| key.checks.is_empty() || key.checks.contains(&name))
        };
        for (key, at) in self.criterion.key_lines.clone() {
            if checks.len() == 1 && !goes_with_check(key) {
                let owners = keys::find(CRITERION, key).map(|key| key.checks.join("` or `")).unwrap_or_default();
                let hint = format!("it goes with `{owners}`; remove it, or change the check");
                self.error(Code::MisplacedKey, at, format!("`{key}` means nothing to a {name} check"), &hint);
            }
        }
        let stated = std::mem::take(&mut self.criterion.written);
        let defaults = settings.defaults.0.iter().filter(|(key, _)| goes_with_check(key));
        self.criterion.written.0.extend(defaults.map(|(key, value)| (*key, value.clone())));
        stated.0.into_iter().for_each(|(key, value)| self.criterion.written.overlay(key, value));

        let keys = &self.criterion.written;
        self.criterion.check = match body {
            Some(Body::Script(script)) => Check::Run(RunCheck::read(script, keys)),
            Some(Body::Program(interpreter, source)) => Check::Program(interpreter, RunCheck::read(source, keys)),
            Some(Body::Transcript(steps)) => Check::Transcript(steps),
            Some(Body::Tests(body)) => Check::Tests(TestsCheck::read(&[body], keys)),
            Some(Body::Http(exchanges)) => Check::Http(HttpCheck { exchanges, options: HttpOptions::read(keys) }),
            Some(Body::Browser(steps)) => Check::Browser(BrowserCheck { steps, options: BrowserOptions::read(keys) }),
            None => match CheckKey::named(name) {
                Some(CheckKey::Run) => Check::Run(RunCheck::read(self.script(name), keys)),
                Some(CheckKey::Scan) => Check::Scan(ScanCheck::read(self.script(name), keys)),
                Some(CheckKey::File) => Check::File(FileCheck::read(keys)),
                Some(CheckKey::Grep) => Check::Grep(GrepCheck::read(keys)),
                Some(CheckKey::Tests) => Check::Tests(TestsCheck::read(&self.selectors(), keys)),
                Some(CheckKey::Judge) => Check::Judge(JudgeCheck::read(keys)),
                Some(CheckKey::Use) | None => Check::Missing,
            },
        };
        self.criterion.options = CriterionOptions::read(keys);
        if checks.is_empty() && self.criterion.pending().is_none() {
            let hint = format!("add one of {}; or mark it `pending`", CheckKey::ALL.map(CheckKey::name).join(", "));
            self.error(Code::NoCheck, line, "this criterion checks nothing".to_owned(), &hint);
        }
        if let Check::Tests(check) = &self.criterion.check {
            self.problems.extend(selectors::check(check, &self.criterion, settings));
            // Comments and layout are no part of what it asks.
            self.criterion.written.0.insert("tests", check.selectors.iter().map(|each| each.text.as_str()).collect());
        }
        self.check_text();
        rules::check(&mut self.criterion, self.problems);
        self.criterion
    }

    fn check_text(&mut self) {
        let scripts = self.criterion.check.scripts();
        let is_read = ["run", "scan"]
            .iter()
            .all(|key| !self.criterion.key_lines.contains_key(key) || self.criterion.written.has(key));
        let is_empty = !scripts.is_empty() && scripts.iter().all(|script| shell::is_blank(&script.text));
        self.problems.extend(scripts.into_iter().flat_map(shell::warnings));
        if is_empty && is_read {
            self.empty_body();
        }
        let mut expected: Vec<(usize, &str)> = Vec::new();
        if let Check::Transcript(steps) = &self.criterion.check {
            expected
                .extend(steps.iter().flat_map(|each| (each.output_line..).zip(each.output.iter().map(String::as_str))));
        }
        for key in CRITERION.iter().filter(|key| key.shape == Shape::Output && key.name != "stdin") {
            let first = self.text_lines.get(key.name).copied().unwrap_or(self.criterion.line());
            expected.extend((first..).zip(self.criterion.written.text(key.name).unwrap_or_default().lines()));
        }
        for (line, text) in expected {
            if let Some(Err(cause)) = super::transcript::regex_on(text.trim_end()).map(|(regex, _)| check_regex(regex))
            {
                let problem =
                    Diagnostic::error(Code::InvalidValue, line, format!("this is no regular expression: {cause}"));
                let hint = if cause.contains("not supported") {
                    "this is the syntax of Rust's `regex` crate, which lacks it; pipe the output through `grep -P` instead"
                } else {
                    "put `\\` before a sign that is text"
                };
                self.problems.push(problem.hint(hint));
            }
        }
    }
}

pub fn parse(
    info: &Info,
    kind: BodyKind,
    fence: Fence,
    rows: Option<&[Row]>,
    settings: &Settings,
    problems: &mut Vec<Diagnostic>,
) -> Criterion {
    let (body, first_line) = (fence.body.clone(), fence.line + 1);
    let mut reader = Reader { rows, ..Reader::new(CRITERION, fence, problems) };
    reader.read_info(info);
    let check = match kind {
        BodyKind::Script => {
            reader.criterion.written.0.insert("run", body.clone().into());
            Some(Body::Script(Script { text: body, line: first_line }))
        }
        BodyKind::Tests => {
            reader.criterion.written.0.insert("tests", body.clone().into());
            Some(Body::Tests(Script { text: body, line: first_line }))
        }
        BodyKind::Transcript => {
            let before = reader.problems.len();
            let steps = match reader.criterion.fence.is_unmarked {
                true => super::unmarked::steps(&body, first_line, reader.problems),
                false => transcript::parse(&body, first_line, reader.problems),
            };
            if steps.is_empty() && reader.problems.len() == before {
                reader.empty_body();
            }
            Some(Body::Transcript(steps))
        }
        BodyKind::Http => {
            let before = reader.problems.len();
            let exchanges = super::http::parse(&body, first_line, reader.problems);
            if exchanges.is_empty() && reader.problems.len() == before {
                reader.empty_body();
            }
            Some(Body::Http(exchanges))
        }
        BodyKind::Browser => {
            let before = reader.problems.len();
            let steps = super::browser::parse(&body, first_line, reader.problems);
            if steps.is_empty() && reader.problems.len() == before {
                reader.empty_body();
            }
            // The step that could not be read may have been the one that looks at the page.
            let is_whole = reader.problems.len() == before;
            let criterion = reader.finish(Some(Body::Browser(steps)), settings);
            problems.extend(rules::blank_page(&criterion).filter(|_| is_whole));
            return criterion;
        }
        BodyKind::Program => {
            if body
                .lines()
                .map(str::trim)
                .all(|line| line.is_empty() || line.starts_with('#') || line.starts_with("//"))
            {
                reader.empty_body();
            }
            settings
                .interpreter(&info.language)
                .map(|interpreter| Body::Program(interpreter, Script { text: body, line: first_line }))
        }
        BodyKind::Yaml => {
            match yaml::parse(&body, first_line, reader.problems) {
                Some(node) if node.is_blank() && reader.criterion.key_lines.contains_key("pending") => {}
                Some(node) if node.is_blank() => reader.empty_body(),
                Some(node) => reader.read_mapping(&node),
                None => {}
            }
            if reader.problems.last().is_some_and(|last| {
                last.line >= first_line - 1 && matches!(last.code, Code::EmptyBody | Code::InvalidYaml)
            }) {
                return reader.criterion;
            }
            None
        }
    };
    reader.finish(check, settings)
}
