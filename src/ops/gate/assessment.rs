//! What the gate found, and the attempts that it counts.

use crate::model::{Gate, Report, Result, Status, Verdict};
use crate::ops::{actor::Actor, run::result_of};
use crate::plan::History;
use crate::store::{Act, Attempt, Binding, Role};
use std::collections::BTreeSet;

/// The gate's findings for one root.
pub struct Assessment {
    pub history: History,
    pub report: Report,
    /// The specs that it is about, gone ones too.
    pub paths: BTreeSet<String>,
    /// The slice of them that it is about, if any.
    pub covers: Vec<String>,
    pub lets_old_gaps_stand: bool,
    /// What each test was about when it ran, where that is to be recorded.
    pub bindings: Vec<Binding>,
    pub session: Option<String>,
}

impl Assessment {
    pub fn gate(&self) -> Gate {
        self.report.gate.clone().unwrap_or_default()
    }

    pub fn attempt(&self) -> Attempt {
        let (gate, results) =
            (self.gate(), self.report.results().zip(&self.bindings).filter(|((_, outcome), _)| !outcome.not_run));
        Attempt {
            specs: self.paths.iter().cloned().collect(),
            covers: self.covers.clone(),
            no_new_gaps: self.lets_old_gaps_stand,
            verdict: gate.verdict,
            score: gate.score.total,
            fixes: gate.fixes.iter().map(|fix| crate::model::text::clip(&fix.message, 500)).collect(),
            left: gate.fixes.into_iter().map(|fix| fix.of).collect(),
            stalled: gate.is_stalled,
            session: self.session.clone(),
            results: results.map(|((test, outcome), binding)| result_of(test, outcome, binding)).collect(),
        }
    }

    pub fn record_attempt(&self, actor: &Actor) -> Result<()> {
        if !self.report.outcomes.iter().any(|outcome| outcome.not_run)
            && self.report.signal.is_none()
            && !self.paths.is_empty()
        {
            actor.record(&self.history, &[], Act::Attempt(self.attempt()))?;
        }
        Ok(())
    }
}

/// How many things each attempt of this session at these specs, or at this slice of them, left, since the last fresh start.
pub fn attempts_of(
    history: &History,
    paths: &BTreeSet<String>,
    covers: &[String],
    session: Option<&str>,
) -> Vec<usize> {
    let mut attempts = Vec::new();
    for entry in &history.ledger.entries {
        match &entry.record.act {
            Act::Attempt(attempt) if attempt.specs.iter().collect::<BTreeSet<_>>() != paths.iter().collect() => {}
            Act::Attempt(attempt) if attempt.covers != covers => {}
            Act::Attempt(attempt) if attempt.verdict == Verdict::Revise || attempt.stalled => {
                attempts.extend((attempt.session.as_deref() == session).then_some(attempt.left.len()))
            }
            Act::Attempt(_) | Act::Done(_) | Act::Goal(_) => attempts.clear(),
            // What an agent does counts through what it leaves; whatever a person does is a fresh start.
            _ if entry.record.role == Role::Human => attempts.clear(),
            _ => {}
        }
    }
    attempts
}

/// One report for the specs of several roots, with the worst of their verdicts.
pub fn combine(assessments: Vec<Assessment>) -> Report {
    let join = |mut all: Report, more: Report| {
        all.specs.extend(more.specs);
        all.tests.extend(more.tests);
        all.outcomes.extend(more.outcomes);
        all.ids.extend(more.ids);
        all.statements.extend(more.statements);
        all.diagnostics.extend(more.diagnostics);
        all.waivers.extend(more.waivers);
        all.changes.get_or_insert_default().extend(more.changes.into_iter().flatten());
        all.gaps.get_or_insert_default().extend(more.gaps.into_iter().flatten());
        let (mut gate, other) = (all.gate.take().unwrap_or_default(), more.gate.unwrap_or_default());
        gate.blocking.extend(other.blocking);
        gate.fixes.extend(other.fixes);
        gate.notes.extend(other.notes);
        let score = crate::policy::score::score(
            all.results()
                .filter(|(_, outcome)| outcome.status != Status::Pending)
                .map(|(test, outcome)| (test, crate::policy::score::credit(outcome))),
        );
        let gate = Gate { verdict: gate.verdict.max(other.verdict), score, ..gate };
        Report { gate: Some(gate), duration: all.duration + more.duration, signal: more.signal, ..all }
    };
    assessments.into_iter().map(|assessment| assessment.report).reduce(join).unwrap_or_default()
}
