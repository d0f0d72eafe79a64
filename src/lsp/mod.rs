//! `specrun lsp`: a language server on stdin and stdout. It holds no rule, and runs a criterion only when told to.

mod buffers;
mod completion;
mod diagnostics;
mod document;
mod hover;
mod lens;
mod navigation;
mod pending;
mod rename;
mod results;
mod selectors;
mod slot;
mod statements;
mod steps;
mod symbols;
mod wire;

use buffers::{Buffers, Snapshot};
use lsp_server::{ErrorCode, Message, Notification, Request};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;
use wire::{Answer, Refusal, field, guarded};

/// The quiet after which diagnostics are worked out, so that a burst of keystrokes costs one pass.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Starting,
    Serving,
    ShutDown,
}

#[derive(Default)]
struct Server {
    phase: Phase,
    folder: PathBuf,
    buffers: Arc<Buffers>,
    has_changes: bool,
    published: diagnostics::Published,
    runs: lens::Runs,
}

/// Serves one editor until it leaves, and gives the exit code. `folder` counts if the editor names no root.
pub fn serve(folder: PathBuf) -> u8 {
    // A criterion that is running must be stopped before the server ends.
    crate::sys::catch_signals();
    let (inbox, mut server) = (wire::listen(), Server { folder, ..Server::default() });
    while crate::sys::signal().is_none() {
        match inbox.recv_timeout(PAUSE) {
            Ok(Message::Request(request)) => match guarded(|| server.answer(&request)).transpose() {
                Some(answer) => wire::respond(request.id, answer),
                None => continue,
            },
            Ok(Message::Notification(notice)) if notice.method == "exit" => break,
            Ok(Message::Notification(notice)) => log_failure(guarded(|| server.take_note(&notice))),
            Err(RecvTimeoutError::Timeout) if server.take_changes() => {
                let snapshot = server.snapshot();
                log_failure(guarded(|| {
                    server.published.refresh(&snapshot, &server.runs.results);
                    Ok(())
                }));
            }
            Ok(Message::Response(_)) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    server.runs.stop();
    crate::sys::signal().map_or(u8::from(server.phase != Phase::ShutDown), |signal| 128 + signal as u8)
}

fn log_failure(answer: Answer<()>) {
    if let Err(Refusal(_, message)) = answer {
        wire::notify("window/logMessage", json!({"type": lsp_types::MessageType::ERROR, "message": message}));
    }
}

impl Server {
    fn take_changes(&mut self) -> bool {
        let has_new_doubts = self.runs.results.take_new_doubts() && self.phase == Phase::Serving;
        std::mem::take(&mut self.has_changes) || has_new_doubts
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot::new(self.folder.clone(), Arc::clone(&self.buffers))
    }

    /// None where another thread will answer.
    fn answer(&mut self, request: &Request) -> Answer<Option<Value>> {
        let (snapshot, params) = (&self.snapshot(), &request.params);
        let refuse = |code, message: &str| Err(Refusal(code, message.to_owned()));
        let answer = match (self.phase, request.method.as_str()) {
            (Phase::Starting, "initialize") => Ok(self.initialize(params)),
            (Phase::Starting, _) => refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first"),
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server is shut down"),
            (_, "initialize") => refuse(ErrorCode::InvalidRequest, "the server is initialized already"),
            (_, "shutdown") => {
                self.runs.stop();
                (self.phase, self.has_changes) = (Phase::ShutDown, false);
                Ok(Value::Null)
            }
            (_, "textDocument/completion") => completion::answer(snapshot, params),
            (_, "textDocument/hover") => hover::answer(snapshot, &self.runs.results, params),
            (_, "textDocument/definition") => navigation::definition(snapshot, params),
            (_, "textDocument/references") => navigation::references(snapshot, params),
            (_, "textDocument/prepareRename") => rename::prepare(snapshot, params),
            (_, "textDocument/rename") => rename::answer(snapshot, params),
            (_, "textDocument/codeLens") => lens::list(snapshot, &self.runs.results, params),
            (_, "textDocument/codeAction") => {
                Ok([lens::actions(snapshot, params)?, pending::actions(snapshot, params)?].concat().into())
            }
            (_, "workspace/executeCommand") => return self.runs.start(snapshot, request).map(|()| None),
            (_, method) => refuse(ErrorCode::MethodNotFound, &format!("specrun has no `{method}`")),
        };
        answer.map(Some)
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let root = params["rootUri"].as_str().or(params["workspaceFolders"][0]["uri"].as_str());
        if let Some(folder) = root.and_then(buffers::path_of).and_then(|folder| folder.canonicalize().ok()) {
            self.folder = folder;
        }
        self.runs.refreshes_lenses = params["capabilities"]["workspace"]["codeLens"]["refreshSupport"] == true;
        self.phase = Phase::Serving;
        json!({
            "serverInfo": {"name": "specrun", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::FULL, "save": true},
                "completionProvider": {"triggerCharacters": ["=", ",", ":"]},
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "renameProvider": {"prepareProvider": true},
                "codeLensProvider": {"resolveProvider": false},
                "codeActionProvider": true,
                "executeCommandProvider": {"commands": [lens::COMMAND]},
            },
        })
    }

    fn take_note(&mut self, Notification { method, params }: &Notification) -> Answer<()> {
        if self.phase != Phase::Serving {
            return Ok(());
        }
        let uri = || field::<String>(params, "/textDocument/uri");
        let version = params["textDocument"]["version"].as_i64();
        match method.as_str() {
            "textDocument/didOpen" => {
                Arc::make_mut(&mut self.buffers).set(&uri()?, field(params, "/textDocument/text")?, version);
            }
            "textDocument/didChange" => {
                Arc::make_mut(&mut self.buffers).change(&uri()?, field(params, "/contentChanges")?, version);
                self.runs.results.outdate();
            }
            "textDocument/didClose" => Arc::make_mut(&mut self.buffers).close(&uri()?),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            "$/cancelRequest" => return field(params, "/id").map(|id| self.runs.cancel(&id)),
            _ => return Ok(()),
        }
        self.has_changes = true;
        Ok(())
    }
}
