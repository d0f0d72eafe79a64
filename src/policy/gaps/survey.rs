//! Collects the gaps of one spec, less those that a waiver excuses.

use crate::model::text::{clip, tidy};
use crate::model::{Catalog, Code, Criterion, Definition, Gap, SETTINGS_FILE, Spec, Waiver, id_key};
use crate::policy::coverage::Coverage;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

/// What the rules need to know of the world outside the specs.
#[derive(Debug, Default)]
pub struct Surroundings {
    /// `YYYY-MM-DD`.
    pub today: String,
    /// The routes in `policy.pages`, or why they cannot be read.
    pub routes: Option<Result<Vec<String>, String>>,
    pub missing_documents: Vec<String>,
}

pub(super) struct Survey<'a> {
    pub spec: &'a Arc<Spec>,
    pub coverage: &'a Coverage,
    pub surroundings: &'a Surroundings,
    pub gaps: RefCell<Vec<Gap>>,
    /// The places of the waivers that excused a gap.
    pub used: RefCell<BTreeSet<usize>>,
}

/// What one rule asks of the criteria that cover an id.
pub(super) struct Need<'a> {
    pub rule: Code,
    pub lacks: &'a str,
    /// The keys of a block that would meet it.
    pub keys: &'a str,
    pub accepts: &'a dyn Fn(&Definition, &Criterion) -> bool,
}

impl Survey<'_> {
    /// Reports a gap unless the need is met or waived, and says which.
    pub fn require(&self, catalog: &Catalog, definition: &Definition, need: &Need<'_>) -> bool {
        let covers = |each: &Definition| self.coverage.of(&catalog.id_of(each));
        let is_met = |each: &Definition| {
            covers(each).iter().any(|cover| cover.can_fail && (need.accepts)(each, &cover.criterion))
        };
        // A waived child leaves no gap in its parent.
        let waived = RefCell::new(Vec::new());
        let is_closed = |each: &Definition| {
            let waiver =
                || self.waiver(need.rule, &each.id, &catalog.path).map(|index| waived.borrow_mut().push(index));
            is_met(each) || (each.id != definition.id && waiver().is_some())
        };
        if Coverage::holds(self.spec, catalog, definition, &is_met) {
            return true;
        }
        if Coverage::holds(self.spec, catalog, definition, &is_closed) {
            self.used.borrow_mut().extend(waived.take());
            return true;
        }
        let is_idle =
            covers(definition).iter().any(|cover| !cover.can_fail && (need.accepts)(definition, &cover.criterion));
        let id = &definition.id;
        let is_plain = self.is_plain(id, &catalog.path) && self.spec.catalogs().any(|each| each.path == catalog.path);
        let cited = if is_plain { id.clone() } else { format!("{}::{id}", link(&self.spec.path, &catalog.path)) };
        self.report(Gap {
            of: id.clone(),
            rule: need.rule,
            message: format!(
                "{id} has {}{}: {}",
                need.lacks,
                if is_idle { " that can fail" } else { "" },
                clip(&definition.text, 160)
            ),
            file: catalog.path.clone(),
            location: catalog.location.clone(),
            line: definition.line,
            spec: self.spec.path.clone(),
            block: Some(block(&format!(
                "covers: {}\n{}",
                serde_json::Value::from(cited).to_string().trim_matches('"'),
                need.keys
            ))),
        });
        false
    }

    pub fn at_spec(&self, rule: Code, of: &str, line: usize, message: String, keys: Option<&str>) {
        let (file, location) = (self.spec.path.clone(), self.spec.location.clone());
        self.report(Gap {
            of: of.to_owned(),
            rule,
            message,
            spec: file.clone(),
            file,
            location,
            line,
            block: keys.map(block),
        });
    }

    pub fn at_criterion(&self, rule: Code, criterion: &Criterion, what: &str) {
        self.at_spec(rule, &criterion.id, criterion.line(), format!("{} {what}", criterion.id), None);
    }

    fn report(&self, gap: Gap) {
        match self.waiver(gap.rule, &gap.of, &gap.file) {
            Some(index) => drop(self.used.borrow_mut().insert(index)),
            None => self.gaps.borrow_mut().push(gap),
        }
    }

    fn waiver(&self, rule: Code, of: &str, file: &str) -> Option<usize> {
        // A criterion is often named after its requirement, whose waiver is not about it.
        let is_namesake =
            matches!(rule, Code::UnanchoredJudge | Code::UnknownRoute) && self.spec.own.find(of).is_some();
        let applies = |waiver: &Waiver| {
            let (is_for_judge, target) =
                waiver.of.strip_prefix("judged ").map_or((false, waiver.of.as_str()), |id| (true, id.trim()));
            let (path, id) = target.rsplit_once("::").map_or((None, target), |(path, id)| (Some(path), id));
            let folder = Path::new(&waiver.file).parent().unwrap_or(Path::new(""));
            id_key(id) == id_key(of)
                && (!is_for_judge || rule == Code::Unjudged)
                && !waiver.has_expired(&self.surroundings.today)
                && match path {
                    Some(path) => tidy(&folder.join(path)) == Path::new(file),
                    None if waiver.file == SETTINGS_FILE => !self.coverage.is_ambiguous(id),
                    None => self.is_plain(id, file),
                }
        };
        self.spec.settings.waivers.iter().position(applies).filter(|_| rule != Code::PendingInDone && !is_namesake)
    }

    /// Whether this spec means the id in this file when it gives no path.
    fn is_plain(&self, id: &str, file: &str) -> bool {
        file == self.spec.path || self.spec.catalogs().all(|each| each.path == file || each.find(id).is_none())
    }
}

/// The path that leads from one file to another. Both are relative to the root.
fn link(from: &str, to: &str) -> String {
    let (from, to): (Vec<&str>, Vec<&str>) = (from.split('/').collect(), to.split('/').collect());
    let shared = from[..from.len() - 1].iter().zip(&to).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - 1 - shared) + &to[shared..].join("/")
}

/// A block to paste. Its command is no program, so that it stays red until someone writes the check.
fn block(keys: &str) -> String {
    let check = if keys.contains("judge:") { "" } else { "run: COMMAND-THAT-CHECKS-IT\n" };
    format!("```yaml criterion\n{keys}{check}```")
}
