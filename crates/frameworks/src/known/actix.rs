//! Actix Web, with its attributes and the requests that its tests build.

use lodemap_model::{Language, Name};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::{Covers, Endpoint, Node};

use super::common::{VERBS, method_of, verb};
use super::framework::Framework;
use crate::fold::{Folder, Foreign, Kind, Made, Value};

const SCOPES: &str = "scope resource";

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Name::of("actix_web")],
    verbs: "get post put patch delete head options route service configure to wrap uri",
    hubs: "ServiceConfig Scope scope",
    nouns: "web App resource",
    call,
    ..Framework::of(Language::Rust)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let args = call.args;
    let word = call.among(FRAMEWORK.verbs)?;
    if let Some(def) = folder.decorated() {
        let listed = args.0.iter().filter(|(label, _)| *label == Some(Name::of("method")));
        let methods: Vec<_> = listed.filter_map(|&(_, method)| method_of(method)).chain(verb(word)).collect();
        let handler = folder.value_of(def);
        folder.use_extractors(handler);
        let path = pattern::slashed(args.at(0).text_or_hole());
        let endpoint = Endpoint { router: Node::of(def.symbol()), path, handler: handler.code, ..Endpoint::default() };
        folder.endpoints(&methods, endpoint);
        return Some(());
    }
    if word == "uri" {
        return folder.request(call.chain().find_map(|link| link.among(VERBS)), None, args.at(0));
    }
    let start = start_of(call).filter(|_| !call.is_free())?;
    if start.chain().any(|link| link.is("App")) {
        folder.root(start);
    }
    match word {
        "wrap" => folder.guard(start.node, "", folder.guards_in(args.positional()), Covers::All),
        "configure" => folder.run(args.at(0), &[Kind::Foreign(start).into()]),
        "service" => args.at(0).items().into_iter().for_each(|service| _ = add_service(folder, start.node, service)),
        "to" if start.is(SCOPES) => folder.stacked(start.node, &[], String::new(), &[args.at(0)])?,
        "route" => {
            let route = args.last().foreign()?;
            let path = args.positional().rev().nth(1).map(|path| pattern::slashed(path.text_or_hole()));
            let method = route.chain().find_map(|link| link.among(VERBS).or_else(|| method_of(link.args.at(0))));
            let handler = route.made_by("to")?.args.at(0);
            folder.use_extractors(handler);
            folder.stacked(start.node, method.as_slice(), path.unwrap_or_default(), &[handler])?;
        }
        _ => {}
    }
    Some(())
}

fn add_service<'a>(folder: &mut Folder<'_, 'a>, parent: Node, service: Value<'a>) -> Option<()> {
    match service.foreign().and_then(start_of) {
        Some(scope) => {
            let prefix = pattern::slashed(scope.args.at(0).text_or_hole());
            folder.mount(parent, scope.node, prefix, Vec::new());
        }
        None => folder.mount(parent, Node::of(service.code?.symbol), String::new(), Vec::new()),
    }
    Some(())
}

/// Each method hands back what it is given, so the start of a chain stands for all of it.
fn start_of<'a>(call: &'a Foreign<'a>) -> Option<&'a Foreign<'a>> {
    let start = call.chain().filter(|link| link.made != Made::Not).last()?;
    (start.is(SCOPES) || start.chain().any(|link| link.is("App ServiceConfig Scope"))).then_some(start)
}
