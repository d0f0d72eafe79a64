//! `goal`: pins what "done" means for a piece of work, so that whoever does it cannot move that.

use crate::model::text::quote;
use crate::model::{Check, Error, Fix, GoalView, Level, Report, Result};
use crate::ops::actor::{Actor, masked_in, substantial};
pub use crate::ops::baseline::open_goal::find;
use crate::ops::baseline::{review::Baselines, since::uncommitted, suite_files};
use crate::ops::gate::slice::{Slice, mark};
use crate::ops::run::lint;
use crate::ops::targets::{by_root, refuse_invalid};
use crate::parse::without_box;
use crate::plan::{self, GOAL_SPEC, History, Survey};
use crate::policy::{can_fail, form::CriterionForm};
use crate::project::{Chosen, Workspace};
use crate::store::{Act, Attempt, Entry, Goal, GoalEnd, Reach};
use crate::tools::git::Git;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct GoalRequest {
    pub arguments: Vec<String>,
    pub objective: Option<String>,
    pub checks: Vec<String>,
    /// Only these ids and statements, with what is below them.
    pub covers: Vec<String>,
}

/// A goal that may be pinned, or the report of the gaps that keep it from that.
pub enum Prepared {
    Ready(Box<History>, Box<Goal>),
    HasGaps(Box<Report>),
}

