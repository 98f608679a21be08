//! JAX-RS, which is now Jakarta RESTful Web Services.

use lodemap_model::{Language, Layout};

use super::common::prefix_of;
use super::framework::Framework;
use crate::Def;
use crate::fold::{Folder, Foreign};
use crate::wire::Endpoint;

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("javax.ws.rs"), Layout::import("jakarta.ws.rs")],
    verbs: "GET POST PUT PATCH DELETE HEAD OPTIONS ApplicationPath",
    nouns: "Path",
    call,
    ..Framework::of(Language::Java)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    let def = folder.decorated()?;
    let project = folder.own_path().split("src/").next()?;
    let resources = folder.root_named(("resources", project));
    if word == "ApplicationPath" {
        let application = folder.root_named(("application", project));
        folder.mount(application, resources, prefix_of(call.args.get(0, "value")), Vec::new());
        return Some(());
    }
    // A class without a path is reached through another resource, which is not followed.
    let start = path_of(folder, def.parent());
    let router = if start.is_some() { resources } else { call.node };
    let path = start.unwrap_or_default() + &path_of(folder, def).unwrap_or_default();
    let handler = folder.value_of(def).code;
    let guards = folder.annotations_around(def);
    folder.endpoints(&[word], Endpoint { router, path, handler, guards, ..Endpoint::default() });
    Some(())
}

fn path_of<'a>(folder: &mut Folder<'_, 'a>, def: Def<'a>) -> Option<String> {
    Some(prefix_of(folder.mark(def, "Path")?.args.get(0, "value")))
}
