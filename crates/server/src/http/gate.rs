//! What a request must pass before anything works on it. The cheapest checks come first.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use lodemap_answer::{Channel, Code, Error, Result, clip};
use lodemap_service::Bearer;
use tokio::sync::OwnedSemaphorePermit;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::{Shared, origin};

pub(super) const MAX_BODY_BYTES: usize = 4 << 20;
const BODY_PATIENCE: Duration = Duration::from_secs(30);
const MAX_QUOTED_CHARS: usize = 100;
/// The exit status of the codes that say that the map or the store is unavailable.
const UNAVAILABLE: u8 = 3;

/// Trusted types leave the page no way to turn a text into markup or script.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

/// What an admitted request carries. It keeps its place for as long as a handler holds it.
#[derive(Clone)]
pub(crate) struct Pass {
    pub(crate) bearer: Bearer,
    _place: Arc<OwnedSemaphorePermit>,
}

/// For every route.
pub(super) async fn guard(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let host = text(request.headers(), header::HOST).unwrap_or_default();
    let origin = text(request.headers(), header::ORIGIN);
    let mut response = if origin::is_own(host, origin, shared.settings.listen.ip(), &shared.settings.public_url) {
        next.run(request).await
    } else {
        refuse(&shared, &foreign(host, origin))
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// For the routes that need a token.
pub(super) async fn admit(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    match admitted(&shared, request).await {
        Ok(request) => next.run(request).await,
        Err(error) => refuse(&shared, &error),
    }
}

async fn admitted(shared: &Arc<Shared>, request: Request) -> Result<Request> {
    let too_long = || Error::new(Code::InputTooLong, "the request is longer than 4 MiB, or broke off", "send less");
    let busy = || Error::new(Code::ServerBusy, "the server has too many requests in flight", "ask again in a second");
    let (mut parts, body) = request.into_parts();
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_long());
    }
    let place = Arc::clone(&shared.places).try_acquire_owned().map_err(|_| busy())?;

    let secret = bearer_secret(&parts.headers).to_owned();
    let shared = Arc::clone(shared);
    let (bearer, place) = spawn_blocking(move || (shared.tokens.check(&secret), place)).await.map_err(|_| busy())?;
    parts.extensions.insert(Pass { bearer: bearer?, _place: Arc::new(place) });

    let Ok(Ok(body)) = timeout(BODY_PATIENCE, to_bytes(body, MAX_BODY_BYTES)).await else { return Err(too_long()) };
    Ok(Request::from_parts(parts, Body::from(body)))
}

/// Empty if the request has none.
fn bearer_secret(headers: &HeaderMap) -> &str {
    match text(headers, header::AUTHORIZATION).and_then(|given| given.split_once(' ')) {
        Some((scheme, secret)) if scheme.eq_ignore_ascii_case("bearer") => secret.trim(),
        _ => "",
    }
}

fn foreign(host: &str, origin: Option<&str>) -> Error {
    let from = origin.map_or(String::new(), |origin| format!(" from {}", clip(origin, MAX_QUOTED_CHARS)));
    let message = format!("a request for {}{from} is not for this server", clip(host, MAX_QUOTED_CHARS));
    Error::new(Code::ForeignOrigin, message, "if that address is yours, give it with --public-url")
}

/// A header that is no text reads as empty, which nothing accepts.
fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

pub(super) fn refuse(shared: &Shared, error: &Error) -> Response {
    shared.server.metrics.count_refusal(error.code.as_str());
    tracing::info!(code = error.code.as_str(), cause = error.message, "refused");
    json(Some(error.code), error.to_json(Channel::Mcp))
}

pub(super) fn json(error: Option<Code>, body: String) -> Response {
    let status = error.map_or(StatusCode::OK, |code| match code {
        Code::Unauthenticated => StatusCode::UNAUTHORIZED,
        Code::ForeignOrigin | Code::WrongRole | Code::WrongWorkspace => StatusCode::FORBIDDEN,
        Code::InputTooLong => StatusCode::PAYLOAD_TOO_LARGE,
        _ if code.exit_status() == UNAVAILABLE => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::BAD_REQUEST,
    });
    let mut response = (status, [(header::CONTENT_TYPE, "application/json")], body).into_response();
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    } else if status == StatusCode::SERVICE_UNAVAILABLE {
        response.headers_mut().insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
    }
    response
}
