//! As much of bash's grammar as the guards need: where statements end, and what they are made of.
//!
//! It may accept text that bash refuses, since bash has the last word when the text runs.

use super::cursor::{Parsed, Parser, is_delimiter};
use super::tree::{Command, Form, List, Pipeline, SyntaxError, SyntaxProblem};
use std::ops::Range;

const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

pub fn parse(text: &str) -> Result<Vec<List>, SyntaxError> {
    Parser { text, at: 0, token_end: 0, depth: 0, here_documents: Vec::new() }.whole()
}

impl Parser<'_> {
    pub fn whole(&mut self) -> Parsed<Vec<List>> {
        if let Some(offset) = self.text.find('\0') {
            return Err(SyntaxError { offset, problem: SyntaxProblem::Nul });
        }
        let lists = self.lists()?;
        if self.at < self.text.len() {
            return Err(self.unexpected());
        }
        self.read_here_documents()?;
        Ok(lists)
    }

    fn is_keyword(&self, keyword: &str) -> bool {
        let after = self.rest().strip_prefix(keyword.as_bytes());
        after.is_some_and(|after| after.first().is_none_or(|next| is_delimiter(*next)))
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.is_keyword(keyword) && self.eat(keyword)
    }

    fn expect(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn is_at_closer(&self) -> bool {
        matches!(self.rest(), [] | [b')', ..] | [b';', b';' | b'&', ..])
            || CLOSERS.iter().any(|word| self.is_keyword(word))
    }

    pub fn lists(&mut self) -> Parsed<Vec<List>> {
        self.nested(|parser| {
            let mut lists: Vec<List> = Vec::new();
            loop {
                parser.skip_lines()?;
                if parser.is_at_closer() {
                    return Ok(lists);
                }
                let mut list = parser.list()?;
                if !parser.is_at_closer() && !parser.rest().starts_with(b"\n") && !parser.eat(";") {
                    list.is_background = parser.eat("&");
                    list.span.end = parser.at;
                    if !list.is_background {
                        return Err(parser.unexpected());
                    }
                }
                lists.last_mut().into_iter().for_each(|before| before.has_next = true);
                lists.push(list);
            }
        })
    }

    fn filled_lists(&mut self) -> Parsed<Vec<List>> {
        let lists = self.lists()?;
        if lists.is_empty() { Err(self.unexpected()) } else { Ok(lists) }
    }

    fn list(&mut self) -> Parsed<List> {
        let (start, mut pipelines, mut follows_or) = (self.at, Vec::new(), false);
        loop {
            let pipeline = self.pipeline(follows_or)?;
            let end = pipeline.end;
            pipelines.push(pipeline);
            follows_or = self.eat("||");
            if !follows_or && !self.eat("&&") {
                return Ok(List { pipelines, span: start..end, ..List::default() });
            }
            self.skip_lines()?;
        }
    }

    fn pipeline(&mut self, follows_or: bool) -> Parsed<Pipeline> {
        let (mut pipeline, mut negations) = (Pipeline { follows_or, ..Pipeline::default() }, Vec::new());
        loop {
            if self.eat_keyword("!") {
                negations.push(self.at - 1);
            } else if self.eat_keyword("time") {
                self.eat_keyword("-p");
            } else {
                break;
            }
        }
        pipeline.negation = negations.last().copied().filter(|_| negations.len() % 2 == 1);
        loop {
            self.skip_blanks();
            let (start, command) = (self.at, self.nested(Self::command)?);
            pipeline.stages.push(Command { span: start..self.token_end, ..command });
            pipeline.end = self.token_end;
            self.skip_blanks();
            if self.rest().starts_with(b"||") || !(self.eat("|&") || self.eat("|")) {
                return Ok(pipeline);
            }
            self.skip_lines()?;
        }
    }

    fn command(&mut self) -> Parsed<Command> {
        let mut command = Command { form: Form::Control, ..Command::default() };
        self.skip_blanks();
        if self.is_at_closer() {
            return Err(self.unexpected());
        } else if self.rest().starts_with(b"((") && self.arithmetic(&mut command) {
            command.form = Form::Test;
        } else if self.eat("(") {
            (command.form, command.is_subshell, command.body) = (Form::Group, true, self.filled_lists()?);
            self.eat(")").then_some(()).ok_or_else(|| self.unexpected())?;
        } else if self.eat_keyword("{") {
            (command.form, command.body) = (Form::Group, self.filled_lists()?);
            self.expect("}")?;
        } else if self.eat_keyword("[[") {
            self.test(&mut command)?;
        } else if self.eat_keyword("if") {
            self.branches(&mut command)?;
        } else if self.eat_keyword("while") || self.eat_keyword("until") {
            command.conditions = self.filled_lists()?;
            self.loop_body(&mut command)?;
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_loop(&mut command)?;
        } else if self.eat_keyword("case") {
            self.case(&mut command)?;
        } else if self.eat_keyword("function") {
            self.skip_blanks();
            let name = self.word(&mut command)?;
            self.eat_parentheses();
            return self.function(name);
        } else if self.eat_keyword("coproc") {
            return self.coprocess();
        } else {
            return self.simple();
        }
        while self.redirection(&mut command)? {}
        Ok(command)
    }

    fn eat_parentheses(&mut self) -> bool {
        let (at, token_end) = (self.at, self.token_end);
        let is_there = ["(", ")"].iter().all(|sign| {
            self.skip_blanks();
            self.eat(sign)
        });
        if !is_there {
            (self.at, self.token_end) = (at, token_end);
        }
        is_there
    }

    fn function(&mut self, name: Range<usize>) -> Parsed<Command> {
        self.skip_lines()?;
        let pipeline = Pipeline { stages: vec![self.nested(Self::command)?], ..Pipeline::default() };
        let body = vec![List { pipelines: vec![pipeline], ..List::default() }];
        Ok(Command { form: Form::Function, words: vec![name], body, ..Command::default() })
    }

    fn coprocess(&mut self) -> Parsed<Command> {
        self.skip_blanks();
        let start = self.at;
        let is_named = !self.is_keyword("{") && self.word(&mut Command::default()).is_ok() && {
            self.skip_blanks();
            self.is_keyword("{") || self.rest().starts_with(b"(")
        };
        if !is_named {
            self.at = start;
        }
        self.nested(Self::command)
    }

    fn simple(&mut self) -> Parsed<Command> {
        let (mut command, start) = (Command::default(), self.at);
        loop {
            if self.redirection(&mut command)? {
                continue;
            }
            if !self.is_at_word() {
                return if self.at == start { Err(self.unexpected()) } else { Ok(command) };
            }
            let word = self.word(&mut command)?;
            if word.start == start && self.eat_parentheses() {
                return self.function(word);
            }
            let name =
                self.text[word.clone()].split_once('=').map(|(name, _)| name.split(['[', '+']).next().unwrap_or(name));
            if !command.words.is_empty() || !name.is_some_and(crate::model::text::is_variable) {
                command.words.push(word);
            }
        }
    }

    fn test(&mut self, command: &mut Command) -> Parsed<()> {
        command.form = Form::Test;
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(());
            } else if self.is_at_word() {
                let word = self.word(command)?;
                command.words.push(word);
            } else if self.rest().is_empty() {
                return Err(self.unexpected());
            } else {
                // In a regular expression, `#` after a bracket or a bar starts no comment.
                self.at += if self.rest().get(1) == Some(&b'#') { 2 } else { 1 };
            }
        }
    }

    fn branches(&mut self, command: &mut Command) -> Parsed<()> {
        loop {
            command.conditions.extend(self.filled_lists()?);
            self.expect("then")?;
            command.body.extend(self.filled_lists()?);
            if !self.eat_keyword("elif") {
                break;
            }
        }
        if self.eat_keyword("else") {
            command.body.extend(self.filled_lists()?);
        }
        self.expect("fi")
    }

    fn loop_body(&mut self, command: &mut Command) -> Parsed<()> {
        self.skip_lines()?;
        let (opening, closing) = if self.is_keyword("{") { ("{", "}") } else { ("do", "done") };
        self.expect(opening)?;
        (command.body, command.is_loop) = (self.filled_lists()?, true);
        self.expect(closing)
    }

    fn for_loop(&mut self, command: &mut Command) -> Parsed<()> {
        self.skip_blanks();
        if !(self.rest().starts_with(b"((") && self.arithmetic(command)) {
            self.word(command)?;
            self.skip_lines()?;
            if self.eat_keyword("in") {
                self.words(command)?;
            }
        }
        self.skip_blanks();
        self.eat(";");
        self.loop_body(command)
    }

    fn words(&mut self, command: &mut Command) -> Parsed<()> {
        self.skip_blanks();
        while self.is_at_word() {
            self.word(command)?;
            self.skip_blanks();
        }
        Ok(())
    }

    fn case(&mut self, command: &mut Command) -> Parsed<()> {
        self.skip_blanks();
        self.word(command)?;
        self.skip_lines()?;
        self.expect("in")?;
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(());
            }
            self.eat("(");
            self.words(command)?;
            while self.eat("|") {
                self.words(command)?;
            }
            self.eat(")").then_some(()).ok_or_else(|| self.unexpected())?;
            command.body.extend(self.lists()?);
            if !(self.eat(";;&") || self.eat(";;") || self.eat(";&")) {
                return self.expect("esac");
            }
        }
    }
}
