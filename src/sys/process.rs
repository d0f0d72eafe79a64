//! A child in a process group of its own, whose output is read as it comes.

use super::pipes::Stream;
use super::session::{SessionLeader, is_at_terminal};
use super::watchdog::{Watchdog, Watched};
use super::{Cancel, Capture, Environment, Keep, Pipes, Streams, Terminal, table};
use crate::expect::TestTally;
use crate::model::TerminalSize;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};
use std::collections::HashSet;
use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::time::{Duration, Instant};

/// The time between TERM and KILL.
const GRACE: Duration = Duration::from_secs(1);
/// How long a background process may outlive its parent without being mentioned.
const LAST_MOMENT: Duration = Duration::from_millis(25);
/// How often a wait looks at what the system cannot wake it for.
const GLANCE: Duration = Duration::from_millis(2);

pub struct Launch<'a> {
    pub program: &'a Path,
    /// What the program is told that it is called, where that is not its path.
    pub name: Option<String>,
    pub arguments: Vec<OsString>,
    pub folder: &'a Path,
    pub environment: &'a Environment,
    /// Empty when there is none.
    pub stdin: Option<OwnedFd>,
    pub streams: Streams,
}

/// Why a wait ended before the process did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    TimedOut,
    Cancelled,
    /// It printed more than can be asserted on.
    Flooded,
}

/// Whom to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Group,
    /// The group, and the descendants that left it.
    Family,
}

#[derive(Debug)]
pub struct Finished {
    /// The exit code, or 128 plus the signal.
    pub status: Result<i32, Stop>,
    pub stdout: Capture,
    pub stderr: Capture,
}

enum Leader {
    Child(Box<duct::Handle>),
    Detached(SessionLeader),
    /// Another process started it, and tells of its end.
    Adopted(Option<i32>),
}

pub struct Process {
    leader: Leader,
    group: Pid,
    /// Becomes readable when the process ends, where the system offers that.
    exit_watch: Option<OwnedFd>,
    streams: [Stream; 2],
    /// Of its terminal and the pipe of its stdout, the one that is not in use.
    spare: Option<Stream>,
    mark: Option<Vec<u8>>,
    is_ended: bool,
    watched: Option<Watched>,
}

impl<'a> Launch<'a> {
    pub fn new(
        program: &'a Path,
        arguments: &[impl AsRef<std::ffi::OsStr>],
        folder: &'a Path,
        environment: &'a Environment,
    ) -> Self {
        let arguments = arguments.iter().map(|argument| argument.as_ref().to_owned()).collect();
        Self { program, name: None, arguments, folder, environment, stdin: None, streams: Streams::Apart }
    }

    pub fn start(self) -> io::Result<Process> {
        super::cancel::keep_exit_codes();
        let Pipes { readers, writers, terminal } = Pipes::new(self.streams)?;
        let spare = (self.streams == Streams::ApartWithSpareTerminal).then(Stream::of_new_terminal).transpose()?;
        let (leader, group) = match terminal.as_ref().or(spare.as_ref().and_then(|spare| spare.terminal.as_ref())) {
            None if is_at_terminal() => self.detach(writers)?,
            terminal => self.spawn(writers, terminal.map(Terminal::descriptor))?,
        };
        #[cfg(target_os = "linux")]
        let exit_watch = rustix::process::pidfd_open(group, rustix::process::PidfdFlags::empty()).ok();
        #[cfg(not(target_os = "linux"))]
        let exit_watch = None;
        let mut process = Process::new(leader, group, exit_watch, readers);
        (process.streams[0].terminal, process.spare) = (terminal, spare);
        Ok(process)
    }

    fn detach(self, [stdout, stderr]: [PipeWriter; 2]) -> io::Result<(Leader, Pid)> {
        let stdin = self.stdin.map_or_else(|| std::fs::File::open("/dev/null").map(Into::into), Ok)?;
        let name = self.name.as_ref().map_or(self.program.as_os_str(), AsRef::as_ref);
        let words: Vec<_> = std::iter::once(name).chain(self.arguments.iter().map(AsRef::as_ref)).collect();
        let streams = [stdin.as_fd(), stdout.as_fd(), stderr.as_fd()];
        let leader = SessionLeader::spawn(self.program, &words, self.folder, self.environment, streams)?;
        let group = leader.pid;
        Ok((Leader::Detached(leader), group))
    }

