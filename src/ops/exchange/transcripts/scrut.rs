//! Reads a scrut document: markdown in which each `scrut` fence is a test.

use super::document::{Block, Document, Part, Step};
use super::scrut_config::{DocumentConfig, TestConfig, duration};
use super::scrut_test::{Shell, Test};
use crate::model::{Diagnostic, locate};
use crate::parse::transcript::continuation_on;
use std::path::Path;

/// Gives the name for messages, and the text, of a file that a document includes.
pub type Load<'a> = &'a dyn Fn(&Path) -> Result<(String, String), String>;

/// The backticks, the language and the configuration on a line that opens a fence.
fn opening(line: &str) -> Option<(&str, &str, &str)> {
    let info = line.trim_start_matches('`');
    let marks = &line[..line.len() - info.len()];
    let (language, config) = info.split_at(info.find('{').unwrap_or(info.len()));
    (marks.len() >= 3 && !language.contains('`')).then(|| (marks, language.trim(), config.trim()))
}

pub fn has_tests(text: &str) -> bool {
    text.lines().filter_map(opening).any(|(_, language, _)| language == "scrut")
}

/// The front matter's text, and how many lines come before the rest.
fn front_matter(text: &str) -> Option<(String, usize)> {
    let lines: Vec<&str> = text.lines().collect();
    let start = lines.iter().position(|line| !line.trim().is_empty()).filter(|at| lines[*at] == "---")? + 1;
    let end = start + lines[start..].iter().position(|line| *line == "---")?;
    Some((lines[start..end].join("\n"), end + 1))
}

struct Reader {
    document: Document,
    shell: Shell,
    /// Steps for the start of the next block.
    waiting: Vec<Step>,
}

pub fn read(text: &str, location: &Path, load: Load<'_>) -> Document {
    let mut reader = Reader { document: Document::default(), shell: Shell::default(), waiting: Vec::new() };
    let line_of = |key: &str| text.lines().position(|line| line.starts_with(key)).map_or(1, |at| at + 1);
    let config = reader.config_of(text);
    if let Some(shell) = config.shell.as_ref().filter(|shell| !Path::new(shell).ends_with("bash")) {
        reader.refuse(line_of("shell"), &format!("specrun runs commands in bash, and not in `{shell}`"));
    }
    let include = |reader: &mut Reader, key: &str, paths: &[String]| {
        for path in paths {
            let file = location.with_file_name("").join(path);
            match load(&file) {
                Ok((name, text)) => reader.include(&name, &file, &text, &config),
                Err(cause) => reader.refuse(line_of(key), &format!("cannot {key} `{path}`: {cause}")),
            }
        }
    };
    include(&mut reader, "prepend", &config.prepend);
    reader.body(text, &config.defaults);
    include(&mut reader, "append", &config.append);
    match config.total_timeout.as_deref().map(duration).transpose() {
        Ok(None) => {}
        Ok(Some(time)) if time.is_zero() => {}
        Ok(Some(time)) => {
            let seconds = time.as_millis().div_ceil(1000);
            reader.waiting.push(Step::silent(format!("test $SECONDS -le {seconds} # the time for the whole document")));
            let message = "`total_timeout` is checked after the last test, in whole seconds, and stops no command";
            reader.document.warn(line_of("total_timeout"), message, "give a criterion that may hang a `timeout`");
        }
        Err(why) => reader.refuse(line_of("total_timeout"), &why),
    }
    if !reader.waiting.is_empty() {
        reader.push(Block::default());
    }
    reader.document
}

impl Reader {
    fn refuse(&mut self, line: usize, why: &str) {
        self.waiting.push(self.document.refuse(line, why));
    }

    fn push(&mut self, mut block: Block) {
        block.steps.splice(0..0, self.waiting.drain(..));
        self.document.parts.push(Part::Block(block));
    }

    fn config_of(&mut self, text: &str) -> DocumentConfig {
        let yaml = front_matter(text).map(|(yaml, _)| yaml).filter(|yaml| !yaml.trim().is_empty());
        yaml.map_or(Ok(DocumentConfig::default()), |yaml| serde_yaml::from_str(&yaml)).unwrap_or_else(|cause| {
            self.refuse(1, &format!("cannot read the document's configuration: {cause}"));
            DocumentConfig::default()
        })
    }

    /// Only the tests of an included file count, and not what it includes in turn.
    fn include(&mut self, name: &str, file: &Path, text: &str, outer: &DocumentConfig) {
        let before = self.document.warnings.len();
        let mut defaults = outer.defaults.clone();
        defaults.extend(self.config_of(text).defaults);
        self.body(text, &defaults);
        self.document.parts.push(Part::Markdown(String::new()));
        let own: &mut [Diagnostic] = &mut self.document.warnings[before..];
        locate(own, name, file, text);
    }

    fn body(&mut self, text: &str, defaults: &serde_yaml::Mapping) {
        let mut lines = (1..).zip(text.lines()).skip(front_matter(text).map_or(0, |(_, length)| length));
        while let Some((number, line)) = lines.next() {
            let Some((marks, language, config)) = opening(line) else {
                self.document.parts.push(Part::Markdown(line.to_owned()));
                continue;
            };
            let (mut inner, mut closing) = (Vec::new(), None);
            for each in lines.by_ref() {
                if each.1.starts_with(marks) {
                    closing = Some(each.1);
                    break;
                }
                inner.push(each);
            }
            if closing.is_none() {
                self.refuse(number, "this fence is never closed");
            }
            if language == "scrut" {
                self.test(number, config, &inner, defaults);
            } else {
                let all = std::iter::once(line).chain(inner.iter().map(|(_, line)| *line)).chain([marks]);
                self.document.parts.extend(all.map(|line| Part::Markdown(line.to_owned())));
            }
        }
    }

    fn test(&mut self, line: usize, config: &str, lines: &[(usize, &str)], defaults: &serde_yaml::Mapping) {
        let (mut test, mut settings, mut has_exit) = (Test { line, ..Test::default() }, String::new(), false);
        for (number, line) in lines.iter().copied() {
            let code = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
            let code = code.filter(|code| !code.is_empty() && code.bytes().all(|byte| byte.is_ascii_digit()));
            if test.command_line == 0 {
                if let Some(command) = line.strip_prefix("$ ") {
                    (test.command_line, test.command) = (number, command.to_owned());
                } else if let Some(setting) = line.strip_prefix("% ") {
                    settings.extend([setting, "\n"]);
                } else if let Some(comment) = line.strip_prefix('#') {
                    self.document.parts.push(Part::Text(comment.trim().to_owned()));
                } else if !line.trim().is_empty() {
                    self.refuse(number, &format!("`{line}` comes before any command"));
                }
            } else if let Some(more) = continuation_on(line).filter(|_| test.output.is_empty() && !has_exit) {
                test.command.extend(["\n", more]);
            } else if let Some(code) = code {
                match code.parse() {
                    Ok(code) if !has_exit => (test.exit, has_exit) = (code, true),
                    _ => self.refuse(number, &format!("`{line}` cannot be this command's exit code")),
                }
            } else {
                test.output.push((number, line));
            }
        }
        let config = TestConfig::read(defaults, &[config.to_owned(), settings]).unwrap_or_else(|cause| {
            self.refuse(line, &format!("cannot read this test's configuration: {cause}"));
            TestConfig::default()
        });
        if test.command_line > 0 {
            let block = self.shell.block(&test, &config, &mut self.document);
            self.push(block);
        }
    }
}
