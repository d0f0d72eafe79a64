//! The verdict: a pure function of results, gaps and records.

use super::checks::can_fail;
use super::score::{credit, score, weight, weighted};
use crate::model::text::quote;
use crate::model::{Fix, Gap, Gate, Judge, Level, Outcome, Status, Test, Verdict};

pub const DEFAULT_MAX_ITERATIONS: u64 = 5;

/// The tests that one baseline had, by their places, each with the weight that it had there.
pub type Weights = Vec<(usize, f64)>;

#[derive(Default)]
pub struct Facts<'a> {
    pub tests: &'a [Test],
    pub outcomes: &'a [Outcome],
    pub gaps: &'a [Gap],
    pub needs_must: bool,
    pub min_score: f64,
    /// `min_score` must also hold for each of these alone.
    pub baselines: &'a [Weights],
    /// The places of the tests that only guard other specs against the change. They must hold, and earn nothing.
    pub bystanders: &'a [usize],
    /// The places of the empty pending blocks that may stand. They neither hold the gate up nor count in the score.
    pub excused: &'a [usize],
    /// What the contract, the baseline and the ledger leave.
    pub further: Vec<Fix>,
    /// How many things were left at each attempt since the last `accept`, oldest first.
    pub attempts: &'a [usize],
    pub max_iterations: u64,
}

pub fn is_binding(test: &Test) -> bool {
    matches!(test.criterion.level(), Level::Must | Level::Pitfall)
}

/// Whether no work on the product can make this test pass here.
fn is_out_of_reach(test: &Test, outcome: &Outcome) -> bool {
    match outcome.status {
        Status::Passed => false,
        Status::Skipped => !outcome.not_run,
        Status::Manual if test.criterion.check.judge() == Some(Judge::Human) => true,
        _ => outcome.is_blocked,
    }
}

fn fix_for(test: &Test, outcome: &Outcome) -> Fix {
    let name = &test.name;
    let how = match test.criterion.check.judge() {
        Some(Judge::Human) => "specrun attest".to_owned(),
        Some(Judge::Visual) if outcome.artifacts.is_empty() => {
            format!("specrun attest {} pass|partial|fail --as agent --detail TEXT --artifact IMAGE", quote(name))
        }
        _ => format!("specrun attest {} pass|partial|fail --as agent --detail TEXT", quote(name)),
    };
    let message = match outcome.status {
        Status::Manual if !outcome.is_blocked && !outcome.artifacts.is_empty() => {
            let paths: Vec<String> = outcome.artifacts.iter().map(|each| each.path_from(&test.root)).collect();
            format!("{name} waits: {}; look at {}, and use `{how}`", outcome.message, paths.join(" and "))
        }
        Status::Manual if !outcome.is_blocked => format!("{name} waits: {}; use `{how}`", outcome.message),
        Status::Skipped if !outcome.not_run => {
            format!("{name} was skipped, and needs another machine: {}", outcome.message)
        }
        _ if outcome.is_blocked => format!("{name} is blocked: {}", outcome.message),
        Status::Error => format!("{name} could not be checked: {}", outcome.message),
        _ => format!("{name} fails: {}", outcome.message),
    };
    let fix = if is_out_of_reach(test, outcome) { Fix::wait(name, message) } else { Fix::mend(name, message) };
    fix.at(&test.spec.location, outcome.faults.first().and_then(|fault| fault.line).unwrap_or(test.criterion.line()))
}

/// A result and its weight.
type Scored<'a> = (&'a Test, &'a Outcome, f64);

