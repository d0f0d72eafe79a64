//! Users' text, made fit to show: no secret, and no character that hides or reorders others.

use crate::model::{Criterion, CriterionOptions, Report, Spec};
use crate::run::Secrets;
use crate::sys::Environment;
use minijinja::HtmlEscape;
use pulldown_cmark::{Event, Options, Parser};
use regex::Regex;
use std::fmt::Write;
use std::sync::LazyLock;

/// Stands for a secret while markdown is parsed, where `***` would be markup. Unicode keeps it free for such uses.
const STAND_IN: &str = "\u{fdd0}";

/// `NAME=VALUE` or `NAME: VALUE`.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(\w+_(?i-u:token|secret|password|key))["']?(=|: *)(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'`,;)}]+))"#;
    Regex::new(pattern).expect("the pattern is valid")
});

pub struct Sanitizer(Secrets);

impl Sanitizer {
    pub fn new(report: &Report, specs: &[&Spec]) -> Self {
        let mut sanitizer = Self(Secrets::default());
        for (name, value) in Environment::inherited().iter() {
            sanitizer.learn(&name.to_string_lossy(), &value.to_string_lossy());
        }
        sanitizer.0.add_stated(&report.tests);
        report.tests.iter().zip(&report.outcomes).for_each(|(test, outcome)| sanitizer.0.add_filled(test, outcome));
        for spec in specs {
            CriterionOptions::read(&spec.settings.defaults)
                .env
                .iter()
                .for_each(|(name, value)| sanitizer.learn(name, value));
            spec.criteria.iter().chain(&spec.named).for_each(|criterion| sanitizer.learn_criterion(criterion));
            // The keys of an invalid spec may not have been read.
            sanitizer.learn_assignments(&spec.text, spec.is_invalid());
        }
        for change in report.changes.iter().flatten() {
            sanitizer.learn_assignments(&change.before, true);
        }
        for diagnostic in &report.diagnostics {
            sanitizer.learn_assignments(&diagnostic.source_line, true);
        }
        sanitizer.0.spare_report(report);
        sanitizer
    }

    fn learn_criterion(&mut self, criterion: &Criterion) {
        let rows = criterion.cases.iter().flat_map(|case| &case.variables);
        criterion.options.env.iter().chain(rows).for_each(|(name, value)| self.learn(name, value));
    }

    fn learn_assignments(&mut self, text: &str, with_yaml: bool) {
        self.0.add_headers_in(text);
        for found in ASSIGNMENT.captures_iter(text).filter(|found| with_yaml || &found[2] == "=") {
            let value = found.iter().skip(3).flatten().next().map_or("", |value| value.as_str());
            if !value.starts_with('$') {
                self.learn(&found[1], value);
            }
        }
    }

    /// A value, also as a spec would spell it between quotes, and as the words of a heading keep it.
    fn learn(&mut self, name: &str, value: &str) {
        if Secrets::is_secret(name, value) {
            let words = Parser::new_ext(value, Options::ENABLE_STRIKETHROUGH).filter_map(|event| match event {
                Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                _ => None,
            });
            self.0.add(name, value);
            self.0.add(name, &words.collect::<String>());
            self.0.add(name, &value.replace('\'', "''"));
            self.0.add(name, &value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"));
        }
    }

    pub fn mask(&self, text: &str) -> String {
        let mut text = text.replace(STAND_IN, "***");
        self.0.mask(&mut text);
        text
    }

    /// Markdown with the same lines, and without the secrets that its markup would cut into pieces.
    pub fn mask_markdown(&self, text: &str) -> String {
        let mask_line = |line: &str| {
            let mut line = line.to_owned();
            self.0.mask_with(&mut line, STAND_IN);
            line + "\n"
        };
        text.lines().map(mask_line).collect()
    }

    /// Plain text, not yet escaped.
    pub fn clean(&self, text: &str) -> String {
        let mut shown = String::with_capacity(text.len());
        for c in self.mask(text).chars() {
            let _ = match c {
                '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => write!(shown, "{}", c.escape_unicode()),
                _ if c.is_control() && !matches!(c, '\n' | '\t') => write!(shown, "\\x{:02x}", c as u32),
                _ => shown.write_char(c),
            };
        }
        shown
    }

    /// A message as HTML, with what stands between backticks as code.
    pub fn with_code(&self, words: &str) -> String {
        let escaped = HtmlEscape(&self.clean(words)).to_string();
        if escaped.contains("``") || escaped.matches('`').count() % 2 == 1 {
            return escaped;
        }
        let piece = |(index, piece): (usize, &str)| match index % 2 {
            0 => piece.to_owned(),
            _ => format!("<code>{piece}</code>"),
        };
        escaped.split('`').enumerate().map(piece).collect()
    }
}

/// The lines of a long text without its middle.
pub fn shortened(text: &str, each_end: usize) -> String {
    let mut lines: Vec<String> = text.trim_end().split('\n').map(|line| crate::model::text::clip(line, 2000)).collect();
    if lines.len() > 2 * each_end + 1 {
        let note = format!("⋮ {} more lines", lines.len() - 2 * each_end);
        lines.splice(each_end..lines.len() - each_end, [note]);
    }
    lines.join("\n")
}
