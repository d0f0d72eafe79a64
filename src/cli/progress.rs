//! Shows a run while it goes: results in document order, and at a terminal a bar with what is running.

use super::{console::Console, flags::Jobs, formats::Format};
use crate::model::text::{clip, visible};
use crate::model::{Event, Outcome, Report, Result, Test};
use crate::ops::Observer;
use crate::report::human::Results;
use crate::run::{Options, Secrets};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::collections::{BTreeMap, BTreeSet};
use std::io::{IsTerminal, Write};
use std::time::{Duration, Instant};

/// Results are written in batches: a write for each would cost more than a quick criterion does.
const BATCH: Duration = Duration::from_millis(40);
/// A log has no bar, so it gets a line now and then.
const FIRST_SUITE_LINE: Duration = Duration::from_secs(10);
const NEXT_SUITE_LINE: Duration = Duration::from_secs(30);

pub struct Progress<'a> {
    console: &'a Console,
    prints_results: bool,
    tests: Vec<Test>,
    secrets: Secrets,
    results: Results,
    /// Results that wait for those before them.
    waiting: BTreeMap<usize, Outcome>,
    next: usize,
    running: BTreeSet<usize>,
    bar: Option<ProgressBar>,
    trial: String,
    /// How many lines each suite has had, where there is no bar.
    suite_lines: BTreeMap<String, u32>,
    unwritten: String,
    written_at: Instant,
}

impl<'a> Progress<'a> {
    pub fn new(console: &'a Console, prints_results: bool) -> Self {
        Self {
            console,
            prints_results: prints_results && console.format == Format::Human,
            tests: Vec::new(),
            secrets: console.secrets_of(&[]),
            results: Results::default(),
            waiting: BTreeMap::new(),
            next: 0,
            running: BTreeSet::new(),
            bar: None,
            trial: String::new(),
            suite_lines: BTreeMap::new(),
            unwritten: String::new(),
            written_at: Instant::now(),
        }
    }

    pub fn observe(&mut self, event: Event<'_>) {
        match event {
            Event::Trial(label) => {
                // A trial's results are not the criteria's own.
                self.finish();
                (self.prints_results, self.trial) = (false, format!("{} ", visible(label)));
                if !std::io::stderr().is_terminal()
                    && self.console.format == Format::Human
                    && !self.console.view.is_quiet
                {
                    let _ = writeln!(std::io::stderr(), "trying the criteria {}", visible(label));
                }
            }
            Event::Planned(tests) => self.begin(tests),
            Event::Preparing(what) => return self.say(what),
            Event::Suite(name, time, line) => return self.show_suite(name, time, line),
            Event::Started(index) => drop(self.running.insert(index)),
            Event::Finished(index, outcome) => {
                self.running.remove(&index);
                self.bar.iter().for_each(|bar| bar.inc(1));
                if self.prints_results {
                    self.waiting.insert(index, Outcome { faults: Vec::new(), tests: Vec::new(), ..outcome.clone() });
                    self.print_ready(outcome.duration);
                }
            }
        }
        if self.bar.is_some() {
            let names: Vec<&str> = self.running.iter().take(4).map(|index| self.tests[*index].name.as_str()).collect();
            self.say(&names.join(", "));
        }
    }

    fn show_suite(&mut self, name: &str, time: Duration, line: &str) {
        // What has finished must not wait in the batch for the end of the suite.
        self.flush();
        let gap = if line.is_empty() { "" } else { ": " };
        let mut text = format!("suite {name}, {}s{gap}{}", time.as_secs(), clip(line, 100));
        self.say(&text);
        let lines = self.suite_lines.entry(name.to_owned()).or_default();
        let is_wanted = self.bar.is_none() && self.console.format == Format::Human && !self.console.view.is_quiet;
        if is_wanted && time >= FIRST_SUITE_LINE + NEXT_SUITE_LINE * *lines {
            *lines += 1;
            self.secrets.mask(&mut text);
            let _ = writeln!(std::io::stderr(), "still running the {}", visible(&text));
        }
    }

    fn say(&self, text: &str) {
        let mut text = text.to_owned();
        self.secrets.mask(&mut text);
        self.bar.iter().for_each(|bar| bar.set_message(format!("{}{}", self.trial, visible(&text))));
    }

    fn begin(&mut self, tests: &[Test]) {
        self.finish();
        self.suite_lines.clear();
        (self.tests, self.secrets, self.next) = (tests.to_vec(), self.console.secrets_of(tests), 0);
        if std::io::stderr().is_terminal() && !self.console.view.is_quiet {
            let template = if self.console.view.has_colour {
                "{spinner:.cyan} {bar:20.cyan/blue} {pos}/{len} {elapsed:.dim} {wide_msg:.dim}"
            } else {
                "{spinner} {bar:20} {pos}/{len} {elapsed} {wide_msg}"
            };
            let bar = ProgressBar::with_draw_target(Some(tests.len() as u64), ProgressDrawTarget::stderr());
            bar.set_style(
                ProgressStyle::with_template(template)
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
                    .progress_chars("━╸─"),
            );
            bar.enable_steady_tick(Duration::from_millis(100));
            self.bar = Some(bar);
        }
    }

    fn print_ready(&mut self, last_took: Duration) {
        while let Some(outcome) = self.waiting.remove(&self.next) {
            self.secrets.add_filled(&self.tests[self.next], &outcome);
            self.unwritten += &self.results.next(&self.tests, self.next, &outcome, &self.console.view);
            self.next += 1;
        }
        if self.bar.is_some() || last_took >= BATCH || self.written_at.elapsed() >= BATCH {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let mut text = std::mem::take(&mut self.unwritten);
        self.secrets.mask(&mut text);
        match &self.bar {
            _ if text.is_empty() => return,
            Some(bar) => bar.suspend(|| self.console.print(&text)),
            None => self.console.print(&text),
        }
        self.written_at = Instant::now();
    }

    fn finish(&mut self) {
        self.bar.take().iter().for_each(ProgressBar::finish_and_clear);
        self.flush();
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.finish();
    }
}

/// Does work that runs criteria, and shows its progress.
pub fn running(
    jobs: &Jobs,
    prints_results: bool,
    console: &Console,
    work: impl FnOnce(Options, Observer<'_>) -> Result<Report>,
) -> Result<Report> {
    crate::sys::catch_signals();
    let mut progress = Progress::new(console, prints_results);
    work(Options { cancel: console.cancel.clone(), ..jobs.options() }, &mut |event| progress.observe(event))
}
