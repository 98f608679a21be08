//! gRPC. Its generated code is often not checked in, so a `.proto` file of the workspace vouches for the names.

use lodemap_model::facts::{DefKind, Expr, ExprId, Role};
use lodemap_model::{Flags, Language, Layout, Name};
use lodemap_wiring::procedure::Procedure;
use lodemap_wiring::wire::Wired;

use crate::Def;
use crate::fold::{Folder, Kind, Value};

const ADD_SERVICE: Name = Name::of("addService");

/// It is the same in every language.
pub(super) fn file(folder: &mut Folder<'_, '_>) {
    let facts = folder.file;
    if folder.names.global(Layout::PROCEDURES).is_empty() || is_generated(folder, facts.file) {
        return;
    }
    for method in folder.definitions().filter(|def| matches!(def.get().kind, DefKind::Function(_))) {
        if method.get().is_symbol && is_procedure(folder, method.get().name) {
            folder.at(method, |folder| _ = serve(folder, method));
        }
    }
    for site in facts.sites.iter().filter(|site| site.role == Role::Call) {
        let Expr::Call { callee, args } = facts.expr(site.expr) else { continue };
        let Expr::Member { base, name, .. } = facts.expr(callee) else { continue };
        let caller = Def { facts, id: site.owner };
        if let (ADD_SERVICE, &[service, handlers]) = (name, facts.list(args)) {
            folder.at(caller, |folder| _ = add_service(folder, service, handlers));
        } else if let Some(name) = procedure_called(folder, name) {
            folder.at(caller, |folder| {
                let client = folder.fold_own(base);
                let client = folder.names.class_of(facts, base).map_or(client, |class| Kind::Class(class).into());
                for stub in generated_names(folder, client) {
                    folder.emit(Wired::Procedure(Procedure::Calls { key: stub.and(name), line: site.line }));
                }
            });
        }
    }
}

/// C#'s clients have each method a second time, with `Async` after its name.
fn procedure_called(folder: &mut Folder<'_, '_>, method: Name) -> Option<Name> {
    let spelling = (folder.file.language == Language::CSharp).then(|| folder.file.spellings.of(method)).flatten();
    let plain = spelling.and_then(|spelling| spelling.strip_suffix("Async")).map(Name::of);
    [method].into_iter().chain(plain).find(|&name| is_procedure(folder, name))
}

fn is_procedure(folder: &mut Folder<'_, '_>, method: Name) -> bool {
    !folder.names.global(Layout::procedure(method)).is_empty()
}

fn serve<'a>(folder: &mut Folder<'_, 'a>, method: Def<'a>) -> Option<()> {
    let class = match method.parent() {
        class if class.get().kind == DefKind::Class => class,
        // In Go, a method stands apart from its type.
        _ if method.get().kind.has_receiver() => folder.parameters(method).first()?.class()?,
        _ => return None,
    };
    for base in folder.lineage(class) {
        for name in generated_names(folder, base) {
            let key = name.and(method.get().name);
            folder.emit(Wired::Procedure(Procedure::Serves { key, symbol: method.symbol() }));
        }
    }
    Some(())
}

/// `server.addService(GreeterService, { sayHello })`.
fn add_service(folder: &mut Folder<'_, '_>, service: ExprId, handlers: ExprId) -> Option<()> {
    let service = match folder.file.expr(service) {
        // A definition that is loaded at run time is `Greeter.service`.
        Expr::Member { base, name, .. } if name == Name::of("service") => folder.file.expr(base),
        named => named,
    };
    let (Expr::Name { name: service, .. } | Expr::Member { name: service, .. }) = service else { return None };
    let Kind::Fields(frame, fields) = folder.fold_own(handlers).kind else { return None };
    for &field in frame.facts.list(fields) {
        if let Expr::Labelled { label, value } = frame.facts.expr(field)
            && let Some(code) = folder.fold(frame, value).code
        {
            let key = Procedure::ADDED.and(service).and(label);
            folder.emit(Wired::Procedure(Procedure::Serves { key, symbol: code.symbol }));
        }
    }
    Some(())
}

/// The names of a value's class or of the calls that made it, unless that class is written by hand.
fn generated_names<'a>(folder: &mut Folder<'_, 'a>, value: Value<'a>) -> Vec<Name> {
    match value.class() {
        Some(class) => Vec::from_iter(is_generated(folder, class.facts.file).then(|| class.get().name)),
        None => value.foreign().into_iter().flat_map(|foreign| foreign.chain()).map(|link| link.name).collect(),
    }
}

/// Java's generator writes no banner.
pub(super) fn is_generated(folder: &mut Folder<'_, '_>, file: lodemap_model::SymbolKey) -> bool {
    folder.names.read(file);
    let outline = folder.names.outline(file);
    outline.is_some_and(|(path, outline)| outline.symbols[0].flags.has(Flags::GENERATED) || path.ends_with("Grpc.java"))
}
