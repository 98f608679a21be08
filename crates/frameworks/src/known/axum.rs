//! axum, with its extractors and the requests that its tests build.

use lodemap_model::{Language, Name};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::Covers;

use super::common::{VERBS, method_of, verb};
use super::framework::Framework;
use crate::fold::{Folder, Foreign, Made};

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Name::of("axum"), Name::of("http"), Name::of("hyper"), Name::of("axum_test")],
    verbs: "route nest nest_service merge layer route_layer uri get post put patch delete",
    hubs: "Router route nest merge layer route_layer with_state fallback",
    nouns: "routing any",
    call,
    file: |folder| folder.provide_extractors(),
    ..Framework::of(Language::Rust)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let args = call.args;
    let word = call.among(FRAMEWORK.verbs)?;
    if word == "uri" {
        // A method that is not set yet may be set after the URL.
        return folder.request(call.made_by("method").and_then(|set| method_of(set.args.at(0))), None, args.at(0));
    }
    if call.is(VERBS) {
        call.chain().find(|owner| owner.is("Request TestServer"))?;
        return folder.request(Some(word), None, args.at(0));
    }
    let router = router(call)?;
    if router.made == Made::ByCall {
        folder.root(router);
    }
    match word {
        "route" => {
            let path = pattern::of_path(args.at(0).text_or_hole());
            let methods = args.at(1).foreign()?;
            let guards: Vec<_> =
                methods.chain().filter(|link| link.is("layer route_layer")).map(|link| link.args.at(0)).collect();
            for link in methods.chain().filter(|link| link.made == Made::ByCall) {
                let Some(method) = link.among(VERBS).or(link.among("any")) else { continue };
                folder.use_extractors(link.args.at(0));
                let path = if path == "/" { String::new() } else { path.clone() };
                folder.stacked(router.node, &verb(method), path, &[&guards[..], &[link.args.at(0)]].concat());
            }
        }
        "layer" | "route_layer" => folder.guard(router.node, "", folder.guards_in(args.positional()), Covers::Earlier),
        _ => {
            let prefix = if word == "merge" { String::new() } else { pattern::prefix(args.at(0).text_or_hole()) };
            match args.last().foreign().and_then(self::router) {
                Some(child) => folder.mount(router.node, child.node, prefix, Vec::new()),
                None => folder.mount_blind(router.node, &prefix, args.last(), Some(router.package)),
            }
        }
    }
    Some(())
}

/// Each method hands back the router that it is given, so the start of a chain stands for all of it.
fn router<'a>(call: &'a Foreign<'a>) -> Option<&'a Foreign<'a>> {
    let start = call.chain().filter(|link| link.made != Made::Not).last()?;
    start.chain().any(|link| link.is("Router")).then_some(start)
}
