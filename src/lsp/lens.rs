//! A lens on each criterion, and the command that runs it. Nothing else in the server runs a spec's text.

use super::buffers::{Snapshot, path_of};
use super::results::Results;
use super::wire::{self, Answer, Refusal, field};
use crate::model::{Criterion, Outcome, Report, SETTINGS_FILE, Status, Test};
use crate::ops;
use crate::project::Workspace;
use crate::report::style::View;
use crate::report::{doubts, failure};
use crate::run::Options;
use crate::sys::Cancel;
use lsp_server::{ErrorCode, Request, RequestId};
use lsp_types::{CodeLens, Command, MessageType};
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

pub const COMMAND: &str = "specrun.run";

fn command(uri: &str, criterion: &Criterion, title: String) -> Command {
    Command::new(title, COMMAND.to_owned(), Some(vec![uri.into(), criterion.id.as_str().into()]))
}

pub fn list(snapshot: &Snapshot, results: &Results, params: &Value) -> Answer {
    let Some(document) = snapshot.requested(params)? else { return Ok(json!([])) };
    let Some(spec) = snapshot.spec(&document.file).filter(|spec| spec.declares_itself) else { return Ok(json!([])) };
    let (all, uri) = (results.of(snapshot, &[&document.file]), snapshot.buffers.uri_of(&document.file));
    let mut statuses: HashMap<&str, BTreeSet<Option<&str>>> = HashMap::new();
    for last in all.iter().filter(|last| last.test.spec.location == document.file) {
        statuses.entry(&last.test.criterion.id).or_default().insert(last.status.as_deref());
    }
    let is_unsaved = snapshot.buffers.is_unsaved(&document.file);
    let lens = |criterion: &Arc<Criterion>| {
        let note = match statuses.get(criterion.id.as_str()).filter(|own| own.iter().any(Option::is_some)) {
            _ if is_unsaved => " (save first)".to_owned(),
            Some(own) => {
                format!(" (last: {})", own.iter().map(|each| each.unwrap_or("not run")).collect::<Vec<_>>().join("; "))
            }
            None => String::new(),
        };
        let command = Some(command(&uri, criterion, format!("Run {}{note}", criterion.id)));
        CodeLens { range: document.range(&document.line(criterion.line())), command, data: None }
    };
    Ok(json!(spec.criteria.iter().map(lens).collect::<Vec<_>>()))
}

/// The same command inside a criterion's fence, for editors that show no lenses.
pub fn actions(snapshot: &Snapshot, params: &Value) -> Answer<Vec<Value>> {
    let start = field(params, "/range/start")?;
    let Some(document) = snapshot.requested(params)? else { return Ok(Vec::new()) };
    let (line, uri) = (document.line_at(document.offset(start)), snapshot.buffers.uri_of(&document.file));
    let spec = snapshot.spec(&document.file).filter(|_| params["context"]["only"].is_null());
    let criteria = spec.iter().flat_map(|spec| &spec.criteria);
    let here =
        criteria.filter(|criterion| (criterion.fence.key_lines().start..=criterion.fence.end_line).contains(&line));
    Ok(here.map(|criterion| json!(command(&uri, criterion, format!("Run {}", criterion.id)))).collect())
}

#[derive(Default)]
pub struct Runs {
    pub results: Results,
    pub refreshes_lenses: bool,
    active: Vec<(RequestId, Cancel, JoinHandle<()>)>,
    /// One run at a time, as two may write the same files.
    turn: Arc<Mutex<()>>,
}

