//! Whether shell text can fail at all, as far as its words show.

use super::syntax;
use super::tree::{Command, Form, List, Pipeline};
use super::words::unquoted;

/// These end with 0, or fail only for reasons that no criterion is about.
const IDLE: [&str; 13] =
    ["true", ":", "echo", "printf", "sleep", "cd", "pwd", "export", "local", "set", "unset", "shopt", "trap"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It passes, and prints the same each time.
    Constant,
    /// It passes, but what it prints can still be checked.
    OutputVaries,
    CanFail,
}

struct Judge<'a> {
    text: &'a str,
    pipefail: bool,
}

/// `stops` says whether a failing statement ends the text, as in a script.
pub fn strength(text: &str, mut stops: bool, pipefail: bool) -> Strength {
    let (Ok(lists), mut judge) = (syntax::parse(text), Judge { text, pipefail }) else { return Strength::CanFail };
    let mut strongest = Strength::Constant;
    for (index, list) in lists.iter().enumerate() {
        let written = &text[list.span.clone()];
        if let Some(flags) = written
            .strip_prefix("set ")
            .and_then(|rest| rest.split(' ').find(|word| word.contains('e') && word.starts_with(['+', '-'])))
        {
            stops = flags.starts_with('-');
        }
        match written {
            "exit 0" => break,
            "set +o errexit" => stops = false,
            "set -o errexit" => stops = true,
            "set +o pipefail" => judge.pipefail = false,
            _ if written.starts_with("set -") && written.ends_with("o pipefail") => judge.pipefail = true,
            _ => {}
        }
        let counts = stops || index + 1 == lists.len() || list.pipelines.iter().any(|each| judge.exits(each));
        strongest =
            strongest.max(judge.list(list).min(if counts { Strength::CanFail } else { Strength::OutputVaries }));
    }
    strongest
}

impl Judge<'_> {
    fn lists(&self, lists: &[List]) -> Strength {
        lists.iter().map(|list| self.list(list)).max().unwrap_or(Strength::Constant)
    }

    fn words(&self, command: &Command) -> Vec<String> {
        command.words.iter().map(|word| unquoted(&self.text[word.clone()])).collect()
    }

    fn exits(&self, pipeline: &Pipeline) -> bool {
        // A subshell leaves only itself.
        pipeline.stages.iter().filter(|stage| !self.text[stage.span.clone()].starts_with('(')).any(|stage| {
            let mut inner = stage.body.iter().chain(&stage.conditions).flat_map(|list| &list.pipelines);
            self.words(stage).first().is_some_and(|name| name == "exit" || name == "exec")
                || inner.any(|each| self.exits(each))
        })
    }

    /// `! false`, `test 1 = 1` and `echo ok | grep ok`.
    fn is_tautology(&self, pipeline: &Pipeline) -> bool {
        let is_literal =
            |stage: &Command| !stage.is_redirected && !self.text[stage.span.clone()].contains(['$', '`', '<', '>']);
        let stages: Vec<Vec<String>> = pipeline.stages.iter().map(|stage| self.words(stage)).collect();
        let stages: Vec<Vec<&str>> = stages.iter().map(|words| words.iter().map(String::as_str).collect()).collect();
        let stages: Vec<&[&str]> = stages.iter().map(Vec::as_slice).collect();
        let is_same = |words: &[&str]| matches!(words, [left, "=" | "==" | "-eq", right] if left == right);
        pipeline.stages.iter().all(is_literal)
            && match (pipeline.negation.is_some(), stages.as_slice()) {
                (true, [["false"]]) => true,
                (false, [["test", words @ ..] | ["[", words @ .., "]"]]) => is_same(words),
                (false, [words]) => pipeline.stages[0].form == Form::Test && is_same(words),
                (false, [["echo", said @ ..], ["grep", sought] | ["grep", "-q", sought]]) => {
                    said.join(" ").contains(sought)
                }
                _ => false,
            }
    }

    fn list(&self, list: &List) -> Strength {
        let (mut so_far, mut leaves) = (Strength::Constant, false);
        for pipeline in &list.pipelines {
            let stages = pipeline.stages.iter().rev().enumerate();
            let own = stages.map(|(back, stage)| {
                self.command(stage).min(if back == 0 || self.pipefail {
                    Strength::CanFail
                } else {
                    Strength::OutputVaries
                })
            });
            let own = match pipeline.negation {
                _ if self.is_tautology(pipeline) => Strength::Constant,
                Some(_) => Strength::CanFail,
                None => own.max().unwrap_or(Strength::Constant),
            };
            // No `||` catches an `exit`.
            leaves |= own == Strength::CanFail && self.exits(pipeline);
            so_far = if pipeline.follows_or && so_far == Strength::CanFail {
                own.max(Strength::OutputVaries)
            } else if pipeline.follows_or {
                so_far
            } else {
                so_far.max(own)
            };
        }
        match (leaves, list.is_background) {
            (_, true) => Strength::OutputVaries,
            (true, _) => Strength::CanFail,
            _ => so_far,
        }
    }

    fn command(&self, command: &Command) -> Strength {
        let written = &self.text[command.span.clone()];
        let words = self.words(command);
        let printed = if written.contains(['$', '`', '*', '?', '~']) || words.first().is_some_and(|name| name == "pwd")
        {
            Strength::OutputVaries
        } else {
            Strength::Constant
        };
        match (command.form, words.first().map(|name| name.rsplit('/').next().unwrap_or(name))) {
            _ if written.contains(":?") => Strength::CanFail,
            (Form::Function, _) => Strength::Constant,
            (Form::Group, _) => self.lists(&command.body),
            (Form::Control, _) => self.lists(&command.body).max(Strength::OutputVaries),
            (Form::Simple, None) => {
                command.substitutions.iter().map(|inner| self.lists(&inner.body)).max().unwrap_or(Strength::Constant)
            }
            (Form::Simple, Some("exit")) if words.get(1).is_some_and(|status| status == "0") => Strength::Constant,
            (Form::Simple, Some("sh" | "bash")) if words.len() == 3 && words[1] == "-c" && !command.is_redirected => {
                strength(&words[2], false, false).max(printed)
            }
            (Form::Simple, Some("command" | "env" | "exec" | "builtin")) if words[1..] == ["true"] => {
                Strength::Constant
            }
            (Form::Simple, Some(name)) if IDLE.contains(&name) && (words[0] == name || words[0].starts_with('/')) => {
                printed
            }
            _ => Strength::CanFail,
        }
    }
}
