//! What the host and its container build and call, although no code does.

use lodemap_model::facts::{DefId, DefKind, Expr, ExprId, Facts, Role, Site, Visibility, Written};
use lodemap_model::{EdgeKind, Flags, Name};
use lodemap_wiring::wire::{Covers, Wired};

use super::attributes::{HOOKS, METHODS, hooks_of, is_marked, library};
use super::routers::{Project, Router};
use super::{Class, is_among, mediator, name_of};
use crate::fold::{Folder, Foreign, Function, Kind, Value, last_name, without_types};
use crate::{Def, Meaning};

/// How the names of the calls start that hand a type to the container.
const REGISTERING: [&str; 6] = ["Add", "TryAdd", "Use", "MapHub", "MapGrpcService", "ConfigureOptions"];
/// Their classes are found by a search of the assembly.
const DISCOVERED: &str = "AbstractValidator IEntityTypeConfiguration Migration ModelSnapshot PageModel Profile \
    TagHelper ViewComponent";
/// Their methods are called on an object that the container builds.
const HOSTED: &str = "Hub BackgroundService IHostedService";
/// What a test starts an application with.
const TEST_HOSTS: &str = "WebApplicationFactory CreateClient CreateDefaultClient";
const START_UP: &str = "Configure ConfigureServices ConfigureContainer";

pub(super) fn wire_class<'a>(folder: &mut Folder<'_, 'a>, class: &Class<'a>) {
    let constructors = class.constructors();
    let is_own = |member: &Def<'_>| member.parent().code() == class.def.code();
    let is_start_up = !class.methods_named(START_UP).is_empty() && name_of(folder, class.def).contains("Startup");
    let is_discovered = class.extends(DISCOVERED) || class.extends(mediator::HANDLERS);
    let is_built = is_discovered || is_start_up || class.extends(HOSTED);
    for method in class.methods().filter(is_own).filter(|method| method.get().visibility == Visibility::Public) {
        if is_built || is_among(method.get().name, HOOKS) {
            constructors.iter().for_each(|&constructor| join(folder, method, constructor, EdgeKind::References));
        }
        // A hub's clients call its methods by name.
        if class.extends("Hub") || is_start_up && is_among(method.get().name, START_UP) {
            join(folder, class.def, method, EdgeKind::Calls);
        }
        if is_start_up {
            provide_start(folder, method);
        }
    }
    if is_discovered {
        let user = subject_of(folder, class.def).unwrap_or(Def { id: DefId::FILE, ..class.def });
        join(folder, user, class.def, EdgeKind::References);
    }
    if let Some(service) = namesake_interface(folder, class.def) {
        folder.at(class.def, |folder| offer(folder, service, &constructors));
    }
    if is_built {
        constructors.iter().for_each(|&constructor| join(folder, class.def, constructor, EdgeKind::References));
    }
}

pub(super) fn wire_file(folder: &mut Folder<'_, '_>) {
    let facts = folder.file;
    let file = Def { facts, id: DefId::FILE };
    if file_has(folder, Flags::ENTRY_POINT) {
        provide_start(folder, file);
    }
    for def in folder.definitions() {
        match def.get().kind {
            DefKind::Variable => _ = flag_table(folder, def),
            DefKind::Function(_) if is_among(def.get().name, "Main") => provide_start(folder, def),
            DefKind::Function(_) if is_injected(def) => {
                let services = parameter_classes(folder, def);
                folder.at(def, |folder| ask_for(folder, &services));
            }
            _ => {}
        }
    }
    for &site in &facts.sites {
        match site.role {
            Role::Call => _ = wire_call(folder, site),
            Role::Use(_) => _ = start_application(folder, site, site.expr),
            _ => {}
        }
    }
}

/// The class of the workspace that the call which is being looked at names, in angle brackets or with `typeof`.
pub(super) fn type_given<'a>(folder: &mut Folder<'_, 'a>, call: &'a Foreign<'a>) -> Option<Def<'a>> {
    let (facts, written) = folder.written_call();
    types_given(folder, facts, written).first().copied().or(call.args.at(0).class())
}

pub(super) fn inject_into_closure<'a>(folder: &mut Folder<'_, 'a>, handler: Value<'a>) {
    if let Kind::Function(&Function { facts, body: Some(body), .. }) = handler.kind {
        let services = classes_of(folder, facts, facts.list(body.params));
        ask_for(folder, &services);
    }
}

