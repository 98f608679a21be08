//! The page's files, which are part of the binary. They hold no data, so they need no token.
//!
//! Its source is `crates/server/page`: plain modules, with no build step. `npm run check` lints and type-checks them,
//! `tests/run` drives them in Chromium, and `npm run vendor` copies dagre, marked and Prism anew.

use axum::http::header::CONTENT_TYPE;
use axum::http::{StatusCode, Uri};
use axum::response::{IntoResponse, Response};

macro_rules! embed {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("../../page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = embed! {
    "index.html" "icon.svg"
    "advice.js" "api.js" "app.js" "bar.js" "dom.js" "graph.js" "keys.js" "layout.js" "markdown.js" "marks.js"
    "parts.js" "route.js" "scroll.js" "search.js" "session.js" "source.js" "theme.js"
    "decide.js" "patch.js" "records.js"
    "styles/code.css" "styles/layout.css" "styles/parts.css" "styles/records.css" "styles/theme.css"
    "vendor/dagre.js" "vendor/marked.js" "vendor/prism.js"
    "views/accept.js" "views/review.js"
    "views/ask.js" "views/breaks.js" "views/code.js" "views/find.js" "views/flow.js" "views/impact.js"
    "views/known.js" "views/map.js" "views/routes.js" "views/rules.js"
    "views/audits.js" "views/contracts.js" "views/notes.js" "views/work.js"
};

pub(super) async fn asset(uri: Uri) -> Response {
    let name = uri.path().strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or("index.html");
    let Some((_, content)) = FILES.iter().find(|(known, _)| *known == name) else {
        return (StatusCode::NOT_FOUND, "not found: the page is at /, and MCP at /mcp\n").into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    ([(CONTENT_TYPE, kind)], *content).into_response()
}