    fn spawn(self, [stdout, stderr]: [PipeWriter; 2], terminal: Option<RawFd>) -> io::Result<(Leader, Pid)> {
        let environment = self.environment.clone();
        // duct would copy the variables three times on their way to the command.
        let command = duct::cmd(self.program, self.arguments)
            .dir(self.folder)
            .full_env(std::iter::empty::<(OsString, OsString)>())
            .stdout_file(stdout)
            .stderr_file(stderr)
            .unchecked()
            .before_spawn(move |command| {
                self.name.iter().for_each(|name| _ = command.arg0(name));
                match terminal {
                    None => _ = command.process_group(0),
                    Some(terminal) => Terminal::control(terminal, command),
                }
                command.envs(environment.iter());
                Ok(())
            });
        let handle = self.stdin.map_or_else(|| command.stdin_null(), |stdin| command.stdin_file(stdin)).start()?;
        let group = handle.pids().first().and_then(|pid| Pid::from_raw(*pid as i32)).ok_or(io::ErrorKind::NotFound)?;
        Ok((Leader::Child(Box::new(handle)), group))
    }

    /// Runs it to its end, and ends what it left behind.
    pub fn finish(self, keep: Keep, limit: Duration, cancel: &Cancel) -> io::Result<Finished> {
        let mut process = self.start()?;
        process.keep_output([keep, Keep::Ends]);
        let status = process.wait(Instant::now() + limit, cancel);
        process.end(if status.is_ok() { Ending::Group } else { Ending::Family });
        let [stdout, stderr] = process.take_output([Keep::Ends; 2]);
        Ok(Finished { status, stdout, stderr })
    }
}

impl Process {
    fn new(leader: Leader, group: Pid, exit_watch: Option<OwnedFd>, readers: [Option<PipeReader>; 2]) -> Self {
        let streams = readers.map(|pipe| Stream { pipe, ..Stream::default() });
        let watched = Watchdog::watch_group(group.as_raw_pid());
        Self { leader, group, exit_watch, streams, spare: None, mark: None, is_ended: false, watched }
    }

    /// Takes charge of the leader of a new group that another process started, and that has opened these pipes.
    pub fn adopt(pid: i32, pipes: Pipes) -> Option<Self> {
        Some(Self::new(
            Leader::Adopted(None),
            Pid::from_raw(pid.max(0)).filter(|pid| !pid.is_init())?,
            None,
            pipes.readers,
        ))
    }

    /// Passes on what the parent of an adopted process said of its end.
    pub fn note_end(&mut self, status: i32) {
        if let Leader::Adopted(known) = &mut self.leader {
            *known = Some(status);
            self.drain();
        }
    }

    /// Counts every process that was started with this variable's value as family.
    pub fn recognise_by(&mut self, name: &str, value: &Path) {
        self.mark = Some([name.as_bytes(), b"=", value.as_os_str().as_bytes()].concat());
    }

    /// The exit code, or 128 plus the signal, once it has ended.
    pub fn status(&self) -> Option<i32> {
        let handle = match &self.leader {
            Leader::Child(handle) => handle,
            Leader::Detached(leader) => return leader.status(),
            Leader::Adopted(status) => return *status,
        };
        match handle.try_wait() {
            Ok(output) => {
                output.map(|output| output.status.code().unwrap_or(128 + output.status.signal().unwrap_or(0)))
            }
            Err(_) => Some(255),
        }
    }

    /// Forgets what has been read of stdout and stderr, and says how to keep them from here on.
    pub fn keep_output(&mut self, keep: [Keep; 2]) {
        self.streams.iter_mut().zip(keep).for_each(|(stream, keep)| stream.capture = Capture::new(keep));
    }

    /// Hands over all that has been written to stdout and stderr so far, and says how to keep them from here on.
    pub fn take_output(&mut self, keep: [Keep; 2]) -> [Capture; 2] {
        self.drain();
        if let [Stream { terminal: Some(terminal), capture, .. }, _] = &mut self.streams {
            capture.push(terminal.take_screen().as_bytes());
        }
        [0, 1].map(|index| std::mem::replace(&mut self.streams[index].capture, Capture::new(keep[index])))
    }