pub(super) fn parameter_classes<'a>(folder: &mut Folder<'_, 'a>, function: Def<'a>) -> Vec<Def<'a>> {
    classes_of(folder, function.facts, function.facts.list(function.get().params))
}

/// The `IStore` of a `Store`. A container that searches the assembly pairs them, though no code names both.
fn namesake_interface<'a>(folder: &mut Folder<'_, 'a>, class: Def<'a>) -> Option<Def<'a>> {
    let bases = classes_of(folder, class.facts, class.facts.list(class.get().bases));
    let name = bases.first().map(|_| Name::of(&format!("I{}", name_of(folder, class))))?;
    bases.into_iter().find(|base| base.get().name == name)
}

/// The class that a validator or the configuration of an entity is for.
fn subject_of<'a>(folder: &mut Folder<'_, 'a>, class: Def<'a>) -> Option<Def<'a>> {
    let mut bases = class.facts.list(class.get().bases).iter();
    bases.find_map(|&base| argument_of(folder, class.facts, base, "AbstractValidator IEntityTypeConfiguration"))
}

/// The `T` of a written type that has one of these names.
fn argument_of<'a>(folder: &mut Folder<'_, 'a>, facts: &'a Facts, written: ExprId, names: &str) -> Option<Def<'a>> {
    match facts.expr(written) {
        Expr::Loose(inner) => argument_of(folder, facts, inner, names),
        Expr::Instance { path, args } if is_among(last_name(facts, path)?, names) => {
            classes_of(folder, facts, facts.list(args)).first().copied()
        }
        _ => None,
    }
}

/// A constructor, a middleware, or what an attribute may make an action.
fn is_injected(function: Def<'_>) -> bool {
    is_among(function.get().name, "<init> Invoke InvokeAsync Configure") || is_marked(function, METHODS)
}

fn wire_call(folder: &mut Folder<'_, '_>, site: Site) -> Option<()> {
    let facts = folder.file;
    let Expr::Call { callee, args } = facts.expr(site.expr) else { return None };
    let (name, caller) = (last_name(facts, callee)?, Def { facts, id: site.owner });
    if is_among(name, mediator::SENDING) {
        let &message = facts.list(args).first()?;
        folder.at_line(caller, site.line, |folder| _ = mediator::send(folder, message));
        return Some(());
    }
    start_application(folder, site, callee);
    let types = types_given(folder, facts, site.expr);
    if let Expr::Member { base, .. } = facts.expr(without_types(facts, callee))
        && is_among(name, "Add AddService")
        && last_name(facts, base) == Some(Name::of("Filters"))
    {
        folder.at_line(caller, site.line, |folder| _ = add_filter(folder, types.first().copied(), facts.list(args)));
    }
    let name = types.first().and_then(|_| facts.spellings.of(name))?;
    if name.starts_with("Get") && name.trim_end_matches('s').ends_with("Service") {
        folder.at_line(caller, site.line, |folder| ask_for(folder, &types));
    } else if REGISTERING.iter().any(|start| name.starts_with(start)) {
        // With a factory or an instance, the code itself builds the service.
        let is_factory = |&arg: &ExprId| matches!(facts.values.of(arg), Some(Written::Closure(_)));
        let is_plain = ["Singleton", "Scoped", "Transient"].iter().any(|lifetime| name.ends_with(lifetime));
        (!(is_plain && facts.list(args).iter().any(is_factory))).then_some(())?;
        folder.at_line(caller, site.line, |folder| _ = register(folder, &types));
    }
    Some(())
}

/// `options.Filters.Add(…)` guards every action and every page.
fn add_filter<'a>(folder: &mut Folder<'_, 'a>, named: Option<Def<'a>>, args: &[ExprId]) -> Option<()> {
    let given = args.first().map(|&arg| folder.fold_own(arg)).unwrap_or_default();
    let guards = match named.or(given.class()) {
        Some(filter) => hooks_of(folder, filter),
        None => given.foreign().filter(|filter| filter.is("AuthorizeFilter")).map(|_| library("Authorize"))?,
    };
    for project in Project::own(folder).and_referred(folder) {
        for router in Router::OF_CLASSES {
            folder.guard(project.router(router), "", guards.clone(), Covers::All);
        }
    }
    Some(())
}

