//! The body of a `console` block: commands, each with its output and exit code.

use crate::model::text::variable_at;
use crate::model::{Code, Diagnostic, Script, TranscriptStep};

/// Ends the output of a command in an `exact` transcript whose last line has no break.
pub const NO_BREAK: &str = "[no-eol]";
/// The same, where it may have one or not.
pub const ANY_ENDING: &str = "[no-eol?]";

/// Starts the command that `import` puts in the place of a check that it could not carry over.
pub const NOT_IMPORTED: &str = "false # NOT IMPORTED";

/// The line that says how an output ends is no output, so its own break counts for nothing.
pub fn without_break_after_ending(expected: &str) -> &str {
    let is_ending = |text: &&str| text.rsplit('\n').next().is_some_and(|last| [NO_BREAK, ANY_ENDING].contains(&last));
    expected.strip_suffix('\n').filter(is_ending).unwrap_or(expected)
}

/// The regular expression on an expected line, and the `?`, `*` or `+` that says how many lines it takes.
pub fn regex_on(line: &str) -> Option<(&str, Option<char>)> {
    let (regex, rest) = line.strip_suffix(')')?.rsplit_once(" (re")?;
    matches!(rest, "" | "?" | "*" | "+").then(|| (regex, rest.chars().next()))
}

/// The command on a `$ ` line.
pub fn command_on(line: &str) -> Option<&str> {
    line.strip_prefix("$ ").or((line == "$").then_some(""))
}

/// The text of a `> ` line. An editor may have trimmed an empty one.
pub fn continuation_on(line: &str) -> Option<&str> {
    line.strip_prefix("> ").or((line == ">").then_some(""))
}

/// The text after `exit` on an `[exit N]` line.
pub fn exit_on(line: &str) -> Option<&str> {
    let code = line.trim_end().strip_prefix("[exit ")?.strip_suffix(']')?;
    (code.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) || variable_at(code).is_some())
        .then_some(code)
}

/// Reads a body whose first line is `first_line` of its file.
pub fn parse(body: &str, first_line: usize, problems: &mut Vec<Diagnostic>) -> Vec<TranscriptStep> {
    let mut steps: Vec<TranscriptStep> = Vec::new();
    for (number, line) in (first_line..).zip(body.lines()) {
        let error = |message: &str, hint: &str| Diagnostic::error(Code::Transcript, number, message).hint(hint);
        if line.starts_with("$\u{a0}") || line.starts_with("$\t") {
            problems.push(error("a non-breaking space or a tab follows this `$`", "type a plain space after it"));
        } else if let Some(command) = command_on(line) {
            let command = Script { text: command.to_owned(), line: number };
            steps.push(TranscriptStep {
                command,
                output: Vec::new(),
                output_line: number + 1,
                exit: "0".to_owned(),
                is_unchecked: false,
            });
        } else if let Some(step) = steps.last_mut() {
            match continuation_on(line).filter(|_| step.output.is_empty()) {
                Some(more) => {
                    step.command.text.extend(["\n", more]);
                    step.output_line += 1;
                }
                None => step.output.push(line.to_owned()),
            }
        } else if !line.trim().is_empty() && !line.starts_with('#') {
            problems
                .push(error("this line comes before any command", "a command starts with `$ ` in the first column"));
        }
    }
    steps.iter_mut().for_each(|step| take_exit(step, problems));
    steps
}

fn take_exit(step: &mut TranscriptStep, problems: &mut Vec<Diagnostic>) {
    let Some(last) = step.output.iter().rposition(|line| !line.trim().is_empty()) else { return };
    let Some(code) = exit_on(&step.output[last]) else { return };
    match code.parse::<u8>() {
        Ok(code) => step.exit = code.to_string(),
        Err(_) if variable_at(code).is_some() => step.exit = code.to_owned(),
        Err(_) => problems.push(
            Diagnostic::error(Code::Transcript, step.output_line + last, format!("`{code}` is no exit code"))
                .hint("write a whole number from 0 to 255"),
        ),
    }
    step.output.truncate(last);
}
