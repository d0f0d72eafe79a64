//! What happens once before a run: the cargo build and the `prepare` command.

use super::context::AttemptContext;
use super::once::{Once, locked};
use super::resources::{Prepared, Resources};
use super::shell::{is_native, run_alone};
use super::step::Step;
use crate::model::text::tidy;
use crate::model::{Cargo, Fault, Script, Test};
use crate::sys::files::Scratch;
use crate::tools::cargo;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(3600);

/// The folder with a link to each binary that was built.
type Links = Option<Arc<Scratch>>;

#[derive(Default)]
pub struct Preparations {
    by_spec: Once<PathBuf, Step<Arc<Prepared>>>,
    links: Once<(Arc<Path>, Cargo), Step<Links>>,
    builds: Once<(Arc<Path>, Cargo), Result<Vec<PathBuf>, String>>,
    commands: Once<(Arc<Path>, String), Result<(), String>>,
    shells: Once<PathBuf, PathBuf>,
    /// The `prepare` commands of two specs may write the same files.
    turn: Mutex<()>,
}

impl Preparations {
    pub fn ensure(&self, test: &Test, resources: &Resources, announce: &dyn Fn(&str)) -> Step<Arc<Prepared>> {
        self.by_spec.in_process(test.spec.location.clone(), || {
            let _turn = locked(&self.turn);
            self.prepare(test, resources, announce).map(Arc::new)
        })
    }

    fn prepare(&self, test: &Test, resources: &Resources, announce: &dyn Fn(&str)) -> Step<Prepared> {
        let (settings, root) = (&test.spec.settings, &test.root);
        let mut environment = resources.options.environment.clone();
        for (name, value) in [("NO_COLOR", "1"), ("COLUMNS", "80"), ("RUST_BACKTRACE", "0")] {
            environment.set(name, value);
        }
        environment.set("SPECRUN_ROOT", &**root);
        let mut path: Vec<PathBuf> = settings.options.path.iter().map(|folder| tidy(&root.join(folder))).collect();

        let default = || if root.join("Cargo.toml").is_file() { Cargo::Workspace } else { Cargo::Off };
        let which = settings.cargo.clone().unwrap_or_else(default);
        let built =
            self.links.in_process((Arc::clone(root), which.clone()), || self.build(root, &which, resources, announce));
        path.extend(built?.map(|links| links.path().to_owned()));
        environment.prepend_path(&path);

        let bash = environment.find(settings.shell(), root).ok_or_else(|| {
            Fault::error(format!("`{}` was not found, and specrun runs all shell text with it", settings.shell()))
                .hint("install bash, or name one in the `shell` setting")
        })?;
        let choose = || super::shell::best_bash(bash.clone(), &environment);
        let bash = if settings.options.shell.is_none() { self.shells.in_process(bash.clone(), choose) } else { bash };
        let mut prepared = Prepared { environment, is_real_bash: bash.ends_with("bash") && is_native(&bash), bash };
        if let Some(command) = settings.options.prepare.as_deref() {
            let run = || {
                announce(command);
                run_command(command, test, &prepared, resources)
            };
            let done = self.commands.in_run((Arc::clone(root), command.to_owned()), &resources.options, run);
            done.map_err(|output| {
                Fault::error("the `prepare` command failed").command(command).excerpt("output", output)
            })?;
        }
        resources
            .options
            .stand_ins
            .iter()
            .for_each(|stand_ins| prepared.environment.prepend_path(std::slice::from_ref(&stand_ins.folder)));
        Ok(prepared)
    }

    /// Links the binaries into a folder of their own: cargo's may still hold one that the project no longer builds.
    fn build(&self, root: &Path, which: &Cargo, resources: &Resources, announce: &dyn Fn(&str)) -> Step<Links> {
        if *which == Cargo::Off || resources.options.stand_ins.as_ref().is_some_and(|stand_ins| !stand_ins.needs_build)
        {
            return Ok(None);
        }
        let options = &resources.options;
        let prebuilt = options
            .prebuilt
            .as_ref()
            .filter(|prebuilt| prebuilt.package.starts_with(root) && *which == Cargo::Workspace);
        let mut binaries = prebuilt.map(|prebuilt| prebuilt.binaries.clone()).unwrap_or_default();
        let is_alone = prebuilt.is_some_and(|prebuilt| prebuilt.package == root) && !cargo::may_have_siblings(root);
        if binaries.is_empty() || !is_alone {
            announce("cargo build");
            let built = self.builds.in_run((root.into(), which.clone()), options, || {
                cargo::build(root, which, &options.environment, &options.cancel)
            });
            binaries.extend(built.map_err(|output| Fault::error("cargo build failed").excerpt("cargo", output))?);
        }
        let link = || {
            let links = Scratch::new_in(&resources.temporary)?;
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
            Fault::error(format!("cannot write in {}: {cause}", resources.temporary.display())).into()
        })
    }
}

fn run_command(command: &str, test: &Test, prepared: &Prepared, resources: &Resources) -> Result<(), String> {
    let run = || {
        let mut context = AttemptContext::new(test, "prepare", prepared, resources)?;
        context.restart_clock(TIME_LIMIT);
        run_alone(&Script { text: command.to_owned(), line: 1 }, ":", context.shell.clone(), &|| {
            context.own_file("program")
        })
    };
    run().map_err(|fault| {
        fault.excerpts.iter().map(|excerpt| excerpt.text.as_str()).chain([fault.message.as_str()]).collect()
    })
}
