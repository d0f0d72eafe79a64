//! Writes a document as a spec, and makes sure that the parser finds in it just the commands that were meant.

use super::document::{Block, Document, Part, Step, Tool};
use super::setup::Surroundings;
use crate::model::{Check, Diagnostic};
use crate::ops::exchange::parsed;
use crate::ops::exchange::words::escaped;

type Keys = Vec<(&'static str, String)>;

/// An error is what the parser objects to.
pub fn spec(mut document: Document, surroundings: &Surroundings) -> Result<(String, Vec<Diagnostic>), String> {
    if let Some(Part::Block(first)) = document.parts.iter_mut().find(|part| matches!(part, Part::Block(_))) {
        first.steps.splice(0..0, surroundings.first_commands().map(Step::silent));
    }
    let mut objection = String::new();
    // Markup in the prose can hide a block, or be one. Then the prose is written as plain text.
    for is_escaped in [false, true] {
        let text = render(&document, surroundings, is_escaped);
        match check(&text, &document) {
            Ok(()) => {
                if is_escaped {
                    let message = "markup in the prose would change what runs, so all of the prose is escaped";
                    document.warn(1, message, "remove the backslashes where you want the markup back");
                }
                return Ok((text, document.warnings));
            }
            Err(cause) => objection = cause,
        }
    }
    Err(objection)
}

fn check(text: &str, document: &Document) -> Result<(), String> {
    let spec = parsed(text);
    if let Some(problem) = spec.diagnostics.iter().find(|problem| problem.is_error()) {
        return Err(problem.message.clone());
    }
    let is_as_meant = spec.criteria.len() == document.blocks().count()
        && spec.criteria.iter().zip(document.blocks()).all(|(criterion, block)| {
            let Check::Transcript(steps) = &criterion.check else { return false };
            let read = steps.iter().map(|step| (&step.command.text, &step.output, step.exit.clone()));
            criterion.supports.len() == 1
                && read.eq(block.steps.iter().map(|step| (&step.command, &step.output, step.exit.to_string())))
        });
    if is_as_meant { Ok(()) } else { Err("its commands would not read back as they are".to_owned()) }
}

fn defaults(document: &Document, surroundings: &Surroundings) -> Keys {
    let always = [("continues", "true"), ("sandbox", "true"), ("exact", "true"), ("keep-options", "true")];
    let more = [("allow-empty", "true"), ("timeout", "15m")];
    let mut keys: Keys = always.into_iter().chain(more).map(|(key, value)| (key, value.to_owned())).collect();
    if surroundings.is_cram_file {
        keys.push((if surroundings.tool == Tool::Scrut { "skip-status" } else { "skip-exit" }, "80".to_owned()));
    }
    let first = document.blocks().next().map(|block| block.keys.clone()).unwrap_or_default();
    for shared in first.into_iter().filter(|key| document.blocks().all(|block| block.keys.contains(key))) {
        keys.retain(|(key, _)| *key != shared.0);
        keys.push(shared);
    }
    keys
}

fn render(document: &Document, surroundings: &Surroundings, is_escaped: bool) -> String {
    let defaults = defaults(document, surroundings);
    let listed: String = defaults.iter().map(|(key, value)| format!("    {key}: {value}\n")).collect();
    let mut text =
        format!("---\nspecrun:\n  defaults:\n{listed}---\n\n{}\n", fence("sh setup", &surroundings.script()));
    // Criteria take their names from the heading above them.
    if surroundings.is_cram_file {
        let stem = surroundings.file_name.rsplit_once('.').map_or(&*surroundings.file_name, |(stem, _)| stem);
        text +=
            &format!("# {}\n\n", if stem.contains(['<', '`']) || is_escaped { escaped(stem) } else { stem.to_owned() });
    }
    for part in &document.parts {
        let line = match part {
            Part::Block(block) => {
                let gap = if text.ends_with("\n\n") { "" } else { "\n" };
                text += &format!("{gap}{}\n", criterion(block, &defaults));
                continue;
            }
            Part::Text(line) | Part::Markdown(line) if is_escaped => escaped(line),
            Part::Text(line) => as_text(line),
            Part::Markdown(line) => line.clone(),
        };
        if !(line.trim().is_empty() && text.ends_with("\n\n")) {
            text.extend([&line, "\n"]);
        }
    }
    text.trim_end().to_owned() + "\n"
}

/// Prose of a cram file is often close to markdown, so only what would vanish or open a block is escaped.
fn as_text(line: &str) -> String {
    if line.contains("```") || line.contains("~~~") || line.contains(['\r', '\0']) {
        return escaped(line);
    }
    let has_code = line.matches('`').count().is_multiple_of(2);
    let piece = |(place, piece): (usize, &str)| {
        if has_code && place % 2 == 1 { piece.to_owned() } else { piece.replace('<', "&lt;") }
    };
    line.split('`').enumerate().map(piece).collect::<Vec<_>>().join("`")
}

fn criterion(block: &Block, defaults: &Keys) -> String {
    let own = block.keys.iter().filter(|key| !defaults.contains(key));
    let keys: String = own.map(|(key, value)| format!(" {key}={value}")).collect();
    let mut lines = Vec::new();
    for step in &block.steps {
        for (place, line) in step.command.split('\n').enumerate() {
            let prompt = if place == 0 { "$" } else { ">" };
            lines.push(if line.is_empty() { prompt.to_owned() } else { format!("{prompt} {line}") });
        }
        lines.extend(step.output.iter().cloned());
        lines.extend((step.exit != 0).then(|| format!("[exit {}]", step.exit)));
    }
    fence(&format!("console criterion{keys}"), &lines.join("\n"))
}

/// It is longer than anything in the body that looks like a fence.
fn fence(info: &str, body: &str) -> String {
    let longest = |mark: char| body.split(|c| c != mark).map(str::len).max().unwrap_or(0);
    let marks = "`".repeat((longest('`').max(longest('~')) + 1).max(3));
    format!("{marks}{info}\n{body}\n{marks}\n")
}
