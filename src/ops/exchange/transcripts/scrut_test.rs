//! One test of a scrut document as a block.
//!
//! scrut gives each test a new bash with the variables and functions of the last. A chain has one bash, so what would
//! end it runs in a subshell.

use super::document::{Block, Document, Step};
use super::pieces::{Ending, Expected, spell};
use super::scrut_config::{Stream, TestConfig, Wait, duration, scalar};
use super::scrut_lines;
use crate::model::text::{is_variable, quote};
use crate::parse::shell::{Statement, statements};
use std::collections::BTreeMap;

/// A test as it is written.
#[derive(Default)]
pub struct Test<'a> {
    /// Of its fence.
    pub line: usize,
    pub command_line: usize,
    pub command: String,
    pub output: Vec<(usize, &'a str)>,
    pub exit: u8,
}

/// What the tests so far have left in the shell.
#[derive(Default)]
pub struct Shell {
    environment: BTreeMap<String, String>,
    stops_at_failure: bool,
    last_exit: u8,
}

/// The words of each call of `name` that is not in a function.
fn calls<'a>(all: &[Statement], text: &'a str, name: &str) -> Vec<Vec<&'a str>> {
    let calls = all.iter().flat_map(|each| &each.calls).filter(|call| call.name == name && !call.in_function);
    calls.map(|call| call.words.iter().skip(1).map(|word| &text[word.clone()]).collect()).collect()
}

impl Shell {
    pub fn block(&mut self, test: &Test<'_>, config: &TestConfig, document: &mut Document) -> Block {
        let mut block = Block::default();
        if let Err(why) = self.configure(test, config, &mut block, document) {
            block.steps.push(document.refuse(test.line, &why));
        }
        block.steps.extend(document.lead_in(test.command_line, &test.command, self.last_exit));
        if config.detached {
            self.last_exit = 0;
            block.steps.push(Step::silent(format!("(\n{}\n) > /dev/null 2>&1 &", test.command)));
            return block;
        }
        let mut lines: Vec<Expected> = Vec::new();
        for (number, line) in &test.output {
            let read = match config.mode.as_deref() {
                Some("jsonschema") => Ok(scrut_lines::as_written(line.as_bytes())),
                _ if lines.last().is_some_and(|last| last.ending == Ending::NoBreak && last.count.is_none()) => {
                    Err("no line can follow one that has no line break".to_owned())
                }
                _ if config.interpolated => interpolate(line).and_then(|line| scrut_lines::read(&line, false)),
                _ => scrut_lines::read(line, false),
            };
            lines.push(read.unwrap_or_else(|why| {
                block.steps.push(document.refuse(*number, &why));
                scrut_lines::as_written(line.as_bytes())
            }));
        }
        self.run(test, spell(&lines), config.skip_document_code.unwrap_or(80), &mut block.steps, document);
        block
    }

