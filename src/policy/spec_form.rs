//! The canonical form of a whole spec: all that decides what it asks. Approvals and pins store it.

use super::form::{CriterionForm, digest_of, name_of, name_of_statement};
use crate::model::text::{substitute, tidy};
use crate::model::{Cargo, Globs, IdRef, Settings, Spec, Suite, id_key};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

/// These show in the criteria and ids that they affect.
const SEEN_ELSEWHERE: [&str; 5] = ["specs", "unmarked", "exclude", "sources", "delivers"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SpecForm {
    pub path: String,
    /// False for a file that is gone, or is no spec.
    pub exists: bool,
    /// With the named checks.
    pub criteria: Vec<CriterionForm>,
    /// By `FILE::ID`.
    pub ids: BTreeMap<String, IdForm>,
    /// Those that it covers or that are due, in the order of their files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub statements: Vec<StatementForm>,
    pub settings: BTreeMap<String, Value>,
    /// The digest of each file that is part of what it asks: golden, copied or protected. Empty for a missing one.
    pub files: BTreeMap<String, String>,
    /// The text of the allowed-signers file.
    pub signers: Option<String>,
    /// Each list that the root's adds to, without the root's. Older records hold only this part in `settings`.
    #[serde(skip)]
    pub own_lists: BTreeMap<&'static str, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct IdForm {
    pub id: String,
    /// `other` too for one that the spec cites but does not answer for.
    pub kind: String,
    pub text: String,
    pub details: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    pub optional: bool,
    /// The ids under its heading, whose criteria count for it.
    pub children: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StatementForm {
    pub file: String,
    pub id: String,
    pub text: String,
    pub due: bool,
    /// A `covers` of the spec names it.
    pub named: bool,
    /// The subjects of the criteria that stand in it.
    pub holds: Vec<String>,
}

fn statements(spec: &Spec, criteria: &[CriterionForm]) -> Vec<StatementForm> {
    let (mut named, mut parents, mut holds) = (HashSet::new(), HashSet::new(), HashMap::<usize, Vec<String>>::new());
    for (criterion, form) in spec.criteria.iter().zip(criteria) {
        for (catalog, place) in spec.statements_named_by(criterion) {
            named.insert((&catalog.path, place));
            parents.insert((&catalog.path, &catalog.statements[place].of));
        }
        if let Some(place) = spec.statement_around(criterion) {
            holds.entry(place).or_default().push(form.subject());
        }
    }
    let mut forms = Vec::new();
    for catalog in spec.catalogs().chain(&spec.cited) {
        let is_duty = spec.duty_catalogs().any(|each| each.path == catalog.path);
        for (place, statement) in catalog.statements.iter().enumerate() {
            // The siblings that its `covers` make due for another spec are in no other form.
            let is_asked_for = (is_duty && spec.settings.policy.statements_are_due)
                || spec.delivers_statement(catalog, statement)
                || parents.contains(&(&catalog.path, &statement.of));
            let due = is_asked_for && spec.answers_for_statement(catalog, statement);
            let named = named.contains(&(&catalog.path, place));
            let holds = (catalog.path == spec.own.path).then(|| holds.remove(&place)).flatten().unwrap_or_default();
            if due || named || !holds.is_empty() {
                let (file, id, text) = (catalog.path.clone(), statement.id.clone(), statement.text.clone());
                forms.push(StatementForm { file, id, text, due, named, holds });
            }
        }
    }
    forms.extend(unrecorded_places(spec, criteria));
    forms
}

/// The ids that criteria stand under without their forms saying so. They are followed as statements are.
fn unrecorded_places(spec: &Spec, criteria: &[CriterionForm]) -> impl Iterator<Item = StatementForm> {
    let mut holds: BTreeMap<&IdRef, Vec<String>> = BTreeMap::new();
    for (criterion, form) in spec.criteria.iter().zip(criteria) {
        criterion.shift.gained.iter().for_each(|id| holds.entry(id).or_default().push(form.subject()));
    }
    holds.into_iter().map(|(IdRef { file, id }, holds)| StatementForm {
        file: file.clone(),
        id: id.clone(),
        holds,
        ..StatementForm::default()
    })
}

/// How a criterion's form spells each id and statement that a spec answers for.
pub fn duty_names(spec: &Spec) -> impl Iterator<Item = String> {
    let ids = spec.duties().map(|(catalog, definition)| name_of(&catalog.id_of(definition)));
    let statements = spec.statement_duties().map(|(catalog, place)| catalog.name_of(&catalog.statements[place]));
    ids.chain(statements.map(|statement| name_of_statement(&statement)))
}

pub fn flatten(settings: &Settings) -> BTreeMap<String, Value> {
    let plain = settings.written.0.iter().filter(|(key, value)| !SEEN_ELSEWHERE.contains(key) && **value != false);
    let mut flat: BTreeMap<String, Value> = plain.map(|(key, value)| ((*key).to_owned(), value.clone())).collect();
    let cargo = settings
        .cargo
        .as_ref()
        .map(|cargo| if let Cargo::Packages(names) = cargo { json!(names) } else { json!(*cargo == Cargo::Workspace) });
    flat.extend(cargo.map(|cargo| ("cargo".to_owned(), cargo)));
    flat.extend(settings.check_inputs.iter().map(|(name, inputs)| (format!("check-inputs.{name}"), json!(inputs))));
    for (key, value) in settings
        .full_policy()
        .0
        .into_iter()
        .filter(|(key, value)| *key != "profile" && *value != false && *value != "optional")
        .filter(|(key, value)| *key != "doubts" || *value != "note")
    {
        match value {
            Value::Object(quotas) => flat.extend(
                quotas
                    .into_iter()
                    .filter(|(_, quota)| *quota != 0)
                    .map(|(name, quota)| (format!("policy.{key}.{name}"), quota)),
            ),
            value => drop(flat.insert(format!("policy.{key}"), value)),
        }
    }
    flat.extend(settings.suites.iter().map(|suite| (format!("suites.{}", suite.name), suite_form(suite))));
    for waiver in &settings.waivers {
        let same_id = flat.entry(format!("waiver of {}", id_key(&waiver.of))).or_insert(json!([]));
        same_id
            .as_array_mut()
            .into_iter()
            .for_each(|all| all.push(json!({"reason": waiver.reason, "by": waiver.by, "until": waiver.until})));
    }
    flat
}

fn suite_form(suite: &Suite) -> Value {
    let Suite { runner, run, cwd, report, env, unset, timeout, locks, files, name: _ } = suite;
    let env = env.iter().map(|(name, value)| (name, Some(value))).chain(unset.iter().map(|name| (name, None)));
    let mut form = json!({
        "runner": runner, "run": run, "cwd": cwd, "report": report,
        "env": env.collect::<BTreeMap<_, _>>(),
        "timeout": timeout.map(|limit| limit.as_millis() as u64),
        "lock": BTreeSet::from_iter(locks), "files": BTreeSet::from_iter(files),
    });
    let is_stated = |value: &Value| !value.is_null() && *value != json!([]) && *value != json!({});
    form.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| is_stated(value)));
    form
}

