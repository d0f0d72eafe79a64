//! The canonical form of a criterion: what it asks, without where it stands or how it is spelled.
//!
//! Attestations, approvals, pins and the cache all bind to it, so a change to it is a change of the ledger's format.

use crate::model::text::digest;
use crate::model::{
    BrowserOptions, Check, Criterion, IdRef, Role, SetupSteps, Spec, StatementRef, Support, Test, id_key,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CriterionForm {
    pub id: String,
    pub text: String,
    /// The name of the check, or its language for a program.
    pub check: String,
    pub covers: Vec<String>,
    pub keys: BTreeMap<String, Value>,
    /// Each command of a transcript, with its output and its exit code.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub transcript: Vec<[String; 3]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub supports: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cases: Vec<BTreeMap<String, String>>,
    /// A digest of what the earlier links of its chain do.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub earlier: String,
    /// A later link runs before its teardowns or its trap.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub defers_ending: bool,
    #[serde(skip)]
    pub line: usize,
}

/// Compact JSON with sorted keys: the bytes that digests and signatures are made of.
pub fn canonical_json(value: &impl Serialize) -> String {
    let mut value = serde_json::to_value(value).unwrap_or_default();
    value.sort_all_objects();
    value.to_string()
}

pub fn digest_of(value: &impl Serialize) -> String {
    digest(canonical_json(value))[..32].to_owned()
}

pub fn name_of(id: &IdRef) -> String {
    format!("{}::{}", id.file, id_key(&id.id))
}

pub fn name_of_statement(statement: &StatementRef) -> String {
    format!("{}::{}", statement.file, id_key(&statement.id))
}

fn support(support: &Support) -> Value {
    let path = if let Role::Fixture(path) = &support.role { Some(path) } else { None };
    let language = support.language();
    let body = match &support.steps {
        Some(SetupSteps::Http(block)) => &block.to_string(),
        Some(SetupSteps::Browser(block)) => &block.to_string(),
        None => &support.body.text,
    };
    json!({"role": support.role.name(), "path": path, "language": language, "keys": support.written, "body": body})
}

impl CriterionForm {
    /// Whether something runs after its check, which a further step or capture could mend.
    pub fn has_ending(&self) -> bool {
        self.supports.iter().any(|support| {
            support["role"] == "teardown" || support["body"].as_str().is_some_and(|body| body.contains("trap "))
        })
    }

    pub fn of(criterion: &Criterion) -> Self {
        let cases = criterion.cases.iter().map(|case| case.variables.iter().cloned().collect()).collect();
        Self { cases, ..Self::without_cases(criterion) }
    }

    fn without_cases(criterion: &Criterion) -> Self {
        let is_exact = criterion.options.is_exact;
        let tidy = |text: &str| if is_exact { text.to_owned() } else { crate::expect::normalize(text) };
        let mut form = Self {
            id: criterion.id.clone(),
            text: criterion.text.clone(),
            check: criterion.check.name().to_owned(),
            covers: criterion.shift.recorded(&criterion.covers).map(name_of).collect(),
            supports: criterion.supports.iter().map(|each| support(each)).collect(),
            earlier: criterion.link.as_ref().map(|link| link.history.clone()).unwrap_or_default(),
            defers_ending: criterion.link.as_ref().is_some_and(|link| link.defers_ending),
            line: criterion.line(),
            ..Self::default()
        };
        form.covers.extend(criterion.named_statements.iter().map(name_of_statement));
        form.covers.sort();
        for (key, value) in
            criterion.written.0.iter().filter(|(key, value)| **key != "covers" && !is_default(key, value, criterion))
        {
            let value = match (*key, value) {
                ("run" | "scan", Value::String(text)) => text.trim_matches('\n').into(),
                ("stdout" | "stderr", Value::String(text)) => tidy(text).into(),
                ("pending", _) => true.into(),
                _ => value.clone(),
            };
            form.keys.insert((*key).to_owned(), value);
        }
        match &criterion.check {
            Check::Transcript(steps) => {
                form.transcript = steps
                    .iter()
                    .map(|each| [each.command.text.clone(), tidy(&each.expected()), each.exit.clone()])
                    .collect();
            }
            Check::Program(interpreter, source) => {
                form.check.clone_from(&interpreter.language);
                form.keys.insert("run".to_owned(), source.script.text.clone().into());
            }
            Check::Judge(check) => form.earlier.extend(check.journey.iter().map(|journey| journey.digest.as_str())),
            Check::Http(block) => drop(form.keys.insert("http".to_owned(), block.to_string().into())),
            Check::Browser(block) => drop(form.keys.insert("browser".to_owned(), block.to_string().into())),
            _ => {}
        }
        form
    }
}

/// To state a default says nothing new.
fn is_default(key: &str, value: &Value, criterion: &Criterion) -> bool {
    match key {
        "level" => value == "must",
        "layer" => value.as_str() == criterion.default_layer(),
        "exit" | "retries" => value == 0,
        "timeout" => value == 120_000,
        "wait" => value == BrowserOptions::DEFAULT_WAIT.as_millis() as u64,
        "stream" => value == "both",
        "pipefail" => value == true,
        "sandbox" => false,
        // What is kept with a result is no part of what the criterion asks.
        "artifacts" => true,
        _ => value == false && !key.ends_with("-json"),
    }
}

fn essence(criterion: &Criterion) -> CriterionForm {
    let mut form = CriterionForm { id: String::new(), line: 0, ..CriterionForm::without_cases(criterion) };
    form.keys.retain(|key, _| !matches!(key.as_str(), "pending" | "tags"));
    form
}

/// For the id of each criterion, how many before it read alike.
fn count_twins(spec: &Spec) -> HashMap<String, usize> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let count = |criterion: &Arc<Criterion>| {
        // A check holds numbers that cannot be hashed, so its printed form stands for it.
        let likeness = digest(format!("{:?} {}", criterion.check, canonical_json(&essence(criterion))));
        (criterion.id.clone(), *seen.entry(likeness).and_modify(|before| *before += 1).or_insert(0))
    };
    spec.criteria.iter().chain(&spec.named).map(count).collect()
}

