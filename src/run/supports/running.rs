//! Setups, services and teardowns around one shell.

use super::exports;
use super::service::{self, Service, Services};
use crate::model::{Fault, Role, SetupSteps, Status, Support, Test};
use crate::parse::shell::Observed;
use crate::run::context::AttemptContext;
use crate::run::once::locked;
use crate::run::options::BrowserMode;
use crate::run::resources::Resources;
use crate::run::shell::{Job, Shell, ShellContext, StepOptions, StepResult, Typist, run_alone};
use crate::run::step::Step;
use crate::run::{browser, doubts, http};
use crate::sys::{Cancel, Streams, files};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A short `timeout` is about the criterion, and must not cut its clean-up short.
const LEAST_TEARDOWN_TIME: Duration = Duration::from_secs(30);
/// After a signal, someone is waiting.
const HURRIED_TEARDOWN_TIME: Duration = Duration::from_secs(10);

pub struct RunningSupports {
    /// Those that `open` has yet to run.
    supports: Vec<Arc<Support>>,
    shell: Shell,
    services: Services,
    /// How many of the services were started for other criteria too.
    borrowed: usize,
    teardowns: Vec<Teardown>,
    leftovers: Vec<String>,
}

struct Teardown {
    support: Arc<Support>,
    /// As the setups beside it left it, wherever a criterion goes later.
    shell: ShellContext,
    /// A setup that was to leave the first folder did not get that far.
    is_astray: bool,
}

/// A fault in a block that many criteria may have in common.
fn blame(support: &Support, fault: Fault) -> Fault {
    let message = format!("the {} failed: {}", support.role.name(), fault.message);
    let command = fault.command.filter(|_| support.interpreter.is_none());
    Fault { status: Status::Error, message, command, line: fault.line.or(Some(support.line)), shared: true, ..fault }
}

impl RunningSupports {
    pub fn new(supports: &[Arc<Support>], borrowed: Services) -> Self {
        Self {
            supports: supports.to_vec(),
            shell: Shell::default(),
            borrowed: borrowed.len(),
            services: borrowed,
            teardowns: Vec::new(),
            leftovers: Vec::new(),
        }
    }

    /// For a chain, whose links each `add` their supports and `open` them, all in one shell.
    pub fn for_chain(observed: Observed, has_terminal: bool) -> Self {
        Self { shell: Shell::for_chain(observed, has_terminal), ..Self::new(&[], Services::new()) }
    }

    pub fn add(&mut self, supports: Vec<Arc<Support>>, mut borrowed: Services) {
        self.supports.extend(supports);
        borrowed.retain(|service| !self.services.iter().any(|known| Arc::ptr_eq(known, service)));
        self.borrowed += borrowed.len();
        self.services.splice(0..0, borrowed);
    }

    /// Gives the context the folder and the exports that the links so far have left in the shell.
    pub fn learn_state(&mut self, context: &mut AttemptContext) -> Step<()> {
        if self.shell.note_state(&context.news, &context.shell, &|name| context.own_file(name))? {
            exports::adopt(context);
        }
        Ok(())
    }

    pub fn extend_shell(&mut self, time: Duration) {
        self.shell.extend(time);
    }

    /// Whether the shell and the services are still there for another link.
    pub fn can_go_on(&self) -> bool {
        !self.shell.is_over() && self.services.iter().all(|service| locked(service).death().is_none())
    }

    pub fn own_services(&self) -> &[Arc<Mutex<Service>>] {
        &self.services[self.borrowed..]
    }

    /// Runs the setups and starts the services, in document order. The context then has their exports and folder.
    pub fn open(&mut self, context: &mut AttemptContext, job: Option<&Job>) -> Step<()> {
        let (supports, start, mut setups_done) = (std::mem::take(&mut self.supports), context.shell.folder.clone(), 0);
        let opened = self.start(&supports, &mut setups_done, context, job);
        let mut undone = supports.iter().filter(|support| support.role == Role::Setup).skip(setups_done);
        let is_astray = context.shell.folder == start && undone.any(|setup| changes_folder(setup));
        let teardowns = supports.into_iter().filter(|support| support.role == Role::Teardown);
        self.teardowns.extend(teardowns.map(|support| Teardown { support, shell: context.shell.clone(), is_astray }));
        opened
    }

    /// The ports of the services that have been started.
    pub fn ports(&self) -> Vec<String> {
        self.services.iter().filter_map(|service| locked(service).own_port()).collect()
    }

    /// The shell gets its text in pieces around each setup that specrun carries out, so that it learns what that captured.
    fn start(
        &mut self,
        mut supports: &[Arc<Support>],
        setups_done: &mut usize,
        context: &mut AttemptContext,
        job: Option<&Job>,
    ) -> Step<()> {
        if !self.shell.is_for_chain() && supports.iter().any(|support| support.steps.is_some()) {
            let scripts = job.iter().flat_map(|job| &job.scripts).map(|(script, _)| script);
            let scripts = scripts.chain(supports.iter().map(|support| &support.body));
            let has_terminal = job.is_some_and(|job| matches!(job.streams, Streams::Terminal(_)));
            self.shell = Shell::for_chain(Observed::by(scripts), has_terminal);
        }
        while let Some((at, steps)) =
            supports.iter().enumerate().find_map(|(at, each)| Some((at, each.steps.as_ref()?)))
        {
            self.start_in_shell(&supports[..at], setups_done, context, None)?;
            let done = match steps {
                SetupSteps::Http(block) => http::run(block, &self.ports(), Default::default(), context),
                SetupSteps::Browser(block) => {
                    let is_shared = supports[at].is_shared();
                    let mode = BrowserMode { route_line: supports[at].line, is_shared, ..BrowserMode::default() };
                    browser::run(block, &self.ports(), mode, context).map(|()| Vec::new())
                }
            };
            done.map_err(|fault| blame(&supports[at], Fault { mend: None, ..*fault }))?;
            *setups_done += 1;
            supports = &supports[at + 1..];
        }
        self.start_in_shell(supports, setups_done, context, job)
    }

