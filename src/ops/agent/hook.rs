//! What the hooks of an agent's host are told.

use super::duplicate::Call;
use super::goal;
use crate::model::text::digest;
use crate::model::{Diagnostic, Error, Report, Result, Verdict};
use crate::ops::actor::{Actor, masked_in};
use crate::ops::baseline::open_goal;
use crate::ops::gate::assess::{GateRequest, assess_all};
use crate::ops::gate::assessment::{attempts_of, combine};
use crate::plan::{GOAL_SPEC, History};
use crate::policy::verdict::{DEFAULT_MAX_ITERATIONS, stalled_attempts};
use crate::project::Workspace;
use crate::run::Options;
use crate::store::{Act, Attempt, Reach, cache};
use crate::sys::Cancel;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const CALLS_WITHOUT_PROGRESS: u64 = 10;

/// One agent's conversation with its host. Each has its own attempts.
#[derive(Clone, Debug, Default)]
pub struct Session(Option<String>);

impl Session {
    /// Only a digest is kept, since the ledger is committed and the id may open the conversation.
    pub fn new(id: Option<&str>) -> Self {
        Self(id.filter(|id| !id.is_empty()).map(|id| digest(id)[..16].to_owned()))
    }

    /// The name of one of its files in the cache.
    fn file(&self, kind: &str) -> String {
        self.0.as_ref().map_or(format!("{kind}.json"), |session| format!("{kind}-{session}.json"))
    }
}

pub enum Stop {
    /// No goal is open, or another call of the hook answers for it.
    NoGoal,
    /// `done` has yet to mark the report's specs. That of a slice has none.
    Met {
        objective: String,
        report: Box<Report>,
    },
    /// The goal stays open, and waits for a person.
    Released {
        objective: String,
        why: Unmet,
    },
    Held {
        objective: String,
        why: Unmet,
    },
}

pub enum Unmet {
    Verdict(Box<Report>),
    /// The gate could not give a verdict.
    Trouble(Vec<Diagnostic>),
}

/// Whether an agent that wants to stop may. `folders` are where the goal may be, the likeliest first.
pub fn stop(folders: &[PathBuf], session: &Session, call: Option<&Call>, time_limit: Duration) -> Stop {
    let deadline = Instant::now() + time_limit;
    let (mut roots, mut answer) = (BTreeSet::new(), Stop::NoGoal);
    // An easy goal in a repository of the agent's own making must not answer for the host's project.
    for history in folders.iter().filter_map(|folder| open_goal::find(folder, true)) {
        let root = &history.project.root;
        if roots.insert(root.to_path_buf()) && !call.is_some_and(|call| call.is_duplicate(root, &session.file("stop")))
        {
            match stop_at(&history, session, deadline, time_limit) {
                held @ Stop::Held { .. } => return held,
                _ if matches!(answer, Stop::Released { .. }) => {}
                other => answer = other,
            }
        }
    }
    answer
}

/// The objective of the goal that `stop` would hold an agent to. It runs nothing.
pub fn open_objective(folders: &[PathBuf]) -> Option<String> {
    folders.iter().find_map(|folder| open_goal::find(folder, true)).as_ref().map(objective_of)
}

fn objective_of(history: &History) -> String {
    history.goal().map_or("The open goal".to_owned(), |(_, goal)| goal.objective.clone())
}

fn stop_at(history: &History, session: &Session, deadline: Instant, time_limit: Duration) -> Stop {
    let objective = objective_of(history);
    // A bug here must hold the agent, and a panic would end the hook with a code that lets it go.
    let judged =
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| judge(history, session, deadline, time_limit)));
    match judged.unwrap_or_else(|_| Err(Error::Io("the gate crashed; run `specrun gate` to see why".to_owned()))) {
        Ok(report) => match report.gate.as_ref().map(|gate| gate.verdict) {
            Some(Verdict::Accept) if open_goal::is_slice(history) => {
                Stop::Met { objective, report: Box::new(Report { specs: Vec::new(), ..report }) }
            }
            Some(Verdict::Accept) => Stop::Met { objective, report: Box::new(report) },
            Some(Verdict::Block) => Stop::Released { objective, why: Unmet::Verdict(Box::new(report)) },
            _ => {
                let slice = history.goal().and_then(|(_, pinned)| goal::slice_in_words(pinned));
                let objective = slice.map_or(objective.clone(), |slice| format!("{objective}\n{slice}"));
                Stop::Held { objective, why: Unmet::Verdict(Box::new(report)) }
            }
        },
        Err(error) => {
            let problems = error.into_diagnostics();
            match count_trouble(history, session, &problems) {
                true => Stop::Released { objective, why: Unmet::Trouble(problems) },
                false => Stop::Held { objective, why: Unmet::Trouble(problems) },
            }
        }
    }
}

