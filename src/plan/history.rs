//! What the ledger says about the tests of one root.

use super::freshness::Freshness;
use crate::model::{Fault, Judge, Outcome, Provenance, Spec, Status, Test};
use crate::policy::form::{fingerprint, requirements_digest};
use crate::project::{Project, tree};
use crate::store::{self, Act, Attestation, Done, Entry, Finding, Ledger, Reach, Role, TestResult};
use crate::tools::ssh;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

pub struct History {
    pub project: Arc<Project>,
    pub ledger: Ledger,
    pub freshness: Freshness,
    /// For each spec that has a baseline with signers, those. They outrank the ones on disk, which a branch can edit.
    pub baseline_signers: HashMap<String, String>,
    /// A `done` from before this time has been reopened.
    pub reopened: HashMap<String, String>,
    verified: RefCell<HashMap<(String, String), bool>>,
}

/// The text of a spec's allowed-signers file. One that cannot be read allows nobody.
pub fn signers_of(project: &Project, spec: &Spec) -> Option<String> {
    let file = project.location_of(spec.settings.options.signers.as_deref()?);
    Some(tree::read_text(&*project.tree, &file).unwrap_or_default().replace("\r\n", "\n"))
}

impl History {
    pub fn open(project: &Arc<Project>, reach: Reach) -> Self {
        Self {
            project: Arc::clone(project),
            ledger: Ledger::open(&project.root, reach),
            freshness: Freshness::new(project),
            baseline_signers: HashMap::new(),
            reopened: HashMap::new(),
            verified: RefCell::default(),
        }
    }

    pub fn signers(&self, spec: &Spec) -> Option<String> {
        self.baseline_signers.get(&spec.path).cloned().or_else(|| signers_of(&self.project, spec))
    }

    /// Whether a record is a person's act, to those who trust these signers.
    pub fn is_persons(&self, entry: &Entry, signers: Option<&str>) -> bool {
        entry.record.role == Role::Human
            && signers.is_none_or(|signers| {
                let verify = || {
                    entry
                        .signed
                        .as_ref()
                        .is_some_and(|(content, signature)| ssh::signer(signers, signature, content).is_some())
                };
                *self.verified.borrow_mut().entry((entry.name.clone(), signers.to_owned())).or_insert_with(verify)
            })
    }

