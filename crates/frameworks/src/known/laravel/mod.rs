//! Laravel's routes. Its router is global, so each file is a router, and the closures around a call are its groups.

mod controllers;
mod groups;
mod resources;

use lodemap_model::facts::{Expr, Role};
use lodemap_model::{Language, Layout, Name, SymbolKey};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::{Endpoint, Node};

use super::common::{method_of, methods_of, verb};
use super::framework::Framework;
use crate::Def;
use crate::fold::{Folder, Foreign, Kind, Value};
use groups::Group;

const TESTING: Name = Layout::import("Illuminate.Foundation.Testing");

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[
        Layout::import("Illuminate.Support.Facades"),
        Layout::import("Illuminate.Routing"),
        Layout::import("Illuminate.Foundation"),
        TESTING,
    ],
    verbs: "get post put patch delete options any match view redirect permanentRedirect fallback resource apiResource \
            resources apiResources group withRouting getJson postJson putJson patchJson deleteJson json call",
    call,
    file,
    ..Framework::of(Language::Php)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    if call.package == TESTING {
        return request(folder, call, word);
    }
    if word == "withRouting" {
        return mount_usual_files(folder, call);
    }
    call.chain().any(|link| link.is("Route Router")).then_some(())?;
    let (facts, written) = folder.written_call();
    let site = facts.sites.iter().position(|site| site.expr == written)?;
    let whole = groups::with_later_calls(folder, facts, site).unwrap_or(call);
    let group = Group::around(folder, facts, site).with(folder, whole);
    let router = router(folder, facts.file);
    let args = call.args;
    let (methods, path, action) = match word {
        "group" => {
            args.last().items().into_iter().for_each(|file| _ = mount(folder, router, file, &group));
            return Some(());
        }
        "resource" | "apiResource" => return resources::add(folder, router, &group, call, whole),
        "match" => (methods_of(Some(args.at(0))), args.get(1, "uri")?, args.get(2, "action")),
        "view" => (vec!["GET"], args.get(0, "uri")?, None),
        "redirect" | "permanentRedirect" => (Vec::new(), args.get(0, "uri")?, None),
        "fallback" => (vec!["GET"], Kind::Text("/{*rest}").into(), args.get(0, "action")),
        "get" | "post" | "put" | "patch" | "delete" | "options" | "any" => {
            (verb(word), args.get(0, "uri")?, args.get(1, "action"))
        }
        _ => {
            folder.mount_blind(router, &group.prefix, Value::default(), None);
            return Some(());
        }
    };
    add_route(folder, router, &group, &methods, &pattern::prefix(path.text_or_hole()), action.unwrap_or_default());
    Some(())
}

fn add_route<'a>(
    folder: &mut Folder<'_, 'a>,
    router: Node,
    group: &Group<'a>,
    methods: &[&str],
    path: &str,
    action: Value<'a>,
) {
    let action = controllers::Action::of(folder, action, group);
    let path = format!("{}{path}", group.prefix);
    let guards = group.guards(folder, &action.middleware);
    folder.endpoints(methods, Endpoint { router, path, handler: action.handler, guards, ..Endpoint::default() });
}

/// A file that a file of routes includes adds to the groups around that line.
fn file(folder: &mut Folder<'_, '_>) -> Option<()> {
    let facts = folder.file;
    let is_router = |expr: &Expr| matches!(*expr, Expr::Member { name, .. } if name == Name::of("Route"));
    facts.exprs.iter().any(is_router).then_some(())?;
    let frame = folder.frame_of(facts);
    for (index, site) in facts.sites.iter().enumerate().filter(|(_, site)| site.role == Role::Effects) {
        folder.at_line(Def { facts, id: site.owner }, site.line, |folder| {
            let included = folder.fold(frame, site.expr);
            let group = Group::around(folder, facts, index);
            let router = router(folder, facts.file);
            mount(folder, router, included, &group);
        });
    }
    Some(())
}

/// `withRouting(web: …, api: …)`.
fn mount_usual_files<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let router = router(folder, folder.file.file);
    let api_prefix = call.args.keyword("apiPrefix").map_or("api", Value::text_or_hole);
    for (name, prefix) in [("web", ""), ("api", api_prefix)] {
        let group = Group::of(pattern::prefix(prefix), Kind::Text(name).into());
        for file in call.args.keyword(name).into_iter().flat_map(Value::items) {
            mount(folder, router, file, &group);
        }
    }
    Some(())
}

fn mount<'a>(folder: &mut Folder<'_, 'a>, parent: Node, file: Value<'a>, group: &Group<'a>) -> Option<()> {
    let Kind::Module(module) = file.kind else { return None };
    let guards = group.guards(folder, &[]);
    folder.mount(parent, Node::of(("laravel", module.file)), group.prefix.clone(), guards);
    Some(())
}

fn router(folder: &mut Folder<'_, '_>, file: SymbolKey) -> Node {
    folder.root_named(("laravel", file))
}

/// What a test case requests of its application.
fn request<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>, word: &str) -> Option<()> {
    let (method, url) = match word {
        "json" | "call" => (method_of(call.args.at(0))?, call.args.at(1)),
        _ => (*verb(word.trim_end_matches("Json")).first()?, call.args.at(0)),
    };
    let url = url.text()?;
    let is_relative = !url.starts_with('/') && url.starts_with(char::is_alphabetic) && !url.contains("://");
    let url = folder.text(&format!("{}{url}", if is_relative { "/" } else { "" }));
    folder.may_request(method, url.into())
}
