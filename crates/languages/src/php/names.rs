//! Namespaces and imports. The file alone decides the full name of a class, wherever that is declared.

use lodemap_model::facts::{Access, Binding, DefId, Expr, ExprId, Namespace, Role, ScopeId};
use lodemap_model::{Contribution, Name, SymbolKind};
use rustc_hash::FxHashMap;

use super::Reader;
use crate::toolkit::builder::Builder;
use crate::toolkit::syntax::{Node, children_of};

/// Laravel gives its router this alias outside all namespaces, where files of routes use it without an import.
const ROUTER_ALIAS: (&str, &str) = ("Route", "Illuminate\\Support\\Facades\\Route");

/// The namespace that is being read.
pub(super) struct Space {
    /// Empty for the global one.
    path: String,
    /// Holds what the file declares in it.
    scope: ScopeId,
    /// Where functions and constants are looked for, which unlike classes fall back on the global namespace.
    values: ScopeId,
    /// By its name in any case, the full name of each import and what that means.
    imports: FxHashMap<(Namespace, Name), (String, ExprId)>,
}

/// One name that a `use` imports.
pub(super) struct Imported<'t> {
    pub(super) clause: Node<'t>,
    pub(super) alias: &'t str,
    pub(super) path: String,
    pub(super) namespace: Namespace,
}

impl Space {
    pub(super) fn open(facts: &mut Builder, path: String, scope: ScopeId) -> Space {
        let package = path.replace('\\', ".");
        let own = facts.package_at(&package);
        facts.summary.contributions.push(Contribution { package, scope: scope.0, names: Vec::new() });
        facts.bind(scope, Namespace::Value, Binding::GLOB, own, false);
        facts.enter_closed_block();
        let values = std::mem::replace(&mut facts.at.scope, scope);
        for source in [facts.package_at(""), own] {
            facts.bind(values, Namespace::Value, Binding::GLOB, source, false);
        }
        Space { path, scope, values, imports: FxHashMap::default() }
    }
}

pub(super) fn imports_of(declaration: Node<'_>) -> Vec<Imported<'_>> {
    let group = declaration.field("body");
    let start = declaration.child("namespace_name").map(|start| format!("{}\\", start.text())).unwrap_or_default();
    let clauses = children_of(group.or(Some(declaration))).filter(|clause| clause.kind() == "namespace_use_clause");
    // In `use function a, b;` only the first clause has the keyword.
    let shared = declaration.field("type").or_else(|| declaration.first()?.field("type"));
    let imported = |clause| {
        let written = Node::first(clause)?.text();
        let namespace = match clause.field("type").or(shared).map(Node::kind) {
            Some("function") => Namespace::Value,
            Some("const") => Namespace::Field,
            _ => Namespace::Type,
        };
        let alias = clause.field("alias").map_or(last_segment(written), Node::text);
        Some(Imported { clause, alias, path: format!("{start}{written}"), namespace })
    };
    clauses.filter_map(imported).collect()
}

pub(super) fn last_segment(path: &str) -> &str {
    path.rsplit('\\').next().unwrap_or(path)
}

pub(super) fn is_name(node: Node<'_>) -> bool {
    matches!(node.kind(), "name" | "qualified_name" | "relative_name" | "relative_scope")
}

impl Reader<'_> {
    pub(super) fn namespace(&mut self, node: Node<'_>) {
        let path = node.field("name").map_or("", Node::text).to_owned();
        self.facts.enter_closed_block();
        let scope = self.facts.at.scope;
        self.space = Space::open(self.facts, path, scope);
        if let Some(body) = node.field("body") {
            self.block(body);
        }
    }

    pub(super) fn import(&mut self, declaration: Node<'_>) {
        for Imported { clause, alias, path, namespace } in imports_of(declaration) {
            let value = self.absolute(&path, namespace);
            self.facts.site(Role::Import, value, clause);
            self.space.imports.insert((namespace, Name::in_any_case(alias)), (path, value));
        }
    }

    /// Adds a class, a function or a constant to the namespace, wherever in the file it is declared.
    pub(super) fn contribute(&mut self, def: DefId, namespace: Namespace, name: &str) {
        let value = self.facts.expr(Expr::Def(def));
        let in_any_case = (namespace != Namespace::Field).then(|| Name::in_any_case(name));
        for name in in_any_case.into_iter().chain([Name::of(name)]) {
            self.facts.bind(self.space.scope, namespace, name, value, true);
            if !namespace.holds_types() {
                self.facts.bind(self.space.values, namespace, name, value, false);
            }
            self.facts.summary.contributions.last_mut().into_iter().for_each(|added| added.names.push(name));
        }
    }

    /// What a full name means, as strings and imports spell it.
    pub(super) fn absolute(&mut self, path: &str, namespace: Namespace) -> ExprId {
        let (package, name) = path.trim_start_matches('\\').rsplit_once('\\').unwrap_or(("", last_segment(path)));
        let package = self.facts.package_at(&package.replace('\\', "."));
        self.facts.member(package, Name::of(name), Access::In(namespace))
    }

    /// What a name means as the code spells it here.
    pub(super) fn relative(&mut self, path: &str, namespace: Namespace) -> ExprId {
        let Some((first, rest)) = path.split_once('\\') else { return self.unqualified(path, namespace) };
        let start = match self.space.imports.get(&(Namespace::Type, Name::in_any_case(first))) {
            _ if first.is_empty() => String::new(),
            _ if first.eq_ignore_ascii_case("namespace") => self.space.path.clone(),
            Some((imported, _)) => imported.clone(),
            None => format!("{}\\{first}", self.space.path),
        };
        self.absolute(&format!("{start}\\{rest}"), namespace)
    }

    fn unqualified(&mut self, name: &str, namespace: Namespace) -> ExprId {
        if let Some(&(_, imported)) = self.space.imports.get(&(namespace, Name::in_any_case(name))) {
            return imported;
        }
        let scope = if namespace == Namespace::Type { self.space.scope } else { self.space.values };
        let own = self.facts.expr(Expr::Name { scope, name: Name::of(name), namespace });
        if name == ROUTER_ALIAS.0 && self.space.path.is_empty() {
            let readings = [own, self.absolute(ROUTER_ALIAS.1, namespace)];
            return self.facts.of_list(&readings, Expr::First);
        }
        own
    }

    /// The value of a class that `self`, `static` or `parent` stands for. `None` for any other name.
    pub(super) fn relative_class(&mut self, word: &str) -> Option<ExprId> {
        let keyword = ["self", "static", "parent"].into_iter().find(|keyword| keyword.eq_ignore_ascii_case(word))?;
        let Some(around) = self.class else { return Some(ExprId::ABSENT) };
        Some(match (keyword, around.kind) {
            ("parent", _) => around.class.superclass,
            (_, SymbolKind::Trait) | ("static", SymbolKind::Class) => self.this(),
            _ => self.facts.instance_of(around.class.def),
        })
    }

    /// In a trait, it also has the members of whichever class uses that.
    pub(super) fn this(&mut self) -> ExprId {
        let Some(around) = self.class else { return ExprId::ABSENT };
        let this = self.facts.expr(Expr::This(around.class.def));
        if around.kind == SymbolKind::Trait { self.facts.expr(Expr::Loose(this)) } else { this }
    }

    /// The class that a name means, as something to call.
    pub(super) fn class_named(&mut self, name: &str) -> ExprId {
        match self.relative_class(name) {
            Some(ExprId::ABSENT) => ExprId::ABSENT,
            Some(instance) => self.facts.expr(Expr::TypeOf(instance)),
            None => self.relative(name, Namespace::Type),
        }
    }
}
