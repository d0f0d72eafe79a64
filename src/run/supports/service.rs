//! A program that runs beside a criterion.

use crate::expect::{decode, regex_source, without_colour};
use crate::model::text::{duration, quote};
use crate::model::{Cause, Fault, Support};
use crate::run::context::AttemptContext;
use crate::run::once::locked;
use crate::run::shell::ShellContext;
use crate::run::step::{Step, cannot};
use crate::sys::{Cancel, Capture, Ending, Keep, Launch, Process, Streams, is_listening};
use regex::{Regex, RegexBuilder};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

const GRACE: Duration = Duration::from_secs(3);
const GLANCE: Duration = Duration::from_millis(5);
/// With no sign to await, a service gets this long to fail, or a quick criterion would pass before it had started.
const SETTLING: Duration = Duration::from_millis(50);
/// How much of the log's end `ready-log` is matched against.
const WINDOW: usize = 64 << 10;
const MOST_NEWS: u64 = 16 << 20;

pub type Services = Vec<Arc<Mutex<Service>>>;

pub struct Service {
    support: Arc<Support>,
    shell: ShellContext,
    file: PathBuf,
    log_file: Option<PathBuf>,
    ready_log: Option<Regex>,
    state: Arc<Mutex<State>>,
    /// The thread that reads the output, and the way to tell it to end the service.
    keeper: Option<(JoinHandle<bool>, Cancel)>,
}

#[derive(Default)]
struct State {
    log: Capture,
    has_logged_ready: bool,
    status: Option<i32>,
    /// The rest holds all that happened before this time.
    as_of: Option<Instant>,
}

/// `specrun_restart [NAME]`, within the time that `shell` has left.
pub fn restart(services: &Services, name: &str, shell: &ShellContext) -> Step<()> {
    let is_meant = |service: &&Arc<Mutex<Service>>| {
        locked(service).support.name() == name || (name.is_empty() && services.len() == 1)
    };
    let service = services.iter().find(is_meant).ok_or_else(|| {
        let message = match (name, services.len()) {
            (_, 0) => "this criterion has no service".to_owned(),
            ("", _) => "this criterion has several services".to_owned(),
            _ => format!("no service is named `{name}`"),
        };
        Fault::error(format!("specrun_restart: {message}")).hint("give the `name=` of a service of this criterion")
    })?;
    let mut service = locked(service);
    service.stop()?;
    service.launch(shell)
}

fn log_name(service: &Support) -> String {
    format!("specrun-service{}.log", service.line)
}

/// The variable that names a service's log file, with its value, if the spec asks for one.
pub fn log_variable(service: &Support, home: &AttemptContext) -> Option<(String, String)> {
    let name = service.log_variable();
    let is_taken =
        name != "SPECRUN_LOG" && !home.variables.contains_key(&name) && home.shell.environment.get(&name).is_some();
    (service.has_log_file && !is_taken)
        .then(|| (name, home.own_file(&log_name(service)).to_string_lossy().into_owned()))
}

fn open_at_end(file: &Path) -> std::io::Result<File> {
    let mut open = File::options().read(true).append(true).create(true).open(file)?;
    open.seek(SeekFrom::End(0)).map(|_| open)
}

/// What was added to a log file since the last look.
fn news_of(mut file: &File) -> std::io::Result<Vec<u8>> {
    // A criterion may have emptied it.
    if file.metadata()?.len() < file.stream_position()? {
        file.rewind()?;
    }
    let mut news = Vec::new();
    file.take(MOST_NEWS).read_to_end(&mut news).map(|_| news)
}

impl Service {
    pub fn start(support: &Arc<Support>, context: &AttemptContext) -> Step<Self> {
        let script = context.script_for(&support.body, support.interpreter.as_ref())?;
        let name = format!("service{}", support.line);
        let log_file = context.variables.get(&support.log_variable()).filter(|file| file.ends_with(&log_name(support)));
        // It writes the file itself, so that a line is there as soon as it is printed.
        let redirection = log_file.map(|file| format!("exec >>{} 2>&1; ", quote(file))).unwrap_or_default();
        context.write_own(&name, &(redirection + &script.text))?;
        let compile =
            |written| RegexBuilder::new(&regex_source(written, &context.variables)).multi_line(true).crlf(true).build();
        let ready_log = support.options.ready_log.as_deref().map(compile).transpose();
        let ready_log = ready_log
            .map_err(|cause| Fault::error(format!("`ready-log` is no regular expression: {cause}")).at(support.line))?;
        let mut service = Self {
            support: Arc::clone(support),
            shell: context.shell.clone(),
            file: context.own_file(&name),
            log_file: log_file.map(PathBuf::from),
            ready_log,
            state: Arc::default(),
            keeper: None,
        };
        service.launch(&context.shell)?;
        Ok(service)
    }

