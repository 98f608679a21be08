//! Express.

use lodemap_model::{Language, Layout};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::{Covers, Node};

use super::common::verb;
use super::framework::Framework;
use crate::fold::{Folder, Foreign, Kind, Value};

const APPLICATIONS: &str = "<package> Application Express";
const ROUTERS: &str = "<package> Application Express Router IRouter";

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("express"), Layout::import("express-promise-router")],
    verbs: "get post put patch delete head options all use",
    hubs: "<package> Application Express Router IRouter use",
    call,
    ..Framework::of(Language::TypeScript)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    let made = call.receiver(ROUTERS, "get post put patch delete head options all use route set enable disable")?;
    if made.is(APPLICATIONS) && made.package == FRAMEWORK.packages[0] {
        folder.root(made);
    }
    let args: Vec<_> = call.args.positional().collect();
    let is_path = |value: &Value<'_>| value.items().iter().any(|item| item.text().is_some());
    let (paths, stack) = match (call.made_by("route"), args.split_first()?) {
        (Some(route), _) => (route.args.at(0).items(), &args[..]),
        (None, (first, rest)) if word != "use" || is_path(first) => (first.items(), rest),
        // An unknown value before a router is more likely its path than its middleware.
        (None, (first, rest)) if !first.is_known() && rest.iter().any(|&item| router(item).is_some()) => {
            (vec![*first], rest)
        }
        _ => (vec![Kind::Text("").into()], &args[..]),
    };
    for path in paths.into_iter().map(|path| pattern::prefix(path.text_or_hole())) {
        match word {
            "use" => add(folder, made.node, &path, stack),
            _ => folder.stacked(made.node, &verb(word), path, stack)?,
        }
    }
    Some(())
}

fn add<'a>(folder: &mut Folder<'_, 'a>, parent: Node, prefix: &str, stack: &[Value<'a>]) {
    for item in stack.iter().flat_map(|value| value.items()).rev() {
        match router(item) {
            Some(child) => folder.mount(parent, child, prefix.to_owned(), Vec::new()),
            // It is a library's middleware, or a router that is not known.
            None if item.code.is_none() => {
                folder.mount_blind(parent, prefix, item, None);
                folder.guard(parent, prefix, folder.guards_in([item]), Covers::Later);
            }
            None if handles_errors(item) => folder.guard(parent, prefix, folder.guards_in([item]), Covers::Earlier),
            None => folder.guard(parent, prefix, folder.guards_in([item]), Covers::Later),
        }
    }
}

/// Express tells such middleware by its four parameters, and runs it when a route before it fails.
fn handles_errors(middleware: Value<'_>) -> bool {
    matches!(middleware.kind, Kind::Function(function) if function.body.is_some_and(|body| body.params.len == 4))
}

fn router(value: Value<'_>) -> Option<Node> {
    let made = value.foreign()?.made_by(ROUTERS)?;
    FRAMEWORK.packages.contains(&made.package).then_some(made.node)
}
