//! What an application is told as it starts: its minimal APIs, its middleware, and where its controllers go.

use lodemap_model::Name;
use lodemap_model::facts::{DefKind, Expr, Receiver};
use lodemap_wiring::wire::{Covers, Endpoint, Guarding, Node, Wired};

use super::attributes::{self, hooks_of, library};
use super::routers::{Project, Router, pattern_of};
use super::{FRAMEWORK, container, http_client};
use crate::fold::{Folder, Foreign, Function, Kind, Made, Value, last_name};
use crate::known::common::verb;

/// The types and the calls that give something to add routes, middleware or conventions to.
pub(super) const ROUTERS: &str = "WebApplication IApplicationBuilder IEndpointRouteBuilder RouteGroupBuilder \
    RouteHandlerBuilder IEndpointConventionBuilder UseEndpoints MapGroup NewVersionedApi Map MapGet MapPost MapPut \
    MapPatch MapDelete MapMethods MapFallback MapHub MapControllers MapRazorPages MapControllerRoute \
    MapDefaultControllerRoute MapAreaControllerRoute";
const DEFAULT_TEMPLATE: &str = "{controller=Home}/{action=Index}/{id?}";

pub(super) fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    let args = call.args;
    match word {
        "UseEndpoints" => folder.run(args.at(0), &[receiver(call).map_or(Kind::Foreign(call).into(), |_| call.on)]),
        "Use" | "UseMiddleware" => use_middleware(folder, call)?,
        "RequireAuthorization" | "AllowAnonymous" | "AddEndpointFilter" => {
            let guards = if word == "AddEndpointFilter" { own_guards(folder, call) } else { library(word) };
            let router = router_of(folder, receiver(call)?);
            folder.guard(router, "", guards, Covers::All);
        }
        "Map" if is_branch(args.last()) => {
            // A prefix from the configuration is the application's own, which patterns leave out.
            let branch = if args.at(0).word().is_some() { Kind::Foreign(call).into() } else { call.on };
            folder.run(args.last(), &[branch]);
        }
        "Map" if receiver(call).is_none() => {}
        "MapControllers" | "MapRazorPages" => map_classes(folder, call),
        "MapDefaultControllerRoute" => map_by_convention(folder, call, DEFAULT_TEMPLATE)?,
        "MapControllerRoute" => map_by_convention(folder, call, args.get(1, "pattern")?.word()?)?,
        "MapAreaControllerRoute" => map_by_convention(folder, call, args.get(2, "pattern")?.word()?)?,
        "MapFallbackToController" => {
            let words: Vec<_> = args.positional().map(Value::word).collect::<Option<_>>()?;
            let [pattern @ .., action, controller] = &words[..] else { return None };
            let action = Project::own(folder).router(Router::Action(controller, action));
            let parent = parent_of(folder, call);
            folder.mount(parent, action, pattern_of(pattern.first().unwrap_or(&"{*path}")), Vec::new());
        }
        _ if word.starts_with("Map") => map_endpoint(folder, call, word)?,
        _ => {}
    }
    Some(())
}

/// What a router is told hands it back, unless that makes another.
pub(super) fn result<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<Value<'a>> {
    if call.is("Build Create") && call.chain().any(|link| link.is("WebApplication WebApplicationBuilder")) {
        let application = Foreign { name: Name::of("WebApplication"), on: Value::default(), ..*call };
        return Some(Kind::Foreign(folder.alloc(application)).into());
    }
    let is_same = call.is("UseEndpoints") || !call.is(ROUTERS);
    receiver(call).filter(|_| is_same).map(|_| call.on)
}

fn receiver<'a>(call: &'a Foreign<'a>) -> Option<&'a Foreign<'a>> {
    // A mapper of objects has a `Map` too.
    let is_router =
        |on: &&'a Foreign<'a>| on.made != Made::Not && on.is(ROUTERS) && (!on.is("Map") || receiver(on).is_some());
    call.on.foreign().filter(is_router)
}

/// The router that a call adds to. One that is not known stays unmounted.
fn parent_of<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Node {
    receiver(call).map_or(Node::of((call.node, "parent")), |router| router_of(folder, router))
}

/// Each group and each endpoint is a router of its own, so that it can be given guards.
fn router_of<'a>(folder: &mut Folder<'_, 'a>, value: &'a Foreign<'a>) -> Node {
    let project = Project::own(folder);
    if value.is("WebApplication IApplicationBuilder UseEndpoints") {
        return project.root(folder, Router::Application);
    }
    if value.is("IEndpointRouteBuilder") {
        let given = project.router(Router::Given);
        folder.emit(Wired::Root { router: given, is_assumed: true, package: None });
        folder.mount(given, value.node, String::new(), Vec::new());
    } else if value.made == Made::ByCall {
        let has_prefix = value.is("MapGroup") || value.is("Map") && is_branch(value.args.last());
        let prefix = if has_prefix { pattern_of(value.args.at(0).text_or_hole()) } else { String::new() };
        let parent = parent_of(folder, value);
        folder.mount(parent, value.node, prefix, Vec::new());
    }
    value.node
}

