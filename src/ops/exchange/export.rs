//! One spec as `rubric.json` and `e2e-cases.json`.

use super::words::{defining, definitions};
use super::{CATEGORIES, Exchanged, JOURNEYS, KEPT, MINIMUMS, Object, RUBRIC, fields, listed, text_of, theirs};
use crate::model::text::count;
use crate::model::{Catalog, Code, Definition, Diagnostic, Error, Kind, Result, Spec, locate};
use crate::project::Workspace;
use crate::project::tree::{Disk, read_text};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;

pub fn export(workspace: &Workspace, path: &str, folder: &Path) -> Result<Exchanged> {
    let selection = workspace.select(&[path.to_owned()])?;
    let spec = match &selection.chosen[..] {
        [only] if only.wanted.iter().all(|wanted| wanted.id.is_none()) => &only.spec,
        _ => return Err(Error::Usage(format!("export takes one whole spec, and `{path}` is not that"))),
    };
    if spec.is_invalid() {
        return Err(Error::Invalid(spec.diagnostics.clone()));
    }
    if spec.criteria.is_empty() {
        return Err(Error::Usage(format!("{} has no criterion to export", spec.path)));
    }
    let imported = kept_by_import(spec);
    let stem = spec.path.rsplit('/').next().and_then(|name| name.split('.').next());
    let mut rubric =
        imported.clone().map_or_else(|| json!({"version": 1, "feature": stem, "layerWeights": true}), Value::from);
    let kept = rubric.get("requirements").cloned().unwrap_or_default();
    let name_of = |id: &str| kept[id]["id"].as_str().unwrap_or(id).to_owned();

    let mut losses = Vec::new();
    add_settings(&mut rubric, spec, imported.is_some(), &name_of, &mut losses);
    let requirements = spec.duties().filter(|(_, found)| spec.kind_of(found) == Kind::Requirement);
    let mut documents = HashMap::new();
    rubric["requirements"] = requirements
        .map(|(catalog, found)| {
            let whole = documents.entry(&catalog.path).or_insert_with(|| {
                Catalog::new(&catalog.path, definitions(&read_text(&Disk, &catalog.location).unwrap_or_default()))
            });
            requirement(whole.find(&found.id).unwrap_or(found), &kept[&found.id])
        })
        .collect();
    let (mut items, mut journeys) = (Vec::new(), Vec::new());
    for criterion in &spec.criteria {
        let mut fields = fields::of(criterion, spec, &name_of);
        if imported.is_none() && fields.leans_on_guards() {
            fields.losses.push("a plain shell passes its command although an early part of it fails".to_owned());
        }
        losses.extend(
            (!fields.losses.is_empty())
                .then(|| (criterion.line(), format!("{}: {}", criterion.id, fields.losses.join("; ")))),
        );
        if criterion.options.journey.is_some() { &mut journeys } else { &mut items }.push(fields.object);
    }
    let text = format!(
        "Wrote {} to {}, and {} to {}\n",
        count(items.len(), "item"),
        folder.join(RUBRIC).display(),
        count(journeys.len(), "journey"),
        folder.join(JOURNEYS).display()
    );
    rubric["items"] = items.into();
    write(&workspace.current.join(folder), [(RUBRIC, rubric), (JOURNEYS, journeys.into())])?;

    let mut diagnostics: Vec<_> =
        losses.into_iter().map(|(line, loss)| Diagnostic::warning(Code::NotExported, line, loss)).collect();
    locate(&mut diagnostics, &spec.path, &spec.location, &spec.text);
    Ok(Exchanged { text, diagnostics })
}

fn kept_by_import(spec: &Spec) -> Option<Object> {
    let mut lines = spec.text.lines();
    lines.next().filter(|line| line.trim_end() == "---")?;
    let front: Vec<&str> = lines.take_while(|line| line.trim_end() != "---").collect();
    serde_yaml::from_str::<Value>(&front.join("\n")).ok()?.get(KEPT)?.as_object().cloned()
}