fn judge(history: &History, session: &Session, deadline: Instant, time_limit: Duration) -> Result<Report> {
    if history.goal().is_none() {
        return Err(Error::Invalid(history.ledger.damage.clone()));
    }
    let (root, arguments) = open_goal::target(history);
    let (request, cancel) = (
        GateRequest {
            arguments,
            follows_goal: true,
            records: true,
            session: session.0.clone(),
            ..GateRequest::default()
        },
        Cancel::until(deadline),
    );
    let assessments = assess_all(
        &Workspace::rooted(root),
        &request,
        Options { cancel: cancel.clone(), ..Options::default() },
        &mut |_| {},
    )?;
    if cancel.is_set() {
        let unfinished = assessments
            .iter()
            .flat_map(|each| each.report.results())
            .filter(|(_, outcome)| outcome.not_run)
            .map(|(test, _)| test.name.as_str());
        let (limit, names) =
            (crate::model::text::duration(time_limit), unfinished.take(10).collect::<Vec<_>>().join(", "));
        return Err(Error::Usage(format!(
            "the gate did not finish within {limit}; find what hangs or is slow ({names}), and run `specrun done`"
        )));
    }
    for assessment in &assessments {
        // A ledger that cannot be written to changes no verdict.
        let _ = assessment.record_attempt(&Actor::agent(None));
        if assessments.iter().all(|each| each.gate().verdict == Verdict::Accept) {
            open_goal::close(&assessment.history, &assessment.paths, &Actor::agent(None))?;
        }
    }
    Ok(combine(assessments))
}

/// Counts an answer without a verdict as an attempt, and says whether the attempts have run out.
fn count_trouble(found: &History, session: &Session, problems: &[Diagnostic]) -> bool {
    let history = History::open(&found.project, Reach::All);
    let goal = history.goal().map(|(_, goal)| goal);
    let paths: BTreeSet<String> = goal
        .iter()
        .flat_map(|goal| goal.specs.iter().cloned().chain((!goal.checks.is_empty()).then(|| GOAL_SPEC.to_owned())))
        .collect();
    let covers = goal.map(|goal| goal.covers.clone()).unwrap_or_default();
    let stalled = stalled_attempts(&attempts_of(&history, &paths, &covers, session.0.as_deref()), problems.len())
        >= goal.and_then(|goal| goal.max_iterations()).unwrap_or(DEFAULT_MAX_ITERATIONS);
    let attempt = Attempt {
        specs: paths.into_iter().collect(),
        covers,
        no_new_gaps: false,
        verdict: if stalled { Verdict::Block } else { Verdict::Revise },
        score: None,
        left: problems
            .iter()
            .map(|problem| if problem.file.is_empty() { "gate".to_owned() } else { problem.file.clone() })
            .collect(),
        fixes: problems.iter().map(|problem| masked_in(&history.project, &problem.message)).collect(),
        stalled,
        session: session.0.clone(),
        results: Vec::new(),
    };
    let _ = Actor::agent(None).record(&history, &[], Act::Attempt(attempt));
    stalled
}

#[derive(Default, Deserialize, Serialize)]
struct Pace {
    goal: String,
    calls: u64,
    /// What the last attempt left, and how many criteria failed when they last ran.
    left: [usize; 2],
}

/// Counts one tool call. After too many without progress, gives the goal to remind the agent of. It runs nothing.
pub fn progress(folders: &[PathBuf], session: &Session, call: Option<&Call>) -> Option<Report> {
    let file = session.file("pace");
    let history = folders.iter().find_map(|folder| open_goal::find(folder, false))?;
    let (root, (pin, _)) = (&history.project.root, history.goal()?);
    if call.is_some_and(|call| call.is_duplicate(root, &session.file("progress"))) {
        return None;
    }
    let left = [goal::left(&history).len(), crate::ops::run::rerun::last_failures(&history.project, &[]).len()];
    let before = cache::read::<Pace>(root, &file)
        .filter(|pace| pace.goal == pin.name)
        .unwrap_or(Pace { left, ..Pace::default() });
    let calls = if left[0] < before.left[0] || left[1] < before.left[1] { 0 } else { before.calls + 1 };
    cache::write(root, &file, &Pace { goal: pin.name.clone(), calls: calls % CALLS_WITHOUT_PROGRESS, left });
    (calls == CALLS_WITHOUT_PROGRESS).then(|| goal::view(history))
}
