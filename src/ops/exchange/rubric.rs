//! A rubric and the files beside it, as one spec that needs none of the documents.

use super::entry::Entry;
use super::input::Input;
use super::words::{defining, escaped, yaml};
use super::{CATEGORIES, Exchanged, JOURNEYS, KEPT, MINIMUMS, Object, first_error, listed, ours, text_of};
use crate::model::text::squeeze;
use crate::model::{Code, Definition, Diagnostic, Kind, Result, id_key, id_prefix};
use crate::parse::spelling::{id_at, mentions};
use crate::project::Workspace;
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::Path;

const ANCHORS: [(Kind, &str); 3] =
    [(Kind::Reference, "References"), (Kind::Risk, "Red lines"), (Kind::AntiPattern, "Anti-patterns")];

/// An id of the spec.
struct Section {
    id: String,
    /// As the rubric has it, which need not be an id to specrun.
    original: String,
    kind: Kind,
    /// Its definition, then its criteria.
    text: String,
}

#[derive(Default)]
struct Draft {
    sections: Vec<Section>,
    /// The criteria that belong to no requirement.
    strays: String,
    criteria: HashSet<String>,
    /// By id, what a requirement's heading cannot hold.
    kept_requirements: Object,
    diagnostics: Vec<Diagnostic>,
}

pub fn import(workspace: &Workspace, path: &str) -> Result<Exchanged> {
    let location = workspace.locate(path);
    let beside = |name: &str| {
        let file = location.with_file_name(name);
        file.exists().then(|| Input::read(&file, &workspace.current)).transpose()
    };
    let input = Input::read(&location, &workspace.current)?;
    let mut rubric = input.json()?.as_object().cloned().unwrap_or_default();
    let items = rubric
        .shift_remove("items")
        .ok_or_else(|| input.refuse("", "this is no rubric: it has no `items`".to_owned()))?;
    let requirements = input.entries("requirements", &rubric.shift_remove("requirements").unwrap_or(json!([])))?;

    let mut draft = Draft::default();
    draft.add_requirements(requirements, beside("prd.md")?.as_ref(), &input)?;
    for found in definitions(beside("vision.md")?.as_ref()) {
        if ANCHORS.iter().any(|(kind, _)| *kind == found.kind) {
            draft.add_anchor(&found.id, found.kind, &[&[found.text][..], &found.details].concat().join(" "));
        }
    }
    for item in input.entries("items", &items)? {
        draft.add_criterion(item, Entry::item, "requirement", &input)?;
    }
    if let Some(cases) = beside(JOURNEYS)? {
        let journeys = Some(cases.json()?)
            .filter(Value::is_array)
            .ok_or_else(|| cases.refuse("", "this file must be a bare list of journeys".to_owned()))?;
        for journey in cases.entries("journeys", &journeys)? {
            draft.add_criterion(journey, Entry::journey, "mapsTo", &cases)?;
        }
    }
    if rubric.get("layerWeights").is_some_and(|weights| *weights != true) {
        let message = "specrun always weighs the layers 0.40, 0.25, 0.20 and 0.15".to_owned();
        draft.diagnostics.push(input.warning(Code::NotImported, "layerWeights", message));
    }
    if rubric.get("policy").is_some_and(|policy| policy.get("minScore").is_some()) {
        let message = "the policy's `minScore` is not read: set `min-score` in the spec".to_owned();
        draft.diagnostics.push(input.warning(Code::NotImported, "minScore", message));
    }
    let pages = location.with_file_name("pages.json");
    let root = workspace.project()?.root.clone();
    let settings = draft.settings(&mut rubric, pages.is_file().then_some(&pages), &root);
    let text = draft.render(settings, rubric);
    match first_error(&text) {
        Some(cause) => Err(input.refuse("", format!("this gives no valid spec: {cause}"))),
        None => Ok(Exchanged { text, diagnostics: draft.diagnostics }),
    }
}

fn definitions(document: Option<&Input>) -> Vec<Definition> {
    document.map(|document| super::words::definitions(&document.text)).unwrap_or_default()
}

impl Draft {
    fn find(&self, id: &str) -> Option<usize> {
        self.sections.iter().position(|section| id_key(&section.original) == id_key(id))
    }

