//! The tools' arguments. Their doc comments become the schemas that an agent reads.

use crate::model::{Error, Result};
use crate::store::Finding;
use rmcp::model::JsonObject;
use rmcp::schemars::generate::SchemaSettings;
use rmcp::schemars::transform::RecursiveTransform;
use rmcp::schemars::{self, JsonSchema, Schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::num::NonZeroUsize;
use std::path::PathBuf;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct List {
    /// Files, folders, globs or PATH::ID, where ID may end in `*`. With none, every spec.
    pub paths: Vec<String>,
    /// Take only the criteria with one of these tags.
    pub tag: Vec<String>,
    /// Take only the criteria that cover one of these ids.
    pub covers: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    /// Files, folders, globs or PATH::ID, where ID may end in `*`. With none, every spec.
    pub paths: Vec<String>,
    /// Take only the criteria with one of these tags.
    pub tag: Vec<String>,
    /// Take only the criteria that cover one of these ids.
    pub covers: Vec<String>,
    /// How many criteria run at once; by default, the number of cores.
    pub jobs: Option<NonZeroUsize>,
    /// Start no further criterion after a failure.
    pub fail_fast: bool,
    /// Run the criteria that are marked pending, too.
    pub pending: bool,
    /// Run only the criteria that failed when they last ran.
    pub failed: bool,
    /// Keep the results in the ledger.
    pub record: bool,
    /// Keep the temporary folders of failures.
    pub keep: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lint {
    /// Files, folders or globs. With none, every spec.
    pub paths: Vec<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// Files, folders or globs. With none, every spec.
    pub paths: Vec<String>,
    /// Compare with the commit at which this branch left this git ref.
    pub base: Option<String>,
    /// Take only the specs that changed since `base`.
    pub changed: bool,
    /// Let stand the gaps and empty pending blocks that `base` already had.
    pub no_new_gaps: bool,
    /// Take only these ids or statements, with what is below them. With no paths either, those of the open goal.
    pub covers: Vec<String>,
    /// Keep the results in the ledger, and count this as an attempt.
    pub record: bool,
    /// How many criteria run at once; by default, the number of cores.
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Done {
    /// The specs. With none, those of the open goal, or else every spec.
    pub paths: Vec<String>,
    /// Compare with the commit at which this branch left this git ref.
    pub base: Option<String>,
    /// Override the verdict. It is refused unless a person has set `policy.agent-force: true`.
    pub force: bool,
    /// Why it is forced.
    pub reason: Option<String>,
    /// Your name, for the record.
    pub by: Option<String>,
    /// How many criteria run at once; by default, the number of cores.
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Results {
    /// One entry for each finding.
    #[schemars(length(min = 1))]
    pub results: Vec<Judgement>,
    /// Your name, for the record. A criterion with `independent: true` needs it.
    pub by: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Judgement {
    /// The criterion as PATH::ID, which is its `name` in list_criteria.
    pub name: String,
    /// What you found; `blocked` means that it cannot be checked here.
    pub status: Status,
    /// What you did and what you saw. A bare "looks good" is refused.
    pub detail: String,
    /// Which attempt this is, for the record.
    pub attempt: Option<u64>,
    /// Files as evidence. A visual criterion needs an image, unless its journey's screenshots were offered.
    #[serde(default)]
    pub artifacts: Vec<PathBuf>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    #[serde(alias = "passed")]
    Pass,
    Partial,
    #[serde(alias = "failed")]
    Fail,
    Blocked,
}

impl From<Status> for Finding {
    fn from(status: Status) -> Self {
        match status {
            Status::Pass => Self::Pass,
            Status::Partial => Self::Partial,
            Status::Fail => Self::Fail,
            Status::Blocked => Self::Blocked,
        }
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Goal {
    /// `show`, the default, takes no other argument.
    pub action: Action,
    /// The specs to pin.
    pub paths: Vec<String>,
    /// What the work is for, in a sentence.
    pub objective: Option<String>,
    /// Commands that must pass. With an objective, they need no spec.
    pub check: Vec<String>,
    /// Pin only these ids or statements of the specs, with what is below them.
    pub covers: Vec<String>,
    /// Your name, for the record.
    pub by: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    #[default]
    Show,
    Set,
}

/// The schema has no `$ref`, which some hosts cannot follow, and no `format` such as `uint`, of which Gemini CLI warns.
pub fn schema<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let settings = settings.with_transform(RecursiveTransform(|schema: &mut Schema| drop(schema.remove("format"))));
    let mut root = settings.into_generator().into_root_schema_for::<T>();
    let mut schema = std::mem::take(root.ensure_object());
    schema.retain(|key, _| key != "title" && key != "$schema");
    if let Some(Value::Object(properties)) = schema.get_mut("properties")
        && properties.contains_key("paths")
    {
        let path = schemars::json_schema!({"type": "string", "description": "One more entry of `paths`."});
        properties.insert("path".to_owned(), path.into());
    }
    schema
}

/// Reads a call's arguments. A null is no argument, and `path` joins `paths`.
pub fn read<T: DeserializeOwned + JsonSchema>(mut given: JsonObject) -> Result<T> {
    given.retain(|_, value| !value.is_null());
    if schema::<T>()["properties"].get("path").is_some() && given.keys().any(|key| key == "path" || key == "paths") {
        let values = ["paths", "path"].into_iter().filter_map(|key| given.remove(key));
        let paths = values.flat_map(|value| if let Value::Array(many) = value { many } else { vec![value] }).collect();
        given.insert("paths".to_owned(), paths);
    }
    serde_json::from_value(Value::Object(given)).map_err(|cause| Error::Usage(format!("wrong arguments: {cause}")))
}
