//! How much is verified: the figures that every report leads with.

use super::{Kind, Report, Standing};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub verified: usize,
    pub total: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    pub requirements: Tally,
    pub statements: Tally,
}

impl Tally {
    fn of(standings: impl Iterator<Item = Standing>) -> Self {
        standings.fold(Self::default(), |tally, standing| Self {
            verified: tally.verified + usize::from(standing == Standing::Verified),
            total: tally.total + 1,
        })
    }
}

impl Report {
    pub fn summary(&self) -> Summary {
        let requirements = self.ids.iter().filter(|entry| entry.kind == Kind::Requirement);
        Summary {
            requirements: Tally::of(requirements.map(|entry| entry.standing)),
            statements: Tally::of(self.statements.iter().map(|entry| entry.standing)),
        }
    }
}
