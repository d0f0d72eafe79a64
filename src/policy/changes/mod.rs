//! Classes each difference between two forms of a spec. When in doubt, the class is `Changed`.

mod criterion;
mod pairs;
mod settings;
mod statements;

use super::form::CriterionForm;
use super::order::{Reasons, describe, tighter_if, unstopped, words};
use super::spec_form::{IdForm, SpecForm, StatementForm, subject};
use crate::model::{Change, Class, id_key};
use pairs::{Sign, pair};
use serde_json::Value;
use std::collections::BTreeSet;

struct Comparison<'a> {
    old: &'a SpecForm,
    new: &'a SpecForm,
    changes: Vec<Change>,
}

/// For a spec that is new, `old` does not exist and holds the root's settings of that time.
pub fn compare(old: &SpecForm, new: &SpecForm) -> Vec<Change> {
    let mut comparison = Comparison { old, new, changes: Vec::new() };
    let pairs = comparison.pairs();
    comparison.criteria(&pairs);
    comparison.ids(&pairs);
    comparison.statements(&pairs);
    if new.exists {
        comparison.settings();
        comparison.files();
    }
    comparison.changes
}

/// The words of a paragraph keep the end of a box such as `[/]`, since digests are made of them. A tick changes nothing.
fn unboxed(paragraph: &str) -> &str {
    let is_mark = |mark: &str| !mark.contains(']') && crate::parse::checkbox(&format!("[{mark}]")).is_some();
    paragraph.split_once("] ").filter(|(mark, _)| is_mark(mark)).map_or(paragraph, |(_, words)| words)
}

fn name_of(statement: &StatementForm) -> String {
    format!("{}::{}", statement.file, id_key(&statement.id))
}

/// What a criterion covers, with the statement in which it stands.
fn covered(spec: &SpecForm, criterion: &CriterionForm) -> Vec<String> {
    let subject = criterion.subject();
    let around = spec.statements.iter().filter(|each| each.holds.contains(&subject));
    criterion.covers.iter().cloned().chain(around.map(name_of)).collect()
}

