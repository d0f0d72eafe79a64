//! The conversation with one running shell.

use super::chained;
use super::channel::ControlChannel;
use super::context::ShellContext;
use super::guards::{self, Observed};
use super::message::{Ended, ShellMessage};
use super::plain;
use super::program::{self, Program};
use super::step::{Restart, StepOptions, StepResult};
use super::typist::{self, Typist};
use super::warm::{Loan, WARM_VERSION};
use crate::model::{Cause, Fault, TerminalSize};
use crate::parse::shell::{BashVersion, line_at};
use crate::sys::{Ending, Keep, Launch, Listening, Process, Stop, Streams};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

const LONGEST_IN_ENVIRONMENT: usize = 32 << 10;
/// The program is never in the arguments, where `pgrep -f` would find every word of it. A short one is in the
/// environment, and a long one in a file.
const BOOTSTRAP: &str = concat!(
    r#"[[ $# == 0 ]] || { IFS= read -r -d '' __b <"$1"; shift; }; "#,
    r#"eval "$__a"; __specrun_ask ready "$BASH_VERSION" "$SHELLOPTS" || builtin exit; eval "unset __a __b; $__b""#,
);

pub struct Session {
    program: Program,
    context: ShellContext,
    process: Process,
    channel: ControlChannel,
    /// The warm bash that this shell was forked from.
    loan: Option<Loan>,
    /// For the unit that runs.
    pub typist: Option<Typist>,
    units_run: usize,
    is_ready: bool,
    is_posix: bool,
    version: BashVersion,
    /// The shell waits for a word, or is about to.
    is_waiting: bool,
    /// The shell has ended, or has said that it will.
    is_over: bool,
}

impl Session {
    /// Starts the shell. `file` says where a long program may be written.
    pub fn start(
        program: Program,
        context: ShellContext,
        file: &dyn Fn() -> std::path::PathBuf,
        streams: Streams,
    ) -> Result<Self, Box<Fault>> {
        let start = || {
            let (mut environment, text) = (context.environment.clone(), program.text());
            let file = (text.len() > LONGEST_IN_ENVIRONMENT).then(file);
            environment.set("__a", program::PRELUDE);
            match &file {
                Some(file) => std::fs::write(file, text)?,
                None => environment.set("__b", text),
            }
            let (channel, theirs) = ControlChannel::new()?;
            // With a socket for stdin, bash would take itself for a remote shell and read ~/.bashrc.
            let arguments: Vec<&std::ffi::OsStr> = ["--norc", "-c", BOOTSTRAP, "bash"]
                .map(AsRef::as_ref)
                .into_iter()
                .chain(file.as_deref().map(AsRef::as_ref))
                .collect();
            let launch = Launch::new(&context.bash, &arguments, &context.folder, &environment);
            Ok((Launch { stdin: Some(theirs), streams, ..launch }.start()?, channel))
        };
        let (process, channel) = start().map_err(|cause: std::io::Error| {
            Fault::error(format!("cannot start {} in {}: {cause}", context.bash.display(), context.folder.display()))
        })?;
        Ok(Self::new(program, context, process, channel, None))
    }