pub fn prepare(workspace: &Workspace, request: &GoalRequest, actor: &Actor) -> Result<Prepared> {
    let needs_spec = !request.arguments.is_empty() || request.checks.is_empty();
    if request.arguments.is_empty() && (request.checks.is_empty() || request.objective.is_none()) {
        return Err(Error::Usage("name a spec, or give `--objective TEXT --check COMMAND`".to_owned()));
    }
    if request.arguments.is_empty() && !request.covers.is_empty() {
        return Err(Error::Usage("`--covers` takes a part of a spec, so name the spec".to_owned()));
    }
    let mut groups = if needs_spec {
        by_root(workspace.select(&request.arguments)?)
    } else {
        vec![(workspace.project()?, Vec::new())]
    };
    let (Some((project, mut chosen)), true) =
        (groups.pop(), groups.is_empty() && !request.arguments.iter().any(|argument| argument.contains("::")))
    else {
        return Err(Error::Usage("a goal takes whole specs, of one root".to_owned()));
    };
    let history = History::open(&project, Reach::Acts);
    if let Some(other) = find(&project.root, true) {
        actor.must_be_person("replacing the open goal")?;
        if other.project.root != project.root {
            return Err(Error::Usage(format!(
                "a goal is open in {}: abandon that first",
                other.project.root.display()
            )));
        }
    }
    let specs: Vec<String> = chosen.iter().map(|each| each.spec.path.clone()).collect();
    let whole = || match request.covers.is_empty() {
        true => format!("Meet every criterion of {}", specs.join(", ")),
        false => format!("Meet {} of {}", request.covers.join(", "), specs.join(", ")),
    };
    let objective = masked_in(&project, &request.objective.clone().unwrap_or_else(whole));
    let own = (!request.checks.is_empty()).then(|| plan::spec_of_checks(&project, &objective, &request.checks));
    refuse_invalid(chosen.iter().map(|each| &each.spec).chain(&own).chain(project.all_specs()?))?;

    let survey = Survey::new(&chosen);
    let slice = match request.covers.is_empty() {
        true => None,
        false => Slice::of_each(&[&chosen], &request.covers, &workspace.current)?.pop(),
    };
    let covering = slice.as_ref().map(|slice| slice.criteria(&chosen)).unwrap_or_default();
    let mut findings = survey.findings();
    slice.iter().for_each(|slice| slice.narrow_findings(&mut findings, &covering));
    if !findings.gaps.is_empty() {
        let report = Report { gaps: Some(findings.gaps), ..lint(workspace, &request.arguments)? };
        return Ok(Prepared::HasGaps(Box::new(report)));
    } else if let Some(fix) = slice.as_ref().and_then(|slice| slice.unchecked(&covering, &findings).pop()) {
        return Err(Error::Usage(format!("{}: write one first", fix.message)));
    }
    let concerned: Vec<_> = chosen.iter().flat_map(|each| survey.coverage(&project).concerning(&each.spec)).collect();
    chosen.extend(own.clone().map(|spec| Chosen { project: Arc::clone(&project), spec, wanted: Vec::new() }));
    let criteria: Vec<_> = match &slice {
        Some(_) => covering.iter().map(|(_, each)| each).chain(own.iter().flat_map(|spec| &spec.criteria)).collect(),
        None => concerned
            .iter()
            .map(|cover| &cover.criterion)
            .chain(chosen.iter().flat_map(|each| each.spec.criteria.iter().chain(&each.spec.named)))
            .collect(),
    };
    if let Some(idle) = criteria.iter().find(|criterion| {
        criterion.check == Check::Missing && matches!(criterion.level(), Level::Must | Level::Pitfall)
    }) {
        return Err(Error::Usage(format!(
            "{} has no check yet, so whoever does the work would choose what it asks: write it first",
            idle.id
        )));
    } else if !criteria.iter().any(|criterion| criterion.level() == Level::Must && can_fail(criterion)) {
        return Err(Error::Usage(
            "there is no `must` criterion or check that can fail, so nothing would say when the goal is met".to_owned(),
        ));
    }

    let baselines = Baselines::new(&history, None)?.without_pin(own);
    let paths: BTreeSet<String> = chosen
        .iter()
        .map(|each| &each.spec)
        .chain(concerned.iter().map(|cover| &cover.spec))
        .chain(covering.iter().map(|(spec, _)| spec))
        .map(|spec| spec.path.clone())
        .collect();
    let review = baselines.review(&paths)?;
    let lacks_approval =
        |each: &&Chosen| each.spec.settings.policy.needs_approval && !review.approved.contains(&each.spec.path);
    let unapproved = chosen.iter().find(lacks_approval).map(|each| &each.spec.path).or(review
        .changes
        .iter()
        .find(|change| change.needs_person())
        .map(|change| &change.spec));
    if let Some(path) = unapproved {
        return Err(Error::Usage(format!(
            "{path} needs a person's approval before it can be pinned: `specrun approve {}`",
            quote(path)
        )));
    }
    let forms = paths.iter().map(|path| baselines.form(path)).collect();
    let uncommitted = uncommitted(&history, Git::at(&project.root).and_then(|git| git.head()).as_deref())?;
    let pinned: Vec<_> =
        paths.iter().filter(|path| *path != GOAL_SPEC).map(|path| project.spec(&project.location_of(path))).collect();
    let with_tests = suite_files::specs_with_tests(pinned.iter().map(|spec| &**spec));
    let goal = Goal {
        objective,
        specs,
        checks: request.checks.clone(),
        covers: slice.as_ref().map(Slice::names).unwrap_or_default(),
        covering: covering.iter().map(|(_, criterion)| mark(&CriterionForm::of(criterion))).collect(),
        forms,
        test_files: (!with_tests.is_empty()).then(|| suite_files::keep(&project, &with_tests, uncommitted.keys())),
        uncommitted,
        work_tree: plan::work_tree(&project.root),
    };
    Ok(Prepared::Ready(Box::new(history), Box::new(goal)))
}

pub fn pin(history: &History, goal: Box<Goal>, actor: &Actor) -> Result<Entry> {
    let signers: Vec<String> =
        history.goal().and_then(|(_, open)| open.signers()).map(str::to_owned).into_iter().collect();
    actor.record(history, &signers, Act::Goal(goal))
}

