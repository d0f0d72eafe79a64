//! A check that is one plain command takes the shell's place, as under `bash -c`. So where bash would do nothing but
//! start it, bash is not started.
//!
//! Whether a command is direct depends on its text and its program alone. Whether bash is skipped depends on the
//! environment too, and nothing can tell: either way the program leads its process group, as specrun's child.

use super::context::ShellContext;
use super::guards;
use super::plain::{is_builtin, is_native, pries, starts_plainly};
use super::step::{StepOptions, StepResult};
use crate::model::{Cause, Fault, Script};
use crate::sys::{Ending, Environment, Keep, Launch, Process, Streams};

use std::path::{Path, PathBuf};

pub struct DirectCommand {
    words: Vec<String>,
    program: PathBuf,
    script: Script,
}

/// The words of a command in which nothing is expanded, redirected or joined.
fn plain_words(text: &str) -> Option<Vec<String>> {
    let (mut words, mut chars) = (Vec::<String>::new(), text.trim_matches([' ', '\n']).chars().peekable());
    while chars.peek().is_some() {
        let mut word = String::new();
        while let Some(c) = chars.next_if(|c| *c != ' ') {
            match c {
                '\'' | '"' => loop {
                    match chars.next()? {
                        closing if closing == c => break,
                        '$' | '`' | '\\' | '!' if c == '"' => return None,
                        '\0' | '\n' => return None,
                        inner => word.push(inner),
                    }
                },
                '=' | '%' if words.is_empty() => return None,
                _ if c.is_ascii_alphanumeric() || "-_./:,+@%=".contains(c) => word.push(c),
                _ => return None,
            }
        }
        words.push(word);
        while chars.next_if_eq(&' ').is_some() {}
    }
    Some(words)
}

impl DirectCommand {
    pub fn of(script: &Script, context: &ShellContext) -> Option<Self> {
        let words = plain_words(&script.text)?;
        let name = words.first().filter(|name| !name.starts_with('-') && !is_builtin(name))?;
        let program = context.environment.find(name, &context.folder).filter(|program| is_native(program))?;
        // Any word may be the program in the end, as in `ionice setsid false`, and a link may give it another name.
        let target = program.canonicalize().ok()?;
        if words.iter().any(|word| pries(word)) || pries(&target.file_name()?.to_string_lossy()) {
            return None;
        }
        Some(Self { words, program, script: script.clone() })
    }

    /// The same, for when bash has to start it after all. The environment may have made a function or an alias of its name.
    pub fn in_shell(&self) -> Script {
        let (name, text) = (crate::model::text::quote(&self.words[0]), self.script.text.trim_matches([' ', '\n']));
        Script {
            text: format!(
                "if {{ declare -F {name} || alias {name}; }} &>/dev/null; then {text}; else exec {text} 98<&-; fi"
            ),
            ..self.script.clone()
        }
    }

    /// Starts the program, unless bash has something to do first.
    pub fn start(&self, context: &ShellContext, stdin: Option<&Path>, streams: Streams) -> Option<Process> {
        let environment = as_bash_passes_it(&context.environment).filter(|_| starts_plainly(context))?;
        let stdin = stdin.map(std::fs::File::open).transpose().ok()?.map(Into::into);
        let launch = Launch::new(&self.program, &self.words[1..], &context.folder, &environment);
        let mut process = Launch { stdin, streams, name: Some(self.words[0].clone()), ..launch }.start().ok()?;
        process.recognise_by("SPECRUN_TMP", Path::new(environment.get("SPECRUN_TMP")?));
        Some(process)
    }

    /// Waits for what `start` started, and holds it to the guards that a statement has.
    pub fn finish(process: &mut Process, context: &ShellContext, options: StepOptions) -> StepResult {
        process.keep_output(options.keep);
        let status = process.wait(context.deadline, &context.cancel);
        let changed_exit = status.as_ref().ok().copied().filter(|status| options.records(*status));
        let (fault, is_complete) = match (status, process.take_empty_runner()) {
            (Err(stop), _) => {
                process.end(Ending::Family);
                (Some(context.stopped(stop)), false)
            }
            (Ok(0), Some(runner)) if !options.allows_empty => (Some(Cause::NoTestPassed(runner).into()), false),
            (Ok(status), _) if status == changed_exit.unwrap_or(options.exit) => (None, true),
            (Ok(status @ (126 | 127)), _) => (Some(guards::cannot_run(status, None)), false),
            (Ok(status), _) => (Some(Cause::WrongExit { status, expected: options.exit }.into()), true),
        };
        StepResult {
            fault,
            is_complete,
            changed_exit,
            output: process.take_output([Keep::Ends; 2]),
            ..StepResult::default()
        }
    }

    pub fn blame(&self, mut fault: Fault) -> Fault {
        // Through bash, exit 141 is put down to a pipeline, and here is none.
        fault.hint.take_if(|_| matches!(fault.cause, Cause::WrongExit { .. }));
        let start = self.script.text.len() - self.script.text.trim_start().len();
        fault.at(crate::parse::shell::line_at(&self.script, start)).command(self.script.text.trim())
    }
}

/// The environment that a program gets from the `exec` of a bash that starts plainly; none where bash may warn.
fn as_bash_passes_it(environment: &Environment) -> Option<Environment> {
    let level = environment.get("SHLVL").map_or(Some(0), |level| level.to_str()?.parse::<u8>().ok())?;
    // The locale may not be installed.
    if environment.get("LC_ALL").is_some_and(|name| !["", "C", "POSIX", "C.UTF-8"].iter().any(|known| name == *known)) {
        return None;
    }
    let mut passed = environment.clone();
    passed.remove("_");
    if environment.get("OLDPWD").is_some_and(|folder| !Path::new(folder).is_dir()) {
        passed.remove("OLDPWD");
    }
    passed.set("SHLVL", level.to_string());
    Some(passed)
}
