//! `status` and `log`: what the ledger holds.

use crate::model::text::count;
use crate::model::{Check, Code, LogLine, Outcome, Report, Result, Status, Test};
use crate::ops::run::{Request, report_of, tests_if_any};
use crate::ops::targets::by_root;
use crate::plan::{Filter, History};
use crate::project::Workspace;
use crate::store::{Act, Attempt, Entry, Ledger, Reach, Role};

pub fn status(workspace: &Workspace, request: &Request) -> Result<Report> {
    last_results(workspace, request, Reach::All)
}

/// As `status`, in a time that does not grow with the ledger. An outdated record that is damaged goes unseen.
pub fn quick_status(workspace: &Workspace, request: &Request) -> Result<Report> {
    last_results(workspace, request, Reach::Latest)
}

fn last_results(workspace: &Workspace, request: &Request, reach: Reach) -> Result<Report> {
    let selection = workspace.select(&request.arguments)?;
    let filter = Filter { skips_gaps: true, with_named: true, with_covering: true, ..request.filter.clone() };
    let mut report = report_of(&selection, tests_if_any(&selection, &filter, workspace)?);
    report.outcomes = vec![Outcome::default(); report.tests.len()];
    for (project, _) in by_root(selection) {
        let history = History::open(&project, reach);
        let (places, tests): (Vec<usize>, Vec<&Test>) =
            report.tests.iter().enumerate().filter(|(_, test)| test.root == project.root).unzip();
        for ((place, test), last) in places.into_iter().zip(&tests).zip(history.last_results(&tests)) {
            let is_decided_now = test.is_synthetic() || test.criterion.check.judge().is_some();
            let never = || Outcome { not_run: true, ..Outcome::new(Status::Skipped, "no result is recorded") };
            let settled =
                test.settled.clone().filter(|_| is_decided_now || !matches!(test.criterion.check, Check::Builtin(_)));
            report.outcomes[place] = if is_decided_now { settled } else { last.or(settled) }.unwrap_or_else(never);
        }
        report.diagnostics.retain(|each| each.code != Code::Ledger || !each.location.starts_with(&project.root));
        report.diagnostics.extend(history.ledger.damage);
    }
    crate::policy::standing::settle(&mut report);
    Ok(Report { is_retrospect: true, ..report })
}

/// The whole ledger, or the records that name one of these specs or tests.
pub fn log(workspace: &Workspace, arguments: &[String]) -> Result<Report> {
    let first = arguments.first().map(|argument| workspace.locate(argument.split("::").next().unwrap_or(argument)));
    let project = match &first {
        Some(path) => workspace.project_of(if path.is_dir() { path } else { path.parent().unwrap_or(path) })?,
        None => workspace.project()?,
    };
    let from_root = |argument: &String| {
        let (path, id) = argument.split_at(argument.find("::").unwrap_or(argument.len()));
        project.path_of(&workspace.locate(path)) + id
    };
    let (ledger, wanted) =
        (Ledger::open(&project.root, Reach::All), arguments.iter().map(from_root).collect::<Vec<_>>());
    let is_wanted = |entry: &&Entry| {
        let text = serde_json::to_string(&entry.record.act).unwrap_or_default();
        wanted.is_empty()
            || wanted
                .iter()
                .any(|name| text.contains(serde_json::Value::from(name.as_str()).to_string().trim_end_matches('"')))
    };
    let log = ledger.entries.iter().filter(is_wanted).map(log_line).collect();
    let diagnostics = ledger
        .damage
        .into_iter()
        .map(|damage| crate::model::Diagnostic { severity: crate::model::Severity::Error, ..damage })
        .collect();
    Ok(Report { log: Some(log), diagnostics, ..Report::default() })
}

pub fn log_line(entry: &Entry) -> LogLine {
    let verdict = |attempt: &Attempt| {
        let score = attempt.score.map(|score| format!(", score {score:.3}")).unwrap_or_default();
        let left = if attempt.left.is_empty() { String::new() } else { format!(", left: {}", attempt.left.join(", ")) };
        format!("{}{score}{left}", attempt.verdict.name())
    };
    let summary = match &entry.record.act {
        Act::Attestation(each) => {
            let artifacts: String = each.artifacts.iter().map(|artifact| format!(" [{}]", artifact.name)).collect();
            let attempt = each.attempt.map(|number| format!(" (attempt {number})")).unwrap_or_default();
            format!("{} {}{attempt}: {}{artifacts}", each.test, each.finding.name(), each.detail)
        }
        Act::Results(kept) => format!(
            "{} of {} passed",
            kept.results.iter().filter(|result| result.status == "passed").count(),
            count(kept.results.len(), "criterion")
        ),
        Act::Attempt(attempt) => format!("{}: {}", attempt.specs.join(", "), verdict(attempt)),
        Act::Approval(approval) if approval.form.exists => {
            format!("{}, with {}", approval.form.path, count(approval.form.criteria.len(), "criterion"))
        }
        Act::Approval(approval) => format!("the removal of {}", approval.form.path),
        Act::Goal(goal) => format!("{} ({})", goal.objective, [&goal.specs[..], &goal.checks].concat().join(", ")),
        Act::GoalEnd(end) => format!(
            "{}: {}",
            end.objective,
            end.abandoned.as_ref().map_or("closed".to_owned(), |reason| format!("ABANDONED: {reason}"))
        ),
        Act::Suggestion(each) => format!("{}::{}: {}", each.spec, each.id, each.text),
        Act::Decision(each) => {
            let reason = each.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
            format!(
                "the suggestion on {} is {}{reason}",
                each.about,
                if each.accepted { "accepted" } else { "rejected" }
            )
        }
        Act::Done(done) => match &done.forced {
            Some(reason) => {
                format!("{} FORCED: {reason} (the gate said {})", done.attempt.specs.join(", "), verdict(&done.attempt))
            }
            None => format!("{}: {}", done.attempt.specs.join(", "), verdict(&done.attempt)),
        },
    };
    let record = entry.record.clone();
    LogLine {
        kind: record.act.kind(),
        time: record.time,
        by: record.by,
        is_human: record.role == Role::Human,
        is_signed: entry.signed.is_some(),
        commit: record.commit,
        summary,
        file: entry.path(),
    }
}