/// The score, were some more tests to pass.
fn total_with(scored: &[Scored<'_>], passes: &dyn Fn(&Test, &Outcome) -> bool) -> Option<f64> {
    let hoped = |test: &Test, outcome: &Outcome| if passes(test, outcome) { 1.0 } else { credit(outcome) };
    weighted(scored.iter().map(|(test, outcome, weight)| (*test, hoped(test, outcome), *weight))).total
}

/// What is left to do, if these results score less than `min_score`.
fn shortfall(scored: &[Scored<'_>], min_score: f64, what: &str) -> Option<Vec<Fix>> {
    let total = total_with(scored, &|_, _| false);
    if total.unwrap_or(0.0) >= min_score {
        return None;
    }
    let is_reached_with =
        |passes: &dyn Fn(&Test, &Outcome) -> bool| total_with(scored, passes).unwrap_or(0.0) >= min_score;
    // What is binding has to pass anyway. Beyond that, a person is called only where work cannot reach the score.
    let is_awaited = |test: &Test, outcome: &Outcome| is_binding(test) && is_out_of_reach(test, outcome);
    let work_suffices = is_reached_with(&|test, outcome| is_binding(test) || !is_out_of_reach(test, outcome));
    let needs_person = is_reached_with(&is_awaited) || !work_suffices && is_reached_with(&is_out_of_reach);
    let is_wanted = !is_reached_with(&|test, _| is_binding(test));
    // Each lesser criterion that would raise the score is one thing left, so that mending one is progress.
    let lesser = scored.iter().filter(|(test, outcome, _)| {
        is_wanted
            && outcome.status != Status::Passed
            && !is_binding(test)
            && test.criterion.layer().is_some()
            && is_out_of_reach(test, outcome) == needs_person
    });
    let message = match total {
        Some(total) => format!("{what} is {total:.3}, and must reach {min_score}"),
        None => format!("{what} must reach {min_score}, and no criterion has a `layer` and a weight"),
    };
    let summary = Fix { needs_person, ..Fix::mend("score", message) };
    Some(lesser.map(|(test, outcome, _)| fix_for(test, outcome)).chain([summary]).collect())
}

pub fn decide(facts: Facts<'_>) -> Gate {
    let results = || {
        facts
            .tests
            .iter()
            .zip(facts.outcomes)
            .enumerate()
            .filter(|(place, _)| facts.excused.binary_search(place).is_err())
    };
    let own = || results().filter(|(place, _)| facts.bystanders.binary_search(place).is_err());
    let unmet = || results().map(|(_, result)| result).filter(|(_, outcome)| outcome.status != Status::Passed);
    let mut fixes: Vec<Fix> =
        unmet().filter(|(test, _)| is_binding(test)).map(|(test, outcome)| fix_for(test, outcome)).collect();
    let blocking = fixes.iter().map(|fix| fix.of.clone()).collect();
    if facts.needs_must
        && !own().any(|(_, (test, _))| test.criterion.level() == Level::Must && can_fail(&test.criterion))
    {
        fixes.push(Fix::mend(
            "must",
            "there is no `must` criterion that can fail, so nothing says when this is done: add one",
        ));
    }
    fixes.extend(facts.gaps.iter().map(|gap| Fix::mend(&gap.of, &gap.message).at(&gap.location, gap.line)));

    let reached = score(own().map(|(_, (test, outcome))| (test, credit(outcome))));
    let all: Vec<Scored<'_>> = own().map(|(_, (test, outcome))| (test, outcome, weight(test))).collect();
    let of_baseline = |weights: &Weights| {
        let scored: Vec<Scored<'_>> =
            weights.iter().map(|(place, weight)| (&facts.tests[*place], &facts.outcomes[*place], *weight)).collect();
        // A baseline in which nothing is scored sets no mark.
        total_with(&scored, &|_, _| false)?;
        let asked = scored.iter().filter_map(|(test, ..)| test.spec.settings.policy.min_score).fold(0.0, f64::max);
        shortfall(&scored, asked.min(facts.min_score), "the score of the baseline's criteria and rows alone")
    };
    let short = shortfall(&all, facts.min_score, "the score").or_else(|| facts.baselines.iter().find_map(of_baseline));
    fixes.extend(short.into_iter().flatten());
    let (doubted, mut notes) = super::doubts::weigh(facts.tests, facts.outcomes, is_binding);
    // A doubt about another spec is not the fault of this work.
    let is_bystander = |fix: &Fix| facts.bystanders.iter().any(|place| facts.tests[*place].name == fix.of);
    fixes.extend(doubted.into_iter().filter(|fix| !is_bystander(fix)));
    fixes.extend(facts.further);
    fixes.sort_by_key(|fix| fix.needs_person);

    let has_work = fixes.iter().any(|fix| !fix.needs_person);
    let is_stalled = has_work && stalled_attempts(facts.attempts, fixes.len()) >= facts.max_iterations;
    let verdict = match (fixes.is_empty(), has_work && !is_stalled) {
        (true, _) => Verdict::Accept,
        (_, true) => Verdict::Revise,
        _ => Verdict::Block,
    };
    notes.extend(is_stalled.then(|| {
        format!("{} attempts in a row left no fewer things to do, so a person should look.", facts.max_iterations)
    }));
    Gate { verdict, score: reached, blocking, fixes, notes, is_stalled, completion: None }
}

/// How many of the earlier attempts are in the run without progress that ends now. Going back to a count that was
/// reached before is no progress, or mending and breaking by turns would go on for ever.
pub fn stalled_attempts(earlier: &[usize], left: usize) -> u64 {
    let all: Vec<usize> = earlier.iter().copied().chain([left]).collect();
    let is_progress = |at: &usize| all[*at] < all[at - 1] && !all[..*at].contains(&all[*at]);
    (earlier.len() - (1..all.len()).rfind(is_progress).unwrap_or(0)) as u64
}
