//! How good a status is, and how that is shown.

use serde_json::{Value as Json, json};

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Good,
    Plain,
    Open,
    Bad,
}

impl Tone {
    pub fn name(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Plain => "plain",
            Self::Open => "open",
            Self::Bad => "bad",
        }
    }

    pub fn badge(self, word: &'static str) -> Badge {
        let sign = match self {
            Self::Good => "✓",
            Self::Plain => "–",
            Self::Open => "○",
            Self::Bad => "✗",
        };
        Badge { tone: self, sign, word }
    }
}

/// A status in colour, as a sign and as a word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Badge {
    pub tone: Tone,
    pub sign: &'static str,
    pub word: &'static str,
}

impl Badge {
    pub fn json(self) -> Json {
        json!({"tone": self.tone.name(), "sign": self.sign, "word": self.word})
    }
}
