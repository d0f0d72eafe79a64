//! The place in which a criterion runs: its folder, its variables and its files.

use super::artifacts::Collector;
use super::cookies::Cookies;
use super::nesting;
use super::once::locked;
use super::playwright::BrowserSession;
use super::resources::{Prepared, Resources};
use super::secrets::Secrets;
use super::shell::{Launcher, News, ShellContext};
use super::step::{Step, cannot};
use crate::expect::Variables;
use crate::model::text::{quote, substitute, tidy};
use crate::model::{Doubt, Fault, Figure, Role, Spec, StepOutcome, Support, Test};
use crate::sys::Port;
use crate::sys::files::{self, Scratch};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant, SystemTime};

const LONGEST_EXPORT: usize = 100 << 10;

pub struct AttemptContext {
    pub shell: ShellContext,
    pub variables: Variables,
    pub secrets: Secrets,
    pub cookies: Cookies,
    pub browser: BrowserSession,
    /// The lines of the shared setups whose cookies it has been given.
    pub shared_logins: Vec<usize>,
    pub launcher: Arc<Launcher>,
    /// Whether to work out what `--update` would write.
    pub wants_mends: bool,
    pub mends_exits: bool,
    /// The names that setups exported.
    pub exported: Vec<String>,
    /// When the whole run began, before `prepare` and the shared setups.
    pub run_started: SystemTime,
    /// The temporary folder.
    pub scratch: Scratch,
    pub artifacts: Collector,
    /// What a chain's shell, which runs already, does not know yet.
    pub news: News,
    /// For specrun's own files. Most criteria need none, and a folder costs a good part of what starting one does.
    own_folder: OnceLock<Option<Scratch>>,
    spec: Arc<Spec>,
    credential_names: OnceLock<Vec<String>>,
    ports: Vec<Port>,
    doubts: Mutex<Vec<Doubt>>,
}

impl AttemptContext {
    /// A fresh context in the test's root. `name` is what runs in it.
    pub fn new(test: &Test, name: &str, prepared: &Prepared, resources: &Resources) -> Step<Self> {
        let time_limit = test.criterion.options.timeout();
        let shell = ShellContext {
            bash: prepared.bash.clone(),
            is_real_bash: prepared.is_real_bash,
            folder: test.root.to_path_buf(),
            environment: prepared.environment.clone(),
            time_limit,
            deadline: Instant::now() + time_limit,
            cancel: resources.options.cancel.clone(),
        };
        let scratch =
            Scratch::new_in(&resources.temporary).map_err(cannot("make a folder in", &resources.temporary))?;
        let mut context = Self {
            shell,
            variables: Variables::new(),
            secrets: Secrets::default(),
            launcher: Arc::clone(&resources.launcher),
            wants_mends: resources.options.wants_mends && test.case.is_none(),
            mends_exits: resources.options.mends_exits,
            exported: Vec::new(),
            run_started: resources.started,
            scratch,
            artifacts: Collector::default(),
            news: News::default(),
            own_folder: OnceLock::new(),
            cookies: Cookies::default(),
            browser: BrowserSession::new(&resources.browsers, test),
            shared_logins: Vec::new(),
            spec: Arc::clone(&test.spec),
            credential_names: OnceLock::new(),
            ports: Vec::new(),
            doubts: Mutex::default(),
        };
        let temporary = context.temporary_folder();
        context.set("SPECRUN_ROOT", &*test.root);
        context.set("SPECRUN_TEST", name);
        context.set("SPECRUN_FILE", &test.spec.location);
        context.set("SPECRUN_TMP", &temporary);
        context.set("TMPDIR", &temporary);
        // `prepare` and shared blocks have no result to keep files with. A criterion gets a folder of its own.
        context.set("SPECRUN_ARTIFACTS", &temporary);
        context.shell.environment.set("PWD", &*test.root);
        nesting::enter(test, name, &context.alarm(), &mut context.shell.environment)?;
        Ok(context)
    }

    pub fn own_file(&self, name: &str) -> PathBuf {
        let make = || Scratch::new_in(self.scratch.path().parent()?).ok();
        // Without the folder, writing fails with the reason.
        self.own_folder
            .get_or_init(make)
            .as_ref()
            .map_or_else(|| self.scratch.path().join("own"), |own| own.path().to_owned())
            .join(name)
    }

    /// The file that a specrun further down makes when it finds a cycle.
    pub fn alarm(&self) -> PathBuf {
        self.scratch.path().with_extension("cycle")
    }

    pub fn temporary_folder(&self) -> PathBuf {
        self.scratch.path().to_owned()
    }

