//! Tests that a slip of spaces or quotes makes true whatever the values are.

use super::syntax;
use super::tree::{Command, Form, List};
use std::ops::Range;

/// The first such test in shell text, and how to write it instead.
pub fn first_truism(text: &str) -> Option<(Range<usize>, &'static str)> {
    let may_have_one = text.contains('[') || text.contains("test ");
    may_have_one.then(|| syntax::parse(text).ok()).flatten().and_then(|lists| in_lists(text, &lists))
}

fn in_lists(text: &str, lists: &[List]) -> Option<(Range<usize>, &'static str)> {
    lists.iter().flat_map(|list| &list.pipelines).flat_map(|pipeline| &pipeline.stages).find_map(|command| {
        let own = remedy(text, command).map(|remedy| (command.span.clone(), remedy));
        own.or_else(|| in_lists(text, &command.conditions)).or_else(|| in_lists(text, &command.body))
    })
}

fn remedy(text: &str, command: &Command) -> Option<&'static str> {
    let words: Vec<&str> = command.words.iter().map(|word| &text[word.clone()]).collect();
    let operands = match (command.form, words.as_slice()) {
        (Form::Test, all) | (Form::Simple, ["test", all @ ..] | ["[", all @ .., "]"]) => all,
        _ => return None,
    };
    match operands {
        [word] if has_own_equals_sign(word) => Some("put a space on each side of `=`: one word alone is true"),
        ["-n", word] if command.form == Form::Simple && word.starts_with(['$', '`']) => {
            Some("put the value in double quotes: without them an empty value leaves `-n` alone, which is true")
        }
        _ => None,
    }
}

/// Whether the word has a `=` outside its expansions.
fn has_own_equals_sign(word: &str) -> bool {
    let mut depth = 0;
    !word.contains('`')
        && word.chars().any(|sign| {
            depth += i32::from(matches!(sign, '(' | '{')) - i32::from(matches!(sign, ')' | '}'));
            sign == '=' && depth == 0
        })
}
