//! What the hooks of an agent's host are told.

use super::goal;
use crate::model::{Diagnostic, Error, Report, Result, Verdict};
use crate::ops::actor::Actor;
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

pub enum Stop {
    NoGoal,
    /// With the goal's specs, which `done` has yet to mark.
    Met(Vec<PathBuf>),
    /// The goal stays open, and waits for a person.
    Released(Vec<String>),
    Held {
        objective: String,
        why: Held,
    },
}

pub enum Held {
    Revise(Box<Report>),
    /// The gate could not give a verdict.
    Trouble(Vec<Diagnostic>),
}

/// Whether an agent that wants to stop may. `folders` are where the goal may be, the likeliest first.
pub fn stop(folders: &[PathBuf], time_limit: Duration) -> Stop {
    let deadline = Instant::now() + time_limit;
    let (mut roots, mut answer) = (BTreeSet::new(), Stop::NoGoal);
    // An easy goal in a repository of the agent's own making must not answer for the host's project.
    for history in folders.iter().filter_map(|folder| open_goal::find(folder, true)) {
        if roots.insert(history.project.root.to_path_buf()) {
            match stop_at(&history, deadline, time_limit) {
                held @ Stop::Held { .. } => return held,
                _ if matches!(answer, Stop::Released(_)) => {}
                other => answer = other,
            }
        }
    }
    answer
}

fn stop_at(history: &History, deadline: Instant, time_limit: Duration) -> Stop {
    let objective = history.goal().map_or("The open goal".to_owned(), |(_, goal)| goal.objective.clone());
    // A bug here must hold the agent, and a panic would end the hook with a code that lets it go.
    let judged = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| judge(history, deadline, time_limit)));
    match judged.unwrap_or_else(|_| Err(Error::Io("the gate crashed; run `specrun gate` to see why".to_owned()))) {
        Ok(report) => match report.gate.as_ref().map(|gate| (gate.verdict, gate)) {
            Some((Verdict::Accept, _)) => Stop::Met(
                report.specs.iter().filter(|spec| spec.is_on_disk()).map(|spec| spec.location.to_path_buf()).collect(),
            ),
            Some((Verdict::Block, gate)) => Stop::Released(
                gate.fixes.iter().map(|fix| fix.message.clone()).chain(gate.notes.iter().cloned()).collect(),
            ),
            _ => Stop::Held { objective, why: Held::Revise(Box::new(report)) },
        },
        Err(error) => {
            let problems = error.into_diagnostics();
            match count_trouble(history, &problems) {
                true => Stop::Released(problems.into_iter().map(|problem| problem.message).collect()),
                false => Stop::Held { objective, why: Held::Trouble(problems) },
            }
        }
    }
}

fn judge(history: &History, deadline: Instant, time_limit: Duration) -> Result<Report> {
    if history.goal().is_none() {
        return Err(Error::Invalid(history.ledger.damage.clone()));
    }
    let (root, arguments) = open_goal::target(history);
    let (request, cancel) =
        (GateRequest { arguments, records: true, ..GateRequest::default() }, Cancel::until(deadline));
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
fn count_trouble(found: &History, problems: &[Diagnostic]) -> bool {
    let history = History::open(&found.project, Reach::All);
    let goal = history.goal().map(|(_, goal)| goal);
    let paths: BTreeSet<String> = goal
        .iter()
        .flat_map(|goal| goal.specs.iter().cloned().chain((!goal.checks.is_empty()).then(|| GOAL_SPEC.to_owned())))
        .collect();
    let stalled = stalled_attempts(&attempts_of(&history, &paths), problems.len())
        >= goal.and_then(|goal| goal.max_iterations()).unwrap_or(DEFAULT_MAX_ITERATIONS);
    let attempt = Attempt {
        specs: paths.into_iter().collect(),
        verdict: if stalled { Verdict::Block } else { Verdict::Revise },
        score: None,
        left: problems
            .iter()
            .map(|problem| if problem.file.is_empty() { "gate".to_owned() } else { problem.file.clone() })
            .collect(),
        fixes: problems.iter().map(|problem| crate::ops::actor::masked(&problem.message)).collect(),
        stalled,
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
pub fn progress(folders: &[PathBuf]) -> Option<Report> {
    const FILE: &str = "pace.json";
    let history = folders.iter().find_map(|folder| open_goal::find(folder, false))?;
    let (root, (pin, _)) = (&history.project.root, history.goal()?);
    let report = goal::show(root);
    let left = [
        report.goal.as_ref()?.as_ref()?.left.len(),
        crate::ops::run::rerun::last_failures(&history.project, &[]).len(),
    ];
    let before = cache::read::<Pace>(root, FILE)
        .filter(|pace| pace.goal == pin.name)
        .unwrap_or(Pace { left, ..Pace::default() });
    let calls = if left[0] < before.left[0] || left[1] < before.left[1] { 0 } else { before.calls + 1 };
    cache::write(root, FILE, &Pace { goal: pin.name.clone(), calls: calls % CALLS_WITHOUT_PROGRESS, left });
    (calls == CALLS_WITHOUT_PROGRESS).then_some(report)
}