fn requirement(definition: &Definition, kept: &Value) -> Value {
    let words = [std::slice::from_ref(&definition.text), &definition.details].concat().join("\n\n");
    let mut fields = json!({"id": definition.id, "description": words});
    for (field, value) in kept.as_object().into_iter().flatten() {
        // The exact words hold for as long as the heading is the one that was made of them.
        let is_current = || {
            defining("##", &definition.id, value.as_str().unwrap_or_default()).is_some_and(|made| made.read == words)
        };
        if field != "description" || is_current() {
            fields[field] = value.clone();
        }
    }
    fields
}

/// The object under `field`, made if need be.
fn object<'a>(parent: &'a mut Value, field: &str) -> &'a mut Value {
    if !parent[field].is_object() {
        parent[field] = json!({});
    }
    &mut parent[field]
}

fn add_settings(
    rubric: &mut Value,
    spec: &Spec,
    is_imported: bool,
    name_of: &dyn Fn(&str) -> String,
    losses: &mut Vec<(usize, String)>,
) {
    let settings = &spec.settings;
    let mut lose = |key: &str, what: String| {
        losses.push((settings.own_lines.get(key).copied().unwrap_or(1), format!("{what} is left out")))
    };
    // The profile's figures stand in for those that an imported rubric never had.
    let policy = if is_imported { settings.stated_policy.clone() } else { settings.full_policy() };
    for (key, field, spellings) in [("layers", "policy", MINIMUMS), ("journeys", "e2eCategories", CATEGORIES)] {
        for (name, least) in policy.counts(key).unwrap_or_default() {
            match theirs(spellings, &name) {
                Some(name) => object(rubric, field)[name] = least.into(),
                None => lose("policy", format!("the least number of `{name}` criteria")),
            }
        }
    }
    for key in ["min-score", "max-iterations", "documents"].into_iter().filter(|key| settings.stated_policy.has(key)) {
        lose("policy", format!("the policy `{key}`"));
    }
    for key in ["prepare", "path", "shell", "scope", "out-of-scope"].into_iter().filter(|key| settings.written.has(key))
    {
        lose(key, format!("the setting `{key}`"));
    }
    spec.named.iter().for_each(|check| lose("checks", format!("the named check `{}`", check.id)));

    let kept = listed(rubric.get("qualityWaivers")).to_vec();
    let mut waivers = Vec::new();
    for waiver in settings.waivers.iter().filter(|waiver| !waiver.has_expired(&crate::sys::now())) {
        if let Some(category) = theirs(CATEGORIES, &waiver.of) {
            object(object(rubric, "e2eCategories"), "na")[category] = waiver.reason.clone().into();
        } else if let Some(id) = waiver.of.strip_prefix("judged ").map(|id| name_of(id.trim())) {
            let before =
                kept.iter().filter_map(Value::as_object).find(|fields| text_of(fields, "requirement") == Some(&id));
            let mut fields = before.cloned().unwrap_or_default();
            fields.extend([("requirement".to_owned(), id.into()), ("reason".to_owned(), waiver.reason.clone().into())]);
            waivers.push(fields);
        } else {
            lose("waivers", format!("the waiver of {}", waiver.of));
            continue;
        }
        if waiver.until.is_some() {
            lose("waivers", format!("the last day of the waiver of {}", waiver.of));
        }
    }
    if !(waivers.is_empty() && kept.is_empty()) {
        rubric["qualityWaivers"] = waivers.into();
    }
}

/// Both files are read first, so that one which cannot be replaced is found before the other changes.
fn write(folder: &Path, files: [(&str, Value); 2]) -> Result<()> {
    let mut ready = Vec::new();
    for (name, value) in files {
        let file = folder.join(name);
        if file.metadata().is_ok_and(|about| about.permissions().readonly()) {
            return Err(Error::io("write", &file, "it is read-only"));
        }
        let before = match std::fs::read(&file) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(Error::io("write", &file, cause)),
            read => read.ok(),
        };
        ready.push((file, before, format!("{value:#}\n")));
    }
    ready.into_iter().try_for_each(|(file, before, text)| {
        crate::sys::files::replace(&file, before.as_deref(), text.as_bytes())
            .map_err(|cause| Error::io("write", &file, cause))
    })
}
