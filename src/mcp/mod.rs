//! `specrun mcp`: the commands as tools for a coding agent, over stdio. It holds no rule.

mod answer;
mod arguments;
mod artifacts;
mod calls;
mod large;
mod progress;
mod size;
mod tools;

use crate::model::{Error, Result};
use crate::sys::{self, Cancel};
use answer::Answer;
use progress::Progress;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ProtocolVersion, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Mutex, mpsc};

const INSTRUCTIONS: &str = "specrun runs the acceptance criteria in this project's markdown specs. Start with `goal` \
    or `list_criteria`. Write criteria before code, and never loosen one to make it pass. Use `run_criteria` while you \
    work, `report_criteria` for what no command can check, and `gate` to see what is left. The work is done only when \
    `mark_done` succeeds. On the verdict `block`, stop and tell the user what needs a person.";

#[derive(Clone, Default)]
struct Server {
    /// Set by a signal, or when the client is gone. Each call's own `Cancel` follows it.
    closing: Cancel,
    /// Held by the one call that may run criteria or write, since two runs would share the project's files.
    turn: Arc<Mutex<()>>,
}

/// Serves until stdin ends or a signal comes, and gives the exit code.
pub fn serve() -> Result<u8> {
    sys::catch_signals();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().map_err(broken)?;
    let server = Server::default();
    let ending = runtime.block_on(async {
        let ending = tokio::select! {
            ending = server.clone().converse() => ending,
            number = signal() => Ok(128 + number as u8),
        };
        // A run must end its processes and do its teardowns before this process goes.
        server.closing.request();
        drop(server.turn.lock().await);
        ending
    });
    // A read of stdin cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    ending
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Error::Io(format!("cannot serve MCP: {cause}"))
}

async fn signal() -> i32 {
    loop {
        match sys::signal() {
            Some(number) => return number,
            None => tokio::time::sleep(Cancel::PATIENCE).await,
        }
    }
}

impl Server {
    async fn converse(self) -> Result<u8> {
        match self.serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(|_| 0).map_err(broken),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(0),
            Err(cause) => Err(broken(cause)),
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("specrun", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<ListToolsResult, ErrorData> {
        let mut list = ListToolsResult::with_all_items(tools::ALL.iter().map(tools::Tool::describe).collect());
        // From this version on, a list must say how it may be cached.
        if context.protocol_version().is_some_and(|version| version >= ProtocolVersion::V_2026_07_28) {
            (list.ttl_ms, list.cache_scope) = (Some(0), Some(CacheScope::Public));
        }
        Ok(list)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> std::result::Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::ALL.iter().find(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None));
        };
        let turn = if tool.only_reads { None } else { Some(Arc::clone(&self.turn).lock_owned().await) };
        let cancel = Cancel::lagging(&self.closing, Duration::ZERO);
        if context.ct.is_cancelled() || cancel.is_set() {
            return Ok(Answer::cancelled().into_result(tool.advice).into());
        }
        let (sender, mut notices) = mpsc::unbounded_channel();
        let (mut progress, own) = (Progress::new(context.meta.get_progress_token(), sender), cancel.clone());
        let work = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let arguments = request.arguments.unwrap_or_default();
            calls::answer(tool.work, arguments, own, &mut |event| progress.observe(event)).into_result(tool.advice)
        });
        // The channel closes when the work ends, so every notice goes out before the result.
        let relay = async {
            while let Some(notice) = notices.recv().await {
                let _ = context.peer.notify_progress(notice).await;
            }
        };
        tokio::select! {
            () = relay => {}
            () = context.ct.cancelled() => cancel.request(),
        }
        work.await.map(Into::into).map_err(|cause| ErrorData::internal_error(cause.to_string(), None))
    }
}
