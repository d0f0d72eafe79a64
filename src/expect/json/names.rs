//! What the `[..name]`s of one JSON value stand for. A name that recurs has one value.

use crate::expect::Variables;
use crate::expect::matcher::Matcher;
use crate::expect::output::Output;
use crate::expect::pattern::{Line, Part, Pattern, compile};
use crate::model::Fault;

/// A string that fits its pattern, in which there is a name.
#[derive(Clone, Debug)]
pub struct NamedText {
    pub path: String,
    pub pattern: String,
    pub found: String,
}

#[derive(Clone, Debug)]
pub enum Named {
    Text(NamedText),
    /// A bare `[..name]`, and its value as text.
    Value {
        path: String,
        name: String,
        found: String,
    },
}

/// The place where a name cannot have the value that it has elsewhere.
pub struct Conflict<'a> {
    path: &'a str,
    pattern: String,
}

impl Conflict<'_> {
    /// The values are left out, since what is captured is often a credential.
    pub fn fault(&self, label: &str) -> Fault {
        let Self { path, pattern } = self;
        Fault::failed(format!("{label} differs at {path}: `{pattern}` has another value here than elsewhere"))
            .hint("a name that recurs must match the same text, so give each value a name of its own")
    }
}

pub fn bind<'a>(named: &'a [Named], variables: &Variables) -> Result<Variables, Conflict<'a>> {
    let (mut bound, mut texts) = (Variables::new(), Vec::new());
    for each in named {
        match each {
            Named::Text(text) => texts.push(text),
            Named::Value { path, name, found } => {
                if bound.insert(name.clone(), found.clone()).is_some_and(|before| before != *found) {
                    return Err(Conflict { path, pattern: format!("[..{name}]") });
                }
            }
        }
    }
    let compiled: Vec<(Vec<Line>, Output)> = texts
        .iter()
        .map(|text| (lines(&text.pattern, variables, &bound), Output::new(text.found.as_bytes(), true)))
        .collect();
    // The matcher forgets a name after its last use, so each is announced once more than it comes.
    let mut matcher = Matcher::new(compiled.iter().chain(&compiled).map(|(lines, _)| lines.as_slice()));
    for (text, (lines, output)) in texts.iter().zip(&compiled) {
        if matcher.take(lines, &output.lines()) != Ok(true) {
            return Err(Conflict { path: &text.path, pattern: text.pattern.clone() });
        }
    }
    bound.extend(matcher.bindings().into_iter().map(|(name, text)| (name.to_owned(), text.to_owned())));
    Ok(bound)
}

fn lines(pattern: &str, variables: &Variables, bound: &Variables) -> Vec<Line> {
    let mut lines = compile(pattern, variables, true).unwrap_or_default();
    for line in &mut lines {
        let Pattern::Parts(parts) = &mut line.pattern else { continue };
        for part in parts {
            if let Part::Named(name) = part
                && let Some(text) = bound.get(name)
            {
                *part = Part::Text(text.clone());
            }
        }
    }
    lines
}
