//! A `judge`: a person or an agent attests that it holds.

use crate::model::Keys;

named_enum! {
    pub enum Judge {
        Human = "human",
        Agent = "agent",
        Visual = "visual",
    }
}

impl Judge {
    /// Whom a criterion waits for.
    pub fn awaited(self) -> &'static str {
        match self {
            Self::Human => "a person's attestation",
            Self::Agent => "an agent's or a person's attestation",
            Self::Visual => "an attestation with an image",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct JudgeCheck {
    pub judge: Judge,
    pub steps: Vec<String>,
    pub expect: Vec<String>,
    pub is_independent: bool,
    pub journey: Option<ContinuedJourney>,
}

/// The journey whose screenshots a visual judge is offered.
#[derive(Clone, Debug, PartialEq)]
pub struct ContinuedJourney {
    /// Among the spec's criteria.
    pub place: usize,
    /// Of what the journey and the links before it do.
    pub digest: String,
}

impl JudgeCheck {
    pub fn read(keys: &Keys) -> Self {
        let judge = keys.text("judge").and_then(Judge::named).unwrap_or(Judge::Human);
        let (steps, expect) = (keys.strings("steps"), keys.strings("expect"));
        Self { judge, steps, expect, is_independent: keys.is_set("independent"), journey: None }
    }
}
