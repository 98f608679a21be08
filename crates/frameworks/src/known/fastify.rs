//! Fastify, with its plug-ins and the folders that `@fastify/autoload` reads.

use lodemap_model::{Language, Layout, Name};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::{Covers, HOLE, Node};

use super::common::{folders_and_stem, methods_of, prefix_of, verb};
use super::framework::Framework;
use crate::fold::{Folder, Foreign, Kind, Made, Value};

const INSTANCES: &str = "<package> fastify Fastify FastifyInstance <parameter> <plug-in>";
const HOOKS: [&str; 4] = ["onRequest", "preParsing", "preValidation", "preHandler"];
const AUTOLOAD: Name = Layout::import("@fastify/autoload");
const WRAPPER: Name = Layout::import("fastify-plugin");

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[
        Layout::import("fastify"),
        Layout::import("@fastify/type-provider-typebox"),
        Layout::import("fastify-type-provider-zod"),
        WRAPPER,
    ],
    verbs: "get post put patch delete head options all route register addHook inject",
    hubs: "<package> fastify Fastify FastifyInstance <parameter> <plug-in> withTypeProvider",
    call,
    result: |_, call| (call.package == WRAPPER).then(|| call.args.at(0)),
    ..Framework::of(Language::TypeScript)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    let instance =
        call.receiver(INSTANCES, "get post put patch delete head options all route register addHook withTypeProvider")?;
    let args = call.args;
    match instance.made {
        Made::Elsewhere => mount_by_folders(folder, instance.node),
        _ if instance.is("<plug-in>") => {}
        _ => folder.root(instance),
    }
    match word {
        "inject" => {
            let method = folder.method_in(Some(args.at(0)).filter(|options| options.text().is_none()));
            let url = folder.get(args.at(0), "url").filter(|url| url.text().is_some());
            folder.request(method, None, url.unwrap_or(args.at(0)))?;
        }
        "addHook" => folder.guard(instance.node, "", folder.guards_in([args.at(1)]), Covers::All),
        "register" => register(folder, instance, call)?,
        _ => {
            let options = args.positional().find(|arg| matches!(arg.kind, Kind::Fields(..))).unwrap_or_default();
            let mut stack: Vec<_> = HOOKS.into_iter().filter_map(|hook| folder.get(options, hook)).collect();
            stack.push(folder.get(options, "handler").unwrap_or(args.last()));
            let (methods, path) = match word {
                "route" => (methods_of(folder.get(options, "method")), folder.get(options, "url")?),
                _ => (verb(word), args.at(0)),
            };
            folder.stacked(instance.node, &methods, pattern::prefix(path.text_or_hole()), &stack)?;
        }
    }
    Some(())
}

fn register<'a>(folder: &mut Folder<'_, 'a>, parent: &'a Foreign<'a>, call: &'a Foreign<'a>) -> Option<()> {
    let plugin = call.args.at(0);
    let options = call.args.positional().nth(1).unwrap_or_else(|| folder.empty_object());
    if plugin.foreign().is_some_and(|plugin| plugin.package == AUTOLOAD) {
        let inner = folder.get(options, "options").and_then(|inner| folder.get(inner, "prefix"));
        let relative = folder.get(options, "dir")?.text()?.strip_prefix(HOLE)?.trim_start_matches(['/', '.']);
        let here = folders_and_stem(folder.path_of(folder.caller().facts.file)).0;
        let loaded = format!("{here}/{relative}");
        folder.mount(parent.node, folder_node(loaded.trim_matches('/')), prefix_of(inner), Vec::new());
        return Some(());
    }
    let plugin: Value<'a> = folder.get(plugin, "default").filter(|own| own.code.is_some()).unwrap_or(plugin);
    let child = folder.alloc(Foreign { name: Name::of("<plug-in>"), on: Value::default(), ..*call });
    folder.run(plugin, &[Kind::Foreign(child).into(), options]);
    let prefix = prefix_of(folder.option(options, "prefix"));
    folder.mount(parent.node, child.node, prefix, Vec::new());
    Some(())
}

/// Mounts a plug-in in its folder, and each folder in the one above. That gives a whole path if one of them is loaded.
fn mount_by_folders(folder: &mut Folder<'_, '_>, plugin: Node) {
    let mut path = folders_and_stem(folder.own_path()).0;
    folder.mount(folder_node(path), plugin, String::new(), Vec::new());
    while let Some((above, name)) = path.rsplit_once('/').filter(|(_, name)| *name != "routes") {
        let prefix = name.strip_prefix('_').map_or(format!("/{name}"), |parameter| format!("/{{{parameter}}}"));
        folder.mount(folder_node(above), folder_node(path), prefix, Vec::new());
        path = above;
    }
}

fn folder_node(path: &str) -> Node {
    Node::of(("fastify", path))
}