    /// How many bytes of stdout and stderr have been read since they were last handed over.
    pub fn printed(&self) -> [u64; 2] {
        let on_screen = |stream: &Stream| stream.terminal.as_ref().map_or(0, |own| own.screen().visible().len());
        self.streams.each_ref().map(|stream| stream.capture.total() + on_screen(stream) as u64)
    }

    /// Takes the screen of its spare terminal for its stdout from now on, or with no size, the pipe again.
    pub fn use_terminal(&mut self, size: Option<TerminalSize>) -> io::Result<()> {
        if let Some(spare) = self.spare.as_mut().filter(|spare| spare.terminal.is_some() == size.is_some()) {
            std::mem::swap(spare, &mut self.streams[0]);
        }
        let Some(size) = size else {
            return self.spare.as_mut().and_then(|spare| spare.terminal.as_mut()).map_or(Ok(()), Terminal::set_aside);
        };
        // What was written to `/dev/tty` in the meantime is not of this use.
        self.streams[0].drain();
        self.terminal().ok_or(io::ErrorKind::Unsupported)?.0.reset(size)
    }

    /// Its terminal, if that is in use, and what has scrolled off that since the output was last handed over.
    pub fn terminal(&mut self) -> Option<(&mut Terminal, &Capture)> {
        let [Stream { terminal, capture, .. }, _] = &mut self.streams;
        Some((terminal.as_mut()?, capture))
    }

