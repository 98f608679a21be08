//! Controllers, and the routes of their actions.

use lodemap_model::facts::{DefKind, Modifiers, Receiver, Visibility};
use lodemap_wiring::pattern::method_named;
use lodemap_wiring::wire::{Endpoint, Guarding, HOLE, Node};

use super::attributes::{self, Attribute, HOOKS, METHODS, is_marked};
use super::routers::{Project, Router, pattern_of};
use super::{Class, is_among, name_of};
use crate::Def;
use crate::fold::{Folder, Value};

const ROUTES: &str = "Route RoutePrefix";

/// One way to an action.
struct Selector<'a> {
    template: Option<&'a str>,
    /// Empty for any.
    methods: Vec<&'static str>,
    line: u32,
}

/// The values of `[area]`, `[controller]` and `[action]`.
struct Tokens<'a> {
    area: Option<&'a str>,
    controller: &'a str,
    action: &'a str,
}

pub(super) fn serve<'a>(folder: &mut Folder<'_, 'a>, class: &Class<'a>) -> Option<()> {
    let def = class.def.get();
    if def.modifiers.has(Modifiers::ABSTRACT) || def.generics.len > 0 || is_marked(class.def, "NonController") {
        return None;
    }
    let is_plainly_one = class.extends("Controller ControllerBase ApiController")
        || class.holders.iter().any(|&holder| is_marked(holder, "ApiController Controller"));
    // Under a base from some other library, only the attributes tell what is an action.
    let mut actions = actions(class);
    actions.retain(|action| is_plainly_one || action.iter().any(|&method| is_marked(method, METHODS)));
    actions.first()?;
    let starts = class.holders.iter().find_map(|&holder| {
        let routes = attributes::of(folder, holder).into_iter().filter(|attribute| attribute.is(ROUTES));
        Some(routes.filter_map(template_of).collect::<Vec<_>>()).filter(|templates| !templates.is_empty())
    });
    let around = attributes::of_all(folder, &class.holders);
    for action in actions {
        serve_action(folder, class, &action, starts.as_deref().unwrap_or_default(), &around);
    }
    Some(())
}

/// Each action with the methods that it overrides, whose attributes it has too.
fn actions<'a>(class: &Class<'a>) -> Vec<Vec<Def<'a>>> {
    let is_open = |method: &Def<'_>| {
        let def = method.get();
        (def.kind, def.visibility) == (DefKind::Function(Receiver::Instance), Visibility::Public)
            && !is_among(def.name, "<init> Dispose DisposeAsync Equals GetHashCode ToString")
            && !is_among(def.name, HOOKS)
    };
    let signature = |method: Def<'_>| (method.get().name, method.get().params.len);
    let mut actions: Vec<Vec<Def<'a>>> = Vec::new();
    for method in class.methods().filter(is_open) {
        let overrides = |last: &Def<'_>| {
            last.get().modifiers.has(Modifiers::OVERRIDES)
                && signature(*last) == signature(method)
                && last.parent().code() != method.parent().code()
        };
        match actions.iter_mut().find(|action| action.last().is_some_and(overrides)) {
            Some(action) => action.push(method),
            None => actions.push(vec![method]),
        }
    }
    // Of a partial class, each part serves its own actions, and the first that names a base serves the inherited ones.
    let heir = class.parts().iter().filter(|part| part.get().bases.len > 0).map(|part| part.symbol()).min();
    let part_of =
        |method: Def<'_>| class.parts().iter().map(|part| part.symbol()).find(|&part| part == method.parent().symbol());
    actions.retain(|action| part_of(action[0]).or(heir) == Some(class.def.symbol()));
    actions.retain(|action| !action.iter().any(|&method| is_marked(method, "NonAction")));
    actions
}

