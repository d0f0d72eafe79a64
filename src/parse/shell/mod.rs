//! Shell text as top-level statements, with the facts that the guards ask about each.

mod cursor;
mod invocation;
mod old_bash;
mod strength;
mod syntax;
mod tree;
mod truisms;
mod watch;
mod words;

pub use invocation::Invocation;
pub use old_bash::{BashVersion, FULLY_GUARDED, REDIRECTED, SEES_REDIRECTIONS, defines_function, unguarded};
pub use strength::{Strength, strength};
pub use tree::{SyntaxError, SyntaxProblem};
pub use truisms::first_truism;
pub use watch::{Loss, Observed, Usage, Watch, watches};

use crate::model::{Code, Diagnostic, Script};
use std::ops::Range;
use tree::{Command, Form, List, Pipeline};

#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub span: Range<usize>,
    pub is_background: bool,
    /// Whether it joins pipelines with `&&` alone.
    pub is_and_list: bool,
    pub negations: Vec<Negation>,
    /// Where a `!` stands so deep that it cannot stop the script.
    pub idle_negations: Vec<usize>,
    /// Whether it pipes into `head` or `grep -q`.
    pub cuts_writer: bool,
    /// The starts of the substitutions whose status nothing looks at.
    pub unwatched: Vec<usize>,
    /// The programs, given by path, whose status a later stage or an `&&` would hide.
    pub hidden: Vec<Range<usize>>,
    pub calls: Vec<Call>,
    pub most_stages: usize,
    pub has_loop: bool,
}

/// A top-level `! CMD`.
#[derive(Clone, Debug)]
pub struct Negation {
    /// From its `!`.
    pub span: Range<usize>,
    /// Whether its last stage has a redirection, whose failure also gives exit code 1.
    pub is_redirected: bool,
}

/// A simple command.
#[derive(Clone, Debug)]
pub struct Call {
    pub name: String,
    /// Each word, as it is written.
    pub words: Vec<Range<usize>>,
    /// Whether an `||` or a condition takes its failure.
    pub is_handled: bool,
    pub in_function: bool,
}

#[derive(Clone, Copy, Default)]
struct Context {
    is_top: bool,
    is_handled: bool,
    in_function: bool,
}

pub fn statements(text: &str) -> Result<Vec<Statement>, SyntaxError> {
    let describe = |list: &List| {
        let is_and_list = list.pipelines.len() > 1 && !list.pipelines.iter().any(|pipeline| pipeline.follows_or);
        let mut statement = Statement {
            span: list.span.clone(),
            is_background: list.is_background,
            is_and_list,
            ..Statement::default()
        };
        statement.visit_list(text, list, Context { is_top: !list.is_background, ..Context::default() });
        statement
    };
    Ok(syntax::parse(text)?.iter().map(describe).collect())
}

pub fn is_blank(text: &str) -> bool {
    text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'))
}

/// The script without the blanks at its lines' ends, but for those that may be part of a word or of a document.
pub fn without_idle_blanks(text: &str) -> String {
    let (mut tidy, mut end) = (String::new(), 0);
    for line in text.split_inclusive('\n') {
        let (bare, ending) = line.strip_suffix('\n').map_or((line, ""), |bare| (bare, "\n"));
        let trimmed = bare.trim_end_matches([' ', '\t']);
        end += line.len();
        let is_between_words = || {
            let problem = syntax::parse(&text[..end]).err().map(|error| error.problem);
            !text[..end].contains("<<") && problem.is_none_or(|problem| problem == SyntaxProblem::EndsEarly)
        };
        let is_idle = trimmed != bare && !trimmed.ends_with('\\') && is_between_words();
        tidy.extend([if is_idle { trimmed } else { bare }, ending]);
    }
    tidy
}

/// The line of the spec on which this offset of a script lies.
pub fn line_at(script: &Script, offset: usize) -> usize {
    script.line + memchr::memchr_iter(b'\n', &script.text.as_bytes()[..offset.min(script.text.len())]).count()
}

