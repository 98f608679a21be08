//! Gin.

use lodemap_model::{Language, Layout};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::{Covers, Node};

use super::common::{methods_of, verb};
use super::framework::Framework;
use crate::fold::{Folder, Foreign};

const ROUTERS: &str = "New Default Engine Group RouterGroup IRouter IRoutes";

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("github.com/gin-gonic/gin")],
    verbs: "GET POST PUT PATCH DELETE HEAD OPTIONS Any Handle Match Use LoadHTMLFiles LoadHTMLGlob HTML",
    hubs: "New Default Engine Group RouterGroup IRouter IRoutes Use",
    call,
    ..Framework::of(Language::Go)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    if word.contains("HTML") {
        return super::go_templates::call(folder, call);
    }
    let router = router(folder, call)?;
    let args: Vec<_> = call.args.positional().collect();
    let (methods, path, stack) = match (word, &args[..]) {
        ("Use", stack) => {
            folder.guard(router, "", folder.guards_in(stack.to_vec()), Covers::Later);
            return Some(());
        }
        ("Handle" | "Match", [methods, path, stack @ ..]) => (methods_of(Some(*methods)), path, stack),
        (_, [path, stack @ ..]) => (verb(word), path, stack),
        _ => return None,
    };
    folder.stacked(router, &methods, pattern::slashed(path.text_or_hole()), stack)
}

/// The engine or the group that a call is made on, which is mounted where it was made.
fn router<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<Node> {
    let made = call.receiver(ROUTERS, FRAMEWORK.verbs)?;
    if made.is("New Default Engine") {
        folder.root(made);
    } else if made.is("Group") {
        let parent = router(folder, made)?;
        let prefix = pattern::slashed(made.args.at(0).text_or_hole());
        folder.mount(parent, made.node, prefix, folder.guards_in(made.args.positional()));
    }
    Some(made.node)
}
