//! A terminal session that was written for readers, and not for specrun.

use super::transcript::{self, command_on, continuation_on};
use crate::model::{Code, Diagnostic, TranscriptStep};
use crate::parse::shell::{SyntaxProblem, statements};

/// A command that is still open after this many lines is taken to be one line with a mistake.
const LONGEST_COMMAND: usize = 500;

/// Reads a body whose first line is `first_line` of its file. It is respelled as a transcript, line for line.
pub fn steps(body: &str, first_line: usize, problems: &mut Vec<Diagnostic>) -> Vec<TranscriptStep> {
    let lines: Vec<&str> = body.lines().collect();
    let is_prompt = |line: &str| command_on(line).is_some() || line.starts_with("$\u{a0}") || line.starts_with("$\t");
    let mut at = lines.iter().position(|line| is_prompt(line)).unwrap_or(lines.len());
    if let Some(index) = lines[..at].iter().position(|line| !is_comment(line) && !line.trim().is_empty()) {
        let message = "this line comes before any command, so it is neither run nor compared";
        let problem = Diagnostic::warning(Code::NotRun, first_line + index, message);
        problems.push(problem.hint("a command starts with `$ ` in the first column"));
    }
    let mut spelled = vec![String::new(); lines.len()];
    while at < lines.len() {
        let more = further_lines(command_on(lines[at]).unwrap_or_default(), &lines[at + 1..]);
        let start = at + 1 + more.len();
        let next = (start..lines.len()).find(|index| is_prompt(lines[*index])).unwrap_or(lines.len());
        // A prompt with nothing after it only shows that the command has ended.
        if lines[at].trim_end() != "$" {
            lines[at].clone_into(&mut spelled[at]);
        }
        (at + 1..).zip(more).for_each(|(index, text)| spelled[index] = format!("> {text}"));
        let leads_on = lines.get(next).is_some_and(|line| line.trim_end() != "$");
        let is_output = |line: &&str| !(line.trim().is_empty() || leads_on && is_comment(line));
        let length = lines[start..next].iter().rposition(is_output).map_or(0, |last| last + 1);
        for index in start..start + length {
            // The command is complete, so `> text` is output. It is put back below.
            (if continuation_on(lines[index]).is_some() { "." } else { lines[index] }).clone_into(&mut spelled[index]);
        }
        at = next;
    }
    let mut steps = transcript::parse(&spelled.join("\n"), first_line, problems);
    for step in &mut steps {
        step.output.truncate(step.output.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1));
        let written = &lines[step.output_line - first_line..];
        step.output.iter_mut().zip(written).for_each(|(line, written)| (*written).clone_into(line));
        step.is_unchecked = step.output.is_empty();
    }
    for next in 1..steps.len() {
        if let Some(code) = shown_exit(&steps[next]).filter(|_| steps[next - 1].exit == "0") {
            steps[next - 1].exit = code.to_string();
        }
    }
    steps
}

/// The exit code of the command before, where this one is `echo $?`.
fn shown_exit(step: &TranscriptStep) -> Option<u8> {
    let [code] = step.output.as_slice() else { return None };
    let command = step.command.text.split(" #").next()?.trim();
    code.trim_end().parse().ok().filter(|_| matches!(command, "echo $?" | "echo \"$?\""))
}

fn is_comment(line: &str) -> bool {
    line.starts_with("# ") || line.trim_end() == "#"
}

fn is_open(command: &str) -> bool {
    let backslashes = command.len() - command.trim_end_matches('\\').len();
    match statements(command) {
        // After `#`, a backslash continues nothing.
        Ok(found) => backslashes % 2 == 1 && found.last().is_some_and(|last| last.span.end + 2 >= command.len()),
        Err(error) => matches!(
            error.problem,
            SyntaxProblem::EndsEarly | SyntaxProblem::Unclosed(_) | SyntaxProblem::OpenHereDocument(_)
        ),
    }
}

/// The lines for which a shell would have asked before it ran the command, without their `> ` if they show one.
fn further_lines<'a>(first: &str, below: &[&'a str]) -> Vec<&'a str> {
    let has_prompts = below.first().is_some_and(|line| continuation_on(line).is_some());
    let (mut command, mut taken) = (first.to_owned(), Vec::new());
    while is_open(&command) {
        let Some(line) = below.get(taken.len()).filter(|_| taken.len() < LONGEST_COMMAND) else { return Vec::new() };
        let line = continuation_on(line).filter(|_| has_prompts).unwrap_or(line);
        // Only in a here-document is another prompt part of the command.
        let is_text = || statements(&command).is_err_and(|it| matches!(it.problem, SyntaxProblem::OpenHereDocument(_)));
        if command_on(line).is_some() && !is_text() {
            return Vec::new();
        }
        command.extend(["\n", line]);
        taken.push(line);
    }
    taken
}
