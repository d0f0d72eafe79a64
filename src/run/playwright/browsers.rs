//! The browsers of one run: one for each Playwright that its specs use, started when a journey first needs it.

use super::driver::Driver;
use super::installation::{self, Installation};
use crate::run::once::{Once, locked};
use crate::run::options::Options;
use crate::run::shell::ShellContext;
use crate::run::step::Step;
use crate::sys::Environment;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// The variables, such as `PLAYWRIGHT_BROWSERS_PATH`, that a spec sets for Playwright.
type Settings = Vec<(OsString, OsString)>;
type Started = Step<Arc<Driver>>;

pub struct Browsers {
    pub keeps_traces: bool,
    is_headed: bool,
    /// Not a criterion's, since the browser serves the others too.
    environment: Environment,
    /// By the spec's folder and PATH.
    installations: Once<(PathBuf, Option<OsString>), Step<Installation>>,
    drivers: Mutex<BTreeMap<(Installation, Settings), Started>>,
}

impl Browsers {
    pub fn new(options: &Options) -> Self {
        Self {
            keeps_traces: options.keep,
            is_headed: options.is_headed,
            environment: options.environment.clone(),
            installations: Once::default(),
            drivers: Mutex::default(),
        }
    }

    /// One that has crashed is replaced. One that did not start is not tried again.
    pub(super) fn driver_for(&self, folder: &Path, root: &Path, shell: &ShellContext) -> Started {
        let place = (folder.to_owned(), shell.environment.get("PATH").map(OsString::from));
        let found = self.installations.in_process(place, || installation::find(folder, root, shell))?;
        let settings = shell.environment.iter().filter(|(name, _)| name.to_string_lossy().starts_with("PLAYWRIGHT_"));
        let key = (found, settings.map(|(name, value)| (name.into(), value.into())).collect::<Settings>());
        let mut drivers = locked(&self.drivers);
        if let Some(known) = drivers.get(&key).filter(|known| known.as_ref().map_or(true, |it| it.is_running())) {
            return known.clone();
        }
        let mut environment = self.environment.clone();
        key.1.iter().for_each(|(name, value)| environment.set(name, value));
        let started = Driver::start(&key.0, environment, self.is_headed, &shell.cancel).map(Arc::new);
        drivers.insert(key, started.clone());
        started
    }

    pub fn close(&self) {
        for driver in std::mem::take(&mut *locked(&self.drivers)).into_values().flatten() {
            driver.end();
        }
    }
}
