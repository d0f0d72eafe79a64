//! What happens once before a run: the cargo build and the `prepare` command.

use super::Runner;
use super::Step;
use super::context::AttemptContext;
use super::shell::{is_native, run_alone};
use crate::model::text::{digest, tidy};
use crate::model::{Cargo, Fault, Script, Test};
use crate::sys::Environment;
use crate::sys::files::{self, Scratch};
use crate::tools::cargo;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(3600);

/// What the test runner above the harness has done already.
#[derive(Clone, Debug)]
pub struct Prebuilt {
    pub package: PathBuf,
    /// The package's own binaries.
    pub binaries: Vec<PathBuf>,
    /// Under nextest: the run's id, and a folder in which its processes can meet.
    pub shared_run: Option<(String, PathBuf)>,
}

/// Programs that `prove` puts before the real ones.
#[derive(Clone, Debug)]
pub struct StandIns {
    pub folder: PathBuf,
    /// Whether anything that cargo builds is still needed.
    pub needs_build: bool,
}

/// The environment that a spec's criteria start from, and the bash that runs them.
#[derive(Debug)]
pub struct Prepared {
    pub environment: Environment,
    pub bash: PathBuf,
    pub is_real_bash: bool,
}

/// The folder with a link to each binary that was built.
type Links = Option<Arc<Scratch>>;

#[derive(Default)]
pub struct Preparations(Mutex<Done>);

#[derive(Default)]
struct Done {
    by_spec: BTreeMap<PathBuf, Step<Arc<Prepared>>>,
    builds: BTreeMap<(Arc<Path>, Cargo), Step<Links>>,
    commands: BTreeMap<(Arc<Path>, String), Step<()>>,
}

impl Preparations {
    pub fn ensure(&self, test: &Test, runner: &Runner, announce: &dyn Fn(&str)) -> Step<Arc<Prepared>> {
        let mut done = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(prepared) = done.by_spec.get(&test.spec.location) {
            return prepared.clone();
        }
        let prepared = done.prepare(test, runner, announce).map(Arc::new);
        done.by_spec.insert(test.spec.location.clone(), prepared.clone());
        prepared
    }
}

impl Done {
    fn prepare(&mut self, test: &Test, runner: &Runner, announce: &dyn Fn(&str)) -> Step<Prepared> {
        let (settings, root) = (&test.spec.settings, &test.root);
        let mut environment = runner.options.environment.clone();
        for (name, value) in [("NO_COLOR", "1"), ("COLUMNS", "80"), ("RUST_BACKTRACE", "0")] {
            environment.set(name, value);
        }
        environment.set("SPECRUN_ROOT", &**root);
        let mut path: Vec<PathBuf> = settings.keys.list("path").iter().map(|folder| tidy(&root.join(folder))).collect();

        let default = || if root.join("Cargo.toml").is_file() { Cargo::Workspace } else { Cargo::Off };
        let which = settings.cargo.clone().unwrap_or_else(default);
        let built = self
            .builds
            .entry((Arc::clone(root), which.clone()))
            .or_insert_with(|| build(root, &which, runner, announce));
        path.extend(built.clone()?.map(|links| links.path().to_owned()));
        environment.prepend_path(&path);

        let bash = environment.find(settings.shell(), root).ok_or_else(|| {
            Fault::error(format!("`{}` was not found, and specrun runs all shell text with it", settings.shell()))
                .hint("install bash, or name one in the `shell` setting")
        })?;
        let mut prepared = Prepared { environment, is_real_bash: bash.ends_with("bash") && is_native(&bash), bash };
        if let Some(command) = settings.keys.text("prepare") {
            let run = || {
                announce(command);
                once(runner, root, command, || run_command(command, test, &prepared, runner)).map_err(|output| {
                    Fault::error("the `prepare` command failed").command(command).excerpt("output", output).into()
                })
            };
            self.commands.entry((Arc::clone(root), command.to_owned())).or_insert_with(run).clone()?;
        }
        runner
            .options
            .stand_ins
            .iter()
            .for_each(|stand_ins| prepared.environment.prepend_path(std::slice::from_ref(&stand_ins.folder)));
        Ok(prepared)
    }
}

/// Under nextest each test is a process, and the first does the work for all.
fn once<T>(runner: &Runner, root: &Path, what: &str, work: impl Fn() -> Result<T, String>) -> Result<T, String>
where
    T: serde::Serialize + serde::de::DeserializeOwned,
{
    let shared = runner.options.prebuilt.as_ref().and_then(|prebuilt| prebuilt.shared_run.as_ref());
    let answer = shared.and_then(|(run, folder)| {
        let record = folder.join(format!("specrun-once-{}", &digest(format!("{}\0{what}", root.display()))[..16]));
        let answer = files::once(&record, run, || serde_json::to_string(&work()).unwrap_or_default()).ok()?;
        serde_json::from_str(&answer).ok()
    });
    answer.unwrap_or_else(work)
}

/// Links the binaries into a folder of their own: cargo's may still hold one that the project no longer builds.
fn build(root: &Path, which: &Cargo, runner: &Runner, announce: &dyn Fn(&str)) -> Step<Links> {
    if *which == Cargo::Off || runner.options.stand_ins.as_ref().is_some_and(|stand_ins| !stand_ins.needs_build) {
        return Ok(None);
    }
    let options = &runner.options;
    let prebuilt =
        options.prebuilt.as_ref().filter(|prebuilt| prebuilt.package.starts_with(root) && *which == Cargo::Workspace);
    let mut binaries = prebuilt.map(|prebuilt| prebuilt.binaries.clone()).unwrap_or_default();
    let is_alone = prebuilt.is_some_and(|prebuilt| prebuilt.package == root) && !cargo::may_have_siblings(root);
    if binaries.is_empty() || !is_alone {
        announce("cargo build");
        let built = once(runner, root, &format!("{which:?}"), || {
            cargo::build(root, which, &options.environment, &options.cancel)
        });
        binaries.extend(built.map_err(|output| Fault::error("cargo build failed").excerpt("cargo", output))?);
    }
    let link = || {
        let links = Scratch::new_in(&runner.temporary)?;
        for (binary, link) in
            binaries.iter().filter_map(|binary| Some((binary, links.path().join(binary.file_name()?))))
        {
            if !link.is_symlink() {
                crate::sys::files::symlink(binary, link)?;
            }
        }
        Ok(Some(Arc::new(links)))
    };
    link().map_err(|cause: std::io::Error| {
        Fault::error(format!("cannot write in {}: {cause}", runner.temporary.display())).into()
    })
}

fn run_command(command: &str, test: &Test, prepared: &Prepared, runner: &Runner) -> Result<(), String> {
    let run = || {
        let mut context = AttemptContext::new(test, "prepare", prepared, runner)?;
        context.restart_clock(TIME_LIMIT);
        run_alone(&Script { text: command.to_owned(), line: 1 }, ":", context.shell.clone(), &|| {
            context.own_file("program")
        })
    };
    run().map_err(|fault| {
        fault.excerpts.iter().map(|excerpt| excerpt.text.as_str()).chain([fault.message.as_str()]).collect()
    })
}