impl Runs {
    /// Runs one criterion on a thread of its own, which answers the request.
    pub fn start(&mut self, snapshot: &Snapshot, request: &Request) -> Answer<()> {
        let (uri, id): (String, String) = field(&request.params, "/arguments")?;
        let file = path_of(&uri).filter(|_| request.params["command"] == COMMAND).ok_or_else(|| {
            Refusal(ErrorCode::InvalidParams, format!("the only command is {COMMAND}, with a file's URI and an id"))
        })?;
        // A result for the saved text would be taken for one of the text on the screen.
        let settings = file.ancestors().skip(1).map(|folder| folder.join(SETTINGS_FILE));
        if let Some(unsaved) = [file.clone()].into_iter().chain(settings).find(|each| snapshot.buffers.is_unsaved(each))
        {
            let name = unsaved.file_name().unwrap_or_default().to_string_lossy();
            show(MessageType::WARNING, &format!("{name} has unsaved changes, so {id} did not run: save it first"));
            wire::respond(request.id.clone(), Ok(Value::Null));
            return Ok(());
        }
        let workspace = Workspace::on_disk(&snapshot.workspace.current)?;
        let wanted = ops::Request { arguments: vec![format!("{}::{id}", file.display())], ..ops::Request::default() };
        let (cancel, results, turn) = (Cancel::default(), self.results.clone(), Arc::clone(&self.turn));
        let options = Options { cancel: cancel.clone(), ..Options::default() };
        let (asker, refreshes, edits) = (request.id.clone(), self.refreshes_lenses, results.edits());
        let thread = std::thread::spawn(move || {
            let _turn = turn.lock();
            let answer = wire::guarded(|| {
                let cancel = options.cancel.clone();
                let report = ops::run(&workspace, &wanted, options, &mut |_| {})?;
                if cancel.is_set() {
                    return Err(Refusal(ErrorCode::RequestCanceled, format!("the run of {id} was stopped")));
                }
                results.keep(&report, edits);
                Ok(tell(&report, &View { current: workspace.current.clone(), ..View::default() }))
            });
            if refreshes {
                let own_id = RequestId::from(format!("refresh-{asker}"));
                wire::send(Request::new(own_id, "workspace/codeLens/refresh".to_owned(), ()));
            }
            wire::respond(asker, answer);
        });
        self.active.retain(|(_, _, thread)| !thread.is_finished());
        self.active.push((request.id.clone(), cancel, thread));
        Ok(())
    }

    pub fn cancel(&self, id: &RequestId) {
        self.active.iter().filter(|(asker, ..)| asker == id).for_each(|(_, cancel, _)| cancel.request());
    }

    /// Stops every run, and waits for its teardowns.
    pub fn stop(&mut self) {
        self.active.iter().for_each(|(_, cancel, _)| cancel.request());
        self.active.drain(..).for_each(|(_, _, thread)| drop(thread.join()));
    }
}

fn show(level: MessageType, message: &str) {
    wire::notify("window/showMessage", json!({"type": level, "message": message}));
}

/// Shows the statuses, logs each failure and doubt in full, and gives the command's result.
fn tell(report: &Report, view: &View) -> Value {
    let line = |(test, outcome): (&Test, &Outcome)| {
        let why = if outcome.message.is_empty() { String::new() } else { format!(": {}", outcome.message) };
        let doubt = outcome.doubts.first().map(|doubt| format!(", but is doubted: {}", doubt.message));
        view.plain(&format!("{} {}{why}{}", test.name, outcome.status.name(), doubt.unwrap_or_default()))
    };
    for (test, outcome) in report.results().filter(|(_, outcome)| outcome.status.is_red() || outcome.is_doubted()) {
        let details = if outcome.is_doubted() { doubts::details } else { failure::details };
        let message = format!("{}\n{}", line((test, outcome)), details(test, outcome, view).join("\n"));
        wire::notify("window/logMessage", json!({"type": MessageType::WARNING, "message": message}));
    }
    let level = match report.exit_code() {
        0 if report.outcomes.iter().all(|outcome| outcome.status == Status::Passed && !outcome.is_doubted()) => {
            MessageType::INFO
        }
        0 => MessageType::WARNING,
        _ => MessageType::ERROR,
    };
    // An editor may show only the first line.
    let mut results: Vec<_> = report.results().collect();
    results.sort_by_key(|(_, outcome)| (!outcome.status.is_red(), !outcome.is_doubted()));
    show(level, &results.into_iter().map(line).collect::<Vec<_>>().join("\n"));
    let entry = |(test, outcome): (&Test, &Outcome)| json!({"name": test.name, "status": outcome.status.name(), "message": outcome.message});
    report.results().map(entry).collect()
}