    /// The records that say that a spec is done, newest first.
    pub fn completions<'a>(&'a self, spec: &'a Spec) -> impl Iterator<Item = (&'a Entry, &'a Done)> {
        let since = self.reopened.get(&spec.path);
        self.ledger.entries.iter().rev().filter_map(move |entry| match &entry.record.act {
            Act::Done(done)
                if done.attempt.specs.contains(&spec.path) && since.is_none_or(|since| entry.record.time > *since) =>
            {
                (done.forced.is_none()
                    || spec.settings.policy.agent_may_force
                    || self.is_persons(entry, self.signers(spec).as_deref()))
                .then_some((entry, done))
            }
            _ => None,
        })
    }

    pub fn has_passed_when_done(&self, test: &Test) -> bool {
        let own = fingerprint(test);
        self.completions(&test.spec)
            .flat_map(|(_, done)| &done.attempt.results)
            .any(|result| result.binding.criterion == own && result.status == "passed")
    }

    fn evidence_after(&self, entry: &Entry) -> BTreeSet<&str> {
        let later = self.attestations().filter(|(other, _)| other.name > entry.name);
        later.flat_map(|(_, attestation)| &attestation.artifacts).map(|artifact| artifact.name.as_str()).collect()
    }

    fn attestations(&self) -> impl DoubleEndedIterator<Item = (&Entry, &Attestation)> {
        self.ledger.entries.iter().filter_map(|entry| match &entry.record.act {
            Act::Attestation(attestation) => Some((entry, attestation)),
            _ => None,
        })
    }

    fn staleness(&self, test: &Test, entry: &Entry, attestation: &Attestation) -> Option<&'static str> {
        let binding = &attestation.binding;
        let carried_it =
            |result: &TestResult| result.attestation.as_ref() == Some(&entry.name) && result.status == "passed";
        // The product goes on changing after a feature is done; what was seen then was still seen.
        let stands = binding.criterion == fingerprint(test)
            && binding.requirements == requirements_digest(test)
            && self.completions(&test.spec).any(|(_, done)| done.attempt.results.iter().any(carried_it));
        let has_lost_artifact = || !attestation.artifacts.iter().all(|artifact| self.freshness.is_intact(artifact));
        match stands {
            true => None,
            false => self
                .freshness
                .change(test, binding, &self.evidence_after(entry))
                .or_else(|| has_lost_artifact().then_some("an artifact changed")),
        }
    }

    /// The attestation that decides a test, or else the newest stale one.
    fn attestation(&self, test: &Test) -> Option<(&Attestation, Provenance)> {
        let (own, signers) = (fingerprint(test), self.signers(&test.spec));
        let name = test.name_in_root();
        let mut found: Vec<(&Attestation, Provenance)> = Vec::new();
        for (entry, attestation) in
            self.attestations().rev().filter(|(_, each)| each.binding.criterion == own || each.test == name)
        {
            let is_human = self.is_persons(entry, signers.as_deref());
            if is_human || test.criterion.check.judge() != Some(Judge::Human) {
                let copy = |artifact: &store::Artifact| {
                    (artifact.name.clone(), store::evidence_file(&self.project.root, &artifact.copy))
                };
                let (stale, artifacts) =
                    (self.staleness(test, entry, attestation), attestation.artifacts.iter().map(copy).collect());
                found.push((attestation, Provenance { is_human, stale, artifacts, ..provenance(entry) }));
            }
        }
        let mut current = found.iter().filter(|(_, provenance)| provenance.stale.is_none());
        // An agent's word does not overrule what a person found wrong with the very same content.
        let objection = current
            .clone()
            .find(|(_, provenance)| provenance.is_human)
            .filter(|(each, _)| matches!(each.finding, Finding::Fail | Finding::Partial));
        objection.or(current.next()).or(found.first()).cloned()
    }

    /// A person's `fail` or `partial` that no person has lifted, whatever has changed since.
    fn objection(&self, test: &Test) -> Option<(&Entry, &Attestation)> {
        let (own, name, signers) = (fingerprint(test), test.name_in_root(), self.signers(&test.spec));
        // A criterion that was put in before another takes over its number, and not what was found of it.
        let is_anothers = |binding: &str| {
            let mut others = test.spec.criteria.iter().filter(|other| other.id != test.criterion.id);
            others
                .any(|other| fingerprint(&Test { criterion: Arc::clone(other), case: None, ..test.clone() }) == binding)
        };
        let (entry, attestation) = self.attestations().rev().find(|(entry, each)| {
            each.finding != Finding::Blocked
                && (each.binding.criterion == own || each.test == name && !is_anothers(&each.binding.criterion))
                && self.is_persons(entry, signers.as_deref())
        })?;
        // Older ledgers hold specs that were done on an agent's later word, and those stay done.
        let has_passed = |result: &TestResult| result.binding.criterion == own && result.status == "passed";
        let is_settled = |later: &Entry| {
            later.name > entry.name
                && matches!(&later.record.act, Act::Done(done) if done.attempt.results.iter().any(has_passed))
        };
        (attestation.finding != Finding::Pass && !self.ledger.entries.iter().any(is_settled))
            .then_some((entry, attestation))
    }

    pub fn judge(&self, test: &Test, judge: Judge) -> Outcome {
        let waits = |why: &str| Outcome::new(Status::Manual, format!("{why}it needs {}", judge.awaited()));
        if let Some(damage) = self.ledger.damage.first() {
            let why = format!("{}:{}: {}", damage.file, damage.line, damage.message);
            return Outcome { is_blocked: true, ..Outcome::new(Status::Manual, why) };
        }
        let Some((attestation, provenance)) = self.attestation(test) else { return waits("") };
        // While a fault is found in the content as it is, there is work to do. After that, the person must look again.
        let finds_fault = provenance.stale.is_none()
            && (attestation.finding == Finding::Fail || attestation.finding == Finding::Partial && provenance.is_human);
        if let Some((entry, objection)) = self.objection(test).filter(|_| !finds_fault) {
            let stale = self.staleness(test, entry, objection);
            let message = format!(
                "{} said {}: {} That finding is stale, since {}, and only a person can lift it, with `specrun attest`",
                entry.record.by,
                objection.finding.name(),
                objection.detail,
                stale.unwrap_or("a person has looked again"),
            );
            let provenance = Provenance { is_human: true, stale, ..self::provenance(entry) };
            return Outcome { is_blocked: true, provenance: Some(provenance), ..Outcome::new(Status::Manual, message) };
        }
        let says = format!("{} says {}: {}", provenance.by, attestation.finding.name(), attestation.detail);
        let outcome = match (provenance.stale, attestation.finding) {
            (Some(change), _) => waits(&format!("the last attestation is stale, since {change}; ")),
            (None, Finding::Pass) => Outcome::new(Status::Passed, says),
            (None, Finding::Blocked) => Outcome { is_blocked: true, ..Outcome::new(Status::Manual, says) },
            (None, finding) => {
                Outcome { is_partial: finding == Finding::Partial, ..Outcome::of(vec![Fault::failed(says)]) }
            }
        };
        Outcome { provenance: Some(provenance), ..outcome }
    }

    /// What someone has said to explain that a criterion that can be run is blocked.
    pub fn blocker(&self, test: &Test) -> Option<(String, Provenance)> {
        let is_possible = test.criterion.check.judge().is_none()
            && self.attestations().any(|(_, each)| each.finding == Finding::Blocked);
        let (attestation, provenance) = is_possible.then(|| self.attestation(test)).flatten()?;
        let says = format!("{} says: {}", provenance.by, attestation.detail);
        (attestation.finding == Finding::Blocked && provenance.stale.is_none()).then_some((says, provenance))
    }

    /// The last recorded result of each test.
    pub fn last_results(&self, tests: &[&Test]) -> Vec<Option<Outcome>> {
        let mut latest: HashMap<&str, (&Entry, &TestResult)> = HashMap::new();
        for entry in &self.ledger.entries {
            latest.extend(entry.record.act.results().iter().flat_map(|result| {
                [&result.test, &result.binding.criterion].map(|key| (key.as_str(), (entry, result)))
            }));
        }
        let last = |test: &&Test| {
            let (entry, result) =
                latest.get(fingerprint(test).as_str()).or_else(|| latest.get(test.name_in_root().as_str()))?;
            let status = Status::named(&result.status)?;
            let stale = self.freshness.change(test, &result.binding, &self.evidence_after(entry));
            Some(Outcome {
                provenance: Some(Provenance { stale, ..provenance(entry) }),
                doubts: result.doubts.iter().filter_map(|doubt| doubt.at(test.criterion.line())).collect(),
                ..Outcome::new(status, &result.message)
            })
        };
        tests.iter().map(last).collect()
    }
}

fn provenance(entry: &Entry) -> Provenance {
    Provenance {
        record: entry.name.clone(),
        by: entry.record.by.clone(),
        time: entry.record.time.clone(),
        ..Provenance::default()
    }
}