impl Comparison<'_> {
    fn push(
        &mut self,
        name: String,
        reasons: Reasons,
        sides: [Option<(String, String)>; 2],
        line: Option<usize>,
        concerns: Option<Vec<String>>,
    ) {
        let Some(class) = reasons.iter().map(|(class, _)| *class).max() else { return };
        let message = reasons.into_iter().map(|(_, reason)| reason).collect::<Vec<_>>().join("; ");
        let [(before, old), (after, new)] = sides.map(Option::unzip);
        let (before, after) = (before.unwrap_or_default(), after.unwrap_or_default());
        self.changes.push(Change {
            name,
            class,
            message,
            spec: self.new.path.clone(),
            line,
            before,
            after,
            subjects: [old, new],
            approved_by: None,
            concerns,
        });
    }

    /// Pairs old criteria with new ones, by the surest sign first, so that a renumbered `#2` is still itself.
    fn pairs(&self) -> Vec<Option<usize>> {
        let signs: [Sign<CriterionForm>; 5] = [
            |form| Some(form.subject()),
            |form| form.keys.get("id").map(Value::to_string),
            |form| Some(format!("{:?}{}", form.covers, criterion::command_of(form))),
            |form| Some(criterion::command_of(form)).filter(|_| form.check != "judge"),
            |form| form.id.split('#').next().map(str::to_owned),
        ];
        // A block that was empty has no command to go by.
        let filled: [Sign<CriterionForm>; 2] = [
            |form| (criterion::is_empty(form) && !form.covers.is_empty()).then(|| form.covers.join(" ")),
            |form| Some(form.covers.join(" ")),
        ];
        let mut signs = signs.map(|sign| [sign; 2]).to_vec();
        signs.insert(3, filled);
        pair(&self.old.criteria, &self.new.criteria, &signs)
    }

    fn criteria(&mut self, pairs: &[Option<usize>]) {
        let (old, new) = (self.old, self.new);
        let side = |form: &CriterionForm| (criterion::in_words(form), form.subject());
        for (form, partner) in new.criteria.iter().zip(pairs) {
            let before = partner.map(|index| &old.criteria[index]);
            let reasons = before.map_or_else(
                || vec![(Class::Added, "a new criterion".to_owned())],
                |before| criterion::compare(before, form),
            );
            if !reasons.is_empty() {
                // A new criterion waits for nobody, and a new spec may have thousands.
                let concerns = before.map(|before| [covered(old, before), covered(new, form)].concat());
                self.push(
                    format!("{}::{}", new.path, form.id),
                    reasons,
                    [before.map(side), Some(side(form))],
                    Some(form.line),
                    concerns,
                );
            }
        }
        let paired: BTreeSet<usize> = pairs.iter().flatten().copied().collect();
        let how = if new.exists {
            "the criterion was removed"
        } else {
            "its spec was deleted or renamed, or is no spec any more"
        };
        for (_, form) in old.criteria.iter().enumerate().filter(|(index, _)| !paired.contains(index)) {
            self.push(
                format!("{}::{}", old.path, form.id),
                vec![(Class::Loosened, how.to_owned())],
                [Some(side(form)), None],
                None,
                Some(covered(old, form)),
            );
        }
    }

    fn ids(&mut self, pairs: &[Option<usize>]) {
        let (old, new) = (self.old, self.new);
        // The paragraph before a criterion comes, goes and moves with it.
        let texts =
            |form: &'_ SpecForm| form.criteria.iter().map(|criterion| criterion.text.clone()).collect::<BTreeSet<_>>();
        let (old_texts, new_texts) = (texts(old), texts(new));
        let added = new.criteria.iter().zip(pairs).filter(|(_, partner)| partner.is_none());
        let added_texts: BTreeSet<String> = added.map(|(criterion, _)| criterion.text.clone()).collect();
        let is_lead = |texts: &BTreeSet<String>, paragraph: &String| {
            texts.contains(paragraph) || texts.iter().any(|text| text.ends_with(paragraph.as_str()))
        };
        for name in old.ids.keys().chain(new.ids.keys()).collect::<BTreeSet<_>>() {
            let (before, after) = (old.ids.get(name), new.ids.get(name));
            let is_due = |id: Option<&IdForm>| id.is_some_and(|id| id.kind != "other");
            let mut reasons = Reasons::new();
            match (is_due(before), is_due(after)) {
                (true, false) => reasons
                    .push((Class::Loosened, "the requirement was removed, or needs no criterion any more".to_owned())),
                (false, true) => reasons.push((Class::Added, "a new requirement".to_owned())),
                _ => {}
            }
            if let (Some(before), Some(after)) = (before, after) {
                let has_moved = |paragraph: &String| is_lead(&old_texts, paragraph) && is_lead(&new_texts, paragraph);
                let [had, has] =
                    [before, after].map(|id| id.details.iter().map(|each| unboxed(each)).collect::<BTreeSet<_>>());
                let has_lost =
                    before.details.iter().any(|paragraph| !has.contains(unboxed(paragraph)) && !has_moved(paragraph));
                let has_gained = after.details.iter().any(|paragraph| {
                    !had.contains(unboxed(paragraph)) && !has_moved(paragraph) && !is_lead(&added_texts, paragraph)
                });
                // A further link takes nothing away, and the text of a new criterion may hold one.
                let has_lost_link = before.links.iter().any(|link| !after.links.contains(link));
                reasons.extend(
                    (unstopped(&before.text) != unstopped(&after.text) || has_lost || has_gained || has_lost_link)
                        .then(|| (Class::Changed, "its words changed".to_owned())),
                );
                reasons.extend(
                    (before.optional != after.optional)
                        .then(|| (tighter_if(before.optional), "its priority changed".to_owned())),
                );
                reasons.extend(
                    (reasons.is_empty() && before.kind != after.kind)
                        .then(|| (Class::Changed, format!("it is now of the kind {}", after.kind))),
                );
                let has_let_go = before.children.iter().any(|child| {
                    !after.children.contains(child) && new.ids.keys().any(|name| name.ends_with(&format!("::{child}")))
                });
                let has_adopted = before.children.is_empty()
                    && after
                        .children
                        .iter()
                        .any(|child| old.ids.keys().any(|name| name.ends_with(&format!("::{child}"))));
                reasons.extend(
                    (is_due(Some(before)) && (has_let_go || has_adopted))
                        .then(|| (Class::Changed, "other ids stand under its heading".to_owned())),
                );
            }
            let side = |id: &IdForm| {
                (
                    [&id.text].into_iter().chain(&id.details).chain(&id.links).cloned().collect::<Vec<_>>().join("\n"),
                    subject(&(name, id)),
                )
            };
            let shown = format!(
                "{}::{}",
                name.rsplit_once("::").map_or("", |(file, _)| file),
                after.or(before).map_or("", |id| &id.id)
            );
            self.push(shown, reasons, [before.map(side), after.map(side)], None, Some(vec![name.clone()]));
        }
    }

    fn statements(&mut self, pairs: &[Option<usize>]) {
        for statements::Difference { sides, reasons } in statements::compare(self.old, self.new, pairs) {
            let name = sides[1].or(sides[0]).map(|form| format!("{}::{}", form.file, form.id)).unwrap_or_default();
            let side = |form: &StatementForm| (form.text.clone(), subject(form));
            let concerns = sides.into_iter().flatten().map(name_of).collect();
            self.push(name, reasons, sides.map(|form| form.map(side)), None, Some(concerns));
        }
    }

    fn settings(&mut self) {
        let (old, new) = (self.old, self.new);
        for name in old.settings.keys().chain(new.settings.keys()).collect::<BTreeSet<_>>() {
            let (before, after) = (old.settings.get(name), new.settings.get(name));
            let class = if before == after { None } else { settings::classify(name, before, after) };
            // A new spec may run as it likes, but not under laxer rules than its root had.
            let is_rule = settings::is_rule(name) || (name.starts_with("suites.") && before.is_some());
            let class = class.filter(|class| old.exists || (*class >= Class::Changed && is_rule));
            let reason = if name == "discovery" && after.is_none() {
                "the spec is now ignored or excluded".to_owned()
            } else {
                describe(name, before, after)
            };
            let side = |value: &Value| (words(value), subject(&(name, value)));
            self.push(
                format!("{}::{name}", new.path),
                class.map(|class| (class, reason)).into_iter().collect(),
                [before.map(side), after.map(side)],
                None,
                None,
            );
        }
    }

    fn files(&mut self) {
        let (old, new) = (self.old, self.new);
        let (was_watched, is_watched) = (old.watched().unwrap_or_default(), new.watched().unwrap_or_default());
        for path in old.files.keys().chain(new.files.keys()).collect::<BTreeSet<_>>() {
            let (before, after) = (old.files.get(path), new.files.get(path));
            // A file that comes or goes with the criterion or the glob that names it is seen there.
            let what = match (before, after) {
                (Some(before), Some(after)) if before != after => "changed",
                (None, Some(_)) if was_watched.matches(path) => "is new",
                (Some(_), None) if is_watched.matches(path) => "is gone",
                _ => continue,
            };
            let side = |digest: &String| (String::new(), subject(&(path, digest)));
            self.push(
                path.clone(),
                vec![(Class::Changed, format!("a file that {} depends on {what}", new.path))],
                [before.map(side), after.map(side)],
                None,
                None,
            );
        }
    }
}
