//! The records of the ledger, format version 1. What is stored must open in every later release: add optional
//! fields freely, and change nothing else without a new version and a migration.

use crate::model::{Doubt, DoubtCode, Verdict};
use crate::policy::spec_form::SpecForm;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

pub const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub version: u64,
    /// UTC, and later than that of every record that its writer could see.
    pub time: String,
    pub by: String,
    #[serde(rename = "as")]
    pub role: Role,
    pub commit: Option<String>,
    #[serde(flatten)]
    pub act: Act,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Agent,
    Human,
    /// A run that nobody vouches for.
    Runner,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Act {
    Attestation(Attestation),
    Results(Results),
    Attempt(Attempt),
    Done(Done),
    Approval(Box<Approval>),
    Suggestion(Suggestion),
    Decision(Decision),
    Goal(Box<Goal>),
    GoalEnd(GoalEnd),
}

impl Act {
    pub fn results(&self) -> &[TestResult] {
        match self {
            Self::Results(kept) => &kept.results,
            Self::Attempt(attempt) | Self::Done(Done { attempt, .. }) => &attempt.results,
            _ => &[],
        }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Attestation(_) => "attestation",
            Self::Results(_) => "results",
            Self::Attempt(_) => "attempt",
            Self::Done(_) => "done",
            Self::Approval(_) => "approval",
            Self::Suggestion(_) => "suggestion",
            Self::Decision(_) => "decision",
            Self::Goal(_) => "goal",
            Self::GoalEnd(_) => "goal-end",
        }
    }
}

/// Digests of what a result is about. It is stale once one of them differs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Binding {
    pub criterion: String,
    pub requirements: String,
    pub files: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Finding {
    Pass,
    Partial,
    Fail,
    Blocked,
}

impl Finding {
    pub const ALL: [Self; 4] = [Self::Pass, Self::Partial, Self::Fail, Self::Blocked];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Partial => "partial",
            Self::Fail => "fail",
            Self::Blocked => "blocked",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attestation {
    pub test: String,
    pub finding: Finding,
    pub detail: String,
    pub attempt: Option<u64>,
    pub artifacts: Vec<Artifact>,
    pub binding: Binding,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Artifact {
    /// Its path from the root, or only its name if it lay outside.
    pub name: String,
    pub origin: Origin,
    pub digest: String,
    /// Its copy, in `.specrun/evidence/`.
    pub copy: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Project,
    /// In the root but ignored by git, so that another clone has only the copy.
    Ignored,
    Outside,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    pub results: Vec<TestResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    pub test: String,
    pub status: String,
    pub message: String,
    pub binding: Binding,
    /// The record that a judge's status came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attestation: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<RecordedDoubt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedDoubt {
    /// Text, so that a record with a later release's code still opens.
    pub code: String,
    pub message: String,
    pub hint: String,
    /// Lines from the criterion's fence, since a result outlasts a move of the criterion.
    pub offset: isize,
}

impl RecordedDoubt {
    pub fn of(doubt: &Doubt, fence: usize) -> Self {
        Self {
            code: doubt.code.name().to_owned(),
            message: crate::model::text::clip(&doubt.message, 500),
            hint: doubt.hint.clone(),
            offset: doubt.line as isize - fence as isize,
        }
    }

    pub fn at(&self, fence: usize) -> Option<Doubt> {
        let line = fence.saturating_add_signed(self.offset).max(1);
        Some(Doubt::new(DoubtCode::named(&self.code)?, line, &self.message, &self.hint))
    }
}

/// One verdict of the gate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub specs: Vec<String>,
    /// Where it is about a slice of the specs: each id or statement, as `FILE::ID`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_new_gaps: bool,
    pub verdict: Verdict,
    pub score: Option<f64>,
    /// What each thing that was left is about.
    pub left: Vec<String>,
    /// Each of them in words.
    #[serde(default)]
    pub fixes: Vec<String>,
    pub stalled: bool,
    /// A digest of the id that the host gave the agent's session, where its stop hook made the attempt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    pub results: Vec<TestResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Done {
    #[serde(flatten)]
    pub attempt: Attempt,
    /// A digest of the criteria of each spec, in the order of `specs`.
    pub criteria: Vec<String>,
    /// The reason, where the verdict was overridden.
    pub forced: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub form: SpecForm,
    /// Digests of what the spec asked before, as far as whoever approved could know.
    pub supersedes: BTreeSet<String>,
    /// A digest of the files of each suite. While one holds, the tests that those files replaced do not judge.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub suites: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub spec: String,
    pub id: String,
    pub text: String,
    /// A digest of what the spec asked then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    /// The name of the suggestion's record. Its number may change when two branches merge.
    pub suggestion: String,
    pub about: String,
    pub accepted: bool,
    pub reason: Option<String>,
    /// An accepted suggestion is open for as long as what its spec asks has this digest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unedited: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Goal {
    pub objective: String,
    pub specs: Vec<String>,
    pub checks: Vec<String>,
    /// Where it is a slice of the specs: each id or statement, as `FILE::ID`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub covers: Vec<String>,
    /// A digest of each criterion that covered the slice.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub covering: BTreeSet<String>,
    /// The specs as they were, with those whose criteria cover their ids.
    pub forms: Vec<SpecForm>,
    /// The files that differed from the record's commit, each with its digest.
    pub uncommitted: BTreeMap<String, String>,
    /// Those of them that make up its suites, to put back later. None where no criterion stood on a suite.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test_files: Option<BTreeMap<String, KeptFile>>,
    pub work_tree: WorkTree,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptFile {
    pub content: String,
    /// For a file that is not UTF-8.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub base64: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub executable: bool,
}

/// Digests of a root's path, and of its folder's identity on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorkTree {
    pub path: String,
    pub folder: Option<String>,
}

impl Goal {
    pub fn signers(&self) -> Option<&str> {
        self.forms.iter().find_map(|form| form.signers.as_deref())
    }

    /// As it was pinned, so that lowering it is no way out.
    pub fn max_iterations(&self) -> Option<u64> {
        self.forms.iter().filter_map(|form| form.settings.get("policy.max-iterations")?.as_u64()).min()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoalEnd {
    /// The name of the goal's record.
    pub goal: String,
    pub objective: String,
    /// The reason, where it was given up and not met.
    pub abandoned: Option<String>,
}
