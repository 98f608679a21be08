//! JAX-RS, which is now Jakarta RESTful Web Services.

use lodemap_model::facts::DefKind;
use lodemap_model::{Language, Layout};
use lodemap_wiring::wire::{Endpoint, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::common::prefix_of;
use super::framework::Framework;
use crate::Def;
use crate::fold::{Folder, Foreign, Value};

const METHODS: &str = "GET POST PUT PATCH DELETE HEAD OPTIONS";

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("javax.ws.rs"), Layout::import("jakarta.ws.rs")],
    verbs: "GET POST PUT PATCH DELETE HEAD OPTIONS ApplicationPath Path",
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
    if word == "Path" {
        return (def.get().kind == DefKind::Class).then(|| inherit(folder, def, resources))?;
    }
    // A class without a path is reached through another resource, which is not followed.
    let start = path_of(folder, def.parent());
    let router = if start.is_some() { resources } else { call.node };
    let path = start.unwrap_or_default() + &path_of(folder, def).unwrap_or_default();
    let handler = folder.value_of(def).code;
    let guards = folder.annotations_around(def.parent(), def);
    folder.endpoints(&[word], Endpoint { router, path, handler, guards, ..Endpoint::default() });
    Some(())
}

/// A resource serves the methods of its bases too. An override without annotations keeps those of what it overrides.
fn inherit<'a>(folder: &mut Folder<'_, 'a>, class: Def<'a>, router: Node) -> Option<()> {
    let start = path_of(folder, class)?;
    let mut nearest = FxHashMap::default();
    let mut served = FxHashSet::default();
    for holder in folder.lineage(class).into_iter().filter_map(Value::class) {
        // The class's own methods, and those of a base at the same path, are routes where they are written.
        let has_routes = path_of(folder, holder).is_some_and(|path| path == start);
        for method in holder.members().filter(|member| matches!(member.get().kind, DefKind::Function(_))) {
            let signature = (method.get().name, folder.parameters(method).len());
            let running = *nearest.entry(signature).or_insert(method);
            let Some(word) = folder.mark(method, METHODS).and_then(|mark| mark.among(METHODS)) else { continue };
            if served.insert(signature) && !has_routes {
                let path = format!("{start}{}", path_of(folder, method).unwrap_or_default());
                let (handler, guards) = (folder.value_of(running).code, folder.annotations_around(class, running));
                folder.endpoints(&[word], Endpoint { router, path, handler, guards, ..Endpoint::default() });
            }
        }
    }
    Some(())
}

fn path_of<'a>(folder: &mut Folder<'_, 'a>, def: Def<'a>) -> Option<String> {
    Some(prefix_of(folder.mark(def, "Path")?.args.get(0, "value")))
}