    fn start_in_shell(
        &mut self,
        supports: &[Arc<Support>],
        setups_done: &mut usize,
        context: &mut AttemptContext,
        job: Option<&Job>,
    ) -> Step<()> {
        let setups: Vec<&Arc<Support>> = supports.iter().filter(|support| support.role == Role::Setup).collect();
        let scripts = setups.iter().map(|setup| context.script_for(&setup.body, setup.interpreter.as_ref()));
        let (scripts, own_file) = (scripts.collect::<Step<Vec<_>>>()?, |name: &str| context.own_file(name));
        let blame_setup = |at: usize, fault| blame(setups[at], fault);
        if !self.shell.is_for_chain() {
            self.shell = context.launcher.launch(&scripts, job, &context.shell, &own_file, &blame_setup)?;
        } else if job.is_some() || !scripts.is_empty() {
            self.shell.go_on(&scripts, job, &context.news, &context.shell, &own_file, &blame_setup)?;
            context.news = Default::default();
        }
        for support in supports {
            match support.role {
                Role::Setup => {
                    let result = self.run_next(StepOptions { allows_empty: true, ..StepOptions::default() });
                    exports::adopt(context);
                    doubts::of_lost_failures(&result, context);
                    let has_left = self.shell.is_over().then(|| Fault::error("it ended the shell"));
                    if let Some(fault) = result.fault.or(has_left) {
                        return Err(blame(support, fault)
                            .excerpt("output", files::excerpt(&context.own_file("setup.log")))
                            .into());
                    }
                    *setups_done += 1;
                }
                Role::Service => self.services.push(Arc::new(Mutex::new(Service::start(support, context)?))),
                _ => {}
            }
        }
        Ok(())
    }

    /// Runs the next script or command in the shell.
    pub fn run_next(&mut self, options: StepOptions) -> StepResult {
        self.shell.run_next(options, &|name, shell| service::restart(&self.services, name, shell))
    }

    /// Has lines typed during the next `run_next`.
    pub fn type_next(&mut self, typist: Option<Typist>) {
        self.shell.type_next(typist);
    }

    /// Lets the shell end. What it started in the background lives on for the teardowns.
    pub fn leave_shell(&mut self, faults: &mut Vec<Fault>) {
        faults.extend(self.shell.close(None));
        // A dead service is the cause of whatever else went wrong.
        let deaths: Vec<Fault> = self.services.iter().filter_map(|service| locked(service).death()).collect();
        if let (Some(last), true) = (faults.last_mut(), deaths.is_empty()) {
            *last = self.services.iter().fold(std::mem::take(last), |fault, service| locked(service).with_log(fault));
        }
        faults.splice(0..0, deaths);
    }

    /// For a shared block, whose criteria have each reported on its services already.
    pub fn leave_shell_quietly(&mut self, context: &AttemptContext) {
        self.shell.close(Some(context.shell.time_limit));
    }

    /// Runs the teardowns in reverse, while the services are still there, and then ends all that is left.
    pub fn close(&mut self, context: &AttemptContext, faults: &mut Vec<Fault>) {
        // A page that is left open could keep a service from stopping.
        context.browser.close();
        for teardown in std::mem::take(&mut self.teardowns).iter().rev() {
            faults.extend(tear_down(teardown, context).err().map(|fault| blame(&teardown.support, *fault)));
        }
        faults.extend(
            self.own_services().iter().rev().filter_map(|service| locked(service).stop().err()).map(|fault| *fault),
        );
        self.leftovers = self.shell.leftovers();
        self.shell = Shell::default();
    }

    /// Mentions the background processes that `close` had to end.
    pub fn note_leftovers(&self, test: &Test, resources: &Resources) {
        if !self.leftovers.is_empty() {
            let programs = self.leftovers.join("`, `");
            let name =
                test.chain().map_or_else(|| test.name.clone(), |_| format!("The chain of {}", test.name_of_chain()));
            locked(&resources.notes)
                .insert(format!("{name} left `{programs}` running in the background, which specrun ended."));
        }
    }
}

fn changes_folder(setup: &Support) -> bool {
    setup.body.text.split(|c: char| c.is_whitespace() || ";&|{".contains(c)).any(|word| matches!(word, "cd" | "pushd"))
}

fn tear_down(teardown: &Teardown, context: &AttemptContext) -> Step<()> {
    let (teardown, mut shell, is_astray) = (&teardown.support, teardown.shell.clone(), teardown.is_astray);
    shell.time_limit = teardown.options.timeout.unwrap_or(shell.time_limit.max(LEAST_TEARDOWN_TIME));
    shell.deadline = Instant::now() + shell.time_limit;
    shell.cancel = Cancel::lagging(&shell.cancel, HURRIED_TEARDOWN_TIME);
    if is_astray || !shell.folder.is_dir() {
        // Never the root: `rm -rf ./*` was meant for a folder that is gone, or was never entered.
        shell.folder = context.temporary_folder();
        shell.environment.set("PWD", &shell.folder);
        let _ = std::fs::create_dir_all(&shell.folder);
    }
    let script = context.script_for(&teardown.body, teardown.interpreter.as_ref())?;
    run_alone(&script, "set -u", shell, &|| context.own_file("teardown"))
}
