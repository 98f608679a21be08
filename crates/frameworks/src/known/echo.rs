//! Echo.

use lodemap_model::{Language, Layout};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::{Covers, Node};

use super::common::{methods_of, verb};
use super::framework::Framework;
use crate::fold::{Folder, Foreign, Made};

const ROUTERS: &str = "New Echo Group";

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[
        Layout::import("github.com/labstack/echo"),
        Layout::import("github.com/labstack/echo/v4"),
        Layout::import("github.com/labstack/echo/v5"),
    ],
    verbs: "GET POST PUT PATCH DELETE HEAD OPTIONS Any Add Match Use Pre",
    hubs: ROUTERS,
    call,
    ..Framework::of(Language::Go)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    let router = router(folder, call)?;
    let args: Vec<_> = call.args.positional().collect();
    let (methods, path, handler, guards) = match (word, &args[..]) {
        ("Use" | "Pre", guards) => {
            let is_group = call.made_by("Group").is_some();
            folder.guard(
                router,
                "",
                folder.guards_in(guards.to_vec()),
                if is_group { Covers::Later } else { Covers::All },
            );
            return Some(());
        }
        ("Add" | "Match", [methods, path, handler, guards @ ..]) => (methods_of(Some(*methods)), path, handler, guards),
        (_, [path, handler, guards @ ..]) => (verb(word), path, handler, guards),
        _ => return None,
    };
    folder.stacked(router, &methods, pattern::of_path(path.text_or_hole()), &[guards, &[*handler]].concat())
}

/// The server or the group that a call is made on, which is mounted where it was made.
fn router<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<Node> {
    let made = call.receiver(ROUTERS, "")?;
    if !made.is("Group") {
        folder.root(made);
    } else if made.made == Made::ByCall {
        let parent = router(folder, made)?;
        let prefix = pattern::of_path(made.args.at(0).text_or_hole());
        folder.mount(parent, made.node, prefix, folder.guards_in(made.args.positional()));
    }
    Some(made.node)
}
