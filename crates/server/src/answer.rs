//! Answering one call, on a thread of its own, for whoever asks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use lodemap_answer::{Channel, Code, Error, Reply, Result};
use lodemap_service::{Bearer, Call, Context, Control, Options, Tool, Workspace};
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;

use crate::Roots;
use crate::across::{EVERY_ROOT, across};
use crate::lanes::Lanes;
use crate::metrics::Metrics;
use crate::request::{Arguments, Request};

#[derive(Clone)]
pub(crate) struct Server {
    pub(crate) roots: Arc<Roots>,
    /// Those that the process was started with. A call can change only the form and size of its answer.
    options: Options,
    lanes: Arc<Lanes>,
    pub(crate) metrics: Arc<Metrics>,
}

pub(crate) struct Asker {
    /// Nothing on standard input, where whoever started the process is the one who asks.
    pub(crate) bearer: Option<Bearer>,
    /// How a bearer's writes are said to have arrived.
    pub(crate) channel: &'static str,
    pub(crate) control: Control,
}

pub(crate) struct Outcome {
    pub(crate) body: String,
    pub(crate) error: Option<Code>,
}

impl Server {
    pub(crate) fn new(roots: Roots, options: Options) -> Server {
        Server { roots: Arc::new(roots), options, lanes: Arc::new(Lanes::new()), metrics: Arc::default() }
    }

    /// Runs `job` when its lane has room, and counts and logs it under `name`.
    pub(crate) async fn work(
        &self,
        asker: Asker,
        name: String,
        arguments: JsonObject,
        job: impl FnOnce(&Server, JsonObject, &Asker) -> Outcome + Send + 'static,
    ) -> Outcome {
        let server = self.clone();
        let start = Instant::now();
        let permit = self.lanes.of(&name, &arguments).acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            let outcome = job(&server, arguments, &asker);
            server.record(&name, &asker, &outcome, start.elapsed());
            outcome
        });
        done.await.unwrap_or_else(|_| {
            let bug = Error::new(Code::Internal, "a bug in lodemap stopped this answer", "report the request");
            Outcome::new(Err(bug), &self.options)
        })
    }

    fn record(&self, tool: &str, asker: &Asker, outcome: &Outcome, elapsed: Duration) {
        let code = outcome.error.map_or("OK", Code::as_str);
        let bytes = outcome.body.len();
        self.metrics.count_call(tool, code, bytes, elapsed);
        let actor = asker.bearer.as_ref().map(Bearer::actor);
        tracing::info!(tool, actor, via = asker.channel, code, bytes, ms = elapsed.as_millis(), "call");
    }

    pub(crate) fn answer(&self, command: &clap::Command, arguments: JsonObject, asker: &Asker) -> Outcome {
        self.respond(command, arguments, asker, |tool: Tool, options| {
            match options.named_roots.first().map(String::as_str) {
                Some(EVERY_ROOT) => {
                    let served = self.roots.repositories(&self.covers(asker));
                    let warm: Vec<_> = served.into_iter().map(|workspace| self.roots.keep_warm(workspace)).collect();
                    across(&warm, &tool, options, &asker.control)
                }
                _ => self.call(options, asker, |cx| tool.run(cx)),
            }
        })
    }

    /// Reads the arguments as a request of `command`, and hands that to `run`.
    pub(crate) fn respond<T: DeserializeOwned>(
        &self,
        command: &clap::Command,
        arguments: JsonObject,
        asker: &Asker,
        run: impl FnOnce(T, &Options) -> Result<String>,
    ) -> Outcome {
        let mut options = match &asker.bearer {
            Some(bearer) => bearer.options(&self.options, asker.channel),
            None => self.options.clone(),
        };
        let mut arguments = Arguments::new(arguments);
        let request = arguments.read_options(&mut options).and_then(|()| arguments.into_request(command));
        let body = request.and_then(|request| match request {
            Request::Help(help) => Ok(help),
            Request::Run(request) => run(request, &options),
        });
        Outcome::new(body, &options)
    }

    pub(crate) fn call(
        &self,
        options: &Options,
        asker: &Asker,
        operation: impl FnMut(&Context) -> Result<Reply>,
    ) -> Result<String> {
        let workspace = self.roots.workspace(options.named_roots.first().map(String::as_str), &self.covers(asker))?;
        let call = Call { workspace: &workspace, options, channel: Channel::Mcp, control: &asker.control };
        let Reply { body, aside, .. } = call.run(operation)?;
        Ok(body + &aside)
    }

    pub(crate) fn covers(&self, asker: &Asker) -> impl Fn(&Workspace) -> bool {
        |workspace| asker.bearer.as_ref().is_none_or(|bearer| bearer.covers(workspace, &self.options))
    }
}

impl Outcome {
    fn new(body: Result<String>, options: &Options) -> Outcome {
        match body {
            Ok(body) => Outcome { body, error: None },
            Err(error) => Outcome { body: error.render(&options.form(Channel::Mcp)), error: Some(error.code) },
        }
    }
}