    pub fn write_own(&self, name: &str, text: &str) -> Step<String> {
        let file = self.own_file(name);
        std::fs::write(&file, text).map_err(cannot("write", &file))?;
        Ok(quote(&file.to_string_lossy()))
    }

    /// Sets a variable for commands, and for `${NAME}`.
    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.variables.insert(name.to_owned(), value.as_ref().to_string_lossy().into_owned());
        self.export(name, value);
    }

    /// Sets a variable for commands alone.
    pub fn export(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.secrets.add(name, &value.as_ref().to_string_lossy());
        self.shell.environment.set(name, value);
        self.news.names.push(name.to_owned());
    }

    pub fn unset(&mut self, name: &str) {
        self.variables.remove(name);
        self.shell.environment.remove(name);
        self.news.names.push(name.to_owned());
    }

    /// Keeps what a `[..name]` matched, for later steps and links.
    pub fn capture(&mut self, name: &str, value: String) {
        // With such a value in its environment, no program would start.
        if value.len() > LONGEST_EXPORT || value.contains('\0') {
            self.shell.environment.remove(name);
            self.variables.insert(name.to_owned(), value);
        } else {
            self.set(name, value);
            self.exported.push(name.to_owned());
        }
    }

    /// The variables that the spec puts in a header such as `Authorization`, or in a password field.
    pub fn credential_names(&self) -> &[String] {
        self.credential_names.get_or_init(|| {
            let headers =
                self.spec.criteria.iter().flat_map(|each| each.http_blocks()).flat_map(|block| block.credentials());
            let passwords =
                self.spec.criteria.iter().flat_map(|each| each.browser_blocks()).flat_map(|block| block.passwords());
            let texts = headers.map(|header| header.value.as_str()).chain(passwords);
            let names = texts.flat_map(|text| text.split("${").skip(1).filter_map(|rest| rest.split('}').next()));
            names.collect::<std::collections::BTreeSet<_>>().into_iter().map(str::to_owned).collect()
        })
    }

    /// Notes a reason to distrust a pass. It is dropped if the criterion fails, or allows it.
    pub fn doubt(&self, doubt: Doubt) {
        locked(&self.doubts).push(doubt);
    }

    pub fn take_doubts(&self) -> Vec<Doubt> {
        std::mem::take(&mut locked(&self.doubts))
    }

    /// Adds a step to the result, with the files that it left. The step is given the names under which they are kept.
    #[cfg_attr(not(feature = "http"), expect(dead_code))]
    pub fn add_step(&self, step: StepOutcome, files: Vec<(String, Vec<u8>)>) {
        self.artifacts.add_step(step, files);
    }

    pub fn fill(&self, text: &str) -> String {
        substitute(text, |name| self.variables.get(name).cloned())
    }

    /// The number that a key states. One that a variable holds must be a count, unless `may_be_any`.
    pub fn number(&self, key: &str, figure: Option<&Figure>, may_be_any: bool) -> Step<Option<f64>> {
        let text = match figure {
            None => return Ok(None),
            Some(Figure::Number(number)) => return Ok(Some(*number)),
            Some(Figure::Variable(text)) => self.fill(text),
        };
        let fits = |number: &f64| number.is_finite() && (may_be_any || (number.fract() == 0.0 && *number >= 0.0));
        let number = text.trim().parse().ok().filter(fits);
        number.map(Some).ok_or_else(|| Fault::error(format!("`{key}` cannot be `{text}`")).into())
    }

    pub fn restart_clock(&mut self, time_limit: Duration) {
        (self.shell.time_limit, self.shell.deadline) = (time_limit, Instant::now() + time_limit);
    }

    pub fn enter_folder(&mut self, folder: &Path) {
        self.shell.folder = tidy(&self.shell.folder.join(folder));
        self.shell.environment.set("PWD", &self.shell.folder);
        self.news.has_moved = true;
    }

    pub fn reserve_port(&mut self) -> Step<String> {
        let port = Port::reserve().map_err(|cause| Fault::error(format!("cannot reserve a port: {cause}")))?;
        let number = port.number.to_string();
        self.ports.push(port);
        Ok(number)
    }

    pub fn write_fixture(&self, support: &Support, folder: &Path) -> Step<()> {
        let Role::Fixture(path) = &support.role else { return Ok(()) };
        let is_executable = support.options.is_executable.unwrap_or(support.body.text.starts_with("#!"));
        files::write_below(folder, Path::new(path), support.body.text.as_bytes(), is_executable).map_err(|cause| {
            Fault::error(format!("cannot write the fixture `{path}`: {cause}")).at(support.line).into()
        })
    }
}

impl Drop for AttemptContext {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(self.alarm());
    }
}