    /// The test runner that passed no test, in the output since the last call.
    pub fn take_empty_runner(&mut self) -> Option<&'static str> {
        TestTally::take_empty(self.streams.iter_mut().map(|stream| &mut stream.tally))
    }

    /// Waits for the process itself, not for children that hold its output.
    pub fn wait(&mut self, deadline: Instant, cancel: &Cancel) -> Result<i32, Stop> {
        loop {
            self.wait_for(None, deadline, cancel)?;
            if let Some(status) = self.status() {
                return Ok(status);
            }
        }
    }

    /// Reads output until `other` can be read, which gives `true`, or until the process has ended.
    pub fn wait_for(
        &mut self,
        other: Option<BorrowedFd<'_>>,
        deadline: Instant,
        cancel: &Cancel,
    ) -> Result<bool, Stop> {
        loop {
            let left = deadline.checked_duration_since(Instant::now()).ok_or(Stop::TimedOut)?;
            if cancel.is_set() {
                return Err(Stop::Cancelled);
            }
            let is_woken = self.exit_watch.is_some() || matches!(self.leader, Leader::Adopted(_));
            let is_over = matches!(self.leader, Leader::Adopted(Some(_)));
            let patience = if is_over {
                Duration::ZERO
            } else if is_woken {
                Cancel::PATIENCE
            } else {
                GLANCE
            };
            let [is_other, has_ended] = self.poll(other, left.min(patience));
            let has_ended = !is_other && (has_ended || self.exit_watch.is_none()) && self.status().is_some();
            // It may have written to `other` between the poll and its end.
            let is_other = is_other || (has_ended && other.is_some() && self.poll(other, Duration::ZERO)[0]);
            if has_ended {
                self.drain();
            }
            self.check_limit()?;
            if is_other || has_ended {
                return Ok(is_other);
            }
        }
    }

    /// Reads what output is ready, and says whether `other` is ready and whether the process may have ended.
    fn poll(&mut self, other: Option<BorrowedFd<'_>>, limit: Duration) -> [bool; 2] {
        let [stdout, stderr] = [0, 1].map(|index| self.streams[index].pipe.as_ref().map(AsFd::as_fd));
        let sources = [stdout, stderr, other, self.exit_watch.as_ref().map(AsFd::as_fd)];
        let mut watched: Vec<PollFd<'_>> =
            sources.iter().flatten().map(|fd| PollFd::from_borrowed_fd(*fd, PollFlags::IN)).collect();
        // An interrupted poll reports nothing as ready, and the caller comes back.
        let _ = rustix::event::poll(&mut watched, Timespec::try_from(limit).ok().as_ref());
        let mut answers = watched.iter().map(|fd| !fd.revents().is_empty());
        let ready = sources.map(|source| source.is_some() && answers.next() == Some(true));
        for (stream, _) in self.streams.iter_mut().zip(ready).filter(|(_, is_ready)| *is_ready) {
            if stream.drain() == 0 {
                stream.pipe = None;
            }
        }
        [ready[2], ready[3]]
    }

    /// Reads the output that a wait left behind, as when it came just before a word on `other`.
    pub fn catch_up(&mut self) -> Result<(), Stop> {
        self.drain();
        self.check_limit()
    }

    fn check_limit(&self) -> Result<(), Stop> {
        if self.streams.iter().any(|stream| stream.capture.is_over_limit()) { Err(Stop::Flooded) } else { Ok(()) }
    }

    /// Reads all that has been written so far, and no more: a background child may never stop writing.
    fn drain(&mut self) {
        for stream in &mut self.streams {
            stream.drain();
        }
    }

    /// The names of the programs that still run in the group of a process that has ended.
    pub fn leftovers(&mut self) -> Vec<String> {
        let may_have_any =
            !self.is_ended && self.status().is_some() && rustix::process::test_kill_process_group(self.group).is_ok();
        // One that was just told to end, or the reader of a process substitution, is on its way out.
        if !may_have_any || self.await_end(&HashSet::new(), LAST_MOMENT) {
            return Vec::new();
        }
        let members = table::running().into_iter().filter(|each| each.group == self.group.as_raw_pid());
        let names: std::collections::BTreeSet<String> = members.filter_map(|each| table::name_of(each.pid)).collect();
        names.into_iter().collect()
    }

    /// Sends TERM, waits a short while, and sends KILL. It says whether TERM was enough.
    pub fn end(&mut self, ending: Ending) -> bool {
        self.end_within(ending, GRACE)
    }

    pub fn end_within(&mut self, ending: Ending, grace: Duration) -> bool {
        if std::mem::replace(&mut self.is_ended, true) {
            return true;
        }
        self.exit_watch = None;
        // After this, the number of its group may become that of another.
        let _watched = self.watched.take();
        let mut strays = HashSet::new();
        for (signal, wait) in [(Signal::TERM, grace), (Signal::KILL, GRACE)] {
            if ending == Ending::Family {
                strays = table::family(self.group.as_raw_pid(), &strays, self.mark.as_deref());
            }
            if self.send(signal, &strays) && !self.await_end(&strays, wait) {
                continue;
            }
            // What a dying shell started at the last moment got no signal of its own.
            if ending == Ending::Family {
                self.send(Signal::KILL, &table::family(self.group.as_raw_pid(), &HashSet::new(), self.mark.as_deref()));
            }
            self.drain();
            return signal == Signal::TERM;
        }
        false
    }

    /// Says whether anything was there to get the signal.
    fn send(&self, signal: Signal, strays: &HashSet<i32>) -> bool {
        let group_is_there = rustix::process::kill_process_group(self.group, signal).is_ok();
        if group_is_there {
            // A stopped process takes TERM only once it goes on.
            let _ = rustix::process::kill_process_group(self.group, Signal::CONT);
        }
        let has_left = |pid: &Pid| rustix::process::getpgid(Some(*pid)).is_ok_and(|group| group != self.group);
        for pid in strays.iter().filter_map(|pid| Pid::from_raw(*pid)).filter(has_left) {
            let _ = rustix::process::kill_process(pid, signal);
        }
        group_is_there || !strays.is_empty()
    }

    fn await_end(&mut self, strays: &HashSet<i32>, limit: Duration) -> bool {
        let (started, group) = (Instant::now(), self.group.as_raw_pid());
        while started.elapsed() < limit {
            self.poll(None, (started.elapsed() / 4).clamp(GLANCE, Cancel::PATIENCE));
            let is_ours = |each: &table::Entry| each.group == group || strays.contains(&each.pid);
            let is_reaped = matches!(self.leader, Leader::Adopted(_)) || self.status().is_some();
            if is_reaped && !table::running().iter().any(is_ours) {
                return true;
            }
        }
        false
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end(if self.status().is_some() { Ending::Group } else { Ending::Family });
    }
}
