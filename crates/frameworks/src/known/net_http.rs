//! Go's `net/http`: its multiplexer and its client.

use lodemap_model::{Language, Layout};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::Node;

use super::common::{method_of, prefix_of, verb};
use super::framework::Framework;
use crate::fold::{Folder, Foreign, Made, Value};

const MULTIPLEXERS: &str = "NewServeMux ServeMux";
/// The types and the functions that give a router of any of Go's frameworks.
const ROUTERS: &str = "NewServeMux ServeMux NewRouter NewMux Mux Router New Default Engine Echo";

const MAX_WRAPPERS: usize = 64;

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("net/http"), Layout::import("net/http/httptest")],
    verbs: "Handle HandleFunc Get Head Post PostForm NewRequest NewRequestWithContext",
    hubs: MULTIPLEXERS,
    call,
    ..Framework::of(Language::Go)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let args = call.args;
    match call.among(FRAMEWORK.verbs)? {
        "Handle" | "HandleFunc" => handle(folder, call),
        "NewRequest" => folder.request(method_of(args.at(0)), None, args.at(1)),
        "NewRequestWithContext" => folder.request(method_of(args.at(1)), None, args.at(2)),
        word => {
            call.on.foreign()?.among("<package> Client DefaultClient")?;
            folder.request(Some(word.trim_end_matches("Form")), None, args.at(0))
        }
    }
}

fn handle<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let router = match call.made_by(MULTIPLEXERS) {
        Some(own) => {
            folder.root(own);
            own.node
        }
        None => folder.root_named("net/http"),
    };
    let written = call.args.at(0).text_or_hole();
    let (method, path) = written.split_once(' ').unwrap_or(("", written));
    let handler = call.args.at(1);
    match mounted(handler) {
        Some((child, stripped)) => folder.mount(router, child, stripped, folder.guards_in([handler])),
        None => folder.stacked(router, &verb(method), pattern::of_path(path), &[handler])?,
    }
    Some(())
}

/// The router that a handler is, behind any wrappers, and what `StripPrefix` takes off the paths on the way there.
pub(super) fn mounted(handler: Value<'_>) -> Option<(Node, String)> {
    let mut pending = vec![(handler.foreign()?, String::new())];
    for _ in 0..MAX_WRAPPERS {
        let (call, stripped) = pending.pop()?;
        if call.is(ROUTERS) && call.made != Made::Not {
            return Some((call.node, stripped));
        }
        let stripped = stripped + &prefix_of(call.is("StripPrefix").then(|| call.args.at(0)));
        pending.extend(call.args.positional().rev().filter_map(Value::foreign).map(|inner| (inner, stripped.clone())));
    }
    None
}