    fn add_requirements(&mut self, mut all: Vec<Object>, prd: Option<&Input>, input: &Input) -> Result<()> {
        let id_of = |fields: &Object| text_of(fields, "id").unwrap_or_default().to_owned();
        for found in definitions(prd).into_iter().filter(|found| found.kind == Kind::Requirement) {
            let own = all.iter().find(|fields| id_key(&id_of(fields)) == id_key(&found.id));
            let message = match own.map(|fields| text_of(fields, "description").unwrap_or_default()) {
                Some(words) if squeeze(words) == found.text => continue,
                Some(_) => format!("prd.md words {} otherwise; the spec has the rubric's words", found.id),
                None => {
                    all.extend(json!({"id": found.id, "description": found.text}).as_object().cloned());
                    format!("{} is in prd.md and not in the rubric; the spec has it too", found.id)
                }
            };
            self.diagnostics.push(input.warning(Code::PrdDiffers, &found.id, message));
        }
        let taken: HashSet<String> = all.iter().map(|fields| id_key(&id_of(fields))).collect();
        let mut spare = (1..).map(|number| format!("REQ-{number}")).filter(|id| !taken.contains(id));
        for mut fields in all {
            let (original, words) = (id_of(&fields), text_of(&fields, "description").unwrap_or_default().to_owned());
            if self.find(&original).is_some() {
                return Err(input.refuse(&original, format!("two requirements have the id `{original}`")));
            }
            let mut names = std::iter::once(original.clone()).filter(|id| id_at(id) == Some(id)).chain(&mut spare);
            let Some((heading, id)) = names.find_map(|id| Some((defining("##", &id, &words)?, id))) else { continue };
            fields.retain(|field, value| {
                !(field == "id" && *value == id || field == "description" && *value == heading.read)
            });
            if id != original {
                let message = format!("`{original}` is no id to specrun, so the spec calls it {id}");
                self.diagnostics.push(input.warning(Code::Renamed, &original, message));
            }
            self.kept_requirements.extend((!fields.is_empty()).then(|| (id.clone(), fields.into())));
            self.sections.push(Section { id, original, kind: Kind::Requirement, text: heading.line + "\n" });
        }
        Ok(())
    }

    fn add_anchor(&mut self, id: &str, kind: Kind, words: &str) -> Option<usize> {
        let is_free = id_at(id) == Some(id) && self.sections.iter().all(|section| id_key(&section.id) != id_key(id));
        let text = defining("-", id, words).filter(|_| is_free)?.line;
        self.sections.push(Section { id: id.to_owned(), original: id.to_owned(), kind, text });
        Some(self.sections.len() - 1)
    }

    /// An anchor that no vision.md defines is defined without words, so that it can be covered.
    fn anchor(&mut self, id: &str, input: &Input) -> Option<usize> {
        self.find(id).or_else(|| {
            let kind = Kind::of_prefix(id_prefix(id));
            let place = self.add_anchor(
                id,
                if matches!(kind, Kind::Other | Kind::Requirement) { Kind::Reference } else { kind },
                "",
            )?;
            let warning =
                input.warning(Code::Undescribed, id, format!("no vision.md beside the rubric describes {id}"));
            self.diagnostics.push(warning.hint("write its words into the spec"));
            Some(place)
        })
    }

    /// `link` is the field that names its requirement.
    fn add_criterion(
        &mut self,
        fields: Object,
        convert: fn(Object) -> std::result::Result<Entry, String>,
        link: &str,
        input: &Input,
    ) -> Result<()> {
        let id = text_of(&fields, "id").unwrap_or_default().to_owned();
        if !self.criteria.insert(id.trim().to_owned()) {
            return Err(input.refuse(&id, format!("two entries have the id `{id}`")));
        }
        let mut entry =
            convert(fields.clone()).map_err(|cause| input.refuse(&id, format!("{id} cannot be imported: {cause}")))?;
        if let Some(cause) = text_of(&entry.keys, "pending") {
            let warning = input.warning(Code::Pending, &id, format!("{id} cannot be run, so it is pending: {cause}"));
            self.diagnostics.push(warning.hint("give it a check in the spec; its fields are under `meta`"));
        }
        self.diagnostics
            .extend(entry.doubt().map(|doubt| input.warning(Code::NotImported, &id, format!("{id}: {doubt}"))));
        let mut covered = Vec::new();
        for field in [link, "anchor"] {
            for value in listed(fields.get(field)) {
                let name = value.as_str().unwrap_or_default();
                let Some(place) = (if field == link { self.find(name) } else { self.anchor(name, input) }) else {
                    let message = format!("{id} does not cover its `{field}`, since nothing defines {value}");
                    self.diagnostics.push(input.warning(Code::NotImported, &id, message));
                    continue;
                };
                covered.push(place);
                // Export finds these two again from what the criterion covers.
                let Section { original, kind, .. } = &self.sections[place];
                let is_found_again = match kind {
                    Kind::Requirement => field == link,
                    _ => field != link && link == "requirement" && entry.keys.contains_key("judge"),
                };
                if is_found_again && fields[field] == **original {
                    entry.rest.shift_remove(field);
                }
            }
        }
        if text_of(&entry.keys, "level") == Some("pitfall") {
            let named = mentions(text_of(&fields, "description").unwrap_or_default());
            let risks = named.filter(|id| matches!(Kind::of_prefix(id_prefix(id)), Kind::Risk | Kind::AntiPattern));
            covered.extend(risks.filter_map(|id| self.anchor(id, input)));
        }
        let home = covered.iter().copied().find(|place| self.sections[*place].kind == Kind::Requirement);
        let mut seen: HashSet<usize> = home.into_iter().collect();
        entry.cover(
            covered
                .into_iter()
                .filter(|place| seen.insert(*place))
                .map(|place| self.sections[place].id.clone())
                .collect(),
        );
        home.map_or(&mut self.strays, |place| &mut self.sections[place].text).push_str(&entry.block());
        Ok(())
    }

