//! Flask, with the resources of Flask-RESTful and Flask-RESTX.

use lodemap_model::{Flags, Language, Name};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::{Covers, Endpoint, Mount, Wired};

use super::common::{VERBS, methods_of, prefix_of, verb};
use super::framework::Framework;
use crate::fold::{Folder, Foreign, Kind, Value};

const SETTING: Name = Name::of("flask setting");
const ROUTERS: &str = "Flask Quart Blueprint Api Namespace";

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Name::of("flask"), Name::of("quart"), Name::of("flask_restful"), Name::of("flask_restx")],
    verbs: "get post put patch delete head options route add_url_rule add_resource register_blueprint add_namespace \
        init_app before_request before_app_request url_for redirect render_template render_template_string from_object command",
    hubs: "Flask Quart Blueprint Api Namespace test_client FlaskClient",
    telling_method: Some((Name::of("register_blueprint"), Name::of("Flask"))),
    call,
    result,
    member: |folder, of, name| {
        of.is("config")
            .then_some(name)
            .filter(|name| name.is_capitalised())
            .map(|name| folder.setting(SETTING.and(name)))
    },
    ..Framework::of(Language::Python)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let args = call.args;
    let word = call.among(FRAMEWORK.verbs)?;
    match word {
        "url_for" => folder.emit(Wired::Reverse(label(args.get(0, "endpoint")?.word()?))),
        "redirect" => folder.redirect(args.get(0, "location")?)?,
        "render_template" => folder.load_template(args.at(0)),
        "render_template_string" => folder.render_text(args.get(0, "source")?.text()?),
        "command" => folder.flag(folder.decorated()?, Flags::COMMAND)?,
        "from_object" => {
            let holder = args.at(0).word().and_then(|dotted| folder.imported(dotted)).unwrap_or(args.at(0));
            folder.provide_settings(holder, |name| SETTING.and(name));
        }
        _ if call.made_by("test_client FlaskClient").is_some() => {
            folder.request(Some(call.among(VERBS)?), None, args.get(0, "path")?)?;
        }
        _ => on_router(folder, call, word)?,
    }
    Some(())
}

fn result<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<Value<'a>> {
    match call.among("url_for as_view")? {
        "url_for" => Some(folder.url_named(&label(call.args.get(0, "endpoint")?.word()?))),
        _ => Some(Value::running(Kind::Foreign(call), call.on.code)),
    }
}

fn on_router<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>, word: &str) -> Option<()> {
    let args = call.args;
    let router = call.receiver(ROUTERS, "")?;
    if router.is("Flask Quart") {
        folder.root(router);
    }
    let host = if word == "init_app" { args.at(0) } else { router.args.at(0) };
    if let Some(host) = folder.as_foreign(host).filter(|host| router.is("Api") && host.is(ROUTERS)) {
        if host.is("Flask Quart") {
            folder.root(host);
        }
        folder.mount(host.node, router.node, prefix_of(router.args.keyword("prefix")), Vec::new());
    }
    match word {
        "init_app" => {}
        "register_blueprint" | "add_namespace" => {
            let Some(child) = folder.as_foreign(args.at(0)).and_then(|child| child.made_by(ROUTERS)) else {
                folder.mount_blind(router.node, "", args.at(0), None);
                return Some(());
            };
            let key = if word == "add_namespace" { "path" } else { "url_prefix" };
            let name = args.keyword("name").or(child.args.get(0, "name"));
            let by_name = name.filter(|_| word == "add_namespace");
            folder.emit(Wired::Mount(Mount {
                parent: router.node,
                child: child.node,
                prefix: prefix_of(args.option(key).or(child.args.option(key)).or(by_name)),
                namespace: name.and_then(Value::word).map(str::to_owned),
                ..Mount::default()
            }));
        }
        "before_request" | "before_app_request" => {
            let function = folder.decorated().map_or(args.at(0), |def| folder.value_of(def));
            folder.guard(router.node, "", folder.guards_in([function]), Covers::All);
        }
        "add_resource" => {
            args.positional().skip(1).for_each(|path| _ = add_view(folder, router, call, path, args.at(0)))
        }
        "add_url_rule" => add_view(folder, router, call, args.get(0, "rule")?, args.get(2, "view_func")?)?,
        _ => {
            let view = folder.value_of(folder.decorated()?);
            add_view(folder, router, call, args.get(0, "rule")?, view)?;
        }
    }
    Some(())
}

fn add_view<'a>(
    folder: &mut Folder<'_, 'a>,
    router: &Foreign<'a>,
    call: &Foreign<'a>,
    path: Value<'a>,
    view: Value<'a>,
) -> Option<()> {
    let as_view = view.foreign().filter(|view| view.is("as_view"));
    let code = view.code?;
    let name = call.args.keyword("endpoint").or(as_view.map(|view| view.args.at(0))).and_then(Value::word);
    let name = name.or_else(|| folder.spelling(code.file, code.symbol)).map(str::to_owned);
    let path = pattern::slashed(path.text_or_hole());
    let endpoint = Endpoint { router: router.node, path, name, handler: Some(code), ..Endpoint::default() };
    let class = as_view.map_or(view, |view| view.on);
    let mut methods = methods_of(call.args.keyword("methods").or_else(|| folder.get(class, "methods")));
    let own: Vec<_> =
        VERBS.split(' ').filter_map(|method| Some((verb(method), folder.get(class, method)?.code?))).collect();
    let listed = ["decorators", "method_decorators"].map(|field| folder.get(class, field));
    let of_router = router.args.keyword("decorators");
    let mut guards = folder.guards_in(listed.into_iter().chain([of_router]).flatten());
    guards.extend(folder.wrappers_of(view));
    if own.is_empty() {
        if methods.is_empty() {
            methods.push(call.among(VERBS).unwrap_or("GET"));
        }
        guards.extend(folder.decorated().map(|def| folder.own_decorators(def)).unwrap_or_default());
        let skips_decorators = folder.has_decorator_above(FRAMEWORK.verbs);
        folder.endpoints(&methods, Endpoint { guards, skips_decorators, ..endpoint });
        return Some(());
    }
    for (method, handler) in own.into_iter().filter(|(method, _)| methods.is_empty() || methods.contains(&method[0])) {
        folder.endpoints(
            &method,
            Endpoint { handler: Some(handler), view: class.code, guards: guards.clone(), ..endpoint.clone() },
        );
    }
    Some(())
}

/// A name that starts with a dot is one of the current blueprint.
fn label(endpoint: &str) -> String {
    endpoint.replace('.', ":")
}