pub fn abandon(folder: &Path, reason: &str, actor: &Actor) -> Result<Entry> {
    let history = find(folder, true).ok_or_else(|| Error::Usage("no goal is open".to_owned()))?;
    actor.must_be_person("abandoning a goal")?;
    let (entry, goal) = history.goal().ok_or_else(|| Error::Invalid(history.ledger.damage.clone()))?;
    let end = GoalEnd {
        goal: entry.name.clone(),
        objective: goal.objective.clone(),
        abandoned: Some(substantial("the reason", reason)?),
    };
    actor.record(&history, &goal.signers().map(str::to_owned).into_iter().collect::<Vec<_>>(), Act::GoalEnd(end))
}

/// What a reader must know of a goal that is only a part of its specs.
pub fn slice_in_words(goal: &Goal) -> Option<String> {
    let quoted = |words: &[String]| words.iter().map(|word| quote(word)).collect::<Vec<_>>();
    let command = format!("specrun gate {} --covers {}", quoted(&goal.specs).join(" "), quoted(&goal.covers).join(","));
    (!goal.covers.is_empty())
        .then(|| format!("The goal is only a part of the spec. To check that part, run `{command}`."))
}

/// The open goal and what is left of it, as far as that is known without running anything.
pub fn show(folder: &Path) -> Report {
    let Some(found) = find(folder, true) else { return Report { goal: Some(None), ..Report::default() } };
    view(History::open(&found.project, Reach::All))
}

/// The attempts at the open goal, newest first.
fn attempts(history: &History) -> impl Iterator<Item = (String, Attempt)> {
    history.goal().into_iter().flat_map(|(pin, goal)| {
        let is_at_goal = |attempt: &Attempt| {
            goal.specs.iter().all(|spec| attempt.specs.contains(spec))
                && attempt.covers == goal.covers
                && !attempt.no_new_gaps
        };
        history.ledger.attempts_after(&history.project.root, pin).filter_map(move |entry| match entry.record.act {
            Act::Attempt(attempt) if is_at_goal(&attempt) => Some((entry.record.time, attempt)),
            _ => None,
        })
    })
}

/// What the last attempt at the open goal left, or before the first, all its criteria.
pub fn left(history: &History) -> Vec<Fix> {
    left_by(attempts(history).next().map(|(_, attempt)| attempt).as_ref(), history)
}

fn left_by(last: Option<&Attempt>, history: &History) -> Vec<Fix> {
    if let Some(attempt) = last {
        let fix = |(index, of): (usize, &String)| Fix::mend(of, attempt.fixes.get(index).unwrap_or(of));
        return attempt.left.iter().enumerate().map(fix).collect();
    }
    let mut left = Vec::new();
    for (goal, form) in history.goal().iter().flat_map(|(_, goal)| goal.forms.iter().map(move |form| (goal, form))) {
        let is_whole = goal.covers.is_empty() || form.path == GOAL_SPEC;
        for criterion in form.criteria.iter().filter(|criterion| is_whole || goal.covering.contains(&mark(criterion))) {
            let name = format!("{}::{}", form.path, criterion.id);
            left.push(Fix::mend(&name, format!("{name} has not been checked yet: {}", without_box(&criterion.text))));
        }
    }
    left
}

pub fn view(history: History) -> Report {
    let view = history.goal().map(|(pin, goal)| {
        let (Goal { objective, specs, checks, .. }, mut attempts) = (goal.clone(), attempts(&history));
        let last = attempts.next();
        GoalView {
            objective,
            specs,
            checks,
            by: pin.record.by.clone(),
            time: pin.record.time.clone(),
            attempts: last.iter().count() + attempts.count(),
            left: left_by(last.as_ref().map(|(_, attempt)| attempt), &history),
            last: last.map(|(time, attempt)| (time, attempt.verdict)),
        }
    });
    let notes = history.goal().and_then(|(_, goal)| slice_in_words(goal)).into_iter().collect();
    Report { goal: Some(view), notes, diagnostics: history.ledger.damage, ..Report::default() }
}
