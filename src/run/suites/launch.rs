//! Runs the command of one suite, and holds its report against the way that it ended.

use super::results::SuiteRun;
use super::{reports, runners};
use crate::expect::{decode, without_colour};
use crate::model::text::{clip, duration};
use crate::model::{Cause, Suite, SuiteTest, SuiteTestStatus, TestRunner};
use crate::run::context::AttemptContext;
use crate::sys::{Ending, Keep, Launch, Stop, Streams, files};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const MOST_OUTPUT: u64 = 256 << 20;
const LONGEST_MESSAGE: usize = 16_000;
/// How often its output is moved to the file.
const GLANCE: Duration = Duration::from_millis(100);

/// A suite that is running.
#[derive(Clone, Debug)]
pub struct Activity {
    pub suite: String,
    pub started: Instant,
    /// The last line that it printed.
    pub line: String,
}

pub struct SuiteLaunch<'a> {
    pub suite: &'a Suite,
    pub root: &'a Path,
    /// The only files to run; all when there are none.
    pub files: &'a [String],
    /// An empty folder for reports.
    pub folder: &'a Path,
    pub tell: &'a dyn Fn(&str),
}

impl SuiteLaunch<'_> {
    pub fn run(&self, context: &mut AttemptContext) -> SuiteRun {
        let (suite, mut run) = (self.suite, SuiteRun::new(self.suite));
        let (junit, log) = (self.folder.join("junit.xml"), context.own_file("suite.log"));
        context.enter_folder(Path::new(suite.cwd.as_deref().unwrap_or_default()));
        if !context.shell.folder.is_dir() {
            run.problem = Some(format!("has no folder `{}` to run in", suite.cwd.as_deref().unwrap_or_default()));
            return run;
        }
        context.set("SPECRUN_JUNIT", &junit);
        suite.unset.iter().for_each(|name| context.unset(name));
        for (name, value) in &suite.env {
            context.set(name, context.fill(value));
        }
        context.secrets.add_all(&context.shell.environment);
        let (context, limit) = (&*context, suite.timeout.unwrap_or(DEFAULT_TIMEOUT));
        let before = reports::find(suite, &context.shell.folder, &junit);
        let ended = self.command().and_then(|command| self.execute(&command, limit, &log, context));
        let read = || match suite.runner {
            Some(_) => runners::read(suite, self.root, self.folder, &log),
            None => reports::read(suite, self.root, &context.shell.folder, &junit, &before),
        };
        let problem = |words: String, hint: &str| Err((words, Some(hint.to_owned()).filter(|hint| !hint.is_empty())));
        let tests = match &ended {
            _ if context.alarm().exists() => problem(
                "starts itself again: the specrun calls form a cycle".to_owned(),
                "name the specs that the inner call should run",
            ),
            Err(cause) => problem(format!("could not be run: {cause}"), ""),
            Ok(Err(Stop::Cancelled)) => problem("was interrupted".to_owned(), ""),
            Ok(Err(Stop::TimedOut)) => {
                problem(format!("timed out after {}", duration(limit)), "give it a longer `timeout` under `suites`")
            }
            Ok(Err(Stop::Flooded)) => problem(format!("printed more than its limit of {} MiB", MOST_OUTPUT >> 20), ""),
            Ok(Ok(status)) => match read() {
                Err(cause) => {
                    let hint =
                        (*status == 127).then(|| crate::model::Fault::from(Cause::NotFound(None)).hint).flatten();
                    Err((format!("wrote no readable report (exit code {status}): {cause}"), hint))
                }
                Ok(tests) => unexplained(suite, *status, &tests).map_or(Ok(tests), |words| problem(words, "")),
            },
        };
        run.is_interrupted = matches!(ended, Ok(Err(Stop::Cancelled)));
        match tests {
            Ok(tests) => run.tests = tests,
            Err((words, hint)) => (run.problem, run.hint) = (Some(words), hint),
        }
        if run.problem.is_some() || !matches!(ended, Ok(Ok(0))) {
            run.output = files::excerpt(&log);
        }
        [&mut run.output].into_iter().chain(&mut run.problem).for_each(|text| context.secrets.mask(text));
        for test in run.tests.iter_mut().filter(|test| !test.message.is_empty()) {
            test.message = without_colour(&test.message).into_owned();
            // Before it is cut, since half a secret is not recognised.
            context.secrets.mask(&mut test.message);
            test.message = clip(&test.message, LONGEST_MESSAGE);
        }
        run
    }

    fn command(&self) -> io::Result<String> {
        match self.suite.runner {
            Some(_) => runners::command(self.suite, self.files, self.folder),
            // `check | tee log` must not lose the status of `check`.
            None => Ok(format!("set -o pipefail; {}", self.suite.run.as_deref().unwrap_or_default())),
        }
    }

    /// Its output goes through a pipe, since `> /dev/stderr` in a test would empty a plain file.
    fn execute(
        &self,
        text: &str,
        limit: Duration,
        log: &Path,
        context: &AttemptContext,
    ) -> io::Result<Result<i32, Stop>> {
        let (shell, mut log) = (&context.shell, std::fs::File::create(log)?);
        let launch = Launch::new(&shell.bash, &["--norc", "-c", text], &shell.folder, &shell.environment);
        let mut process = Launch { streams: Streams::Together, ..launch }.start()?;
        process.recognise_by("SPECRUN_TMP", &context.temporary_folder());
        let (deadline, keep, mut printed) = (Instant::now() + limit, [Keep::All, Keep::Ends], 0);
        process.keep_output(keep);
        let status = loop {
            let status = process.wait(deadline.min(Instant::now() + GLANCE), &shell.cancel);
            let [output, _] = process.take_output(keep);
            log.write_all(output.bytes())?;
            printed += output.total();
            match status {
                _ if printed > MOST_OUTPUT || output.is_over_limit() => break Err(Stop::Flooded),
                Err(Stop::TimedOut) if Instant::now() < deadline => self.tell_last_line(output.bytes(), context),
                status => break status,
            }
        };
        process.end(if status.is_ok() { Ending::Group } else { Ending::Family });
        Ok(status)
    }

    /// Only a whole line is shown, in which a secret can be recognised.
    fn tell_last_line(&self, bytes: &[u8], context: &AttemptContext) {
        let mut lines = bytes.rsplit(|byte| *byte == b'\n').skip(1);
        if let Some(line) = lines.find(|line| line.len() < 1000 && !line.trim_ascii().is_empty()) {
            let mut line = without_colour(decode(line).trim()).into_owned();
            context.secrets.mask(&mut line);
            // The events that a runner prints for specrun mean nothing to a person.
            if !line.starts_with('{') {
                (self.tell)(&line);
            }
        }
    }
}

/// What is wrong, where the report does not account for the exit code. Such a report may lack any test.
fn unexplained(suite: &Suite, status: i32, tests: &[SuiteTest]) -> Option<String> {
    let failures = tests.iter().filter(|test| test.status == SuiteTestStatus::Failed).count();
    match status {
        0 => None,
        _ if tests.is_empty() => Some(format!("ended with exit code {status}, and its report holds no test")),
        _ if failures == 0 => Some(format!("ended with exit code {status}, though its report shows no failure")),
        2..=4 if suite.runner == Some(TestRunner::Pytest) => {
            Some(format!("stopped before it had run all its tests (exit code {status})"))
        }
        // mocha's exit code is the number of failures.
        129..160 if failures != status as usize => Some(format!("was ended by signal {}", status - 128)),
        _ => None,
    }
}
