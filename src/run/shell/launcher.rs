//! Starts a criterion's shell in the quickest way that it cannot tell from a new bash.

use super::chained::{self, News};
use super::context::ShellContext;
use super::direct::DirectCommand;
use super::program::Program;
use super::session::Session;
use super::step::{Restart, StepOptions, StepResult};
use super::typist::Typist;
use super::warm::WarmShells;
use crate::model::text::quote;
use crate::model::{Fault, Script, TerminalSize};
use crate::parse::shell::{Observed, Usage, watches};
use crate::sys::{Process, Streams};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

/// The shell text of a check.
pub struct Job {
    pub scripts: Vec<(Script, Usage)>,
    pub streams: Streams,
    pub stdin: Option<PathBuf>,
    /// Where the shell is to write down what it exports.
    pub exports: Option<PathBuf>,
    /// No setup, service or teardown goes with it.
    pub stands_alone: bool,
    /// `-e` and `pipefail` stay as the shell has them.
    pub keeps_options: bool,
}

impl Job {
    fn terminal(&self) -> Option<TerminalSize> {
        if let Streams::Terminal(size) = self.streams { Some(size) } else { None }
    }
}

#[derive(Default)]
pub struct Launcher(Arc<WarmShells>);

/// Runs the setups and then the job's scripts, one for each call of `run_next`.
#[derive(Default)]
pub struct Shell {
    session: Option<Session>,
    direct: Option<DirectCommand>,
    /// The direct command, where it was started with no bash.
    started: Option<(Process, ShellContext)>,
    next_unit: usize,
    chain: Option<ChainState>,
}

#[derive(Clone, Copy, Default)]
struct ChainState {
    /// By any link.
    observed: Observed,
    /// Some link has `tty`.
    has_terminal: bool,
    /// The link before had a `stdin`, or a terminal.
    had_stdin: bool,
    /// Shell text has run since the shell last wrote down its folder and its exports.
    has_run: bool,
}

fn word(path: &Path) -> String {
    quote(&path.to_string_lossy())
}

/// What a shell is to run for one criterion.
struct Text<'a> {
    setups: &'a [Script],
    job: Option<&'a Job>,
    direct: Option<&'a DirectCommand>,
    observed: Observed,
}

impl Text<'_> {
    fn add_to(
        self,
        program: &mut Program,
        context: &ShellContext,
        own_file: &dyn Fn(&str) -> PathBuf,
        blame: &dyn Fn(usize, Fault) -> Fault,
    ) -> Result<(), Box<Fault>> {
        let Self { setups, job, direct, observed } = self;
        if !setups.is_empty() {
            let usage = Usage { stops_at_failure: true, observed, ..Usage::default() };
            let pushed = program.push_setups(setups, usage, &word(&own_file("setup.log")), &word(&own_file("exports")));
            pushed.map_err(|(place, error)| blame(place, context.unparsable(&setups[place], &error)))?;
        }
        if let Some(job) = job {
            let usage = job.scripts.first().map(|(_, usage)| *usage).unwrap_or_default();
            if job.keeps_options {
                program.direct(chained::SAME_OPTIONS);
            } else {
                program.options(usage.stops_at_failure, !usage.no_pipefail);
            }
            job.exports.iter().for_each(|file| program.direct(&format!("__specrun_exports={}", word(file))));
            job.terminal().iter().for_each(|_| program.direct("exec <&1"));
            job.stdin.iter().for_each(|file| program.direct(&format!("exec <{}", word(file))));
            if program.is_chained {
                program.direct(chained::TRACE_AGAIN);
            }
            let direct = direct.map(|direct| [(direct.in_shell(), usage)]);
            for (script, usage) in direct.as_ref().map_or(&job.scripts[..], |only| only) {
                program
                    .push(script, Usage { observed, ..*usage })
                    .map_err(|error| context.unparsable(script, &error))?;
            }
        }
        Ok(())
    }
}

impl Launcher {
    /// `own_file` gives paths for specrun's own use. `blame` words a fault of the setup at that place.
    pub fn launch(
        &self,
        setups: &[Script],
        job: Option<&Job>,
        context: &ShellContext,
        own_file: &dyn Fn(&str) -> PathBuf,
        blame: &dyn Fn(usize, Fault) -> Fault,
    ) -> Result<Shell, Box<Fault>> {
        let mut shell = Shell::default();
        if let Some(job) = job.filter(|job| job.stands_alone && job.scripts.len() == 1 && job.terminal().is_none()) {
            let (script, usage) = &job.scripts[0];
            // It takes a shell to turn the exit 1 of `grep -c` into 0.
            shell.direct =
                DirectCommand::of(script, context).filter(|_| watches(&script.text, *usage).counted.is_empty());
            let started =
                shell.direct.as_ref().and_then(|direct| direct.start(context, job.stdin.as_deref(), job.streams));
            if let Some(process) = started {
                return Ok(Shell { started: Some((process, context.clone())), ..shell });
            }
        }
        let mut program = Program::default();
        let texts = job.into_iter().flat_map(|job| &job.scripts).map(|(script, _)| script);
        let observed = Observed::by(setups.iter().chain(texts));
        let text = Text { setups, job, direct: shell.direct.as_ref(), observed };
        text.add_to(&mut program, context, own_file, blame)?;
        if !program.units.is_empty() {
            let streams = job.map_or(Streams::Together, |job| job.streams);
            shell.session = Some(match self.0.fork(&program, context, streams) {
                Some((process, channel, loan)) => Session::new(program, context.clone(), process, channel, Some(loan)),
                None => Session::start(program, context.clone(), &|| own_file("program"), streams)?,
            });
        }
        Ok(shell)
    }

