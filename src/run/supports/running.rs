//! Setups, services and teardowns around one shell.

use super::exports;
use super::service::{self, Service, Services};
use crate::model::{Fault, Role, Status, Support};
use crate::run::context::AttemptContext;
use crate::run::doubts;
use crate::run::once::locked;
use crate::run::shell::{Job, Shell, StepOptions, StepResult, run_alone};
use crate::run::step::Step;
use crate::sys::{Cancel, files};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A short `timeout` is about the criterion, and must not cut its clean-up short.
const LEAST_TEARDOWN_TIME: Duration = Duration::from_secs(30);
/// After a signal, someone is waiting.
const HURRIED_TEARDOWN_TIME: Duration = Duration::from_secs(10);

pub struct RunningSupports {
    supports: Vec<Arc<Support>>,
    shell: Shell,
    services: Services,
    /// How many of the services were started for other criteria too.
    borrowed: usize,
    /// The folder that the setups started in, and how many of them are through.
    start: PathBuf,
    setups_done: usize,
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
            start: PathBuf::new(),
            setups_done: 0,
        }
    }

    pub fn own_services(&self) -> &[Arc<Mutex<Service>>] {
        &self.services[self.borrowed..]
    }

    /// Runs the setups and starts the services, in document order. The context then has their exports and folder.
    pub fn open(&mut self, context: &mut AttemptContext, job: Option<&Job>) -> Step<()> {
        let supports = self.supports.clone();
        let setups: Vec<&Arc<Support>> = supports.iter().filter(|support| support.role == Role::Setup).collect();
        self.start = context.shell.folder.clone();
        let scripts = setups.iter().map(|setup| context.script_for(&setup.body, setup.interpreter.as_ref()));
        let (scripts, own_file) = (scripts.collect::<Step<Vec<_>>>()?, |name: &str| context.own_file(name));
        self.shell =
            context.launcher.launch(&scripts, job, &context.shell, &own_file, &|at, fault| blame(setups[at], fault))?;
        for support in &supports {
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
                    self.setups_done += 1;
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

    /// Whether a setup that was to leave the first folder did not get that far.
    fn has_missed_its_folder(&self, context: &AttemptContext) -> bool {
        let mut undone = self.supports.iter().filter(|support| support.role == Role::Setup).skip(self.setups_done);
        let moves = |setup: &Arc<Support>| {
            setup
                .body
                .text
                .split(|c: char| c.is_whitespace() || ";&|{".contains(c))
                .any(|word| matches!(word, "cd" | "pushd"))
        };
        context.shell.folder == self.start && undone.any(moves)
    }

    /// Runs the teardowns in reverse, while the services are still there, and then ends all that is left.
    pub fn close(&mut self, context: &AttemptContext, faults: &mut Vec<Fault>) {
        for teardown in self.supports.iter().rev().filter(|support| support.role == Role::Teardown) {
            faults.extend(
                tear_down(teardown, context, self.has_missed_its_folder(context))
                    .err()
                    .map(|fault| blame(teardown, *fault)),
            );
        }
        faults.extend(
            self.own_services().iter().rev().filter_map(|service| locked(service).stop().err()).map(|fault| *fault),
        );
        self.shell = Shell::default();
    }
}

fn tear_down(teardown: &Support, context: &AttemptContext, is_astray: bool) -> Step<()> {
    let mut shell = context.shell.clone();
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