/// The last of the types is built for whoever asks for any of them.
fn register<'a>(folder: &mut Folder<'_, 'a>, types: &[Def<'a>]) -> Option<()> {
    let class = Class::of(folder, *types.last().filter(|last| last.get().kind == DefKind::Class)?);
    let constructors = class.constructors();
    let run = class.methods_named(HOOKS).into_iter().chain(class.methods_named("ExecuteAsync StartAsync StopAsync"));
    for called in constructors.iter().copied().chain(run) {
        let from = folder.caller().symbol();
        folder.emit(Wired::Joins { from, to: called.symbol(), kind: EdgeKind::References });
    }
    types.iter().for_each(|&service| offer(folder, service, &constructors));
    Some(())
}

fn offer(folder: &mut Folder<'_, '_>, service: Def<'_>, constructors: &[Def<'_>]) {
    constructors.iter().for_each(|constructor| folder.provide(service_key(service), constructor.symbol()));
}

fn ask_for(folder: &mut Folder<'_, '_>, services: &[Def<'_>]) {
    services.iter().for_each(|&service| folder.consume(service_key(service), EdgeKind::References));
}

fn provide_start<'a>(folder: &mut Folder<'_, 'a>, code: Def<'a>) {
    let key = Project::own(folder).start();
    folder.at(code, |folder| folder.provide(key, code.symbol()));
}

/// A `WebApplicationFactory` starts the application of a project that the tests refer to.
fn start_application(folder: &mut Folder<'_, '_>, site: Site, named: ExprId) -> Option<()> {
    (is_among(last_name(folder.file, named)?, TEST_HOSTS) && file_has(folder, Flags::TEST_CODE)).then_some(())?;
    let projects = Project::own(folder).and_referred(folder);
    folder.at_line(Def { facts: folder.file, id: site.owner }, site.line, |folder| {
        projects.iter().for_each(|project| folder.consume(project.start(), EdgeKind::Calls));
    });
    Some(())
}

fn file_has(folder: &Folder<'_, '_>, flags: Flags) -> bool {
    folder.names.outline(folder.file.file).is_some_and(|(_, outline)| outline.symbols[0].flags.has(flags))
}

/// The entity of a `DbSet<T>`.
fn flag_table<'a>(folder: &mut Folder<'_, 'a>, property: Def<'a>) -> Option<()> {
    let entity = argument_of(folder, property.facts, property.get().declared, "DbSet")?;
    folder.flag(entity, Flags::TABLE)
}

fn types_given<'a>(folder: &mut Folder<'_, 'a>, facts: &'a Facts, call: ExprId) -> Vec<Def<'a>> {
    let Expr::Call { callee, args } = facts.expr(call) else { return Vec::new() };
    if let Expr::Applied { args, .. } = facts.expr(callee) {
        return classes_of(folder, facts, facts.list(args));
    }
    let named = facts.list(args).iter().filter_map(|&arg| match facts.values.of(arg)? {
        Written::Same(value) if let Expr::TypeOf(named) = facts.expr(value) => Some(named),
        _ => None,
    });
    classes_of(folder, facts, &named.collect::<Vec<_>>())
}

/// The workspace's classes and interfaces among some written types, also where the container wraps them.
fn classes_of<'a>(folder: &mut Folder<'_, 'a>, facts: &'a Facts, types: &[ExprId]) -> Vec<Def<'a>> {
    let mut classes = Vec::new();
    for &written in types {
        match facts.expr(written) {
            Expr::Labelled { value, .. } | Expr::Loose(value) => classes.extend(classes_of(folder, facts, &[value])),
            Expr::Instance { path, .. } => classes.extend(match folder.names.meaning(facts, path) {
                Some(Meaning::Def(class)) => Some(class).filter(|class| class.get().kind != DefKind::TypeParam),
                _ => argument_of(folder, facts, written, "IEnumerable Lazy IDbContextFactory"),
            }),
            _ => {}
        }
    }
    classes
}

fn join<'a>(folder: &mut Folder<'_, 'a>, from: Def<'a>, to: Def<'a>, kind: EdgeKind) {
    folder.at(from, |folder| folder.emit(Wired::Joins { from: from.symbol(), to: to.symbol(), kind }));
}

fn service_key(service: Def<'_>) -> Name {
    Name::of("service").and(Name(service.get().key.0))
}
