//! NestJS.

use lodemap_model::{Language, Layout, Name};
use lodemap_wiring::wire::{Endpoint, Guarding, Mount, Wired};

use super::common::{prefix_of, verb};
use super::framework::Framework;
use crate::Def;
use crate::fold::{Folder, Foreign, Kind, Value};

const SETTING: Name = Name::of("nest setting");

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[Layout::import("@nestjs/common"), Layout::import("@nestjs/core"), Layout::import("@nestjs/config")],
    verbs: "Get Post Put Patch Delete Head Options All Sse setGlobalPrefix registerAs",
    hubs: "create INestApplication",
    call,
    result,
    ..Framework::of(Language::TypeScript)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    let word = call.among(FRAMEWORK.verbs)?;
    if word == "registerAs" {
        let group = SETTING.and(Name::of(call.args.at(0).word()?));
        let settings = folder.result(call.args.at(1), Default::default(), call.node);
        folder.provide_settings(settings, |name| group.and(name));
        return Some(());
    }
    let project = folder.nearest_file("package.json").map_or("", |(project, _)| project);
    let controllers = folder.root_named(("nest controllers", project));
    if word == "setGlobalPrefix" {
        let application = folder.root_named(("nest application", project));
        let excluded = folder.get(call.args.at(1), "exclude").map(Value::items).unwrap_or_default();
        let except = excluded.into_iter().map(|route| prefix_of(folder.get(route, "path").or(Some(route)))).collect();
        let prefix = prefix_of(Some(call.args.at(0)));
        folder.emit(Wired::Mount(Mount {
            parent: application,
            child: controllers,
            prefix,
            except,
            ..Mount::default()
        }));
        return Some(());
    }
    let method = folder.decorated()?;
    let controller = folder.mark(method.parent(), "Controller")?.args.positional().next();
    let options = controller.filter(|given| matches!(given.kind, Kind::Fields(..)));
    let starts = if let Some(options) = options { folder.get(options, "path") } else { controller };
    let version = folder.mark(method, "Version").map(|mark| mark.args.at(0));
    let version = version.or_else(|| folder.get(options?, "version")).and_then(Value::word);
    let guards =
        [guards(folder, method.parent()), guards(folder, method), folder.annotations_around(method.parent(), method)]
            .concat();
    let endpoint =
        Endpoint { router: controllers, handler: folder.value_of(method).code, guards, ..Endpoint::default() };
    for start in paths(starts) {
        for end in paths(call.args.positional().next()) {
            let path = format!("{}{start}{end}", version.map(|version| format!("/v{version}")).unwrap_or_default());
            folder.endpoints(&verb(if word == "Sse" { "get" } else { word }), Endpoint { path, ..endpoint.clone() });
        }
    }
    Some(())
}

fn result<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<Value<'a>> {
    let path = call.among("get getOrThrow").and(call.args.at(0).word())?;
    Some(folder.setting(path.split('.').map(Name::of).fold(SETTING, Name::and)))
}

fn paths(given: Option<Value<'_>>) -> Vec<String> {
    given.map_or(vec![String::new()], |given| given.items().into_iter().map(|path| prefix_of(Some(path))).collect())
}

fn guards<'a>(folder: &mut Folder<'_, 'a>, def: Def<'a>) -> Vec<Guarding> {
    let marks = folder.marks(def).into_iter().filter_map(Value::foreign);
    let used =
        marks.filter(|mark| mark.is("UseGuards UseInterceptors UsePipes")).flat_map(|mark| mark.args.positional());
    let entry = |class: Value<'a>| {
        ["canActivate", "intercept", "transform"].into_iter().find_map(|name| folder.get(class, name)).unwrap_or(class)
    };
    let entries: Vec<_> = used.collect::<Vec<_>>().into_iter().map(entry).collect();
    folder.guards_in(entries)
}