    /// Takes out of the rubric what settings can say.
    fn settings(&self, rubric: &mut Object, pages: Option<&std::path::PathBuf>, root: &Path) -> Object {
        let mut policy = Object::from_iter([("profile".to_owned(), "rubric".into())]);
        for (field, key, spellings) in [("policy", "layers", MINIMUMS), ("e2eCategories", "journeys", CATEGORIES)] {
            let counts = take_from(rubric.get_mut(field), |name, value| {
                Some((ours(spellings, name)?.to_owned(), Value::from(value.as_u64()?)))
            });
            policy.extend((!counts.is_empty()).then(|| (key.to_owned(), Object::from_iter(counts).into())));
        }
        policy.extend(pages.map(|file| ("pages".to_owned(), crate::sys::files::relative(file, root).into())));

        let waiver = |of: &str, reason: &Value| {
            let reason = reason.as_str().filter(|reason| !reason.trim().is_empty())?;
            Some(json!({"of": of, "reason": reason, "by": "import"}))
        };
        let mut waivers = Vec::new();
        if let Some(Value::Array(all)) = rubric.get_mut("qualityWaivers") {
            all.retain(|each| {
                let place = each["requirement"].as_str().and_then(|id| self.find(id));
                let made =
                    place.and_then(|place| waiver(&format!("judged {}", self.sections[place].id), &each["reason"]));
                let is_whole = made.is_some() && each.as_object().is_some_and(|fields| fields.len() == 2);
                waivers.extend(made);
                !is_whole
            });
        }
        if let Some(Value::Object(categories)) = rubric.get_mut("e2eCategories") {
            waivers.extend(take_from(categories.get_mut("na"), |name, reason| waiver(ours(CATEGORIES, name)?, reason)));
            categories.retain(|name, value| name != "na" || *value != json!({}));
        }
        let is_spent = |value: &Value| *value == json!({}) || *value == json!([]);
        rubric.retain(|name, value| {
            !(["policy", "e2eCategories", "qualityWaivers"].contains(&name.as_str()) && is_spent(value))
        });

        let unknown = self.sections.iter().filter(|section| Kind::of_prefix(id_prefix(&section.id)) == Kind::Other);
        let ids: Object =
            unknown.map(|section| (id_prefix(&section.id).to_owned(), section.kind.name().into())).collect();
        let all = [("policy", policy.into()), ("ids", ids.into()), ("waivers", waivers.into())];
        all.into_iter().filter(|(_, value)| !is_spent(value)).map(|(key, value)| (key.to_owned(), value)).collect()
    }

    fn render(&self, settings: Object, mut kept: Object) -> String {
        let title = escaped(text_of(&kept, "feature").unwrap_or("an imported rubric"));
        if !self.kept_requirements.is_empty() {
            kept.insert("requirements".to_owned(), self.kept_requirements.clone().into());
        }
        let kept = yaml(&Object::from_iter([(KEPT.to_owned(), kept.into())]), "");
        // The title starts with a word of ours, so that no name can make it a definition.
        let mut text = format!("---\nspecrun:\n{}{kept}---\n\n# Acceptance of {title}\n\n", yaml(&settings, "  "));
        let of_kind = |kind: Kind| -> String {
            self.sections.iter().filter(|section| section.kind == kind).map(|section| section.text.as_str()).collect()
        };
        for (kind, heading) in ANCHORS {
            text.extend(
                Some(of_kind(kind)).filter(|list| !list.is_empty()).map(|list| format!("## {heading}\n\n{list}\n")),
            );
        }
        text += &of_kind(Kind::Requirement);
        text.extend((!self.strays.is_empty()).then(|| format!("## Further criteria\n\n{}", self.strays)));
        text.trim_end().to_owned() + "\n"
    }
}

/// Removes the fields of an object that `convert` has a use for.
fn take_from<T>(object: Option<&mut Value>, convert: impl Fn(&str, &Value) -> Option<T>) -> Vec<T> {
    let mut taken = Vec::new();
    if let Some(Value::Object(fields)) = object {
        fields.retain(|name, value| convert(name, value).map(|made| taken.push(made)).is_none());
    }
    taken
}
