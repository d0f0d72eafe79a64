//! The blocks that prepare for a criterion, or clean up after it.

use super::{BrowserCheck, HttpCheck, Interpreter, Keys, Script};
use std::time::Duration;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Criterion,
    Setup,
    Teardown,
    Service,
    /// With its path in the temporary folder.
    Fixture(String),
}

#[derive(Clone, Debug)]
pub struct Support {
    pub role: Role,
    /// The opening fence's line.
    pub line: usize,
    /// For the canonical form.
    pub written: Keys,
    pub options: SupportOptions,
    pub body: Script,
    /// Set where the body is a program in another language than the shell's.
    pub interpreter: Option<Interpreter>,
    /// Set where the body is no program at all.
    pub steps: Option<SetupSteps>,
    /// A block of the spec names the variable that holds this service's log file.
    pub has_log_file: bool,
}

/// A setup that specrun carries out itself, between those that the shell runs.
#[derive(Clone, Debug)]
pub enum SetupSteps {
    Http(HttpCheck),
    Browser(BrowserCheck),
}

#[derive(Clone, Debug)]
pub struct SupportOptions {
    pub is_shared: bool,
    pub is_executable: Option<bool>,
    pub timeout: Option<Duration>,
    pub name: Option<String>,
    /// A service is ready when the port that it was given takes a connection.
    pub awaits_own_port: bool,
    pub ready_port: Option<String>,
    pub ready_log: Option<String>,
    pub ready_run: Option<String>,
    pub grace: Option<Duration>,
}

impl SupportOptions {
    pub fn read(keys: &Keys) -> Self {
        Self {
            is_shared: keys.is_set("shared"),
            is_executable: keys.flag("executable"),
            timeout: keys.duration("timeout"),
            name: keys.string("name"),
            awaits_own_port: keys.is_set("ready-port"),
            ready_port: keys.string("ready-port"),
            ready_log: keys.strings("ready-log").into_iter().next(),
            ready_run: keys.string("ready-run"),
            grace: keys.duration("grace"),
        }
    }
}

impl Role {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Criterion => "criterion",
            Self::Setup => "setup",
            Self::Teardown => "teardown",
            Self::Service => "service",
            Self::Fixture(_) => "fixture",
        }
    }
}

impl Support {
    pub fn is_shared(&self) -> bool {
        self.options.is_shared
    }

    pub fn name(&self) -> &str {
        self.options.name.as_deref().unwrap_or_default()
    }

    /// None for the shell's.
    pub fn language(&self) -> Option<&str> {
        match &self.steps {
            Some(SetupSteps::Http(_)) => Some("http"),
            Some(SetupSteps::Browser(_)) => Some("browser"),
            None => self.interpreter.as_ref().map(|interpreter| interpreter.language.as_str()),
        }
    }

    /// The variable that holds a service's log file.
    pub fn log_variable(&self) -> String {
        match self.name() {
            "" => "SPECRUN_LOG".to_owned(),
            name => format!("{}_LOG", name.to_uppercase().replace('-', "_")),
        }
    }

    /// The variable that holds a service's port.
    pub fn port_variable(&self) -> String {
        match self.name() {
            "" => "PORT".to_owned(),
            name => format!("{}_PORT", name.to_uppercase().replace('-', "_")),
        }
    }
}
