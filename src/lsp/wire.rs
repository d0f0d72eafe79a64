//! Messages in and out. lsp-server's own connection is not used, since it ends at the first malformed message.

use lsp_server::{ErrorCode, Message, Notification, RequestId, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, channel};

pub struct Refusal(pub ErrorCode, pub String);

pub type Answer<T = Value> = Result<T, Refusal>;

impl Refusal {
    /// For a request that is well formed, and cannot be met.
    pub fn because(message: impl Into<String>) -> Self {
        Self(ErrorCode::RequestFailed, message.into())
    }
}

impl From<crate::model::Error> for Refusal {
    fn from(error: crate::model::Error) -> Self {
        Self::because(error.to_string())
    }
}

/// The parameter at a JSON pointer.
pub fn field<T: DeserializeOwned>(params: &Value, pointer: &str) -> Answer<T> {
    T::deserialize(params.pointer(pointer).unwrap_or(&Value::Null))
        .map_err(|cause| Refusal(ErrorCode::InvalidParams, format!("the parameter {pointer} is wrong: {cause}")))
}

/// The editor's messages, until it closes stdin.
pub fn listen() -> Receiver<Message> {
    let (sender, inbox) = channel();
    std::thread::spawn(move || {
        loop {
            match Message::read(&mut io::stdin().lock()) {
                Ok(Some(message)) => drop(sender.send(message)),
                Err(cause) if cause.kind() == io::ErrorKind::InvalidData => reject(&cause),
                Ok(None) | Err(_) => break,
            }
        }
    });
    inbox
}

/// The answer to a message without a readable id has a null one, which `Response` cannot hold.
fn reject(cause: &io::Error) {
    let message = crate::model::text::clip(&cause.to_string(), 200);
    let error = json!({"code": ErrorCode::ParseError as i32, "message": message});
    let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    let mut out = io::stdout().lock();
    let _ = write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush());
}

/// An editor that has gone also closes stdin, which ends the server.
pub fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

pub fn notify(method: &str, params: Value) {
    send(Notification::new(method.to_owned(), params));
}

pub fn respond(id: RequestId, answer: Answer) {
    send(match answer {
        Ok(result) => Response::new_ok(id, result),
        Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
    });
}

/// A bug in one feature must not take the others from the editor.
pub fn guarded<T>(work: impl FnOnce() -> Answer<T>) -> Answer<T> {
    let crashed = || Refusal(ErrorCode::InternalError, "specrun hit a bug; its stderr has the place".to_owned());
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(crashed()))
}
