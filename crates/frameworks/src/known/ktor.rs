//! Ktor, whose routes are built in closures that have the route around them as their receiver.

use lodemap_model::facts::{DefKind, Expr};
use lodemap_model::{Language, Layout, Name};
use lodemap_wiring::wire::{Covers, Endpoint};

use super::common::{VERBS, method_of, verb};
use super::framework::Framework;
use crate::Def;
use crate::fold::{Folder, Foreign, Kind, Value};

const ROOTS: &str = "routing Routing RoutingRoot";
const ROUTERS: &str = "routing Routing RoutingRoot Route RoutingNode route resource method authenticate rateLimit host port \
    localPort accept contentType header param optionalParam createChild";
/// What has a say in whether a request comes through.
const GUARDS: &str = "authenticate rateLimit";
/// No resource lies deeper, unless it is its own parent.
const MAX_PARENTS: usize = 16;

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[
        Layout::import("io.ktor.server.routing"),
        Layout::import("io.ktor.server.application"),
        Layout::import("io.ktor.server.auth"),
        Layout::import("io.ktor.server.plugins.ratelimit"),
        Layout::import("io.ktor.server.resources"),
        Layout::import("io.ktor.server.sse"),
        Layout::import("io.ktor.server.websocket"),
        Layout::import("io.ktor.resources"),
        Layout::import("io.ktor.http"),
        // Before version 2.
        Layout::import("io.ktor.routing"),
        Layout::import("io.ktor.auth"),
        Layout::import("io.ktor.websocket"),
    ],
    verbs: "routing route resource method authenticate rateLimit host port localPort accept contentType header param \
        optionalParam createChild apply install intercept get post put patch delete head options handle webSocket \
        webSocketRaw sse",
    hubs: ROUTERS,
    nouns: "HttpMethod Resource",
    call,
    ..Framework::of(Language::Java)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    let closure = call.args.values().next_back().filter(|last| last.code.is_some() && last.class().is_none());
    let is_installed = word == "install" && call.args.at(0).foreign().is_some_and(|plugin| plugin.is(ROOTS));
    if word == "routing" || is_installed {
        let root = folder.alloc(Foreign { name: Name::of("routing"), ..*call });
        folder.root(root);
        folder.run_on(closure?, Kind::Foreign(root).into());
        return Some(());
    }
    let receiver = call.receiver(ROUTERS, "apply").or_else(|| folder.unwritten_receiver()?.foreign())?;
    if receiver.is(ROOTS) {
        folder.root(receiver);
    }
    let router = receiver.node;
    match word {
        "apply" => folder.run_on(closure?, Kind::Foreign(receiver).into()),
        "install" => folder.guard(router, "", folder.guards_in([call.args.at(0)]), Covers::All),
        "intercept" => folder.guard(router, "", folder.guards_in(closure), Covers::All),
        _ if call.is(ROUTERS) => {
            let path = if call.is("route resource") { path(folder, call) } else { String::new() };
            let guards = folder.guards_in(call.is(GUARDS).then(|| Kind::Foreign(call).into()));
            folder.run_on(closure.unwrap_or_default(), Kind::Foreign(call).into());
            folder.mount(router, call.node, path, guards);
        }
        _ => {
            let methods = match word {
                "handle" => receiver.args.values().find_map(method_named).into_iter().collect(),
                _ if call.is(VERBS) => verb(word),
                _ => vec!["GET"],
            };
            // `handle<T>` only names the resource that it is in.
            let path = if word == "handle" { String::new() } else { path(folder, call) };
            let handler = Some(closure?.code?);
            folder.endpoints(&methods, Endpoint { router, path, handler, ..Endpoint::default() });
        }
    }
    Some(())
}

/// `HttpMethod.Get`.
fn method_named(value: Value<'_>) -> Option<&'static str> {
    let name = value.foreign()?.among("Get Post Put Patch Delete Head Options")?;
    method_of(Kind::Text(name).into())
}

/// The path that a call is given, or that of the resource which it names as a type.
fn path<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> String {
    match call.args.get(0, "path").filter(|first| first.code.is_none()) {
        Some(written) => pattern_of(written.text_or_hole()),
        None => type_argument(folder).map(|class| resource_path(folder, class)).unwrap_or_default(),
    }
}

fn type_argument<'a>(folder: &mut Folder<'_, 'a>) -> Option<Def<'a>> {
    let (facts, call) = folder.written_call();
    let Expr::Call { callee, .. } = facts.expr(call) else { return None };
    let Expr::Applied { args, .. } = facts.expr(callee) else { return None };
    folder.names.class_of(facts, *facts.list(args).first()?)
}

/// A resource lies below the one that it has as a property. Any other class is that of the request's body.
fn resource_path<'a>(folder: &mut Folder<'_, 'a>, class: Def<'a>) -> String {
    let mut paths = Vec::new();
    let mut next = Some(class);
    while let Some(class) = next.filter(|_| paths.len() < MAX_PARENTS) {
        let Some(mark) = folder.mark(class, "Resource") else { break };
        paths.push(pattern_of(mark.args.get(0, "path").unwrap_or_default().text_or_hole()));
        next = class.members().filter(|member| member.get().kind == DefKind::Variable).find_map(|member| {
            let parent = folder.names.class_of(member.facts, member.get().declared)?;
            folder.mark(parent, "Resource").map(|_| parent)
        });
    }
    paths.into_iter().rev().collect()
}

fn pattern_of(path: &str) -> String {
    let segment = |segment: &str| match segment.strip_prefix('{').and_then(|inner| inner.strip_suffix("...}")) {
        Some("") => "/{*rest}".to_owned(),
        Some(name) => format!("/{{*{name}}}"),
        None if segment == "*" => "/{any}".to_owned(),
        None => format!("/{segment}"),
    };
    path.split('/').filter(|segment| !segment.is_empty()).map(segment).collect()
}
