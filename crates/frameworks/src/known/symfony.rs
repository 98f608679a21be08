//! Symfony: the routes that attributes declare, and the requests of its test client.

use lodemap_model::{Language, Layout};
use lodemap_wiring::pattern;
use lodemap_wiring::wire::Endpoint;

use super::common::{method_of, methods_of};
use super::framework::Framework;
use crate::fold::{Folder, Foreign, Value};

/// The attributes that have a say in whether a request comes through.
const GUARDS: &str = "IsGranted Security IsCsrfTokenValid IsSignatureValid";

pub(super) const FRAMEWORK: Framework = Framework {
    packages: &[
        Layout::import("Symfony.Component.Routing.Attribute"),
        Layout::import("Symfony.Component.Routing.Annotation"),
        Layout::import("Symfony.Bundle.FrameworkBundle"),
        Layout::import("Symfony.Bundle.FrameworkBundle.Test"),
    ],
    verbs: "Route request jsonRequest xmlHttpRequest",
    call,
    ..Framework::of(Language::Php)
};

fn call<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<()> {
    if call.among(FRAMEWORK.verbs)? == "Route" {
        return route(folder, call);
    }
    folder.may_request(method_of(call.args.at(0))?, call.args.at(1))
}

fn route<'a>(folder: &mut Folder<'_, 'a>, mark: &'a Foreign<'a>) -> Option<()> {
    let marked = folder.decorated()?;
    let value = folder.value_of(marked);
    let (class, handler, outer) = match value.class() {
        None => (marked.parent(), value, folder.mark(marked.parent(), "Route")),
        // A class is a route by itself only if none of its methods is one.
        Some(class) if class.members().any(|member| folder.mark(member, "Route").is_some()) => return None,
        Some(class) => (class, folder.get(value, "__invoke")?, None),
    };
    let methods = [outer, Some(mark)].into_iter().flatten().flat_map(|mark| methods_of(mark.args.keyword("methods")));
    let methods: Vec<_> = methods.collect();
    let mut marks = folder.marks(class);
    marks.retain(|mark| mark.foreign().is_some_and(|mark| mark.is(GUARDS)));
    let guards = folder.guards_in(marks);
    let prefix = imported_prefix(folder).map(|prefix| pattern::prefix(&plain(prefix))).unwrap_or_default();
    let router = folder.root_named("symfony");
    for start in paths(folder, outer) {
        for end in paths(folder, Some(mark)) {
            let path = format!("{prefix}{}", pattern::slashed(&plain(&format!("{start}{end}"))));
            let guards = guards.clone();
            folder.endpoints(&methods, Endpoint { router, path, handler: handler.code, guards, ..Endpoint::default() });
        }
    }
    Some(())
}

/// A route may have a path for each language.
fn paths<'a>(folder: &mut Folder<'_, 'a>, mark: Option<&Foreign<'a>>) -> Vec<&'a str> {
    let Some(given) = mark.and_then(|mark| mark.args.get(0, "path")) else { return vec![""] };
    let localised: Vec<_> = folder.texts_in(given).into_iter().map(|(_, path)| path).collect();
    if localised.is_empty() { vec![Value::text_or_hole(given)] } else { localised }
}

/// Without what `{!page<\d+>?1}` and `{id:post}` say beside a parameter's name and that it may be left out.
fn plain(path: &str) -> String {
    let mut plain = String::new();
    let mut rest = path;
    while let Some((before, inner)) = rest.split_once('{') {
        let inner = inner.trim_start_matches('!');
        let (name, details) = inner.split_at(inner.find([':', '<', '?', '}']).unwrap_or(inner.len()));
        let has_requirement = details.find(['<', '}']).is_some_and(|at| details[at..].starts_with('<'));
        let details = details.split_once('>').filter(|_| has_requirement).map_or(details, |(_, after)| after);
        let (default, after) = details.split_once('}').unwrap_or((details, ""));
        plain.extend([before, "{", name, if default.contains('?') { "?}" } else { "}" }]);
        rest = after;
    }
    plain + rest
}

/// The `prefix` under which `config/routes.yaml` imports the file's controllers.
fn imported_prefix<'a>(folder: &mut Folder<'_, 'a>) -> Option<&'a str> {
    let (project, file) = folder.nearest_file("config/routes.yaml")?;
    let own = folder.own_path().strip_prefix(project)?;
    let mut found = None;
    let (mut is_own, mut prefix) = (false, None);
    // An entry starts with a line that is not indented, as the one that is added at the end is not.
    for line in folder.names.manifest(file)?.lines().chain(["end:"]) {
        let Some((key, value)) = line.split_once(':').filter(|_| !line.trim_start().starts_with('#')) else { continue };
        let value = value.split(" #").next().unwrap_or(value).trim().trim_matches(['\'', '"']);
        match key.trim_start() {
            _ if !key.starts_with(' ') => {
                found = if is_own { prefix } else { found };
                (is_own, prefix) = (false, None);
            }
            "resource" | "path" => {
                is_own |= value == "routing.controllers"
                    || value.strip_prefix("../").is_some_and(|start| own.starts_with(start));
            }
            "prefix" => prefix = Some(value),
            _ => {}
        }
    }
    found
}
