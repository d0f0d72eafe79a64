//! What `specrun.yaml` and a spec's front matter say.

use super::{Keys, Kind};
use serde_json::json;
use std::collections::BTreeMap;

pub const SETTINGS_FILE: &str = "specrun.yaml";

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Every setting of a plain shape, for the parser and the canonical form.
    pub written: Keys,
    pub options: SettingOptions,
    /// `--unmarked` was given.
    pub all_are_unmarked: bool,
    pub policy: Policy,
    pub cargo: Option<Cargo>,
    pub defaults: Keys,
    /// The kind of each prefix that `ids` maps.
    pub ids: BTreeMap<String, Kind>,
    /// As stated. `full_policy()` has the profile's figures under it.
    pub stated_policy: Keys,
    pub waivers: Vec<Waiver>,
    pub suites: Vec<super::Suite>,
    pub checks: BTreeMap<String, super::Criterion>,
    /// The named checks of each `type`.
    pub types: BTreeMap<String, Vec<String>>,
    /// What each built-in check reads or runs.
    pub check_inputs: BTreeMap<&'static str, Vec<String>>,
    /// The line of each setting that a spec's front matter states.
    pub own_lines: BTreeMap<&'static str, usize>,
    /// Each list that the root's adds to, as the front matter states it.
    pub own_lists: BTreeMap<&'static str, serde_json::Value>,
}

#[derive(Clone, Debug, Default)]
pub struct SettingOptions {
    pub specs: Vec<String>,
    pub unmarked: Vec<String>,
    pub exclude: Vec<String>,
    pub prepare: Option<String>,
    pub path: Vec<String>,
    pub shell: Option<String>,
    pub interpreters: Vec<(String, String)>,
    pub sources: Vec<String>,
    pub delivers: Option<Vec<String>>,
    pub is_strict: bool,
    pub scope: Option<Vec<String>>,
    pub out_of_scope: Vec<String>,
    pub programs: Vec<String>,
    pub signers: Option<String>,
    pub on_done: Option<String>,
    pub on_block: Option<String>,
}

impl SettingOptions {
    fn read(keys: &Keys) -> Self {
        let if_stated = |key: &str| keys.has(key).then(|| keys.strings(key));
        Self {
            specs: keys.strings("specs"),
            unmarked: keys.strings("unmarked"),
            exclude: keys.strings("exclude"),
            prepare: keys.string("prepare"),
            path: keys.strings("path"),
            shell: keys.string("shell"),
            interpreters: keys.pairs("interpreters"),
            sources: keys.strings("sources"),
            delivers: if_stated("delivers"),
            is_strict: keys.is_set("strict"),
            scope: if_stated("scope"),
            out_of_scope: keys.strings("out-of-scope"),
            programs: keys.strings("programs"),
            signers: keys.string("signers"),
            on_done: keys.string("on-done"),
            on_block: keys.string("on-block"),
        }
    }

    pub fn scope(&self) -> &[String] {
        self.scope.as_deref().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// How many criteria of each level every layer needs.
    pub layers: Option<Vec<(String, usize)>>,
    pub is_judged: bool,
    pub journeys: Vec<(String, usize)>,
    pub pages: Option<String>,
    pub documents: Vec<String>,
    pub min_score: Option<f64>,
    pub needs_approval: bool,
    pub needs_proof: bool,
    pub doubts_need_revision: bool,
    pub statements_are_due: bool,
    pub agent_may_force: bool,
    pub max_iterations: Option<u64>,
}

impl Policy {
    pub fn read(keys: &Keys) -> Self {
        Self {
            layers: keys.counts("layers"),
            is_judged: keys.is_set("judged"),
            journeys: keys.counts("journeys").unwrap_or_default(),
            pages: keys.string("pages"),
            documents: keys.strings("documents"),
            min_score: keys.number("min-score"),
            needs_approval: keys.text("approval") == Some("required"),
            needs_proof: keys.is_set("proven"),
            doubts_need_revision: keys.text("doubts") == Some("revise"),
            statements_are_due: keys.is_set("statements"),
            agent_may_force: keys.is_set("agent-force"),
            max_iterations: keys.count("max-iterations"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Waiver {
    pub of: String,
    pub reason: String,
    pub by: String,
    /// Its last day, as `YYYY-MM-DD`.
    pub until: Option<String>,
    /// Where it stands, relative to the root.
    pub file: String,
    pub line: usize,
}

impl Waiver {
    /// `now` starts with `YYYY-MM-DD`.
    pub fn has_expired(&self, now: &str) -> bool {
        self.until.as_deref().is_some_and(|until| until < &now[..10])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cargo {
    Off,
    Workspace,
    Packages(Vec<String>),
}

impl Settings {
    /// Brings the typed fields up to date with the keys.
    pub fn read_keys(&mut self) {
        (self.options, self.policy) = (SettingOptions::read(&self.written), Policy::read(&self.full_policy()));
    }

    pub fn full_policy(&self) -> Keys {
        let mut policy = Keys::default();
        if self.stated_policy.text("profile") == Some("rubric") {
            let journeys =
                json!({"core": 2, "negative": 2, "boundary": 1, "cross-feature": 1, "persistence": 1, "ui-journey": 1});
            policy.0.extend([
                ("layers", json!({"must": 1, "pitfall": 1})),
                ("judged", true.into()),
                ("journeys", journeys),
                ("min-score", 0.9.into()),
            ]);
        }
        self.stated_policy.0.iter().for_each(|(key, value)| policy.overlay(key, value.clone()));
        policy
    }

    pub fn interpreter(&self, language: &str) -> Option<super::Interpreter> {
        let named = self.options.interpreters.iter().find(|(name, _)| name.eq_ignore_ascii_case(language));
        let command = named.map(|(_, command)| command.to_owned());
        (command.is_some() || matches!(language, "python" | "js"))
            .then(|| super::Interpreter { language: language.to_owned(), command })
    }

    /// Whether the sessions of this file run without a role.
    pub fn is_unmarked(&self, path: &str) -> bool {
        self.all_are_unmarked || super::Globs::checked(&self.options.unmarked).matches(path)
    }

    pub fn shell(&self) -> &str {
        self.options.shell.as_deref().unwrap_or("bash")
    }
}