pub fn warnings(script: &Script) -> Vec<Diagnostic> {
    if !script.text.contains('!') {
        return Vec::new();
    }
    let statements = statements(&script.text).unwrap_or_default();
    let warn = |offset: &usize| {
        Diagnostic::warning(
            Code::IdleNegation,
            line_at(script, *offset),
            "this `!` is inside a block, where it cannot stop the script",
        )
        .focus("!")
        .hint("write `if COMMAND; then exit 1; fi`, or move it to the top level")
    };
    statements.iter().flat_map(|statement| &statement.idle_negations).map(warn).collect()
}

impl Call {
    pub fn invocation(&self, text: &str) -> Invocation {
        Invocation::of(text, &Command { words: self.words.clone(), ..Command::default() })
    }
}

impl Statement {
    pub fn calls(&self, name: &str) -> bool {
        self.calls.iter().any(|call| call.name == name)
    }

    fn visit_list(&mut self, text: &str, list: &List, context: Context) {
        let last_or = list.pipelines.iter().rposition(|pipeline| pipeline.follows_or).unwrap_or(0);
        for (index, pipeline) in list.pipelines.iter().enumerate() {
            match pipeline.negation {
                Some(at) if context.is_top => {
                    let is_redirected = pipeline.stages.last().is_some_and(|last| last.is_redirected);
                    self.negations.push(Negation { span: at..pipeline.end, is_redirected });
                }
                Some(at) if !context.is_handled && index + 1 == list.pipelines.len() => self.idle_negations.push(at),
                _ => {}
            }
            let is_handled = context.is_handled || index < last_or;
            let is_shown = context.is_top && list.pipelines.len() == 1 || pipeline.negation.is_some();
            if !is_shown && !is_handled && !context.in_function && !list.is_background {
                let hidden = &pipeline.stages[..pipeline.stages.len() - usize::from(index + 1 == list.pipelines.len())];
                let is_path = |command: &&Command| {
                    command.form == Form::Simple
                        && command.words.first().is_some_and(|name| text[name.clone()].contains('/'))
                };
                self.hidden.extend(hidden.iter().filter(is_path).map(|command| command.span.clone()));
            }
            self.visit_pipeline(text, pipeline, Context { is_top: false, is_handled, ..context });
        }
    }

    fn visit_pipeline(&mut self, text: &str, pipeline: &Pipeline, context: Context) {
        self.most_stages = self.most_stages.max(pipeline.stages.len());
        for (index, command) in pipeline.stages.iter().enumerate() {
            let name = command.words.first().map(|word| words::unquoted(&text[word.clone()]));
            self.has_loop |= command.is_loop;
            if let (Form::Simple, Some(name)) = (command.form, name) {
                self.cuts_writer |= index > 0 && Invocation::of(text, command).stops_reading();
                self.calls.push(Call {
                    name,
                    words: command.words.clone(),
                    is_handled: context.is_handled,
                    in_function: context.in_function,
                });
            }
            self.visit_parts(text, command, context);
        }
    }

    fn visit_parts(&mut self, text: &str, command: &Command, context: Context) {
        // Only a bare assignment passes a substitution's status on.
        let is_handled = context.is_handled && command.form == Form::Simple && command.words.is_empty();
        for substitution in &command.substitutions {
            let inner = &text[substitution.inner.clone()];
            // `$(< file)` and `$(echo $?)` would change their meaning with anything put before them.
            let is_delicate = inner.trim_start().starts_with('<')
                || inner.contains("$?")
                || inner.contains("PIPESTATUS")
                || command.feeds_assignments_to(substitution, text);
            if !is_handled && !context.in_function && !is_delicate && !substitution.body.is_empty() {
                self.unwatched.push(substitution.inner.start);
            }
            substitution.body.iter().for_each(|list| self.visit_list(text, list, Context { is_handled, ..context }));
        }
        command.conditions.iter().for_each(|list| self.visit_list(text, list, Context { is_handled: true, ..context }));
        let inside = match command.form {
            Form::Function => Context { in_function: true, ..Context::default() },
            _ => context,
        };
        command.body.iter().for_each(|list| self.visit_list(text, list, inside));
    }
}
