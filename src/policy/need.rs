//! What an id or a statement asks of the criteria that cover it.

use super::coverage::Cover;
use crate::model::{Catalog, Code, Criterion, Kind, Level, Policy, Statement};

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Must,
    Pitfall,
    Reference,
    /// A `must` in L1.
    Correctness,
    Judge,
    /// A judge in L3 or L4.
    ReferenceJudge,
}

impl Need {
    /// The one that an id of this kind always has, then those that the policy adds. A statement has a requirement's.
    pub fn all(kind: Kind, policy: &Policy) -> impl Iterator<Item = Self> + use<> {
        let needs = match kind {
            Kind::Requirement => [
                Some(Self::Must),
                policy.layers.is_some().then_some(Self::Correctness),
                policy.is_judged.then_some(Self::Judge),
            ],
            Kind::Risk | Kind::AntiPattern => [Some(Self::Pitfall), None, None],
            Kind::Reference => [Some(Self::Reference), policy.is_judged.then_some(Self::ReferenceJudge), None],
            Kind::Other => [None; 3],
        };
        needs.into_iter().flatten()
    }

    pub fn accepts(self, is_optional: bool, criterion: &Criterion) -> bool {
        let (level, is_judged) = (criterion.level(), criterion.check.judge().is_some());
        match self {
            Self::Must => is_optional || level == Level::Must,
            Self::Pitfall => level == Level::Pitfall || (level == Level::Must && is_judged),
            Self::Reference => matches!(level, Level::Must | Level::Should),
            Self::Correctness => is_optional || (level == Level::Must && criterion.layer() == Some("L1")),
            Self::Judge => is_judged,
            Self::ReferenceJudge => is_judged && matches!(criterion.layer(), Some("L3" | "L4")),
        }
    }

    pub fn is_met(self, is_optional: bool, covers: &[Cover]) -> bool {
        covers.iter().any(|cover| cover.can_fail && self.accepts(is_optional, &cover.criterion))
    }

    pub fn rule(self) -> Code {
        match self {
            Self::Must => Code::UncoveredRequirement,
            Self::Pitfall => Code::UncoveredRisk,
            Self::Reference => Code::UncoveredReference,
            Self::Correctness => Code::NoCorrectness,
            Self::Judge | Self::ReferenceJudge => Code::Unjudged,
        }
    }

    pub fn lack(self, is_optional: bool) -> &'static str {
        match self {
            Self::Must if is_optional => "no criterion",
            Self::Must => "no `must` criterion",
            Self::Pitfall => "no `pitfall` criterion and no `must` judge",
            Self::Reference => "no `must` or `should` criterion",
            Self::Correctness => "no `must` criterion in L1",
            Self::Judge => "no judge",
            Self::ReferenceJudge => "no judge in L3 or L4",
        }
    }

    /// The keys of a block that would meet it.
    pub fn keys(self) -> &'static str {
        match self {
            Self::Must => "",
            Self::Pitfall => "level: pitfall\n",
            Self::Correctness => "layer: L1\n",
            Self::Reference | Self::Judge | Self::ReferenceJudge => "layer: L3\njudge: human\n",
        }
    }
}

/// A statement has the priority of its parent.
pub fn is_optional(catalog: &Catalog, statement: &Statement) -> bool {
    catalog.parent_of(statement).is_some_and(|parent| parent.is_optional)
}
