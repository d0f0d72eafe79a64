//! A `run`, a script or a program: its exit code and its output are checked.

use crate::model::{Expectations, Figure, Keys, Script};

#[derive(Clone, Debug, PartialEq)]
pub struct RunCheck {
    pub script: Script,
    pub exit: Option<Figure>,
    pub stdin: Option<String>,
    /// Of stdout, then of stderr.
    pub outputs: Box<[Expectations; 2]>,
}

impl RunCheck {
    pub fn read(script: Script, keys: &Keys) -> Self {
        let outputs = Box::new(["stdout", "stderr"].map(|output| Expectations::read(output, keys)));
        Self { script, exit: keys.figure("exit"), stdin: keys.string("stdin"), outputs }
    }

    pub fn expects_failure(&self) -> bool {
        self.exit.as_ref().is_some_and(|exit| *exit != Figure::Number(0.0))
    }
}
