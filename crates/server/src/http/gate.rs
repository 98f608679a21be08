//! What a request must pass before anything works on it. The cheapest checks come first.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::header::{
    HeaderName, HeaderValue, {self},
};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use lodemap_answer::{Channel, Code, Error, Result, clip};
use lodemap_service::Bearer;
use tokio::sync::OwnedSemaphorePermit;

use super::{Shared, origin};

pub(super) const MAX_BODY_BYTES: usize = 4 << 20;
const BODY_PATIENCE: Duration = Duration::from_secs(30);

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
    let (host, origin) =
        (text(request.headers(), header::HOST).unwrap_or_default(), text(request.headers(), header::ORIGIN));
    let mut response = if origin::is_own(host, origin, shared.settings.listen.ip(), &shared.settings.public_url) {
        next.run(request).await
    } else {
        let from = origin.map_or(String::new(), |origin| format!(" from {}", clip(origin, 100)));
        let message = format!("a request for {}{from} is not for this server", clip(host, 100));
        refuse(
            &shared,
            &Error::new(Code::ForeignOrigin, message, "if that address is yours, give it with --public-url"),
        )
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
    let given = text(&parts.headers, header::AUTHORIZATION).and_then(|given| given.split_once(' '));
    let secret = given
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map_or("", |(_, secret)| secret.trim())
        .to_owned();
    let shared = Arc::clone(shared);
    let (bearer, place) =
        tokio::task::spawn_blocking(move || (shared.tokens.check(&secret), place)).await.map_err(|_| busy())?;
    parts.extensions.insert(Pass { bearer: bearer?, _place: Arc::new(place) });
    let body = tokio::time::timeout(BODY_PATIENCE, axum::body::to_bytes(body, MAX_BODY_BYTES)).await;
    Ok(Request::from_parts(parts, Body::from(body.ok().and_then(Result::ok).ok_or_else(too_long)?)))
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
        _ if code.exit_status() == 3 => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::BAD_REQUEST,
    });
    let mut response = (status, [(header::CONTENT_TYPE, "application/json")], body).into_response();
    response.headers_mut().extend(match status {
        StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
        StatusCode::SERVICE_UNAVAILABLE => Some((header::RETRY_AFTER, HeaderValue::from_static("1"))),
        _ => None,
    });
    response
}
