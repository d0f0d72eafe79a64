//! Chains: criteria that each start where the one before them ended. Such a criterion is a link.

use super::{Check, Criterion, Keys, Outcome, Spec, Status, Test};
use std::sync::Arc;

/// A criterion's place in a chain of two or more tests.
#[derive(Clone, Debug, Default)]
pub struct Link {
    /// The places among the spec's criteria of the chain's first link, and of this one.
    pub first: usize,
    pub place: usize,
    /// A digest of what the earlier links do. It is empty for the first.
    pub history: String,
    pub is_last: bool,
    /// A later link runs between this one and a teardown or a trap.
    pub defers_ending: bool,
}

impl Check {
    /// Whether it runs in a place that a chain can hand on. A suite runs once for all its criteria, in a place of its own.
    pub fn can_be_link(&self) -> bool {
        !matches!(self, Self::Missing | Self::Judge(_) | Self::Tests(_) | Self::Builtin(_))
    }
}

impl Criterion {
    /// Whether it starts where another ended.
    pub fn follows(&self) -> bool {
        self.link.as_ref().is_some_and(|link| link.first < link.place)
    }

    /// Whether it is only a step on the way to a later link, as a setup is. It then need not be able to fail.
    pub fn only_prepares(&self) -> bool {
        self.link.as_ref().is_some_and(|link| !link.is_last) && !self.is_anchored()
    }

    /// Whether its own block, or the named check that it uses, gives the key. A default does not count.
    pub fn states(&self, key: &str, defaults: &Keys) -> bool {
        self.key_lines.contains_key(key) || self.written.get(key) != defaults.get(key)
    }

    fn set_aside(&self, wakes_pending: bool) -> Option<Outcome> {
        let systems = &self.options.systems;
        match self.pending() {
            _ if !systems.is_empty() && !systems.iter().any(|system| system == std::env::consts::OS) => {
                Some(Outcome::new(Status::Skipped, format!("only on {}", systems.join(" and "))))
            }
            Some(reason) if !wakes_pending => Some(Outcome::new(Status::Pending, reason)),
            _ => None,
        }
    }
}

impl Outcome {
    /// For the rest of a chain whose first link was set aside with this outcome. They have nowhere to start.
    pub fn passed_on_from(&self, first: &Criterion) -> Self {
        Self::new(self.status, format!("its chain starts with `{}`, which is {}", first.id, self.status.name()))
    }
}

impl Spec {
    /// The links of a criterion's chain from the first on, whatever their checks. Empty if it is in no chain.
    pub fn chain_of(&self, criterion: &Criterion) -> impl Iterator<Item = &Arc<Criterion>> {
        let first = criterion.link.as_ref().map_or(self.criteria.len(), |link| link.first);
        let from_first = self.criteria.iter().skip(first).filter(|each| each.check.can_be_link());
        let is_own = move |each: &&Arc<Criterion>| each.link.as_ref().is_some_and(|link| link.first == first);
        // Only a chain of unmarked sessions goes on past other criteria.
        let has_gaps = self.criteria.get(first).is_some_and(|first| first.fence.is_unmarked);
        from_first.take_while(move |each| has_gaps || is_own(each)).filter(is_own)
    }

    /// The links before a criterion, in order.
    pub fn earlier_links(&self, criterion: &Criterion) -> impl Iterator<Item = &Arc<Criterion>> {
        let line = criterion.line();
        self.chain_of(criterion).take_while(move |each| each.line() < line)
    }

    /// The outcome of a criterion that is not to run.
    pub fn set_aside(&self, criterion: &Criterion, wakes_pending: bool) -> Option<Outcome> {
        criterion.set_aside(wakes_pending).or_else(|| {
            let first = self.earlier_links(criterion).next()?;
            Some(first.set_aside(wakes_pending)?.passed_on_from(first))
        })
    }
}

impl Test {
    /// The place of its chain's first criterion. Of a first link's cases, the chain goes on from the last.
    pub fn chain(&self) -> Option<usize> {
        let link = self.criterion.link.as_ref().filter(|_| self.criterion.check.can_be_link())?;
        let is_last_row = self.case.is_none_or(|case| case + 1 == self.criterion.cases.len());
        (self.criterion.follows() || is_last_row).then_some(link.first)
    }

    /// The tests of its chain, up to itself.
    pub fn links(&self) -> Vec<Self> {
        let criteria = self.spec.earlier_links(&self.criterion).chain([&self.criterion]);
        let tests = criteria.flat_map(|criterion| self.sibling(criterion).with_cases());
        let mut links: Vec<Self> = tests.filter(|test| test.chain().is_some()).collect();
        links.truncate(links.iter().rposition(|link| link.id == self.id).map_or(0, |own| own + 1));
        links
    }

    /// Whether it waits for work, or its chain's first link does.
    pub fn is_pending(&self) -> bool {
        let first = self.spec.earlier_links(&self.criterion).take(1);
        first.chain([&self.criterion]).any(|criterion| criterion.pending().is_some())
    }

    /// The name that all the links of a chain share, so that they stay together.
    pub fn name_of_chain(&self) -> String {
        let first = self.chain().and_then(|first| self.spec.criteria.get(first));
        first.map_or_else(|| self.name.clone(), |first| self.name_for(first))
    }

    fn name_for(&self, criterion: &Criterion) -> String {
        format!("{}{}", self.name.strip_suffix(&self.id).unwrap_or_default(), criterion.id)
    }

    /// The test of another criterion of its spec.
    pub fn sibling(&self, criterion: &Arc<Criterion>) -> Self {
        Self {
            name: self.name_for(criterion),
            id: criterion.id.clone(),
            criterion: Arc::clone(criterion),
            case: None,
            command: None,
            settled: self.spec.set_aside(criterion, self.wakes_pending),
            ..self.clone()
        }
    }
}
