//! Each tool: its arguments in, an operation, its report out.

use super::answer::Answer;
use super::arguments::{self, Action, read};
use crate::model::{Error, Report, Result, Verdict};
use crate::ops::goal::{self, GoalRequest, Prepared};
use crate::ops::{self, Actor, Claim, DoneRequest, GateRequest, Observer, Request};
use crate::plan::Filter;
use crate::project::Workspace;
use crate::report::style::View;
use crate::report::{self, human, json, listing};
use crate::run::Options;
use crate::store::{Entry, Finding};
use crate::sys::Cancel;
use rmcp::model::JsonObject;
use std::num::NonZeroUsize;
use std::path::Path;

pub type Work = fn(&Call, JsonObject, Observer<'_>) -> Result<Answer>;

pub struct Call {
    workspace: Workspace,
    view: View,
    cancel: Cancel,
}

/// Does one call. It reads the project afresh, since the agent edits it between calls.
pub fn answer(work: Work, given: JsonObject, cancel: Cancel, observe: Observer<'_>) -> Answer {
    let view = View { current: std::env::current_dir().unwrap_or_default(), has_own_lead: true, ..View::default() };
    let answer = Workspace::on_disk(Path::new("."))
        .and_then(|workspace| work(&Call { workspace, view: view.clone(), cancel: cancel.clone() }, given, observe))
        .unwrap_or_else(|error| Answer::of_error(error, &view));
    Answer { is_refusal: answer.is_refusal || cancel.is_set(), ..answer }
}

impl Call {
    fn options(&self, jobs: Option<NonZeroUsize>) -> Options {
        let options = Options::default();
        Options { jobs: jobs.map_or(options.jobs, usize::from), cancel: self.cancel.clone(), ..options }
    }

    fn show(&self, report: Report, for_people: fn(&Report, &View) -> String) -> Answer {
        let text = for_people(&report, &self.view);
        Answer::new(report, text)
    }

    fn show_records(&self, entries: &[Entry], lines: &[String]) -> Answer {
        let report = Report { log: Some(entries.iter().map(ops::log_line).collect()), ..Report::default() };
        Answer::new(report, lines.iter().map(|line| self.view.plain(line) + "\n").collect())
    }
}

fn refuse<T>(why: &str) -> Result<T> {
    Err(Error::Usage(why.to_owned()))
}

pub fn list(call: &Call, given: JsonObject, _: Observer<'_>) -> Result<Answer> {
    let arguments::List { paths, tag, covers } = read(given)?;
    let filter = Filter { tags: tag, covers, ..Filter::default() };
    let request = Request { arguments: paths, filter, ..Request::default() };
    Ok(call.show(ops::list(&call.workspace, &request)?, listing::render))
}

pub fn lint(call: &Call, given: JsonObject, _: Observer<'_>) -> Result<Answer> {
    let arguments::Lint { paths } = read(given)?;
    Ok(call.show(ops::lint(&call.workspace, &paths)?, report::lint::render))
}

pub fn run(call: &Call, given: JsonObject, observe: Observer<'_>) -> Result<Answer> {
    let arguments::Run { paths, tag, covers, jobs, fail_fast, pending, failed, record, keep } = read(given)?;
    let filter = Filter { tags: tag, covers, wakes_pending: pending, ..Filter::default() };
    let request = Request { arguments: paths, filter, only_failed: failed, records: record, ..Request::default() };
    let options = Options { fail_fast, keep, ..call.options(jobs) };
    let report = ops::run(&call.workspace, &request, options, observe)?;
    Ok(Answer { brief: Some(human::ending(&report, &call.view)), ..call.show(report, human::render) })
}

pub fn gate(call: &Call, given: JsonObject, observe: Observer<'_>) -> Result<Answer> {
    let arguments::Gate { paths, base, changed, no_new_gaps, covers, record, jobs } = read(given)?;
    if changed && base.is_none() {
        return refuse("`changed` needs `base`");
    } else if no_new_gaps && base.is_none() {
        return refuse("`no_new_gaps` needs `base`");
    }
    let request = GateRequest {
        follows_goal: paths.is_empty() && covers.is_empty() && !changed,
        arguments: paths,
        base,
        only_changed: changed,
        covers,
        lets_old_gaps_stand: no_new_gaps,
        records: record,
        ..GateRequest::default()
    };
    Ok(call.show(ops::gate(&call.workspace, &request, call.options(jobs), observe)?, report::gate::ending))
}

pub fn done(call: &Call, given: JsonObject, observe: Observer<'_>) -> Result<Answer> {
    let arguments::Done { paths, base, force, reason, by, jobs } = read(given)?;
    if force != reason.is_some() {
        return refuse("`force` and `reason` go together");
    }
    let request =
        DoneRequest { arguments: paths, base, force: reason, actor: Actor::agent(by), comes_from_agent: true };
    let mut report = ops::done(&call.workspace, &request, call.options(jobs), observe)?;
    let is_done = report
        .gate
        .as_ref()
        .is_some_and(|gate| gate.completion.is_some() || (gate.verdict == Verdict::Accept && !call.cancel.is_set()));
    // The verdict of a run that was cut short is no news for anyone.
    if is_done || !call.cancel.is_set() {
        let warnings = ops::notify(&report, &json::render(&report));
        report.diagnostics.extend(warnings);
    }
    let answer = call.show(report, report::gate::ending);
    Ok(if is_done { answer } else { Answer { text: answer.text + "Not done.", is_refusal: true, ..answer } })
}

pub fn attest(call: &Call, given: JsonObject, _: Observer<'_>) -> Result<Answer> {
    let arguments::Results { results, by } = read(given)?;
    if results.is_empty() {
        return refuse("`results` is empty");
    }
    let (actor, mut accepted, mut refusals) = (Actor::agent(by), Vec::new(), Vec::new());
    for (index, arguments::Judgement { name, status, detail, attempt, artifacts }) in results.into_iter().enumerate() {
        let claim = Claim { test: name, finding: Finding::from(status), detail, artifacts, attempt };
        match ops::check_claim(&call.workspace, &claim, &actor) {
            Ok(checked) => accepted.push(checked),
            Err(error) => refusals.extend(error.into_diagnostics().into_iter().map(|mut refusal| {
                refusal.message = format!("results[{index}]: {}", refusal.message);
                refusal
            })),
        }
    }
    if !refusals.is_empty() {
        let answer = Answer::of_error(Error::Invalid(refusals), &call.view);
        return Ok(Answer { text: answer.text + "Nothing was recorded.", ..answer });
    }
    let (mut entries, mut lines) = (Vec::new(), Vec::new());
    for (index, checked) in accepted.into_iter().enumerate() {
        let words = checked.summary();
        let entry = checked
            .record(&actor)
            .map_err(|error| Error::Io(format!("results[{index}]: {error}; only those before it were recorded")))?;
        lines.push(format!("Recorded: {words}, by {}", entry.record.by));
        entries.push(entry);
    }
    Ok(call.show_records(&entries, &lines))
}

pub fn goal(call: &Call, given: JsonObject, _: Observer<'_>) -> Result<Answer> {
    let arguments::Goal { action, paths, objective, check, covers, by } = read(given)?;
    if let Action::Show = action {
        if !paths.is_empty() || objective.is_some() || !check.is_empty() || !covers.is_empty() {
            return refuse("`paths`, `objective`, `check` and `covers` need the action `set`");
        }
        return Ok(call.show(goal::show(&call.workspace.current), report::goal::show));
    }
    let actor = Actor::agent(by);
    match goal::prepare(&call.workspace, &GoalRequest { arguments: paths, objective, checks: check, covers }, &actor)? {
        Prepared::HasGaps(report) => {
            let answer = call.show(*report, report::lint::render);
            Ok(Answer { text: answer.text + "A spec with gaps cannot be pinned.", is_refusal: true, ..answer })
        }
        Prepared::Ready(history, goal) => {
            let words = format!("Pinned: {}", goal.objective);
            Ok(call.show_records(&[goal::pin(&history, goal, &actor)?], &[words]))
        }
    }
}
