//! The code that answers a route, and the middleware that its controller asks for.

use lodemap_model::facts::{Access, Expr, Namespace};
use lodemap_model::{Layout, Name};
use lodemap_wiring::wire::Code;

use super::groups::{self, Group};
use crate::fold::{Folder, Kind, Value};
use crate::{Def, Meaning};

/// Where applications keep the controllers that they name in strings.
const USUAL_NAMESPACE: &str = "App\\Http\\Controllers\\";

#[derive(Default)]
pub(super) struct Action<'a> {
    pub(super) handler: Option<Code>,
    pub(super) middleware: Vec<Value<'a>>,
}

impl<'a> Action<'a> {
    /// A closure, `[Class::class, 'method']`, a class that can be invoked, `'Class@method'`, or a group's `'method'`.
    pub(super) fn of(folder: &mut Folder<'_, 'a>, written: Value<'a>, group: &Group<'a>) -> Action<'a> {
        let written = match written.kind {
            Kind::Fields(..) => folder.get(written, "uses").unwrap_or_default(),
            _ => written,
        };
        let (class, method) = match (written.kind, group.controller) {
            (Kind::Items(&[class, method]), _) => (class, method.text_or_hole()),
            (Kind::Text(text), _) if let Some((class, method)) = text.split_once('@') => {
                (Kind::Text(class).into(), method)
            }
            (Kind::Text(method), Some(class)) => (class, method),
            (Kind::Class(_) | Kind::Text(_), _) => (written, "__invoke"),
            _ => return Action { handler: written.code, middleware: Vec::new() },
        };
        let Some(class) = controller(folder, class, group) else { return Action::default() };
        let handler = folder.get(Kind::Class(class).into(), method).and_then(|method| method.code);
        Action { handler, middleware: middleware(folder, class, method) }
    }
}

pub(super) fn controller<'a>(folder: &mut Folder<'_, 'a>, written: Value<'a>, group: &Group<'a>) -> Option<Def<'a>> {
    let Some(name) = written.word() else { return written.class() };
    let in_group = format!("{}{name}", group.namespace);
    [format!("{USUAL_NAMESPACE}{in_group}"), in_group].into_iter().find_map(|path| {
        let segments: Vec<_> = path.split('\\').filter(|segment| !segment.is_empty()).collect();
        let (name, namespace) = segments.split_last()?;
        let namespace = folder.names.package(folder.file, Layout::import(&namespace.join(".")))?;
        match folder.names.in_module(namespace, Name::of(name), Access::In(Namespace::Type))? {
            Meaning::Def(class) => Some(class),
            Meaning::Module(_) => None,
        }
    })
}

/// What `$this->middleware(…)` in a constructor, or a static `middleware()`, asks for one action.
fn middleware<'a>(folder: &mut Folder<'_, 'a>, class: Def<'a>, action: &str) -> Vec<Value<'a>> {
    let mut found = Vec::new();
    let controller = Kind::Class(class).into();
    if let Some(constructor) = folder.get(controller, "__construct").and_then(Value::definition) {
        let facts = constructor.facts;
        let sites = facts.values.body_of(constructor.id).map(|body| body.sites).unwrap_or_default();
        for site in sites.start as usize..(sites.start + sites.len) as usize {
            let Expr::Call { callee, .. } = facts.expr(facts.sites[site].expr) else { continue };
            if matches!(facts.expr(callee), Expr::Member { name, .. } if name == Name::of("middleware"))
                && let Some(last) = groups::with_later_calls(folder, facts, site)
                && groups::admits(folder, last, action)
            {
                found.extend(last.made_by("middleware").into_iter().flat_map(|call| call.args.at(0).items()));
            }
        }
    }
    if let Some(listing) = folder.get(controller, "middleware").filter(|listing| listing.definition().is_some()) {
        for item in folder.result(listing, Default::default(), Default::default()).items() {
            match item.foreign().and_then(|last| Some((last, last.made_by("Middleware")?))) {
                Some((last, made)) if groups::admits(folder, last, action) => found.extend(made.args.at(0).items()),
                Some(_) => {}
                None => found.push(item),
            }
        }
    }
    found
}