/// Whether what `Map` is given builds a pipeline of its own, and does not answer a request.
fn is_branch(given: Value<'_>) -> bool {
    let Kind::Function(&Function { facts, body: Some(body), .. }) = given.kind else { return false };
    let sites = &facts.sites[body.sites.start as usize..][..body.sites.len as usize];
    let mut called = sites.iter().filter_map(|site| match facts.expr(site.expr) {
        Expr::Call { callee, .. } => facts.spellings.of(last_name(facts, callee)?),
        _ => None,
    });
    body.params.len == 1 && called.any(|name| name == "Run" || name.starts_with("Use"))
}

fn map_endpoint<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>, word: &str) -> Option<()> {
    let args = call.args;
    let handler = args.keyword("handler").unwrap_or(args.last());
    let (code, attributes) = if word == "MapHub" {
        let hub = container::type_given(folder, call)?;
        (Some(hub.code()), attributes::of(folder, hub))
    } else {
        (handler.code, attributes::of_handler(folder, handler))
    };
    let template = match word {
        "MapFallback" if args.0.len() == 1 => "{*path}",
        _ => args.get(0, "pattern")?.text_or_hole(),
    };
    let methods = match word {
        "MapMethods" => args.at(1).items().into_iter().filter_map(http_client::method_of).collect(),
        _ => verb(&word["Map".len()..]),
    };
    container::inject_into_closure(folder, handler);
    let endpoint = Endpoint {
        router: router_of(folder, call),
        path: pattern_of(template),
        handler: code,
        guards: attributes::guards(folder, &attributes),
        ignores_case: true,
        ..Endpoint::default()
    };
    folder.endpoints(&methods, endpoint);
    Some(())
}

fn map_classes<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) {
    let parent = router_of(folder, call);
    let kind = if call.is("MapRazorPages") { Router::Pages } else { Router::Controllers };
    for project in Project::own(folder).and_referred(folder) {
        folder.mount(parent, project.router(kind), String::new(), Vec::new());
    }
}

/// Only a template that has the controller and then the action is followed.
fn map_by_convention<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>, template: &str) -> Option<()> {
    map_classes(folder, call);
    let pattern = pattern_of(template);
    let plain =
        pattern.replace("{area?}", "{area}").replace("{controller?}", "{controller}").replace("{action?}", "{action}");
    let Some((start, ending)) = plain.split_once("/{controller}/{action}") else {
        folder.mount_blind(call.node, "", Kind::Foreign(call).into(), None);
        return None;
    };
    let default =
        |parameter: &str| template.split_once(parameter)?.1.split('}').next()?.split_once('=').map(|(_, value)| value);
    let is_for_areas = call.is("MapAreaControllerRoute") || start.ends_with("/{area}");
    let (all, start) =
        if is_for_areas { (Router::Areas, start.rsplit_once('/')?.0) } else { (Router::Conventional, start) };
    for project in Project::own(folder).and_referred(folder) {
        folder.emit(Wired::Setting { key: project.ending(all), text: ending.to_owned() });
        let has_index = !is_for_areas && default("{action") == Some("Index");
        let home = default("{controller").zip(default("{action")).filter(|_| !is_for_areas);
        let home = home.map(|(controller, action)| Router::Action(controller, action));
        for router in [all].into_iter().chain(has_index.then_some(Router::Indexes)).chain(home) {
            folder.mount(call.node, project.router(router), start.to_owned(), Vec::new());
        }
    }
    Some(())
}

fn use_middleware<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    // An extension method guards only the applications that call it.
    let application = receiver(call)?;
    if folder.caller().get().kind == DefKind::Function(Receiver::Extension) && !folder.is_told() {
        return None;
    }
    let guards = own_guards(folder, call);
    let router = router_of(folder, application);
    if !application.is("Map") {
        let given = Project::own(folder).router(Router::Given);
        folder.guard(given, "", guards.clone(), Covers::All);
    }
    folder.guard(router, "", guards, Covers::All);
    Some(())
}

/// The class that a call names, or the function that it is given.
fn own_guards<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Vec<Guarding> {
    match container::type_given(folder, call) {
        Some(class) => hooks_of(folder, class),
        None => Vec::from_iter(call.args.at(0).code.map(Guarding::Own)),
    }
}