    pub fn close(&self) {
        self.0.close();
    }
}

impl Shell {
    /// It starts with the first link that needs it, and is always a new bash: what later links do is not looked at.
    pub fn for_chain(observed: Observed, has_terminal: bool) -> Self {
        Self { chain: Some(ChainState { observed, has_terminal, ..ChainState::default() }), ..Self::default() }
    }

    pub fn is_for_chain(&self) -> bool {
        self.chain.is_some()
    }

    /// As `Launcher::launch`, for the next link of a chain.
    pub fn go_on(
        &mut self,
        setups: &[Script],
        job: Option<&Job>,
        news: &News,
        context: &ShellContext,
        own_file: &dyn Fn(&str) -> PathBuf,
        blame: &dyn Fn(usize, Fault) -> Fault,
    ) -> Result<(), Box<Fault>> {
        let (state, file) = (self.chain.unwrap_or_default(), || own_file("program"));
        let (session, news) = match &mut self.session {
            Some(session) => (session, news),
            none => {
                let streams = if state.has_terminal { Streams::ApartWithSpareTerminal } else { Streams::Apart };
                let session = none.insert(Session::start(chained::driver(), context.clone(), &file, streams)?);
                session.program().take_text();
                (session, &News::default())
            }
        };
        let streams = job.map_or(Streams::Together, |job| job.streams);
        session.program().direct(&chained::opening(news, context, streams, state.had_stdin));
        session.use_terminal(job.and_then(Job::terminal))?;
        let text = Text { setups, job, direct: None, observed: state.observed };
        text.add_to(session.program(), context, own_file, blame)?;
        self.chain = Some(ChainState {
            had_stdin: job.is_some_and(|job| job.stdin.is_some() || job.terminal().is_some()),
            has_run: true,
            ..state
        });
        session.feed(context, &file)
    }

    /// Has a chain's shell write down its folder and its exports, as after a setup. It says whether they may be new.
    pub fn note_state(
        &mut self,
        news: &News,
        context: &ShellContext,
        own_file: &dyn Fn(&str) -> PathBuf,
    ) -> Result<bool, Box<Fault>> {
        let (Some(session), Some(ChainState { has_run: has_run @ true, .. })) = (&mut self.session, &mut self.chain)
        else {
            return Ok(false);
        };
        *has_run = false;
        session.program().direct(&chained::opening(news, context, Streams::Apart, false));
        let file = word(&own_file("exports"));
        session.program().direct(&format!("__specrun_exports={file}; __specrun_ask ready || builtin exit"));
        session.feed(context, &|| own_file("program"))?;
        session.await_ready().map(|()| true)
    }

    pub fn extend(&mut self, time: Duration) {
        self.session.iter_mut().for_each(|session| session.extend(time));
    }

    /// The programs that still run in the background, once the shell has ended.
    pub fn leftovers(&mut self) -> Vec<String> {
        let of_direct = self.started.as_mut().map(|(process, _)| process.leftovers());
        of_direct.or_else(|| self.session.as_mut().map(Session::leftovers)).unwrap_or_default()
    }

    pub fn run_next(&mut self, options: StepOptions, restart: Restart<'_>) -> StepResult {
        self.next_unit += 1;
        let mut result = match (&mut self.started, &mut self.session) {
            (Some((process, context)), _) => DirectCommand::finish(process, context, options),
            (None, Some(session)) => session.run(self.next_unit - 1, options, restart),
            (None, None) => StepResult { fault: Some(Fault::error("there is no shell")), ..StepResult::default() },
        };
        if let Some(direct) = &self.direct {
            result.fault = result.fault.map(|fault| direct.blame(fault));
        }
        result
    }

    /// Has lines typed during the next `run_next`.
    pub fn type_next(&mut self, typist: Option<Typist>) {
        if let Some(session) = &mut self.session {
            session.typist = typist;
        }
    }

    pub fn is_over(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_over)
    }

    /// Lets it end, so that its EXIT trap runs. One that has been waiting for long needs `more_time` for that.
    pub fn close(&mut self, more_time: Option<Duration>) -> Option<Fault> {
        let session = self.session.as_mut()?;
        more_time.into_iter().for_each(|time| session.extend(time));
        session.close()
    }
}

/// Runs one script in a shell of its own, after a command that sets options.
pub fn run_alone(
    script: &Script,
    options: &str,
    context: ShellContext,
    file: &dyn Fn() -> PathBuf,
) -> Result<(), Box<Fault>> {
    let mut program = Program::default();
    program.options(true, true);
    program.direct(options);
    let observed = Observed { functions: true, ..Observed::by([script]) };
    let unit = program
        .push(script, Usage { stops_at_failure: true, observed, ..Usage::default() })
        .map_err(|error| context.unparsable(script, &error))?;
    let mut session = Session::start(program, context, file, Streams::Together)?;
    let no_service =
        |_: &str, _: &ShellContext| Err(Fault::error("specrun_restart works only in a setup or a criterion").into());
    let result = session.run(unit, StepOptions { allows_empty: true, ..StepOptions::default() }, &no_service);
    let closed = session.close();
    result
        .fault
        .map(|fault| fault.excerpt("output", result.output[0].excerpt()))
        .or(closed)
        .map_or(Ok(()), |fault| Err(fault.into()))
}
