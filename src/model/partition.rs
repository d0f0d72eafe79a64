//! One machine's share of a run.

use super::Test;
use super::text::digest;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Partition {
    /// Counted from 1.
    pub index: u64,
    pub count: u64,
    /// A digest of all the tests that were shared out, so that the reports of different runs are not merged.
    pub selection: String,
    pub total: usize,
    /// The place of each of its tests among all of them.
    pub places: Vec<usize>,
    #[serde(default)]
    pub bases: super::Bases,
}

impl Partition {
    /// `hash:1/3`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let numbers = text.strip_prefix("hash:").and_then(|rest| rest.split_once('/'));
        match numbers.and_then(|(index, count)| index.parse::<u64>().ok().zip(count.parse::<u64>().ok())) {
            Some((index, count)) if (1..=count).contains(&index) => Ok(Self { index, count, ..Self::default() }),
            _ => Err("write hash:K/N with K from 1 to N, as in hash:1/3".to_owned()),
        }
    }

    /// Keeps this partition's tests. A name alone decides, so that adding a criterion moves no other.
    /// The links of a chain go by its first, since each part would otherwise replay the others' links.
    pub fn take(&self, tests: &mut Vec<Test>, commit: Option<String>) -> Self {
        let is_own = |test: &Test| {
            u64::from_str_radix(&digest(test.name_of_chain())[..15], 16)
                .is_ok_and(|hash| hash % self.count + 1 == self.index)
        };
        let specs = tests.chunk_by(|a, b| a.spec.path == b.spec.path).map(|own| {
            let settings = serde_json::to_string(&own[0].spec.settings.written).unwrap_or_default();
            super::content_digest(own[0].spec.text.as_bytes()) + &settings
        });
        // Machines that disagree on what is to run, by `--pending` or by `os`, would leave a criterion to each other.
        let plans = tests.iter().map(|test| {
            let keys = serde_json::to_string(&test.criterion.written).unwrap_or_default();
            format!("{} {} {}", test.name, test.settled.is_some(), digest(keys))
        });
        let selection = digest(plans.chain(specs).chain(commit).collect::<Vec<_>>().join("\n"))[..16].to_owned();
        let (total, places) = (tests.len(), (0..tests.len()).filter(|place| is_own(&tests[*place])).collect());
        tests.retain(is_own);
        Self { selection, total, places, ..self.clone() }
    }
}
