//! `serve`: MCP over Streamable HTTP, the page, health and metrics. A request leaves no state behind, so any server on
//! the same store can take the next.

mod api;
mod gate;
mod origin;
mod page;
mod stop;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::from_fn_with_state;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use lodemap_answer::{Code, Error, Result};
use lodemap_service::{Options, Tokens};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{Mutex, Notify, Semaphore};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

pub(crate) use gate::Pass;
pub use origin::Address;
use stop::Stop;

use crate::Roots;
use crate::answer::Server;

/// How long requests in flight have to finish, once the server is told to stop.
const DRAIN: Duration = Duration::from_secs(20);
/// Anyone may ask about health, so the store is asked no more often than this.
const HEALTH_AGE: Duration = Duration::from_secs(1);
/// These only move bytes, since each call gets a thread of its own.
const IO_THREADS: usize = 2;

// A doc comment here would become the description of the command.
#[derive(Clone, Debug, clap::Args)]
pub struct Settings {
    /// The address and port to listen on (port 0: any that is free)
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7419")]
    listen: SocketAddr,
    /// An address at which clients reach the server, as through a TLS proxy
    #[arg(long, value_name = "URL")]
    public_url: Vec<Address>,
    /// Most requests in flight. Further ones are refused at once
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = clap::value_parser!(u16).range(1..))]
    max_requests: u16,
    /// What to log on standard error, as a level or as TARGET=LEVEL,…
    #[arg(long, value_name = "FILTER", env = "LODEMAP_LOG", default_value = "error,lodemap_server=info")]
    log: Targets,
}

/// A server that has its port, and takes requests once it runs.
pub struct Listening {
    runtime: Runtime,
    listener: TcpListener,
    stop: Stop,
    shared: Arc<Shared>,
}

struct Shared {
    server: Server,
    tokens: Tokens,
    settings: Settings,
    places: Arc<Semaphore>,
    last_probe: Mutex<Option<Probe>>,
}

/// Whether the store answered when it was asked.
#[derive(Clone, Copy)]
struct Probe {
    answered: bool,
    at: Instant,
}

impl Listening {
    pub fn new(roots: Roots, options: Options, tokens: Tokens, mut settings: Settings) -> Result<Listening> {
        let address = settings.listen;
        let failure = |error: io::Error| {
            let message = format!("cannot listen on {address}: {error}");
            Error::new(Code::CannotListen, message, "choose another with --listen")
        };
        let runtime = Builder::new_multi_thread().worker_threads(IO_THREADS).enable_all().build().map_err(failure)?;
        let listener = runtime.block_on(TcpListener::bind(address)).map_err(failure)?;
        let stop = runtime.block_on(async { Stop::new() }).map_err(failure)?;
        settings.listen = listener.local_addr().map_err(failure)?;

        let places = Arc::new(Semaphore::new(settings.max_requests.into()));
        let shared =
            Shared { server: Server::new(roots, options), tokens, settings, places, last_probe: Mutex::default() };
        Ok(Listening { runtime, listener, stop, shared: Arc::new(shared) })
    }

    pub fn address(&self) -> SocketAddr {
        self.shared.settings.listen
    }

    /// Where its owner reaches it.
    pub fn url(&self) -> String {
        let Settings { listen, public_url, .. } = &self.shared.settings;
        match public_url.first() {
            Some(public) => public.to_string(),
            None if listen.ip().is_unspecified() => format!("http://localhost:{}", listen.port()),
            None => format!("http://{listen}"),
        }
    }

    /// Serves until it is interrupted or terminated, and then finishes the requests in flight.
    pub fn run(self) {
        let Listening { runtime, listener, mut stop, shared } = self;
        let Settings { listen, log, public_url, .. } = shared.settings.clone();
        let to_stderr = tracing_subscriber::fmt::layer().with_writer(io::stderr);
        tracing_subscriber::registry().with(to_stderr).with(log).init();
        tracing::info!(address = %listen, "listening");
        if !listen.ip().is_loopback() && public_url.is_empty() {
            tracing::warn!(
                "tokens and source cross the network unencrypted: put a TLS proxy in front, and give --public-url"
            );
        }

        runtime.block_on(async {
            let stopping = Arc::new(Notify::new());
            let serving =
                axum::serve(listener, router(shared)).with_graceful_shutdown(Arc::clone(&stopping).notified_owned());
            let patience = async {
                stop.asked().await;
                tracing::info!("stopping");
                stopping.notify_one();
                _ = timeout(DRAIN, stop.asked()).await;
            };
            tokio::select! {
                _ = serving => tracing::info!("stopped"),
                () = patience => tracing::warn!("stopped with requests unanswered"),
            }
        });
        runtime.shutdown_background();
    }
}

fn router(shared: Arc<Shared>) -> Router {
    // The gate checks `Host` and `Origin` for every route.
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let server = shared.server.clone();
    let mcp = StreamableHttpService::new(move || Ok(server.clone()), Arc::new(NeverSessionManager::default()), config);
    Router::new()
        .route_service("/mcp", mcp)
        .route("/api/{name}", post(api::answer))
        .route("/metrics", get(metrics))
        .route_layer(from_fn_with_state(Arc::clone(&shared), gate::admit))
        .route("/health", get(health))
        .fallback(get(page::asset))
        .layer(DefaultBodyLimit::max(gate::MAX_BODY_BYTES))
        .layer(from_fn_with_state(Arc::clone(&shared), gate::guard))
        .with_state(shared)
}

/// Without the store the map still answers, so the status stays 200.
async fn health(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    let mut last = shared.last_probe.lock().await;
    if last.is_none_or(|probe| probe.at.elapsed() > HEALTH_AGE) {
        let shared = Arc::clone(&shared);
        let answered = spawn_blocking(move || shared.tokens.store_answers()).await.unwrap_or(false);
        *last = Some(Probe { answered, at: Instant::now() });
    }
    let health = if last.is_some_and(|probe| probe.answered) { "ok" } else { "store_unavailable" };
    Json(json!({"health": health}))
}

async fn metrics(State(shared): State<Arc<Shared>>) -> impl IntoResponse {
    let in_flight = usize::from(shared.settings.max_requests) - shared.places.available_permits();
    let headers = [(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")];
    (headers, shared.server.metrics.text(in_flight))
}