/// What a record about this test binds to. It outlasts a renumbered `#2`, and the removal of `pending` by `done`.
pub fn fingerprint(test: &Test) -> String {
    let own = essence(&test.criterion);
    // Of two criteria that read alike, each needs its own attestation.
    let twins = test.spec.twins.get_or_init(|| count_twins(&test.spec)).get(&test.criterion.id).unwrap_or(&0);
    let rows = &test.criterion.cases[..test.case.unwrap_or(0)];
    let row = test
        .case()
        .map(|case| (&case.variables, rows.iter().filter(|other| other.variables == case.variables).count()));
    digest_of(&json!([test.spec.path, own, twins, row]))
}

/// The words of the ids that a test covers, and of the statements that it names.
pub fn requirements_digest(test: &Test) -> String {
    let spec = &*test.spec;
    let named =
        |of: &Criterion| format!("{:?}{:?}", Vec::from_iter(of.shift.recorded(&of.covers)), of.named_statements);
    // The paragraph above each criterion is among its requirement's words, so those grow with the criteria.
    let digest_each_once = || {
        let alike: HashMap<String, _> = spec.criteria.iter().map(|criterion| (named(criterion), criterion)).collect();
        alike.into_iter().map(|(names, criterion)| (names, digest_of_words(spec, criterion))).collect()
    };
    let known = spec.word_digests.get_or_init(digest_each_once).get(&named(&test.criterion));
    known.cloned().unwrap_or_else(|| digest_of_words(spec, &test.criterion))
}

fn digest_of_words(spec: &Spec, criterion: &Criterion) -> String {
    let mut words: Vec<_> = criterion
        .shift
        .recorded(&criterion.covers)
        .filter_map(|id| {
            spec.definition(id)
                .map(|found| (name_of(id), &found.text, [found.further_words(), found.links.clone()].concat()))
        })
        .collect();
    words.extend(spec.statements_named_by(criterion).map(|(catalog, place)| {
        let statement = &catalog.statements[place];
        (name_of_statement(&catalog.name_of(statement)), &statement.text, Vec::new())
    }));
    words.sort();
    digest_of(&words)
}

/// All the criteria of a spec, as `done` leaves them.
pub fn criteria_digest(spec: &Spec) -> String {
    let without_pending = |criterion: &Arc<Criterion>| {
        let mut form = CriterionForm::of(criterion);
        form.keys.remove("pending");
        form
    };
    digest_of(&spec.criteria.iter().map(without_pending).collect::<Vec<_>>())
}
