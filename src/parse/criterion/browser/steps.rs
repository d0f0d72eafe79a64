//! Reads each line of a `browser` block as a step.

use super::keyboard::chord;
use super::targets::target;
use super::vocabulary::{STEP_SYNONYMS, STEPS, meant_by};
use super::words::{Parsed, Words};
use crate::model::text::suggest;
use crate::model::{BrowserAction, BrowserStep, Code, Diagnostic, ElementState, Sight};
use std::collections::HashSet;

const MOST_STEPS: usize = 1000;
const MOST_PIXELS: u32 = 10_000;

pub fn parse(body: &str, first_line: usize, problems: &mut Vec<Diagnostic>) -> Vec<BrowserStep> {
    let lines = (first_line..).zip(body.lines());
    let mut read = lines.filter_map(|(line, text)| Some((line, step(text, line).transpose()?)));
    let (mut steps, mut screenshots) = (Vec::new(), HashSet::new());
    for (line, step) in read.by_ref().take(MOST_STEPS) {
        match step {
            // Some file systems ignore letter case.
            Ok(BrowserStep { action: BrowserAction::Screenshot(name), .. })
                if !screenshots.insert(name.to_lowercase()) =>
            {
                let message = format!("an earlier screenshot is named `{name}` too");
                problems.push(Diagnostic::error(Code::Browser, line, message).hint("give each a name of its own"));
            }
            Ok(step) => steps.push(step),
            Err(problem) => problems.push(*problem),
        }
    }
    if let Some((line, _)) = read.next() {
        let problem = Diagnostic::error(Code::Browser, line, format!("a block has at most {MOST_STEPS} steps"));
        problems.push(problem.hint("go on in a further criterion with `continues`"));
    }
    steps
}

/// None for a blank line or a comment.
fn step(written: &str, line: usize) -> Parsed<Option<BrowserStep>> {
    let mut words = Words::of(written, line)?;
    let (Some(first), Some(last)) = (words.all.first().cloned(), words.all.last().cloned()) else { return Ok(None) };
    let Some((verb, example)) = STEPS.into_iter().find(|(verb, _)| words.takes(verb)) else {
        let verb = meant_by(&first.text, &STEP_SYNONYMS).unwrap_or(&first.text);
        return Err(words.unknown(&written[first.span], "step", suggest(verb, STEPS.map(|(verb, _)| verb))));
    };
    words.example = example;
    let action = action(verb, &mut words)?;
    if words.peek().is_some() {
        let hint = format!("write one step on each line, as in `{example}`; a comment starts with `# `");
        return Err(words.problem(format!("there are words left over after this `{verb}` step"), hint));
    }
    let text = match action.password() {
        Some(password) if !password.contains("${") => format!("{}\"***\"", &written[first.span.start..last.span.start]),
        _ => written[first.span.start..last.span.end].to_owned(),
    };
    Ok(Some(BrowserStep { line, text, action }))
}

fn action(verb: &str, words: &mut Words) -> Parsed<BrowserAction> {
    use BrowserAction::*;
    let target_after = |keyword: &str, words: &mut Words| words.keyword(keyword).and_then(|()| target(words));
    Ok(match verb {
        "open" => Open(words.argument("a path")?),
        "reload" => Reload,
        "back" => Back,
        "click" => Click(target(words)?),
        "hover" => Hover(target(words)?),
        "check" => Check(target(words)?),
        "uncheck" => Uncheck(target(words)?),
        "press" => Press(chord(words)?),
        "fill" => Fill { target: target(words)?, text: words.keyword("with").and_then(|()| words.text("a text"))? },
        "select" => Select { option: words.text("an option")?, target: target_after("in", words)? },
        "upload" => Upload { file: words.name("a file")?, target: target_after("to", words)? },
        "drag" => Drag { from: target(words)?, to: target_after("to", words)? },
        "see" => See(sight(words)?),
        "screenshot" => Screenshot(screenshot_name(words)?),
        "viewport" => viewport(words)?,
        "accept" => words.keyword("dialog").map(|()| AcceptDialog)?,
        _ => words.keyword("dialog").map(|()| DismissDialog)?,
    })
}

fn sight(words: &mut Words) -> Parsed<Sight> {
    if words.takes("url") {
        words.example = "see url /about";
        return words.argument("a URL").map(Sight::Url);
    } else if words.takes("title") {
        words.example = "see title \"Notes\"";
        return words.text("a title").map(Sight::Title);
    } else if words.takes("no") {
        return target(words).map(Sight::No);
    } else if let Some(digits) = words.take_if(|word| !word.is_quoted && word.text.starts_with(char::is_numeric)) {
        let count: u32 =
            digits.parse().map_err(|_| words.unknown(&digits, "count", "write it as in `see 3 listitem`"))?;
        return target(words)
            .map(|target| if count == 0 { Sight::No(target) } else { Sight::Count(count as usize, target) });
    }
    let target = target(words)?;
    if !words.takes("is") {
        return Ok(Sight::Any(target));
    } else if let Some(text) = words.take_if(|word| word.is_quoted) {
        return Ok(Sight::Text(target, text));
    }
    words.example = "see status is \"Saved\"";
    let word = words.argument("a state, or a text in double quotes")?;
    let state = ElementState::named(&word.to_lowercase()).ok_or_else(|| {
        let hint = match &*word.to_lowercase() {
            "visible" | "hidden" => "write `see TARGET` or `see no TARGET`: only what is visible matches".to_owned(),
            _ => suggest(&word, ElementState::ALL.map(ElementState::name)),
        };
        words.unknown(&word, "state", hint)
    })?;
    Ok(Sight::State(target, state))
}

/// It becomes part of a file's name.
fn screenshot_name(words: &mut Words) -> Parsed<String> {
    let name = words.argument("a name")?;
    let is_plain =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_plain && name.len() <= 100 {
        return Ok(name);
    }
    Err(words.unknown(&name, "name for a screenshot", "use up to 100 letters, digits, `-`, `_` and `.`"))
}

fn viewport(words: &mut Words) -> Parsed<BrowserAction> {
    let size = words.argument("a size")?;
    let pixels = |side: &str| side.parse().ok().filter(|pixels| (1..=MOST_PIXELS).contains(pixels));
    let sides = size.split_once(['x', 'X', '×']).and_then(|(width, height)| pixels(width).zip(pixels(height)));
    let hint = format!("write it as in `viewport 375x667`, with each side from 1 to {MOST_PIXELS}");
    sides
        .map(|(width, height)| BrowserAction::Viewport { width, height })
        .ok_or_else(|| words.unknown(&size, "size", hint))
}
