//! One markdown file, as far as it was understood.

use super::{Catalog, Criterion, Definition, Diagnostic, IdRef, Kind, Settings, Statement, StatementRef, id_prefix};
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug, Default)]
pub struct Spec {
    /// Relative to the root, with `/` between its parts.
    pub path: String,
    /// Where it is on disk.
    pub location: PathBuf,
    pub text: String,
    /// Whether it is a spec, by its content or its name.
    pub declares_itself: bool,
    pub front: FrontMatter,
    /// The root's settings under its own.
    pub settings: Arc<Settings>,
    pub criteria: Vec<Arc<Criterion>>,
    /// The checks that only the gate runs.
    pub named: Vec<Arc<Criterion>>,
    /// The ids that it defines.
    pub own: Arc<Catalog>,
    pub sources: Vec<Arc<Catalog>>,
    /// The files that it reaches only by `PATH::ID`.
    pub cited: Vec<Arc<Catalog>>,
    /// The ids that it answers for, where that is not all of its own and its sources'.
    pub delivers: Option<BTreeSet<IdRef>>,
    /// The statements that `delivers` names one by one.
    pub delivered_statements: BTreeSet<StatementRef>,
    /// The prefixes of which `covers` names an id.
    pub cited_prefixes: BTreeSet<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// For the id of each criterion, how many before it read alike. The first fingerprint counts them.
    pub twins: OnceLock<HashMap<String, usize>>,
    /// For each set of ids and statements that a criterion covers, the digest of their words. Also made on first use.
    pub word_digests: OnceLock<HashMap<String, String>>,
}

/// The keys of other tools' front matter that specrun reads too.
#[derive(Clone, Debug, Default)]
pub struct FrontMatter {
    pub status: Option<String>,
    /// `type`.
    pub kind: Option<String>,
    pub is_high_risk: bool,
    pub done_criteria: Option<Vec<String>>,
    /// The line of `done-criteria`, else of `type`.
    pub checks_line: usize,
}

impl Spec {
    pub fn is_invalid(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// A goal that needs no spec has one all the same, made of its commands.
    pub fn is_on_disk(&self) -> bool {
        self.location.is_file()
    }

    pub fn says_done(&self) -> bool {
        self.front.status.as_deref().is_some_and(|status| status.eq_ignore_ascii_case("done"))
    }

    /// Its own ids, then its sources'.
    pub fn catalogs(&self) -> impl Iterator<Item = &Arc<Catalog>> {
        std::iter::once(&self.own).chain(&self.sources)
    }

    pub fn definition(&self, id: &IdRef) -> Option<&Definition> {
        self.catalogs().chain(&self.cited).find(|catalog| catalog.path == id.file)?.find(&id.id)
    }

    pub fn answers_for(&self, id: &IdRef) -> bool {
        self.delivers
            .as_ref()
            .map_or_else(|| self.catalogs().any(|catalog| catalog.path == id.file), |delivers| delivers.contains(id))
    }

    /// The ids that it answers for.
    pub fn duties(&self) -> impl Iterator<Item = (&Arc<Catalog>, &Definition)> {
        let all = self
            .duty_catalogs()
            .flat_map(|catalog| catalog.definitions.iter().map(move |definition| (catalog, definition)));
        all.filter(|(catalog, definition)| {
            self.delivers.as_ref().is_none_or(|delivers| delivers.contains(&catalog.id_of(definition)))
        })
    }

    /// The files whose ids and statements it may answer for.
    pub fn duty_catalogs(&self) -> impl Iterator<Item = &Arc<Catalog>> {
        self.catalogs().chain(self.cited.iter().filter(|_| self.delivers.is_some()))
    }

    pub fn delivers_statement(&self, catalog: &Catalog, statement: &Statement) -> bool {
        !self.delivered_statements.is_empty() && self.delivered_statements.contains(&catalog.name_of(statement))
    }

    /// For a statement of one of `duty_catalogs`. To deliver an id is to deliver its statements.
    pub fn answers_for_statement(&self, catalog: &Catalog, statement: &Statement) -> bool {
        self.delivers.as_ref().is_none_or(|delivers| {
            self.delivers_statement(catalog, statement)
                || catalog.parent_of(statement).is_some_and(|parent| delivers.contains(&catalog.id_of(parent)))
        })
    }

    /// The statements that it answers for, each as its file and its place there.
    pub fn statement_duties(&self) -> impl Iterator<Item = (&Arc<Catalog>, usize)> {
        let all = self.duty_catalogs().flat_map(|each| (0..each.statements.len()).map(move |place| (each, place)));
        all.filter(|(catalog, place)| self.answers_for_statement(catalog, &catalog.statements[*place]))
    }

    /// The statements that one of its criteria names in `covers`.
    pub fn statements_named_by(&self, criterion: &Criterion) -> impl Iterator<Item = (&Arc<Catalog>, usize)> {
        criterion.named_statements.iter().filter_map(|name| {
            let catalog = self.catalogs().chain(&self.cited).find(|catalog| catalog.path == name.file)?;
            Some((catalog, *catalog.find_statements(&name.id).first()?))
        })
    }

    /// The place of its own statement in which a criterion stands.
    pub fn statement_around(&self, criterion: &Criterion) -> Option<usize> {
        // Two lists may give the same names, and then the line tells them apart.
        let places = self.own.find_statements(&criterion.enclosing_statement.as_ref()?.id);
        let above = places.partition_point(|place| self.own.statements[*place].line <= criterion.line());
        places.get(above.saturating_sub(1)).copied()
    }

    /// Each statement that one of its criteria covers, once.
    pub fn statements_of(&self, criterion: &Criterion) -> impl Iterator<Item = (&Arc<Catalog>, usize)> {
        let around = self.statement_around(criterion);
        let others = self
            .statements_named_by(criterion)
            .filter(move |(catalog, place)| Some(*place) != around || catalog.path != self.own.path);
        around.map(|place| (&self.own, place)).into_iter().chain(others)
    }

    /// The file that makes it a high risk: itself, or one with an id that it answers for.
    pub fn risky_file(&self) -> Option<&str> {
        let is_delivered =
            |catalog: &&Arc<Catalog>| self.delivered_statements.iter().any(|each| each.file == catalog.path);
        let delivered = self.duty_catalogs().filter(is_delivered);
        let mut catalogs = std::iter::once(&self.own).chain(self.duties().map(|(catalog, _)| catalog)).chain(delivered);
        catalogs.find(|catalog| catalog.is_high_risk).map(|catalog| catalog.path.as_str())
    }

    /// What an id is to this spec.
    pub fn kind_of(&self, definition: &Definition) -> Kind {
        let prefix = id_prefix(&definition.id);
        match self.settings.ids.get(prefix) {
            Some(kind) => *kind,
            None if definition.kind == Kind::Other && self.cited_prefixes.contains(prefix) => Kind::Requirement,
            None => definition.kind,
        }
    }
}