fn serve_action<'a>(
    folder: &mut Folder<'_, 'a>,
    class: &Class<'a>,
    action: &[Def<'a>],
    starts: &[&str],
    around: &[Attribute<'a>],
) {
    let method = action[0];
    let all = [around, &attributes::of_all(folder, action)].concat();
    let given = |name| all.iter().find(|attribute| attribute.is(name)).map(|given| given.args.at(0).text_or_hole());
    let (controller, name) = (name_of(folder, class.def), name_of(folder, method));
    let tokens = Tokens {
        area: given("Area"),
        controller: controller.strip_suffix("Controller").unwrap_or(controller),
        action: given("ActionName").or(name.strip_suffix("Async")).unwrap_or(name),
    };
    let endpoint = endpoint(folder, class, method, &all);
    let placing = action.iter().find(|&&method| is_marked(method, METHODS) || is_marked(method, ROUTES));
    let placing = placing.copied().unwrap_or(method);
    let is_written_here = placing.parent().code() == class.def.code();
    for Selector { template, methods, line } in selectors(&attributes::of(folder, placing), placing.get().line) {
        let (owner, line) = if is_written_here { (method, line) } else { (class.def, class.def.get().line) };
        folder.at_line(owner, line, |folder| {
            let paths = paths(starts, template);
            if paths.is_empty() {
                let router = by_convention(folder, &tokens);
                folder.endpoints(&methods, Endpoint { router, ..endpoint.clone() });
            }
            for path in paths {
                let router = Project::own(folder).root(folder, Router::Controllers);
                folder.endpoints(&methods, Endpoint { router, path: tokens.fill(&path), ..endpoint.clone() });
            }
        });
    }
}

/// That of a method whose class is built for each request, still without its place.
pub(super) fn endpoint<'a>(
    folder: &mut Folder<'_, 'a>,
    class: &Class<'a>,
    method: Def<'a>,
    attributes: &[Attribute<'a>],
) -> Endpoint {
    let mut guards = attributes::guards(folder, attributes);
    guards.extend(class.methods_named(HOOKS).into_iter().map(|hook| Guarding::Own(hook.code())));
    let view = class.constructors().first().copied().unwrap_or(class.def).code();
    Endpoint {
        handler: Some(method.code()),
        view: Some(view),
        guards,
        ignores_case: true,
        is_always_listed: true,
        ..Endpoint::default()
    }
}

/// An attribute with a template stands alone. The methods of those without one go with each `[Route]`.
fn selectors<'a>(attributes: &[Attribute<'a>], line: u32) -> Vec<Selector<'a>> {
    let placing = attributes.iter().copied().filter(|attribute| attribute.is(METHODS) || attribute.is(ROUTES));
    let (placed, bare): (Vec<_>, Vec<_>) = placing.partition(|&attribute| template_of(attribute).is_some());
    let shared: Vec<_> = bare.iter().copied().flat_map(methods_of).collect();
    let selector = |&attribute: &Attribute<'a>| {
        let methods = if attribute.is(ROUTES) { shared.clone() } else { methods_of(attribute) };
        Selector { template: template_of(attribute), methods, line: attribute.line }
    };
    let mut selectors: Vec<_> = placed.iter().map(selector).collect();
    if placed.is_empty() || !bare.is_empty() && !placed.iter().any(|attribute| attribute.is(ROUTES)) {
        selectors.push(Selector {
            template: None,
            methods: shared,
            line: bare.first().map_or(line, |first| first.line),
        });
    }
    selectors
}

/// An attribute of the workspace may make anything of its arguments.
fn template_of(attribute: Attribute<'_>) -> Option<&str> {
    let given = match attribute.name {
        _ if attribute.own.is_some() => Some(Value::default()),
        "AcceptVerbs" => attribute.args.keyword("Route"),
        _ => attribute.args.get(0, "template"),
    };
    given.map(Value::text_or_hole)
}

fn methods_of(attribute: Attribute<'_>) -> Vec<&'static str> {
    match attribute.name.strip_prefix("Http") {
        Some(method) => Vec::from_iter(method_named(method)),
        None => attribute.args.positional().filter_map(super::http_client::method_of).collect(),
    }
}

/// None if neither the class nor the action has a template.
fn paths(starts: &[&str], template: Option<&str>) -> Vec<String> {
    match template {
        Some(whole) if starts.is_empty() || whole.starts_with(['/', '~']) => vec![whole.to_owned()],
        _ => starts.iter().map(|start| format!("{start}/{}", template.unwrap_or_default())).collect(),
    }
}

/// Returns the router of an action whose paths the application's templates give.
fn by_convention(folder: &mut Folder<'_, '_>, tokens: &Tokens<'_>) -> Node {
    let Tokens { area, controller, action } = *tokens;
    let project = Project::own(folder);
    let owner = area.map_or(controller.to_owned(), |area| format!("{area}/{controller}"));
    let own = project.router(Router::Action(&owner, action));
    let all = if area.is_some() { Router::Areas } else { Router::Conventional };
    let ending = folder.setting(project.ending(all)).text_or_hole();
    folder.mount(project.router(all), own, format!("/{owner}/{action}{ending}"), Vec::new());
    if action == "Index" && area.is_none() {
        folder.mount(project.router(Router::Indexes), own, format!("/{owner}"), Vec::new());
    }
    own
}

impl Tokens<'_> {
    fn fill(&self, template: &str) -> String {
        let unknown = HOLE.to_string();
        let values =
            [("area", self.area.unwrap_or(&unknown)), ("controller", self.controller), ("action", self.action)];
        let fill = |mut path: String, (token, value)| {
            let token = format!("[{token}]");
            if let Some(at) = path.to_ascii_lowercase().find(&token) {
                path.replace_range(at..at + token.len(), value);
            }
            path
        };
        pattern_of(&values.into_iter().fold(template.to_owned(), fill))
    }
}
