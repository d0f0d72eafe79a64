//! Types the `<` lines of one command, each once its prompt is on the screen and the program listens.
//!
//! A program often prints its prompt before it turns the echo off or empties its input, so the prompt alone is too early.

use crate::expect::{Comparison, Output, SCREEN, Typed, Variables, Whole, compare_wholes, decode};
use crate::sys::{Listening, Process};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// How often the screen is looked at while a line is still to be typed.
pub const GLANCE: Duration = Duration::from_millis(10);
/// How long a prompt must stand before a program that takes single keys gets them, and one that gives no sign its line.
const SETTLING: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(500)];
const PATIENCE_OF_AN_UPDATE: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Prompt {
    /// The pattern for what is printed between the last typed line and this one.
    pub expected: String,
    pub answer: String,
}

#[derive(Debug, Default)]
pub struct Typist {
    prompts: VecDeque<Prompt>,
    variables: Variables,
    /// How long a program may wait in silence at another prompt than the expected one.
    patience: Duration,
    /// For `--update`, which is to record the prompts as they are.
    answers_any_prompt: bool,
    /// The last line that was typed on the usual screen.
    last: Option<Typed>,
    last_length: usize,
    /// What was last compared with the next prompt, and since when the screen has matched it.
    compared: Option<String>,
    matches_since: Option<Instant>,
    /// What had appeared when each line was typed.
    pub shown: Vec<String>,
    pub has_given_up: bool,
    /// The command ended, and had read nothing of the last line.
    pub was_ignored: bool,
}

impl Typist {
    pub fn new(prompts: Vec<Prompt>, variables: Variables, time_limit: Duration, answers_any_prompt: bool) -> Self {
        let patience = (time_limit / 24).max(Duration::from_secs(5)).min(time_limit / 2);
        Self { prompts: prompts.into(), variables, patience, answers_any_prompt, ..Self::default() }
    }

    pub fn has_more(&self) -> bool {
        !self.prompts.is_empty() && !self.has_given_up
    }

    /// What is new in the command's output since the last typed line.
    pub fn news_in(&self, output: &str) -> String {
        self.last.as_ref().map_or_else(|| output.to_owned(), |last| last.news_in(output))
    }

    /// Types the next line if its time has come, or gives up.
    pub(super) fn attend(&mut self, process: &mut Process) {
        let Some((terminal, _)) = process.terminal().filter(|(terminal, _)| terminal.unread() == 0) else { return };
        // Asked first: all that a program printed before it began to listen is then read below.
        let listening = terminal.listening();
        let _ = process.catch_up();
        let (Some((terminal, scrolled)), Some(prompt)) = (process.terminal(), self.prompts.front()) else { return };
        let quiet = terminal.quiet_time();
        // Comparing takes time, and a command that is busy printing is not at its prompt yet.
        if listening == Listening::Unknown && quiet < GLANCE {
            return;
        }
        let (visible, is_alternate) = (terminal.screen().visible(), terminal.screen().is_alternate());
        let screen = if is_alternate { visible } else { decode(scrolled.bytes()) + &visible };
        let news = if is_alternate { screen.clone() } else { self.news_in(&screen) };
        if self.compared.as_ref() != Some(&news) {
            let whole =
                Whole { label: SCREEN, expected: &prompt.expected, output: &Output::new(news.as_bytes(), false) };
            let matches = matches!(compare_wholes(&[whole], &self.variables, false)[..], [Comparison::Matches]);
            self.matches_since = matches.then(|| self.matches_since.unwrap_or_else(Instant::now));
            self.compared = Some(news.clone());
        }
        // Such a pattern matches before the prompt has come, too.
        let is_open = matches!(prompt.expected.trim_end().lines().next_back(), None | Some("..."));
        let is_due = match (self.matches_since.map(|since| since.elapsed()), listening) {
            (Some(_), Listening::Reads) => true,
            (Some(_), Listening::TakesKeys) if is_open => quiet >= SETTLING[1],
            (Some(_), Listening::Unknown) if is_open => quiet >= self.patience,
            (Some(matched), Listening::TakesKeys) => matched >= SETTLING[0],
            (Some(matched), Listening::Unknown) => matched >= SETTLING[1],
            (None, Listening::Unknown) => false,
            (None, Listening::Reads) if self.answers_any_prompt => quiet >= self.patience.min(PATIENCE_OF_AN_UPDATE),
            (None, _) => quiet >= self.patience,
        };
        if !is_due {
            return;
        }
        // An answer to another question could do harm.
        self.has_given_up = self.matches_since.is_none() && !self.answers_any_prompt;
        if let Some(Prompt { answer, .. }) = (!self.has_given_up).then(|| self.prompts.pop_front()).flatten() {
            let echo = terminal.type_line(&answer);
            (self.last_length, self.compared, self.matches_since) = (answer.len() + 1, None, None);
            self.shown.push(news);
            if !is_alternate {
                self.last = Some(Typed { screen, text: answer, echo });
            }
        }
    }

    /// For when the command has ended.
    pub(super) fn finish(mut self, process: &mut Process) -> Self {
        let unread = process.terminal().map_or(0, |(terminal, _)| terminal.unread());
        self.was_ignored = !self.shown.is_empty() && unread >= self.last_length;
        self
    }
}
