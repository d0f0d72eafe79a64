//! Who does something, and the record of it.

use crate::model::{Error, Report, Result};
use crate::plan::{self, History};
use crate::project::{Project, Workspace};
use crate::run::Secrets;
use crate::store::{Act, Entry, Ledger, Record, Role, VERSION};
use crate::sys::Environment;
use crate::tools::git::Git;
use crate::tools::ssh;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A name, and how far it can be believed. Only a front end that has seen a key or a confirmation makes a person.
#[derive(Clone, Debug)]
pub struct Actor {
    role: Role,
    name: Option<String>,
    key: Option<PathBuf>,
}

impl Actor {
    pub fn agent(name: Option<String>) -> Self {
        Self { role: Role::Agent, name, key: None }
    }

    /// Whoever ran a command, and claims nothing by it.
    pub fn runner(name: Option<String>) -> Self {
        Self { role: Role::Runner, name, key: None }
    }

    pub fn person(name: Option<String>, key: Option<PathBuf>) -> Self {
        Self { role: Role::Human, name, key }
    }

    pub fn is_person(&self) -> bool {
        self.role == Role::Human
    }

    /// An agent that gives no name could be anyone.
    pub fn is_anonymous(&self) -> bool {
        self.role == Role::Agent && self.name.is_none()
    }

    pub fn name(&self, root: &Path) -> String {
        let user = || Git::at(root).and_then(|git| git.user()).or_else(|| std::env::var("USER").ok());
        let stated = self.name.clone().filter(|name| !name.trim().is_empty());
        stated
            .or_else(|| if self.role == Role::Agent { Some("agent".to_owned()) } else { user() })
            .unwrap_or_else(|| "unknown".to_owned())
    }

    pub fn must_be_person(&self, act: &str) -> Result<()> {
        if self.is_person() {
            return Ok(());
        }
        Err(Error::Usage(format!("{act} is a person's act: it takes `--as human`, at a terminal or with `--key FILE`")))
    }

    /// Writes a record. A person's act that none of `signers` would believe is refused.
    pub fn record(&self, history: &History, signers: &[String], act: Act) -> Result<Entry> {
        let root = &history.project.root;
        let commit = Git::at(root).and_then(|git| git.head());
        let record = Record {
            version: VERSION,
            time: Ledger::next_time(root),
            by: self.name(root),
            role: self.role,
            commit,
            act,
        };
        let sealed =
            Ledger::seal(record, |content| self.key.as_deref().map(|key| ssh::sign(key, content)).transpose())?;
        if self.is_person() && !signers.iter().all(|signers| history.is_persons(&sealed.0, Some(signers))) {
            return Err(Error::Usage(
                "this project has `signers`, so a person's act counts only with `--key FILE` for one of their keys"
                    .to_owned(),
            ));
        }
        Ledger::append(root, sealed)
    }
}

/// Text for the ledger of the project in the current folder: with no secret in it.
pub fn masked(text: &str) -> String {
    masked_sparing(text, || Workspace::on_disk(Path::new(".")).ok()?.project().ok())
}

pub fn masked_in(project: &Arc<Project>, text: &str) -> String {
    masked_sparing(text, || Some(Arc::clone(project)))
}

/// The project's names, paths and ids stay readable, as in a report. Its specs are read only if there is a secret to hide.
fn masked_sparing(text: &str, project: impl FnOnce() -> Option<Arc<Project>>) -> String {
    let (text, mut secrets) = (text.trim(), Secrets::inherited(&Environment::inherited()));
    let mask = |secrets: &Secrets| {
        let mut text = text.to_owned();
        secrets.mask(&mut text);
        text
    };
    if let Some(project) = (mask(&secrets) != text).then(project).flatten() {
        let specs = project.all_specs().unwrap_or_default().to_vec();
        let tests = specs.iter().flat_map(|spec| plan::tests_of(&project, spec, false)).collect();
        secrets.spare_report(&Report { specs, tests, ..Report::default() });
    }
    mask(&secrets)
}

/// A detail or a reason, which must say something.
pub fn substantial(flag: &str, text: &str) -> Result<String> {
    const FILLER: &str = "a all an and are as be been check checked complete completed confirmed correct correctly criterion done everything expected \
        fine finished good great has have i is it its lgtm look looks manually me met n na no none now ok okay pass passed passes passing s seems \
        success successful successfully test tested the this to todo verified well work worked working works yes";
    let lower = text.to_lowercase();
    let mut words: Vec<&str> = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty() && !FILLER.split(' ').any(|filler| filler == *word))
        .collect();
    words.sort_unstable();
    words.dedup();
    // Some scripts put no spaces between words.
    let unspaced = lower.chars().filter(|c| c.is_alphabetic() && *c >= '\u{e00}').count();
    if words.len() < 2 && unspaced < 6 {
        return Err(Error::Usage(format!(
            "{flag} must say something, and `{}` does not: write what was done and what was seen, or why",
            text.trim()
        )));
    }
    Ok(masked(text))
}