    /// An error says what of the configuration is lost.
    fn configure(
        &mut self,
        test: &Test<'_>,
        config: &TestConfig,
        block: &mut Block,
        document: &mut Document,
    ) -> Result<(), String> {
        let strips = [("crlf", !config.keep_crlf), ("ansi", config.strip_ansi_escaping)];
        let strips: Vec<&str> = strips.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| name).collect();
        block.keys.extend((!strips.is_empty()).then(|| ("strip", strips.join(","))));
        block.keys.push(("skip-status", config.skip_document_code.unwrap_or(80).to_string()));
        block.keys.extend(match config.output_stream {
            Stream::Stdout => Some(("stream", "stdout".to_owned())),
            Stream::Stderr => Some(("stream", "stderr".to_owned())),
            Stream::Combined => None,
        });
        if let Some(time) = config.timeout.as_deref().map(duration).transpose()?.filter(|time| !time.is_zero()) {
            block.keys.push(("timeout", format!("{}ms", time.as_millis().max(1))));
        }
        for (name, value) in &config.environment {
            let value = scalar(value).filter(|_| is_variable(name));
            let value = value.ok_or_else(|| format!("bash cannot set the variable `{name}` like this"))?;
            if self.environment.insert(name.clone(), value.clone()).as_ref() != Some(&value) {
                block.steps.push(Step::silent(format!("export {name}={}", quote(&value))));
            }
        }
        if test.command.contains("SCRUT_TEST") {
            block.steps.push(Step::silent(format!("export SCRUT_TEST=$TESTDIR/$TESTFILE:{}", test.command_line)));
        }
        block.steps.extend(config.wait.as_ref().map(wait).transpose()?);
        if config.detached && config.detached_kill_signal.is_some() {
            let message = "`detached_kill_signal` is not carried over";
            document.warn(test.line, message, "specrun ends the process with SIGTERM after the last criterion");
        }
        for key in config.unknown.keys() {
            document.warn(
                test.line,
                format!("`{key}` is no setting of scrut's, and is left out"),
                "check its spelling",
            );
        }
        match config.mode.as_deref() {
            None | Some("output") => Ok(()),
            Some(mode) => Err(format!("specrun has no `mode: {mode}`; `stdout-json` checks JSON by example")),
        }
    }

    fn run(&mut self, test: &Test<'_>, output: Vec<String>, skip: u8, steps: &mut Vec<Step>, document: &mut Document) {
        let (text, exit) = (test.command.as_str(), test.exit);
        let all = statements(text).unwrap_or_default();
        let was_strict = self.stops_at_failure;
        for words in calls(&all, text, "set") {
            let names_errexit = words.contains(&"errexit");
            let is_flag = |word: &&&str| {
                word.starts_with(['-', '+']) && (word.contains('e') || names_errexit && word.ends_with('o'))
            };
            let flags = words.iter().take_while(|word| **word != "--");
            self.stops_at_failure =
                flags.filter(is_flag).last().map_or(self.stops_at_failure, |flag| flag.starts_with('-'));
        }
        // An `exit` with another code than the expected one fails the test, or skips it, wherever it runs.
        let may_pass =
            |words: &Vec<&str>| words.first().and_then(|code| code.parse::<u8>().ok()).is_none_or(|code| code == exit);
        let is_subshell = all.len() == 1 && text.starts_with('(') && text.trim_end().ends_with(')');
        let leaves = calls(&all, text, "exit").iter().any(may_pass)
            || calls(&all, text, "exec").iter().any(|words| !words.is_empty())
            || calls(&all, text, "trap").iter().any(|words| words.contains(&"EXIT"));
        let fails_strictly = exit != 0 && exit != skip && (was_strict || self.stops_at_failure);
        let mut command = text.to_owned();
        if (leaves && !is_subshell) || fails_strictly {
            command = format!("({}\n{text}\n)", if fails_strictly && was_strict { " set -e" } else { "" });
            let sets = ["cd", "export", "alias", "source", ".", "unset"]
                .iter()
                .any(|name| !calls(&all, text, name).is_empty());
            if sets || text.contains('=') || text.contains("()") {
                let hint = "if later tests need its variables, functions or folder, move those out of the brackets";
                document.warn(test.command_line, "this command ends its shell, so it runs in a subshell", hint);
            }
        } else if all.last().is_some_and(|last| last.is_background && !text[last.span.clone()].contains('>')) {
            // scrut reads on until the job has closed its output.
            command += "\nwait $! || true";
        }
        steps.extend((fails_strictly && was_strict).then(|| Step::silent("set +e")));
        steps.push(Step { command, output, exit });
        steps.extend((fails_strictly && self.stops_at_failure).then(|| Step::silent("set -e")));
        self.last_exit = exit;
    }
}

fn wait(wait: &Wait) -> Result<Step, String> {
    Ok(Step::silent(match wait {
        Wait::For(time) | Wait::Until { timeout: time, path: None } => {
            format!("sleep {}", duration(time)?.as_secs_f64())
        }
        Wait::Until { timeout, path: Some(path) } => {
            let tries = duration(timeout)?.as_millis().div_ceil(50);
            let folder = if path.starts_with('/') { "" } else { "\"$TMPDIR\"/" };
            format!("for _ in {{1..{tries}}}; do [ -e {folder}{} ] || sleep 0.05; done", quote(path))
        }
    }))
}

/// specrun fills in only the variables that it set itself, and scrut those that the command left exported.
fn interpolate(line: &str) -> Result<String, String> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '{';
    let parts: Vec<&str> = line.split("$$").collect();
    if parts.iter().any(|part| part.split('$').skip(1).any(|after| after.starts_with(is_name))) {
        return Err("specrun does not fill the shell's variables into expected output".to_owned());
    }
    Ok(parts.join("$"))
}
