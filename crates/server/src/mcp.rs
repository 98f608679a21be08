//! The Model Context Protocol, over any transport.

use std::convert::Infallible;
use std::future;
use std::time::Duration;

use axum::http::request::Parts;
use lodemap_answer::{Code, Error, Result, clip};
use lodemap_service::{Control, Options, Phase, Progress};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ProgressToken, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, Peer, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::watch;

use crate::answer::{Asker, Outcome, Server};
use crate::client_roots::open_folders;
use crate::http::Pass;
use crate::{Roots, keys, schema};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// How much of a build's progress is parsing. The rest is resolving.
const PARSING_PERCENT: f64 = 80.0;
const MAX_NAME_CHARS: usize = 80;

/// Serves on standard input and output until the input ends.
pub fn serve_stdio(roots: Roots, options: Options) -> Result<()> {
    let failure = |cause: String| Error::new(Code::ConnectionFailed, cause, "start `lodemap mcp` from an MCP client");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build();
    let runtime = runtime.map_err(|error| failure(error.to_string()))?;
    let outcome = runtime.block_on(async {
        match Server::new(roots, options).serve(rmcp::transport::stdio()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|error| failure(error.to_string())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failure(error.to_string())),
        }
    });
    // A build that nobody waits for any more must not hold the process.
    runtime.shutdown_background();
    outcome
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("lodemap", env!("CARGO_PKG_VERSION")))
            .with_instructions(include_str!("instructions.txt"))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(schema::tools()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown =
            || ErrorData::invalid_params(format!("there is no tool `{}`", clip(&call.name, MAX_NAME_CHARS)), None);
        let tool = keys::tool(&call.name).ok_or_else(unknown)?;

        if self.roots.follows_client() {
            match open_folders(&call, &context).await {
                Ok(folders) => self.roots.follow(&folders),
                Err(question) => return Ok(question.into()),
            }
        }

        let (progress, reports) = watch::channel(None);
        let cancellation = context.ct.clone();
        let control = Control::asked_now().cancel_when(move || cancellation.is_cancelled());
        let control = control.on_progress(move |report| _ = progress.send_replace(Some(report)));
        let pass = context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Pass>());
        let asker = Asker { bearer: pass.map(|pass| pass.bearer.clone()), channel: "http", control };

        let job = move |server: &Server, arguments, asker: &Asker| server.answer(&tool, arguments, asker);
        let work = self.work(asker, call.name.to_string(), call.arguments.unwrap_or_default(), job);
        tokio::select! {
            biased;
            Outcome { body, error } = work => {
                let content = vec![ContentBlock::text(body)];
                // An error is an answer too, so that the model reads its mend.
                Ok(if error.is_some() { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
            }
            never = report_progress(context.peer, context.meta.get_progress_token(), reports) => match never {},
        }
    }
}

/// Passes on the latest report now and then, as a percentage, which the protocol requires to rise each time.
async fn report_progress(
    peer: Peer<RoleServer>,
    token: Option<ProgressToken>,
    mut reports: watch::Receiver<Option<Progress>>,
) -> Infallible {
    let mut sent = 0.0;
    while let Some(token) = &token
        && reports.changed().await.is_ok()
    {
        let Some(Progress { phase, done, total }) = *reports.borrow_and_update() else { continue };
        let share = done as f64 / total.max(1) as f64;
        let percent = match phase {
            Phase::Scanning => 0.0,
            Phase::Parsing => PARSING_PERCENT * share,
            Phase::Resolving => PARSING_PERCENT + (100.0 - PARSING_PERCENT) * share,
        };
        if percent > sent {
            sent = percent;
            let report = ProgressNotificationParam::new(token.clone(), percent).with_total(100.0);
            _ = peer.notify_progress(report.with_message(format!("{} {done}/{total} files", phase.as_str()))).await;
            tokio::time::sleep(PROGRESS_INTERVAL).await;
        }
    }
    future::pending().await
}
