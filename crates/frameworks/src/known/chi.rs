//! chi.

use lodemap_model::{Language, Layout};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::{Covers, Node};

use super::common::{methods_of, verb};
use super::framework::Framework;
use super::net_http::mounted;
use crate::fold::{Folder, Foreign, Kind};

const ROUTERS: &str = "NewRouter NewMux Mux Router Route Group With";

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("github.com/go-chi/chi"), Layout::import("github.com/go-chi/chi/v5")],
    verbs: "Get Post Put Patch Delete Head Options Handle HandleFunc Method MethodFunc Route Group Mount Use",
    hubs: ROUTERS,
    call,
    ..Framework::of(Language::Go)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    let router = router(folder, call)?;
    let args = call.args;
    let path = |index| pattern::prefix(args.at(index).text_or_hole());
    match word {
        "Use" => folder.guard(router, "", folder.guards_in(args.positional()), Covers::All),
        "Route" | "Group" => {
            folder.run(args.last(), &[Kind::Foreign(call).into()]);
            folder.mount(router, call.node, if word == "Route" { path(0) } else { String::new() }, Vec::new());
        }
        "Mount" => match mounted(args.at(1)) {
            Some((child, _)) => folder.mount(router, child, path(0), folder.guards_in([args.at(1)])),
            None if !args.at(1).is_known() => folder.mount_blind(router, &path(0), args.at(1), Some(call.package)),
            None => folder.stacked(router, &[], path(0) + "/{*rest}", &[args.at(1)])?,
        },
        "Method" | "MethodFunc" => folder.stacked(router, &methods_of(Some(args.at(0))), path(1), &[args.at(2)])?,
        _ => folder.stacked(router, &verb(word), path(0), &[args.at(1)])?,
    }
    Some(())
}

fn router<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<Node> {
    let made = call.receiver(ROUTERS, "")?;
    if made.is("NewRouter NewMux Mux") {
        folder.root(made);
    } else if made.is("With") {
        let parent = router(folder, made)?;
        folder.mount(parent, made.node, String::new(), folder.guards_in(made.args.positional()));
    }
    Some(made.node)
}
