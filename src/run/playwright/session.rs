//! The browser context of one criterion or chain.

use super::browsers::Browsers;
use super::driver::Driver;
use super::reply::Reply;
use crate::model::{Cause, Fault, Test};
use crate::run::cookies::Cookie;
use crate::run::once::locked;
use crate::run::secrets::Secrets;
use crate::run::shell::ShellContext;
use crate::run::step::Step;
use crate::sys::{Cancel, Stop};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const CLOSING_TIME: Duration = Duration::from_secs(2);
/// For what is gathered after a failure, when the criterion's own time may be over.
const EVIDENCE_TIME: Duration = Duration::from_secs(15);

pub struct BrowserSession {
    browsers: Arc<Browsers>,
    spec_folder: PathBuf,
    root: Arc<Path>,
    /// The driver, and its number for this context. Most criteria never have one.
    opened: Mutex<Option<(Arc<Driver>, u64)>>,
    /// What shared setups left in the storage of each origin, in Playwright's form.
    pub storage: Vec<Value>,
    /// The criterion's cookies, when the browser last had the same.
    pub cookies: Vec<Cookie>,
    /// A secret has been typed into its page, which a trace would show.
    pub has_secret: bool,
}

impl BrowserSession {
    pub fn new(browsers: &Arc<Browsers>, test: &Test) -> Self {
        Self {
            browsers: Arc::clone(browsers),
            spec_folder: test
                .spec
                .location
                .parent()
                .filter(|it| it.starts_with(&test.root))
                .unwrap_or(&test.root)
                .into(),
            root: Arc::clone(&test.root),
            opened: Mutex::default(),
            storage: Vec::new(),
            cookies: Vec::new(),
            has_secret: false,
        }
    }

    pub fn add_storage_of(&mut self, other: &Self) {
        self.storage.retain(|own| other.storage.iter().all(|new| new["origin"] != own["origin"]));
        self.storage.extend(other.storage.iter().cloned());
    }

    pub fn keeps_traces(&self) -> bool {
        self.browsers.keeps_traces
    }

    pub fn is_open(&self) -> bool {
        locked(&self.opened).is_some()
    }

    /// The time that the browser takes to start is not the criterion's.
    pub fn open(&mut self, shell: &mut ShellContext, secrets: &mut Secrets) -> Step<()> {
        let started = Instant::now();
        let driver = self.browsers.driver_for(&self.spec_folder, &self.root, shell);
        let driver = driver.map_err(|fault| if shell.cancel.is_set() { Cause::Interrupted.into() } else { fault })?;
        let number = driver.new_id();
        *locked(&self.opened) = Some((driver, number));
        let patient = ShellContext { deadline: Instant::now() + EVIDENCE_TIME * 2, ..shell.clone() };
        let created = self.ask(json!({"do": "create", "origins": self.storage}), &patient, secrets);
        shell.deadline += started.elapsed();
        created.map(drop).map_err(|fault| Fault { status: crate::model::Status::Error, ..*fault }.into())
    }

    fn send(&self, mut request: Value, deadline: Instant, cancel: &Cancel) -> Result<Option<Reply>, Stop> {
        let Some((driver, number)) = locked(&self.opened).clone() else { return Ok(None) };
        request["journey"] = number.into();
        driver.ask(request, deadline, cancel)
    }

    /// What goes wrong is the page's fault only while the browser is sound.
    pub fn ask(&mut self, request: Value, shell: &ShellContext, secrets: &mut Secrets) -> Step<Value> {
        let fault = match self.send(request, shell.deadline, &shell.cancel) {
            Ok(Some(Reply { value, failure, passwords, .. })) => {
                passwords.iter().for_each(|password| self.keep_secret(password, secrets));
                let Some(failure) = failure else { return Ok(value) };
                failure.into_fault(secrets)
            }
            Ok(None) => Fault::error("the browser has ended"),
            Err(Stop::Cancelled) => return Err(Cause::Interrupted.into()),
            Err(_) => Cause::TimedOut(shell.time_limit).into(),
        };
        let opened = locked(&self.opened).clone();
        opened.map_or(Ok(()), |(driver, _)| driver.check_health(&shell.cancel))?;
        Err(fault.into())
    }

    fn keep_secret(&mut self, text: &str, secrets: &mut Secrets) {
        self.has_secret |= !text.is_empty();
        secrets.add_credential(text);
    }

    /// Asks after a failure, and gives null where the browser cannot answer.
    pub fn gather(&mut self, request: Value, cancel: &Cancel, secrets: &mut Secrets) -> Value {
        let reply = self.send(request, Instant::now() + EVIDENCE_TIME, cancel).ok().flatten().unwrap_or_default();
        reply.passwords.iter().for_each(|password| self.keep_secret(password, secrets));
        reply.value
    }

    /// Ends the trace, and gives it if that `is_wanted`.
    pub fn end_trace(&mut self, is_wanted: bool, cancel: &Cancel, secrets: &mut Secrets) -> Option<Vec<u8>> {
        let name = |(driver, _): &(Arc<Driver>, u64)| driver.folder.path().join(format!("{}.zip", driver.new_id()));
        let file = locked(&self.opened).as_ref().filter(|_| is_wanted).map(name);
        self.gather(json!({"do": "trace", "path": file.as_ref().map(|file| file.to_string_lossy())}), cancel, secrets);
        let trace = std::fs::read(file.as_ref()?).ok();
        let _ = std::fs::remove_file(file?);
        trace
    }

    pub fn close(&self) {
        let _ = self.send(json!({"do": "close"}), Instant::now() + CLOSING_TIME, &Cancel::default());
        *locked(&self.opened) = None;
    }
}

impl Drop for BrowserSession {
    fn drop(&mut self) {
        self.close();
    }
}
