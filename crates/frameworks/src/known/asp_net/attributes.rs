//! What the attributes of a controller or a handler say, and which of them guard it.

use lodemap_model::Via;
use lodemap_model::facts::{Body, Expr, ExprId, Facts, Role};
use lodemap_wiring::wire::Guarding;

use super::Class;
use crate::Def;
use crate::fold::{Args, Folder, Function, Kind, Value, last_name};

/// The methods by which ASP.NET runs a filter or a middleware.
pub(super) const HOOKS: &str = "Invoke InvokeAsync OnAuthorization OnAuthorizationAsync OnResourceExecuting \
    OnResourceExecuted OnResourceExecutionAsync OnActionExecuting OnActionExecuted OnActionExecutionAsync \
    OnResultExecuting OnResultExecuted OnResultExecutionAsync OnException OnExceptionAsync OnPageHandlerExecuting \
    OnPageHandlerExecuted OnPageHandlerExecutionAsync";

pub(super) const METHODS: &str = "HttpGet HttpPost HttpPut HttpPatch HttpDelete HttpHead HttpOptions AcceptVerbs";

/// These place or describe a route, and stop no request.
const DESCRIPTIONS: &str = "Route RoutePrefix Area ActionName ApiController Controller ApiExplorerSettings ApiVersion \
    Produces ProducesResponseType ProducesDefaultResponseType Tags SwaggerOperation SwaggerResponse";

#[derive(Clone, Copy)]
pub(super) struct Attribute<'a> {
    /// Without the ending `Attribute`. One of the workspace has that of its foreign base.
    pub(super) name: &'a str,
    /// Its class, if that is the workspace's.
    pub(super) own: Option<Def<'a>>,
    pub(super) args: Args<'a>,
    pub(super) line: u32,
}

impl Attribute<'_> {
    pub(super) fn is(&self, names: &str) -> bool {
        names.split_ascii_whitespace().any(|name| name == self.name)
    }
}

/// Whether a definition has an attribute of these names, without working anything out.
pub(super) fn is_marked(def: Def<'_>, names: &str) -> bool {
    let name =
        |mark| if let Expr::Call { callee, .. } = def.facts.expr(mark) { spelt(def.facts, callee) } else { None };
    let mut marks = def.facts.values.marks_of(def.id).iter().filter_map(|&(_, mark)| name(mark));
    marks.any(|mark| names.split_ascii_whitespace().any(|name| name == mark))
}

pub(super) fn of_all<'a>(folder: &mut Folder<'_, 'a>, defs: &[Def<'a>]) -> Vec<Attribute<'a>> {
    defs.iter().flat_map(|&def| of(folder, def)).collect()
}

pub(super) fn of<'a>(folder: &mut Folder<'_, 'a>, def: Def<'a>) -> Vec<Attribute<'a>> {
    let marks = folder.frame_for(def).facts.values.marks_of(def.id);
    let sites = def.facts.sites.iter().filter(|site| site.owner == def.id && site.role == Role::Annotation);
    sites.take(marks.len()).filter_map(|site| read(folder, def.facts, site.expr, site.line)).collect()
}

/// Those of a function or a closure.
pub(super) fn of_handler<'a>(folder: &mut Folder<'_, 'a>, handler: Value<'a>) -> Vec<Attribute<'a>> {
    match handler.kind {
        Kind::Function(&Function { def: Some(def), .. }) => of(folder, def),
        Kind::Function(&Function { facts, body: Some(&Body { sites, first_line, .. }), .. }) => {
            let before = facts.sites[..sites.start as usize].iter().rev().take_while(|site| site.line >= first_line);
            let names = before.filter(|site| site.role == Role::Use(Via::Decorator));
            names.filter_map(|site| read(folder, facts, site.expr, site.line)).collect()
        }
        _ => Vec::new(),
    }
}

fn read<'a>(folder: &mut Folder<'_, 'a>, facts: &'a Facts, written: ExprId, line: u32) -> Option<Attribute<'a>> {
    let frame = folder.frame_of(facts);
    let value = folder.fold(frame, written);
    if let Some(own) = value.class() {
        let class = Class::of(folder, own);
        let spelling = |name| class.holders.iter().find_map(|holder| holder.facts.spellings.of(name));
        let base = class.foreign_bases.first().and_then(|base| spelling(base.name)).map_or("", without_ending);
        let name = if class.extends("IRouteTemplateProvider") { "Route" } else { base };
        return Some(Attribute { name, own: Some(own), args: Args::default(), line });
    }
    let foreign = value.foreign()?;
    Some(Attribute { name: without_ending(facts.spellings.of(foreign.name)?), own: None, args: foreign.args, line })
}

pub(super) fn guards<'a>(folder: &mut Folder<'_, 'a>, attributes: &[Attribute<'a>]) -> Vec<Guarding> {
    let mut guards = Vec::new();
    for attribute in attributes.iter().filter(|attribute| !attribute.is(DESCRIPTIONS) && !attribute.is(METHODS)) {
        let named = attribute.is("ServiceFilter TypeFilter").then(|| attribute.args.at(0).class()).flatten();
        let own = attribute.own.or(named);
        guards.extend(own.into_iter().flat_map(|filter| hooks_of(folder, filter)));
        if own.is_none() || attribute.is("Authorize AllowAnonymous") {
            guards.extend(library(attribute.name));
        }
    }
    guards
}

/// `RequireAuthorization` adds an `Authorize`, and `AllowAnonymous` outweighs any, wherever they stand.
pub(super) fn library(name: &str) -> Vec<Guarding> {
    let authorising = ["Authorize", "RequireAuthorization"].map(str::to_owned);
    match name {
        "RequireAuthorization" => authorising.map(Guarding::Library).to_vec(),
        "AllowAnonymous" => [&[Guarding::Library(name.to_owned())][..], &authorising.map(Guarding::Waived)].concat(),
        _ => vec![Guarding::Library(name.to_owned())],
    }
}

/// What runs of a filter or a middleware, which is its class if a foreign base does the work.
pub(super) fn hooks_of<'a>(folder: &mut Folder<'_, 'a>, class: Def<'a>) -> Vec<Guarding> {
    let hooks = Class::of(folder, class).methods_named(HOOKS);
    let running = if hooks.is_empty() { vec![class] } else { hooks };
    running.into_iter().map(|def| Guarding::Own(def.code())).collect()
}

fn spelt(facts: &Facts, path: ExprId) -> Option<&str> {
    facts.spellings.of(last_name(facts, path)?).map(without_ending)
}

fn without_ending(name: &str) -> &str {
    name.strip_suffix("Attribute").unwrap_or(name)
}