    fn label(&self) -> String {
        if self.support.name().is_empty() {
            "the service".to_owned()
        } else {
            format!("the service `{}`", self.support.name())
        }
    }

    pub fn with_log(&self, fault: Fault) -> Fault {
        fault.excerpt(&format!("log of {}", self.label()), locked(&self.state).log.excerpt())
    }

    fn fault(&self, what: &str) -> Fault {
        self.with_log(Fault { shared: true, ..Fault::error(format!("{} {what}", self.label())).at(self.support.line) })
    }

    /// The port that it is awaited on, or else the one that it was given.
    pub fn own_port(&self) -> Option<String> {
        let given = || self.shell.environment.text(&self.support.port_variable()).map(str::to_owned);
        self.support.options.ready_port.clone().or_else(given)
    }

    fn port(&self) -> Option<u16> {
        let own = || {
            self.shell.environment.text(&self.support.port_variable()).filter(|_| self.support.options.awaits_own_port)
        };
        self.support.options.ready_port.as_deref().or_else(own)?.parse().ok()
    }

    fn launch(&mut self, waiter: &ShellContext) -> Step<()> {
        if self.port().is_some_and(is_listening) {
            return Err(self.fault("cannot start: something else listens on its port").into());
        }
        let ShellContext { bash, folder, environment, .. } = &self.shell;
        let arguments = ["--norc".as_ref(), "-eo".as_ref(), "pipefail".as_ref(), self.file.as_os_str()];
        let mut environment = environment.clone();
        environment.set("SPECRUN_SERVICE", &self.file);
        let launch = Launch { streams: Streams::Together, ..Launch::new(bash, &arguments, folder, &environment) };
        let log_file =
            self.log_file.as_deref().map(|file| open_at_end(file).map_err(cannot("write", file))).transpose()?;
        let mut process = launch.start().map_err(cannot("start", bash))?;
        process.recognise_by("SPECRUN_SERVICE", &self.file);
        let log = std::mem::take(&mut locked(&self.state).log);
        *locked(&self.state) = State { log, ..State::default() };

        let (ending, grace) = (Cancel::on_request(), self.support.options.grace.unwrap_or(GRACE));
        let (state, ready_log, told) = (Arc::clone(&self.state), self.ready_log.clone(), ending.clone());
        let thread = std::thread::Builder::new()
            .spawn(move || keep(process, log_file.as_ref(), &state, ready_log.as_ref(), &told, grace));
        self.keeper = Some((thread.map_err(cannot("watch", bash))?, ending));
        self.await_ready(waiter)
    }

    fn await_ready(&mut self, waiter: &ShellContext) -> Step<()> {
        let started = Instant::now();
        let limit = self.support.options.timeout.unwrap_or(waiter.time_limit);
        let (limit, deadline) = match started + limit {
            own if own <= waiter.deadline => (limit, own),
            _ => (waiter.time_limit, waiter.deadline),
        };
        if self.ready_log.is_none() && self.port().is_none() && self.support.options.ready_run.is_none() {
            std::thread::sleep(SETTLING);
        }
        loop {
            let (status, has_logged) = {
                let state = locked(&self.state);
                (state.status, state.has_logged_ready)
            };
            let is_ready = (self.ready_log.is_none() || has_logged)
                && self.port().is_none_or(is_listening)
                && self.probe(deadline, &waiter.cancel)?;
            match status {
                Some(status) if !has_logged || !is_ready => {
                    let hint = (status == 0).then(|| "a service stays in the foreground, without `&`".to_owned());
                    let fault = self.fault(&format!("ended with exit code {status} before it was ready"));
                    return Err(Fault { hint, ..fault }.into());
                }
                _ if is_ready => return Ok(()),
                _ if waiter.cancel.is_set() => return Err(Cause::Interrupted.into()),
                _ if Instant::now() >= deadline => {
                    let fault = self.fault(&format!("was not ready within {}", duration(limit)));
                    return Err(fault.hint(self.awaited(has_logged)).into());
                }
                _ => std::thread::sleep((started.elapsed() / 10).clamp(GLANCE, Cancel::PATIENCE)),
            }
        }
    }

