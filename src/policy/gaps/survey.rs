//! Collects the gaps of one spec, less those that a waiver excuses.

use crate::model::text::{clip, tidy};
use crate::model::{
    Catalog, Code, Criterion, Definition, Gap, SETTINGS_FILE, Spec, Statement, Waiver, claimants, id_key, split_path,
};
use crate::policy::coverage::{Cover, Coverage};
use crate::policy::need::{Need, is_optional};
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

/// An id or a statement, as a gap tells of it.
struct Subject<'a> {
    catalog: &'a Catalog,
    id: &'a str,
    line: usize,
    text: &'a str,
    is_optional: bool,
    covers: &'a [Cover],
}

impl Survey<'_> {
    /// Reports a gap unless the need is met or waived, and says which.
    pub fn require(&self, catalog: &Catalog, definition: &Definition, need: Need) -> bool {
        let covers = |each: &Definition| self.coverage.of(&catalog.id_of(each));
        let is_met = |each: &Definition| need.is_met(each.is_optional, covers(each));
        // A waived child leaves no gap in its parent, and nor do statements that are all waived.
        let waived = RefCell::new(Vec::new());
        let is_closed = |each: &Definition| {
            let own = || self.waiver(need.rule(), &each.id, &catalog.path).filter(|_| each.id != definition.id);
            let waivers = || own().map(|index| vec![index]).or_else(|| self.waivers_below(catalog, each, need));
            is_met(each) || waivers().map(|indices| waived.borrow_mut().extend(indices)).is_some()
        };
        if Coverage::holds(self.spec, catalog, definition, &is_met) {
            return true;
        }
        if Coverage::holds(self.spec, catalog, definition, &is_closed) {
            self.used.borrow_mut().extend(waived.take());
            return true;
        }
        let Definition { id, line, text, is_optional, .. } = definition;
        let subject = Subject { catalog, id, line: *line, text, is_optional: *is_optional, covers: covers(definition) };
        self.report(self.gap(&subject, need, need.rule()));
        false
    }

    /// The same for a statement, which the waiver of its parent excuses too.
    pub fn require_of_statement(&self, catalog: &Catalog, place: usize, need: Need) -> bool {
        let (statement, covers) = (&catalog.statements[place], self.coverage.of_statement(catalog, place));
        let is_optional = is_optional(catalog, statement);
        if need.is_met(is_optional, covers) {
            return true;
        }
        let of_parent = || self.waiver(need.rule(), &statement.of, &catalog.path);
        if let Some(index) = self.statement_waiver(catalog, statement, need).or_else(of_parent) {
            self.used.borrow_mut().insert(index);
        } else {
            let Statement { id, line, text, .. } = statement;
            let rule = if need == Need::Must { Code::UncoveredStatement } else { need.rule() };
            let subject = Subject { catalog, id, line: *line, text, is_optional, covers };
            self.gaps.borrow_mut().push(self.gap(&subject, need, rule));
        }
        false
    }

    fn statement_waiver(&self, catalog: &Catalog, statement: &Statement, need: Need) -> Option<usize> {
        let mut names = std::iter::once(&statement.id).chain(&statement.alias);
        names.find_map(|name| self.waiver(need.rule(), name, &catalog.path))
    }

    /// The waivers of an id's statements, if it has some and each is waived.
    fn waivers_below(&self, catalog: &Catalog, definition: &Definition, need: Need) -> Option<Vec<usize>> {
        let waivers = catalog
            .places_below(definition)
            .iter()
            .map(|place| self.statement_waiver(catalog, &catalog.statements[*place], need));
        waivers.collect::<Option<Vec<usize>>>().filter(|waivers| !waivers.is_empty())
    }

    fn gap(&self, subject: &Subject<'_>, need: Need, rule: Code) -> Gap {
        let Subject { catalog, id, is_optional, .. } = *subject;
        let is_idle = subject.covers.iter().any(|cover| !cover.can_fail && need.accepts(is_optional, &cover.criterion));
        let is_plain = self.is_plain(id, &catalog.path) && self.spec.catalogs().any(|each| each.path == catalog.path);
        let cited = if is_plain { id.to_owned() } else { format!("{}::{id}", link(&self.spec.path, &catalog.path)) };
        Gap {
            of: id.to_owned(),
            rule,
            message: format!(
                "{id} has {}{}: {}",
                need.lack(is_optional),
                if is_idle { " that can fail" } else { "" },
                clip(subject.text, 160)
            ),
            file: catalog.path.clone(),
            location: catalog.location.clone(),
            line: subject.line,
            spec: self.spec.path.clone(),
            block: Some(block(&format!(
                "covers: {}\n{}",
                serde_json::Value::from(cited).to_string().trim_matches('"'),
                need.keys()
            ))),
        }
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
        self.spec.settings.waivers.first()?;
        // A criterion is often named after its requirement, whose waiver is not about it.
        let is_namesake =
            matches!(rule, Code::UnanchoredJudge | Code::UnknownRoute) && self.spec.own.find(of).is_some();
        let catalog = self.spec.duty_catalogs().find(|catalog| catalog.path == file);
        let alias = catalog.and_then(|catalog| catalog.find(of)?.alias.as_deref());
        let applies = |waiver: &Waiver| {
            let (is_for_judge, target) =
                waiver.of.strip_prefix("judged ").map_or((false, waiver.of.as_str()), |id| (true, id.trim()));
            let (path, id) = split_path(target);
            let folder = Path::new(&waiver.file).parent().unwrap_or(Path::new(""));
            (id_key(id) == id_key(of) || alias.is_some_and(|alias| id_key(id) == id_key(alias)))
                && (!is_for_judge || rule == Code::Unjudged)
                && !waiver.has_expired(&self.surroundings.today)
                && match path {
                    Some(path) => tidy(&folder.join(path)) == Path::new(file),
                    None if waiver.file == SETTINGS_FILE => self.coverage.is_only_in(id, file),
                    None => self.is_plain(id, file),
                }
        };
        self.spec.settings.waivers.iter().position(applies).filter(|_| rule != Code::PendingInDone && !is_namesake)
    }

    /// Whether this spec means the id in this file when it gives no path.
    fn is_plain(&self, id: &str, file: &str) -> bool {
        let files = claimants(self.spec.catalogs().map(Arc::as_ref), id);
        match file == self.spec.path {
            true => self.spec.own.claim(id).is_none() || files.first().is_some_and(|first| first.path == file),
            false => files.iter().all(|each| each.path == file),
        }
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
