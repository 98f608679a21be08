//! FastAPI, and Starlette below it.

use lodemap_model::{EdgeKind, Language, Name};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::{Covers, Endpoint, Guarding, Wired};

use super::common::{VERBS, method_of, methods_of, prefix_of};
use super::framework::Framework;
use crate::Def;
use crate::fold::{Folder, Foreign, Kind, Value};

const ROUTERS: &str = "FastAPI APIRouter Starlette Router";
/// Dependencies of dependencies are followed so far.
const MAX_DEPENDENCIES: usize = 32;

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Name::of("fastapi"), Name::of("starlette")],
    verbs: "get post put patch delete head options request route api_route websocket add_api_route add_route \
        include_router mount middleware add_middleware TemplateResponse RedirectResponse",
    hubs: "FastAPI APIRouter Starlette Router TestClient",
    call,
    ..Framework::of(Language::Python)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let args = call.args;
    if call.made_by("TestClient").is_some() {
        return match call.among(VERBS) {
            Some(method) => folder.request(Some(method), None, args.get(0, "url")?),
            None => folder.request(method_of(args.get(0, "method")?), None, args.get(1, "url")?),
        };
    }
    if call.is("RedirectResponse") {
        return folder.redirect(args.get(0, "url")?);
    }
    if call.is("TemplateResponse") {
        folder.load_template(args.values().find(|value| value.text().is_some())?);
        return Some(());
    }
    let router = call.receiver(ROUTERS, "router")?;
    if router.is("FastAPI Starlette") {
        folder.root(router);
    }
    let own_prefix = prefix_of(router.args.option("prefix").filter(|_| router.is("APIRouter")));
    let declared = [router, call].map(|call| call.args.keyword("dependencies").unwrap_or_default().items()).concat();
    match call.among(FRAMEWORK.verbs)? {
        word @ ("include_router" | "mount") => {
            let (child, prefix) = match word {
                "mount" => (args.get(1, "app"), args.get(0, "path")),
                _ => (args.get(0, "router"), args.option("prefix")),
            };
            let (prefix, guards) = (own_prefix + &prefix_of(prefix), providers(folder, declared));
            match folder.as_foreign(child?).and_then(|child| child.made_by(ROUTERS)) {
                Some(child) => folder.mount(router.node, child.node, prefix, guards),
                None => {
                    folder.mount_blind(router.node, &prefix, child?, None);
                    // Nothing is known to lie behind them, but a route that seems mounted nowhere may.
                    folder.guard(call.node, "", guards, Covers::All);
                }
            }
        }
        "middleware" => {
            let function = folder.value_of(folder.decorated()?);
            folder.guard(router.node, "", folder.guards_in([function]), Covers::All);
        }
        "add_middleware" => {
            let class = args.at(0);
            let method = ["dispatch", "__call__"].into_iter().find_map(|name| folder.get(class, name));
            folder.guard(router.node, "", folder.guards_in([method.unwrap_or(class)]), Covers::All);
        }
        word => {
            let handler = match folder.decorated() {
                Some(def) => folder.value_of(def),
                None => args.get(1, "endpoint")?,
            };
            let mut methods = methods_of(args.keyword("methods"));
            // Methods that cannot be worked out may be any.
            if args.keyword("methods").is_none() {
                methods.push(pattern::method_named(word).unwrap_or("GET"));
            }
            let mut guards = providers(folder, declared);
            if let Some(def) = handler.definition() {
                let parameters = folder.parameters(def);
                guards.extend(dependencies(folder, def, parameters));
            }
            let path = own_prefix + &pattern::of_path(args.get(0, "path")?.text_or_hole());
            guards.extend(folder.wrappers_of(handler));
            let skips_decorators = folder.has_decorator_above(FRAMEWORK.verbs);
            let endpoint = Endpoint {
                router: router.node,
                path,
                handler: handler.code,
                guards,
                skips_decorators,
                ..Endpoint::default()
            };
            folder.endpoints(&methods, endpoint);
        }
    }
    Some(())
}

/// What each `Depends` among these values calls.
fn provided<'a>(folder: &mut Folder<'_, 'a>, values: Vec<Value<'a>>) -> Vec<Value<'a>> {
    let declared = values.into_iter().flat_map(Value::items).filter_map(Value::foreign);
    let declared = declared.filter(|it| it.is("Depends Security")).filter_map(|it| it.args.get(0, "dependency"));
    let callable = |value: Value<'a>| match value.kind {
        Kind::Instance(_) => folder.get(value, "__call__").unwrap_or(value),
        _ => value,
    };
    declared.map(callable).collect()
}

fn providers<'a>(folder: &mut Folder<'_, 'a>, declared: Vec<Value<'a>>) -> Vec<Guarding> {
    let provided = provided(folder, declared);
    folder.guards_in(provided)
}

/// The providers that a function's parameters name. It is made to use them, and they to use theirs.
fn dependencies<'a>(folder: &mut Folder<'_, 'a>, function: Def<'a>, parameters: Vec<Value<'a>>) -> Vec<Guarding> {
    let direct = provided(folder, parameters);
    let mut pending: Vec<_> = direct.iter().map(|&provider| (function, provider)).collect();
    for _ in 0..MAX_DEPENDENCIES {
        let Some((user, provider)) = pending.pop() else { break };
        let Some(code) = provider.code else { continue };
        let link = Wired::Joins { from: user.symbol(), to: code.symbol, kind: EdgeKind::Calls };
        folder.at(user, |folder| folder.emit(link.clone()));
        if let Some(def) = provider.definition() {
            let parameters = folder.parameters(def);
            pending.extend(provided(folder, parameters).into_iter().map(|next| (def, next)));
        }
    }
    folder.guards_in(direct)
}