    pub fn new(
        program: Program,
        context: ShellContext,
        mut process: Process,
        channel: ControlChannel,
        loan: Option<Loan>,
    ) -> Self {
        if let Some(own_folder) = context.environment.get("SPECRUN_TMP") {
            process.recognise_by("SPECRUN_TMP", Path::new(own_folder));
        }
        Self {
            program,
            context,
            process,
            channel,
            is_ready: loan.is_some(),
            is_posix: false,
            // A new bash says which it is. A warm one has checked itself.
            version: WARM_VERSION,
            loan,
            typist: None,
            units_run: 0,
            is_waiting: true,
            is_over: false,
        }
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Gives a shell that has been waiting for long the time to end.
    pub fn extend(&mut self, time: Duration) {
        self.context.deadline = Instant::now() + time;
    }

    /// For the next link of a chain. What is added runs after `feed`.
    pub fn program(&mut self) -> &mut Program {
        &mut self.program
    }

    /// Sends the output of a chain's next link to the terminal at this size, or else to the pipes.
    pub fn use_terminal(&mut self, size: Option<TerminalSize>) -> Result<(), Box<Fault>> {
        self.process
            .use_terminal(size)
            .map_err(|cause| Fault::error(format!("cannot set up the terminal: {cause}")))?;
        if let Some((terminal, _)) = self.process.terminal() {
            self.program.direct(&format!("exec 1<>{} 2>&1", program::ascii_word(terminal.path())));
        }
        Ok(())
    }

    /// Sends a chain's shell the text that was added to its program. `context` has the time for it.
    pub fn feed(&mut self, context: &ShellContext, file: &dyn Fn() -> std::path::PathBuf) -> Result<(), Box<Fault>> {
        let piece = chained::piece(&self.program.take_text(), file)
            .map_err(|cause| Fault::error(format!("cannot write {}: {cause}", file().display())))?;
        self.context = context.clone();
        let go_on = if std::mem::take(&mut self.is_waiting) { "\n" } else { "" };
        self.channel.send([go_on, &piece].concat().as_bytes());
        Ok(())
    }

    /// Waits for a piece that holds no statement, and ends by saying `ready`.
    pub fn await_ready(&mut self) -> Result<(), Box<Fault>> {
        loop {
            match self.next_report().map_err(|stop| self.stop(stop))? {
                Some(ShellMessage::Ready { .. }) => break,
                Some(_) => {}
                None => return Err(self.lost_between_links()),
            }
        }
        self.is_waiting = true;
        Ok(())
    }

    fn lost_between_links(&mut self) -> Box<Fault> {
        self.is_over = true;
        let [stdout, stderr] = self.process.take_output([Keep::Ends; 2]);
        Fault::error("the chain's shell ended before this criterion")
            .excerpt("output", stdout.excerpt() + &stderr.excerpt())
            .into()
    }

    pub fn leftovers(&mut self) -> Vec<String> {
        self.process.leftovers()
    }

    fn reply(&mut self, goes_on: bool) {
        if std::mem::take(&mut self.is_waiting) {
            self.channel.send(if goes_on { b"\n" } else { b"stop\n" });
        }
    }

    fn next_report(&mut self) -> Result<Option<ShellMessage>, Stop> {
        while let Some(typist) = self.typist.as_mut().filter(|typist| typist.has_more()) {
            let glance = self.context.deadline.min(Instant::now() + typist::GLANCE);
            match self.channel.next(&mut self.process, glance, &self.context.cancel) {
                Err(Stop::TimedOut) if glance < self.context.deadline => typist.attend(&mut self.process),
                report => return report,
            }
            if typist.has_given_up {
                return Err(Stop::TimedOut);
            }
        }
        self.channel.next(&mut self.process, self.context.deadline, &self.context.cancel)
    }

    /// Runs the next unit, which is at this place in the program.
    pub fn run(&mut self, unit: usize, options: StepOptions, restart: Restart<'_>) -> StepResult {
        self.process.keep_output(options.keep);
        self.units_run = unit + 1;
        let (mut fault, mut is_complete, mut changed_exit, mut ended_shell) = (None, false, None, false);
        let (mut printed, mut lost) = (Vec::new(), BTreeMap::new());
        let count = self.program.units[unit].statements.len();
        for index in 0..count {
            let verdict = self.statement(unit, index, restart).and_then(|observed| {
                self.process.catch_up().map_err(|stop| self.stop(stop))?;
                let stops =
                    observed.ended.status != 0 && observed.ended.is_strict && self.program.units[unit].stops_at_failure;
                let is_last = stops || self.is_over || index + 1 == count;
                self.judge((unit, index), &observed, options)?;
                printed.push(self.process.printed());
                if observed.ended.status == 0 {
                    lost.extend(&observed.lost);
                } else if !is_last {
                    lost.extend(self.program.watch_of(unit, index).map(|number| (number, observed.ended.status)));
                }
                if is_last {
                    // An end that `set -e` brings about is a failure, and no request.
                    (is_complete, ended_shell) = (true, self.is_over && observed.ended.stages.is_empty());
                    // To record the code of an earlier statement would leave the later ones unchecked.
                    changed_exit =
                        Some(observed.ended.status).filter(|code| index + 1 == count && options.records(*code));
                    self.judge_exit((unit, index), &observed, changed_exit.unwrap_or(options.exit))?;
                }
                Ok(is_last)
            });
            let program::Unit { script, statements, stops_at_failure } = &self.program.units[unit];
            match verdict {
                Ok(false) => continue,
                Ok(true) => {}
                Err(found) => {
                    let is_one_of_many = *stops_at_failure && script.text.trim_end().contains('\n');
                    let span = if is_one_of_many { statements[index].span.clone() } else { 0..script.text.len() };
                    fault = Some(found.at(line_at(script, span.start)).command(&script.text[span]));
                }
            }
            // bash has not seen the rest, and text that it cannot parse must not pass for an expected failure.
            if let Some(objection) =
                (index + 1 < count && !self.context.cancel.is_set()).then(|| self.context.objection(script)).flatten()
            {
                fault = Some(
                    Fault::error("this is not valid bash")
                        .at(script.line)
                        .command(&script.text)
                        .excerpt("bash", objection),
                );
                is_complete = false;
            }
            self.is_over |= index + 1 < count || fault.is_some();
            break;
        }
        let lost = lost.into_iter().filter_map(|(number, status)| self.program.lost_failure(number, status)).collect();
        let typist = self.typist.take().map(|typist| typist.finish(&mut self.process));
        StepResult {
            typist,
            fault,
            is_complete,
            changed_exit,
            ended_shell,
            printed,
            lost,
            output: self.process.take_output([Keep::Ends; 2]),
        }
    }

    /// Lets one statement run, and says how it ended.
    fn statement(&mut self, unit: usize, index: usize, restart: Restart<'_>) -> Result<Observed, Box<Fault>> {
        if self.is_over {
            return Err(Fault::failed("the shell ended before this command")
                .hint("remove the `exit`, `exec` or `set -e` before it")
                .into());
        }
        self.reply(true);
        let (mut observed, mut has_begun) = (Observed::default(), false);
        loop {
            let report = self.next_report().map_err(|stop| self.stop(stop))?;
            let statement = &self.program.units[unit].statements[index];
            match report {
                Some(ShellMessage::Forked(_)) => self.is_ready = true,
                Some(ShellMessage::Ready { is_posix, version }) => {
                    (self.is_ready, self.is_posix, self.version) = (true, is_posix, version.unwrap_or(self.version));
                }
                Some(ShellMessage::Abandoned) => return Err(Cause::Unexpandable.into()),
                Some(ShellMessage::Begin) => {
                    match guards::beyond_version(&self.program.units, (unit, index), self.version) {
                        Some(fault) => return Err(fault.into()),
                        None => has_begun = true,
                    }
                }
                Some(ShellMessage::Missing(chain)) => {
                    observed.missing.extend((observed.missing.len() < 1000).then_some(chain))
                }
                Some(ShellMessage::Aside(ended)) => observed.asides = [&[ended.status], &ended.stages[..]].concat(),
                Some(ShellMessage::Lost(number, status)) => {
                    observed.lost.extend(self.program.is_failure(number, status).then_some((number, status)));
                }
                Some(ShellMessage::Redirected) => observed.was_redirected = true,
                Some(ShellMessage::Not(ended)) => {
                    self.is_waiting = true;
                    observed.is_refuted = ended.stages.last() == Some(&0);
                    let never_ran = ended.status == 1 && !std::mem::take(&mut observed.was_redirected);
                    match guards::negation(&ended.stages, never_ran, statement, &observed) {
                        Some(fault) => return Err(fault.into()),
                        None => self.reply(true),
                    }
                }
                Some(ShellMessage::Restart(name)) => {
                    self.is_waiting = true;
                    restart(&name, &self.context)?;
                    self.reply(true);
                }
                Some(ShellMessage::End(ended)) => break self.pause(observed, ended, false),
                Some(ShellMessage::Fatal(ended)) => break self.pause(observed, ended, true),
                Some(ShellMessage::Exit(Ended { status, stages, is_strict })) => {
                    // An `exit 0` that the statement does not hold comes from a trap, and must not hide the failure.
                    let status = if status == 0 && !statement.calls("exit") {
                        stages.first().copied().unwrap_or(0)
                    } else {
                        status
                    };
                    break self.pause(observed, Ended { status, stages: Vec::new(), is_strict }, true);
                }
                None => break self.vanished((unit, index), has_begun, observed),
            }
        }
    }

    fn pause(&mut self, observed: Observed, ended: Ended, is_over: bool) -> Result<Observed, Box<Fault>> {
        (self.is_waiting, self.is_over) = (true, is_over);
        Ok(Observed { ended, ..observed })
    }

    /// The shell ended without a word: by `exec`, a signal, or an error that bash takes for fatal.
    fn vanished(&mut self, place: (usize, usize), has_begun: bool, observed: Observed) -> Result<Observed, Box<Fault>> {
        self.is_over = true;
        let status = self.process.status().unwrap_or(255);
        let has_trap = self.program.units.iter().flat_map(|unit| &unit.statements).any(|each| each.calls("trap"));
        // In POSIX mode no function can stand in for `exit`.
        let leaves = |name: &str| matches!(name, "exec" | "builtin") || (name == "exit" && !has_trap);
        let may_exec = guards::calls_in_reach(&self.program.units, place).any(|call| leaves(&call.name));
        // A subshell ends at a bad expansion, and nothing else in a program that suits one ends it without a word.
        let may_end_silently = plain::needs_own_shell(&self.program) || (may_exec && self.is_posix);
        if !self.is_ready {
            Err(Fault::error(format!("{} did not start as bash", self.context.bash.display()))
                .hint("the `shell` setting names a bash")
                .into())
        } else if !has_begun
            && self.program.is_chained
            && self.context.objection(&self.program.units[place.0].script).is_none()
        {
            Err(self.lost_between_links())
        } else if !has_begun {
            Err(Fault::error("this is not valid bash").into())
        } else if (1..128).contains(&status) && !may_end_silently {
            Err(Cause::Unexpandable.into())
        } else if status == 0 && !may_exec {
            Err(Fault::failed("the shell ended in the middle of this command").into())
        } else {
            Ok(Observed { ended: Ended { status, stages: Vec::new(), is_strict: true }, ..observed })
        }
    }

    fn stop(&mut self, stop: Stop) -> Box<Fault> {
        self.is_over = true;
        let mut fault = self.context.stopped(stop);
        if let Some((terminal, _)) = self.process.terminal() {
            terminal.freeze();
            if stop == Stop::TimedOut && terminal.listening() != Listening::Unknown {
                fault = fault.hint("the command waits for input; in a transcript, type it with a `< TEXT` line");
            }
        }
        self.process.end(Ending::Family);
        fault.into()
    }

    fn judge(&mut self, place: (usize, usize), observed: &Observed, options: StepOptions) -> Result<(), Box<Fault>> {
        if let Some(fault) = guards::unrunnable(&self.program.units, place, observed, options.exit) {
            return Err(fault.into());
        }
        let unit = &self.program.units[place.0];
        if let Some(fault) = guards::lost_by_version(&self.program, observed, self.version) {
            return Err(fault.into());
        }
        let is_last = place.1 + 1 == unit.statements.len();
        if self.is_over && observed.ended.status == 0 && !is_last {
            return Err(Fault::failed("the shell exited 0 here, before the last statement")
                .hint("nothing after it was checked")
                .into());
        }
        match self.process.take_empty_runner() {
            Some(runner) if observed.ended.status == 0 && !options.allows_empty => {
                Err(Cause::NoTestPassed(runner).into())
            }
            _ => Ok(()),
        }
    }

    fn judge_exit(&self, place: (usize, usize), observed: &Observed, expected: i32) -> Result<(), Box<Fault>> {
        let status = observed.ended.status;
        if status == expected {
            return Ok(());
        }
        let hint = guards::explain(&self.program.units[place.0].statements[place.1], observed).map(str::to_owned);
        Err(Fault { hint, ..Cause::WrongExit { status, expected }.into() }.into())
    }

    /// Lets the shell end, so that its EXIT trap runs. Its background children live until the session is dropped.
    pub fn close(&mut self) -> Option<Fault> {
        let has_run_all = !self.is_over && self.units_run == self.program.units.len();
        self.reply(has_run_all);
        if self.program.is_chained {
            self.channel.send(chained::LAST_PIECE);
        }
        loop {
            match self.next_report() {
                Ok(Some(
                    ShellMessage::Begin
                    | ShellMessage::Ready { .. }
                    | ShellMessage::Missing(_)
                    | ShellMessage::Aside(_)
                    | ShellMessage::Lost(..),
                )) => {}
                Ok(Some(_)) => {
                    self.is_waiting = true;
                    self.reply(false);
                }
                Ok(None) => break,
                Err(_) if !has_run_all => {
                    self.process.end(Ending::Family);
                    return None;
                }
                Err(stop) => return Some(*self.stop(stop)),
            }
        }
        let status = self.process.status().filter(|status| has_run_all && *status != 0)?;
        let [stdout, stderr] = self.process.take_output([Keep::Ends; 2]);
        Some(
            Fault::failed(format!("a trap ended the shell with exit code {status}"))
                .excerpt("output", stdout.excerpt() + &stderr.excerpt()),
        )
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.context.cancel.is_set() || self.process.status().is_none() {
            self.process.end(Ending::Family);
        } else if self.process.end(Ending::Group) && self.channel.is_clear() {
            self.loan.take().into_iter().for_each(|loan| loan.give_back(std::mem::take(&mut self.channel)));
        }
    }
}