impl SpecForm {
    /// All but `files` and `signers`, which take reading.
    pub fn of(spec: &Spec, is_discovered: bool) -> Self {
        let mut form =
            Self { path: spec.path.clone(), exists: true, settings: flatten(&spec.settings), ..Self::default() };
        form.criteria = spec.criteria.iter().chain(&spec.named).map(|criterion| CriterionForm::of(criterion)).collect();
        form.statements = statements(spec, &form.criteria);
        form.own_lists.clone_from(&spec.settings.own_lists);
        form.settings.extend(spec.risky_file().map(|_| ("risk".to_owned(), "high".into())));
        form.settings.extend(is_discovered.then(|| ("discovery".to_owned(), "finds it".into())));
        let cited: BTreeSet<_> =
            spec.criteria.iter().flat_map(|each| each.covers.iter().chain(&each.shift.lost)).collect();
        for catalog in spec.catalogs().chain(&spec.cited) {
            for definition in &catalog.definitions {
                let id = catalog.id_of(definition);
                let kind = if spec.answers_for(&id) { spec.kind_of(definition).name() } else { "other" };
                // Tasks and notes come and go, and ask for nothing.
                if kind != "other" || cited.contains(&id) {
                    let children = definition.children.iter().map(|child| &catalog.definitions[*child]);
                    let children =
                        children.filter(|child| !child.is_newer_form).map(|child| id_key(&child.id)).collect();
                    let (text, details) = (definition.text.clone(), definition.further_words());
                    form.ids.insert(
                        name_of(&id),
                        IdForm {
                            id: id.id.clone(),
                            kind: kind.to_owned(),
                            text,
                            details,
                            links: definition.links.clone(),
                            optional: definition.is_optional,
                            children,
                        },
                    );
                }
            }
        }
        form
    }

    /// The list of `own_lists` that a change of this name is about.
    pub fn own_list(&self, change: &str) -> Option<(&'static str, &Value)> {
        let (key, list) = self.own_lists.get_key_value(change.strip_prefix(&self.path)?.strip_prefix("::")?)?;
        Some((key, list))
    }

    pub fn gone(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    pub fn list(&self, setting: &str) -> Vec<&str> {
        self.settings.get(setting).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
    }

    /// The files that define its ids. One may come several times.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.ids.keys().filter_map(|name| Some(name.rsplit_once("::")?.0))
    }

    /// The folders that its criteria copy, and its protected files. None if it has neither.
    pub fn watched(&self) -> Option<Globs> {
        let copied = self.criteria.iter().filter_map(|criterion| criterion.keys.get("copy")?.as_str());
        let copied: Vec<String> = copied.map(glob_for).collect();
        let mut patterns: Vec<&str> = copied.iter().map(String::as_str).chain(self.list("protect")).collect();
        // One pattern that is no glob would switch off all the others.
        patterns.retain(|pattern| Globs::new(&[pattern]).is_ok());
        (!patterns.is_empty()).then(|| Globs::checked(&patterns))
    }

    /// The digest of each thing in it that can change on its own.
    pub fn subjects(&self) -> impl Iterator<Item = String> {
        let criteria = self.criteria.iter().map(CriterionForm::subject);
        let named = self.ids.iter().map(|each| subject(&each)).chain(self.settings.iter().map(|each| subject(&each)));
        criteria
            .chain(named)
            .chain(self.statements.iter().map(subject))
            .chain(self.files.iter().map(|each| subject(&each)))
    }
}

/// A glob for each folder that a name may stand for once its variables are filled in.
fn glob_for(folder: &str) -> String {
    const VARIABLE: char = '\0';
    let marked = substitute(folder, |_| Some(VARIABLE.to_string()));
    let plain = tidy(Path::new(&marked)).to_string_lossy().replace(['*', '[', ']', '{', '}'], "?");
    plain.split_once(VARIABLE).map_or(plain.clone(), |(start, _)| format!("{start}*"))
}

pub fn subject(part: &impl Serialize) -> String {
    digest_of(part)[..16].to_owned()
}

impl CriterionForm {
    /// The same wherever it stands, and whatever its number.
    pub fn subject(&self) -> String {
        let text = if self.check == "judge" { self.text.clone() } else { String::new() };
        subject(&Self { id: String::new(), text, ..self.clone() })
    }
}