    /// The sign of readiness that is missing.
    fn awaited(&self, has_logged: bool) -> String {
        match (&self.support.options.ready_log, self.port().filter(|port| !is_listening(*port))) {
            (Some(pattern), _) if !has_logged => {
                format!("its output never matched `{pattern}`; a program that buffers its output must flush it")
            }
            (_, Some(port)) => format!("nothing listens on port {port} of the loopback address"),
            _ => format!("`{}` never passed", self.support.options.ready_run.as_deref().unwrap_or_default()),
        }
    }

    /// Whether `ready-run` passes, if there is one.
    fn probe(&self, deadline: Instant, cancel: &Cancel) -> Step<bool> {
        let Some(command) = self.support.options.ready_run.as_deref() else { return Ok(true) };
        let ShellContext { bash, folder, environment, .. } = &self.shell;
        let launch = Launch {
            streams: Streams::Together,
            ..Launch::new(bash, &["--norc", "-ec", command], folder, environment)
        };
        let finished = launch
            .finish(Keep::Ends, deadline.saturating_duration_since(Instant::now()), cancel)
            .map_err(cannot("start", bash))?;
        if finished.status == Ok(127) {
            return Err(self
                .fault("cannot be awaited: its `ready-run` was not found")
                .excerpt("ready-run", finished.stdout.excerpt())
                .into());
        }
        Ok(finished.status == Ok(0))
    }

    /// A fault if it has failed since it was ready. To end with 0 is its own decision, as after a shutdown request.
    pub fn death(&self) -> Option<Fault> {
        // The service may need a moment to die of the last command, and on a busy machine the keeper to see that.
        let asked = Instant::now();
        std::thread::sleep(GLANCE * 2);
        let is_kept = || self.keeper.as_ref().is_some_and(|(thread, _)| !thread.is_finished());
        while locked(&self.state).as_of < Some(asked) && is_kept() {
            std::thread::sleep(GLANCE);
        }
        let status = locked(&self.state).status.filter(|status| *status != 0)?;
        Some(self.fault(&format!("died with exit code {status}")))
    }

    pub fn stop(&mut self) -> Step<()> {
        let Some((thread, ending)) = self.keeper.take() else { return Ok(()) };
        ending.request();
        if thread.join().unwrap_or(true) {
            return Ok(());
        }
        Err(self
            .fault("ignored TERM and was killed")
            .hint("let it end on TERM, or give it more time with `grace=10s`")
            .into())
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

/// Reads a service's output until it is told to end the service. Says whether TERM was enough.
fn keep(
    mut process: Process,
    log_file: Option<&File>,
    state: &Mutex<State>,
    ready_log: Option<&Regex>,
    ending: &Cancel,
    grace: Duration,
) -> bool {
    const KEEP: [Keep; 2] = [Keep::All, Keep::Ends];
    let mut window: Vec<u8> = Vec::new();
    process.keep_output(KEEP);
    let take_output = |process: &mut Process| {
        let written = log_file.and_then(|file| news_of(file).ok()).unwrap_or_default();
        [process.take_output(KEEP)[0].bytes(), &written].concat()
    };
    while !ending.is_set() {
        let now = Instant::now();
        let status = process.wait(now + GLANCE, ending).ok().or_else(|| process.status());
        let output = take_output(&mut process);
        let mut state = locked(state);
        state.log.push(&output);
        if let Some(regex) = ready_log.filter(|_| !state.has_logged_ready && !output.is_empty()) {
            window.extend(&output);
            state.has_logged_ready = regex.is_match(&without_colour(&decode(&window)));
            window.drain(..window.len().saturating_sub(WINDOW));
        }
        (state.status, state.as_of) = (status, Some(now));
        drop(state);
        if status.is_some() {
            std::thread::sleep(GLANCE);
        }
    }
    let was_enough = process.end_within(Ending::Family, grace);
    locked(state).log.push(&take_output(&mut process));
    was_enough
}
