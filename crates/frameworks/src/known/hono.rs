//! Hono, and its routes that are declared for OpenAPI.

use lodemap_model::{Language, Layout};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::Covers;

use super::common::{methods_of, prefix_of, verb};
use super::framework::Framework;
use crate::fold::{Folder, Foreign};

const APPLICATIONS: &str = "Hono OpenAPIHono";

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[
        Layout::import("hono"),
        Layout::import("hono/tiny"),
        Layout::import("hono/quick"),
        Layout::import("@hono/zod-openapi"),
    ],
    verbs: "get post put patch delete options all on use route openapi request",
    hubs: "Hono OpenAPIHono basePath use route",
    call,
    result: |_, call| call.is("createRoute").then(|| call.args.at(0)),
    ..Framework::of(Language::TypeScript)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    let app = call.receiver(
        APPLICATIONS,
        "get post put patch delete options all on use route openapi basePath onError notFound",
    )?;
    let args: Vec<_> = call.args.positional().collect();
    folder.root(app);
    let base = prefix_of(call.made_by("basePath").map(|base| base.args.at(0)));
    let path = |written: &str| format!("{base}{}", pattern::prefix(written));
    match (word, &args[..]) {
        ("request", &[url, ref options @ ..]) => {
            let method = folder.method_in(options.first().copied());
            folder.request(method, None, url)?;
        }
        ("route", &[prefix, child]) => match child.foreign().and_then(|child| child.made_by(APPLICATIONS)) {
            Some(child) => folder.mount(app.node, child.node, path(prefix.text_or_hole()), Vec::new()),
            None => folder.mount_blind(app.node, &path(prefix.text_or_hole()), child, Some(app.package)),
        },
        ("use", stack) => {
            let start = stack.first()?.text().unwrap_or_default().trim_end_matches('*');
            folder.guard(app.node, &path(start), folder.guards_in(stack.to_vec()), Covers::Later);
        }
        ("openapi", &[route, handler, ..]) => {
            let methods = methods_of(folder.get(route, "method"));
            let written = folder.get(route, "path")?.text_or_hole();
            let stack: Vec<_> = folder.get(route, "middleware").into_iter().chain([handler]).collect();
            folder.stacked(app.node, &methods, path(written), &stack)?;
        }
        ("on", &[methods, written, ref stack @ ..]) => {
            folder.stacked(app.node, &methods_of(Some(methods)), path(written.text_or_hole()), stack)?;
        }
        (_, stack) => {
            // Without a path of its own, it has that of the call before it.
            let written = call.chain().find_map(|link| link.args.at(0).text())?;
            folder.stacked(app.node, &verb(word), path(written), stack)?;
        }
    }
    Some(())
}
